"""Bounds on the CDF at one point: exact for the first steps, and from lines below CDFs after them.

The lines alone smear an atom at the point. The exact steps also carry most of the mass to where the
lines are closer, or out of the support.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Image, Masses
from exactrl.numbers import NOUGHT, Column, Enclosure, Scalar, reciprocal, total
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.enclosures.cdfs import Cdfs
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.enclosures.rounding import rounded_out
from exactrl.returns.exact.support import End, highest, lowest
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

# Work is counted in rational thresholds. These are the costs of other things, in that unit.
_CALL, _IRRATIONAL, _BITS = 30, 500, 512
_CDF_WORK_PER_THRESHOLD = 4000
_FIRST_WORK, _LAST_ROUNDS = 2000, 4


class Frontier:
    """After some steps, the mass known to have G <= z, and the thresholds still open by node."""

    def __init__(self, process: Process, node: int, z: Scalar) -> None:
        self._process, self.work = process, 0
        self._settled: Scalar = NOUGHT
        self._open: dict[int, Masses] = {}
        self._keep(node, masses.point(z))

    def _keep(self, node: int, law: Masses) -> None:
        thresholds, weights = law
        first = _count_below(thresholds, lowest(self._process, node))
        stop = _count_below(thresholds, highest(self._process, node))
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

    def bounds(self, width: fmpq, cdfs: Cdfs | None = None) -> Enclosure:
        low, high = [self._settled], [self._settled]
        for x, (thresholds, weights) in self._open.items():
            high.append(weights.total())
            if cdfs:
                up, down = cdfs.method.lines(x)
                low.append(weights.dot(up.masses_up_to(thresholds)))
                high.append(-weights.dot(down.masses_up_to(-thresholds, strictly=True)))
        return rounded_out(total(low), total(high), width)


def _count_below(ordered: Column, z: End) -> int:
    return bisect_left(range(len(ordered)), True, key=lambda i: not is_below(ordered[i], z))


def _cost(column: Column) -> int:
    if not column.is_rational:
        return len(column) * _IRRATIONAL
    return len(column) * (1 + column.denominator.bit_length() // _BITS)


def cdf_bounds(process: Process, node: int, z: Scalar, search: Narrowing) -> Iterator[Enclosure]:
    """Yield bounds on P(G <= z), with the work split between the two methods."""
    frontier, most, cdfs = Frontier(process, node, z), current_limit("atoms"), None
    frontier.advance(min(_FIRST_WORK, most))
    yield frontier.bounds(search.width)
    with suppress(TooFine):
        for cdfs in search.cdfs(process, node):
            frontier.advance(min(cdfs.work // _CDF_WORK_PER_THRESHOLD, most))
            yield frontier.bounds(search.width, cdfs)
    # At an atom only the steps help. They go on while their last gain, if it is kept up, would do.
    for left in reversed(range(_LAST_ROUNDS)):
        if frontier.work < (until := most // 2 // 4**left):
            before = search.gap
            frontier.advance(until)
            yield frontier.bounds(search.width, cdfs)
            if before and (gap := search.gap) and gap * (gap / before) ** 4**left > search.width:
                return
