"""Piecewise linear functions that lie below a CDF."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, reciprocal
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.rounding import (
    ceiling,
    exact,
    floats_below,
    floors,
    power_of_two_above,
)
from exactrl.returns.exact.support import End

# Masses are whole numbers out of this. Floats hold them exactly.
WHOLE = 2**52
# Interpolating between two masses in floats is off by fewer units than this.
INTERPOLATION = 4


class Polyline(NamedTuple):
    """The line through the corners (origin + unit * point, level / WHOLE), which is below a CDF.

    So it is the CDF of a law that lies above that law in stochastic order. Points and levels never
    fall, the first level is 0, and a point that is repeated makes a jump. The mass that the last
    level leaves out is `lost`: all that is known is that it is not beyond `top`.
    """

    origin: Scalar
    unit: Scalar
    points: Array
    levels: Array
    top: End

    @staticmethod
    def of_stairs(origin: Scalar, unit: Scalar, points: Array, levels: Array, top: End) -> Polyline:
        """Return the staircase that jumps to each level at its point."""
        corners = np.append(0, levels.repeat(2)[:-1])
        return Polyline(origin, unit, points.repeat(2).astype(float), corners, top)

    @staticmethod
    def through(places: Column, levels: Array, top: End) -> Polyline:
        """Round exact places up to floats, which are finest at the median."""
        origin = places[min(int(levels.searchsorted(WHOLE // 2)), len(levels) - 1)]
        span = places[-1] - places[0]
        unit = power_of_two_above(span) if span else NOUGHT
        inverse = reciprocal(unit or ONE)
        points = -floats_below(places.affine(origin * inverse, -inverse))
        return Polyline(origin, unit, points, levels, top)

    @staticmethod
    def of_masses(law: Masses) -> Polyline:
        levels = floors(law.weights.running_mass.affine(NOUGHT, fmpq(WHOLE))).astype(np.int64)
        twice = np.arange(len(levels)).repeat(2)
        return Polyline.through(
            law.atoms.take(twice), np.append(0, levels[twice[:-1]]), law.atoms[-1]
        )

    def place(self, corner: int) -> Scalar:
        return self.origin + self.unit * exact(self.points[corner])

    def _level(self, corner: int) -> fmpq:
        return fmpq(int(self.levels[corner]), WHOLE)

    @property
    def placed(self) -> fmpq:
        return self._level(-1)

    @property
    def lost(self) -> fmpq:
        return 1 - self.placed

    def mass_up_to(self, z: Scalar, *, strictly: bool = False) -> Scalar:
        """Bound P(Z <= z) from below, or with `strictly` P(Z < z)."""
        corners = range(len(self.points))
        k = (bisect_left if strictly else bisect_right)(corners, z, key=self.place)
        if k not in corners[1:]:
            return self.placed if k else NOUGHT
        share = (z - self.place(k - 1)) / (self.place(k) - self.place(k - 1))
        return self._level(k - 1) + share * (self._level(k) - self._level(k - 1))

    def masses_up_to(self, places: Column, *, strictly: bool = False) -> Column:
        """Do the same in floats, for many places near the line."""
        inverse = reciprocal(self.unit)
        points = floats_below(places.affine(-self.origin * inverse, inverse), strictly=strictly)
        return Column(self.levels_at(points), WHOLE, WHOLE)

    def levels_at(self, points: Array) -> Array:
        before, after, share = segments(self.points, points)
        rise = ((self.levels[after] - self.levels[before]) * share).astype(np.int64)
        levels: Array = self.levels[before] + (rise - INTERPOLATION).clip(0)
        return levels

    def _reach(self, level: Scalar) -> tuple[int, Scalar]:
        """Return the last corner below a level that is placed, and the point at that level."""
        k = int(self.levels.searchsorted(ceiling(level * WHOLE))) - 1
        if k < 0:
            return 0, exact(self.points[0])
        share = (level - self._level(k)) / (self._level(k + 1) - self._level(k))
        left, right = map(exact, self.points[k : k + 2])
        return k, left + share * (right - left)

    def quantile(self, level: Scalar, *, strictly: bool = False) -> End:
        """Bound from above where the CDF reaches a level, or with `strictly` where it passes it."""
        if strictly and (whole := ceiling(level * WHOLE)) == level * WHOLE:
            k = int(self.levels.searchsorted(whole, "right"))
            if self.levels[k - 1] == whole:
                return self.place(k - 1) if k < len(self.levels) else self.top
        return self.top if level > self.placed else self.origin + self.unit * self._reach(level)[1]

    def area(self, start: Scalar, stop: Scalar) -> Scalar:
        """Bound the integral of the quantiles from above, between two levels that are placed."""

        def past_corner(level: Scalar) -> tuple[int, Scalar]:
            k, point = self._reach(level)
            return k, (level - self._level(k)) * (exact(self.points[k]) + point) / 2

        (i, before), (j, after) = past_corner(start), past_corner(stop)
        terms = np.diff(self.levels[i : j + 1]) * (self.points[i:j] + self.points[i + 1 : j + 1])
        terms = terms[terms.nonzero()]
        # Each term was rounded twice, and `fsum` rounds once.
        doubled = exact(math.fsum(terms.tolist())) + exact(float(abs(terms).sum())) / 2**50
        return (stop - start) * self.origin + self.unit * (doubled / (2 * WHOLE) + after - before)


def segments(corners: Array, points: Array) -> tuple[Array, Array, Array]:
    """Return the corners on each side of each point, and the share of the way between them.

    At a jump, a point lies after it. Outside the corners, both are the nearest.
    """
    after = corners.searchsorted(points, "right")
    before, after = (after - 1).clip(0), after.clip(None, len(corners) - 1)
    left = corners[before]
    share = np.divide(
        points - left, corners[after] - left, out=np.zeros(len(points)), where=before < after
    )
    return before, after, share
