"""The branches of a step on a given MDP and policy."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from exactrl.distributions.draws import Cut, Draw, law_drawn
from exactrl.distributions.finite.masses import Move, WholeMoves, in_integers
from exactrl.mdp import MDP
from exactrl.mdp.columns import Weights
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.numbers import NOUGHT, ONE, Formula, Scalar, current_observer
from exactrl.numbers.memory import FORGETTERS
from exactrl.operators.terms import Affine, Callback, Operator
from exactrl.operators.terms.transitions import PURE, Transition, branch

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


class Branches:
    """The branches of a step from one place. Each moves the result of a term at a next state.

    Most terms are shifts of one other, and with the shift set apart that is interpreted once.
    """

    def __init__(self, moves: list[Move], targets: list[tuple[Operator | Drawing, int]]) -> None:
        self.moves, self.targets = moves, targets

    @cached_property
    def whole_moves(self) -> WholeMoves | None:
        return in_integers(self.moves)


class _Outcomes:
    """What one callback gives on one MDP, whatever the policy."""

    def __init__(self, callback: Callback) -> None:
        self._callback = callback
        self._branches: dict[tuple[int, int], Branches] = {}
        self._shared_terms: dict[Hashable, Operator | Drawing] = {}

    def after(self, mdp: MDP, x: int, a: int) -> Branches:
        if (branches := self._branches.get((x, a))) is not None:
            return branches
        (action, outcomes), branches = mdp.choices[x][a], Branches([], [])
        for p, y, reward in outcomes:
            likeness = id(reward), y == x, y == ENDED
            if (term := self._shared_terms.get(likeness)) is None:
                names = mdp.states[x], action, mdp.state_at(y)
                transition = Transition(reward, mdp.discount, y == x, y == ENDED, names)
                term, is_shared = _term(self._callback, transition)
                if is_shared:
                    self._shared_terms[likeness] = term
            if type(term) is Affine:
                branches.moves.append((p, term.shift, term.scale))
                branches.targets.append((term.inner, y))
            else:
                branches.moves.append((p, NOUGHT, ONE))
                branches.targets.append((term, y))
        self._branches[x, a] = branches
        return branches


# By the id of each living MDP, what the pure callbacks give on it; or None if that is not kept.
_KEPT: dict[int, dict[int, _Outcomes] | None] = {}
FORGETTERS.append(_KEPT.clear)


def _outcomes(callback: Callback, mdp: MDP) -> _Outcomes:
    """A user's callback may read what its owner later changes, so it is always asked afresh."""
    if id(callback) not in PURE or current_observer():
        return _Outcomes(callback)
    if id(mdp) not in _KEPT:
        # What a callback makes of a formula may depend on the case that is being worked out.
        is_rational = not mdp.has_draws and Formula not in map(type, mdp.scalars())
        _KEPT[id(mdp)] = {} if is_rational else None
        weakref.finalize(mdp, _KEPT.pop, id(mdp), None)
    if (kept := _KEPT[id(mdp)]) is None:
        return _Outcomes(callback)
    if id(callback) not in kept:
        kept[id(callback)] = _Outcomes(callback)
    return kept[id(callback)]


class Dynamics:
    """An MDP with a policy, for one call of the library. It remembers the branches of each step."""

    def __init__(self, mdp: MDP, policy: PolicyLike = None, keyed_by_action: bool = False) -> None:
        require_mdp(mdp)
        self.mdp, self.keyed_by_action = mdp, keyed_by_action
        # Where an estimate has its entries.
        self.places: Sequence[Place] = self.pairs if keyed_by_action else range(len(mdp.states))
        self._policy = None if policy is None else read_policy(mdp, policy)
        # By the id of a callback, which its outcomes keep from being used again.
        self._steps: dict[int, tuple[_Outcomes, dict[Place, Branches]]] = {}

    @property
    def policy(self) -> list[Weights]:
        # A first step by a given action needs no policy, so a missing one is an error only here.
        if self._policy is None:
            self._policy = read_policy(self.mdp, None)
        return self._policy

    @cached_property
    def pairs(self) -> list[Place]:
        return [(x, a) for x, choices in enumerate(self.mdp.choices) for a in range(len(choices))]

    def branches(self, callback: Callback, place: Place) -> Branches:
        """Return the branches of a step from a place."""
        if (memory := self._steps.get(id(callback))) is None:
            memory = self._steps[id(callback)] = _outcomes(callback, self.mdp), {}
        outcomes, known = memory
        if place in known:
            return known[place]
        if isinstance(place, tuple):
            return outcomes.after(self.mdp, *place)
        weights = self.policy[place]
        if len(weights) == 1 and weights[0][1] is ONE:
            branches = outcomes.after(self.mdp, place, weights[0][0])
        else:
            branches = Branches([], [])
            for a, weight in weights:
                own = outcomes.after(self.mdp, place, a)
                branches.moves += [(weight * p, shift, scale) for p, shift, scale in own.moves]
                branches.targets += own.targets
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
