"""Objects that hold numbers, and finding the symbols in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from exactrl.errors import NumberError
from exactrl.numbers.algebra.formula import Formula, Scalar
from exactrl.numbers.outputs.displayed import Displayed


class HoldsNumbers(Displayed):
    """An object of the library whose symbols can be named in text, and given values."""

    __slots__ = ()
    # An object that holds only what it was given is as valid at the open end of a range.
    _holds_only_input = False
    _why_no_number = "is not a finite real number"

    def scalars(self) -> Iterator[Scalar]:
        raise NotImplementedError

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Any:
        """Return the object with the function applied to each of its numbers."""
        raise NumberError(f"a {type(self).__name__} has no subs; use it on what this was made of")

    def subs(self, *values: Any) -> Any:
        """Return the object with values in place of symbols, all replaced at once.

        Give a symbol or its name and a value, or a dict or list of such pairs.

        Examples:
            >>> from exactrl import Distribution
            >>> Distribution({"a": "p", 1: "1 - p"}).subs({"a": 0, "p": "1/4"})
            Distribution({0: 1/4, 1: 3/4})
        """
        from exactrl.numbers.inputs.substitution import Substitution

        return self.mapped(Substitution(self, values, self._holds_only_input))


class Wrapper(HoldsNumbers):
    """An object that stands for one of the library's numbers."""

    __slots__ = ("scalar",)

    def __init__(self, scalar: Scalar) -> None:
        self.scalar = scalar

    def scalars(self) -> Iterator[Scalar]:
        yield self.scalar


def is_list(value: object) -> bool:
    """Return whether an argument gives its entries by position. A 0-d array is one number."""
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def formulas_in(value: object) -> Iterator[sympy.Expr | Formula]:
    """Yield what may have symbols, in an argument of any shape."""
    if isinstance(value, sympy.Expr | Formula):
        yield value
    elif isinstance(value, HoldsNumbers):
        yield from formulas_in(list(value.scalars()))
    elif isinstance(value, Mapping):
        yield from formulas_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for part in value:
            if type(part) is not fmpq:
                yield from formulas_in(part)


def symbols_in(value: object) -> set[sympy.Symbol]:
    """Return the symbols of a number, of one of the library's objects, or of a collection."""
    each = (x.symbols if isinstance(x, Formula) else x.free_symbols for x in formulas_in(value))
    return set().union(*each)
