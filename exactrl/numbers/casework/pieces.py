"""The values that the pieces of a result take, and when one can stand for another."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeAlias

import sympy

from exactrl.errors import DivisionByZero, ExactRLError
from exactrl.numbers.algebra.forms import expression_of, form
from exactrl.numbers.algebra.formula import Formula, Scalar
from exactrl.numbers.algebra.roles import roles_of
from exactrl.numbers.inputs.expressions import Values, replaced
from exactrl.numbers.inputs.probabilities import A_PROBABILITY
from exactrl.numbers.signs.deciding import vanishes

# None where there is no answer.
Value: TypeAlias = Scalar | float | None


def identity(value: Value) -> Hashable:
    return value if value is None or isinstance(value, float) else form(value)


def written(value: Value) -> sympy.Expr:
    if value is None:
        return sympy.nan
    if isinstance(value, float):
        return sympy.oo if value > 0 else -sympy.oo
    return value.factored if isinstance(value, Formula) else expression_of(value)


def at(value: Value, point: Values) -> Value:
    """Return the value with some symbols fixed, unless it cannot be worked out there."""
    try:
        return replaced(value, point) if point and isinstance(value, Formula) else value
    except ExactRLError:
        return value


def stands_for(candidate: Value, value: Value, point: Values) -> bool:
    """Return whether a neighbour's formula is shown to give this value at the point.

    A pole counts as giving no value. Where only its use as a probability bounds a symbol, a pole
    counts as an infinite value too, so that an expected time of 1/p needs no case for p = 0.
    """
    if candidate is None or isinstance(candidate, float):
        return identity(candidate) == identity(value)
    chances = (role.expression for role in roles_of(candidate) if role.use == A_PROBABILITY)
    is_a_chance = any(not x.free_symbols.isdisjoint(point) for x in chances)
    has_no_number = value is None or (isinstance(value, float) and is_a_chance)
    try:
        there = replaced(candidate, point)
    except ExactRLError as error:
        return has_no_number and isinstance(error, DivisionByZero)
    try:
        return not isinstance(value, float | None) and vanishes(there - replaced(value, point))
    except ExactRLError:
        return False
