"""Laws on a grid that lie below and above the return, in stochastic order.

The CDFs are floats, used as rigorous bounds. All terms are non-negative, so a sum of n products
is off by a factor of at most (1 + 2^-53)^n, and each probability is first lowered by more than
that. Positions are integers, and are rounded one way only.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Scalar, reciprocal
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process

# A tail this light is cut off, which also keeps every product clear of underflow.
_NEGLIGIBLE = 2.0**-50
_FIRST_CELLS = 256
# A return that is all but certain needs few cells at any step, so the limits would not end it.
_MOST_HALVINGS = 128
_INDEX_BITS = 32
# Work is counted in cells added up. One call to NumPy costs as much as this many.
_CALL = 4000
_WORK_PER_ATOM, _CELLS_PER_ATOM = 4000, 8


class TooFine(Exception):
    """A finer grid would pass the limit on atoms."""


class Staircase(NamedTuple):
    """A lower bound on a CDF at the points start, start + 1, ... of a grid.

    It is 0 before them and keeps its last height after them, which may be short of 1.
    """

    start: int
    heights: NDArray[np.float64]

    @property
    def stop(self) -> int:
        return self.start + len(self.heights)


def _ceiling(x: Scalar) -> int:
    return -floor(-x)


def float_below(x: Scalar) -> float:
    """Round a number in [0, 1] down to a float that is a multiple of 2^-180."""
    numerator = floor(x * 2**180)
    excess = max(numerator.bit_length() - 53, 0)
    return math.ldexp(numerator >> excess, excess - 180)


class Side:
    """Lower bounds on the CDF of G at each node, with the atoms rounded up to multiples of `step`.

    A backup turns valid bounds into valid bounds, so they hold after any number of sweeps.
    """

    def __init__(
        self, process: Process, nodes: list[int], step: fmpq, atoms: int, coarser: Side | None
    ) -> None:
        self.process, self.nodes, self.step, self.atoms, self.work = process, nodes, step, atoms, 0
        self._inverse = reciprocal(process.gamma)
        self._stride = floor(self._inverse * 2**_INDEX_BITS)
        self._terms: dict[int, list[tuple[float, int, int]]] = {}
        # Bounds for gamma G, which the rewards then only shift.
        self._discounted = {ENDED: Staircase(0, np.ones(1))}
        for x in nodes if process.is_discounted else ():
            if coarser:
                start, heights = coarser._discounted[x]
                self._discounted[x] = Staircase(2 * start, heights.repeat(2)[:-1])
            else:
                start = _ceiling(process.gamma * number(highest(process, x)) / step)
                self._discounted[x] = Staircase(start, np.ones(1))
        self._tops = {
            x: _ceiling(high / step)
            for x in (ENDED, *nodes)
            if not isinstance(high := highest(process, x), float)
        }

    def _terms_of(self, node: int) -> list[tuple[float, int, int]]:
        if node not in self._terms:
            chances: dict[tuple[int, int], Scalar] = defaultdict(lambda: NOUGHT)
            for p, y, r in self.process.steps[node]:
                chances[y, _ceiling(r / self.step)] += p
            margin = 1 - fmpq(len(chances), 2**52)
            # To leave out a step only lowers the bound, and a rare one may pay vastly more.
            terms = ((float_below(p * margin), *to) for to, p in chances.items())
            self._terms[node] = [term for term in terms if term[0] >= _NEGLIGIBLE]
        return self._terms[node]

    def cdf(self, node: int) -> Staircase | None:
        """Back up one node. At gamma = 1 there is no bound until some episode has ended."""
        parts = [
            (p, ahead.start + shift, ahead.heights)
            for p, y, shift in self._terms_of(node)
            if (ahead := self._discounted.get(y))
        ]
        if not parts:
            return None
        start = min(first for _, first, _ in parts)
        stop = max(first + len(heights) for _, first, heights in parts)
        if stop - start > 2 * self.atoms:
            raise TooFine
        sums = np.zeros(stop - start)
        for p, first, heights in parts:
            i = first - start
            sums[i : i + len(heights)] += p * heights
            sums[i + len(heights) :] += p * heights[-1]
        self.work += (len(sums) + _CALL) * (len(parts) + 2)
        if node in self._tops and (top := self._tops[node] - start) < len(sums):
            sums = sums[: max(top, 0) + 1]
            sums[-1], start = 1, start + min(top, 0)
        if sums[-1] < 2 * _NEGLIGIBLE:
            return None
        i, j = sums.searchsorted((_NEGLIGIBLE, sums[-1] - _NEGLIGIBLE)).tolist()
        return Staircase(start + i, sums[i : j + 1])

    def _discount(self, law: Staircase) -> Staircase:
        """P(gamma G <= j) is at least the height at any point up to j / gamma."""
        if not self.process.is_discounted:
            return law
        gamma, size = self.process.gamma, len(law.heights)
        start = _ceiling(gamma * law.start)
        count = _ceiling(gamma * (law.stop - 1)) - start + 1
        # The first point alone is taken from an exact position; the others fall a little short.
        beyond = size << _INDEX_BITS
        first = floor((self._inverse * start - law.start) * 2**_INDEX_BITS)
        places = np.arange(count, dtype=np.int64)
        places *= min(self._stride, beyond)
        places += min(first, beyond)
        places >>= _INDEX_BITS
        places[-1] = size - 1
        return Staircase(start, law.heights.take(places, mode="clip"))

    def sweep(self) -> None:
        for x in self.nodes:
            if law := self.cdf(x):
                self._discounted[x] = self._discount(law)

    def means(self) -> tuple[int, float]:
        """Return roughly the sum of the nodes' means in cells, as a whole part less the rest."""
        laws = self._discounted.values()
        return sum(law.stop for law in laws), sum(float(law.heights.sum()) for law in laws)

    def missing(self) -> float:
        """Return roughly the sum of the masses that are not yet placed."""
        placed = sum(float(law.heights[-1]) for law in self._discounted.values())
        return len(self.nodes) + 1 - placed

    @property
    def cells(self) -> int:
        return sum(len(law.heights) for law in self._discounted.values())


