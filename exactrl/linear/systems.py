"""Solving a sparse system x = b + s A x, one strongly connected component at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactrl.linear.components import components
from exactrl.linear.polynomial import solve_polynomial
from exactrl.linear.rational import singular, solve_rational
from exactrl.numbers import NONZERO, NOUGHT, Formula, Scalar, permitted, vanishes
from exactrl.numbers.formula import inverse_of_nonzero


def solve(
    rows: Sequence[Mapping[int, Scalar]], scale: Scalar, constants: Sequence[Scalar]
) -> list[Scalar]:
    """Return the only x with x = constants + scale * rows x, or raise `Undefined`.

    With symbols, the answer holds wherever the system is not singular.

    Examples:
        >>> from flint import fmpq
        >>> solve([{1: fmpq(1)}, {0: fmpq(1)}], fmpq(1, 2), [fmpq(1), fmpq(0)])
        [4/3, 2/3]
    """
    if vanishes(scale):
        return list(constants)
    solution: list[Scalar] = [NOUGHT] * len(rows)
    for members in components(rows):
        if len(members) == 1:
            [i] = members
            solution[i] = _solve_one(i, rows[i], scale, constants[i], solution)
            continue
        members.sort()
        local = {i: place for place, i in enumerate(members)}
        block: list[Any] = []
        known: list[Any] = []
        for i in members:
            block.append({local[j]: x for j, x in rows[i].items() if j in local})
            outside = (x * solution[j] for j, x in rows[i].items() if j not in local)
            is_closed = len(block[-1]) == len(rows[i])
            known.append(constants[i] if is_closed else constants[i] + scale * sum(outside, NOUGHT))
        kinds = {type(scale), *map(type, known)}.union(*(map(type, row.values()) for row in block))
        method: Any = solve_polynomial if Formula in kinds else solve_rational
        for i, value in zip(members, method(block, scale, known), strict=True):
            solution[i] = value
    return solution


def _solve_one(
    i: int, row: Mapping[int, Scalar], scale: Scalar, constant: Scalar, solution: list[Scalar]
) -> Scalar:
    ahead: Scalar = NOUGHT
    for j, entry in row.items():
        ahead += entry * solution[j]  # Entry i of the solution is still zero.
    value = constant + scale * ahead
    if i not in row:
        return value
    pivot = 1 - scale * row[i]
    if not permitted(pivot, NONZERO):
        raise singular()
    return value * inverse_of_nonzero(pivot)
