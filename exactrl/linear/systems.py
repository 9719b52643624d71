"""Solving a sparse system x = b + s A x, one strongly connected component at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from exactrl.linear.components import components
from exactrl.linear.polynomial import require_nonzero, solve_polynomial
from exactrl.linear.rational import solve_rational
from exactrl.numbers import NOUGHT, ONE, Formula, Scalar, vanishes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.deferred import Deferred, sum_of_products

Row = Mapping[int, Scalar]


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
    entries = list(chain.from_iterable(row.values() for row in rows))
    has_formulas = Formula in set(map(type, chain([scale], constants, entries)))
    # An explicit zero would join components. `all` is quick, but would compare a formula.
    if has_formulas or not all(entries):
        rows = [{j: x for j, x in row.items() if isinstance(x, Formula) or x} for row in rows]
    solution: list[Any] = [NOUGHT] * len(rows)
    is_deferred = False

    def known_part(i: int) -> Scalar:
        """The right side of equation i while the unknowns of its component are still zero."""
        known = [(entry, solution[j]) for j, entry in rows[i].items() if solution[j] is not NOUGHT]
        return constants[i] + scale * sum_of_products(known) if known else constants[i]

    for members in components(rows):
        if len(members) == len(rows) > 1:
            return _solve_component(rows, scale, constants, has_formulas)
        if len(members) == 1:
            [i] = members
            value = known_part(i)
            if i in rows[i]:
                pivot = ONE - scale * rows[i][i]
                require_nonzero(pivot)
                value *= inverse_of_nonzero(pivot)
            solution[i] = value
            continue
        members.sort()
        local = {i: place for place, i in enumerate(members)}
        block = [{local[j]: x for j, x in rows[i].items() if j in local} for i in members]
        values = _solve_component(block, scale, list(map(known_part, members)), has_formulas)
        if isinstance(values, Deferred):
            values, is_deferred = values.held, True
        for i, value in zip(members, values, strict=True):
            solution[i] = value
    return Deferred(solution) if is_deferred else solution


def _solve_component(rows: Any, scale: Any, constants: Any, has_formulas: bool) -> Sequence[Scalar]:
    if has_formulas:
        return solve_polynomial(rows, scale, constants)
    return solve_rational(rows, scale, [constants])[0]
