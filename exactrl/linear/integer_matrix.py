"""The matrix I - s A with its rows scaled to integers, and the exact checks on it."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import mul
from typing import Any

import numpy as np
from flint import fmpq, fmpz, nmod_mat
from numpy.typing import NDArray

from exactrl.size_limits import require_within

_PRIME = 2**61 - 1
# Below this, a residual of a thousand times a row's norm still fits in 64 bits.
_LARGEST_MACHINE_NORM = 2**52


class IntegerMatrix:
    """M = diag(multiples) (I - scale * rows), by rows, each with its diagonal entry first."""

    def __init__(self, rows: Sequence[Mapping[int, fmpq]], scale: fmpq) -> None:
        self.size = len(rows)
        self.columns: list[list[int]] = []
        self.entries: list[list[int]] = []
        self.multiples: list[int] = []
        above, below = int(scale.p), int(scale.q)
        for i, row in enumerate(rows):
            denominators = [int(x.q) for x in row.values()]
            common = math.lcm(*denominators)
            equation = {i: 0}
            for (j, x), denominator in zip(row.items(), denominators, strict=True):
                equation[j] = -above * int(x.p) * (common // denominator)
            equation[i] += below * common
            content = math.gcd(below * common, *equation.values())
            self.columns.append(list(equation))
            self.entries.append([x // content for x in equation.values()])
            self.multiples.append(below * common // content)
        norms = [sum(map(abs, row)) or 1 for row in self.entries]
        kind = np.int64 if max(norms) < _LARGEST_MACHINE_NORM else object
        self.norms: NDArray[Any] = np.array(norms, kind)
        self.flat_entries: NDArray[Any] = np.array(list(chain.from_iterable(self.entries)), kind)
        self.flat_columns = np.array(list(chain.from_iterable(self.columns)))
        self.starts = np.cumsum([0, *map(len, self.columns)])

    def wrapped_product(self, x: NDArray[np.int64]) -> NDArray[Any]:
        """Return M x, which is right only modulo 2^64 if the entries are machine integers."""
        return np.add.reduceat(self.flat_entries * x[self.flat_columns], self.starts[:-1])

    def product(self, x: Sequence[fmpz]) -> list[fmpz]:
        return [
            sum(map(mul, map(x.__getitem__, columns), entries), fmpz(0))
            for columns, entries in zip(self.columns, self.entries, strict=True)
        ]

    def is_dominant(self, weights: Sequence[int]) -> bool:
        """Return whether M diag(weights) is strictly diagonally dominant, so M is invertible."""
        for columns, entries in zip(self.columns, self.entries, strict=True):
            diagonal, *others = map(abs, map(mul, map(weights.__getitem__, columns), entries))
            if diagonal <= sum(others):
                return False
        return True

    def is_invertible_modulo_prime(self) -> bool:
        """Yes proves that M is invertible. This is dense elimination, but on single words."""
        require_within("equations", self.size, "a dense check of invertibility")
        matrix = nmod_mat(self.size, self.size, _PRIME)
        for i, (columns, entries) in enumerate(zip(self.columns, self.entries, strict=True)):
            for j, entry in zip(columns, entries, strict=True):
                matrix[i, j] = entry % _PRIME
        return bool(matrix.rank() == self.size)
