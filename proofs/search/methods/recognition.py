"""Guessing the algebraic number that a long fraction approximates."""

import sympy
from flint import fmpq, fmpz_mat, fmpz_poly

from exactrl.numbers import Scalar, chart_of, generator

_SPARE_BITS = 12
_X = sympy.Symbol("x", real=True)


def recognised(x: fmpq, bits: int, highest_degree: int = 6) -> Scalar | None:
    """Return a number within 2^-bits of x whose polynomial is far too short to be a coincidence."""
    for degree in range(1, highest_degree + 1):
        size = range(degree + 1)
        lattice = [[*(int(i == k) for i in size), (x**k * 2**bits).floor()] for k in size]
        polynomial = fmpz_poly(fmpz_mat(lattice).lll().tolist()[0][:-1])
        if (
            polynomial.degree() < 1
            or polynomial.height_bits() * (degree + 1) * 2 > bits - _SPARE_BITS
        ):
            continue
        formula = sum(int(c) * generator(_X) ** k for k, c in enumerate(polynomial.coeffs()))
        for span, sign in chart_of(formula).cells:  # type: ignore[arg-type]
            if sign == 0 and abs((root := span.inside) - x) * 2 ** (bits - 1) < 1:
                return root
    return None
