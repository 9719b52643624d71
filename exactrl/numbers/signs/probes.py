"""Showing that a formula is not zero everywhere, by its value at one point."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy
from flint import arb, fmpq

from exactrl.errors import Undecided
from exactrl.numbers.algebra.ranges import symbol_range
from exactrl.numbers.signs.balls import ball

if TYPE_CHECKING:
    from exactrl.numbers.algebra.formula import Formula


def is_seen_nonzero(x: Formula) -> bool:
    """Try one point, which costs far less than expanding."""
    values = list(map(_at_some_point, x.ring.generators))
    terms = (
        math.prod((v**n for v, n in zip(values, powers, strict=True) if n), start=arb(c))
        for powers, c in x.numerator.terms()
    )
    return bool(abs(sum(terms, arb(0))) > 0)


@lru_cache(maxsize=4096)
def _at_some_point(g: sympy.Expr) -> arb:
    try:
        return ball(g, 64, {symbol: _some_value(symbol) for symbol in g.free_symbols})
    except Undecided:
        return arb.nan()


def _some_value(symbol: sympy.Symbol) -> fmpq:
    """Return a value in the range that differs from name to name, and is seldom a zero."""
    span, share = symbol_range(symbol), fmpq(1 + sum(map(ord, symbol.name)) * 37 % 100, 101)
    room = fmpq(1) if span.high is None else span.high - span.inside
    value = span.inside + room * share
    return fmpq(value.floor()) if symbol.is_integer else value
