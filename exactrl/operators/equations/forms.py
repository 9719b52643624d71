"""Equations in which each unknown is affine in the others, or a quantile of such forms.

A maximum over actions, a clipped value and a quantile projection are all such quantiles.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import sympy

from exactrl.linear import components, solve
from exactrl.linear.refusals import singular
from exactrl.mdp.endless import endless_classes
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    ZERO,
    Column,
    Scalar,
    certainly,
    denominator_of,
    generator,
    holds,
    is_constant,
    trusts_symbols,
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
    constants: list[tuple[Scalar, Value]] = []
    coefficients: dict[int, Scalar] = {}
    for weight, x in parts:
        if type(x) is Combination:
            for unknown, coefficient in x.coefficients.items():
                coefficients[unknown] = coefficients.get(unknown, NOUGHT) + weight * coefficient
            x = x.constant
        constants.append((weight, x))
    constant = sum_of_products(constants)
    return Combination(constant, coefficients) if coefficients else constant


def solve_affine(forms: Sequence[Combination]) -> Sequence[Scalar]:
    """Return the only point at which each unknown equals its form, or raise `Undefined`.

    With symbols, a pole of the answer stands for `Undefined`. A pole may cancel, as in x = a x,
    and the values at which it was are then made a case of their own.
    """
    rows = [{j: c for j, c in x.coefficients.items() if not vanishes(c)} for x in forms]
    entries = [c for row in rows for c in row.values()]
    has_symbols = not all(map(is_constant, entries))
    rests = (1 - sum(row.values(), NOUGHT) for row in rows)
    are_chances = has_symbols and all(certainly(x, NONNEGATIVE) for x in chain(entries, rests))
    if are_chances and endless_classes(rows):
        raise singular()
    solution = solve(rows, ONE, [x.constant for x in forms])
    # Where symbols are not trusted, the solve has asked about each determinant itself.
    if has_symbols and not are_chances and trusts_symbols():
        for members in components(rows):
            if any(holds(pole, ZERO) for pole in _cancelled_poles(rows, members, solution)):
                raise singular()
    return solution


def _cancelled_poles(
    rows: Sequence[dict[int, Scalar]], members: Sequence[int], solution: Sequence[Scalar]
) -> Iterator[Scalar]:
    """Yield polynomials that vanish where a component is singular and its solution has no pole."""
    local = {i: place for place, i in enumerate(members)}
    block = [{local[j]: c for j, c in rows[i].items() if j in local} for i in members]
    if all(is_constant(c) for row in block for c in row.values()):
        return
    shown: Scalar = ONE
    for i in members:
        shown *= denominator_of(solution[i] * shown)
    # No pole cancels against the powers of a new symbol, which span every right side.
    t = generator(sympy.Dummy("a right side"))
    for x in solve(block, ONE, [t**k for k in range(len(block))]):
        yield (pole := denominator_of(x * shown))
        shown *= pole
