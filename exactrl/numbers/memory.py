"""Remembering what has been found about formulas, and pausing the garbage collector."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from exactrl.numbers.algebra.formula import Formula


Value = TypeVar("Value")

# What empties each cache of results, so that a benchmark can time all the work.
FORGETTERS: list[Callable[[], None]] = []
_MOST_REMEMBERED, _MOST_TERMS_REMEMBERED = 50_000, 64


def remembered(function: Callable[[Formula], Value]) -> Callable[[Formula], Value]:
    """Cache a function of a formula. Each case of a computation meets the same ones again."""
    results: dict[Hashable, Value] = {}
    FORGETTERS.append(results.clear)

    @wraps(function)
    def recalling(x: Formula) -> Value:
        if len(x.numerator) + len(x.denominator) > _MOST_TERMS_REMEMBERED:
            return function(x)
        if (found := results.get(x.key)) is None:
            if len(results) > _MOST_REMEMBERED:
                results.clear()
            found = results[x.key] = function(x)
        return found

    return recalling


@contextmanager
def without_collection() -> Iterator[None]:
    """Hold off the garbage collector, in a block or a function.

    Its search for cycles can take a third of a job that makes many small objects.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
