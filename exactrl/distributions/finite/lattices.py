"""Sums of independent draws on an evenly spaced lattice, as products of polynomials."""

import numpy as np
from flint import fmpq, fmpz_poly

from exactrl.numbers import ONE, Column
from exactrl.numbers.column import Array
from exactrl.size_limits import require_within

# Atoms in increasing order, and their weights.
Columns = tuple[Column, Column]

# A point of the lattice costs about as much as this many pairs of atoms.
_PAIRS_A_POINT = 8


def lattice_sum(first: Columns, second: Columns) -> Columns | None:
    """Return the law of the sum, if the numbers are rational and the pairs far outnumber it."""
    (x, p), (y, q) = first, second
    pairs = x.size * y.size
    if min(x.size, y.size) <= _PAIRS_A_POINT or not all(c.is_rational for c in (x, p, y, q)):
        return None
    lowest = x[0] + y[0]
    offsets = Column.joined([x.affine(-x[0], ONE), y.affine(-y[0], ONE)])
    if not offsets.is_rational:
        return None
    spacing = int(np.gcd.reduce(offsets.numerators))
    powers = offsets.numerators // spacing
    points = int(powers[x.size - 1]) + int(powers[-1]) + 1
    if points * _PAIRS_A_POINT > pairs:
        return None
    require_within("atoms", points, "an independent sum")
    product = _polynomial(powers[: x.size], p) * _polynomial(powers[x.size :], q)
    weights = Column.of_list(list(map(int, product.coeffs())), p.denominator * q.denominator)
    [kept] = weights.nonzero().nonzero()
    atoms = Column.of_integers(kept).affine(lowest, fmpq(spacing, offsets.denominator))
    return atoms.reduced(is_sorted=True), weights.take(kept).reduced()


def _polynomial(powers: Array, weights: Column) -> fmpz_poly:
    coefficients = np.zeros(powers[-1] + 1, object)
    coefficients[powers.astype(np.intp)] = weights.listed()
    return fmpz_poly(coefficients.tolist())
