"""The rule that an operator leaves the value function V of every MDP and policy unchanged.

On V, each term that it covers gives a V(x) + b, with the same a and b at every state x. A step
keeps that form by the Bellman equation: the mean of s (R + gamma V(X')) + b is s V(x) + b.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, NoReturn

import exactrl as rl
from exactrl.numbers import NOUGHT, ONE, Scalar, generator, substituted, total, vanishes
from exactrl.operators import (
    Callback,
    Field,
    Operator,
    Projection,
    Reading,
    Ties,
    branch,
    interpret,
)
from proofs.claims.journals import Journal, legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.curves import mentions
from proofs.kernel.metrics.laws import laws_of
from proofs.kernel.operators.moduli import bound_on_all_mdps
from proofs.kernel.operators.transitions import DISCOUNT, Kind, on_every_transition


class Line(NamedTuple):
    slope: Scalar
    level: Scalar

    def is_same(self, other: "Line") -> bool:
        return vanishes(self.slope - other.slope) and vanishes(self.level - other.level)

    def __str__(self) -> str:
        return str(legible(self.slope) * rl.parameter("V", "(-oo, oo)") + legible(self.level))


_ZERO, _VALUE = Line(NOUGHT, NOUGHT), Line(ONE, NOUGHT)


def _true_values(has_ended: bool) -> Line:
    return _ZERO if has_ended else _VALUE


class _OnTrueValues(Reading[Line]):
    """A place says whether the episode has ended. There V is 0, and slopes do not matter."""

    def __init__(self) -> None:
        self.journal = Journal()
        self.recurs = False

    def constant(self, value: Scalar) -> Line:
        return Line(NOUGHT, value)

    def affine(self, shift: Scalar, scale: Scalar, x: Line) -> Line:
        return Line(scale * x.slope, shift + scale * x.level)

    def mix(self, parts: Sequence[tuple[Scalar, Line]]) -> Line:
        return Line(*(total([weight * x[i] for weight, x in parts]) for i in range(2)))

    def mean(self, x: Line) -> Line:
        return x

    def project(self, projection: Projection, x: Line) -> Line:
        return x if projection.ends == (None, None) else _refuse("clipping")

    def best(self, field: Field[Line], ties: Ties) -> Field[Line]:
        _refuse("a greedy choice")

    def step(self, callback: Callback, follow: Callable[[Operator], Field[Line]]) -> Field[Line]:
        @cache
        def at(has_ended: bool) -> Line:
            if has_ended:
                return _ZERO
            first, *others = (line for kind in Kind for line in self._means(kind, callback, follow))
            if not all(map(first.is_same, others)):
                raise NoRule(
                    "the step does not give one multiple of R + gamma V on all transitions"
                )
            text = "By V = E[R + gamma V(X')], the step gives {} on average."
            self.journal.note("linear-solve", text, str(first))
            return first

        return at

    def _means(
        self, kind: Kind, callback: Callback, follow: Callable[[Operator], Field[Line]]
    ) -> list[Line]:
        terms, reward = on_every_transition(kind, lambda t: branch(callback, t))
        means = []
        for term in terms:
            found = follow(term)(kind is Kind.END)
            level = substituted(found.level, reward, NOUGHT)
            share = (found.level - level) / generator(reward)
            is_backup = kind is Kind.END or vanishes(found.slope - share * generator(DISCOUNT))
            if mentions(share, reward) or not is_backup:
                raise NoRule(f"the step gives {found}, which is no multiple of R + gamma V")
            text = "On a transition of kind {}, {} gives {}, with V read at the next state."
            self.journal.note("step", text, kind.name.lower(), term, str(found))
            means.append(Line(share, level))
        return means

    def as_estimate(self, field: Field[Line]) -> Field[Line]:
        line = field(False)
        return lambda has_ended: _ZERO if has_ended else line

    def fix(
        self, body: Callable[[Field[Line]], Field[Line]], guess: Field[Line] | None = None
    ) -> Field[Line]:
        self.recurs = True
        with self.journal.inside("banach", "Try V for Y, the only solution of the recursion."):
            if not body(_true_values)(False).is_same(_VALUE):
                raise NoRule("V is not shown to solve the operator's recursion")
        return _true_values


def _refuse(what: str) -> NoReturn:
    raise NoRule(f"{what} is not known to keep the value function")


def keeps_values(operator: Operator) -> tuple[frozenset[Axiom], tuple[Step, ...]]:
    """Show that T V = V on every finite MDP with gamma < 1, or raise `NoRule`."""
    reading = _OnTrueValues()
    try:
        result = interpret(operator, reading, _true_values)(False)
    except (RecursionError, rl.ExactRLError) as error:
        raise NoRule(f"the operator cannot be followed on symbols: {error}") from None
    if not result.is_same(_VALUE):
        raise NoRule(f"the operator gives {result}")
    axioms = {Axiom.INDUCTION, Axiom.PURE_CALLBACKS, Axiom.EVALUATION, Axiom.LINEAR_SOLVE}
    if reading.recurs:  # A bound shows that each recursion contracts, and so has one solution.
        axioms |= bound_on_all_mdps(operator, laws_of(rl.sup_norm)).axioms
    return frozenset(axioms), reading.journal.steps()
