"""What the metrics share: a root, and the supremum over states."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from operator import mul
from typing import Any

from flint import arb, fmpq

from exactrl.distributions import Distribution, Masses
from exactrl.distributions.finite import require_distribution
from exactrl.distributions.infinite import InfiniteLaw, terms_of
from exactrl.distributions.infinite.curves import bits_for, precision, to_ball
from exactrl.distributions.infinite.shapes import Gaussian, PowerTail
from exactrl.distributions.infinite.terms import Terms, difference, size
from exactrl.distributions.law import Answer, Law, optional_width, reported
from exactrl.errors import ModelError, NoClosedForm
from exactrl.metrics.costs import Summands, read_exponent
from exactrl.metrics.refining import enclosed_value, raised
from exactrl.numbers import (
    NONNEGATIVE,
    ONE,
    Enclosure,
    NumberLike,
    Result,
    Scalar,
    Table,
    by_cases,
    holds,
    is_constant,
    is_list,
    largest,
    listed,
    power,
    quoted,
    reciprocal,
    show,
    whole_number,
)
from exactrl.numbers.outputs.displayed import Displayed

_MOST_PARTS_IN_FORMULAS = 12


@dataclass(frozen=True, repr=False)
class Metric(Displayed, ABC):
    """A distance d, found as the `root`-th root of a quantity D that has no roots of its own."""

    root: NumberLike = field(default=ONE, kw_only=True, hash=False)
    name: str = field(default="", kw_only=True, compare=False)

    def __post_init__(self) -> None:
        root = read_exponent(self.root, "the root")
        if root is None:
            raise ModelError("the root of a metric must be finite")
        object.__setattr__(self, "root", ONE if whole_number(root) == 1 else root)

    @abstractmethod
    def powered(self, first: Any, second: Any) -> Scalar:
        """Return D, the distance to the power `root`."""

    def rooted(self, value: Scalar) -> Scalar:
        """Return the distance whose D is `value`."""
        if is_constant(value) and not holds(value, NONNEGATIVE):
            raise ModelError(f"{self!r} is not a distance: it gives {show(value)}, before its root")
        return value if self.root is ONE else power(value, reciprocal(self.root))

    def distance(self, first: Any, second: Any, width: fmpq | None) -> Answer:
        """Return d exactly, or else bounds on it that are at most `width` apart."""
        return self.rooted(self.powered(first, second))

    @by_cases
    def __call__(self, first: Any, second: Any, width: NumberLike | None = None) -> Result:
        """Return the exact distance, or with `width=` an `Enclosure` of it."""
        within = optional_width(width)
        return reported(self.distance(first, second, within), within)

    def __repr__(self) -> str:
        functions = (getattr(x, "__name__", "...") for x in vars(self).values() if callable(x))
        return (
            self.name or f"{type(self).__name__}({', '.join(functions).replace('<lambda>', '...')})"
        )


class ProbabilityMetric(Metric):
    """A distance between distributions. On two mappings from states, it is the largest one."""

    @abstractmethod
    def between(self, first: Masses, second: Masses) -> Scalar:
        """Return D for two laws."""

    def _masses(self, law: Any, key: Hashable) -> Masses:
        if isinstance(law, Distribution):
            return law.masses
        return require_distribution(law, place(self, key))

    def powered(self, first: Any, second: Any) -> Scalar:
        if isinstance(first, Distribution) and isinstance(second, Distribution):
            return self.between(first.masses, second.masses)
        return largest(
            self.between(*(self._masses(law, key) for law in pair))
            for key, *pair in aligned(first, second)
        )

    def _irrational_sum(self, first: Masses, second: Masses) -> Summands | None:
        """Return D as a sum of cost(gap) * length, where `is_irrational` holds of the cost."""
        return None

    def _between_finite(self, first: Masses, second: Masses, width: fmpq | None) -> Answer:
        """A term costs a hundred times as much in a formula as in a ball."""
        is_long = first.atoms.size + second.atoms.size > _MOST_PARTS_IN_FORMULAS
        has_numbers = is_constant(self.root) and all(x.is_constant for x in (*first, *second))
        summands = width and is_long and has_numbers and self._irrational_sum(first, second)
        if not (width and summands):
            return self.rooted(self.between(first, second))
        cost, gaps, lengths = summands

        def value() -> arb:
            costs = map(cost.on_balls(), map(to_ball, gaps.values()))
            return self._rooted_ball(sum(map(mul, costs, map(to_ball, lengths.values())), arb(0)))

        return enclosed_value(value, width)

    def _closed_form(self, first: Terms, second: Terms) -> Scalar | float:
        """Return D for two laws that are not both finite, or raise `NoClosedForm`."""
        raise ModelError(f"{self!r} applies only to finite laws")

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        """Bound a finite distance that has no closed form, at the current precision."""
        raise NoClosedForm(f"{self!r} has neither a closed form nor an enclosure for these laws")

    def _is_cheaper_in_balls(self, first: Terms, second: Terms) -> bool:
        """A formula for many normal parts is long, and without power tails nothing diverges."""
        gap = difference(first, second)
        kinds = {type(shape) for shape, _ in gap}
        return Gaussian in kinds and PowerTail not in kinds and size(gap) > _MOST_PARTS_IN_FORMULAS

    def _finite_order(self) -> Scalar | None:
        """Return the p for which the finite domain is P_p. None stands for infinity."""
        return ONE

    def _rooted_ball(self, value: arb) -> arb:
        return raised(value, 1 / to_ball(self.root))

    @by_cases
    def in_finite_domain(self, law: Law) -> bool:
        """Return whether the law has a finite mean and a finite distance to the point mass at 0.

        References:
            Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, definition 4.26.

        Examples:
            >>> from exactrl.distributions import Pareto
            >>> from exactrl import cramer, dirac
            >>> cramer(Pareto(1), dirac(0)), cramer.in_finite_domain(Pareto(1))
            (sqrt(2), False)
        """
        if isinstance(self._law(law, None), Distribution):
            return True
        order = self._finite_order()
        return law.has_moment(math.inf if order is None else order)

    def _law(self, law: Any, key: Hashable) -> Any:
        if not isinstance(law, Law):
            self._masses(law, key)
        return law

    def distance(self, first: Any, second: Any, width: fmpq | None) -> Answer:
        if width is None and type(first) is type(second) is Distribution:
            return self.rooted(self.between(first.masses, second.masses))
        pairs = aligned(first, second)
        if width is None and all(type(a) is type(b) is Distribution for _, a, b in pairs):
            return self.rooted(largest(self.between(a.masses, b.masses) for _, a, b in pairs))
        answers, refusals = [], []
        for entry in pairs:
            try:
                answers.append(self._apart(*entry, width))
            except NoClosedForm as error:
                refusals.append(error if entry[0] is None else error.at(f"at {quoted(entry[0])}"))
        # One infinite distance settles the supremum.
        if refusals and not any(map(_is_infinite, answers)):
            raise refusals[0]
        return _supremum(answers, width)

    def _apart(self, key: Hashable, first: Any, second: Any, width: fmpq | None) -> Answer:
        """A law of a later layer measures its own distances, with a method `distance_between`."""
        for law in (first, second):
            if hasattr(law, "distance_between"):
                self._law(second if law is first else first, key)
                answer: Answer = law.distance_between(self, first, second, width)
                return answer
        if not any(isinstance(law, InfiniteLaw) for law in (first, second)):
            return self._between_finite(self._masses(first, key), self._masses(second, key), width)
        a, b = (terms_of(self._law(law, key)) for law in (first, second))
        if width is not None and self._is_cheaper_in_balls(a, b):
            with suppress(NoClosedForm), precision(bits_for(width, a, b)):
                return self._enclosure(a, b, width)
        try:
            value = self._closed_form(a, b)
        except NoClosedForm as error:
            if width is None:
                raise NoClosedForm(
                    f"{self!r} has no closed form here: {error}. Ask for an enclosure with width="
                ) from None
            with precision(bits_for(width, a, b)):
                return self._enclosure(a, b, width)
        return value if isinstance(value, float) else self.rooted(value)


def _is_infinite(answer: Answer) -> bool:
    return isinstance(answer.low if isinstance(answer, Enclosure) else answer, float)


def _supremum(answers: list[Answer], width: fmpq | None) -> Answer:
    if width is not None:
        bounds = [reported(answer, width) for answer in answers]
        return Enclosure(_highest(b.low for b in bounds), _highest(b.high for b in bounds))
    highest: Answer = _highest(answers)
    return highest


def _highest(distances: Iterable[Any]) -> Any:
    values = list(distances)
    return math.inf if any(isinstance(x, float) for x in values) else largest(values)


def place(metric: Metric, key: Hashable) -> str:
    return f"{metric!r}: an argument" if key is None else f"{metric!r}: the entry for {quoted(key)}"


def aligned(first: Any, second: Any) -> list[tuple[Hashable, Any, Any]]:
    """Pair two functions of the state, key by key. A lone value stands for every state."""
    a, b = _by_state(first), _by_state(second)
    pairs: list[tuple[Hashable, Any, Any]]
    if a is None:
        pairs = [(None, first, second)] if b is None else [(k, first, y) for k, y in b.items()]
    elif b is None:
        pairs = [(key, x, second) for key, x in a.items()]
    elif a.keys() == b.keys():
        pairs = [(key, x, b[key]) for key, x in a.items()]
    else:
        keys = listed(sorted(a.keys() ^ b.keys(), key=quoted), quoted, "keys")
        raise ModelError(f"the two arguments need the same states, but only one of them has {keys}")
    if not pairs:
        raise ModelError("the arguments have no states")
    return pairs


def _by_state(value: Any) -> Mapping[Hashable, Any] | None:
    if type(value) is dict:
        return value
    if isinstance(value, Table):
        return value.stored_entries()
    if isinstance(value, Mapping):
        return value
    return dict(enumerate(value)) if is_list(value) else None
