"""The matrix I - s A with its rows scaled to integers, and the exact checks on it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from operator import mul
from typing import Any

import numpy as np
from flint import fmpq, nmod_mat
from numpy.typing import NDArray

from exactrl.linear.rational.fractions import Fractions, over_least_denominator
from exactrl.linear.rational.integer_rows import IntegerRows, Rows
from exactrl.numbers import NOUGHT
from exactrl.size_limits import require_within

_PRIME = 2**61 - 1
# Below this, a residual of a thousand times a row's norm still fits in 64 bits.
_LARGEST_MACHINE_NORM = 2**52


class IntegerMatrix:
    """M = diag(multiples) (I - scale * rows), by rows, each with its diagonal entry first.

    It is held both in flat arrays and in a list for each row.
    """

    def __init__(self, rows: Rows, scale: fmpq) -> None:
        self.size = len(rows)
        padded = [{i: NOUGHT, **row} for i, row in enumerate(rows)]
        form = IntegerRows(padded, -scale, [NOUGHT] * self.size)
        self.starts, self.flat_columns, firsts = form.starts, form.columns, form.starts[:-1]
        form.entries[firsts] += form.multiples
        contents = np.gcd(np.gcd.reduceat(form.entries, firsts), form.multiples)
        entries = form.entries // contents.repeat(form.lengths)
        self.multiples: list[int] = (form.multiples // contents).tolist()
        norms = np.maximum(np.add.reduceat(abs(entries), firsts), 1)
        self.fits_machine = bool(norms.max() < _LARGEST_MACHINE_NORM)
        kind = np.int64 if self.fits_machine else object
        self.norms: NDArray[Any] = norms.astype(kind)
        self.flat_entries: NDArray[Any] = entries.astype(kind)
        spans, listed = list(pairwise(self.starts.tolist())), entries.tolist()
        self.columns = list(map(list, padded))
        self.entries: list[list[int]] = [listed[a:b] for a, b in spans]

    def right_side(self, side: Sequence[fmpq]) -> Fractions:
        """Return diag(multiples) b, for the right side b of the equations as they were given."""
        return over_least_denominator(list(map(mul, side, self.multiples)))

    def most_determinant_bits(self) -> float:
        """The product of the rows' norms bounds the determinant."""
        return sum(map(math.log2, self.norms))

    def row_times(self, i: int, x: Sequence[Any]) -> Any:
        return sum(map(mul, map(x.__getitem__, self.columns[i]), self.entries[i]))

    def is_dominant(self, weights: NDArray[np.int64]) -> bool:
        """Return whether M diag(weights) is strictly diagonally dominant, so M is invertible."""
        sizes = abs(self.flat_entries.astype(object) * weights[self.flat_columns])
        firsts = self.starts[:-1]
        return bool((2 * sizes[firsts] > np.add.reduceat(sizes, firsts)).all())

    def is_invertible_modulo_prime(self) -> bool:
        """Yes proves that M is invertible. This is dense elimination, but on single words."""
        require_within("equations", self.size, "a dense check of invertibility")
        matrix = nmod_mat(self.size, self.size, _PRIME)
        for i, (columns, entries) in enumerate(zip(self.columns, self.entries, strict=True)):
            for j, entry in zip(columns, entries, strict=True):
                matrix[i, j] = entry % _PRIME
        return bool(matrix.rank() == self.size)
