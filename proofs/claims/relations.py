"""What a claim returns: comparisons that remember both their sides."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from exactrl import Distribution
from exactrl.metrics import aligned
from exactrl.numbers import Scalar, is_operand, quoted, read_extended, report_escape, show
from proofs.claims.verdicts import ClaimError, text_of

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
}


# The comparisons that were made to decide a relation: each side, as it was read, and the symbol.
Compareds = list[tuple[Any, str, Any]]
# Takes the side that should be the smaller, then the other. It grows towards a violation.
Measure = Callable[[Scalar, Scalar], fmpq | None]
# Takes the margins of one or more alternatives, all of which must fail.
Join = Callable[[list[fmpq]], fmpq | None]


class Relation(ABC):
    """A statement about exact numbers. `bool` decides it."""

    @abstractmethod
    def failure(self, made: Compareds) -> Callable[[], str] | None:
        """Return None if the statement is true, and else a function that says why it is not.

        The text is put off, as it is costly and a symbolic run may not print its numbers.
        """

    def margin(self, measure: Measure, join: Join = min) -> fmpq | None:
        """Return the measure of the comparison on which the statement hangs, if it has one."""
        return None

    def failures(self) -> Iterator[str]:
        """Yield the comparison that makes the statement false, if there is one."""
        if describe := self.failure([]):
            yield describe()

    def __bool__(self) -> bool:
        return self.failure([]) is None

    def __eq__(self, other: object) -> bool:
        """Compare truth values, so that `==` reads as "if and only if"."""
        return bool(self) == bool(as_relation(other))

    __hash__ = None  # type: ignore[assignment]


@dataclass(frozen=True, eq=False, repr=False)
class Compared(Relation):
    lhs: Any
    symbol: str
    rhs: Any

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        for a, b, keys in _entries(self.lhs, self.rhs, ()):
            if not _compare(a, self.symbol, b, made):
                place = f" in entry {', '.join(map(quoted, keys))}" if keys else ""
                return lambda: f"{_side(a)} {self.symbol} {_side(b)} is false{place}"
        return None

    def margin(self, measure: Measure, join: Join = min) -> fmpq | None:
        return max(_known(measure(*pair) for pair in self._ordered_sides), default=None)

    @cached_property
    def _ordered_sides(self) -> list[tuple[Scalar, Scalar]]:
        pairs: list[Any] = []
        for a, b, _ in _entries(self.lhs, self.rhs, ()):
            if is_operand(a) and is_operand(b):
                x, y = read_extended(a), read_extended(b)
                pairs += [] if ">" in self.symbol else [(x, y)]
                pairs += [] if "<" in self.symbol else [(y, x)]
        return [pair for pair in pairs if not any(isinstance(x, float) for x in pair)]

    def __repr__(self) -> str:
        return f"{text_of(self.lhs)} {self.symbol} {text_of(self.rhs)}"


def _side(x: Any) -> str:
    """Print a number that was given as text or as a `Fraction` like any other."""
    return show(read_extended(x)) if isinstance(x, str | Fraction) else text_of(x)


def _known(margins: Iterable[fmpq | None]) -> Iterator[fmpq]:
    return (margin for margin in margins if margin is not None)


def _entries(lhs: Any, rhs: Any, keys: tuple[Any, ...]) -> Iterator[tuple[Any, Any, Any]]:
    lhs, rhs = (x.squeeze()[()] if isinstance(x, np.ndarray) else x for x in (lhs, rhs))
    if any(isinstance(x, Mapping | list | tuple | np.ndarray) for x in (lhs, rhs)):
        for key, a, b in aligned(lhs, rhs):
            yield from _entries(a, b, (*keys, key))
    else:
        yield lhs, rhs, keys


def _compare(a: Any, symbol: str, b: Any, made: Compareds) -> bool:
    if isinstance(a, Distribution) or isinstance(b, Distribution):
        if symbol != "==" or type(a) is not type(b):
            raise ClaimError("a distribution can only be tested for equality, with another one")
        made.append((a, symbol, b))
        return bool(a == b)
    is_plain = all(isinstance(x, float | np.number | int) for x in (a, b))
    if is_plain and not all(isinstance(x, int) or np.isinf(x) for x in (a, b)):
        report_escape("a relation between plain floats or NumPy numbers")
    x, y = read_extended(a, "the left side"), read_extended(b, "the right side")
    made.append((x, symbol, y))
    if isinstance(x, float) or isinstance(y, float):
        return _TESTS[symbol](x if isinstance(x, float) else 0, y if isinstance(y, float) else 0)
    return _TESTS[symbol](x - y, 0)


@dataclass(frozen=True, eq=False)
class Truth(Relation):
    value: bool

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        return None if self.value else lambda: "the condition is False"


@dataclass(frozen=True, eq=False)
class AllOf(Relation):
    parts: tuple[Relation, ...]

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        return next(filter(None, (part.failure(made) for part in self.parts)), None)

    def margin(self, measure: Measure, join: Join = min) -> fmpq | None:
        return max(_known(part.margin(measure, join) for part in self.parts), default=None)


@dataclass(frozen=True, eq=False)
class AnyOf(Relation):
    parts: tuple[Relation, ...]

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        found = []
        for part in self.parts:
            if (describe := part.failure(made)) is None:
                return None
            found.append(describe)
        return lambda: ", and ".join(describe() for describe in found) or "there is no alternative"

    def margin(self, measure: Measure, join: Join = min) -> fmpq | None:
        margins = [part.margin(measure, join) for part in self.parts]
        # The others' margins would promise a violation that a true part rules out.
        if any(part for part, x in zip(self.parts, margins, strict=True) if x is None):
            return None
        known = list(_known(margins))
        return join(known) if known else None


def as_relation(value: object) -> Relation:
    if isinstance(value, Relation):
        return value
    if isinstance(value, bool | np.bool_):
        return Truth(bool(value))
    if isinstance(value, sympy.logic.boolalg.BooleanAtom):
        raise ClaimError("SymPy compares by floats and can be wrong; use proofs.le(a, b) and such")
    raise ClaimError(f"expected a relation such as proofs.le(a, b), and got {quoted(value)}")


def le(lhs: Any, rhs: Any) -> Relation:
    """State that lhs <= rhs. Mappings and sequences are compared entry by entry.

    Examples:
        >>> bool(le("sqrt(2) + sqrt(3)", "sqrt(10)")), bool(le({"x": 1, "y": 3}, 2))
        (True, False)
    """
    return Compared(lhs, "<=", rhs)


def lt(lhs: Any, rhs: Any) -> Relation:
    """State that lhs < rhs."""
    return Compared(lhs, "<", rhs)


def ge(lhs: Any, rhs: Any) -> Relation:
    """State that lhs >= rhs."""
    return Compared(lhs, ">=", rhs)


def gt(lhs: Any, rhs: Any) -> Relation:
    """State that lhs > rhs."""
    return Compared(lhs, ">", rhs)


def eq(lhs: Any, rhs: Any) -> Relation:
    """State that two numbers, distributions or mappings of them are equal."""
    return Compared(lhs, "==", rhs)


def _relations(given: tuple[Any, ...]) -> tuple[Relation, ...]:
    is_collection = len(given) == 1 and isinstance(given[0], Iterable)
    parts = given[0] if is_collection and not isinstance(given[0], str | Mapping) else given
    return tuple(map(as_relation, parts))


def all_of(*relations: Any) -> Relation:
    """State that every one of the relations holds. They may come as one iterable."""
    return AllOf(_relations(relations))


def any_of(*relations: Any) -> Relation:
    """State that at least one of the relations holds. They may come as one iterable."""
    return AnyOf(_relations(relations))


class Excluded(BaseException):
    """The arguments do not meet a hypothesis. A claim's `except Exception` cannot swallow it."""

    def __init__(self, hypothesis: Relation) -> None:
        super().__init__("the arguments do not meet the claim's hypothesis")
        self.hypothesis = hypothesis


def assume(condition: Relation | bool) -> None:
    """State a hypothesis inside a claim: arguments that fail it are outside the claim."""
    if not (hypothesis := as_relation(condition)):
        raise Excluded(hypothesis)
