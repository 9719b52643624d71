"""`.subs` on the library's objects."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from exactrl.errors import ExactRLError, NumberError
from exactrl.numbers.algebra.forms import expression_of, show
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar
from exactrl.numbers.algebra.ranges import Range, symbol_range
from exactrl.numbers.algebra.rings import Role, require_distinct_names
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.inputs.expressions import extended_replaced
from exactrl.numbers.inputs.holders import HoldsNumbers, symbols_in
from exactrl.numbers.inputs.probabilities import read_within
from exactrl.numbers.inputs.reading import Reader
from exactrl.numbers.inputs.roles import roles_after
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.signs.comparisons import NONZERO
from exactrl.numbers.signs.deciding import certainly, is_constant

_FORMS = "subs(symbol, value), subs({symbol: value}) or subs([(symbol, value)])"


class Substitution:
    """Puts values, all at once, in place of the symbols of one object."""

    def __init__(self, owner: HoldsNumbers, arguments: tuple[Any, ...], with_ends: bool) -> None:
        pairs = _pairs(arguments)
        read, present = Reader(owner, pairs), symbols_in(owner)
        self._values: dict[sympy.Symbol, Scalar] = {}
        for name, value in pairs:
            symbol = _symbol(name, read)
            require_distinct_names([symbol, *present])
            self._values[symbol] = _read_value(symbol, value, read, with_ends)
        self._roles: dict[frozenset[Role], list[Role]] = {}

    def __call__(self, x: Scalar) -> Any:
        if not isinstance(x, Formula):
            return x
        try:
            if x.ring.roles not in self._roles:
                self._roles[x.ring.roles] = roles_after(x.ring.roles, self._values)
            result = extended_replaced(x, self._values)
        except ExactRLError as error:
            point = ", ".join(f"{s} = {show(value)}" for s, value in self._values.items())
            raise error.at(f"at {point}") from None
        return (
            result if isinstance(result, float) else with_roles(result, self._roles[x.ring.roles])
        )


def _pairs(arguments: tuple[Any, ...]) -> list[Any]:
    given: Any = arguments[0] if len(arguments) == 1 else [arguments]
    if isinstance(given, Mapping):
        return list(given.items())
    pairs = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise NumberError(f"write {_FORMS}, not subs{quoted(arguments)}")
    return pairs


def _symbol(name: Any, read: Reader) -> sympy.Symbol:
    found = read(name) if isinstance(name, str | sympy.Symbol) else None
    if not isinstance(found, Formula) or not found.tree.is_Symbol:
        raise NumberError(f"only a symbol or its name can be replaced, not {quoted(name)}")
    return found.tree


def _read_value(symbol: sympy.Symbol, value: Any, read: Reader, with_ends: bool) -> Scalar:
    """A result was derived for the symbol's range, and may be wrong beyond it."""
    span = symbol_range(symbol)
    if with_ends:
        span = Range(span.low, span.high, span.low is not None, span.high is not None)
    x = read_within(value, str(symbol), read, span)
    if symbol.is_integer and not _is_whole(x):
        verdict = "is not" if is_constant(x) else "may not be; give its symbols integer=True"
        raise NumberError(f"{symbol} is an integer, and {show(x)} {verdict}")
    # Where the range leaves 0 out, `read_within` has seen to it.
    is_nonzero = symbol.is_zero is False and not with_ends and NOUGHT in span
    if is_nonzero and not (certainly(x, NONZERO) or expression_of(x).is_zero is False):
        doubt = "" if is_constant(x) else f", and {show(x)} may be"
        raise NumberError(f"{symbol} cannot be 0{doubt}")
    return x


def _is_whole(x: Scalar) -> bool:
    return x == floor(x) if is_constant(x) else bool(expression_of(x).is_integer)
