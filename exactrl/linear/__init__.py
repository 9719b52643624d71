"""Exact linear algebra."""

from exactrl.linear.components import components
from exactrl.linear.systems import is_rational, solve
from exactrl.linear.vectors import (
    Matrix,
    Vector,
    apply_in_turn,
    apply_once,
    apply_row,
    repeat_update,
    solve_update,
)

__all__ = [
    "Matrix",
    "Vector",
    "apply_in_turn",
    "apply_once",
    "apply_row",
    "components",
    "is_rational",
    "repeat_update",
    "solve",
    "solve_update",
]
