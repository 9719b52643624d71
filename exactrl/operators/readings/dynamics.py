"""Reading terms on a given MDP and policy."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from exactrl.distributions.draws import Cut, Draw, law_drawn
from exactrl.errors import ModelError, NoClosedForm
from exactrl.mdp import MDP
from exactrl.mdp.columns import Weights
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.numbers import NOUGHT, ONE, Scalar
from exactrl.operators.interpreter import Field, Reading, T, interpret, remembered
from exactrl.operators.terms import Affine, Callback, Operator
from exactrl.operators.terms.ties import Ties
from exactrl.operators.terms.transitions import Transition, branch
from exactrl.size_limits import require_within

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


class ModelReading(Reading[T]):
    """A reading whose places are those of an MDP. After the end, every estimate is zero."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self.open_draws: list[Draw] = []

    def step(self, callback: Callback, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        fields: dict[int, Field[T]] = {}
        results: dict[Place, T] = {}

        def at(place: Place) -> T:
            if place in results:
                return results[place]
            if place == ENDED:
                return self.constant(NOUGHT)
            parts = []
            for probability, term, successor in self.dynamics.branches(callback, place):
                # Most terms are shifts of one other, which is then interpreted only once.
                inner = term.inner if type(term) is Affine else term
                if (field := fields.get(id(inner))) is None:
                    field = fields[id(inner)] = (
                        self._drawn(inner, follow) if isinstance(inner, Drawing) else follow(inner)
                    )
                x = field(successor)
                if type(term) is Affine:
                    x = self.affine(term.shift, term.scale, x)
                parts.append((probability, x))
            result = results[place] = self.mix(parts)
            return result

        return at

    def _drawn(self, drawing: Drawing, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        """Read the term with the reward as a symbol, on each side of what it is compared with."""

        def given(reward: Draw | Scalar, place: Place) -> T:
            if not isinstance(reward, Draw):
                return follow(drawing.term_for(reward))(place)
            term = drawing.term if reward is drawing.draw else None
            self.open_draws.append(reward)
            try:
                with reward.watched():
                    x = follow(drawing.term_for(reward.value) if term is None else term)(place)
            finally:
                self.open_draws.pop()
            return self.averaged(reward, x)

        def at(place: Place) -> T:
            parts = []
            waiting: list[tuple[Scalar, Draw | Scalar]] = [(ONE, drawing.draw)]
            for chance, reward in waiting:
                try:
                    parts.append((chance, given(reward, place)))
                except Cut as cut:
                    if cut.draw is not reward:
                        raise
                    waiting += cut.draw.split(cut.threshold)
                    require_within("cases", len(waiting) // 2, "a step that compares its reward")
            return parts[0][1] if len(parts) == 1 else self.mix(parts)

        return remembered(at)

    def averaged(self, draw: Draw, x: T) -> T:
        """Return the mixture of x over the values of a draw that it may depend on."""
        raise NoClosedForm(f"no method is known here for the reward {draw.law!r}")

    def has_ended(self, place: Place) -> bool:
        return place == ENDED

    @abstractmethod
    def choose(self, state: int, options: Sequence[T], ties: Ties) -> T:
        """Return the best of a state's options, which are in the order of its actions."""

    def best(self, field: Field[T], ties: Ties) -> Field[T]:
        def at(place: Place) -> T:
            if isinstance(place, tuple) or place == ENDED:
                return field(place)
            options = [field((place, a)) for a in range(len(self.dynamics.mdp.choices[place]))]
            return self.choose(place, options, ties) if len(options) > 1 else options[0]

        return remembered(at)

    def entries(self, field: Field[T], places: Sequence[Place]) -> list[T]:
        return list(map(field, places))

    def applied(
        self, term: Operator, estimate: Sequence[T], places: Sequence[Place] | None = None
    ) -> list[T]:
        """Return the term's result on an estimate, by default at the estimate's own places."""
        try:
            field = interpret(term, self, self.field_of(estimate))
            return self.entries(field, places or self.dynamics.places)
        except RecursionError:
            raise ModelError(
                "the operator is nested too deeply; does a step return itself?"
            ) from None

    def as_estimate(self, field: Field[T]) -> Field[T]:
        return self.field_of(self.entries(field, self.dynamics.places))

    def field_of(self, entries: Sequence[T]) -> Field[T]:
        """Return the estimate with these entries, in the order of `dynamics.places`."""
        table = dict(zip(self.dynamics.places, entries, strict=True))

        def at(place: Place) -> T:
            if place in table:
                return table[place]
            if isinstance(place, tuple):
                return table[place[0]]
            if place == ENDED:
                table[place] = self.constant(NOUGHT)
            else:
                weights = self.dynamics.policy[place]
                table[place] = self.mix([(weight, table[place, a]) for a, weight in weights])
            return table[place]

        return at
