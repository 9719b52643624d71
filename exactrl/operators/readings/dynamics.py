"""Reading terms on a given MDP and policy."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from exactrl.distributions.draws import Cut, Draw, law_drawn
from exactrl.errors import NoClosedForm
from exactrl.mdp import MDP
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.mdp.policies import PolicyLike, Weights, read_policy
from exactrl.numbers import NOUGHT, ONE, Scalar
from exactrl.operators.interpreter import Field, Reading, T
from exactrl.operators.terms import Callback, Operator, takes_no_step
from exactrl.operators.terms.ties import Ties
from exactrl.operators.terms.transitions import Transition, branch
from exactrl.size_limits import require_within

# The index of a state, `ENDED`, or the indices of a state and one of its actions.
Place = int | tuple[int, int]


class Drawing(NamedTuple):
    """A transition whose reward has an infinite law, and the term that each reward gives."""

    draw: Draw
    term_for: Callable[[Scalar], Operator]
    # The term for the draw itself, unless the callback compares it.
    term: Operator | None


# The probability of a transition, the term that it gives, and the state that it reaches.
Branch = tuple[Scalar, Operator | Drawing, int]
Terms = dict[Hashable, Operator | Drawing]


class Dynamics:
    """An MDP with a policy. It remembers what each callback gave for each transition."""

    def __init__(self, mdp: MDP, policy: PolicyLike = None, keyed_by_action: bool = False) -> None:
        require_mdp(mdp)
        self.mdp, self.keyed_by_action = mdp, keyed_by_action
        self._given = None if policy is None else read_policy(mdp, policy)
        self._memory: dict[int, tuple[Callback, Callable[[Place], list[Branch]]]] = {}

    @cached_property
    def policy(self) -> list[Weights]:
        # A first step by a given action needs no policy, so a missing one is an error only here.
        return self._given or read_policy(self.mdp, None)

    @cached_property
    def pairs(self) -> list[Place]:
        return [(x, a) for x, choices in enumerate(self.mdp.choices) for a in range(len(choices))]

    @cached_property
    def places(self) -> Sequence[Place]:
        """Where an estimate has its entries."""
        return self.pairs if self.keyed_by_action else range(len(self.mdp.states))

    def branches(self, callback: Callback) -> Callable[[Place], list[Branch]]:
        """Return the function that lists the branches of a step from each place."""
        if id(callback) not in self._memory:
            terms: Terms = {}
            known: dict[Place, list[Branch]] = {}

            def listing(place: Place) -> list[Branch]:
                if place not in known:
                    known[place] = self._branches(callback, place, terms)
                return known[place]

            self._memory[id(callback)] = callback, listing
        return self._memory[id(callback)][1]

    def _branches(self, callback: Callback, place: Place, terms: Terms) -> list[Branch]:
        x = place if isinstance(place, int) else place[0]
        weights: Weights = self.policy[x] if isinstance(place, int) else [(place[1], ONE)]
        return [
            (weight * outcome.probability, self._term(callback, x, a, outcome, terms), outcome[1])
            for a, weight in weights
            for outcome in self.mdp.choices[x][a].outcomes
        ]

    def _term(
        self, callback: Callback, x: int, a: int, outcome: Outcome, terms: Terms
    ) -> Operator | Drawing:
        _, y, reward = outcome
        likeness = (id(reward), y == x, y == ENDED)
        if (term := terms.get(likeness)) is not None:
            return term
        mdp = self.mdp
        names = (mdp.states[x], mdp.choices[x][a].action, mdp.state_at(y))
        transitions: list[Transition] = []

        def term_for(paid: Scalar) -> Operator:
            transitions[:] = [Transition(paid, mdp.discount, y == x, y == ENDED, names)]
            return branch(callback, transitions[0])

        if (law := law_drawn(reward)) is None:
            term = plain = term_for(reward)
        else:
            # A step inside this one may meet the same outcome, and it must draw afresh.
            term = Drawing(draw := Draw(law), term_for, None)
            with suppress(Cut):
                with draw.watched():
                    plain = term_for(draw.value)
                term = Drawing(draw, term_for, plain)
            if term.term is None:
                return term
        # A callback inside the term could still read this transition's names later.
        if not transitions[0].names_were_read and takes_no_step(plain):
            terms[likeness] = term
        return term


class ModelReading(Reading[T]):
    """A reading whose places are those of an MDP. After the end, every estimate is zero."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self.open_draws: list[Draw] = []

    def step(self, callback: Callback, follow: Callable[[Operator], Field[T]]) -> Field[T]:
        branches = self.dynamics.branches(callback)
        fields: dict[int, Field[T]] = {}
        results: dict[Place, T] = {}

        def at(place: Place) -> T:
            if place == ENDED:
                return self.constant(NOUGHT)
            if place not in results:
                parts = []
                for probability, term, successor in branches(place):
                    if id(term) not in fields:
                        fields[id(term)] = (
                            self._drawn(term, follow) if isinstance(term, Drawing) else follow(term)
                        )
                    parts.append((probability, fields[id(term)](successor)))
                results[place] = self.mix(parts)
            return results[place]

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

        @cache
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

        return at

    def averaged(self, draw: Draw, x: T) -> T:
        """Return the mixture of x over the values of a draw that it may depend on."""
        raise NoClosedForm(f"no method is known here for the reward {draw.law!r}")

    def has_ended(self, place: Place) -> bool:
        return place == ENDED

    @abstractmethod
    def choose(self, state: int, options: Sequence[T], ties: Ties) -> T:
        """Return the best of a state's options, which are in the order of its actions."""

    def best(self, field: Field[T], ties: Ties) -> Field[T]:
        @cache
        def at(place: Place) -> T:
            if isinstance(place, tuple) or place == ENDED:
                return field(place)
            options = [field((place, a)) for a in range(len(self.dynamics.mdp.choices[place]))]
            return self.choose(place, options, ties) if len(options) > 1 else options[0]

        return at

    def entries(self, field: Field[T], places: Sequence[Place]) -> list[T]:
        return [field(place) for place in places]

    def as_estimate(self, field: Field[T]) -> Field[T]:
        return self.field_of(self.entries(field, self.dynamics.places))

    def field_of(self, entries: Sequence[T]) -> Field[T]:
        """Return the estimate with these entries, in the order of `dynamics.places`."""
        table = dict(zip(self.dynamics.places, entries, strict=True))
        table[ENDED] = self.constant(NOUGHT)

        def at(place: Place) -> T:
            if place in table:
                return table[place]
            if isinstance(place, tuple):
                return table[place[0]]
            weights = self.dynamics.policy[place]
            table[place] = self.mix([(weight, table[place, a]) for a, weight in weights])
            return table[place]

        return at
