"""Bounds on the CDF at one point: exact for the first steps, and from a grid after them.

A grid alone smears an atom at the point. The exact steps also shrink the grid's errors, by gamma
for each step.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Image, Masses
from exactrl.numbers import NOUGHT, Column, Enclosure, Scalar, reciprocal, total
from exactrl.returns.enclosures.brackets import count_below, heights_at, rounded_out
from exactrl.returns.enclosures.grid import Grid, TooFine
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.exact.support import highest, lowest
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

# Work is counted in rational thresholds. These are the costs of other things, in that unit.
_CALL, _IRRATIONAL, _BITS = 30, 500, 512
_GRID_CELLS = 1000
_FIRST_WORK = 2000


class Frontier:
    """After some steps, the mass known to have G <= z, and the thresholds still open by node."""

    def __init__(self, process: Process, node: int, z: Scalar) -> None:
        self._process, self.work = process, 0
        self._settled: Scalar = NOUGHT
        self._open: dict[int, Masses] = {}
        self._keep(node, masses.point(z))

    def _keep(self, node: int, law: Masses) -> None:
        thresholds, weights = law
        first = count_below(thresholds, lowest(self._process, node))
        stop = count_below(thresholds, highest(self._process, node))
        self._settled += weights.take(slice(stop, None)).total()
        if first < stop:
            self._open[node] = Masses(*(column.take(slice(first, stop)) for column in law))

    def advance(self, until: int) -> None:
        """Take steps while they fit within so much work."""
        process, inverse = self._process, reciprocal(self._process.gamma)
        while self._open and self.work + (cost := self._next_cost()) <= until:
            self.work += cost
            parts = defaultdict(list)
            for x, law in self._open.items():
                for p, y, r in process.steps[x]:
                    parts[y].append((p, Image(law, -r * inverse, inverse)))
            self._open = {}
            for y, images in parts.items():
                self._keep(y, masses.mixed(images))

    def _next_cost(self) -> int:
        return sum(
            len(self._process.steps[x]) * (_CALL + sum(map(_cost, law)) // 2)
            for x, law in self._open.items()
        )

    def bounds(self, width: fmpq, grid: Grid | None = None) -> Enclosure:
        low, high = [self._settled], [self._settled]
        for x, (thresholds, weights) in self._open.items():
            high.append(weights.total())
            if grid:
                low.append(weights.dot(heights_at(grid.up, x, thresholds, is_strict=False)))
                high.append(-weights.dot(heights_at(grid.down, x, -thresholds, is_strict=True)))
        return rounded_out(total(low), total(high), width)


def _cost(column: Column) -> int:
    if not column.is_rational:
        return len(column) * _IRRATIONAL
    return len(column) * (1 + column.denominator.bit_length() // _BITS)


def cdf_bounds(process: Process, node: int, z: Scalar, search: Narrowing) -> Iterator[Enclosure]:
    """Yield bounds on P(G <= z), with the work split evenly between the two methods."""
    frontier, most, grid = Frontier(process, node, z), current_limit("atoms"), None
    frontier.advance(min(_FIRST_WORK, most))
    yield frontier.bounds(search.width)
    with suppress(TooFine):
        for grid in search.grids(process, node):
            frontier.advance(min(grid.work // _GRID_CELLS, most))
            yield frontier.bounds(search.width, grid)
    for share in (64, 16, 4, 2):
        if frontier.work < most // share:
            frontier.advance(most // share)
            yield frontier.bounds(search.width, grid)
