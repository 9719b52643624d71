"""The return distribution as users hold it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from exactrl.distributions import Distribution, InfiniteLaw
from exactrl.distributions.law import Answer, Law, equal_by_moments, optional_width, reported
from exactrl.distributions.mixtures import Explicit
from exactrl.errors import LimitExceeded, NoClosedForm, Undefined
from exactrl.mdp import MDP, read_policy
from exactrl.mdp.columns import Weights
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    NOUGHT,
    ONE,
    NumberLike,
    Result,
    Scalar,
    by_cases,
    fingerprint,
    is_constant,
    quoted,
    read_extended,
    reciprocal,
    show,
    vanishes,
)
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.exact.bisimulation import are_alike
from exactrl.returns.exact.closed_forms import closed_form, is_fixed_point
from exactrl.returns.exact.moments import moment
from exactrl.returns.exact.support import highest, lowest
from exactrl.returns.process import Process
from exactrl.returns.risk import Risk


@dataclass(frozen=True)
class Source:
    """An MDP and a policy. Their returns share one process, which is never pickled."""

    mdp: MDP
    weights: list[Weights]

    @cached_property
    def process(self) -> Process:
        return Process.under(self.mdp, self.weights)

    def law(self, node: int, shift: Scalar = NOUGHT, scale: Scalar = ONE) -> ReturnDistribution:
        """Return the law of shift + scale * G, for the return G from a node."""
        from exactrl.returns.drawn import DrawnReturn

        is_drawn = self.mdp.has_draws and node in self.process.drawing
        return (DrawnReturn if is_drawn else ReturnDistribution)(self, node, shift, scale)

    def scalars(self) -> Iterator[Scalar]:
        yield from self.mdp.scalars()
        yield from (w for row in self.weights for _, w in row)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Source:
        entries = zip(self.mdp.states, self.mdp.choices, self.weights, strict=True)
        policy = {
            x: {choices[a].action: function(w) for a, w in row} for x, choices, row in entries
        }
        mdp = self.mdp.mapped(function)
        return Source(mdp, read_policy(mdp, policy))

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.mdp, self.weights)


@dataclass(frozen=True, eq=False, repr=False)
class ReturnDistribution(Law):
    """The law of the return G = sum of gamma^t R_t over all steps, as `returns` gives it.

    Moments, the support and a finite law are always exact. The CDF, quantiles, CVaR and distances
    are exact or raise `NoClosedForm`; with `width=` they come as an `Enclosure`.
    """

    _source: Source
    _node: int
    _shift: Scalar = NOUGHT
    _scale: Scalar = ONE

    _holds_only_input = True

    @property
    def _is_plain(self) -> bool:
        return vanishes(self._shift) and vanishes(self._scale - 1)

    @cached_property
    def _place(self) -> tuple[Process, int]:
        process = self._source.process
        if self._is_plain:
            return process, self._node
        return process.image(self._node, self._shift, self._scale)

    @property
    def _risk(self) -> Risk:
        return Risk(*self._place)

    def _moment(self, order: int) -> Scalar | float:
        risk = self._risk
        return moment(risk.generic, risk.node, order)

    def _cdf(self, z: Scalar, width: fmpq | None) -> Answer:
        return self._risk.cdf(z, width)

    def _quantile(self, level: Scalar, width: fmpq | None) -> Answer:
        return self._risk.quantile(level, width)

    def _cvar(self, level: Scalar, width: fmpq | None) -> Answer:
        return self._risk.cvar(level, width)

    def _support_end(self, side: int) -> Scalar | float:
        return (highest if side > 0 else lowest)(self._risk.process, self._place[1])

    def _affine(self, shift: Scalar, scale: Scalar) -> ReturnDistribution:
        return replace(self, _shift=shift + scale * self._shift, _scale=scale * self._scale)

    def _plus(self, other: Law) -> Law:
        law = self._known_law()
        return super()._plus(other) if law is None else law + other

    def _density(self, z: Scalar) -> Scalar:
        return self._closed_form()._density(z)

    def _mass(self, z: Scalar, width: fmpq | None) -> Answer:
        return self._risk.mass(z, width)

    def _is_finite(self) -> bool:
        return self._risk.finite_process is not None

    def _finite_law(self) -> Distribution | None:
        return self._risk.law()

    def _closed_form(self) -> Explicit:
        return self._finite_law() or closed_form(self._risk.process, self._place[1])

    @by_cases
    def closed_form(self) -> Explicit:
        """Return the law as a `Distribution` or an `InfiniteLaw`, or raise `NoClosedForm`."""
        return self._closed_form()

    @by_cases
    def mass(self, z: NumberLike, width: NumberLike | None = None) -> Result:
        """Return P(G = z)."""
        atom, within = read_extended(z, "the atom", self), optional_width(width)
        return reported(NOUGHT if isinstance(atom, float) else self._mass(atom, within), within)

    @by_cases
    def is_finite(self) -> bool:
        """Return whether the return takes only finitely many values."""
        return self._is_finite()

    @by_cases
    def distribution(self) -> Distribution:
        """Return the law as a `Distribution`, or raise `NoClosedForm` unless it `is_finite`."""
        if (law := self._finite_law()) is None:
            raise NoClosedForm(
                f"{self!r} takes infinitely many values, so it is not a Distribution. Its moments "
                "are exact, and cdf, quantile, cvar and distances take width=."
            )
        return law

    def items(self) -> list[tuple[Result, Result]]:
        """Return the (atom, probability) pairs of a finite law."""
        return self.distribution().items()

    def distance_between(
        self, metric: ProbabilityMetric, first: Law, second: Law, width: fmpq | None
    ) -> Answer:
        """Measure a distance for a metric, which calls this on one of the two laws."""
        from exactrl.returns.distances.pairings import distance_between

        return distance_between(metric, first, second, width)

    def _require_defined(self) -> None:
        self._moment(1)

    def _brackets(self, search: Narrowing) -> Iterator[Bracket]:
        return self._risk.brackets(search)

    def _numbers(self) -> Iterator[Scalar]:
        """Yield the numbers on which the law depends."""
        yield from (self._shift, self._scale)
        yield from self._source.process.scalars(self._node)

    def _known_law(self, most: int | None = None) -> Explicit | None:
        """Return the closed form if there is one, unless it is finite with over `most` atoms."""
        if self._is_finite():
            return self._risk.law(most)
        with suppress(NoClosedForm, LimitExceeded):
            return self._closed_form()
        return None

    def _has_law(self, law: InfiniteLaw) -> bool | None:
        """Return whether this is the law, or None if that is not settled by backing it up."""
        if vanishes(self._scale):
            return None
        if self._differs_in_moments(law):
            return False
        inverse, process = reciprocal(self._scale), self._source.process.generic(self._node)
        plain = law._affine(-self._shift * inverse, inverse)
        assert isinstance(plain, InfiniteLaw)
        return is_fixed_point(process, self._node, plain)

    def scalars(self) -> Iterator[Scalar]:
        yield from self._source.scalars()
        yield from (self._shift, self._scale)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> ReturnDistribution:
        source = self._source.mapped(function)
        return source.law(self._node, function(self._shift), function(self._scale))

    def _is_same(self, other: ReturnDistribution) -> bool:
        """Return whether the two are the return of one node, or of nodes that step alike."""
        mine, theirs = ((law._node, law._shift, law._scale, law._source) for law in (self, other))
        if type(self) is not type(other):
            return False
        is_ordered_alike = self._source.mdp.pairs == other._source.mdp.pairs
        return (is_ordered_alike and mine == theirs) or are_alike(*self._place, *other._place)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Distribution):
            return self._finite_law() == other
        if not isinstance(other, Law):
            return NotImplemented
        if isinstance(other, ReturnDistribution) and self._is_same(other):
            return True
        if self._differs_in_moments(other):
            return False
        if isinstance(other, InfiniteLaw) and (answer := self._has_law(other)) is not None:
            return answer
        if isinstance(other, ReturnDistribution) and self._is_finite() != other._is_finite():
            return False
        if (known := self._known_law()) is not None:
            return other == known
        if not isinstance(other, InfiniteLaw):
            with suppress(NoClosedForm):
                return self == other._closed_form()
        return equal_by_moments(self, other)

    def _differs_in_moments(self, other: Law) -> bool:
        self._require_defined()
        with suppress(Undefined):
            return any(self._moment(k) != other._moment(k) for k in (1, 2))
        return False

    def __hash__(self) -> int:
        process, node = self._place
        if not process.is_numeric(node):
            return fingerprint(next(x for x in process.scalars(node) if not is_constant(x)))
        return hash(self._risk.law() or fingerprint(self._moment(1)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source, self._node, self._shift, self._scale)

    def __repr__(self) -> str:
        mdp = self._source.mdp
        beyond = self._node - len(mdp.states)
        if beyond == 0:
            name = "the start"
        else:
            name = quoted(mdp.states[self._node] if beyond < 0 else mdp.pairs[beyond - 1])
        image = "" if self._is_plain else f", times {show(self._scale)} plus {show(self._shift)}"
        return f"<return from {name}{image}>"
