"""Finite Markov decision processes."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from exactrl.distributions.draws import law_drawn
from exactrl.errors import ModelError, UnknownKey
from exactrl.mdp.columns import Columns, Row, Weights
from exactrl.mdp.equality import Named, same_outcomes
from exactrl.mdp.outcomes import ENDED, Choice, Outcome, numbers_of, place_among
from exactrl.mdp.reading import read_columns
from exactrl.numbers import (
    NOUGHT,
    HoldsNumbers,
    NumberLike,
    Reader,
    Result,
    Scalar,
    Table,
    fingerprint,
    is_constant,
    listed,
    publish,
    quoted,
    read_probabilities,
    read_within,
    report_escape,
    report_hash,
    show,
    vanishes,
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
        self._places = dict(zip(transitions, range(len(transitions)), strict=True))
        self._discount = read_within(gamma, "gamma", read)
        self._columns = read_columns(transitions, self._places, read)
        self._names = self._columns.names
        self._states = self._names.states
        self._start = self._read_start(start, read)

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
        return self._names.pairs

    @property
    def gamma(self) -> Result:
        return publish(self._discount)

    @property
    def start(self) -> Table:
        """The probability of starting in each state."""
        return Table(self._places, self._start)

    def actions(self, state: Hashable) -> tuple[Any, ...]:
        return self._names.actions[self.place(state)]

    def outcomes(
        self, state: Hashable, action: Hashable = _ONLY
    ) -> list[tuple[Result, Any, Result]]:
        """Return (probability, next state, reward).

        A reward with a finite law has a triple for each value. An infinite law is given whole.
        """
        place = self.place(state)
        if action is _ONLY and len(self._names.actions[place]) > 1:
            raise ModelError(f"state {quoted(state)} has a choice of actions; name one")
        outcomes = self._named(place, 0 if action is _ONLY else self.action_place(place, action))
        if not all(is_constant(x) for p, _, r in outcomes for x in (p, *numbers_of(r))):
            report_escape("a list of outcomes that may merge or vanish")
        return [(publish(p), y, law_drawn(r) or publish(r, factored=False)) for p, y, r in outcomes]

    def _named(self, place: int, action: int) -> Named:
        k, columns = self._names.first_pairs[place] + action, self._columns
        states = map(self.state_at, columns.successors[k])
        return list(zip(columns.probabilities[k], states, columns.rewards[k], strict=True))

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
    def columns(self) -> Columns:
        return self._columns

    @property
    def choices(self) -> tuple[tuple[Choice, ...], ...]:
        return self._columns.choices

    @property
    def has_draws(self) -> bool:
        """Whether some reward has an infinite law."""
        return self._columns.has_draws

    def mean_outcomes(self, place: int, action: int) -> Sequence[Outcome]:
        """Return an action's outcomes, with its mean in place of each infinite law."""
        k, columns = self._names.first_pairs[place] + action, self._columns
        rewards = columns.finite_rewards(k)
        return list(map(Outcome, columns.probabilities[k], columns.successors[k], rewards))

    def steps_under(self, policy: list[Weights], paid: bool) -> tuple[list[Row], list[Scalar]]:
        """Return each state's row of P and mean reward. It reads only the actions taken."""
        return self._columns.under(policy, paid)

    def place(self, state: Hashable, role: str = "the state") -> int:
        return place_among(self._places, state, role)

    def action_place(self, place: int, action: Hashable) -> int:
        state = self._states[place]
        try:
            return self._names.pair_places[state, action] - self._names.first_pairs[place]
        except (KeyError, TypeError):
            known = listed(self.actions(state), quoted, "actions")
            raise UnknownKey(
                f"state {quoted(state)} has no action {quoted(action)}; its actions are {known}"
            ) from None

    def state_at(self, place: int) -> Any:
        return None if place == ENDED else self._states[place]

    def by_state(self, entries: Sequence[Any]) -> Table:
        return Table(self._places, entries)

    def by_action(self, entries: Sequence[Any]) -> Table:
        """Key the entries by (state, action), in the order of the states and of their actions."""
        return Table(self._names.pair_places, entries)

    def scalars(self) -> Iterator[Scalar]:
        yield self._discount
        yield from self._start
        yield from chain.from_iterable(self._columns.probabilities)
        rewards = chain.from_iterable(self._columns.rewards)
        yield from chain.from_iterable(map(numbers_of, rewards)) if self.has_draws else rewards

    def mapped(self, function: Callable[[Scalar], Scalar]) -> MDP:
        def paid(reward: Scalar) -> Any:
            return law.mapped(function) if (law := law_drawn(reward)) else function(reward)

        table = {
            state: {
                action: [(function(p), self.state_at(y), paid(r)) for p, y, r in outcomes]
                for action, outcomes in choices
            }
            for state, choices in zip(self._states, self.choices, strict=True)
        }
        start = dict(zip(self._states, map(function, self._start), strict=True))
        return MDP(table, function(self._discount), start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MDP):
            return NotImplemented
        return (
            self._discount == other._discount
            and self.start == other.start
            and self._names.pair_places.keys() == other._names.pair_places.keys()
            and all(same_outcomes(self._of_pair(*k), other._of_pair(*k)) for k in self.pairs)
        )

    def _of_pair(self, state: Hashable, action: Hashable) -> Named:
        place = self.place(state)
        return self._named(place, self.action_place(place, action))

    def __hash__(self) -> int:
        report_hash(self.scalars())
        return hash((frozenset(self.pairs), fingerprint(self._discount)))

    def __repr__(self) -> str:
        def outcome_text(outcome: Outcome) -> str:
            p, successor, reward = outcome
            paid = law_drawn(reward) or show(reward)
            return f"({show(p)}, {quoted(self.state_at(successor))}, {paid})"

        def state_text(place: int) -> str:
            lists = {a: f"[{', '.join(map(outcome_text, o))}]" for a, o in self.choices[place]}
            actions = ", ".join(f"{quoted(action)}: {text}" for action, text in lists.items())
            body = lists[None] if list(lists) == [None] else f"{{{actions}}}"
            return f"{quoted(self._states[place])}: {body}"

        starts = [x for x, p in zip(self._states, self._start, strict=True) if not vanishes(p)]
        law = Table({x: self._places[x] for x in starts}, self._start)
        start = quoted(starts[0]) if len(starts) == 1 else repr(law)
        settings = f"gamma={show(self._discount)}, start={start}"
        size = sum(map(len, self._columns.successors))
        if size <= _MOST_OUTCOMES_SHOWN:
            text = ", ".join(map(state_text, range(len(self._states))))
            if len(text) <= _MOST_CHARACTERS_SHOWN:
                return f"MDP({{{text}}}, {settings})"
        return f"<MDP of {len(self._states):,} states and {size:,} outcomes, {settings}>"


def require_mdp(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ModelError(f"the first argument must be an MDP, not {quoted(mdp)}")
