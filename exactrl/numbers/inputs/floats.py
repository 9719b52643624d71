"""The float rule: a float stands for the number that its author meant."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactrl.errors import NumberError
from exactrl.numbers.memory import FORGETTERS
from exactrl.numbers.signs.observers import current_observer, report_escape

Float = float | np.floating[Any]

ULPS = 8
_NARROW = (np.float16, np.float32)
_MOST_DIGITS_TYPED = 12
_LARGEST_PLAIN_DENOMINATOR = 1000
# By the size of a float in bytes: the digits that it keeps, and the largest denominator guessed.
_PRECISION = {2: (3, 10), 4: (6, 10**3), 8: (15, 10**6)}


def epsilon(x: Float) -> fmpq:
    """Return the relative spacing of floats of this type."""
    return fmpq(1, 2 ** int(np.finfo(x.dtype if isinstance(x, _NARROW) else float).nmant))


def from_float(x: Float) -> fmpq:
    """Return the simple fraction within 8 units in the last place of `x`, else its decimal.

    Examples:
        >>> from_float(0.9), from_float(0.33333333333333337), from_float(1e-9)
        (9/10, 1/3, 1/1000000000)
    """
    value, is_rounded = _meaning(x)
    if is_rounded and current_observer():
        report_escape(f"the rounded float {x}")
    return value


def from_doubles(xs: NDArray[np.float64]) -> list[fmpq]:
    """Read many finite floats, and report none as rounded. Most stand for their printed decimal."""
    return [
        _decimal(repr(x))[0] if is_printed else _meaning(x)[0]
        for x, is_printed in zip(xs.tolist(), _is_far_from_fractions(xs).tolist(), strict=True)
    ]


def as_short_decimals(xs: NDArray[np.float64]) -> tuple[NDArray[np.int64], int] | None:
    """Return numerators and a denominator, if each float is a decimal that is read as printed."""
    digits, unit = _PRECISION[8]
    if not np.abs(xs).max() < 10**digits // unit:
        return None
    # Two decimals of so few digits never round to one float.
    numerators = np.rint(xs * unit)
    return (numerators.astype(np.int64), unit) if (numerators / unit == xs).all() else None


def _is_far_from_fractions(xs: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Tell which floats surely have no simple fraction within `ULPS` units in the last place.

    Euclid's algorithm is exact in floats. Its remainders are |qx - p| for the convergents p/q,
    and no denominator below that of the next convergent does better.
    """
    largest = _PRECISION[8][1]
    is_far, places = np.zeros(len(xs), bool), np.flatnonzero(np.abs(xs) < largest)
    sizes = np.abs(xs[places])
    reach = np.spacing(sizes) * (ULPS * largest)
    before, rest = np.ones(len(places)), sizes % 1
    earlier_q, q = np.zeros(len(places)), np.ones(len(places))
    while len(places):
        is_open = rest > reach
        with np.errstate(all="ignore"):
            whole, after = np.divmod(before, rest)
            next_q = whole * q + earlier_q
        is_far[places[is_open & (next_q > largest)]] = True
        kept = is_open & (next_q <= largest)
        places, reach = places[kept], reach[kept]
        before, rest, earlier_q, q = rest[kept], after[kept], q[kept], next_q[kept]
    return is_far


@lru_cache(maxsize=1024, typed=True)
def _meaning(x: Float) -> tuple[fmpq, bool]:
    """Return the number, and whether the float seems to be the rounded result of a calculation."""
    if not math.isfinite(x):
        raise NumberError(f"{x} is not a finite number")
    if isinstance(x, _NARROW):
        size, text, spacing = x.itemsize, np.format_float_scientific(x), float(np.spacing(abs(x)))
    else:
        x = float(x)
        size, text, spacing = 8, repr(x), math.ulp(x)
    printed, length = _decimal(text)
    digits, largest_denominator = _PRECISION[size]
    # Floats of large size are so far apart that some other fraction always fits.
    is_as_printed = printed.q == 1 or (length <= digits and printed.q <= largest_denominator)
    fraction = None if is_as_printed else _nearby_fraction(float(x), spacing, largest_denominator)
    if fraction is not None and type(x)(int(fraction.p) / int(fraction.q)) == x:
        return fraction, False
    if fraction is not None and length <= digits and printed.q <= _PRECISION[8][1]:
        fraction = None
    # A result as plain as 1 - 0.7 still has a clear meaning.
    is_long = length > min(digits, _MOST_DIGITS_TYPED)
    is_plain = fraction is not None and 1 < fraction.q <= _LARGEST_PLAIN_DENOMINATOR
    return printed if fraction is None else fraction, is_long and not is_plain


FORGETTERS.append(_meaning.cache_clear)


def _decimal(text: str) -> tuple[fmpq, int]:
    """Return the value of a printed float, and the number of its significant digits."""
    mantissa, _, exponent = text.partition("e")
    whole, _, decimals = mantissa.partition(".")
    digits, shift = whole + decimals, int(exponent or 0) - len(decimals)
    value = fmpq(int(digits), 10**-shift) if shift < 0 else fmpq(int(digits) * 10**shift)
    return value, len(digits.strip("-0"))


def _nearby_fraction(x: float, spacing: float, largest_denominator: int) -> fmpq | None:
    top, bottom = spacing.as_integer_ratio()
    units = int(abs(x) / spacing)
    if units <= ULPS:
        return None
    low, high = ((units - ULPS) * top, bottom), ((units + ULPS) * top, bottom)
    size = _simplest(low, high, largest_denominator)
    return size if size is None or x > 0 else -size


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """Return a fraction of least denominator in [low, high]."""
    found = _simplest((int(low.p), int(low.q)), (int(high.p), int(high.q)), int(low.q))
    assert found is not None
    return found


def _simplest(low: tuple[int, int], high: tuple[int, int], largest_denominator: int) -> fmpq | None:
    """Follow the continued fraction that the two ends share, until an integer lies between them."""
    (a, b), (c, d) = low, high
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while q <= largest_denominator:
        whole, rest = divmod(a, b)
        gap = c - whole * d
        if not rest or gap >= d:
            whole += rest > 0
            q = whole * q + earlier_q
            return fmpq(whole * p + earlier_p, q) if q <= largest_denominator else None
        p, earlier_p = whole * p + earlier_p, p
        q, earlier_q = whole * q + earlier_q, q
        a, b, c, d = d, gap, b, rest
    return None
