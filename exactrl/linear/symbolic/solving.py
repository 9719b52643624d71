"""Solving x = b + s A x where the entries are formulas."""

from collections.abc import Mapping, Sequence
from typing import cast

from flint import fmpq, fmpq_mpoly

from exactrl.linear.rational.integer_rows import Rows
from exactrl.linear.rational.solving import solve_rational
from exactrl.linear.refusals import singular
from exactrl.linear.symbolic.elimination import Row, eliminate
from exactrl.linear.symbolic.resolvent import resolvent_times
from exactrl.numbers import NONZERO, NOUGHT, Formula, Scalar, permitted
from exactrl.numbers.algebra.formula import quotient
from exactrl.numbers.algebra.rings import Ring, joined
from exactrl.size_limits import require_within

# Elimination beats the characteristic polynomial on small matrices, and on those that are little
# more than a cycle. Both have few entries off the diagonal beyond one in each row.
_MOST_CHORDS_ELIMINATED = 16


def solve_polynomial(
    rows: Sequence[Mapping[int, Scalar]], scale: Scalar, constants: Sequence[Scalar]
) -> Sequence[Scalar]:
    """Return the only x with x = constants + scale * rows x, in lowest terms."""
    in_rows = [x for row in rows for x in row.values() if isinstance(x, Formula)]
    formulas = in_rows + [x for x in (scale, *constants) if isinstance(x, Formula)]
    if not formulas:
        side = cast(Sequence[fmpq], constants)
        return solve_rational(cast(Rows, rows), cast(fmpq, scale), [side])[0]
    ring = joined(*{x.ring for x in formulas})
    right, common = _cleared(constants, ring)
    step, below = _parts(scale, ring)
    chords = sum(len(row) - (i in row) - 1 for i, row in enumerate(rows))
    if in_rows or isinstance(scale, Formula):
        require_within("equations", len(rows), "a symbolic solve")
    if not in_rows and isinstance(scale, fmpq):
        numerators, determinant = _by_monomials(cast(Rows, rows), scale, right, ring), ring.one
    elif not in_rows and below.is_one() and chords > _MOST_CHORDS_ELIMINATED:
        numerators, determinant = resolvent_times(cast(Rows, rows), step, right)
    else:
        numerators, determinant = eliminate(_augmented(rows, scale, right, ring), ring)
    require_nonzero(quotient(ring, determinant, ring.one))
    denominator = determinant * common
    return [quotient(ring, numerator, denominator) for numerator in numerators]


def require_nonzero(determinant: Scalar) -> None:
    """Raise `Undefined` if the system with this determinant is singular."""
    if not permitted(determinant, NONZERO):
        raise singular()


def _parts(x: Scalar, ring: Ring) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    return x.parts_in(ring) if isinstance(x, Formula) else (ring.one * x, ring.one)


def _cleared(values: Sequence[Scalar], ring: Ring) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return the numerators of the values over their least common denominator, and that."""
    parts = [_parts(x, ring) for x in values]
    common = ring.one
    for _, below in parts:
        if not below.is_one():
            common *= below / below.gcd(common)
    return [above * (common / below) for above, below in parts], common


def _by_monomials(rows: Rows, scale: fmpq, b: list[fmpq_mpoly], ring: Ring) -> list[fmpq_mpoly]:
    """Solve a rational system for a polynomial right side, one monomial at a time."""
    terms = [entry.to_dict() for entry in b]
    monomials = list({monomial for entry in terms for monomial in entry})
    sides = [[entry.get(monomial, NOUGHT) for entry in terms] for monomial in monomials]
    solutions = zip(*solve_rational(rows, scale, sides), strict=True)
    return [ring.context.from_dict(dict(zip(monomials, x, strict=True))) for x in solutions]


def _augmented(
    rows: Sequence[Mapping[int, Scalar]], scale: Scalar, b: list[fmpq_mpoly], ring: Ring
) -> list[Row]:
    """Return the rows of I - scale * rows with b as a last column, each cleared of fractions."""
    matrix = []
    for i, row in enumerate(rows):
        equation = {j: -scale * entry for j, entry in row.items()}
        equation[i] = equation.get(i, NOUGHT) + 1
        coefficients, multiple = _cleared(list(equation.values()), ring)
        matrix.append(dict(zip(equation, coefficients, strict=True)))
        matrix[i][len(rows)] = b[i] * multiple
    return matrix
