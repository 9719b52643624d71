"""Moments, partial moments and quantiles of a sum of shapes."""

from __future__ import annotations

import math
from bisect import bisect_right

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.infinite.curves import (
    Curve,
    bits_for,
    on_grid,
    precision,
    to_ball,
)
from exactrl.distributions.infinite.knots import End, Knots
from exactrl.distributions.infinite.polynomials import added, crossings, derivative, shifted
from exactrl.distributions.infinite.shapes import POINT, Gaussian, Ladder, PowerTail, Profile, Ramp
from exactrl.distributions.infinite.terms import (
    Terms,
    collected,
    difference,
    each_copy,
    image,
    of_kind,
    scalars_of,
    settled,
    size,
    weighted_moment,
)
from exactrl.errors import NoClosedForm, Undefined
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Enclosure,
    Scalar,
    WidthNotReached,
    is_constant,
    largest,
    power,
    require_constants,
    show,
    total,
    vanishes,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.deferred import SHORT_BITS
from exactrl.numbers.signs.balls import ends

_MOST_BITS = 2**12


def heavy_sides(terms: Terms, order: Scalar) -> set[int]:
    """Return the sides, -1 and 1, on which the integral of |z|^order diverges."""
    return {
        1 if shape.reaches(1) else -1
        for shape, copies in of_kind(terms, PowerTail)
        if shape.index <= order and shape.scale and copies.weights.nonzero().any()
    }


def diverging(heavy: set[int], order: int) -> float | None:
    """Return the infinite moment that these heavy sides make, if there are any."""
    signs = {side if order % 2 else 1 for side in heavy}
    if len(signs) == 2:
        raise Undefined(f"the moment of order {order} is undefined: both tails make it infinite")
    return math.inf * signs.pop() if signs else None


def moment(terms: Terms, order: int) -> Scalar | float:
    if (infinity := diverging(heavy_sides(terms, fmpq(order)), order)) is not None:
        return infinity
    if any(shape.index <= order for shape, _ in of_kind(terms, PowerTail)):
        terms = settled(terms)
    return weighted_moment(terms, order)


def shortfall(terms: Terms, order: int, z: Scalar) -> Scalar:
    """Return E[(z - Z)^order; Z <= z], which must be finite. Order 0 gives the CDF."""
    parts = [w * shape.shortfall(order, z - t) for shape, t, w in each_copy(terms, Profile)]
    for shape, copies in of_kind(terms, Ramp):
        rise = _rise(copies, order + shape.order, z)
        parts.append(rise / math.perm(order + shape.order, shape.order))
    return total(parts)


def enclosed_cdf(terms: Terms, z: Scalar, width: fmpq) -> Enclosure:
    """Bound the CDF at a constant, without writing out a formula that may be very long."""
    bits = bits_for(width, terms)
    while True:
        with precision(bits):
            bounds = on_grid(Curve(terms).excess(z, NOUGHT)[1], width)
        if bounds and bounds[1] - bounds[0] <= width:
            return Enclosure(bounds[0], min(bounds[1], ONE))
        bits *= 2


def _rise(copies: Masses, degree: int, z: Scalar) -> Scalar:
    """Return the sum of weight * (z - shift)^degree over the shifts up to z."""
    shifts, weights = copies
    if shifts.is_constant:
        below = np.arange(bisect_right(range(len(shifts)), z, key=shifts.__getitem__))
    else:
        below = np.array([shift <= z for shift in shifts.values()])
    return (shifts.take(below).affine(z, -ONE) ** fmpq(degree)).dot(weights.take(below))


def density(terms: Terms, z: Scalar) -> Scalar:
    """Return the version of the density that is continuous from the right."""
    if any(shape == POINT for shape, _ in terms):
        raise Undefined("a law with atoms has no density")
    parts = [w * shape.density(z - t) for shape, t, w in each_copy(terms, Profile)]
    for shape, copies in of_kind(terms, Ramp):
        parts.append(_rise(copies, shape.order - 1, z) / math.factorial(shape.order - 1))
    return total(parts)


def atom_at(terms: Terms, z: Scalar) -> Scalar:
    """Return P(Z = z)."""
    points = (each for each in terms if each.shape == POINT)
    mass = total([weight for _, atom, weight in each_copy(points, Ramp) if not z - atom])
    for shape, shift, weight in each_copy(terms, Ladder):
        if (rung := shape.rung_at(z - shift)) is not None:
            mass += weight * (1 - shape.ratio) * power(shape.ratio, rung)
    return mass


