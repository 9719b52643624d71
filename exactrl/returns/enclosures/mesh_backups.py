"""The Bellman backup of piecewise linear lower bounds on CDFs.

F_x(z) = E[F_Y((z - R) / gamma)], so each outcome gives a bound with corners in new places. Across
each cell between the knots of x, it is replaced by its chord, lowered until that passes under every
corner. Where the CDF is smooth, this loses only the square of the cell's width.

The floats are rigorous bounds. Corners are moved right, and chords and probabilities are lowered,
each by more than the rounding that it can meet.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, Scalar, reciprocal
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.rounding import (
    GRAIN,
    float_below,
    images_above,
    power_of_two_above,
)
from exactrl.returns.exact.support import highest, lowest, number, path_values
from exactrl.returns.process import Process

# How far a chord is above a corner is off by less than this share of the heights of its ends.
_CHORD_ROUNDING = 2.0**-49
# Apart from that, a height is off by fewer roundings than this, and by one for each outcome.
_ROUNDINGS = 12
# Rounding alone should not make a chord give way.
_NEARLY_ALL = 1 - 2.0**-40


class Scaling(NamedTuple):
    """A node's floats stand for (G - centre) / unit, which lies in [-1, 1].

    The centre is the return of the likeliest path, so floats are finest where the mass is, even
    beside a rare and vast reward. The unit of a return that is certain is 0.
    """

    centre: Scalar
    unit: fmpq

    @staticmethod
    def of(process: Process, node: int) -> Scaling:
        known: dict[int, Scaling] = process.memo["scaling"]
        if node not in known:
            known[ENDED] = Scaling(NOUGHT, NOUGHT)
            nodes = process.reached([node], known)
            likeliest = {x: max(process.steps[x], key=lambda o: o.probability) for x in nodes}
            exits = {y: known[y].centre for _, y, _ in likeliest.values() if y in known}
            centres = path_values(process, likeliest, exits)
            assert centres is not None  # There is a discount.
            for x in nodes:
                span = number(highest(process, x)) - number(lowest(process, x))
                known[x] = Scaling(centres[x], power_of_two_above(span) if span else NOUGHT)
        return known[node]

    def divided(self, x: Scalar) -> float:
        return float_below(x * reciprocal(self.unit)) if self.unit else 0.0


class Equations(NamedTuple):
    """By outcome: its row, its successor's row, its chance, and the map between their floats."""

    rows: Array
    successors: Array
    chances: Array
    shifts: Array
    scales: Array

    @staticmethod
    def of(process: Process, nodes: Sequence[int], ahead: Mapping[int, int]) -> Equations:
        """Return the equations of the nodes, where `ahead` gives the rows of their successors."""
        places, numbers, gamma = [], [], process.gamma
        for row, x in enumerate(nodes):
            own, outcomes = Scaling.of(process, x), process.steps[x]
            margin = 1 - fmpq(_ROUNDINGS + len(outcomes), 2**53)
            for p, y, r in outcomes:
                centre, unit = Scaling.of(process, y)
                shift = own.divided(r + gamma * centre - own.centre)
                places.append((row, ahead[y]))
                numbers.append((float_below(p * margin), shift, own.divided(gamma * unit)))
        (rows, successors), (chances, shifts, scales) = np.array(places).T, np.array(numbers).T
        return Equations(rows, successors, chances, shifts, scales)

    def of_rows(self, rows: slice) -> Equations:
        """Return those of some rows, which are numbered anew. The successors are not."""
        outcomes = slice(*self.rows.searchsorted([rows.start, rows.stop]))
        return Equations(self.rows[outcomes] - rows.start, *(x[outcomes] for x in self[1:]))

    def with_mirror(self, ahead: Knots) -> Equations:
        """Add those of -G, for successors that have their mirror rows."""
        return Equations(
            np.append(self.rows, 2 * self.rows[-1] + 1 - self.rows),
            np.append(self.successors, len(ahead.counts) - 1 - self.successors),
            np.tile(self.chances, 2),
            np.append(self.shifts, -self.shifts),
            np.tile(self.scales, 2),
        )

    def corners(self, ahead: Knots) -> tuple[Knots, Array]:
        """Return the images of the successors' knots, a row for each outcome, and their places."""
        (points, counts), places = ahead.picked(self.successors)
        images = images_above(points, self.shifts.repeat(counts), self.scales.repeat(counts))
        return Knots(images, counts), places


