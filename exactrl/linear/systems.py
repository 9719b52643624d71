"""Solving a sparse system x = b + s A x, one strongly connected component at a time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from exactrl.linear.components import components
from exactrl.linear.rational.acyclic import solve_acyclic
from exactrl.linear.rational.solving import solve_rational
from exactrl.linear.substitution import substitute
from exactrl.linear.symbolic.solving import require_nonzero, solve_polynomial
from exactrl.numbers import NOUGHT, ONE, Formula, Scalar, vanishes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.deferred import Coprime, Deferred, as_held, sum_of_products

Row = Mapping[int, Scalar]

# Up to this many unknowns, setting up arrays or skipping the components gains nothing.
_FEW_UNKNOWNS = 32
# A triangular matrix is half full. One this full has a component that holds most of the work.
_SHARE_NOT_SPLIT = 0.75


def is_rational(rows: Sequence[Row], scale: Scalar, constants: Sequence[Scalar]) -> bool:
    return Formula not in {type(scale), *map(type, constants), *map(type, _entries(rows))}


def _entries(rows: Sequence[Row]) -> Iterator[Scalar]:
    return chain.from_iterable([row.values() for row in rows])


def solve(rows: Sequence[Row], scale: Scalar, constants: Sequence[Scalar]) -> Sequence[Scalar]:
    """Return the only x with x = constants + scale * rows x, or raise `Undefined`.

    With symbols, the answer holds wherever the system is not singular.

    Examples:
        >>> from flint import fmpq
        >>> solve([{1: fmpq(1)}, {0: fmpq(1)}], fmpq(1, 2), [fmpq(1), fmpq(0)])
        [4/3, 2/3]
    """
    if vanishes(scale):
        return list(constants)
    has_formulas = not is_rational(rows, scale, constants)
    is_large = not has_formulas and len(rows) > _FEW_UNKNOWNS
    if is_large and sum(map(len, rows)) > _SHARE_NOT_SPLIT * len(rows) ** 2:
        return _solve_component(rows, scale, constants, has_formulas)
    # An explicit zero would join components. `all` is quick, but would compare a formula.
    if has_formulas or not all(_entries(rows)):
        rows = [{j: x for j, x in row.items() if isinstance(x, Formula) or x} for row in rows]
    groups = components(rows)
    if len(groups) == 1 < len(rows):
        return _solve_component(rows, scale, constants, has_formulas)
    # Where no row adds two unknowns, `fmpq` itself runs no long gcd, here or in what follows.
    if is_large and len(groups) == len(rows) and max(map(len, rows)) > 1:
        system: Any = (rows, scale, constants, groups)
        if found := solve_acyclic(*system):
            return found
    return _solve_in_turn(rows, scale, constants, groups, has_formulas)


def _solve_in_turn(
    rows: Sequence[Row],
    scale: Scalar,
    constants: Sequence[Scalar],
    groups: list[list[int]],
    has_formulas: bool,
) -> Sequence[Scalar]:
    def known_part(i: int, solution: Any) -> Scalar:
        """The right side of equation i while the unknowns of its component are still zero."""
        known = [(entry, solution[j]) for j, entry in rows[i].items() if solution[j] is not NOUGHT]
        return constants[i] + scale * sum_of_products(known) if known else constants[i]

    def find(members: list[int], solution: Any) -> None:
        if len(members) == 1:
            [i] = members
            value = known_part(i, solution)
            if i in rows[i]:
                pivot = ONE - scale * rows[i][i]
                require_nonzero(pivot)
                value *= inverse_of_nonzero(pivot)
            solution[i] = value
            return
        members.sort()
        local = {i: place for place, i in enumerate(members)}
        block = [{local[j]: x for j, x in rows[i].items() if j in local} for i in members]
        right = [known_part(i, solution) for i in members]
        values = _solve_component(block, scale, right, has_formulas)
        for i, value in zip(members, as_held(values), strict=True):
            solution[i] = value

    if not has_formulas and len(rows) > _FEW_UNKNOWNS:
        return substitute(groups, rows, find, NOUGHT)
    solution: list[Any] = [NOUGHT] * len(rows)
    for members in groups:
        find(members, solution)
    return Deferred(solution) if Coprime in map(type, solution) else solution


def _solve_component(rows: Any, scale: Any, constants: Any, has_formulas: bool) -> Sequence[Scalar]:
    if has_formulas:
        return solve_polynomial(rows, scale, constants)
    return solve_rational(rows, scale, [constants])[0]
