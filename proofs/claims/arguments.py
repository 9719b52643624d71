"""The numbers that a claim computes with, and the plain ones that its witness holds."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from exactrl.numbers import Exact, expression_of, read_extended, read_number


def _kept_exact(combine: Callable[[Any, Any], Any], stays_whole: bool) -> tuple[Any, Any]:
    def forward(a: Any, b: Any) -> Any:
        if not all(isinstance(x, int | float | Fraction) for x in (a, b)):
            return NotImplemented
        if isinstance(a, int) and isinstance(b, int) and stays_whole:
            return Whole(combine(int(a), int(b)))
        result = combine(Exact(read_number(a)), b)
        is_whole_power = combine is operator.pow and isinstance(a, int) and isinstance(b, int)
        return Whole(result) if is_whole_power and b >= 0 else result

    return forward, lambda a, b: forward(b, a)


class Whole(int):
    """An int whose quotients and powers are exact, where Python's would be floats."""

    __add__, __radd__ = _kept_exact(operator.add, stays_whole=True)
    __sub__, __rsub__ = _kept_exact(operator.sub, stays_whole=True)
    __mul__, __rmul__ = _kept_exact(operator.mul, stays_whole=True)
    __mod__, __rmod__ = _kept_exact(operator.mod, stays_whole=True)
    __floordiv__, __rfloordiv__ = _kept_exact(operator.floordiv, stays_whole=True)
    __truediv__, __rtruediv__ = _kept_exact(operator.truediv, stays_whole=False)
    __pow__, __rpow__ = _kept_exact(operator.pow, stays_whole=False)

    def __neg__(self) -> Whole:
        return Whole(-int(self))

    def __abs__(self) -> Whole:
        return Whole(abs(int(self)))


def _mapped(value: Any, convert: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: _mapped(entry, convert) for key, entry in value.items()}
    if type(value) in (tuple, list):
        return type(value)(_mapped(entry, convert) for entry in value)
    return convert(value)


def for_claim(argument: Any) -> Any:
    """Return a fresh copy of an argument, with numbers whose arithmetic is exact."""

    def convert(x: Any) -> Any:
        if type(x) is int:
            return Whole(x)
        if isinstance(x, fmpq | Fraction | float | sympy.Expr):
            value = read_extended(x)
            return x if isinstance(value, float) else Exact(value)
        return x

    return _mapped(argument, convert)


def for_witness(argument: Any) -> Any:
    return _mapped(argument, lambda x: expression_of(x) if isinstance(x, fmpq) else x)
