"""Python's `max` and `min` of n symbols, as one new variable in place of 2^(n-1) paths.

The builtins compare their items one by one, so a claim is given stand-ins for the length of a run.
They go into the globals of its own module. A copy of the claim with other globals would not be the
same code: it would miss what a helper writes to a global, and `f is helper` would be False.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import GeneratorType
from typing import Any

from exactrl.numbers import Exact, is_constant, largest

_MOST_COMPARED = 2


def _named(builtin: Callable[..., Any], side: int) -> Callable[..., Any]:
    def extreme(*given: Any, **options: Any) -> Any:
        if options or len(given) != 1 or type(given[0]) is not GeneratorType:
            return builtin(*given, **options)
        items = list(given[0])
        if _are_anonymous(items) and sum(not is_constant(x.scalar) for x in items) > _MOST_COMPARED:
            return Exact(largest([x.scalar * side for x in items]) * side)
        return builtin(items)

    return extreme


def _are_anonymous(items: list[Any]) -> bool:
    """The builtin returns one of the items, so neither a type nor `is` may tell them apart."""
    holders = {*map(sys.getrefcount, items), *map(sys.getrefcount, [object()])}
    return len(holders) == 1 and all(type(x) is Exact for x in items)


_STAND_INS = {"max": _named(max, 1), "min": _named(min, -1)}
# The globals of each run that is under way, in any thread.
_RUNS: dict[object, dict[str, Any]] = {}
_LOCK = threading.Lock()


@contextmanager
def named_extremes(function: Callable[..., Any]) -> Iterator[None]:
    """Within the block, the function's module finds the stand-ins, unless it has its own."""
    run, names = object(), getattr(function, "__globals__", {})
    try:
        with _LOCK:
            _RUNS[run] = names
            for name, stand_in in _STAND_INS.items():
                names.setdefault(name, stand_in)
        yield
    finally:
        with _LOCK:
            _RUNS.pop(run, None)
            if not any(other is names for other in _RUNS.values()):
                for name, stand_in in _STAND_INS.items():
                    if names.get(name) is stand_in:
                        del names[name]
