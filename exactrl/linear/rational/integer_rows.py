"""The map x -> b + s A x with each row scaled to integers, for work on whole arrays."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpz

from exactrl.linear.rational.fractions import common_multiple
from exactrl.numbers import NOUGHT, ONE

Rows = Sequence[Mapping[int, fmpq]]
Integers: TypeAlias = Any  # An array of Python's or FLINT's integers, which do not overflow.

# A multiple this short serves all rows, which spares finding the least for each.
_SHARED_BITS = 30
_EMPTY = {0: NOUGHT}  # NumPy cannot sum an empty span.


class IntegerRows:
    """Row i, times `multiples[i]`, is `constants[i]` plus the sum of entry * x[column].

    Its entries and columns lie from `starts[i]` to `starts[i + 1]`.
    """

    def __init__(self, rows: Rows, scale: fmpq, constants: Sequence[fmpq]) -> None:
        rows = [row or _EMPTY for row in rows]
        self.lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        self.starts = np.concatenate([[0], self.lengths.cumsum()])
        self.columns = np.fromiter(chain.from_iterable(rows), np.intp, self.starts[-1])
        p, q, at = _parts(list(chain.from_iterable([row.values() for row in rows])), scale)
        r, s, row_at = _parts(constants, ONE)
        self.multiples: Integers
        if shared := common_multiple(chain(q, s), _SHARED_BITS):
            self.multiples = np.full(len(rows), int(shared), object)
            self.entries: Integers = (p * (int(shared) // q))[at]
            self.constants: Integers = (r * (int(shared) // s))[row_at]
        else:
            self.multiples = np.lcm(np.lcm.reduceat(q[at], self.starts[:-1]), s[row_at])
            self.entries = p[at] * (self.multiples.repeat(self.lengths) // q[at])
            self.constants = r[row_at] * (self.multiples // s[row_at])

    def applied(self, numerators: Integers, denominator: int | fmpz) -> Integers:
        """Return the image of numerators/denominator, times the denominator and the multiples."""
        sums = np.add.reduceat(numerators[self.columns] * self.entries, self.starts[:-1])
        return sums + self.constants * np.array(denominator, object)


def _parts(numbers: Sequence[fmpq], scale: fmpq) -> tuple[Integers, Integers, Any]:
    """Return the numerator and denominator of each distinct object, scaled, and where each is."""
    ids = np.fromiter(map(id, numbers), np.uint64, len(numbers))
    _, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
    distinct = [scale * numbers[i] for i in firsts.tolist()]
    above = np.array([int(x.p) for x in distinct], object)
    below = np.array([int(x.q) for x in distinct], object)
    return above, below, places
