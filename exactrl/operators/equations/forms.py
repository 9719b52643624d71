"""Equations in which each unknown is affine in the others, or a quantile of such forms.

A maximum over actions, a clipped value and a quantile projection are all such quantiles.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactrl.errors import Undefined
from exactrl.linear import solve
from exactrl.mdp.endless import endless_classes
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    Column,
    Scalar,
    certainly,
    is_constant,
    vanishes,
)
from exactrl.numbers.deferred import sum_of_products


class Combination(NamedTuple):
    """A value that depends on unknowns: constant + the sum of coefficient * unknown."""

    constant: Scalar
    coefficients: dict[int, Scalar]

    @property
    def mass(self) -> Scalar:
        return sum(self.coefficients.values(), NOUGHT)

    def at(self, point: Sequence[Scalar]) -> Scalar:
        value = self.constant
        for unknown, coefficient in self.coefficients.items():
            value += coefficient * point[unknown]
        return value


Value = Scalar | Combination


class Selection(NamedTuple):
    """The equations of one unknown for each level: the lower quantile of the weighted forms."""

    forms: list[Combination]
    weights: Column
    levels: Column
    from_the_top: bool = False  # Count the weight down from the largest form.


def as_combination(x: Value) -> Combination:
    return x if isinstance(x, Combination) else Combination(x, {})


def unknowns(first: int, count: int) -> list[Combination]:
    return [Combination(NOUGHT, {i: ONE}) for i in range(first, first + count)]


def weighted_sum(parts: Sequence[tuple[Scalar, Value]]) -> Value:
    constant = sum_of_products(
        [(w, x.constant if isinstance(x, Combination) else x) for w, x in parts]
    )
    coefficients: dict[int, Scalar] = {}
    for weight, x in parts:
        if isinstance(x, Combination):
            for unknown, coefficient in x.coefficients.items():
                coefficients[unknown] = coefficients.get(unknown, NOUGHT) + weight * coefficient
    return Combination(constant, coefficients) if coefficients else constant


def _are_symbolic_chances(rows: Sequence[dict[int, Scalar]]) -> bool:
    entries = [c for row in rows for c in row.values()]
    if all(map(is_constant, entries)):
        return False
    rests = (1 - sum(row.values(), NOUGHT) for row in rows)
    return all(certainly(x, NONNEGATIVE) for x in (*entries, *rests))


def solve_affine(forms: Sequence[Combination]) -> Sequence[Scalar]:
    """Return the only point at which each unknown equals its form, or raise `Undefined`."""
    rows = [{j: c for j, c in x.coefficients.items() if not vanishes(c)} for x in forms]
    # The pole that would show a class that is never left can cancel.
    if _are_symbolic_chances(rows) and endless_classes(rows):
        raise Undefined("the equations have no solution, or more than one")
    return solve(rows, ONE, [x.constant for x in forms])
