"""The branches of a step on a given MDP and policy."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from exactrl.distributions.draws import Cut, Draw, law_drawn
from exactrl.mdp import MDP
from exactrl.mdp.columns import Weights
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.numbers import ONE, Scalar
from exactrl.operators.terms import Callback, Operator
from exactrl.operators.terms.transitions import Transition, branch

# The index of a state, `ENDED`, or the indices of a state and one of its actions.
Place = int | tuple[int, int]


class Drawing(NamedTuple):
    """A transition whose reward has an infinite law, and the term that each reward gives."""

    draw: Draw
    callback: Callback
    transition: Transition
    # The term for the draw itself, unless the callback compares it.
    term: Operator | None

    def term_for(self, reward: Scalar) -> Operator:
        return branch(self.callback, self.transition.paying(reward))


# The probability of a transition, the term that it gives, and the state that it reaches.
Branch = tuple[Scalar, Operator | Drawing, int]
# A callback, kept so that its id is not used again; its branches; and the terms that they share.
_Memory = tuple[Callback, dict[Place, list[Branch]], dict[Hashable, Operator | Drawing]]


class Dynamics:
    """An MDP with a policy. It remembers what each callback gave for each transition.

    A callback may read what its owner later changes, so each call of the library makes its own.
    """

    def __init__(self, mdp: MDP, policy: PolicyLike = None, keyed_by_action: bool = False) -> None:
        require_mdp(mdp)
        self.mdp, self.keyed_by_action = mdp, keyed_by_action
        # Where an estimate has its entries.
        self.places: Sequence[Place] = self.pairs if keyed_by_action else range(len(mdp.states))
        self._policy = None if policy is None else read_policy(mdp, policy)
        self._steps: dict[int, _Memory] = {}

    @property
    def policy(self) -> list[Weights]:
        # A first step by a given action needs no policy, so a missing one is an error only here.
        if self._policy is None:
            self._policy = read_policy(self.mdp, None)
        return self._policy

    @cached_property
    def pairs(self) -> list[Place]:
        return [(x, a) for x, choices in enumerate(self.mdp.choices) for a in range(len(choices))]

    def branches(self, callback: Callback, place: Place) -> list[Branch]:
        """Return the branches of a step from a place."""
        if (memory := self._steps.get(id(callback))) is None:
            memory = self._steps[id(callback)] = callback, {}, {}
        _, known, terms = memory
        if place in known:
            return known[place]
        mdp, branches = self.mdp, []
        x = place if isinstance(place, int) else place[0]
        weights: Weights = self.policy[x] if isinstance(place, int) else [(place[1], ONE)]
        for a, weight in weights:
            action, outcomes = mdp.choices[x][a]
            for p, y, reward in outcomes:
                likeness = id(reward), y == x, y == ENDED
                if (term := terms.get(likeness)) is None:
                    names = mdp.states[x], action, mdp.state_at(y)
                    transition = Transition(reward, mdp.discount, y == x, y == ENDED, names)
                    term, is_shared = _term(callback, transition)
                    if is_shared:
                        terms[likeness] = term
                branches.append((p if weight is ONE else weight * p, term, y))
        known[place] = branches
        return branches


def _term(callback: Callback, transition: Transition) -> tuple[Operator | Drawing, bool]:
    """Return what the callback gives, and whether that serves transitions with other names too."""
    term: Operator | Drawing
    if (law := law_drawn(transition.reward.scalar)) is None:
        term = plain = branch(callback, transition)
    else:
        # A step inside this one may meet the same outcome, and it must draw afresh.
        draw = Draw(law)
        transition = transition.paying(draw.value)
        term = Drawing(draw, callback, transition, None)
        try:
            with draw.watched():
                plain = branch(callback, transition)
        except Cut:
            return term, False
        term = term._replace(term=plain)
    # A callback inside the term could still read this transition's names later.
    return term, not transition.names_were_read and plain._takes_no_step
