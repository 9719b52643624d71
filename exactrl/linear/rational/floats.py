"""An integer matrix in machine numbers. Nothing here is trusted.

SciPy takes longer to import than most systems take to solve, so that waits until it is needed.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactrl.linear.rational.digits import Digits
from exactrl.linear.rational.matrix import IntegerMatrix

Floats = NDArray[np.float64]

# Added to the diagonal of a matrix that floats take for singular, so that it can be factored.
_SHIFT = 2.0**-30


class Factors(NamedTuple):
    """SuperLU's factors of the transpose of M, after the rows of M are scaled to norm 1.

    SuperLU solves with transposed factors a third faster.
    """

    of_transpose: Any
    determinant_bits: int  # About the length of det M.

    def solve(self, right: Floats) -> Floats:
        solution: Floats = self.of_transpose.solve(right, "T")
        return solution


def factored(matrix: IntegerMatrix, shift: float = 0) -> Factors | None:
    """Factor the scaled M plus shift * I, unless that is singular in floats."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    entries = (matrix.flat_entries / matrix.norms.repeat(np.diff(matrix.starts))).astype(float)
    entries[matrix.starts[:-1]] += shift
    # SciPy sorts the indices in place.
    arrays = (entries, matrix.flat_columns.copy(), matrix.starts)
    try:
        # Pivots on the diagonal keep the factors sparse, and are stable for a Markov chain.
        factors = splu(
            csc_array(arrays, (matrix.size, matrix.size)),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0.01,
            relax=1,
            options={"SymmetricMode": True},
        )
    except RuntimeError:
        return None
    # Rows of norm 1 have a determinant of at most 1, whatever the floats say.
    shortfall = min(0, np.log2(np.abs(factors.U.diagonal())).sum())
    return Factors(factors, math.ceil(max(0, sum(map(math.log2, matrix.norms)) + shortfall)))


@np.errstate(all="ignore")
def most_recurrent(matrix: IntegerMatrix) -> int:
    """Guess which unknown does most to make the system singular: a chain's likeliest state."""
    if (factors := factored(matrix, _SHIFT)) is None:
        return 0
    ones = np.ones(matrix.size)
    return int(np.abs(factors.solve(ones) * factors.of_transpose.solve(ones)).argmax())


def wrapped_product(matrix: IntegerMatrix) -> Callable[[Digits], Any]:
    """Return the map x -> M x. It is right only modulo 2^64 if the entries fit a machine word."""
    from scipy.sparse import csr_array

    entries, columns, starts = matrix.flat_entries, matrix.flat_columns, matrix.starts
    if not matrix.fits_machine:
        return lambda x: np.add.reduceat(entries * x[columns], starts[:-1])
    # C defines the overflow only of unsigned integers.
    words = csr_array((entries.view(np.uint64), columns, starts), (matrix.size, matrix.size))
    return lambda x: (words @ x.view(np.uint64)).view(np.int64)
