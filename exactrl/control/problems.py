"""An MDP as control sees it: an expected reward and a row of P for each state and action."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

from exactrl.linear import apply_row, is_rational, solve
from exactrl.mdp import MDP
from exactrl.mdp.model import require_mdp
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, Scalar

# Pairs of a state and an action are numbered as in `mdp.pairs`.
Plan = list[int]  # The pair that each state takes.
Ties = Sequence[bool]  # Whether each pair is optimal.
Extended = Scalar | float

STOP = -1


@dataclass(frozen=True)
class Problem:
    """State x has the pairs from `starts[x]` to `starts[x + 1]`. `ends` tells which may end."""

    starts: list[int]
    rewards: list[Scalar]
    rows: list[dict[int, Scalar]]
    ends: list[bool]
    gamma: Scalar

    @staticmethod
    def of(mdp: MDP) -> Problem:
        require_mdp(mdp)
        columns = mdp.columns
        pairs = range(len(columns.successors))
        rewards, rows = columns.mean_rewards(pairs), columns.rows(pairs)
        ends = [ENDED in successors for successors in columns.successors]
        return Problem(columns.names.first_pairs, rewards, rows, ends, mdp.discount)

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def options(self) -> list[range]:
        """The pairs of each state."""
        return [range(*span) for span in pairwise(self.starts)]

    @cached_property
    def owners(self) -> list[int]:
        """The state of each pair."""
        return [x for x, pairs in enumerate(self.options) for _ in pairs]

    @cached_property
    def entrances(self) -> list[list[int]]:
        """The pairs that may lead to each state."""
        found: list[list[int]] = [[] for _ in self.options]
        for k, row in enumerate(self.rows):
            for y in row:
                found[y].append(k)
        return found

    def scalars(self) -> Iterable[Scalar]:
        return chain([self.gamma], self.rewards, *map(dict.values, self.rows))

    @cached_property
    def is_rational(self) -> bool:
        return is_rational(self.rows, self.gamma, self.rewards)

    def mapped(self, f: Callable[[Scalar], Scalar]) -> Problem:
        rows = [{y: f(p) for y, p in row.items()} for row in self.rows]
        return Problem(self.starts, list(map(f, self.rewards)), rows, self.ends, f(self.gamma))

    def values(self, plan: Plan) -> Sequence[Scalar]:
        return solve([self.rows[k] for k in plan], self.gamma, [self.rewards[k] for k in plan])

    def backed_up(self, pair: int, values: Sequence[Scalar]) -> Scalar:
        """Return r + gamma P V at one pair."""
        return apply_row(self.rows[pair], self.rewards[pair], self.gamma, values)

    def pruned(self) -> Problem:
        """Return the problem without the steps whose discounted probability is 0 in this case."""
        rows = [{y: p for y, p in row.items() if self.gamma * p} for row in self.rows]
        return replace(self, rows=rows)

    def first_of(self, ties: Ties) -> Plan:
        return [ties.index(True, start) for start in self.starts[:-1]]

    def part(self, pairs: Iterable[int], stops: Collection[int]) -> tuple[Problem, list[int]]:
        """Return the problem of these pairs, and where each of its pairs came from.

        The pairs lead only to each other's states, which keep their order. A state in `stops`
        gets a new first pair, from `STOP`, which ends the episode and pays nothing.
        """
        groups: dict[int, list[int]] = {}
        for k in sorted(pairs):
            x = self.owners[k]
            groups.setdefault(x, [STOP] if x in stops else []).append(k)
        local = {x: place for place, x in enumerate(groups)}
        origins = list(chain.from_iterable(groups.values()))
        part = Problem(
            list(accumulate(map(len, groups.values()), initial=0)),
            [NOUGHT if k == STOP else self.rewards[k] for k in origins],
            [{} if k == STOP else {local[y]: p for y, p in self.rows[k].items()} for k in origins],
            [k == STOP or self.ends[k] for k in origins],
            self.gamma,
        )
        return part, origins
