"""The one interpreter of terms. A `Reading` says what the terms are to mean."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from exactrl.distributions import InfiniteLaw
from exactrl.distributions.finite.projections import Projection
from exactrl.errors import ModelError, NoClosedForm
from exactrl.numbers import Scalar, quoted
from exactrl.operators.terms import (
    HERE,
    Affine,
    Again,
    Best,
    Callback,
    Const,
    Fix,
    Here,
    Map,
    Mean,
    Mix,
    Named,
    Noisy,
    Operator,
    Step,
    Then,
)
from exactrl.operators.terms.extensions import Extension
from exactrl.operators.terms.ties import Ties

T = TypeVar("T")
# What a term means at each place. The reading chooses the places: states, usually.
Field = Callable[[Any], T]


class _Memory(dict[Any, T]):
    __slots__ = ("field",)
    field: Field[T]

    def __missing__(self, place: Any) -> T:
        result = self[place] = self.field(place)
        return result


def remembered(field: Field[T]) -> Field[T]:
    """Work each place out once. Setting up `functools.cache` takes longer than a small step."""
    memory: _Memory[T] = _Memory()
    memory.field = field
    return memory.__getitem__


class Reading(ABC, Generic[T]):
    """A meaning for terms: T may be a value, a distribution, or a bound on a distance."""

    @abstractmethod
    def constant(self, value: Scalar) -> T: ...

    @abstractmethod
    def affine(self, shift: Scalar, scale: Scalar, x: T) -> T: ...

    @abstractmethod
    def mix(self, parts: Sequence[tuple[Scalar, T]]) -> T: ...

    @abstractmethod
    def mean(self, x: T) -> T: ...

    @abstractmethod
    def project(self, projection: Projection, x: T) -> T: ...

    @abstractmethod
    def best(self, field: Field[T], ties: Ties) -> Field[T]:
        """Read the field after each action of a state, and keep the best."""

    @abstractmethod
    def step(self, callback: Callback, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        """Take a transition from each place, and read the callback's term where it leads."""

    @abstractmethod
    def as_estimate(self, field: Field[T]) -> Field[T]:
        """Work a field out everywhere, to be the estimate of the next stage."""

    @abstractmethod
    def fix(self, body: Callable[[Field[T]], Field[T]], guess: Field[T] | None = None) -> Field[T]:
        """Return the field that the body maps to itself."""

    def noisy(self, law: InfiniteLaw, x: T) -> T:
        """Add an independent draw from an infinite law."""
        raise NoClosedForm(f"no method is known here for a term that adds {law!r}")

    def has_ended(self, place: Any) -> bool:
        """Return whether this is the place after an episode, where no return is projected."""
        return False

    def look_ahead(self, stages: Sequence[Operator], done: int, estimate: Field[T]) -> None:
        """Hear of the stages still to come, in time to refuse them."""


def interpret(
    term: Operator, reading: Reading[T], estimate: Field[T], again: Field[T] | None = None
) -> Field[T]:
    """Return the result of the term on the estimate, in the given reading."""

    def meaning(part: Operator) -> Field[T]:
        return estimate if part is HERE else interpret(part, reading, estimate, again)

    while isinstance(term, Named):
        term = term.definition
    match term:
        case Step():
            return reading.step(term.callback, meaning)
        case Then():
            stages, current = term.stages, estimate
            for done in range(1, len(stages)):
                current = reading.as_estimate(interpret(stages[done - 1], reading, current, again))
                reading.look_ahead(stages, done, current)
            return interpret(stages[-1], reading, current, again)
        case Here():
            return estimate
        case Extension():  # It may also be a `Best`.
            return term.meaning(reading, meaning)
        case Best():
            return reading.best(meaning(term.inner), term.ties)
        case Fix():
            unfold = partial(interpret, term.body, reading, estimate)
            return unfold(reading.fix(unfold, estimate))
        case Again() if again is not None:
            return again
    return _place_by_place(term, reading, meaning)


def _place_by_place(
    term: Operator, reading: Reading[T], meaning: Callable[[Operator], Field[T]]
) -> Field[T]:
    """Read a term whose result at each place comes from those of its parts there."""
    match term:
        case Affine(shift, scale, inner):
            scaled = meaning(inner)
            return lambda place: reading.affine(shift, scale, scaled(place))
        case Const(value):
            constant = reading.constant(value)
            return lambda place: constant
        case Mix(parts):
            fields = [(weight, meaning(part)) for weight, part in parts]
            return lambda place: reading.mix([(weight, field(place)) for weight, field in fields])
        case Mean(inner):
            averaged = meaning(inner)
            return lambda place: reading.mean(averaged(place))
        case Noisy(law, inner):
            plain = meaning(inner)
            return lambda place: reading.noisy(law, plain(place))
        case Map(projection, inner):
            whole, stays_zero = meaning(inner), _is_a_return(inner)
            return remembered(
                lambda place: (
                    whole(place)
                    if stays_zero and reading.has_ended(place)
                    else reading.project(projection, whole(place))
                )
            )
    raise ModelError(f"{quoted(term)} is not a term that can stand here")


def _is_a_return(term: Operator) -> bool:
    """Return whether the term stands for a return still to come, which is 0 after the end."""
    if isinstance(term, Mean | Map | Best):
        return _is_a_return(term.inner)
    if isinstance(term, Mix):
        return all(_is_a_return(part) for _, part in term.parts)
    if isinstance(term, Then):
        return _is_a_return(term.stages[-1])
    return not isinstance(term, Affine | Noisy | Const)
