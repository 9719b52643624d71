"""Chords above and tangents below the shortfall S(z) = E[(z - G)^+], which is convex.

S_x(z) = gamma E[S_Y((z - R) / gamma)], so a backup turns chords and tangents into others. They
close in with the square of the spacing, where bounds on a CDF close in with the spacing itself.
A tangent is an event A, since S(z) >= z P(A) - E[G; A] for every A and z.

The arrays are floats, with each return shifted and scaled into [0, 1], and with a bound on all
their rounding. Which points and which events are used is free, and needs no care.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import ONE, Scalar
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.refinement import TooFine, horizon
from exactrl.returns.enclosures.rounding import float_below
from exactrl.returns.exact.moments import moment
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process

_FIRST_POINTS = 17
# Work is counted as on a grid. One outcome at one point costs so much, and one sweep's calls.
_POINT, _CALLS = 20, 40_000
_WORK_PER_ATOM = 3000
_PATIENCE = 64
_TINY = 2.0**-900
# A backup rounds each number at most so often, and twice more for each outcome.
_ROUNDINGS = 32


class Frame:
    """The equations in floats, for (G_x - lows[x]) / scale."""

    def __init__(self, process: Process, nodes: list[int], atoms: int) -> None:
        self.process, self.atoms = process, atoms
        self.rows = {x: row for row, x in enumerate([*nodes, ENDED])}
        self.lows = lows = {x: number(lowest(process, x)) for x in self.rows}
        spans = [number(highest(process, x)) - lows[x] for x in self.rows]
        self.scale: Scalar = max(spans) or ONE
        self.gamma = float_below(process.gamma)
        self.spans = self._scaled(spans)
        self.means = self._scaled([moment(process, x, 1) - lows[x] for x in self.rows])
        outcomes = [(x, *outcome) for x in self.rows for outcome in process.steps[x]]
        self.chances = np.array([[float_below(p)] for _, p, _, _ in outcomes])
        self.successors = np.array([self.rows[y] for _, _, y, _ in outcomes])
        self.rewards = self._scaled(
            [r + process.gamma * lows[y] - lows[x] for x, _, y, r in outcomes]
        )[:, None]
        counts = np.array([len(process.steps[x]) for x in self.rows])
        self.sources = np.arange(len(counts)).repeat(counts)
        self.roundings = _ROUNDINGS + 2 * int(counts.max())

    def _scaled(self, values: list[Scalar]) -> Array:
        return np.array([float_below(x / self.scale) for x in values])

    def pinned(self, heights: Array, masses: Array, parts: Array) -> tuple[Array, Array, Array]:
        """Put in what is known at the ends of the support: no event, and the whole."""
        heights[:, 0] = masses[:, 0] = parts[:, 0] = 0
        heights[:, -1], masses[:, -1], parts[:, -1] = self.spans - self.means, 1, self.means
        return heights, masses, parts


class _Lookup:
    """Finds the chord and the better event at each z, for factor * G in each of the rows."""

    def __init__(self, points: Array, rows: Array, z: Array, factor: float) -> None:
        (count, size), points, rows = points.shape, factor * points, rows[:, None]
        keys = (points + 4 * np.arange(count)[:, None]).ravel()
        cells = (keys.searchsorted(z + 4 * rows) - 1).clip(size * rows, size * rows + size - 2)
        beyond, width = z - points.take(cells), np.diff(points.ravel()).take(cells)
        self._shares = (beyond / np.maximum(width, _TINY)).clip(0, 1)
        # S rises, with slope at most 1. So adding this bounds it even if z lies outside the cell.
        self._overshoots = (beyond - width).clip(0)
        self._cells, self._z, self._factor = cells, z, factor

    def __call__(self, heights: Array, masses: Array, parts: Array) -> tuple[Array, Array, Array]:
        def rises(values: Array) -> Array:
            steps: Array = (values[1:] - values[:-1]).take(self._cells)
            return steps

        heights, masses = self._factor * heights.ravel(), masses.ravel()
        parts = self._factor * parts.ravel()
        chords = heights.take(self._cells) + self._shares * rises(heights) + self._overshoots
        events = self._cells + (self._z * rises(masses) >= rises(parts))
        return chords, masses.take(events), parts.take(events)


@dataclass(frozen=True)
class Envelopes:
    """By node and point: a bound on S from above, and an event's mass and partial mean."""

    frame: Frame
    points: Array
    heights: Array
    masses: Array
    parts: Array
    steps: int = 1
    work: int = 0

    @staticmethod
    def first(process: Process, nodes: list[int], atoms: int) -> Envelopes:
        frame = Frame(process, nodes, atoms)
        ends = np.outer(frame.spans, [0, 1])
        hull = Envelopes(frame, ends, *frame.pinned(*np.zeros((3, *ends.shape))))
        return hull._settled(np.outer(frame.spans, np.linspace(0, 1, _FIRST_POINTS)))

    def finer(self) -> Envelopes:
        """Double the cells, and spread them so that width times mass is alike in all."""
        if self.headroom < 4:
            raise TooFine
        rows, size = self.points.shape
        widths = np.diff(self.points).clip(0)
        shares = np.sqrt(widths * np.diff(self.masses).clip(0))
        shares += shares.mean(axis=1, keepdims=True) / 16 + _TINY
        marks = np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1)
        offsets = 2 * np.arange(rows)[:, None]
        wanted = offsets + np.linspace(0, 1, 2 * size - 1)
        points = np.interp(wanted, (offsets + marks / marks[:, -1:]).ravel(), self.points.ravel())
        points = np.sort(points.clip(0, self.frame.spans[:, None]))
        points[:, 0], points[:, -1] = 0, self.frame.spans
        return self._settled(points)

    def _settled(self, points: Array) -> Envelopes:
        """Move to new points, and sweep while that gains more than further points would."""
        frame, steps, work = self.frame, self.steps + 1, self.work
        before, least, idle, reach = math.inf, math.inf, 0, horizon(frame.process)
        targets = np.arange(points.size).reshape(points.shape)[frame.sources].ravel()

        def expected(by_outcome: Array) -> Array:
            return np.bincount(targets, (frame.chances * by_outcome).ravel()).reshape(points.shape)

        with np.errstate(under="ignore"):
            moved = _Lookup(self.points, np.arange(len(points)), points, 1)
            heights, masses, parts = frame.pinned(*moved(self.heights, self.masses, self.parts))
            z = points[frame.sources] - frame.rewards
            ahead = _Lookup(points, frame.successors, z, frame.gamma)
            while work < _WORK_PER_ATOM * frame.atoms:
                chord, mass, part = ahead(heights, masses, parts)
                part += frame.rewards * mass
                heights, masses, parts = frame.pinned(*map(expected, (chord, mass, part)))
                steps, work = steps + 1, work + _CALLS + _POINT * len(targets)
                gap = float((heights - masses * points + parts).sum())
                # The choice of events can go round in a circle, so the gap need not come to rest.
                idle = 0 if (least - gap) * reach > abs(gap) / 4 else idle + 1
                if idle > min(reach, _PATIENCE) or abs(before - gap) * reach <= abs(gap) / 4:
                    break
                before, least = gap, min(least, gap)
        return Envelopes(frame, points, heights, masses, parts, steps, work)

    @property
    def cells(self) -> int:
        return int(len(self.frame.sources) * self.points.shape[1])

    @property
    def used(self) -> float:
        return max(self.work / _WORK_PER_ATOM, self.cells) / self.frame.atoms

    @property
    def headroom(self) -> float:
        return self.used**-2

    @property
    def slack(self) -> fmpq:
        """A bound on all rounding: absolute for the heights, and relative for the events."""
        return fmpq(self.steps * self.frame.roundings, 2**52)
