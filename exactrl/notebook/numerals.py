"""Numbers as LaTeX, and the decimals that go beside them."""

import re
from itertools import islice
from typing import Any

import sympy
from flint import arb, fmpz
from sympy.printing.latex import LatexPrinter

from exactrl.errors import Undecided
from exactrl.notebook.markup import escape_latex, formula, joined, text
from exactrl.numbers import ball, brief, expression_of, read_extended
from exactrl.numbers.outputs.displayed import Fragment
from exactrl.numbers.text import spellings

_BITS = 256
_DIGITS = 7
_LEAST_WITH_DECIMAL = 100
_MOST_DIGITS, _MOST_NODES = 40, 120
_PLAIN_SYMBOL = re.compile(r"[^\W_]+(_[^\W_]+)*", re.ASCII)


def decimal(x: sympy.Expr, digits: int = _DIGITS) -> str | None:
    """Return leading digits that an interval confirms, if the number is a finite constant."""
    if x.free_symbols or not isinstance(x, sympy.Expr) or x.is_infinite or x is sympy.nan:
        return None
    try:
        interval: arb = ball(x, _BITS)
    except Undecided:
        return None
    return str(interval.str(digits, radius=False)) if interval.rel_accuracy_bits() > 64 else None


def helpful_decimal(x: sympy.Expr, digits: int = _DIGITS) -> str | None:
    """Return the decimal of a number whose size cannot be seen at a glance."""
    is_plain = x.is_Integer or (x.is_Rational and max(abs(x.p), x.q) < _LEAST_WITH_DECIMAL)
    return None if is_plain else decimal(x, digits)


def decimal_latex(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    return mantissa + (rf" \cdot 10^{{{int(exponent)}}}" if exponent else "")


class FullLatex(LatexPrinter):  # type: ignore[misc]
    """Prints every digit, where Python would stop at 4,300, and escapes the names of symbols."""

    def _digits(self, n: int) -> str:
        return str(fmpz(n))

    def _print_Rational(self, x: sympy.Rational) -> str:
        top = self._digits(abs(x.p))
        size = top if x.q == 1 else rf"\frac{{{top}}}{{{self._digits(x.q)}}}"
        return f"-{size}" if x.p < 0 else size

    def _print_Symbol(self, x: sympy.Symbol, style: str = "plain") -> str:
        first, joint, rest = x.name.partition("_")
        if _PLAIN_SYMBOL.fullmatch(english := min(spellings(first)) + joint + rest):
            return str(super()._print_Symbol(sympy.Symbol(english), style))
        return f"{{{escape_latex(x.name, in_math=True)}}}"


class _ShortLatex(FullLatex):
    def _digits(self, n: int) -> str:
        digits = super()._digits(n)
        if len(digits) <= _MOST_DIGITS:
            return digits
        count = rf"\text{{{len(digits):,} digits}}"
        return rf"{{\underbrace{{{digits[:8]}\ldots{digits[-4:]}}}_{{{count}}}}}"


def as_expression(x: Any) -> sympy.Expr:
    if isinstance(x, sympy.Basic):
        return x
    value = read_extended(x)
    return sympy.S(value) if isinstance(value, float) else expression_of(value)


def number(x: Any) -> Fragment:
    """Return a number in any readable form, or a condition, abridged if it is long."""
    expression = as_expression(x)
    if next(islice(sympy.preorder_traversal(expression), _MOST_NODES, None), None) is not None:
        return text(brief(expression))
    latex = _ShortLatex().doprint(expression)
    if expression in (sympy.oo, -sympy.oo):
        return Fragment(latex, brief(expression).replace("oo", "∞"))
    return (
        Fragment(latex, text(brief(expression)).html) if expression.is_Rational else formula(latex)
    )


def with_decimal(x: Any) -> Fragment:
    """Return a number, with its decimal beside it unless it is short."""
    expression = as_expression(x)
    exact, digits = number(expression), helpful_decimal(expression)
    if digits is None:
        return exact
    return joined(exact, Fragment(rf"{{}} \approx {decimal_latex(digits)}", f" ≈ {digits}"))
