"""The functions that closed forms are written in. They compare no symbol that they need not."""

import math
from collections.abc import Sequence

import sympy
from flint import fmpq

from exactrl.numbers import (
    ONE,
    Scalar,
    absorb,
    expression_of,
    generator,
    is_constant,
    power,
    total,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.powers import log
from exactrl.numbers.algebra.whole_parts import floor

# Past this, erf is within 10^-29 of 1.
_FAR = 8


def erf(x: Scalar) -> Scalar:
    """Far out, the gap to 1 is kept as erfc: no precision would tell erf(1000) from 1."""
    if is_constant(x) and abs(x) > _FAR:
        return (1 if x > 0 else -1) * (1 - absorb(sympy.erfc(expression_of(abs(x)))))
    return absorb(sympy.erf(expression_of(x)))


def whole_part(x: Scalar) -> Scalar:
    if is_constant(x):
        return fmpq(floor(x))
    return generator(sympy.floor(expression_of(x), evaluate=False))


def positive_power(base: Scalar, exponent: Scalar) -> Scalar:
    """Return a power of a base that is known to be positive, so that nothing is compared."""
    if is_constant(base):
        return ONE if base == 1 else power(base, exponent)
    return absorb(sympy.Pow(expression_of(base), expression_of(exponent)))


def power_integral(exponent: Scalar, low: Scalar, high: Scalar | None) -> Scalar:
    """Return the integral of y^exponent between positive ends. None is infinity; it converges."""
    rise = exponent + 1
    if high is None:
        return -positive_power(low, rise) * inverse_of_nonzero(rise)
    if not rise:
        return log(high * inverse_of_nonzero(low))
    return (positive_power(high, rise) - positive_power(low, rise)) * inverse_of_nonzero(rise)


def binomial_sum(x: Scalar, moments: Sequence[Scalar]) -> Scalar:
    """Return E[(x - Y)^n] from the moments of Y up to order n."""
    n = len(moments) - 1
    return total([(-1) ** k * math.comb(n, k) * x ** (n - k) * m for k, m in enumerate(moments)])
