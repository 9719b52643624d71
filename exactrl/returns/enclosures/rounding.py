"""Floats that are rounded in a known direction, and exact numbers rounded outwards.

The floats made here are multiples of `GRAIN`. So are their differences, and a product of a few of
them cannot underflow: each operation is off by a factor of at most 1 + 2^-53.
"""

import math

import numpy as np
from flint import arb, ctx, fmpq

from exactrl.numbers import NOUGHT, Column, Enclosure, Scalar, ball
from exactrl.numbers.algebra.forms import tree_of
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.numbers.signs.balls import ends
from exactrl.returns.exact.support import End

_GRAIN_BITS = 240
GRAIN = 2.0**-_GRAIN_BITS
# This is as much as 16 roundings.
_MARGIN = 2.0**-49
_POWER_BITS = 128


def ceiling(x: Scalar) -> int:
    return -floor(-x)


def power_of_two_above(x: Scalar) -> fmpq:
    """Return a power of two between a positive number and twice that."""
    bits = floor(x).bit_length() if x >= 1 else 1 - floor(1 / x).bit_length()
    return fmpq(2) ** bits


def exact(x: float) -> fmpq:
    return fmpq(*x.as_integer_ratio())


def float_below(x: Scalar) -> float:
    """Round down a number that is not beyond the range of floats."""
    numerator = floor(x * 2**_GRAIN_BITS)
    excess = max(numerator.bit_length() - 53, 0)
    return math.ldexp(numerator >> excess, excess - _GRAIN_BITS)


def floors(column: Column) -> Array:
    """Return the whole parts as Python's integers."""
    if column.is_rational:
        wholes: Array = column.numerators.astype(object) // column.denominator
        return wholes
    return np.array([floor(x) for x in column.values()], object)


def floats_below(column: Column, *, strictly: bool = False) -> Array:
    """Round down each entry, as `float_below` does. With `strictly`, none stays where it is.

    Entries beyond the range of floats come out as 2^760, or minus that.
    """
    grains = column.affine(NOUGHT, fmpq(2**_GRAIN_BITS))
    wholes = (-floors(-grains) - 1 if strictly else floors(grains)).clip(-(2**1000), 2**1000)
    nearest = wholes.astype(float)
    is_over = nearest.astype(object) > wholes
    rounded: Array = np.where(is_over, np.nextafter(nearest, -np.inf), nearest) * GRAIN
    return rounded


def on_grain(points: Array) -> Array:
    rounded: Array = np.ceil(points / GRAIN) * GRAIN
    return rounded


def images_above(points: Array, shift: Array | float, scale: Array | float) -> Array:
    """Bound shift + scale * x from above, for |x| <= 2. Points that are in order stay so.

    The shift and the scale, which is not negative, may each be off as much as by `float_below`.
    """
    scaled = points * scale * np.where(points < 0, 1 - _MARGIN, 1 + _MARGIN)
    return on_grain(scaled + (shift + np.abs(shift) * _MARGIN + 8 * GRAIN))


def rounded_out(low: End, high: End, width: fmpq) -> Enclosure:
    """Return rational bounds around exact ones, wider by a small part of `width`."""
    return Enclosure(Enclosure.around(low, width / 64).low, Enclosure.around(high, width / 64).high)


def power_bounds(x: Scalar, exponent: Scalar) -> tuple[fmpq, fmpq]:
    """Bound a positive power of a number that is not negative."""
    if not x:
        return NOUGHT, NOUGHT
    if not isinstance(x, fmpq):
        grain = power_of_two_above(x) / 2**_POWER_BITS
        low, high = (power_bounds((floor(x / grain) + k) * grain, exponent) for k in (0, 1))
        return low[0], high[1]
    with ctx.workprec(_POWER_BITS):
        return ends(arb(x) ** ball(tree_of(exponent), _POWER_BITS))
