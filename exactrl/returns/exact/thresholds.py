"""Following a threshold through the chain: G_x <= z exactly when G_Y <= (z - R) / gamma."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import cache, partial, reduce
from typing import NamedTuple

from flint import fmpq, fmpz

from exactrl.linear import components, solve
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Scalar, form, is_constant, reciprocal
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.exact.moments import moment_about
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

_PAIRS_PER_THRESHOLD = 20
_BITS_PER_THRESHOLD = 16384
# What an irrational threshold, and one with symbols, cost beside a rational one.
_IRRATIONAL, _SYMBOLIC = 250, 5000


class Open(Exception):
    """The exact route did not close within its effort."""


def full_effort() -> int:
    """Return the number of thresholds that one exact query may follow."""
    return current_limit("atoms") // 100


def slight_effort() -> int:
    """Return the number that are worth following where an enclosure would do."""
    return full_effort() // 25


def lattice_base(gamma: Scalar) -> int | None:
    """Return n if gamma is 1/n. Then rational thresholds gain no new denominators."""
    return int(gamma.q) if isinstance(gamma, fmpq) and gamma.p == 1 else None


class Thresholds:
    """The finite chain of the pairs (node, threshold) that follow from one pair.

    It stops where the threshold is outside the support, or is all of it. From every other pair
    some path stops, since a return whose thresholds all stay inside equals its threshold.
    `can_be_atom` stops it early, for a caller that wants only the mass at the threshold.
    """

    def __init__(
        self,
        process: Process,
        node: int,
        z: Scalar,
        effort: int,
        can_be_atom: Callable[[Scalar], bool] | None = None,
    ) -> None:
        self._process = process
        self._rows: list[dict[int, Scalar]] = []
        # The pairs where the chain stops, by the side of the threshold that the support is on.
        self._under: dict[int, tuple[int, Scalar]] = {}
        self._over: dict[int, tuple[int, Scalar]] = {}
        self._at: list[int] = []
        self._follow(node, z, effort, can_be_atom)

    def __len__(self) -> int:
        return len(self._rows)

    def _follow(
        self, root: int, z: Scalar, effort: int, can_be_atom: Callable[[Scalar], bool] | None
    ) -> None:
        """Find the pairs first, a set of nodes at a time, so that a refusal costs few of them."""
        values = _Values(z, self._process.gamma, effort, is_lattice=can_be_atom is not None)
        facts = cache(partial(_Facts.of, self._process, values))
        # By threshold: the place of each node's pair, and the nodes that are yet to be placed.
        places: dict[int, dict[int, int]] = defaultdict(dict)
        waiting, queue, inner, count = {0: {root}}, deque([0]), [], 0
        while queue:
            index = queue.popleft()
            t, placed = values.thresholds[index], places[index]
            ahead: dict[int, list[int]] = defaultdict(list)
            goes_on = can_be_atom is None or can_be_atom(t)
            for x in waiting.pop(index).difference(placed):
                low, high, is_certain, successors, _ = facts(x)
                placed[x] = count
                if high is not None and high < t:
                    self._under[count] = x, t
                elif low is not None and t < low:
                    self._over[count] = x, t
                elif is_certain:
                    self._at.append(count)
                elif goes_on:
                    inner.append((x, index))
                    for reward, nodes in successors:
                        ahead[reward] += nodes
                count += 1
            if count > _PAIRS_PER_THRESHOLD * effort:
                raise Open
            for reward, nodes in ahead.items():
                if (later := values.after(index, reward)) not in waiting:
                    waiting[later] = set()
                    queue.append(later)
                waiting[later].update(nodes)

        self._rows = [{} for _ in range(count)]
        for x, index in inner:
            row, known = self._rows[places[index][x]], facts(x)
            for (reward, nodes), chances in zip(known.successors, known.chances, strict=True):
                targets = places[values.after(index, reward)]
                for y, p in zip(nodes, chances, strict=True):
                    target = targets[y]
                    row[target] = row[target] + p if target in row else p

    def _expected(self, final: dict[int, Scalar], scale: Scalar = ONE) -> Scalar:
        if not final:
            return NOUGHT
        return solve(self._rows, scale, [final.get(i, NOUGHT) for i in range(len(self))])[0]

    def mass(self) -> Scalar:
        """Return P(G = z)."""
        return self._expected(dict.fromkeys(self._at, ONE))

    def cdf(self) -> Scalar:
        """Return P(G <= z)."""
        return self._expected(dict.fromkeys([*self._under, *self._at], ONE))

    def shortfall(self, order: int) -> Scalar:
        """Return E[(z - G)^order; G < z]. Each step scales z - G by gamma."""
        process = self._process
        final = {i: moment_about(process, x, t, order) for i, (x, t) in self._under.items()}
        return self._expected(final, process.gamma**order)

    def gap_below(self) -> Scalar:
        """Return the distance from z to the part of the support below it, which is not empty."""
        return self._gap(
            {i: t - number(highest(self._process, x)) for i, (x, t) in self._under.items()}
        )

    def gap_above(self) -> Scalar:
        return self._gap(
            {i: number(lowest(self._process, x)) - t for i, (x, t) in self._over.items()}
        )

    def _gap(self, gaps: dict[int, Scalar]) -> Scalar:
        process, rows = self._process, self._rows
        for members in components(rows):
            if ahead := [gaps[j] for i in members for j in rows[i] if j in gaps]:
                # Each lap of a cycle brings a point of the support closer.
                is_cycle = len(members) > 1 or members[0] in rows[members[0]]
                gap = NOUGHT if is_cycle and process.is_discounted else process.gamma * min(ahead)
                gaps.update(dict.fromkeys(members, gap))
        return gaps[0]


class _Facts(NamedTuple):
    """A node's support, with None for an infinite end, and its steps by their reward's index."""

    low: Scalar | None
    high: Scalar | None
    is_certain: bool
    successors: list[tuple[int, list[int]]]
    chances: list[list[Scalar]]

    @staticmethod
    def of(process: Process, values: _Values, node: int) -> _Facts:
        steps: dict[int, dict[int, Scalar]] = defaultdict(dict)
        for p, y, r in process.steps[node]:
            row = steps[values.reward_index(r)]
            row[y] = row[y] + p if y in row else p
        low, high = lowest(process, node), highest(process, node)
        return _Facts(
            None if isinstance(low, float) else low,
            None if isinstance(high, float) else high,
            not is_below(low, high),
            [(reward, list(row)) for reward, row in steps.items()],
            [list(row.values()) for row in steps.values()],
        )


class _Values:
    """Numbers the thresholds and rewards, so that many pairs share one step of arithmetic."""

    def __init__(self, z: Scalar, gamma: Scalar, effort: int, is_lattice: bool) -> None:
        self.thresholds, self._depths, self._places = [z], [0], {_key(z): 0}
        self._rewards: list[Scalar] = []
        self._reward_places: dict[Hashable, int] = {}
        self._after: dict[tuple[int, int], int] = {}
        self._inverse, self._effort = reciprocal(gamma), effort
        # Off a lattice, thresholds that have spread out hardly ever come together again.
        self._widest = effort if is_lattice or lattice_base(gamma) else effort // 50

    def reward_index(self, reward: Scalar) -> int:
        index = self._reward_places.setdefault(_key(reward), len(self._rewards))
        if index == len(self._rewards):
            self._rewards.append(reward)
        return index

    def after(self, index: int, reward: int) -> int:
        if (found := self._after.get((index, reward))) is None:
            z = (self.thresholds[index] - self._rewards[reward]) * self._inverse
            found = self._after[index, reward] = self._places.setdefault(_key(z), len(self._depths))
            if found == len(self._depths):
                self.thresholds.append(z)
                self._depths.append(depth := self._depths[index] + 1)
                self._effort -= _cost(z)
                is_wide = found > self._widest and self._depths[found - self._widest] == depth
                if self._effort < 0 or is_wide:
                    raise Open
        return found


def _key(x: Scalar) -> Hashable:
    return (int(x.p), int(x.q)) if isinstance(x, fmpq) else form(x)


def _cost(z: Scalar) -> int:
    if isinstance(z, fmpq):
        return 1 + z.height_bits() // _BITS_PER_THRESHOLD
    return _IRRATIONAL if is_constant(z) else _SYMBOLIC


def atom_mass(process: Process, node: int, z: Scalar, effort: int) -> Scalar:
    """Return P(G = z).

    An atom is a path to a node whose return is certain. With rational numbers, a threshold that
    gains a new denominator never loses it, so it cannot meet such a return, and the rest close.
    """
    nodes = process.reached([node])
    ends = [(lowest(process, x), highest(process, x)) for x in nodes]
    certain = [low for low, high in ends if not is_below(low, high)]
    if not certain and all(ENDED not in process.successors(x) for x in nodes):
        return NOUGHT
    numbers = [z, *certain, *(r for x in nodes for *_, r in process.steps[x])]
    denominators = [x.q for x in numbers if isinstance(x, fmpq)]
    if len(denominators) < len(numbers) or not isinstance(process.gamma, fmpq):
        return Thresholds(process, node, z, effort).mass()
    unit = reduce(fmpz.lcm, denominators)

    def is_on_lattice(t: Scalar) -> bool:
        return isinstance(t, fmpq) and unit % t.q == 0

    return Thresholds(process, node, z, effort, is_on_lattice).mass()
