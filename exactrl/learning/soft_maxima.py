"""Smooth stand-ins for the maximum over actions.

References:
    Asadi and Littman, An alternative softmax operator for reinforcement learning, 2017.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

import sympy

from exactrl.distributions.arguments import read_list
from exactrl.errors import LimitExceeded, ModelError, NoClosedForm
from exactrl.learning.readings import on_values
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import (
    NOUGHT,
    Formula,
    HoldsNumbers,
    NumberLike,
    Range,
    Reader,
    Scalar,
    by_cases,
    exp,
    log,
    publish,
    quoted,
    read_within,
    show,
    total,
    vanishes,
)
from exactrl.operators import Field, Operator, Reading, Survey, Transition, step
from exactrl.operators.equations import Combination
from exactrl.operators.terms import Best
from exactrl.operators.terms.extensions import Extension, Follow

_MOST_PARTS = 2000


def _require_short(values: Sequence[Scalar]) -> None:
    """Each backup nests the formulas of the last, and SymPy takes minutes over long ones."""
    for x in values:
        if isinstance(x, Formula) and not x.ring.only_symbols:
            parts = sympy.preorder_traversal(x.tree)
            if next(islice(parts, _MOST_PARTS, None), None) is not None:
                raise LimitExceeded(
                    f"an argument of a soft maximum is a formula of more than {_MOST_PARTS:,} "
                    "parts. Exact soft backups nest, so apply fewer, or round in between."
                )


@dataclass(frozen=True, repr=False)
class SoftMaximum(HoldsNumbers):
    """Call it on a list or a mapping of numbers, or on a term such as G, as `best` is called."""

    name: str
    sharpness: Scalar = field(hash=False)

    def __call__(self, given: Any) -> Any:
        return (
            _Softened(given, "first", self)
            if isinstance(given, Operator)
            else _of_numbers(self, given)
        )

    def of(self, values: Sequence[Scalar]) -> Scalar:
        _require_short(values)
        # Both commute with shifts, and this one makes equal values give exactly that value.
        gaps = [x - values[0] for x in values]
        if all(map(vanishes, gaps)):
            return values[0]
        _require_short(gaps)  # A common denominator can make them far longer than the values.
        return values[0] + self._of_gaps(gaps, [exp(self.sharpness * gap) for gap in gaps])

    def _of_gaps(self, gaps: list[Scalar], weights: list[Scalar]) -> Scalar:
        raise NotImplementedError

    def scalars(self) -> Iterator[Scalar]:
        yield self.sharpness

    def __repr__(self) -> str:
        return f"{self.name}({show(self.sharpness)})"


class _Mellowmax(SoftMaximum):
    def _of_gaps(self, gaps: list[Scalar], weights: list[Scalar]) -> Scalar:
        return log(total(weights) / len(weights)) / self.sharpness

    def mapped(self, function: Callable[[Scalar], Scalar]) -> SoftMaximum:
        return mellowmax(function(self.sharpness))


class _Boltzmann(SoftMaximum):
    def _of_gaps(self, gaps: list[Scalar], weights: list[Scalar]) -> Scalar:
        return total([x * w for x, w in zip(gaps, weights, strict=True)]) / total(weights)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> SoftMaximum:
        return boltzmann(function(self.sharpness))


@by_cases
def _of_numbers(soft: SoftMaximum, given: Any) -> Any:
    entries = list(given.values()) if isinstance(given, Mapping) else given
    numbers = read_list(entries, "a soft maximum takes a list of numbers")
    if not numbers:
        raise ModelError(f"{soft!r} needs at least one number")
    read = Reader(soft, numbers)
    return publish(soft.of([read(x, "an argument of a soft maximum") for x in numbers]))


@dataclass(frozen=True, eq=False, repr=False)
class _Softened(Extension, Best):
    """The soft maximum of the inner term's results after each action."""

    soft: SoftMaximum

    def meaning(self, reading: Reading[Any], follow: Follow) -> Field[Any]:
        values, inner = on_values(self, reading), follow(self.inner)
        if isinstance(values, Survey):
            return values.best(inner, self.ties)

        @cache
        def at(place: Any) -> Any:
            if isinstance(place, tuple) or place == ENDED:
                return inner(place)
            options = [inner((place, a)) for a in range(len(values.dynamics.mdp.choices[place]))]
            if all(x is options[0] for x in options):
                return options[0]
            if any(isinstance(x, Combination) for x in options):
                raise NoClosedForm(
                    "a soft maximum on a cycle gives a transcendental equation; apply the "
                    "operator some number of times instead"
                )
            return self.soft.of(options)

        return at

    def scalars(self) -> Iterator[Scalar]:
        yield from self.soft.scalars()
        yield from self.inner.scalars()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        return self.soft.mapped(function)(self.inner.mapped(function))  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"{self.soft!r}({self.inner!r})"


@dataclass(frozen=True)
class _SoftBackup:
    soft: SoftMaximum

    def __call__(self, t: Transition, G: Operator) -> Any:
        return t.reward + t.gamma * self.soft(G)


class _SoftOptimality(_Softened):
    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        return soft_optimality(self.soft.mapped(function))

    def __repr__(self) -> str:
        return f"soft_optimality({self.soft!r})"


def mellowmax(omega: NumberLike) -> SoftMaximum:
    """Return x -> log(mean of exp(omega x_i)) / omega, for omega > 0.

    Examples:
        >>> mellowmax("log(2)")([0, 0, 2])
        1
    """
    return _Mellowmax("mellowmax", read_within(omega, "omega", Reader(), Range(NOUGHT)))


def boltzmann(beta: NumberLike) -> SoftMaximum:
    """Return x -> the mean of the x_i with weights exp(beta x_i), for beta >= 0.

    Examples:
        >>> boltzmann("log(2)")([0, 2])
        8/5
    """
    span = Range(NOUGHT, low_closed=True)
    return _Boltzmann("boltzmann", read_within(beta, "beta", Reader(), span))


def soft_optimality(soft: SoftMaximum) -> Operator:
    """Return the optimality operator with a soft maximum in place of the maximum.

    Examples:
        >>> from exactrl import MDP
        >>> bandit = MDP({"x": {"a": [(1, "x", 0)], "b": [(1, "x", 2)]}}, gamma="1/2")
        >>> soft_optimality(boltzmann("log(2)")).apply(bandit, 0)
        {'x': 8/5}
    """
    if not isinstance(soft, SoftMaximum):
        raise ModelError(f"expected mellowmax(omega) or boltzmann(beta), not {quoted(soft)}")
    # The outer one acts on an estimate by state, and the inner on one by state and action.
    return _SoftOptimality(step(_SoftBackup(soft)), "first", soft)
