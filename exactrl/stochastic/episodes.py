"""Running many episodes side by side, and adding up their rewards exactly."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.linear import components, solve
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, power, vanishes
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.returns.process import chances_among
from exactrl.size_limits import require_within
from exactrl.stochastic.draws import Draws
from exactrl.stochastic.outcomes import Variable
from exactrl.stochastic.transitions import Transitions, reachable, successors

_LONG_EPISODE = 2000
_LATE_STEPS = 256
# A block's sums should fit in so many bits, which leaves room in a machine integer.
_BLOCK_BITS = 56
# The bits of the 100 digits that count as one atom, and those that a symbolic term counts for.
_ATOM_BITS, _TERM_BITS = 332, 128


class Batch(NamedTuple):
    """Episodes that stopped at about one time, so that their returns share a denominator."""

    episodes: Array
    earned: Variable
    is_cut_short: bool


class Episodes:
    """The episodes from a start law. One is over once it can earn nothing more."""

    def __init__(
        self, transitions: Transitions, start: Sequence[tuple[int, Scalar]], gamma: Scalar
    ) -> None:
        self.gamma = gamma
        graph = [successors(transitions, [x]) for x in range(len(transitions))]
        earning: set[int] = set()
        for members in components(graph):
            if any(y in earning or not vanishes(r) for x in members for _, y, r in transitions[x]):
                earning.update(members)
        self.states = [x for x in reachable(transitions, dict(start)) if x in earning]
        numbers = {x: number for number, x in enumerate(self.states)}

        def renumbered(outcomes: Iterable[Outcome]) -> list[Outcome]:
            return [Outcome(p, numbers.get(y, ENDED), r) for p, y, r in outcomes]

        self.transitions = [renumbered(transitions[x]) for x in self.states]
        self.start = renumbered(Outcome(p, x, NOUGHT) for x, p in start)

    def trap(self) -> int | None:
        """Return a state from which no episode is ever over, if there is one."""
        graph = [successors(self.transitions, [x]) for x in range(len(self.states))]
        for members in components(graph):
            if {y for x in members for _, y, _ in self.transitions[x]} <= set(members):
                return self.states[members[0]]
        return None

    def run(self, episodes: int, seed: int, horizon: int | None) -> list[Batch]:
        """Run the episodes to their ends, or to the horizon."""
        laws = [*self.transitions, self.start]
        if horizon is not None and all(y != ENDED for law in laws for _, y, _ in law):
            self._require_room(episodes, horizon)
        draw = Draws([[p for p, _, _ in law] for law in laws], seed)
        following = np.array([y for law in laws for _, y, _ in law], np.int64)
        rewards = Column.of([r for law in laws for _, _, r in law])  # The last is the start's 0.
        at = following[draw(np.full(episodes, len(laws) - 1, np.int64))]
        running = np.arange(episodes)
        totals, batches = _Totals(episodes, self.gamma), []
        # A block of steps is added up in machine integers, and only then joins the long totals.
        length = self._block_length(rewards)
        discounted = [rewards.affine(NOUGHT, self.gamma**j) for j in range(length)]
        for time in count(0, length):
            if (is_over := at == ENDED).any():
                batches.append(Batch(running[is_over], totals.removed(is_over), False))
                at, running = at[~is_over], running[~is_over]
            if not len(at):
                break
            if horizon is not None and time >= horizon:
                batches.append(Batch(running, totals.removed(at != ENDED), True))
                break
            if horizon is None:
                self._require_short_episodes(time, length, at)
            self._require_room(len(at), time)
            block = _zeros(len(at))
            for step in discounted[: length if horizon is None else horizon - time]:
                live = (at != ENDED).nonzero()[0]
                if not len(live):
                    break
                drawn = np.full(len(at), -1)
                drawn[live] = draw(at[live])
                at[live] = following[drawn[live]]
                block += step.take(drawn)
            totals.add(block, time)
        return batches

    @property
    def _bits_per_step(self) -> int:
        """How much longer each step makes a return."""
        return int(self.gamma.q - 1).bit_length() if isinstance(self.gamma, fmpq) else _TERM_BITS

    def _require_room(self, episodes: int, steps: int) -> None:
        size = episodes * steps * self._bits_per_step // _ATOM_BITS
        require_within("atoms", size, "a sample, at one atom for each 100 digits of a return,")

    def _block_length(self, rewards: Column) -> int:
        if rewards.bound is None or not isinstance(self.gamma, fmpq):
            return 1
        room = _BLOCK_BITS - rewards.bound.bit_length()
        return max(room // max(self._bits_per_step, 1), 4)

    def _require_short_episodes(self, time: int, length: int, at: Array) -> None:
        """Once episodes run long, solve for how long they will, so as to refuse them early."""
        require_within("steps", time + 1, "an episode")
        if time < _LONG_EPISODE <= time + length:
            local = {x: x for x in range(len(self.states))}
            rows = [chances_among(outcomes, local) for outcomes in self.transitions]
            means = solve(rows, ONE, [ONE] * len(rows))
            longest = max(floor(means[x]) for x in set(at.tolist()))
            require_within("steps", time + longest, "on average, an episode that is still running")


class _Totals:
    """What the running episodes have earned. The latest steps are kept apart, in short numbers."""

    def __init__(self, episodes: int, gamma: Scalar) -> None:
        self._gamma, self._since = gamma, 0
        self._early = self._late = _zeros(episodes)

    def add(self, earned: Column, time: int) -> None:
        """Add what was earned from a time on, as it is worth at that time."""
        if time - self._since >= _LATE_STEPS:
            self._early, self._late, self._since = self._sum(slice(None)), earned, time
        else:
            self._late += earned.affine(NOUGHT, power(self._gamma, fmpq(time - self._since)))

    def _sum(self, episodes: Array | slice) -> Column:
        late = self._late.take(episodes)
        if not self._since:
            return late
        discount = power(self._gamma, fmpq(self._since))
        return self._early.take(episodes) + late.affine(NOUGHT, discount)

    def removed(self, which: Array) -> Variable:
        """Return the totals of the episodes where this is true, and forget them."""
        totals = self._sum(which)
        self._early, self._late = self._early.take(~which), self._late.take(~which)
        return Variable.of(totals)


def _zeros(size: int) -> Column:
    return Column.of_integers(np.zeros(size, np.int64))
