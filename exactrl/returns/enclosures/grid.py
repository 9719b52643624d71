"""Laws on an even grid that lie below and above the return, in stochastic order.

Positions are integers, rounded one way only. Without a discount, a grid that divides the rewards is
exact. The CDFs are floats, used as rigorous bounds. No term is negative, so a sum of n products is
off by a factor of at most (1 + 2^-53)^n, and each probability is first lowered by more than that.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Scalar, reciprocal
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.polylines import WHOLE, Polyline
from exactrl.returns.enclosures.refinement import TooFine, horizon
from exactrl.returns.enclosures.rounding import ceiling, exact, float_below, power_of_two_above
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process

# A tail this light is cut off, which also keeps every product clear of underflow.
_NEGLIGIBLE = 2.0**-50
# The sweeps stop when so little mass is still to be placed.
_SETTLED = 2.0**-42
# The first cells: across the widest support, or without a discount across the largest reward.
_FIRST_CELLS, _FIRST_CELLS_PER_REWARD = 2048, 16
_INDEX_BITS = 32
# A return that is all but certain needs few cells at any step, so the limits would not end it.
_MOST_HALVINGS = 128
# Work is counted in cells added up. One call to NumPy costs as much as this many.
_CALL = 4000
_USUAL_SWEEPS = 100
# Long sweeps are first broken off after this part of the limit, to see if they are of use.
_FIRST_PAUSE, _MOST_PROMISE = 16, 100
_WORK_PER_ATOM, _CELLS_PER_ATOM = 4000, 8


class Staircase(NamedTuple):
    """A lower bound on a CDF at the points start, start + 1, ... of a grid.

    It is 0 before them and keeps its last height after them, which may be short of 1.
    """

    start: int
    heights: Array


class Side:
    """Lower bounds on the CDF of G at each node, with the atoms rounded up to multiples of `step`.

    A backup turns valid bounds into valid bounds, so they hold after any number of sweeps.
    """

    def __init__(
        self, process: Process, nodes: list[int], step: fmpq, atoms: int, coarser: Side | None
    ) -> None:
        self.process, self.nodes, self.step, self.atoms, self.work = process, nodes, step, atoms, 0
        self._terms: dict[int, list[tuple[float, int, int]]] = {}
        self._inverse = reciprocal(process.gamma)
        self._stride = floor(self._inverse * 2**_INDEX_BITS)
        # Bounds for gamma G, which the rewards then only shift.
        self._laws = {ENDED: Staircase(0, np.ones(1))}
        for x in nodes if process.is_discounted else ():
            if coarser:
                start, heights = coarser._laws[x]
                self._laws[x] = Staircase(2 * start, heights.repeat(2)[:-1])
            else:
                start = ceiling(process.gamma * number(highest(process, x)) / step)
                self._laws[x] = Staircase(start, np.ones(1))
        self._tops = {
            x: ceiling(high / step)
            for x in (ENDED, *nodes)
            if not isinstance(high := highest(process, x), float)
        }

    def _terms_of(self, node: int) -> list[tuple[float, int, int]]:
        """Return the chance, the successor and the reward in steps, of each outcome."""
        if node not in self._terms:
            chances: dict[tuple[int, int], Scalar] = defaultdict(lambda: NOUGHT)
            for p, y, r in self.process.steps[node]:
                chances[y, ceiling(r / self.step)] += p
            margin = 1 - fmpq(len(chances), 2**52)
            # To leave out a step only lowers the bound, and a rare one may pay vastly more.
            terms = ((float_below(p * margin), *to) for to, p in chances.items())
            self._terms[node] = [term for term in terms if term[0] >= _NEGLIGIBLE]
        return self._terms[node]

    def _backed_up(self, node: int) -> Staircase | None:
        """At gamma = 1 there is no bound until some episode has ended."""
        parts = [
            (p, ahead.start + shift, ahead.heights)
            for p, y, shift in self._terms_of(node)
            if (ahead := self._laws.get(y))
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

    def _discounted(self, law: Staircase) -> Staircase:
        """P(gamma G <= j) is at least the height at any point up to j / gamma."""
        gamma, size = self.process.gamma, len(law.heights)
        start = ceiling(gamma * law.start)
        count = ceiling(gamma * (law.start + size - 1)) - start + 1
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
            if law := self._backed_up(x):
                self._laws[x] = self._discounted(law) if self.process.is_discounted else law

    def line(self, node: int) -> Polyline:
        start, heights = self._backed_up(node) or Staircase(0, np.zeros(1))
        levels = (heights * WHOLE).astype(np.int64)  # A power of two multiplies a float exactly.
        places = np.append(0, np.diff(levels).nonzero()[0] + 1)
        top = highest(self.process, node)
        return Polyline.of_stairs(start * self.step, self.step, places, levels[places], top)

    def means(self) -> fmpq:
        """Return roughly the sum of the nodes' means, in cells."""
        laws = self._laws.values()
        whole = sum(law.start + len(law.heights) for law in laws)
        return whole - exact(sum(float(law.heights.sum()) for law in laws))

    def missing(self) -> float:
        """Return roughly the sum of the masses that are not yet placed."""
        return len(self.nodes) + 1 - sum(float(law.heights[-1]) for law in self._laws.values())

    @property
    def cells(self) -> int:
        return sum(len(law.heights) for law in self._laws.values())


