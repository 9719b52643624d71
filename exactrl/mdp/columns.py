"""How an MDP holds its outcomes: in columns, with an entry for each state and action."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from exactrl.errors import Undefined
from exactrl.mdp.outcomes import ENDED, Choice, Outcome, is_nothing, mean_of, where
from exactrl.numbers import NOUGHT, Scalar

# The probability of each next state. What it lacks of 1 is that of ending the episode.
Row = dict[int, Scalar]
# The index of each action that a state may take, with its probability.
Weights = list[tuple[int, Scalar]]


@dataclass(frozen=True)
class Names:
    """The user's states, and the actions of each. Their pairs are numbered in that order."""

    states: tuple[Hashable, ...]
    actions: list[tuple[Hashable, ...]]

    @cached_property
    def first_pairs(self) -> list[int]:
        """The first pair of each state, and then the number of pairs."""
        return list(accumulate(map(len, self.actions), initial=0))

    @cached_property
    def pairs(self) -> tuple[tuple[Hashable, Hashable], ...]:
        named = zip(self.states, self.actions, strict=True)
        return tuple([(state, action) for state, actions in named for action in actions])

    @cached_property
    def pair_places(self) -> dict[Hashable, int]:
        return dict(zip(self.pairs, range(len(self.pairs)), strict=True))

    def where(self, pair: int) -> str:
        x = bisect_right(self.first_pairs, pair) - 1
        return where(self.states[x], self.actions[x][pair - self.first_pairs[x]])


@dataclass(frozen=True, eq=False)
class Columns:
    """Outcome i of pair k is (`probabilities[k][i]`, `successors[k][i]`, `rewards[k][i]`).

    A number that a model repeats is one object. There is no object for an outcome until
    `choices` is asked for, because making those takes longer than most solves.
    """

    names: Names
    probabilities: list[tuple[Scalar, ...]]
    successors: list[tuple[int, ...]]
    rewards: list[tuple[Scalar, ...]]
    has_draws: bool

    @cached_property
    def choices(self) -> tuple[tuple[Choice, ...], ...]:
        columns = zip(self.probabilities, self.successors, self.rewards, strict=True)
        outcomes = [tuple(map(Outcome, *pair)) for pair in columns]
        spans = zip(self.names.actions, pairwise(self.names.first_pairs), strict=True)
        return tuple([tuple(map(Choice, actions, outcomes[a:b])) for actions, (a, b) in spans])

    def rows(self, pairs: Sequence[int]) -> list[Row]:
        """Return the row of P for each pair. This loop is hot: even a keyword for zip shows."""
        rows = []
        for k in pairs:
            successors, probabilities = self.successors[k], self.probabilities[k]
            if len(successors) == 1:
                row = {successors[0]: probabilities[0]}
            elif len(row := dict(zip(successors, probabilities))) < len(successors):  # noqa: B905
                row = {}
                _add(row, successors, probabilities)
            if ENDED in row:
                del row[ENDED]
            rows.append(row)
        return rows

    def finite_rewards(self, pair: int) -> tuple[Scalar, ...]:
        """Return a pair's rewards, with its mean in place of each infinite law."""
        try:
            return tuple(map(mean_of, self.rewards[pair]))
        except Undefined as error:
            raise error.at(self.names.where(pair)) from None

    def mean_rewards(self, pairs: Sequence[int]) -> list[Scalar]:
        paid = map(self.finite_rewards if self.has_draws else self.rewards.__getitem__, pairs)
        return list(map(_mean, map(self.probabilities.__getitem__, pairs), paid))

    def pays_nothing(self, pair: int) -> bool:
        """Return whether the reward is surely 0, and not just on average."""
        outcomes = zip(self.probabilities[pair], self.rewards[pair], strict=True)
        return all(is_nothing(reward) or not p for p, reward in outcomes)

    def under(self, policy: Sequence[Weights], paid: bool) -> tuple[list[Row], list[Scalar]]:
        """Return each state's row and mean reward. Unless they are `paid`, the rewards are 0."""
        firsts = zip(self.names.first_pairs[:-1], policy, strict=True)
        pairs = [first + action for first, weights in firsts for action, _ in weights]
        rows = self.rows(pairs)
        rewards: list[Scalar] = self.mean_rewards(pairs) if paid else [NOUGHT] * len(pairs)
        return (rows, rewards) if len(pairs) == len(policy) else _mixed(policy, rows, rewards)


def _mixed(
    policy: Sequence[Weights], rows: list[Row], rewards: list[Scalar]
) -> tuple[list[Row], list[Scalar]]:
    """Average over each state's actions, given the rows and rewards of those that it may take."""
    mixed_rows, mixed_rewards = [], []
    spans = pairwise(accumulate(map(len, policy), initial=0))
    for weights, (a, b) in zip(policy, spans, strict=True):
        chances = [chance for _, chance in weights]
        mixed = rows[a]
        if len(chances) > 1:
            mixed = {}
            for chance, row in zip(chances, rows[a:b], strict=True):
                _add(mixed, list(row), [chance * p for p in row.values()])
        mixed_rows.append(mixed)
        mixed_rewards.append(_mean(chances, rewards[a:b]))
    return mixed_rows, mixed_rewards


def _add(row: Row, successors: Sequence[int], probabilities: Sequence[Scalar]) -> None:
    for y, p in zip(successors, probabilities, strict=True):
        row[y] = row[y] + p if y in row else p


def _mean(probabilities: Sequence[Scalar], values: Sequence[Scalar]) -> Scalar:
    """The probabilities sum to 1, so a value that does not vary needs no arithmetic."""
    first = values[0]
    for value in values:
        if value is not first:
            terms = zip(probabilities, values, strict=True)
            return sum([p * (x - first) for p, x in terms if x is not first], first)
    return first
