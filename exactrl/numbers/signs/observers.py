"""Watching a computation: who settles its open comparisons, and hears of inexact steps."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from exactrl.errors import Undecided

if TYPE_CHECKING:
    from flint import fmpq

    from exactrl.numbers.algebra.formula import Formula, Scalar
    from exactrl.numbers.algebra.rings import Role
    from exactrl.numbers.signs.comparisons import Comparison


class Observer:
    """Watches the library while it runs. This base class decides nothing, and takes notes."""

    # Whether it works out a user's result case by case. A symbol is then trusted to suit its role,
    # as with no observer, and no `Abs` or `Max` is made.
    splits = False

    def __init__(self) -> None:
        self.escapes: list[str] = []
        self.saw_sympy = False

    def decide(self, comparison: Comparison) -> bool:
        """Settle a comparison that the ranges of its symbols leave open."""
        self.escapes.append(f"the comparison {comparison}")
        raise undecided(comparison)

    def largest(self, rivals: Sequence[Scalar]) -> Scalar | None:
        """Return a symbol for the maximum of numbers in no known order, or None to compare them."""
        return None

    def implies(self, comparison: Comparison) -> bool:
        """Return whether the answers given so far are shown to imply the comparison."""
        return False

    def assume(self, role: Role) -> bool:
        """Hear that the input must meet a role. Return whether that is so in every case."""
        return True

    def likely(self, x: Scalar) -> fmpq | None:
        """Return x at a point that later answers will agree with. It is only a hint."""
        return None

    def simplified(self, x: Formula) -> Scalar:
        """Return x as simple as the answers given so far make it."""
        return x


_OBSERVER: ContextVar[Observer | None] = ContextVar("observer", default=None)
_IN_CALLBACK = ContextVar("in_callback", default=False)
_LEFT_OPEN = ContextVar("left_open", default=0)
current_observer, in_callback = _OBSERVER.get, _IN_CALLBACK.get
# Counts the open comparisons in users' functions, which may catch the error and carry on.
left_open = _LEFT_OPEN.get


def is_splitting() -> bool:
    return (observer := _OBSERVER.get()) is not None and observer.splits


def trusts_symbols() -> bool:
    return (observer := _OBSERVER.get()) is None or observer.splits


def wants_exact() -> bool:
    """Return whether results are to be `Exact` numbers, and not SymPy's."""
    return _IN_CALLBACK.get() or _OBSERVER.get() is not None


class _Setting:
    """Sets a context variable for a block, at a quarter of the cost of `@contextmanager`."""

    __slots__ = ("_token", "_value", "_variable")

    def __init__(self, variable: ContextVar[Any], value: object) -> None:
        self._variable, self._value = variable, value

    def __enter__(self) -> None:
        self._token = self._variable.set(self._value)

    def __exit__(self, *_: object) -> None:
        self._variable.reset(self._token)


def as_callback() -> AbstractContextManager[None]:
    """Run users' functions with the kind of number that they would get under an observer."""
    return _Setting(_IN_CALLBACK, True)


def observed(observer: Observer) -> AbstractContextManager[None]:
    """Run a block under an observer. In the block, results are `Exact` numbers, not SymPy's.

    SymPy's `==` compares spellings and its `<` uses floats, so neither could be watched.
    """
    return _Setting(_OBSERVER, observer)


def report_escape(what: str) -> None:
    """Tell the observer that the run used something it cannot follow.

    The note outlives any exception, so code that swallows an error cannot hide it.
    """
    if observer := current_observer():
        observer.escapes.append(what)


class OpenComparison(Undecided):
    """A comparison is true for some values of its symbols, and may be false for others."""


def undecided(comparison: Comparison) -> Undecided:
    if in_callback():
        _LEFT_OPEN.set(left_open() + 1)
    return OpenComparison(
        f"cannot decide whether {comparison}: it depends on the values of the symbols. "
        'Give them numbers, or ranges that settle it, as in exactrl.parameter("p", "(0, 1)").'
    )
