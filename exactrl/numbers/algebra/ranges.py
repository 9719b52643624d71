"""Intervals of the real line, and SymPy symbols that are confined to one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpq


@dataclass(frozen=True)
class Range:
    """An interval with rational ends. An end of None is infinite, and never closed."""

    low: fmpq | None = None
    high: fmpq | None = None
    low_closed: bool = False
    high_closed: bool = False

    def __contains__(self, x: fmpq) -> bool:
        above = self.low is None or x > self.low or (self.low_closed and x == self.low)
        below = self.high is None or x < self.high or (self.high_closed and x == self.high)
        return above and below

    def __and__(self, other: Range) -> Range:
        low = max((r.low for r in (self, other) if r.low is not None), default=None)
        high = min((r.high for r in (self, other) if r.high is not None), default=None)
        closed = [end is not None and end in self and end in other for end in (low, high)]
        return Range(low, high, *closed)

    @property
    def ends(self) -> list[fmpq]:
        """The finite ends, open or closed."""
        return [end for end in (self.low, self.high) if end is not None]

    @property
    def closed_ends(self) -> list[fmpq]:
        return [end for end in self.ends if end in self]

    @property
    def inside(self) -> fmpq:
        """A point of the interval, away from its ends if it has more than one."""
        if self.low is None:
            return fmpq(0) if self.high is None else self.high - 1
        return self.low + 1 if self.high is None else (self.low + self.high) / 2

    def __str__(self) -> str:
        low = "-oo" if self.low is None else self.low
        high = "oo" if self.high is None else self.high
        return f"{'[' if self.low_closed else '('}{low}, {high}{']' if self.high_closed else ')'}"


REAL_LINE = Range()
POSITIVE_REALS = Range(fmpq(0))
NONNEGATIVE_REALS = Range(fmpq(0), low_closed=True)
UNIT_INTERVAL = Range(fmpq(0), fmpq(1), low_closed=True, high_closed=True)

_SIGN_ASSUMPTIONS = {
    "positive": POSITIVE_REALS,
    "negative": Range(high=fmpq(0)),
    "nonnegative": NONNEGATIVE_REALS,
    "nonpositive": Range(high=fmpq(0), high_closed=True),
}
_WHOLE = {
    "positive": Range(fmpq(1), low_closed=True),
    "negative": Range(high=fmpq(-1), high_closed=True),
}


class Parameter(sympy.Symbol):  # type: ignore[misc]
    """A SymPy symbol with a range. SymPy itself learns only the sign that the range implies."""

    __slots__ = ("_range", "_range_text")
    _range: Range
    _range_text: str

    @property
    def range(self) -> Range:
        return self._range

    def __new__(cls, name: str, range: Range) -> Any:
        implied = {"real": True}
        if range.low is not None and range.low >= 0:
            implied["nonnegative" if fmpq(0) in range else "positive"] = True
        elif range.high is not None and range.high <= 0:
            implied["nonpositive" if fmpq(0) in range else "negative"] = True
        symbol = sympy.Symbol.__xnew__(cls, name, **implied)
        symbol._range, symbol._range_text = range, str(range)
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[str, Range], dict[str, Any]]:
        return (self.name, self.range), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self._range_text)


class Drawn(sympy.Dummy):  # type: ignore[misc]
    """A random number. It is no parameter, so no case depends on it and no result holds it.

    `source.side_of(threshold)` gives the sign of the number less the threshold, or raises.
    """

    __slots__ = ("source",)
    source: Any

    def __new__(cls, source: Any) -> Any:
        symbol = super().__new__(cls, "R", real=True)
        symbol.source = source
        return symbol

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return getattr, (self.source, "symbol")

    def _sympystr(self, printer: Any) -> str:
        return "R"


@lru_cache(maxsize=4096)
def symbol_range(symbol: sympy.Symbol) -> Range:
    """Return the values that a symbol may take. A plain symbol stands for any real number."""
    if isinstance(symbol, Parameter):
        return symbol.range
    for assumption, implied in _SIGN_ASSUMPTIONS.items():
        if symbol.assumptions0.get(assumption):
            return _WHOLE.get(assumption, implied) if symbol.is_integer else implied
    return REAL_LINE


gamma: sympy.Symbol = Parameter("gamma", Range(fmpq(0), fmpq(1), low_closed=True))
