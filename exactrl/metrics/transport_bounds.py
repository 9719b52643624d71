"""Enclosures of the Wasserstein distances.

The levels up to 1/2 are cut into cells, and the others are those of the mirror images, so that
both tails have small levels, which floating point holds well. On a cell each quantile function is
a proposed polynomial, whose error follows from its residual in F(Q(u)) = u.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flint import arb, arb_poly, arb_series, ctx, fmpq

from exactrl.distributions.infinite.curves import Curve, require_reachable, to_ball
from exactrl.distributions.infinite.knots import End
from exactrl.distributions.infinite.polynomials import HALF
from exactrl.distributions.infinite.shapes import Gaussian
from exactrl.distributions.infinite.terms import Terms, difference, mirrored, of_kind
from exactrl.errors import NoClosedForm
from exactrl.metrics.envelopes import LeftTail
from exactrl.metrics.refining import UNKNOWN, Cell, bounds_of, degree_for, raised, size_of
from exactrl.metrics.tails import strengths
from exactrl.numbers import NOUGHT, Scalar, vanishes
from exactrl.numbers.signs.balls import ends

# Bounds on the quantiles of one law, at a level or over a cell of levels.
Bracket = tuple[End, End]

_SPARE_BITS = 8


@dataclass(frozen=True)
class _Job:
    curves: list[Curve]
    tails: list[LeftTail]
    tails_match: bool
    p: arb | None
    degree: int


def transport_cells(first: Terms, second: Terms, p: arb | None, width: fmpq) -> Iterator[Cell]:
    """Cover the levels for the integral of |Q - Q'|^p, or with no p, for its supremum."""
    for laws in ((first, second), (mirrored(first), mirrored(second))):
        curves = [Curve(law) for law in laws]
        tails = [LeftTail(curve) for curve in curves]
        match = all(tail.is_heavy_only and tail.poles for tail in tails) and all(
            vanishes(c) for _, c in strengths(difference(*laws), -1)
        )
        indices = [to_ball(index) for law in laws for index, _ in strengths(law, -1)]
        if p is not None and not match and not all(index > p for index in indices):
            raise NoClosedForm(
                "the distance is finite, but tails with no moment of that order agree too loosely "
                "for an enclosure"
            )
        brackets: list[Bracket] = []
        for curve, tail in zip(curves, tails, strict=True):
            low = curve.knots.places[0] if tail.is_empty else None
            brackets.append((low, curve.bracket(HALF, low, None)[1]))
        yield _Levels(_Job(curves, tails, match, p, degree_for(width)), NOUGHT, HALF, brackets)


