"""An integer matrix in machine numbers. Nothing here is trusted.

SciPy takes longer to import than most systems take to solve, so that waits until it is needed.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactrl.linear.rational.digits import Digits
from exactrl.linear.rational.matrix import IntegerMatrix

Floats = NDArray[np.float64]

# Added to the diagonal of a matrix that floats take for singular, so that it can be factored.
_SHIFT = 2.0**-30


class Factors:
    """The LU factors of a matrix of floats in SciPy's row format."""

    def __init__(self, of_transpose: Any) -> None:
        # SuperLU solves with the factors of the transpose a third faster.
        self._of_transpose = of_transpose

    @staticmethod
    def of(matrix: Any) -> Factors | None:
        """Return the factors, unless the matrix is singular in floats."""
        from scipy.sparse.linalg import splu

        # Pivots on the diagonal are stable for a Markov chain. With this order they keep the
        # factors sparse even if one state leads to all, or all to one.
        settings: Any = {"diag_pivot_thresh": 0.01, "relax": 1, "options": {"SymmetricMode": True}}
        try:
            return Factors(splu(matrix.T, "MMD_AT_PLUS_A", **settings))
        except RuntimeError:
            return None

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        solution: Floats = self._of_transpose.solve(right, "N" if transposed else "T")
        return solution

    @property
    def size(self) -> int:
        """The number of entries, each of which a solve reads."""
        return int(self._of_transpose.nnz)

    def determinant_bits(self) -> float:
        return float(np.log2(np.abs(self._of_transpose.U.diagonal())).sum())


def factored(matrix: IntegerMatrix, shift: float = 0) -> Factors | None:
    """Return the factors of M with its rows scaled to norm 1, plus shift * I."""
    from scipy.sparse import csr_array

    entries = (matrix.flat_entries / matrix.norms.repeat(np.diff(matrix.starts))).astype(float)
    entries[matrix.starts[:-1]] += shift
    arrays = (entries, matrix.flat_columns.copy(), matrix.starts)  # SciPy sorts these in place.
    return Factors.of(csr_array(arrays, (matrix.size, matrix.size)))


@np.errstate(all="ignore")
def most_recurrent(matrix: IntegerMatrix) -> int:
    """Guess which unknown does most to make the system singular: a chain's likeliest state."""
    if (factors := factored(matrix, _SHIFT)) is None:
        return 0
    ones = np.ones(matrix.size)
    return int(np.abs(factors.solve(ones) * factors.solve(ones, transposed=True)).argmax())


def wrapped_product(matrix: IntegerMatrix) -> Callable[[Digits], Any]:
    """Return the map x -> M x. It is right only modulo 2^64 if the entries fit a machine word."""
    from scipy.sparse import csr_array

    entries, columns, starts = matrix.flat_entries, matrix.flat_columns, matrix.starts
    if not matrix.fits_machine:
        return lambda x: np.add.reduceat(entries * x[columns], starts[:-1])
    # C defines the overflow only of unsigned integers.
    words = csr_array((entries.view(np.uint64), columns, starts), (matrix.size, matrix.size))
    return lambda x: (words @ x.view(np.uint64)).view(np.int64)
