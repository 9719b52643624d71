"""Exact whole numbers, which `range`, `Fraction` and their like accept."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Rational
from typing import Any

from exactrl.numbers.algebra.whole_parts import whole_number
from exactrl.numbers.outputs.exact import Exact


def _closed(method: Callable[..., Any]) -> Any:
    def keeping_whole(self: Whole, *others: Any) -> Any:
        result = method(self, *others)
        is_whole = isinstance(result, Exact) and whole_number(result.scalar) is not None
        return Whole(result.scalar) if is_whole else result

    return keeping_whole


class Whole(Exact):
    """An integer argument. It is not an `int`, which floats and `math` would take unseen."""

    __slots__ = ()
    denominator = 1

    @property
    def numerator(self) -> int:
        return int(self)

    __add__, __radd__ = _closed(Exact.__add__), _closed(Exact.__radd__)
    __sub__, __rsub__ = _closed(Exact.__sub__), _closed(Exact.__rsub__)
    __mul__, __rmul__ = _closed(Exact.__mul__), _closed(Exact.__rmul__)
    __pow__, __rpow__ = _closed(Exact.__pow__), _closed(Exact.__rpow__)
    __floordiv__, __mod__ = _closed(Exact.__floordiv__), _closed(Exact.__mod__)
    __neg__, __abs__ = _closed(Exact.__neg__), _closed(Exact.__abs__)


Rational.register(Whole)  # So that Fraction(1, n) works.
