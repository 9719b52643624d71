"""The one way in for numbers."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy
from flint import fmpq, fmpz

from exactrl.errors import ExactRLError, NumberError
from exactrl.numbers.algebra.formula import Formula, Scalar, show
from exactrl.numbers.algebra.ranges import Parameter, Range, gamma
from exactrl.numbers.algebra.rings import require_distinct_names
from exactrl.numbers.algebra.whole_parts import whole_number
from exactrl.numbers.column import Column
from exactrl.numbers.inputs.expressions import from_sympy
from exactrl.numbers.inputs.floats import from_float
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.outputs.displayed import Displayed
from exactrl.numbers.text import parse, plain_rational, spellings
from exactrl.size_limits import require_within

# An int, Fraction, Decimal, float, text, or a number of SymPy, NumPy, FLINT or this library.
NumberLike: TypeAlias = Any

_INFINITY = re.compile(r"\s*([+\-−]?)\s*(?:inf|infinity|oo|∞)\s*", re.IGNORECASE)
_INTERVAL = re.compile(r"\s*([\[(])([^,]+),([^,]+)([\])])\s*")
_RESERVED = {"gamma": gamma, "pi": sympy.pi}


def _from_rational(x: Any) -> fmpq:
    return fmpq(int(x.numerator), int(x.denominator))  # A Fraction may hold NumPy's integers.


# The commonest types, which need no context. None leaves a value to the full `Reader`.
_QUICK: dict[type, Callable[[Any], Scalar | None]] = {
    int: fmpq,
    fmpq: lambda x: x,
    str: plain_rational,
    float: lambda x: from_float(x) if math.isfinite(x) else None,
    Fraction: _from_rational,
    **dict.fromkeys([sympy.Rational, sympy.Integer], lambda x: fmpq(x.p, x.q)),
}


class HoldsNumbers(Displayed):
    """An object of the library whose symbols can be named in text, and given values."""

    __slots__ = ()
    # An object that holds only what it was given is as valid at the open end of a range.
    _holds_only_input = False
    _why_no_number = "is not a finite real number"

    def scalars(self) -> Iterator[Scalar]:
        raise NotImplementedError

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Any:
        """Return the object with the function applied to each of its numbers."""
        raise NumberError(f"a {type(self).__name__} has no subs; use it on what this was made of")

    def subs(self, *values: Any) -> Any:
        """Return the object with values in place of symbols, all replaced at once.

        Give a symbol or its name and a value, or a dict or list of such pairs.

        Examples:
            >>> from exactrl import Distribution
            >>> Distribution({"a": "p", 1: "1 - p"}).subs({"a": 0, "p": "1/4"})
            Distribution({0: 1/4, 1: 3/4})
        """
        from exactrl.numbers.inputs.substitution import Substitution

        return self.mapped(Substitution(self, values, self._holds_only_input))


class Wrapper(HoldsNumbers):
    """An object that stands for one of the library's numbers."""

    __slots__ = ("scalar",)

    def __init__(self, scalar: Scalar) -> None:
        self.scalar = scalar

    def scalars(self) -> Iterator[Scalar]:
        yield self.scalar


