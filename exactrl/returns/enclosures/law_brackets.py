"""Brackets around a law that is known in closed form, to compare it with a return."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from exactrl.distributions.infinite.curves import (
    Curve,
    bits_for,
    precision,
    require_reachable,
    to_ball,
)
from exactrl.distributions.infinite.terms import Terms, mirrored
from exactrl.metrics.envelopes import Envelope, LeftTail
from exactrl.numbers import NOUGHT, ONE, Column, Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.numbers.signs.balls import ends
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.polylines import INTERPOLATION, WHOLE, Polyline
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.enclosures.rounding import power_of_two_above
from exactrl.size_limits import current_limit

# The cells across the middle of a law go by these powers of two.
_LEVELS = range(5, 56, 2)
_MOST_TAIL_BITS = 46
# One value of a CDF costs as much as this many atoms.
_VALUE = 100


@dataclass(frozen=True)
class _LawBracket(Bracket):
    """What was clipped is bounded by envelopes, so the law needs no higher moment."""

    tails: tuple[Envelope, ...] = ()
    step: fmpq = ONE

    def clipping_error(self, p: Scalar) -> fmpq:
        return _total([tail.reach(to_ball(p)) for tail in self.tails], self.step)

    def cdf_error(self, p: Scalar) -> fmpq:
        return _total([tail.norm(to_ball(p)) for tail in self.tails], min(self.step, ONE))


def _total(bounds: list[arb], size: fmpq = ONE) -> fmpq:
    """Bound a sum. A trace of `size` is added, as a normal tail can be too small to write out."""
    bound = sum(bounds, arb(size / WHOLE**2) if bounds else arb(0))
    if not bound.is_finite():
        raise TooFine
    return ends(bound)[1]


def law_brackets(terms: Terms, is_hopeless: Callable[[float, float], bool]) -> Iterator[Bracket]:
    """Yield ever closer brackets. `is_hopeless` is that of a `Narrowing`."""
    with precision(bits_for(fmpq(1), terms)):
        curve = Curve(terms)
        low, middle, high = (curve.bracket(fmpq(k, 8), None, None)[1] for k in (1, 4, 7))
        core = ends(to_ball(high - low or curve.span[1] - curve.span[0] or curve.unit))[1]
    for level in _LEVELS:
        step = power_of_two_above(core) / 2 ** (level + 1)
        with precision(bits_for(step, terms) + _MOST_TAIL_BITS):
            curves = Curve(mirrored(terms)), Curve(terms)
            light = arb(2) ** -min(4 * level, _MOST_TAIL_BITS)
            (last, above), (first, below) = (_cut(side, step, light) for side in curves)
            centre = floor(middle / step)
            down = _line(curves[0], step, (last, -centre, -first), 2**level, not below)
            up = _line(curves[1], step, (first, centre, -last), 2**level, not above)
        yield _LawBracket(up, down, tails=(*below, *above), step=step)
        used = len(up.points) * _VALUE / current_limit("atoms")
        if is_hopeless(used, used**-2):
            return


def _cut(curve: Curve, step: fmpq, light: arb) -> tuple[int, list[Envelope]]:
    """Return a multiple of the step with little mass to its left, and bounds on that tail."""
    tail, reach = LeftTail(curve), curve.unit
    if tail.is_empty:
        return floor(tail.edge / step), []
    while True:
        place = floor((tail.edge - reach) / step)
        envelopes = tail.envelopes(place * step)
        if sum((envelope.height for envelope in envelopes), arb(0)) < light:
            return place, envelopes
        require_reachable(reach := 2 * reach)


def _line(
    curve: Curve, step: fmpq, span: tuple[int, int, int], core: int, is_bounded: bool
) -> Polyline:
    places, levels = corners_below(curve, step, span, core)
    top = places[-1] * step if is_bounded else math.inf
    return Polyline.through(Column.over(places, 1).affine(NOUGHT, step), levels, top)


def corners_below(
    curve: Curve, step: fmpq, span: tuple[int, int, int], core: int
) -> tuple[list[int], Array]:
    """Return the corners of a line below the CDF: multiples of the step, and levels out of `WHOLE`.

    The span is the first, the central and the last multiple. The line is within about one step of
    the CDF for `core` steps from the centre, and further off in proportion beyond.
    """
    (low, centre, last), allowed = span, current_limit("atoms")

    def levels(place: int) -> list[int]:
        balls = (to_ball(exact) + rest for exact, rest in curve.levels(place * step))
        return [max(int((x * WHOLE).lower().floor().fmpq().p), 0) for x in balls]

    def bend(left: fmpq, right: fmpq) -> int:
        """Bound the gap between the CDF and its chord."""
        if curve.knots.between(left, right) is not None:
            return WHOLE
        half_curvature = curve.formula(left)(arb(left).union(arb(right)), 3)[2]
        error = abs(half_curvature) * (right - left) ** 2 * (WHOLE // 4)
        return int(error.upper().ceil().fmpq().p) if error < WHOLE else WHOLE

    start = levels(low)[1]
    corners = [(low, 0), (low, start)]
    waiting = [(last, *levels(last))] if low < last else []
    while waiting:
        high, before, at = waiting[-1]
        stride = max(low - centre, centre - high, core) // core
        strides, rise = (high - low - 1) // stride, before - start
        if strides and rise > 2 * INTERPOLATION:
            if (error := bend(low * step, high * step)) > rise // (4 * strides) + INTERPOLATION:
                waiting.append((middle := (low + high) // 2, *levels(middle)))
                if (allowed := allowed - _VALUE) < 0:
                    raise TooFine
                continue
            # The chord, lowered by its error, counts from where it passes 0.
            skipped = -((high - low) * min(start - error, 0) // rise)
            corners += [(low + skipped, max(start - error, 0)), (high, before - error)]
        else:
            corners.append((high, start))
        corners.append((high, at))
        low, _, start = waiting.pop()
    heights = np.array([level for _, level in corners])
    return [place for place, _ in corners], np.minimum.accumulate(heights[::-1])[::-1]