@dataclass(frozen=True)
class Grid:
    """Bounds on G from above, and on -G from above, which are bounds on G from below."""

    up: Side
    down: Side
    # The step at which nothing is rounded, or 0 if there is none.
    exact_step: fmpq
    least_step: Scalar
    # The work of the coarser grids.
    spent: int = 0
    # If the sweeps were broken off at gamma = 1: how many times the mass that is not yet placed
    # would shrink, if they went on to the limit.
    promise: float | None = None

    @staticmethod
    def first(process: Process, nodes: list[int], atoms: int) -> Grid:
        """Return a coarse grid. Its size and work, and those of finer ones, go by `atoms`."""
        nodes = [x for members in process.components(nodes) for x in reversed(members)]
        sizes = [abs(r) for x in nodes for *_, r in process.steps[x] if r] or [ONE]
        rational = [r for r in sizes if isinstance(r, fmpq)]
        unit = reduce(fmpq.gcd, rational) if len(rational) == len(sizes) else NOUGHT
        if process.is_discounted:
            spans = (number(highest(process, x)) - number(lowest(process, x)) for x in nodes)
            wanted, exact_step = (max(spans, default=NOUGHT) or ONE) / _FIRST_CELLS, NOUGHT
        else:
            wanted, exact_step = max(sizes) / _FIRST_CELLS_PER_REWARD, unit
        # Halving this step leads to one that divides the rewards.
        base = unit or ONE
        step = max(base * power_of_two_above(wanted / base) / 2, exact_step)
        up, down = (Side(side, nodes, step, atoms, None) for side in (process, process.mirror))
        return Grid(up, down, exact_step, min(step, *sizes) / 2**_MOST_HALVINGS)._settled()

    def finer(self) -> Grid:
        """Go on with the sweeps, or return the grid of half the step. Each doubles the work."""
        if self.promise is not None:
            if self.promise < 2:
                raise TooFine
            return replace(self, promise=None)._settled()
        step = self.up.step
        if step <= self.exact_step or step < self.least_step or self._room < 2:
            raise TooFine
        up, down = (Side(x.process, x.nodes, step / 2, x.atoms, x) for x in (self.up, self.down))
        return Grid(up, down, self.exact_step, self.least_step, self.work)._settled()

    def _settled(self) -> Grid:
        """Sweep while that gains more than a finer grid would. Floats only choose when to stop."""
        process, before, most = self.up.process, math.inf, _WORK_PER_ATOM * self.up.atoms
        pause = max(2 * self.work, most // _FIRST_PAUSE)
        while (work := self.work) < most:
            self.up.sweep()
            self.down.sweep()
            if process.is_discounted:
                gap = float(self.up.means() + self.down.means())
                if (before - gap) * horizon(process) <= max(gap, 1) / 4:
                    break
            else:
                gap = self.up.missing() + self.down.missing()
                if gap < _SETTLED or gap >= before:
                    break
                if self.work > pause and before < math.inf:
                    sweeps = (most - self.work) / (self.work - work)
                    promise = math.exp(min(sweeps * math.log(before / gap), _MOST_PROMISE))
                    return replace(self, promise=promise)
            before = gap
        return self

    def lines(self, node: int) -> tuple[Polyline, Polyline]:
        """Return the bounds for G and -G, at a node of the grid or one that leads into it."""
        return self.up.line(node), self.down.line(node)

    @property
    def work(self) -> int:
        return self.spent + self.up.work + self.down.work

    @property
    def cells(self) -> int:
        return max(self.up.cells, self.down.cells)

    @property
    def used(self) -> float:
        return max(self.work / _WORK_PER_ATOM, self.cells / _CELLS_PER_ATOM) / self.up.atoms

    @property
    def _room(self) -> float:
        """Roughly how many times finer the grid can get within the limit."""
        atoms = self.up.atoms
        left = (_WORK_PER_ATOM * atoms - self.work) / max(self.work - self.spent, 1)
        return min(left, _CELLS_PER_ATOM * atoms / self.cells)

    @property
    def headroom(self) -> float:
        if self.promise is not None:
            return self.promise
        can_be_exact = self.up.step <= self.exact_step * math.ceil(4 * self._room)
        return math.inf if can_be_exact else self._room


def first_work(process: Process, nodes: list[int]) -> int:
    """Guess the work of the first grid, under a discount."""
    is_cyclic = any(map(process.is_cyclic, process.components(nodes)))
    sweeps = min(3 * horizon(process), _USUAL_SWEEPS) if is_cyclic else 2
    return 2 * sweeps * (_CALL + _FIRST_CELLS) * sum(len(process.steps[x]) + 2 for x in nodes)