@dataclass(frozen=True)
class Grid:
    """Bounds on G from above, and on -G from above, which are bounds on G from below."""

    up: Side
    down: Side
    least_step: Scalar
    spent: int = 0

    @staticmethod
    def first(process: Process, nodes: list[int], atoms: int) -> Grid:
        """Return a coarse grid. Its size and work, and those of finer ones, go by `atoms`."""
        nodes = [x for members in process.components(nodes) for x in reversed(members)]
        step = _first_step(process, nodes)
        up, down = (Side(side, nodes, step, atoms, None) for side in (process, process.mirror))
        least = min([step, *(abs(r) for r in _rewards(process, nodes) if r)])
        return Grid(up, down, least / 2**_MOST_HALVINGS)._settled()

    def finer(self) -> Grid:
        """Return the grid of half the step, which costs about twice as much."""
        process, nodes = self.up.process, self.up.nodes
        # Without a discount, only the rewards are ever rounded.
        is_exact = not process.is_discounted and self.step <= _reward_unit(process, nodes)
        if is_exact or self.headroom < 2 or self.step < self.least_step:
            raise TooFine
        up, down = (
            Side(side.process, nodes, side.step / 2, side.atoms, side)
            for side in (self.up, self.down)
        )
        return Grid(up, down, self.least_step, self.work)._settled()

    def _settled(self) -> Grid:
        """Sweep while that gains more than a finer grid would. Floats only choose when to stop."""
        process, sides = self.up.process, (self.up, self.down)
        before, reach = math.inf, horizon(process)
        while self.work < _WORK_PER_ATOM * self.up.atoms:
            for side in sides:
                side.sweep()
            if process.is_discounted:
                wholes, rests = zip(*(side.means() for side in sides), strict=True)
                gap = sum(wholes) - sum(rests)
                if (before - gap) * reach <= max(gap, 1) / 4:
                    break
            else:
                gap = self.up.missing() + self.down.missing()
                if gap < 2**-42 or gap >= before:
                    break
            before = gap
        return self

    @property
    def step(self) -> fmpq:
        return self.up.step

    @property
    def work(self) -> int:
        return self.spent + self.up.work + self.down.work

    @property
    def cells(self) -> int:
        return max(self.up.cells, self.down.cells)

    @property
    def headroom(self) -> float:
        """Roughly how many times finer the grid can get within the limit."""
        atoms = self.up.atoms
        left = (_WORK_PER_ATOM * atoms - self.work) / max(self.work - self.spent, 1)
        return min(left, _CELLS_PER_ATOM * atoms / self.cells)


def horizon(process: Process) -> int:
    """Return roughly how many times its last gain the sweeps can still gain."""
    return min(_ceiling(reciprocal(1 - process.gamma)), 2**40) if process.is_discounted else 1


def _rewards(process: Process, nodes: list[int]) -> list[Scalar]:
    return [r for x in nodes for *_, r in process.steps[x]]


def _reward_unit(process: Process, nodes: list[int]) -> fmpq:
    """Return the greatest number of which every reward is a multiple, or 0 if there is none."""
    rewards = _rewards(process, nodes)
    rational = [r for r in rewards if isinstance(r, fmpq)]
    return reduce(fmpq.gcd, rational, NOUGHT) if len(rational) == len(rewards) else NOUGHT


def _first_step(process: Process, nodes: list[int]) -> fmpq:
    """Return a coarse step, such that halving it leads to one that divides the rewards."""
    unit = _reward_unit(process, nodes)
    if process.is_discounted:
        spans = (number(highest(process, x)) - number(lowest(process, x)) for x in nodes)
        wanted = max(spans, default=NOUGHT) / _FIRST_CELLS
    else:
        wanted = max(max(map(abs, _rewards(process, nodes)), default=NOUGHT) / 16, unit)
    step: fmpq = unit or ONE
    wanted = wanted or ONE
    if wanted < step:
        return step / fmpq(2) ** floor(step / wanted).bit_length()
    return step * fmpq(2) ** (floor(wanted / step).bit_length() - 1)
