"""The vectors that a matrix stretches most."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpq_poly

import exactrl as rl
from exactrl.linear import Matrix
from exactrl.numbers import NONPOSITIVE, NOUGHT, ONE, Scalar, certainly, total
from proofs.kernel.operators.matrices import row_sums, scaled_gram, top_eigenvalue


def most_stretched(matrix: Matrix, metric: rl.Metric) -> list[Scalar]:
    """Return a vector that attains the matrix's norm, unless that depends on the symbols."""
    if metric == rl.norm(2):
        return _top_eigenvector(scaled_gram(matrix)[1])
    places = range(len(matrix.rows))
    if metric == rl.norm(1):
        column = _place_of_largest(row_sums(matrix.transposed))
        return [ONE if j == column else NOUGHT for j in places]
    row = matrix.rows[_place_of_largest(row_sums(matrix))]
    return [-ONE if j in row and certainly(row[j], NONPOSITIVE) else ONE for j in places]


def _place_of_largest(values: Sequence[Scalar]) -> int:
    best = 0
    for place, x in enumerate(values):
        if not certainly(x - values[best], NONPOSITIVE):
            best = place
    return best


def _top_eigenvector(gram: fmpq_mat) -> list[Scalar]:
    """If f(G) w = 0 and f(t) = (t - root) q(t), then q(G) w is an eigenvector for the root."""
    root, factor = top_eigenvalue(gram)
    size, others = gram.nrows(), gram.minpoly() // factor
    units = (fmpq_mat(size, 1, [int(i == j) for i in range(size)]) for j in range(size))
    w = next(w for unit in units if any((w := _horner(others, gram, unit)[-1]).entries()))
    # The partial sums of Horner's rule for f(G) w are the coefficients of q(G) w in the root.
    terms = _horner(factor, gram, w)[-2::-1]
    powers = [root**k for k in range(len(terms))]
    unit = max((abs(x) for term in terms for x in term.entries()), default=fmpq(1))
    return [
        total([term[i, 0] / unit * x for term, x in zip(terms, powers, strict=True)])
        for i in range(size)
    ]


def _horner(polynomial: fmpq_poly, matrix: fmpq_mat, vector: fmpq_mat) -> list[fmpq_mat]:
    """Return the partial sums on the way to polynomial(matrix) vector, which is the last."""
    sums = [vector * 0]
    for coefficient in polynomial.coeffs()[::-1]:
        sums.append(matrix * sums[-1] + vector * coefficient)
    return sums[1:]
