"""The one way in for numbers."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy
from flint import fmpq, fmpz

from exactrl.errors import ExactRLError, NumberError
from exactrl.numbers.algebra.forms import show
from exactrl.numbers.algebra.formula import Formula, Scalar
from exactrl.numbers.algebra.ranges import gamma
from exactrl.numbers.algebra.rings import require_distinct_names
from exactrl.numbers.algebra.whole_parts import whole_number
from exactrl.numbers.column import FEW, Column
from exactrl.numbers.inputs.expressions import from_sympy
from exactrl.numbers.inputs.floats import as_short_decimals, from_doubles, from_float
from exactrl.numbers.inputs.holders import HoldsNumbers, Wrapper, symbols_in
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.signs.observers import current_observer
from exactrl.numbers.text import parse, plain_rational, spellings
from exactrl.size_limits import require_within

# An int, Fraction, Decimal, float, text, or a number of SymPy, NumPy, FLINT or this library.
NumberLike: TypeAlias = Any

_INFINITY = re.compile(r"\s*([+\-−]?)\s*(?:inf|infinity|oo|∞)\s*", re.IGNORECASE)
_DOUBLES = {float, np.float64}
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

    def prepare(self, values: Sequence[Any]) -> None:
        """Read the floats among many values together, which is quicker than one by one."""
        if len(values) <= FEW or _DOUBLES.isdisjoint(map(type, values)) or current_observer():
            return
        floats = {x for x in values if type(x) in _DOUBLES}
        if len(floats) > FEW:
            doubles = np.array(list(filter(math.isfinite, floats)))
            self._seen.update(zip(zip(doubles.tolist()), from_doubles(doubles), strict=True))

    def column(self, values: Any, place: str) -> Column:
        if type(values) is np.ndarray and values.dtype.kind in "iu":
            return Column.of_integers(values)
        is_array = type(values) is np.ndarray and values.dtype == float
        kinds = {float} if is_array else set(map(type, values))
        if kinds == {int}:
            return Column.of_integers(np.array(values, object))
        # An observer is to hear of each rounded float, so for it they are read one by one.
        are_doubles = len(values) > FEW and kinds <= _DOUBLES and not current_observer()
        if are_doubles and np.isfinite(doubles := np.asarray(values)).all():
            if decimals := as_short_decimals(doubles):
                return Column.of_integers(*decimals).reduced()
            distinct, places = np.unique(doubles, return_inverse=True)
            return Column.of(list(map(from_doubles(distinct).__getitem__, places.tolist())))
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
