"""Reading intervals, and making symbols that lie in one."""

from __future__ import annotations

import math
import re

import sympy
from flint import fmpq

from exactrl.errors import NumberError
from exactrl.numbers.algebra.formula import Formula
from exactrl.numbers.algebra.ranges import Parameter, Range
from exactrl.numbers.inputs.reading import read_extended
from exactrl.numbers.outputs.display import quoted

_INTERVAL = re.compile(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*")


def read_range(text: str, place: str = "the range") -> Range:
    """Read an interval such as "[0, 1)" or "(0, oo)"."""
    found = _INTERVAL.fullmatch(text) if isinstance(text, str) else None
    if not found:
        raise NumberError(f'{place} must be an interval such as "[0, 1)", not {quoted(text)}')
    low, high = (read_extended(end, place) for end in (found[2], found[3]))
    if isinstance(low, Formula) or isinstance(high, Formula):
        raise NumberError(f"{place}: the ends of {quoted(text)} must be rational or infinite")
    span = Range(
        low if isinstance(low, fmpq) else None,
        high if isinstance(high, fmpq) else None,
        isinstance(low, fmpq) and found[1] == "[",
        isinstance(high, fmpq) and found[4] == "]",
    )
    is_bounded = isinstance(low, fmpq) and isinstance(high, fmpq)
    if low == math.inf or high == -math.inf or (is_bounded and span.inside not in span):
        raise NumberError(f"{place}: the interval {quoted(text)} is empty")
    return span


def parameter(name: str, range: str = "(-oo, oo)") -> sympy.Symbol:
    """Return a SymPy symbol that the library knows to lie in the given interval.

    Examples:
        >>> from exactrl import sign
        >>> sign(1 - parameter("p", "[0, 1)"))
        1
    """
    if not isinstance(name, str) or not name:
        raise NumberError(f"a parameter's name must be text, not {quoted(name)}")
    return Parameter(name, read_range(range, f"the range of {name}"))