class _Levels:
    """The levels strictly between `bottom` and `top`."""

    def __init__(self, job: _Job, bottom: fmpq, top: fmpq, brackets: list[Bracket]) -> None:
        self._job, self._bottom, self._top, self._brackets = job, bottom, top, brackets
        self._cut = (bottom + top) / 2
        self._at_cut: list[Bracket] | None = None
        self.low, self.high = arb(0), UNKNOWN
        finite = [(a, b) for a, b in brackets if a is not None and b is not None]
        if len(finite) < len(brackets):
            require_reachable(top)
            self._cut = top / 4
            self.high = self._tail_bound()
            return
        half = arb((top - bottom) / 2)
        models = [(arb_poly([to_ball((a + b) / 2)]), abs(to_ball((b - a) / 2))) for a, b in finite]
        breaks = [self._break(curve, *ends) for curve, ends in zip(job.curves, finite, strict=True)]
        if inside := [u for found in breaks for u in found or () if bottom < u < top]:
            self._cut = inside[0]
        elif not any(breaks):
            for i, (low, high) in enumerate(finite):
                if low < high:
                    f, error = self._taylor(job.curves[i], low, high, self._middle()[i], half)
                    if error < models[i][1]:
                        models[i] = f, error
        (f, error), (g, other) = models
        self.low, self.high = bounds_of(f - g, error + other, half, job.p)

    def _break(self, curve: Curve, low: Scalar, high: Scalar) -> list[fmpq]:
        """Return levels near which the quantile changes its formula, if it may within the cell."""
        if low >= high:
            return []
        knot = curve.knots.between(low, high)
        if knot is not None:
            return [*_level(curve, knot, 0), *_level(curve, knot, 1)]
        if not curve.excess(low, self._bottom)[1] <= 0:
            return _level(curve, low, 1)
        return [] if curve.excess(high, self._top)[0] >= 0 else _level(curve, high, 0)

    def _middle(self) -> list[Bracket]:
        if self._at_cut is None:
            pairs = zip(self._job.curves, self._brackets, strict=True)
            self._at_cut = [curve.bracket(self._cut, *bracket) for curve, bracket in pairs]
        return self._at_cut

    def _taylor(
        self, curve: Curve, low: Scalar, high: Scalar, middle: Bracket, half: arb
    ) -> tuple[arb_poly, arb]:
        """Return q and a bound on |Q(cut + half * s) - q(s)| for s in [-1, 1]."""
        a, b = (to_ball(end) for end in middle if end is not None)
        n, formula, z = self._job.degree, curve.formula(low), ((a + b) / 2).mid()
        taylor = formula(z, n) - arb(self._cut)
        scaled = [arb(0), *((taylor[k] / half).mid() for k in range(1, n))]
        if not (taylor[1] > 0 and all(map(arb.is_finite, taylor.coeffs()))):
            return arb_poly(), UNKNOWN
        q = arb_poly([c.mid() for c in arb_series(scaled, prec=n).reversion().coeffs()])
        span = (z + arb(0, size_of(q))).union(to_ball(low)).union(to_ball(high))
        radius, worst = (span - z).abs_upper(), formula(span, n + 1)
        residual = size_of(taylor(q) - arb_poly([0, half])) + abs(worst[n]) * size_of(q) ** n
        swing = size_of((taylor.derivative() - taylor[1])(arb_poly([0, radius])))
        slope = (taylor[1] - swing - n * abs(worst[n]) * radius ** (n - 1)).lower()
        if worst[1] > slope:
            slope = worst[1].lower()
        return q + z, (residual / slope).upper() if slope > 0 else UNKNOWN

    def _tail_bound(self) -> arb:
        """Both quantiles lie in the hull of the brackets, but for what the envelopes bound."""
        job, p, mass = self._job, self._job.p, arb(self._top)
        points, excursions = [], []
        for tail, (low, high) in zip(job.tails, self._brackets, strict=True):
            if high is None or (low is None and high >= tail.edge):
                return UNKNOWN
            points += [high] if low is None else [low, high]
            excursions += tail.envelopes(high) if low is None else []
        if job.tails_match and max(points) < min(tail.edge for tail in job.tails):
            # Both CDFs lie between those with every pole moved to the least and to the greatest.
            poles = [pole for tail in job.tails for pole in tail.poles]
            spread = to_ball(max(poles) - min(poles)).upper()
            return spread if p is None else (mass * raised(spread, p)).upper()
        if p is None:
            return self._normal_tail_bound(points)
        norm = to_ball(max(points) - min(points)) * mass ** (1 / p)
        return raised(sum((envelope.reach(p) for envelope in excursions), norm).upper(), p).upper()

    def _normal_tail_bound(self, highs: list[Scalar]) -> arb:
        """Bound the gap between tails that are normal, with the same largest variance.

        Let Phi be the CDF of one normal part of G. If each part of F is no wider, and at z is
        further into its tail than Phi is at z + e, then F(y) / Phi(y + e) only falls as y goes
        down from z. So F(y) <= G(y + e) holds for all y <= z if the one part reaches F(z).
        """
        curves, bound = self._job.curves, arb(0)
        leaders = [_leader(curve.terms) for curve in curves]
        self.low = abs(to_ball(leaders[0][1] - leaders[1][1])).lower()  # The limit of the gap.
        for curve, z, (shape, mean, weight) in zip(curves, highs, leaders[::-1], strict=True):
            depth = -(2 * curve.excess(z, NOUGHT)[1] / to_ball(weight)).erfcinv()
            for part, (means, _) in of_kind(curve.terms, Gaussian):
                depth = depth.max(to_ball(z - means[0]) / to_ball(part.unit))
            bound = bound.max(to_ball(mean - z) + depth * to_ball(shape.unit))
        return bound.upper()

    def parts(self) -> Iterator[Cell]:
        is_thin = (self._top - self._bottom) * 2 ** (ctx.prec - _SPARE_BITS) < self._top
        if is_thin and any(of_kind(curve.terms, Gaussian) for curve in self._job.curves):
            yield self
            return
        pairs = list(zip(self._brackets, self._middle(), strict=True))
        yield _Levels(self._job, self._bottom, self._cut, [(a[0], b[1]) for a, b in pairs])
        yield _Levels(self._job, self._cut, self._top, [(b[0], a[1]) for a, b in pairs])


def _leader(law: Terms) -> tuple[Gaussian, Scalar, Scalar]:
    """Return the normal part that dominates the left tail, with its mean and its weight."""
    shape, (means, weights) = max(of_kind(law, Gaussian), key=lambda part: part[0].variance)
    return shape, means[0], weights[0]


def _level(curve: Curve, z: Scalar, side: int) -> list[fmpq]:
    """Return F(z-) for side 0 or F(z) for side 1 if it is rational, or else bounds on it."""
    exact, rest = curve.levels(z)[side]
    if isinstance(exact, fmpq) and rest.is_zero():
        return [exact]
    value = to_ball(exact) + rest
    if not abs(value) > arb(2) ** -(ctx.prec**2):
        return [NOUGHT]
    # The margin lets a later evaluation, with its own rounding, tell these from the level.
    margin = abs(value) * arb(2) ** (16 - ctx.prec) + 4 * value.rad()
    return [*ends(value + arb(0, margin.upper()))]
