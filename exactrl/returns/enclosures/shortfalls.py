"""CVaR and w_1 from the envelopes of one node. From here on the arithmetic is exact."""

from bisect import bisect_left
from itertools import pairwise

from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.numbers import NOUGHT, ONE, Enclosure, Scalar, total
from exactrl.returns.enclosures.envelopes import Envelopes
from exactrl.returns.enclosures.rounding import exact, float_below, rounded_out
from exactrl.returns.exact.moments import moment

Bounds = tuple[Scalar, Scalar]

# More than all that underflow, and the flooring of tiny inputs, can have lost.
_UNDERFLOW = fmpq(1, 2**100)


class Shortfall:
    """Bounds on S(z) = E[(z - G)^+] at one node."""

    def __init__(self, envelopes: Envelopes, node: int) -> None:
        frame = envelopes.frame
        row, self._slack = frame.rows[node], envelopes.slack
        self._points, self._heights = envelopes.points[row], envelopes.heights[row]
        self._masses, self._parts = envelopes.masses[row], envelopes.parts[row]
        self._low, self._scale = frame.lows[node], frame.scale
        self._mean = moment(frame.process, node, 1)

    def _point(self, k: int) -> Scalar:
        return self._low + self._scale * exact(self._points[k])

    def _tangent(self, k: int) -> Bounds:
        """Return a and b such that S(z) >= a z - b everywhere."""
        if k == len(self._points) - 1:
            return ONE, self._mean
        slope = max(exact(self._masses[k]) * (1 - self._slack) - _UNDERFLOW, NOUGHT)
        part = exact(self._parts[k]) * (1 + self._slack) + _UNDERFLOW
        return slope, slope * self._low + self._scale * part

    def _cell(self, z: Scalar) -> int:
        return bisect_left(range(1, len(self._points) - 1), z, key=self._point)

    def _upper(self, z: Scalar) -> Scalar:
        k = self._cell(z)
        left, right = self._point(k), self._point(k + 1)
        a, b = (self._scale * (exact(x) + self._slack) for x in self._heights[k : k + 2])
        if z <= left:
            return a
        return b + z - right if z >= right else a + (b - a) * (z - left) / (right - left)

    def _tangents(self, z: Scalar) -> list[Bounds]:
        k = self._cell(z)
        return [self._tangent(k), self._tangent(k + 1)]

    def at(self, z: Scalar) -> Bounds:
        return max(a * z - b for a, b in self._tangents(z)), self._upper(z)

    def least(self, level: Scalar, left: Scalar, right: Scalar) -> Bounds:
        """Bound the minimum of S(z) - level * z between two points, for a level in (0, 1]."""
        k = bisect_left(range(1, len(self._points) - 1), level, key=lambda k: self._tangent(k)[0])
        (a, b), (c, d) = self._tangent(k), self._tangent(k + 1)
        # A mixture of the two tangents is flat, so it bounds the minimum over the whole line.
        lows = [-b - (d - b) * (level - a) / (c - a)]
        for slope, offset in (*self._tangents(left), *self._tangents(right)):
            lows.append((slope - level) * (left if slope > level else right) - offset)
        best = int((self._heights - float_below(level) * self._points).argmin())
        z = min(max(self._point(best), left), right)
        return max(lows), self._upper(z) - level * z

    def cvar(self, level: Scalar, width: fmpq) -> Enclosure:
        """CVaR is the greatest z - S(z) / level."""
        low, high = self.least(level, self._low, self._low + self._scale)
        return rounded_out(-high / level, -low / level, width)

    def area_between(self, law: Masses, width: fmpq) -> Enclosure:
        """Bound w_1. Between two atoms, S(z) - level * z falls to its least and rises again."""
        atoms, levels = law.atoms.values(), law.weights.running_mass.values()
        stretches = list(zip(levels, pairwise(atoms), strict=False))
        fixed = self._mean - atoms[-1] - total([c * (a + b) for c, (a, b) in stretches])
        terms = [self.at(y) for y in atoms]
        terms += [(-high, -low) for low, high in (self.least(c, *ends) for c, ends in stretches)]
        low, high = (fixed + 2 * total(side) for side in zip(*terms, strict=True))
        return rounded_out(low, high, width)