class Reader:
    """Reads the numbers of one call. A name in text means the symbol so named in `context`."""

    def __init__(self, *context: object) -> None:
        self._context = context
        self._seen: dict[object, Scalar] = {}
        self._symbols: set[sympy.Symbol] = set()
        # Rows of symbolic probabilities that have been checked. A model repeats a few of them.
        self.checked_rows: dict[Hashable, list[Scalar]] = {}
        # The draw for each law, by its id. A model repeats a few of those too.
        self.draws: dict[int, Scalar] = {}

    def __call__(self, value: NumberLike, place: str = "") -> Scalar:
        """Return the exact number. An error begins with `place`."""
        kind = type(value)
        if kind is fmpq:
            return value  # type: ignore[no-any-return]
        if kind is Fraction:
            key: object = value.as_integer_ratio()
        elif kind is float or kind is np.float64:
            key = (float(value),)  # The float 1e23 equals an int that it does not stand for.
        elif kind is int or kind is str:
            key = value
        elif kind is np.int64:
            key = int(value)
        elif isinstance(value, Wrapper) and type(value.scalar) is fmpq:
            return value.scalar
        elif isinstance(value, sympy.Rational):
            key = (value.p, value.q)
        elif isinstance(value, sympy.Expr) and value.free_symbols:
            key = value
        else:
            key = None
        if (found := self._seen.get(key)) is not None:
            return found
        try:
            if not (quick := _QUICK.get(kind)) or (found := quick(value)) is None:
                found = self._convert(value)
            if isinstance(found, Formula):
                self._meet(found.ring.symbols)
        except ExactRLError as error:
            raise error.at(place) from None
        if key is not None:
            self._seen[key] = found
        return found

    def _meet(self, symbols: set[sympy.Symbol]) -> None:
        if not self._symbols:
            self._symbols = symbols  # A ring has checked its own names.
        elif symbols is not self._symbols and not symbols <= self._symbols:
            self._symbols = self._symbols | symbols
            require_distinct_names(self._symbols)

    def column(self, values: Any, place: str) -> Column:
        if type(values) is np.ndarray and values.dtype.kind in "iu":
            return Column.of_integers(values)
        if type(values) is np.ndarray and values.dtype == float:
            values = values.tolist()
        if set(map(type, values)) == {int}:
            return Column.of_integers(np.array(values, object))
        return Column.of([self(value, place) for value in values])

    def _convert(self, value: NumberLike) -> Scalar:
        if isinstance(value, (int, fmpz)):
            return fmpq(value)
        if isinstance(value, (float, np.floating)):
            return from_float(value)
        if isinstance(value, Wrapper):
            return value.scalar
        if isinstance(value, fmpq | Formula):
            return value
        if isinstance(value, str):
            return parse(value, self._symbol)
        if isinstance(value, sympy.Expr):
            return from_sympy(value)
        if isinstance(value, numbers.Rational):
            return _from_rational(value)
        if isinstance(value, Decimal) and value.is_finite():
            return parse(str(value), self._symbol)
        if isinstance(value, np.bool_):
            return fmpq(int(value))
        if type(value) is np.ndarray and value.ndim == 0:
            return self._convert(value[()])
        kind = value if isinstance(value, HoldsNumbers) else HoldsNumbers
        raise NumberError(f"{quoted(value)} {kind._why_no_number}")

    @cached_property
    def _known_symbols(self) -> dict[str, sympy.Symbol]:
        return {symbol.name: symbol for symbol in symbols_in(self._context)}

    def _symbol(self, name: str) -> sympy.Expr:
        for known in (self._known_symbols, _RESERVED):
            for spelling in (name, *spellings(name)):
                if spelling in known:
                    return known[spelling]
        return sympy.Symbol(min(spellings(name)))


def formulas_in(value: object) -> Iterator[sympy.Expr | Formula]:
    """Yield what may have symbols, in an argument of any shape."""
    if isinstance(value, sympy.Expr | Formula):
        yield value
    elif isinstance(value, HoldsNumbers):
        yield from formulas_in(list(value.scalars()))
    elif isinstance(value, Mapping):
        yield from formulas_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for part in value:
            if type(part) is not fmpq:
                yield from formulas_in(part)


def symbols_in(value: object) -> set[sympy.Symbol]:
    """Return the symbols of a number, of one of the library's objects, or of a collection."""
    each = (x.symbols if isinstance(x, Formula) else x.free_symbols for x in formulas_in(value))
    return set().union(*each)


def read_number(value: NumberLike, place: str = "", *context: object) -> Scalar:
    """Read one number. A name in text means the symbol so named in `context`."""
    if (quick := _QUICK.get(type(value))) and (found := quick(value)) is not None:
        return found
    return value.scalar if isinstance(value, Wrapper) else Reader(*context)(value, place)


def read_extended(value: NumberLike, place: str = "", *context: object) -> Scalar | float:
    """Read a number that may be infinite. The infinities, and nothing else, come back as floats."""
    if isinstance(value, str) and (spelled := _INFINITY.fullmatch(value)):
        return math.inf if spelled[1] in ("", "+") else -math.inf
    if isinstance(value, (float, np.floating)) and abs(value) == math.inf:
        return float(value)
    if value is sympy.oo or value is sympy.S.NegativeInfinity:
        return float(value)
    return read_number(value, place, *context)


def read_count(value: NumberLike, place: str, least: int = 0) -> int:
    """Read a whole number of at least `least`."""
    if type(value) is int and value >= least:
        return value
    x = read_number(value, place)
    count = whole_number(x)
    if count is None or count < least:
        raise NumberError(f"{place} must be a whole number of at least {least}, not {show(x)}")
    return count


def read_steps(value: NumberLike, place: str, least: int = 0) -> int:
    steps = read_count(value, place, least)
    require_within("steps", steps, place)
    return steps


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
