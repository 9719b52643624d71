"""Solving x = b + s A x with FLINT's dense solver."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from flint import fmpq, fmpq_mat

from exactrl.linear.rational.integer_rows import Rows
from exactrl.linear.refusals import singular
from exactrl.numbers import ONE
from exactrl.numbers.deferred import Deferred, in_lowest_terms
from exactrl.size_limits import require_within

Sides = Sequence[Sequence[fmpq]]

# FLINT's solver is quadratic in the length of the right side, so past these an inverse is faster.
_SHORT_BITS, _LONG_RATIO = 500, 10


def dense_matrix(rows: Rows) -> fmpq_mat:
    size = len(rows)
    require_within("equations", size, "a dense solve")
    matrix = fmpq_mat(size, size)
    for i, row in enumerate(rows):
        for j, entry in row.items():
            matrix[i, j] = entry
    return matrix


def solve_dense(rows: Rows, scale: fmpq, sides: Sides) -> list[Sequence[Any]]:
    # As (A - I/s) x = -b/s, the system needs no arithmetic off the diagonal.
    matrix, shift = dense_matrix(rows), -ONE / scale
    for i in range(len(rows)):
        matrix[i, i] += shift
    right = fmpq_mat(sides) * shift
    try:
        if not _are_long(sides, rows, scale):
            return list(matrix.solve(right.transpose()).transpose().tolist())
        inverse, below = matrix.inv().transpose().numer_denom()
    except ZeroDivisionError:
        raise singular() from None
    whole, common = right.numer_denom()
    return [Deferred(in_lowest_terms(x, below * common)) for x in (whole * inverse).tolist()]


def _are_long(sides: Sides, rows: Rows, scale: fmpq) -> bool:
    """Return whether the right sides dwarf the determinant, as after earlier components."""
    longest = max(map(fmpq.height_bits, chain.from_iterable(sides)), default=0)
    heights = (
        scale.height_bits() + max(map(fmpq.height_bits, r.values()), default=0) for r in rows
    )
    return longest > _SHORT_BITS and longest > _LONG_RATIO * sum(heights)
