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
# The largest denominator that is guessed, by the size of the float in bytes.
_LARGEST_DENOMINATOR = {2: 10, 4: 10**3, 8: 10**6}


def epsilon(x: Float) -> fmpq:
    """Return the relative spacing of floats of this type."""
    return _exactly(np.finfo(_narrowed(x).dtype).eps)


def from_float(x: Float) -> fmpq:
    """Return the simple fraction within 8 units in the last place of `x`, else its decimal.

    Examples:
        >>> from_float(0.9), from_float(0.33333333333333337), from_float(1e-9)
        (9/10, 1/3, 1/1000000000)
    """
    x = _narrowed(x)
    if not math.isfinite(x):
        raise NumberError(f"{x} is not a finite number")
    decimal = Decimal(np.format_float_scientific(x, unique=True, trim="-"))
    printed = fmpq(*decimal.as_integer_ratio())
    is_short = len(decimal.as_tuple().digits) <= np.finfo(x.dtype).precision
    # Floats of large size are so far apart that some other fraction always fits.
    if printed.q == 1 or (is_short and printed.q <= _LARGEST_DENOMINATOR[8]):
        return printed
    centre, radius = abs(_exactly(x)), ULPS * _exactly(np.spacing(abs(x)))
    if centre > radius:
        simplest = simplest_between(centre - radius, centre + radius)
        if simplest.q <= _LARGEST_DENOMINATOR[x.itemsize]:
            return simplest if x > 0 else -simplest
    if not is_short:
        report_escape(f"the rounded float {x}")
    return printed


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """Return the fraction of least denominator in [low, high], by continued fractions."""
    quotients = []
    while low.ceil() > high:
        quotients.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    result = fmpq(low.ceil())
    for whole in reversed(quotients):
        result = whole + 1 / result
    return result


def _narrowed(x: Float) -> np.floating[Any]:
    return x if isinstance(x, np.float16 | np.float32) else np.float64(x)


def _exactly(x: Float) -> fmpq:
    return fmpq(*float(x).as_integer_ratio())
