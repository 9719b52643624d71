"""Chords above and tangents below the shortfall S(z) = E[(z - G)^+], which is convex.

S_x(z) = gamma E[S_Y((z - R) / gamma)], so a backup turns chords and tangents into others. They
close in with the square of the spacing, where bounds on a CDF close in with the spacing itself.
A tangent is an event A, since S(z) >= z P(A) - E[G; A] for every A and z.

The arrays are floats, with each return shifted and scaled into [0, 1], and with a bound on all
their rounding. Which points and which events are used is free, and needs no care.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import ONE, Scalar
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.grid import TooFine, float_below, horizon
from exactrl.returns.exact.moments import moment
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.process import Process

_FIRST_POINTS = 17
# Work is counted as on a grid. One outcome at one point costs so much, and one sweep's calls.
_POINT, _CALLS = 20, 80_000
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
        self.sources, self.firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
        self.roundings = _ROUNDINGS + 2 * int(counts.max())

    def _scaled(self, values: list[Scalar]) -> Array:
        return np.array([float_below(x / self.scale) for x in values])

    def expected(self, by_outcome: Array) -> Array:
        sums: Array = np.add.reduceat(self.chances * by_outcome, self.firsts)
        return sums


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
        hull = Envelopes(frame, ends, *np.zeros((3, *ends.shape)))._pinned()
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

    def _pinned(self) -> Envelopes:
        """Put in what is known at the ends of the support: no event, and the whole."""
        frame = self.frame
        self.heights[:, 0] = self.masses[:, 0] = self.parts[:, 0] = 0
        self.heights[:, -1], self.masses[:, -1] = frame.spans - frame.means, 1
        self.parts[:, -1] = frame.means
        return self

    def _looked_up(self, rows: Array, z: Array, factor: float) -> tuple[Array, Array, Array]:
        """Return the chord and the better event at each z, for factor * G in each of the rows."""
        count, size = self.points.shape
        points, heights = factor * self.points, factor * self.heights.ravel()
        keys = (points + 4 * np.arange(count)[:, None]).ravel()
        cell = keys.searchsorted(z + 4 * rows[:, None]) - 1
        cell = cell.clip(size * rows[:, None], size * rows[:, None] + size - 2)
        widths = np.diff(points.ravel())
        beyond, width = z - points.take(cell), widths.take(cell)
        share = (beyond / np.maximum(width, _TINY)).clip(0, 1)
        # S rises, with slope at most 1. So this bounds it even if z lies outside the cell.
        chord = heights.take(cell) + share * np.diff(heights).take(cell) + (beyond - width).clip(0)
        masses, parts = self.masses.ravel(), factor * self.parts.ravel()
        cell += z * np.diff(masses).take(cell) >= np.diff(parts).take(cell)
        return chord, masses.take(cell), parts.take(cell)

    def _with(self, points: Array, found: tuple[Array, ...], outcomes: int) -> Envelopes:
        work = self.work + _CALLS + _POINT * outcomes * points.shape[1]
        heights, masses, parts = found
        return replace(
            self,
            points=points,
            heights=heights,
            masses=masses,
            parts=parts,
            steps=self.steps + 1,
            work=work,
        )._pinned()

    def _backed_up(self) -> Envelopes:
        frame = self.frame
        z = self.points[frame.sources] - frame.rewards
        chord, mass, part = self._looked_up(frame.successors, z, frame.gamma)
        found = tuple(map(frame.expected, (chord, mass, part + frame.rewards * mass)))
        return self._with(self.points, found, len(z))

    def _settled(self, points: Array) -> Envelopes:
        """Move to new points, and sweep while that gains more than further points would."""
        rows, frame = np.arange(len(points)), self.frame
        before, least, idle, reach = math.inf, math.inf, 0, horizon(frame.process)
        with np.errstate(under="ignore"):
            now = self._with(points, self._looked_up(rows, points, 1), len(rows))
            while now.work < _WORK_PER_ATOM * frame.atoms:
                now = now._backed_up()
                gap = float((now.heights - now.masses * points + now.parts).sum())
                # The choice of events can go round in a circle, so the gap need not come to rest.
                idle = 0 if (least - gap) * reach > abs(gap) / 4 else idle + 1
                if idle > min(reach, _PATIENCE) or abs(before - gap) * reach <= abs(gap) / 4:
                    break
                before, least = gap, min(least, gap)
        return now

    @property
    def cells(self) -> int:
        return int(len(self.frame.sources) * self.points.shape[1])

    @property
    def headroom(self) -> float:
        """Roughly how many times narrower the bounds can get within the limit."""
        atoms = self.frame.atoms
        return min(_WORK_PER_ATOM * atoms / self.work, atoms / self.cells) ** 2

    @property
    def slack(self) -> fmpq:
        """A bound on all rounding: absolute for the heights, and relative for the events."""
        return fmpq(self.steps * self.frame.roundings, 2**52)
