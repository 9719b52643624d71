"""Piecewise linear bounds on the CDF of a discounted return, with knots where they are needed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.mesh_backups import Backup, Equations, Knots, Scaling
from exactrl.returns.enclosures.polylines import WHOLE, Polyline
from exactrl.returns.enclosures.refinement import TooFine, horizon
from exactrl.returns.enclosures.rounding import GRAIN, on_grain
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

# The first knots: even cells on each side of the centre, and scales that close in on it.
_FIRST_CELLS, _MOST_FIRST_SCALES = 8, 32
# A round splits a cell into at most so many, and multiplies the knots by at most so much.
_MOST_PIECES, _MOST_GROWTH = 4, 3
_FIRST_TOLERANCE, _LEAST_TOLERANCE = 1 / 16, 2.0**-50
# The narrowest cell, beside the size of its ends.
_RESOLUTION = 2.0**-44
# Work is counted as on a grid. One height of a backup costs so much, and so do its calls.
_HEIGHT, _CALLS = 20, 30_000
_WORK_PER_ATOM = 3000
_SWEEPS_PER_CHECK, _SWEEPS_PER_LAYOUT = 3, 16
# The heights that are backed up together, and those worth spending on a node outside the mesh.
_BLOCK, _ROOT_LOAD = 10_000, 100_000
# This makes up for the six roundings of an interpolation.
_BELOW_ROUNDING = 1 - 2.0**-50


@dataclass(frozen=True)
class Mesh:
    """Lower bounds on the CDFs of G and -G at each node, linear between knots that the two share.

    A backup turns valid bounds into valid bounds, so they hold after any number of sweeps. Where
    the knots lie, and when the sweeps stop, needs no care.
    """

    process: Process
    # Each node comes after those that it leads to, but for cycles. Components end at the `stops`.
    rows: dict[int, int]
    stops: Array
    equations: Equations
    atoms: int
    knots: Knots
    # For G, and then for -G in the opposite order.
    heights: Array
    tolerance: float = _FIRST_TOLERANCE
    work: int = 0
    # Whether the last round gained less than a smooth law would have.
    is_rough: bool = False

    @staticmethod
    def first(process: Process, nodes: list[int], atoms: int) -> Mesh:
        """Return a coarse mesh. The size and work of finer ones go by `atoms`."""
        components = [[ENDED], *process.components(nodes)]
        rows = {x: row for row, x in enumerate(chain.from_iterable(components))}
        stops = np.cumsum([len(members) for members in components])
        equations = Equations.of(process, list(rows), rows)
        seeds = _seeds(equations)
        knots = _joined([_within_support(process, x, seeds) for x in rows])
        heights = np.zeros(2 * len(knots.points))
        heights[knots.with_mirror().lasts] = 1
        return Mesh(process, rows, stops, equations, atoms, knots, heights)._settled()

    def finer(self) -> Mesh:
        """Split the cells where the bounds are further apart than a tolerance, which falls."""
        if self.used > 2 / 3 or self.tolerance < _LEAST_TOLERANCE:
            raise TooFine
        points, (up, down) = self.knots.points, _sides(self.heights)
        gaps, widths = abs(1 - up - down), np.diff(points)
        # Integrals over a cell are off by about the square of its mass.
        errors = np.maximum(np.maximum(gaps[:-1], gaps[1:]), np.diff(up) ** 2)
        errors[widths < 16 * _least_width(points[1:])] = 0
        errors[self.knots.lasts[:-1]] = 0
        # A light cell far out can hold much of the area between the bounds. Few are above the mean.
        areas = errors * widths
        least = np.sqrt(areas / (areas.mean() + GRAIN)).astype(np.intp).clip(1)
        tolerance = self.tolerance / 4
        while True:
            pieces = np.ceil(np.sqrt(errors / tolerance)).astype(np.intp)
            pieces = np.maximum(pieces, least).clip(1, _MOST_PIECES)
            if pieces.sum() <= min(_MOST_GROWTH, 1 / self.used) * len(points):
                break
            tolerance *= 1.25
        is_rough = self.tolerance / 4 < tolerance < _FIRST_TOLERANCE / 4
        return replace(self._split(pieces), tolerance=tolerance, is_rough=is_rough)._settled()

    def _split(self, pieces: Array) -> Mesh:
        pieces = np.append(pieces, 1)
        old, starts = self.knots.points, pieces.cumsum() - pieces
        before = np.arange(len(old)).repeat(pieces)
        after = np.minimum(before + 1, len(old) - 1)
        left, right = old[before], old[after]
        shares = (np.arange(len(before)) - starts[before]) / pieces[before]
        points = on_grain(left + shares * (right - left))
        width = np.where(is_new := shares > 0, right - left, 1)
        weights = np.where(is_new, right - points, 1) / width, (points - left) / width
        up, down = (
            (side[before] * weights[0] + side[after] * weights[1]) * _BELOW_ROUNDING
            for side in _sides(self.heights)
        )
        heights = np.append(up, down[::-1])
        heights[heights < GRAIN] = 0
        knots = Knots(points, np.add.reduceat(pieces, self.knots.firsts))
        return replace(self, knots=knots, heights=heights)

    @cached_property
    def _loads(self) -> Array:
        """How many heights a backup works out for each row and those before it."""
        rows, successors, counts = self.equations.rows, self.equations.successors, self.knots.counts
        return np.bincount(rows, counts[rows] + counts[successors]).cumsum()

    @cached_property
    def _size(self) -> int:
        """The most numbers held at once: the knots, or the load of the largest component."""
        return max(self.cells, int(np.diff(self._loads[self.stops - 1], prepend=0).max()))

    def _settled(self) -> Mesh:
        """Settle one block of components after another, so that long paths take few sweeps."""
        if self._size > 2 * current_limit("atoms"):
            raise TooFine
        is_last = np.diff(self._loads[self.stops - 1] // _BLOCK, append=-1) != 0
        heights, work, ahead = self.heights.copy(), self.work, self.knots.with_mirror()
        for start, stop in pairwise([0, *self.stops[is_last]]):
            work = self._sweep(slice(start, stop), ahead, heights, work)
        return replace(self, heights=heights, work=work)

    def _sweep(self, rows: slice, ahead: Knots, heights: Array, work: int) -> int:
        """Back up these rows while that gains more than further knots would. Return the work."""
        own = self._places(rows)
        knots = Knots(self.knots.points[own], self.knots.counts[rows])
        backup = Backup(self.equations.of_rows(rows), knots.with_mirror(), ahead)
        up, down = (side[own] for side in _sides(heights))
        cost, widths = (
            _HEIGHT * backup.cells + _CALLS,
            np.diff(knots.points, prepend=np.inf).clip(0),
        )
        least_gain = _SWEEPS_PER_CHECK / (4 * horizon(self.process))
        work, before = work + _SWEEPS_PER_LAYOUT * cost, np.full(2, np.inf)
        while True:
            for _ in range(_SWEEPS_PER_CHECK):
                up[:], down[:] = _sides(backup(heights))
            work += _SWEEPS_PER_CHECK * cost
            gaps = abs(1 - up - down)
            # This area shrinks while the bounds travel towards the mass. The mean of logarithms
            # goes on falling after that, and the gaps at atoms, which never close, do not hide it.
            area = (gaps > 1 / 2) @ widths + GRAIN
            now = np.array([np.log(area), np.log(gaps + self.tolerance / 4).mean()])
            if (before - now < least_gain).all() or work > _WORK_PER_ATOM * self.atoms:
                return work
            before = now

    @cached_property
    def _edges(self) -> Array:
        return np.append(0, self.knots.counts.cumsum())

    def _places(self, rows: slice) -> slice:
        return slice(self._edges[rows.start], self._edges[rows.stop])

    @property
    def cells(self) -> int:
        return len(self.heights)

    @property
    def used(self) -> float:
        return max(self.work / _WORK_PER_ATOM, self._size) / self.atoms

    @property
    def headroom(self) -> float:
        """Until the cells are finer than a step, the bounds stay far apart. Then they leap in."""
        return self.used ** (-4 if self.tolerance >= _FIRST_TOLERANCE / 4 else -2)

    def lines(self, node: int) -> tuple[Polyline, Polyline]:
        """Return the bounds for G and -G, at a node of the mesh or one that leads into it."""
        if (row := self.rows.get(node)) is None:
            points, (up, down) = self._backed_up(node)
        else:
            own = self._places(slice(row, row + 1))
            points, up, down = (x[own] for x in (self.knots.points, *_sides(self.heights)))
        centre, unit = Scaling.of(self.process, node)
        low, high = lowest(self.process, node), highest(self.process, node)
        return (
            Polyline(centre, unit, points, _levels(up), high),
            Polyline(-centre, unit, -points[::-1], _levels(down[::-1]), -low),
        )

    def _backed_up(self, node: int) -> tuple[Array, tuple[Array, Array]]:
        """Give the node the corners of its outcomes as knots: all, unless they are very many."""
        equations, ahead = Equations.of(self.process, [node], self.rows), self.knots.with_mirror()
        both = equations.with_mirror(ahead)
        (corners, counts), _ = both.corners(ahead)
        points = np.unique(np.where((both.rows == 0).repeat(counts), corners, -corners))
        most = min(max(2 * counts.max(), _ROOT_LOAD // len(counts)), 1 + self.atoms // len(counts))
        # A jump spreads over its cell and the next, so the likeliest get narrow ones on each side.
        order = equations.chances.argsort()[::-1]
        jumps = equations.shifts[order[equations.scales[order] == 0][: 1 + most // 4]]
        beside = on_grain(jumps + np.outer([-2, -1, 1, 2], _least_width(jumps)))
        points = np.append(points[:: 1 + len(points) // most], beside)
        knots = _joined([_within_support(self.process, node, points)])
        return knots.points, _sides(Backup(equations, knots.with_mirror(), ahead)(self.heights))


def _sides(heights: Array) -> tuple[Array, Array]:
    """Return views of the bounds on P(G <= z) and on P(G >= z), at each knot."""
    half = len(heights) // 2
    return heights[:half], heights[half:][::-1]


def _levels(heights: Array) -> Array:
    """Round down, and lower any height that is above a later one."""
    return np.minimum.accumulate((heights * WHOLE).astype(np.int64)[::-1])[::-1]


def _least_width(points: Array) -> Array:
    widths: Array = abs(points) * _RESOLUTION + GRAIN / _RESOLUTION
    return widths


def _seeds(equations: Equations) -> Array:
    """Return the first knots: some evenly spaced, and some that close in on a typical step."""
    sizes, weights = abs(equations.shifts), equations.chances * (equations.shifts != 0)
    bits = -(weights @ np.log2(sizes + GRAIN)) / weights.sum() if weights.any() else 0
    near = np.exp2(-np.linspace(0, bits, int(np.clip(bits // 2, 1, _MOST_FIRST_SCALES))))
    even = np.linspace(-1, 1, 2 * _FIRST_CELLS + 1)
    return np.unique(on_grain(np.concatenate([even, near, -near])))


def _within_support(process: Process, node: int, points: Array) -> Array:
    """Return the points inside the support, its ends, and one point beyond each."""
    scaling = Scaling.of(process, node)
    low = scaling.divided(number(lowest(process, node)) - scaling.centre)
    high = -scaling.divided(scaling.centre - number(highest(process, node)))
    ends = np.array([low, high])
    beyond = on_grain(ends + [-1, 1] * _least_width(ends))
    return np.unique(np.concatenate([points[(low < points) & (points < high)], ends, beyond]))


def _joined(rows: list[Array]) -> Knots:
    return Knots(np.concatenate(rows), np.array([len(row) for row in rows]))
