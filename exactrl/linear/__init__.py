"""Exact linear algebra."""

from exactrl.linear.components import components
from exactrl.linear.systems import solve
from exactrl.linear.vectors import Matrix, Vector, solve_update

__all__ = [
    "Matrix",
    "Vector",
    "components",
    "solve",
    "solve_update",
]
