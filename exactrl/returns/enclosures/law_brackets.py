"""Brackets around a law that is known in closed form, to compare it with a return."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from exactrl.distributions.finite.masses import Masses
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
from exactrl.returns.enclosures.brackets import WHOLE, Bracket, reflected
from exactrl.returns.enclosures.grid import TooFine
from exactrl.size_limits import current_limit

# The cells across the middle of a law go by these powers of two.
_LEVELS = range(5, 64)
_MOST_TAIL_BITS = 46
# One value of a CDF costs as much as this many points.
_VALUE = 40
# Interpolating in floats is off by fewer units of mass than this.
_ROUNDING = 4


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


def law_brackets(terms: Terms) -> Iterator[Bracket]:
    """Yield ever closer brackets. Their points thin out with the distance from the middle."""
    with precision(bits_for(fmpq(1), terms)):
        curve = Curve(terms)
        low, middle, high = (curve.bracket(fmpq(k, 8), None, None)[1] for k in (1, 4, 7))
        core = ends(to_ball(high - low or curve.span[1] - curve.span[0] or curve.unit))[1]
    for level in _LEVELS:
        step = fmpq(2) ** (core.p.bit_length() - core.q.bit_length() - level)
        with precision(bits_for(step, terms) + _MOST_TAIL_BITS):
            curves = Curve(mirrored(terms)), Curve(terms)
            light = arb(2) ** -min(4 * level, _MOST_TAIL_BITS)
            (last, above), (first, below) = (_cut(side, step, light) for side in curves)
            centre = floor(middle / step)
            down = _rounded_up(curves[0], step, (last, -centre, -first), 2**level)
            up = _rounded_up(curves[1], step, (first, centre, -last), 2**level)
            clipped = _total([x.height for x in below]), _total([x.height for x in above])
        yield _LawBracket(reflected(down), up, clipped, tails=(*below, *above), step=step)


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


def _rounded_up(curve: Curve, step: fmpq, span: tuple[int, int, int], core: int) -> Masses:
    """Return a law above that of the curve, once that is clipped to the ends of the span."""
    first, centre, last = span
    pieces = list(cdf_below(curve, step, first, last, centre, core))
    places = Column.joined([places for places, _ in pieces])
    heights = np.maximum.accumulate(np.concatenate([heights for _, heights in pieces]).clip(0))
    heights[-1] = WHOLE
    weights = np.diff(heights, prepend=0)
    [kept] = weights.nonzero()
    return Masses(places.take(kept).affine(NOUGHT, step), Column(weights[kept], WHOLE, WHOLE))


def cdf_below(
    curve: Curve, step: fmpq, first: int, last: int, centre: int, core: int
) -> Iterator[tuple[Column, Array]]:
    """Yield multiples of the step in order, with lower bounds on the CDF there out of `WHOLE`.

    Points lie one step apart within `core` steps of the centre, and further apart in proportion
    beyond. A chord serves where the CDF bends by far less than it rises between two points.
    """
    allowed = current_limit("atoms")

    def levels(place: int) -> list[int]:
        balls = (to_ball(exact) + rest for exact, rest in curve.levels(place * step))
        return [int((x * WHOLE).lower().floor().fmpq().p) for x in balls]

    def bend(left: fmpq, right: fmpq) -> int | float:
        if curve.knots.between(left, right) is not None:
            return math.inf
        half_curvature = curve.formula(left)(arb(left).union(arb(right)), 3)[2]
        error = abs(half_curvature) * (right - left) ** 2 * (WHOLE // 4)
        return int(error.upper().ceil().fmpq().p) if error < WHOLE else math.inf

    low, start = first, levels(first)[1]
    yield Column.over([first], 1), np.array([start])
    waiting = [(last, *levels(last))] if first < last else []
    while waiting:
        high, before, at = waiting[-1]
        stride = max(low - centre, centre - high, core) // core
        count, rise = (high - low - 1) // stride, before - start
        if count and rise > 2 * _ROUNDING:
            if (error := bend(low * step, high * step)) > rise // (4 * count) + _ROUNDING:
                waiting.append((middle := (low + high) // 2, *levels(middle)))
                if (allowed := allowed - _VALUE) < 0:
                    raise TooFine
                continue
            if (allowed := allowed - 2 * count) < 0:
                raise TooFine
            inner = np.arange(1, count + 1)
            chord = (inner * (stride / (high - low)) * rise).astype(np.int64)
            places = Column(inner, 1, count).affine(fmpq(low), fmpq(stride))
            yield places, chord + (start - error - _ROUNDING)
        yield Column.over([high], 1), np.array([at])
        low, _, start = waiting.pop()
