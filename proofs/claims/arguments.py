"""The numbers that a claim computes with, and the plain ones that its witness holds."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.numbers import Exact, Formula, Whole, expression_of, is_operand, read_extended


def _mapped(value: Any, convert: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: _mapped(entry, convert) for key, entry in value.items()}
    if type(value) in (tuple, list):
        return type(value)(_mapped(entry, convert) for entry in value)
    return convert(value)


def for_claim(argument: Any) -> Any:
    """Return a fresh copy of an argument, with numbers whose arithmetic is exact."""

    def convert(x: Any) -> Any:
        if isinstance(x, np.ndarray):
            return for_claim(tuple(x))
        if not is_operand(x) or isinstance(x, str | bool | Exact):
            return x
        value = read_extended(x)
        if isinstance(value, float):
            return x
        return Whole(value) if isinstance(x, Integral) else Exact(value)

    return _mapped(argument, convert)


def for_witness(argument: Any) -> Any:
    return _mapped(argument, lambda x: expression_of(x) if isinstance(x, fmpq | Formula) else x)
