"""Exact linear algebra."""

from exactrl.linear.components import components
from exactrl.linear.systems import solve
from exactrl.linear.vectors import Matrix, Vector, repeat_update, solve_update

__all__ = [
    "Matrix",
    "Vector",
    "components",
    "repeat_update",
    "solve",
    "solve_update",
]
