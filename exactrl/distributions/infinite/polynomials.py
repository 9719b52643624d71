"""Polynomials in one variable over any exact numbers, as coefficients from the constant up."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import TypeAlias

import sympy
from flint import fmpq, fmpq_poly

from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Scalar, absorb, power, vanishes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.signs.balls import real_roots
from exactrl.size_limits import require_within

Polynomial: TypeAlias = Sequence[Scalar]

HALF = fmpq(1, 2)
_VARIABLE = sympy.Symbol("x")


def trimmed(f: Polynomial) -> Polynomial:
    count = len(f)
    while count > 1 and vanishes(f[count - 1]):
        count -= 1
    return f[:count]


def value_at(f: Polynomial, t: Scalar) -> Scalar:
    result = f[-1]
    for coefficient in f[-2::-1]:
        result = result * t + coefficient
    return result


def shifted(f: Polynomial, origin: Scalar) -> list[Scalar]:
    """Return t -> f(origin + t)."""
    result = list(f)
    for done in range(len(f) - 1):
        for place in range(len(f) - 2, done - 1, -1):
            result[place] += origin * result[place + 1]
    return result


def derivative(f: Polynomial) -> Polynomial:
    return [c * k for k, c in enumerate(f) if k] or [NOUGHT]


def antiderivative(f: Polynomial) -> Polynomial:
    return [NOUGHT, *(c / (k + 1) for k, c in enumerate(f))]


def added(f: Polynomial, g: Polynomial) -> Polynomial:
    return trimmed([a + b for a, b in zip_longest(f, g, fillvalue=NOUGHT)])


def product(f: Polynomial, g: Polynomial) -> Polynomial:
    result: list[Scalar] = [NOUGHT] * (len(f) + len(g) - 1)
    for i, a in enumerate(f):
        for j, b in enumerate(g):
            result[i + j] += a * b
    return result


def raised(f: Polynomial, exponent: int) -> Polynomial:
    require_within("terms", (len(f) * exponent) ** 2 // 4, "a power of a polynomial")
    result: Polynomial = [ONE]
    for _ in range(exponent):
        result = product(result, f)
    return result


def crossings(f: Polynomial, length: Scalar | None) -> list[Scalar]:
    """Return increasing roots in (0, length), among them every point where f changes sign.

    A length of None is infinite.
    """
    f = trimmed(f)
    if len(f) == 1:
        return []
    rational = [c for c in f if isinstance(c, fmpq)]
    if len(f) > 3 and len(rational) == len(f):
        return _algebraic_roots(rational, length)
    # Between turning points f is monotone, so the signs at the ends tell, and they have no roots.
    if len(f) > 3:
        raise NoClosedForm("a polynomial of degree above 2 has irrational coefficients")
    points = [NOUGHT, *crossings(derivative(f), length)]
    values = [value_at(f, t) for t in points]
    if length is None and not f[-1]:
        return crossings(f[:-1], None)
    values.append(f[-1] if length is None else value_at(f, length))
    return [_root(f, rises=b > 0) for a, b in pairwise(values) if _have_opposite_signs(a, b)]


def _have_opposite_signs(a: Scalar, b: Scalar) -> bool:
    return b > 0 if a < 0 else b < 0 < a


def _root(f: Polynomial, *, rises: bool) -> Scalar:
    if len(f) == 2 or not f[2]:
        return -f[0] * inverse_of_nonzero(f[1])
    slope = power(f[1] ** 2 - 4 * f[0] * f[2], HALF)
    return ((slope if rises else -slope) - f[1]) * inverse_of_nonzero(2 * f[2])


def _algebraic_roots(f: list[fmpq], length: Scalar | None) -> list[Scalar]:
    if isinstance(length, fmpq) and 2 * abs(f[0]) >= value_at([abs(c) for c in f], length):
        return []
    roots: list[Scalar] = []
    for factor, _ in fmpq_poly(f).factor()[1]:
        if factor.degree() <= 2:
            roots += crossings(factor.coeffs(), length)
            continue
        whole = factor.numer()
        for index, interval in enumerate(real_roots(whole)):
            if not (interval < 0 or (isinstance(length, fmpq) and interval > length)):
                defining = sympy.Poly([int(c) for c in reversed(whole.coeffs())], _VARIABLE)
                root = absorb(sympy.CRootOf(defining, index))
                if root > 0 and (length is None or root < length):
                    roots.append(root)
    return sorted(roots)
