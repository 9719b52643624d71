"""The float rule: a float stands for the number that its author meant."""

import math
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.errors import NumberError
from exactrl.numbers.observers import report_escape

Float = float | np.floating[Any]

ULPS = 8
_MOST_DIGITS_TYPED = 12
# By the size of a float in bytes: the digits that it keeps, and the largest denominator guessed.
_PRECISION = {2: (3, 10), 4: (6, 10**3), 8: (15, 10**6)}


def epsilon(x: Float) -> fmpq:
    """Return the relative spacing of floats of this type."""
    return fmpq(1, 2 ** int(np.finfo(_narrowed(x).dtype).nmant))


def from_float(x: Float) -> fmpq:
    """Return the simple fraction within 8 units in the last place of `x`, else its decimal.

    Examples:
        >>> from_float(0.9), from_float(0.33333333333333337), from_float(1e-9)
        (9/10, 1/3, 1/1000000000)
    """
    x = _narrowed(x)
    if not math.isfinite(x):
        raise NumberError(f"{x} is not a finite number")
    decimal = Decimal(repr(float(x)) if x.itemsize == 8 else np.format_float_scientific(x))
    printed = fmpq(*decimal.as_integer_ratio())
    digits, largest_denominator = _PRECISION[x.itemsize]
    length = len(bytes(decimal.as_tuple().digits).rstrip(b"\0"))
    # Floats of large size are so far apart that some other fraction always fits.
    is_as_printed = printed.q == 1 or (length <= digits and printed.q <= largest_denominator)
    fraction = None if is_as_printed else _nearby_fraction(x, largest_denominator)
    if fraction is not None and type(x)(int(fraction.p) / int(fraction.q)) == x:
        return fraction
    if fraction is not None and length <= digits and printed.q <= 10**6:
        fraction = None
    # A long decimal came out of a calculation. One as plain as 1 - 0.7 still has a clear meaning.
    if length > min(digits, _MOST_DIGITS_TYPED) and not (fraction and 1 < fraction.q <= 1000):
        report_escape(f"the rounded float {x}")
    return printed if fraction is None else fraction


def _nearby_fraction(x: np.floating[Any], largest_denominator: int) -> fmpq | None:
    top, bottom = float(np.spacing(abs(x))).as_integer_ratio()
    units = int(abs(float(x)) / (top / bottom))
    if units <= ULPS:
        return None
    window = ((units - ULPS) * top, bottom), ((units + ULPS) * top, bottom)
    size = _simplest(*window, largest_denominator)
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
    while True:
        whole = -(-a // b)
        if whole * q + earlier_q > largest_denominator:
            return None
        if whole * d <= c:
            return fmpq(whole * p + earlier_p, whole * q + earlier_q)
        whole -= 1
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b


def _narrowed(x: Float) -> np.floating[Any]:
    return x if isinstance(x, np.float16 | np.float32) else np.float64(x)