def support_end(terms: Terms, side: int) -> Scalar | float:
    """Return the least (-1) or the greatest (1) point of the support."""
    if any(shape.reaches(side) for shape, _ in of_kind(terms, Profile)):
        return side * math.inf
    if all(map(is_constant, scalars_of(terms))):
        points = [
            copies.atoms[-1 if side > 0 else 0] + (shape.start if isinstance(shape, Profile) else 0)
            for shape, copies in terms
        ]
        return side * largest(side * x for x in points)
    # With symbols, the outermost ramps may cancel or have no weight.
    knots = Knots(terms).finite
    starts = [t + shape.start for shape, t, _ in each_copy(terms, Profile)]
    for knot, following in zip(knots, [*knots[1:], None], strict=True):
        if following is not None and any(knot.cdf[1:]):
            starts += [knot.at, following.at]
        elif knot.atom:
            starts.append(knot.at)
    return side * largest(side * x for x in starts)


class Quantiles:
    """The quantile function of a law, at levels in (0, 1)."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._knots = Knots(terms)

    def _stretch(self, level: Scalar) -> tuple[End, End]:
        return self._knots.search(lambda z: shortfall(self._terms, 0, z) >= level)

    def exact(self, level: Scalar) -> Scalar:
        terms = self._terms
        if size(terms) == 1 and of_kind(terms, Profile):
            [(shape, shift, _)] = each_copy(terms, Profile)
            if not isinstance(shape, Ladder) or _suits_logarithms(shape.ratio, level):
                return shift + shape.quantile(level)
        low, high = self._stretch(level)
        if high is not None and shortfall(terms, 0, high) - atom_at(terms, high) <= level:
            return high
        knot = self._knots.governing(low)
        curved = [copy for copy in each_copy(terms, Profile) if _is_curved(*copy[:2], low)]
        if not curved:
            assert low is not None
            assert high is not None
            gap = added(
                [shortfall(terms, 0, low) - level], [NOUGHT, *shifted(knot.cdf, low - knot.at)[1:]]
            )
            return low + crossings(gap, high - low)[0]
        if len(curved) == 1 and not any(derivative(knot.cdf)):
            [(shape, shift, weight)] = curved
            others = [c for c in each_copy(terms, Profile) if not _is_curved(*c[:2], low)]
            flat = knot.cdf[0] + total([w * _flat(s, t, low) for s, t, w in others])
            return shift + shape.quantile((level - flat) * inverse_of_nonzero(weight))
        if vanishes(2 * level - 1) and not heavy_sides(terms, ONE):
            mean = weighted_moment(terms, 1)
            is_inside = (low is None or low < mean) and (high is None or mean < high)
            if is_inside and not difference(terms, collected(image(terms, 2 * mean, -ONE))):
                return mean
        raise NoClosedForm("the CDF has no inverse in closed form")

    def enclosed(self, level: Scalar, width: fmpq) -> Enclosure:
        """Bound a quantile at which the CDF is continuous and increasing."""
        bits = bits_for(width, self._terms) + _bits_from_ends(level)
        low, high = self._stretch(level)
        while True:
            with precision(bits):
                low, high = Curve(self._terms).solved(level, low, high)
                best = Enclosure(ends(to_ball(low))[0], ends(to_ball(high))[1])
            if high - low <= width / 2:
                return best.simplified(width)
            bits *= 2
            if bits > max(_MOST_BITS, 8 * width.height_bits()):
                raise WidthNotReached(
                    f"the CDF is too flat at {show(level)} to place the quantile that closely", best
                )


def _suits_logarithms(*numbers: Scalar) -> bool:
    """Return whether to find a rung as a floor of logarithms, and not by a search.

    A search takes exact powers, which may be vast. But logarithms settle a tie, or a near one,
    quickly only for short rationals.
    """
    are_short = all(isinstance(x, fmpq) and x.height_bits() <= SHORT_BITS for x in numbers)
    return are_short or not all(map(is_constant, numbers))


def _bits_from_ends(level: Scalar) -> int:
    require_constants([level])
    return floor(1 / (1 - level)).bit_length()


def _is_curved(shape: Profile, shift: Scalar, low: End) -> bool:
    """Return whether a copy has a density just above `low`."""
    if isinstance(shape, PowerTail):
        return (low is not None and shift + shape.scale <= low) == shape.reaches(1)
    return isinstance(shape, Gaussian)


def _flat(shape: Profile, shift: Scalar, low: End) -> Scalar:
    """Return the CDF just above `low` of a copy that has no density there."""
    return NOUGHT if low is None else shape.shortfall(0, low - shift)
