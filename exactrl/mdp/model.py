"""Finite Markov decision processes."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from exactrl.distributions.draws import law_drawn
from exactrl.distributions.infinite import law_of, terms_of
from exactrl.distributions.infinite.shapes import POINT
from exactrl.distributions.infinite.terms import image, term
from exactrl.distributions.mixtures import Explicit
from exactrl.errors import ModelError, UnknownKey
from exactrl.mdp.outcomes import ENDED, Choice, Outcome, averaged, numbers_of, read_choices
from exactrl.numbers import (
    NOUGHT,
    ONE,
    HoldsNumbers,
    NumberLike,
    Reader,
    Result,
    Scalar,
    Table,
    fingerprint,
    form,
    is_constant,
    listed,
    publish,
    quoted,
    read_probabilities,
    read_within,
    report_escape,
    report_hash,
    show,
    total,
    vanishes,
    wants_exact,
)

_ONLY: Any = object()
_MOST_OUTCOMES_SHOWN, _MOST_CHARACTERS_SHOWN = 40, 1200


class MDP(HoldsNumbers):
    """A finite MDP, from {state: {action: [(probability, next state, reward), ...]}}.

    A next state of None ends the episode. A reward may be a law, finite or not. A state with
    no choice takes a list in place of the dict; its one action is named None. `start` is a state
    or {state: probability}, and by default the first state.

    Examples:
        >>> mdp = MDP({"x": [("1/2", "x", 1), ("1/2", None, 0)]}, gamma=0.9)
        >>> mdp
        MDP({'x': [(1/2, 'x', 1), (1/2, None, 0)]}, gamma=9/10, start='x')
    """

    _holds_only_input = True

    def __init__(
        self, transitions: Mapping[Any, Any], gamma: NumberLike, start: Any = None
    ) -> None:
        if not isinstance(transitions, Mapping) or not transitions:
            raise ModelError(
                f"an MDP needs a dict of one or more states, not {quoted(transitions)}"
            )
        if None in transitions:
            raise ModelError("None ends an episode, so it cannot name a state")
        read = Reader(transitions, gamma, start)
        self._states = tuple(transitions)
        self._places = {state: place for place, state in enumerate(self._states)}
        self._discount = read_within(gamma, "gamma", read)
        self._choices = tuple(
            read_choices(*entry, self.place, read) for entry in transitions.items()
        )
        self._start = self._read_start(start, read)
        self._has_draws = bool(read.draws)

    def _read_start(self, start: Any, read: Reader) -> tuple[Scalar, ...]:
        states, given = [self._states[0] if start is None else start], [1]
        if isinstance(start, Mapping):
            states, given = list(start), list(start.values())
        weights: list[Scalar] = [NOUGHT] * len(self._states)
        for state, p in zip(states, read_probabilities(given, "start", read), strict=True):
            weights[self.place(state, "the start state")] = p
        return tuple(weights)

    @property
    def states(self) -> tuple[Any, ...]:
        return self._states

    @property
    def pairs(self) -> tuple[tuple[Any, Any], ...]:
        """Every (state, action)."""
        return tuple(self._pair_places)

    @property
    def gamma(self) -> Result:
        return publish(self._discount)

    @property
    def start(self) -> Table:
        """The probability of starting in each state."""
        return Table(self._places, self._start)

    def actions(self, state: Hashable) -> tuple[Any, ...]:
        return tuple(choice.action for choice in self._choices[self.place(state)])

    def outcomes(
        self, state: Hashable, action: Hashable = _ONLY
    ) -> list[tuple[Result, Any, Result]]:
        """Return (probability, next state, reward).

        A reward with a finite law has a triple for each value. An infinite law is given whole.
        """
        place = self.place(state)
        if action is _ONLY and len(self._choices[place]) > 1:
            raise ModelError(f"state {quoted(state)} has a choice of actions; name one")
        choice = self._choices[place][0 if action is _ONLY else self.action_place(place, action)]
        if not all(map(is_constant, _scalars(choice))):
            report_escape("a list of outcomes that may merge or vanish")
        return [
            (publish(p), self.state_at(y), law_drawn(r) or publish(r, factored=False))
            for p, y, r in choice.outcomes
        ]

    def with_gamma(self, gamma: NumberLike) -> MDP:
        """Return the same MDP with another discount."""
        result = copy.copy(self)
        result._discount = read_within(gamma, "gamma", Reader(self))
        return result

    # The indexed form, for the algorithms.

    @property
    def discount(self) -> Scalar:
        return self._discount

    @property
    def start_weights(self) -> tuple[Scalar, ...]:
        return self._start

    @property
    def choices(self) -> tuple[tuple[Choice, ...], ...]:
        return self._choices

    @property
    def has_draws(self) -> bool:
        """Whether some reward has an infinite law."""
        return self._has_draws

    def mean_outcomes(self, place: int, action: int) -> Sequence[Outcome]:
        """Return an action's outcomes, with its mean in place of each infinite law."""
        name, outcomes = self._choices[place][action]
        return averaged(outcomes, self._states[place], name) if self._has_draws else outcomes

    def place(self, state: Hashable, role: str = "the state") -> int:
        try:
            return self._places[state]
        except (KeyError, TypeError):
            known = listed(self._states, quoted, "states")
            raise UnknownKey(f"{role} {quoted(state)} is unknown; the states are {known}") from None

    def action_place(self, place: int, action: Hashable) -> int:
        state = self._states[place]
        try:
            return self._pair_places[state, action] - self._first_pairs[place]
        except (KeyError, TypeError):
            known = listed(self.actions(state), quoted, "actions")
            raise UnknownKey(
                f"state {quoted(state)} has no action {quoted(action)}; its actions are {known}"
            ) from None

    def state_at(self, place: int) -> Any:
        return None if place == ENDED else self._states[place]

    @cached_property
    def _pair_places(self) -> dict[Any, int]:
        pairs = (
            (state, choice.action)
            for state, choices in zip(self._states, self._choices, strict=True)
            for choice in choices
        )
        return {pair: place for place, pair in enumerate(pairs)}

    @cached_property
    def _first_pairs(self) -> list[int]:
        return list(accumulate(map(len, self._choices), initial=0))

    def by_state(self, entries: Sequence[Any]) -> Table:
        return Table(self._places, entries)

    def by_action(self, entries: Sequence[Any]) -> Table:
        """Key the entries by (state, action), in the order of the states and of their actions."""
        return Table(self._pair_places, entries)

    def scalars(self) -> Iterator[Scalar]:
        yield self._discount
        yield from self._start
        for choices in self._choices:
            for choice in choices:
                yield from _scalars(choice)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> MDP:
        def paid(reward: Scalar) -> Any:
            return law.mapped(function) if (law := law_drawn(reward)) else function(reward)

        table = {
            state: {
                action: [(function(p), self.state_at(y), paid(r)) for p, y, r in outcomes]
                for action, outcomes in choices
            }
            for state, choices in zip(self._states, self._choices, strict=True)
        }
        start = dict(zip(self._states, map(function, self._start), strict=True))
        return MDP(table, function(self._discount), start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MDP):
            return NotImplemented
        return (
            self._discount == other._discount
            and self.start == other.start
            and self._pair_places.keys() == other._pair_places.keys()
            and all(self._agrees_with(other, *pair) for pair in self._pair_places)
        )

    def _agrees_with(self, other: MDP, state: Hashable, action: Hashable) -> bool:
        if self._written(state, action) == other._written(state, action):
            return True
        return self._joint_law(state, action) == other._joint_law(state, action)

    def _outcomes_of(self, state: Hashable, action: Hashable) -> tuple[Outcome, ...]:
        place = self.place(state)
        return self._choices[place][self.action_place(place, action)].outcomes

    def _written(self, state: Hashable, action: Hashable) -> set[Hashable]:
        """Return the outcomes in a form that can be matched without comparing numbers."""
        outcomes = self._outcomes_of(state, action)
        return {(form(p), self.state_at(y), form(r)) for p, y, r in outcomes}

    def _joint_law(self, state: Hashable, action: Hashable) -> dict[Hashable, Explicit]:
        """Return the masses of the rewards for each next state."""
        groups: dict[int, list[Outcome]] = {}
        for outcome in self._outcomes_of(state, action):
            groups.setdefault(outcome.successor, []).append(outcome)
        # Where cases are told apart, a next state whose probability is zero is not there.
        return {
            self.state_at(y): _rewards(group)
            for y, group in groups.items()
            if not wants_exact() or total([outcome.probability for outcome in group])
        }

    def __hash__(self) -> int:
        report_hash(self.scalars())
        return hash((frozenset(self._pair_places), fingerprint(self._discount)))

    def __repr__(self) -> str:
        def outcome_text(outcome: Outcome) -> str:
            p, successor, reward = outcome
            paid = law_drawn(reward) or show(reward)
            return f"({show(p)}, {quoted(self.state_at(successor))}, {paid})"

        def state_text(place: int) -> str:
            lists = {a: f"[{', '.join(map(outcome_text, o))}]" for a, o in self._choices[place]}
            actions = ", ".join(f"{quoted(action)}: {text}" for action, text in lists.items())
            body = lists[None] if list(lists) == [None] else f"{{{actions}}}"
            return f"{quoted(self._states[place])}: {body}"

        starts = [x for x, p in zip(self._states, self._start, strict=True) if not vanishes(p)]
        law = Table({x: self._places[x] for x in starts}, self._start)
        start = quoted(starts[0]) if len(starts) == 1 else repr(law)
        settings = f"gamma={show(self._discount)}, start={start}"
        size = sum(len(choice.outcomes) for choices in self._choices for choice in choices)
        if size <= _MOST_OUTCOMES_SHOWN:
            text = ", ".join(map(state_text, range(len(self._states))))
            if len(text) <= _MOST_CHARACTERS_SHOWN:
                return f"MDP({{{text}}}, {settings})"
        return f"<MDP of {len(self._states):,} states and {size:,} outcomes, {settings}>"


def _scalars(choice: Choice) -> Iterator[Scalar]:
    for probability, _, reward in choice.outcomes:
        yield probability
        yield from numbers_of(reward)


def _rewards(outcomes: list[Outcome]) -> Explicit:
    parts = []
    for p, _, reward in outcomes:
        law = law_drawn(reward)
        parts += image(terms_of(law), NOUGHT, ONE, p) if law else [term(POINT, [reward], [p])]
    return law_of(parts)


def require_mdp(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ModelError(f"the first argument must be an MDP, not {quoted(mdp)}")
