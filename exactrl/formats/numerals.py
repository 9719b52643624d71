"""The numbers of one file, from text and to text."""

import re
from collections.abc import Mapping
from decimal import Decimal

import sympy
from flint import fmpq
from sympy.printing.str import StrPrinter

from exactrl.errors import ExactRLError, ModelError, NumberError
from exactrl.numbers import (
    Formula,
    Reader,
    Scalar,
    generator,
    listed,
    quoted,
    show,
    substituted,
    symbols_in,
)
from exactrl.numbers.algebra.rings import require_distinct_names
from exactrl.numbers.text import plain_rational

DECIMAL = re.compile(
    r"[+-]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})([eE][+-]?[0-9]{1,3})?"
)


class Numerals:
    """Reads exact numbers whose only names are those of `symbols`, so a typo is not a symbol."""

    def __init__(self, symbols: Mapping[str, sympy.Symbol]) -> None:
        self._meanings = {
            symbol if symbol.name == name else sympy.Symbol(name): symbol
            for name, symbol in symbols.items()
        }
        self._read = Reader(list(self._meanings))
        self._seen: dict[str, Scalar] = {}

    def __call__(self, text: str) -> Scalar:
        if (found := self._seen.get(text)) is None:
            found = self._seen[text] = self._parsed(text)
        return found

    def _parsed(self, text: str) -> Scalar:
        # The full grammar costs a hundred times as much, and files are mostly plain numbers.
        if (plain := plain_rational(text)) is not None:
            return plain
        if DECIMAL.fullmatch(text):
            return fmpq(*Decimal(text).as_integer_ratio())
        x = self._read(text)
        for spelled in x.symbols if isinstance(x, Formula) else ():
            if spelled not in self._meanings:
                known = listed([symbol.name for symbol in self._meanings], str, "names")
                raise NumberError(
                    f"cannot read {quoted(text)}: {spelled.name} is not a declared parameter"
                    + (f" ({known})" if known else "")
                )
            if self._meanings[spelled] != spelled:
                x = substituted(x, spelled, generator(self._meanings[spelled]))
        return x


class _Printer(StrPrinter):  # type: ignore[misc]
    def __init__(self, names: Mapping[sympy.Symbol, str]) -> None:
        super().__init__()
        self._names = names

    def _print_Symbol(self, x: sympy.Symbol) -> str:
        return self._names.get(x, x.name)

    def _print_Rational(self, x: sympy.Rational) -> str:
        return str(fmpq(x.p, x.q))  # Python refuses to print more than 4,300 digits.

    _print_Integer = _print_Rational

    def _print_Exp1(self, x: sympy.Expr) -> str:
        return "exp(1)"


def in_full(x: sympy.Basic, names: Mapping[sympy.Symbol, str] | None = None) -> str:
    """Print an expression with every digit, and with these names for its symbols."""
    return str(_Printer(names or {}).doprint(x))


class Speller:
    """Writes numbers as text that `Numerals` is seen to read back as the same numbers."""

    def __init__(self, symbols: Mapping[str, sympy.Symbol]) -> None:
        self._names = {symbol: name for name, symbol in symbols.items()}
        self._read = Numerals(symbols)
        self._seen: dict[object, str] = {}

    def __call__(self, x: Scalar) -> str:
        if not isinstance(x, Formula):
            return str(x)
        if (key := x.key) not in self._seen:
            self._seen[key] = in_full(x.expression, self._names).replace("**", "^")
            if not _reads_as(self._read, self._seen[key], x):
                raise ModelError(f"the grammar of numbers has no way to write {show(x)}")
        return self._seen[key]


def _reads_as(read: Numerals, text: str, x: Scalar) -> bool:
    try:
        return bool(read(text) == x)
    except ExactRLError:
        return False


def symbols_by_name(value: object) -> list[sympy.Symbol]:
    """Return the symbols in the order of their names, which must differ."""
    symbols = sorted(symbols_in(value), key=str)
    require_distinct_names(symbols)
    return symbols


def is_spellable(symbol: sympy.Symbol) -> bool:
    """Return whether a formula in text can refer to the symbol by its own name."""
    return _reads_as(Numerals({symbol.name: symbol}), symbol.name, generator(symbol))
