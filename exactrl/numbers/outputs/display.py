"""Short text for numbers and for users' values, however long they are in full."""

import reprlib
from collections.abc import Callable, Sequence
from typing import TypeVar

import sympy
from flint import fmpz
from sympy.printing.str import StrPrinter

Item = TypeVar("Item")

_MOST_DIGITS = 40
_MOST_CHARACTERS = 160
_SCREEN = 800
_MOST_BITS_SORTED = 2000


def _digits(n: int) -> str:
    text = str(fmpz(n))  # Python refuses to print more than 4,300 digits.
    if len(text) <= _MOST_DIGITS:
        return text
    return f"{text[:8]}…{text[-4:]}<{len(text.lstrip('-'))} digits>"


def _fraction(x: sympy.Rational) -> str:
    return _digits(x.p) if x.q == 1 else f"{_digits(x.p)}/{_digits(x.q)}"


class _ShortPrinter(StrPrinter):  # type: ignore[misc]
    _print_Rational = _print_Integer = staticmethod(_fraction)


class _ShortRepr(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return _digits(x)

    def repr_instance(self, x: object, level: int) -> str:
        return brief(x) if isinstance(x, sympy.Expr) else super().repr_instance(x, level)


_REPR = _ShortRepr()
_REPR.maxstring = _REPR.maxother = 60
quoted: Callable[[object], str] = _REPR.repr


def brief(expression: sympy.Expr) -> str:
    """Print an expression, leaving out the middle of whatever is long."""
    if isinstance(expression, sympy.Rational):
        return _fraction(expression)
    # To sort a long sum would be slow, and SymPy sorts powers by the full text of their bases.
    is_long = len(expression.args) > _MOST_CHARACTERS or any(
        max(abs(x.p), x.q).bit_length() > _MOST_BITS_SORTED
        for x in expression.atoms(sympy.Rational)
    )
    text: str = _ShortPrinter({"order": "none" if is_long else None}).doprint(expression)
    if len(text) > _MOST_CHARACTERS:
        return f"{text[: _MOST_CHARACTERS - 40]} … {text[-37:]}"
    return text


def listed(
    items: Sequence[Item],
    text: Callable[[Item], str],
    noun: str,
    most: int = 12,
    separator: str = ", ",
) -> str:
    """Join the texts of the items; of more than `most`, only the first few and the last."""
    shown = [text(item) for item in items[:most]]
    if len(items) <= most and sum(map(len, shown)) <= _SCREEN:
        return separator.join(shown)
    head = shown[: most // 2]
    while len(head) > 1 and sum(map(len, head)) > _SCREEN // 2:
        head.pop()
    hidden = len(items) - len(head) - 1
    middle = [f"… {hidden:,} more {noun} …"] if hidden > 0 else []
    return separator.join([*head, *middle, text(items[-1])] if hidden >= 0 else head)
