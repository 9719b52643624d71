"""Applying (I - s A)^-1 for a rational matrix A and a polynomial s."""

from collections import defaultdict
from collections.abc import Iterator

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpz, fmpz_mat, fmpz_mpoly_ctx

from exactrl.linear.rational.dense import dense_matrix
from exactrl.linear.rational.integer_rows import Rows

Monomial = tuple[int, ...]


def resolvent_times(
    rows: Rows, s: fmpq_mpoly, b: list[fmpq_mpoly]
) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return adj(I - sA) b and det(I - sA)."""
    variables = s.context().gens()
    if s in variables:
        return _in_variable(rows, variables.index(s), b)
    wider = s.context().append_gens("s")
    numerators, determinant = _in_variable(
        rows, len(variables), [entry.project_to_context(wider) for entry in b]
    )
    return [x.compose(*variables, s) for x in numerators], determinant.compose(*variables, s)


def _in_variable(
    rows: Rows, place: int, b: list[fmpq_mpoly]
) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return adj(I - sA) b and det(I - sA), where s is the variable at `place`."""
    context = b[0].context()
    integral = fmpz_mpoly_ctx.get(context.names(), context.ordering())
    # With A = N/d and t = s/d, the work is in integers: I - sA = I - tN.
    matrix, d = dense_matrix(rows).numer_denom()
    determinant = matrix.charpoly().coeffs()[::-1]

    def in_s(series: list[list[fmpz]], others: Monomial) -> Iterator[fmpq_mpoly]:
        """Turn the vectors at each power of t into a polynomial for each entry, times `others`."""
        degree = len(series) - 1
        monomials = [(*others[:place], k, *others[place:]) for k in range(degree + 1)]
        scales = [d ** (degree - k) for k in range(degree + 1)]
        for entry in zip(*series, strict=True):
            terms = {
                m: c * scale for m, c, scale in zip(monomials, entry, scales, strict=True) if c
            }
            yield fmpq_mpoly(integral.from_dict(terms), context) / scales[0]

    # The other variables are constants here, so each of their monomials is a side of its own.
    sides: dict[Monomial, dict[tuple[int, int], fmpq]] = defaultdict(dict)
    for i, entry in enumerate(b):
        for monomial, c in entry.terms():
            power = int(monomial[place])
            sides[monomial[:place] + monomial[place + 1 :]][i, power] = c * d**power
    numerators = [context.constant(0)] * len(b)
    for others, terms in sides.items():
        side = fmpq_mat(len(b), 1 + max(power for _, power in terms))
        for position, c in terms.items():
            side[position] = c
        whole, below = side.numer_denom()
        parts = in_s(_adjugate_series(matrix, determinant, whole), others)
        numerators = [x + part / below for x, part in zip(numerators, parts, strict=True)]
    [denominator] = in_s([[c] for c in determinant], (0,) * (context.nvars() - 1))
    return numerators, denominator


def _adjugate_series(matrix: fmpz_mat, determinant: list[fmpz], b: fmpz_mat) -> list[list[fmpz]]:
    """Return the coefficients u_k of u = adj(I - tN) b, where column j of b goes with t^j.

    As u = tNu + det(I - tN) b, each is u_k = N u_(k-1) + (det(I - tN) b)_k.
    """
    size, width = b.nrows(), b.ncols()
    padded = [fmpz(0)] * (width - 1) + determinant + [fmpz(0)] * width
    u, series = fmpz_mat(size, 1), []
    for k in range(size + width - 1):
        u = matrix * u + b * fmpz_mat(width, 1, padded[k : k + width][::-1])
        series.append(u.entries())
    return series
