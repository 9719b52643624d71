"""Bounds on a modulus: the rules for gains, read on one MDP or on an arbitrary transition."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import Any

import exactrl as rl
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Comparison,
    Range,
    Scalar,
    generator,
    is_real_everywhere,
    maximum,
    possible_signs,
    power,
    quoted,
    substituted,
    vanishes,
)
from exactrl.operators import (
    Callback,
    Dynamics,
    Field,
    ModelReading,
    Operator,
    Ties,
    branch,
    interpret,
)
from proofs.claims.journals import legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import NoRule
from proofs.kernel.metrics.curves import mentions
from proofs.kernel.metrics.laws import Laws
from proofs.kernel.operators.gains import Bound, Rules, loosened
from proofs.kernel.operators.transitions import DISCOUNT, Kind, WatchedDynamics, cases_of_transition

LOOP_PROBABILITY = rl.parameter("P(x,x)", "[0, 1]")

_OPENINGS = {
    Kind.LOOP: "On a transition that stays put{}, the step gives {}.",
    Kind.MOVE: "On a transition to another state{}, the step gives {}.",
    Kind.END: "On a transition that ends the episode{}, the step gives {}, with G = 0.",
}


class _OnOneMdp(Rules, ModelReading[Scalar]):
    def __init__(self, laws: Laws, dynamics: Dynamics) -> None:
        Rules.__init__(self, laws)
        ModelReading.__init__(self, dynamics)

    def largest(self, field: Field[Scalar]) -> Scalar:
        gains = []
        for place in self.dynamics.places:
            with self.journal.inside("state", "At {}:", self._name(place)):
                gains.append(self._by("state", field(place), "The result"))
        return maximum(gains)

    def _name(self, place: Any) -> str:
        mdp = self.dynamics.mdp
        if isinstance(place, int):
            return quoted(mdp.states[place])
        return quoted((mdp.states[place[0]], mdp.choices[place[0]][place[1]].action))


class _Place(Enum):
    ANY_STATE = auto()
    STATE_X = auto()  # A state that loops with LOOP_PROBABILITY.
    ENDED = auto()


class _OnAllMdps(Rules):
    """A step is a mixture of transitions, so its gain is at most that of the worst one."""

    def __init__(self, laws: Laws, discounts: Range | None = None) -> None:
        super().__init__(laws)
        self._ranges = {DISCOUNT: discounts} if discounts else {}

    def _can_hold(self, condition: Comparison) -> bool:
        self.asked.append(condition)
        return bool(possible_signs(condition.difference, self._ranges) & condition.signs)

    def step(
        self, callback: Callback, follow: Callable[[Operator], Field[Scalar]]
    ) -> Field[Scalar]:
        @cache
        def gain(kind: Kind) -> Scalar:
            cases, reward = cases_of_transition(kind, lambda t: branch(callback, t))
            successor = _Place.ENDED if kind is Kind.END else _Place.ANY_STATE
            gains = []
            for case in cases:
                if all(map(self._can_hold, case.conditions)):
                    with self.journal.inside("step", _OPENINGS[kind], case.conditions, case.result):
                        gains.append(follow(case.result)(successor))
                        self.journal.note("step", "That has gain {}.", gains[-1])
            if mentions(found := maximum(gains), reward):
                raise NoRule("the weight of the estimate depends on the reward")
            if not all(is_real_everywhere(b) or is_real_everywhere(loosened(b)) for b in gains):
                raise NoRule("the weight of the estimate is not shown to be real for every gamma")
            return found

        def at(place: _Place) -> Scalar:
            if place is _Place.ENDED:
                return NOUGHT
            gains = list(map(gain, Kind))
            if place is _Place.ANY_STATE:
                text = "A step mixes transitions of gains {}, so it"
                worst = maximum([b for b in gains if not vanishes(b)] or [NOUGHT])
                return self._by("worst-transition", worst, text, gains)
            leaving = maximum([gain(Kind.MOVE), gain(Kind.END)])
            staying = generator(LOOP_PROBABILITY)
            return self.mix([(staying, gain(Kind.LOOP)), (1 - staying, leaving)])

        return at

    def best(self, field: Field[Scalar], ties: Ties) -> Field[Scalar]:
        """The gain at any state holds for any action, as a policy may always take that action."""
        return lambda place: (
            field(place)
            if place is _Place.ENDED
            else self.choose(place, [field(_Place.ANY_STATE)], ties)
        )

    def uniform(self, gain: Scalar) -> Field[Scalar]:
        return lambda place: NOUGHT if place is _Place.ENDED else gain

    def as_estimate(self, field: Field[Scalar]) -> Field[Scalar]:
        return self.uniform(self._by("composition", self.largest(field), "The next stage's G"))

    def largest(self, field: Field[Scalar]) -> Scalar:
        return field(_Place.ANY_STATE)


def _in_terms_of_gamma(gain: Scalar) -> Scalar:
    if mentions(gain, rl.gamma):
        raise NoRule("the operator uses exactrl.gamma, where the MDP's discount is t.gamma")
    return substituted(gain, DISCOUNT, generator(rl.gamma))


def _derive(operator: Operator, rules: Rules, read: Callable[[Field[Scalar]], Scalar]) -> Bound:
    laws = rules.laws
    try:
        gain = read(interpret(operator, rules, rules.uniform(ONE)))
        factor = power(gain, laws.norm_power / laws.root)
    except RecursionError:
        raise NoRule("the operator is nested too deeply") from None
    except (rl.Undecided, rl.NoClosedForm) as error:
        raise NoRule(str(error)) from error
    exponent, shown = legible(laws.root / laws.norm_power), legible(factor)
    name = "d" if exponent == 1 else f"d^({exponent})"
    opening = (
        f"A term has gain b if {name} between its results is at most b times the largest {name} "
        "between two estimates. G has gain 1, and a constant has gain 0."
    )
    closing = f"So {operator!r} has gain {legible(gain)}, and modulus at most {shown}."
    lines = (Step(opening, "definition"), *rules.journal.steps(), Step(closing, "root", 0, shown))
    return Bound(factor, rules.axioms, laws.steps + lines, laws.assumptions, tuple(rules.asked))


def bound_on_all_mdps(operator: Operator, laws: Laws, discounts: Range | None = None) -> Bound:
    """Bound the modulus on every finite MDP, under any policy, for gamma in [0, 1) or in a part."""
    rules = _OnAllMdps(laws, discounts)
    return _derive(operator, rules, lambda f: _in_terms_of_gamma(f(_Place.ANY_STATE)))


def bound_at_a_state(operator: Operator, laws: Laws) -> Bound:
    """Bound the factor at any state x of any such MDP, in terms of `LOOP_PROBABILITY`."""
    return _derive(operator, _OnAllMdps(laws), lambda f: _in_terms_of_gamma(f(_Place.STATE_X)))


def bound_on_mdp(
    operator: Operator, laws: Laws, mdp: rl.MDP, policy: Any, by_action: bool = False
) -> Bound:
    rules = _OnOneMdp(laws, WatchedDynamics(mdp, policy, by_action))
    return _derive(operator, rules, rules.largest)
