"""Two laws that hold a law between them, and the bounds on its risk that follow."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Scalar, show
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.enclosures.polylines import Polyline
from exactrl.returns.enclosures.rounding import ceiling, power_bounds
from exactrl.returns.exact.support import End, number

_HALF = fmpq(1, 2)
# E[(z - Z)^k], from z and an even k.
MomentAbout = Callable[[Scalar, int], End]


@dataclass(frozen=True)
class Bracket:
    """Lines below the CDFs of Z and of -Z. Moments bound what they lose of an unbounded law."""

    up: Polyline
    down: Polyline
    moment_about: MomentAbout = lambda z, order: math.inf

    @staticmethod
    def around(law: Masses) -> Bracket:
        return Bracket(Polyline.of_masses(law), Polyline.of_masses(reflected(law)))

    def mirror(self) -> Bracket:
        """Return the bracket of -Z."""
        return Bracket(self.down, self.up, lambda z, order: self.moment_about(-z, order))

    def cdf(self, z: Scalar) -> tuple[Scalar, Scalar]:
        return self.up.mass_up_to(z), 1 - self.down.mass_up_to(-z, strictly=True)

    def quantile(self, level: Scalar) -> tuple[End, End]:
        return -self.down.quantile(1 - level, strictly=True), self.up.quantile(level)

    def cvar(self, level: Scalar, mean: End) -> tuple[End, End]:
        """It is also the mean less the upper part, which a rare great loss does not blur."""

        def most(bracket: Bracket, own: tuple[Scalar, Scalar], whole: End) -> End:
            area = bracket._area(*own)
            # The rest of the levels, as the mirror image numbers them.
            rest = (1 - own[0], ONE) if own[0] else (NOUGHT, 1 - own[1])
            other = bracket.mirror()._area(*rest)
            if not (isinstance(whole, float) or isinstance(other, float)):
                area = area if is_below(area, whole + other) else whole + other
            return area if isinstance(area, float) else area / level

        return -most(self.mirror(), (1 - level, ONE), -mean), most(self, (NOUGHT, level), mean)

    @property
    def area(self) -> Scalar:
        """The area between the two bounds on the CDF of a bounded law."""
        return number(self._area(NOUGHT, ONE)) + number(self.mirror()._area(NOUGHT, ONE))

    def _area(self, start: Scalar, stop: Scalar) -> End:
        """Bound the integral of the quantiles between two levels from above."""
        placed = self.up.placed
        near = self.up.area(min(start, placed), min(stop, placed))
        if not stop > (edge := max(start, placed)):
            return near
        height = self.up.top
        if isinstance(height, float):
            # By Hölder's inequality, this bounds the mean of the highest 1 - edge of the mass.
            if (spread := self._spread(ONE)) is None:
                return math.inf
            size, share = spread
            height = self._centre + size * power_bounds(1 / (1 - edge), share)[1]
        return near + (stop - edge) * height

    @cached_property
    def _centre(self) -> Scalar:
        return number(self.up.quantile(min(_HALF, self.up.placed)))

    def _spread(self, p: Scalar) -> tuple[fmpq, fmpq] | None:
        """Bound the k-norm of Z less its centre, for a high even k above p. Return it and 1/k."""
        for order in range(4 * ceiling(p) + 4, floor(p), -2):
            if not isinstance(moment := self.moment_about(self._centre, order), float):
                return power_bounds(moment, fmpq(1, order))[1], fmpq(1, order)
        return None

    @property
    def ends(self) -> tuple[Scalar, Scalar]:
        """The span that Z is clipped to, for a distance. An end of the support is not moved."""
        low, high = (
            max(line.place(-1), -other.place(0) if isinstance(line.top, float) else line.top)
            for line, other in ((self.down, self.up), (self.up, self.down))
        )
        return -low, high

    @property
    def clipped(self) -> tuple[fmpq, fmpq]:
        """Bounds on the masses beyond the two `ends`."""
        low, high = (x.lost if isinstance(x.top, float) else NOUGHT for x in (self.down, self.up))
        return low, high

    def clipping_error(self, p: Scalar) -> fmpq:
        """Bound the p-norm of what clipping moved, by Hölder's inequality."""
        if not (mass := sum(self.clipped, NOUGHT)):
            return NOUGHT
        if (spread := self._spread(p)) is None:
            raise NoClosedForm(
                f"an enclosure needs a finite moment of an even order above {show(p)}"
            )
        size, share = spread
        return size * power_bounds(mass, 1 / p - share)[1]

    def cdf_error(self, p: Scalar) -> fmpq:
        """Clipping changes the CDF by at most the mass moved, and its integral by w_1."""
        mass = sum(self.clipped, NOUGHT)
        return mass and mass * power_bounds(self.clipping_error(ONE) / mass, 1 / p)[1]


def reflected(law: Masses) -> Masses:
    """Return the law of -Z, from one whose atoms are in order."""
    back = slice(None, None, -1)
    return Masses(-law.atoms.take(back), law.weights.take(back))
