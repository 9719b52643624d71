"""Any of the library's numbers as a SymPy expression, as text, and as a key."""

from __future__ import annotations

from collections.abc import Hashable

import sympy
from flint import fmpq

from exactrl.numbers.algebra.formula import Formula, Scalar, absorb
from exactrl.numbers.algebra.trees import rational
from exactrl.numbers.outputs.display import brief
from exactrl.numbers.signs.deciding import (
    is_constant,
)
from exactrl.numbers.signs.observers import report_escape


def tree_of(x: Scalar) -> sympy.Expr:
    """Return x as an expression that SymPy has not simplified, which is quick to make."""
    return x.tree if isinstance(x, Formula) else rational(x)


def expression_of(x: Scalar) -> sympy.Expr:
    """Return x in SymPy's usual form."""
    return x.expression if isinstance(x, Formula) else rational(x)


def show(x: Scalar | float) -> str:
    """Return short text for a number."""
    if isinstance(x, float):
        return "oo" if x > 0 else "-oo"
    if not is_constant(x):
        report_escape("the text of a symbolic number")
    return brief(expression_of(x))


def form(x: Scalar) -> Hashable:
    """Return a key that only equal numbers share. Equal irrationals may have different keys."""
    if isinstance(x, Formula) and not x.trimmed.ring.only_symbols:
        x = absorb(sympy.expand(x.expression))  # So that sqrt(2) sqrt(3) meets sqrt(6).
    if isinstance(x, fmpq):
        return str(x)
    x = x.trimmed
    return x.ring.generators, str(x.numerator), str(x.denominator)