class Knots(NamedTuple):
    """Rows of points, one row after another. Each row is in order."""

    points: Array
    counts: Array

    @property
    def firsts(self) -> Array:
        firsts: Array = self.counts.cumsum() - self.counts
        return firsts

    @property
    def lasts(self) -> Array:
        lasts: Array = self.counts.cumsum() - 1
        return lasts

    @property
    def keys(self) -> Array:
        """NumPy orders complex numbers by their real parts first, so these are all in order."""
        keys: Array = np.arange(len(self.counts)).repeat(self.counts) + 1j * self.points
        return keys

    def with_mirror(self) -> Knots:
        """Add the rows for -G. Of n rows or points in all, number n - 1 - i mirrors number i."""
        points, counts = self
        return Knots(np.append(points, -points[::-1]), np.append(counts, counts[::-1]))

    def picked(self, rows: Array) -> tuple[Knots, Array]:
        """Return these rows, and the place here of each of their points."""
        counts = self.counts[rows]
        places = (self.firsts[rows] - counts.cumsum() + counts).repeat(counts)
        places += np.arange(len(places))
        return Knots(self.points[places], counts), places


class Backup:
    """Takes heights at the knots `ahead` to heights at the `knots`. Both have their mirror rows.

    The height at the first knot of a row is 0. The last cell lies beyond the support.
    """

    def __init__(self, equations: Equations, knots: Knots, ahead: Knots) -> None:
        equations = equations.with_mirror(ahead)
        corners, sources = equations.corners(ahead)
        wanted, self._targets = knots.picked(equations.rows)
        self._chances = equations.chances.repeat(wanted.counts)
        self._chances[wanted.firsts] = 0
        self._size, self._lasts = len(knots.points), knots.lasts
        self.cells = (len(sources) + len(self._targets)) // 2

        # The corners that lie in a cell (left, right], and their shares of the way across it.
        rights = wanted.keys.searchsorted(corners.keys)
        is_past_first = rights > wanted.firsts.repeat(corners.counts)
        [inner] = (is_past_first & (rights <= wanted.lasts.repeat(corners.counts))).nonzero()
        self._cells, self._corners = rights[inner] - 1, sources[inner]
        left, right = wanted.points[self._cells], wanted.points[self._cells + 1]
        self._shares = (corners.points[inner] - left) / (right - left)

        # The corners on each side of a knot, and their weights. Outside them, the nearest counts.
        passed = np.bincount(rights, minlength=len(wanted.points) + 1)[:-1].cumsum()
        before = np.maximum(passed - 1, corners.firsts.repeat(wanted.counts))
        after = np.minimum(passed, lasts := corners.lasts.repeat(wanted.counts))
        before = np.minimum(before, lasts)
        left, right, is_between = corners.points[before], corners.points[after], before < after
        width = np.where(is_between, right - left, 1)
        self._before, self._left = sources[before], np.where(is_between, right - wanted.points, 1)
        self._after, self._right = sources[after], np.where(is_between, wanted.points - left, 0)
        self._left /= width
        self._right /= width

    def __call__(self, heights: Array) -> Array:
        values = heights.take(self._before) * self._left
        values += heights.take(self._after) * self._right
        lefts, rights = values[:-1], values[1:]
        excess = (rights - lefts).take(self._cells) * self._shares
        excess += lefts.take(self._cells) - heights.take(self._corners)
        dips = np.zeros(len(lefts))
        np.maximum.at(dips, self._cells, excess)
        dips += (lefts + rights) * _CHORD_ROUNDING
        # A chord that would sink below the knot before gives way to a flat line, as CDFs rise.
        room = np.minimum(lefts, rights)
        room[1:] -= lefts[:-1] * _NEARLY_ALL
        is_flat = dips > room
        lowered = np.where(is_flat, lefts, rights - dips)
        dips[is_flat] = 0
        # A knot takes the lower of the heights that its two cells give it.
        lefts -= dips
        np.minimum(rights, lowered, out=rights)
        values *= self._chances
        sums = np.bincount(self._targets, values, self._size)
        sums[sums < GRAIN] = 0
        sums[self._lasts] = 1
        return sums
