"""Bounds on the far left tail of a CDF, which end an integral after finitely many cells."""

from dataclasses import dataclass

from flint import arb

from exactrl.distributions.infinite.curves import Curve, to_ball
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail
from exactrl.distributions.infinite.terms import of_kind
from exactrl.metrics.refining import UNKNOWN, raised
from exactrl.metrics.tails import strengths
from exactrl.numbers import ONE, Scalar, vanishes


@dataclass(frozen=True)
class Envelope:
    """A bound at a distance t further left: height times a decay in t / length.

    The decay of x is (1 + x)^-index, or without an index exp(-x).
    """

    height: arb
    length: arb
    index: arb | None = None

    def norm(self, p: arb) -> arb:
        """Return its L_p norm over t > 0."""
        rate = p if self.index is None else p * self.index - 1
        return self.height * (self.length / rate) ** (1 / p) if rate > 0 else UNKNOWN

    def reach(self, p: arb) -> arb:
        """Return a bound on the L_p norm of t, for a tail whose mass beyond t it bounds."""
        factor = (p + 1).gamma()
        if self.index is not None:
            if not self.index > p:
                return UNKNOWN
            factor *= (self.index - p).gamma() / self.index.gamma()
        return self.length * raised((self.height * factor).upper(), 1 / p)


class LeftTail:
    """Beyond every knot and shift, envelopes add up to a bound on |F| and on its variation."""

    def __init__(self, curve: Curve) -> None:
        self.edge = curve.span[0]
        self._light = [
            (shape, copies.atoms[0], to_ball(abs(copies.weights).total()))
            for shape, copies in curve.terms
            if isinstance(shape, Gaussian) or (isinstance(shape, Ladder) and shape.reaches(-1))
        ]
        heavy = [(s, copies) for s, copies in of_kind(curve.terms, PowerTail) if s.reaches(-1)]
        self.poles = [copies.atoms[i] for _, copies in heavy for i in (0, -1)]
        self._powers = [
            (to_ball(a), abs(to_ball(c))) for a, c in strengths(curve.terms, -1) if not vanishes(c)
        ]
        # Moving a pole by d changes y^-a by at most a d y^-(a + 1), and likewise its slope.
        for shape, (poles, weights) in heavy:
            moved = poles.affine(-min(self.poles), ONE).dot(abs(weights))
            if not vanishes(moved):
                a = to_ball(shape.index)
                self._powers.append((a + 1, a * to_ball(shape.strength) * to_ball(moved)))

    @property
    def is_heavy_only(self) -> bool:
        return not self._light

    @property
    def is_empty(self) -> bool:
        return not self._light and not self.poles

    def envelopes(self, z: Scalar) -> list[Envelope]:
        """The point must lie left of `edge`."""
        result = []
        for shape, shift, mass in self._light:
            distance = to_ball(shift - z)
            if isinstance(shape, Gaussian):
                # erfc is log-concave, so it falls at least as fast as at 0: at the rate 2/sqrt(pi).
                unit = to_ball(shape.unit)
                result.append(Envelope(mass * (distance / unit).erfc() / 2, unit))
            else:
                length = to_ball(shape.step) / to_ball(shape.ratio).log()
                result.append(Envelope(mass * (-distance / length).exp(), length))
        for index, strength in self._powers:
            distance = to_ball(min(self.poles) - z)
            result.append(Envelope(strength * distance**-index, distance, index))
        return result
