"""Closed forms for the distances that depend only on the difference of two laws."""

import math
from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq

from exactrl.distributions.infinite.functions import positive_power
from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.ladders import unrolled
from exactrl.distributions.infinite.polynomials import HALF
from exactrl.distributions.infinite.queries import shortfall
from exactrl.distributions.infinite.shapes import POINT, ROOT_PI, Gaussian, Ladder, Profile, Ramp
from exactrl.distributions.infinite.terms import (
    Term,
    Terms,
    collected,
    difference,
    each_copy,
    mirrored,
    of_kind,
    paired,
    settled,
    size,
)
from exactrl.errors import NoClosedForm
from exactrl.metrics.series import largest_entry, rung_masses, summed_power, without_ladders
from exactrl.metrics.stretches import stretches
from exactrl.numbers import NOUGHT, ONE, Scalar, largest, power, total, vanishes, whole_number
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.powers import log
from exactrl.size_limits import require_within

_MOST_ERROR_FUNCTIONS = 20_000


def settled_gap(first: Terms, second: Terms) -> Terms:
    return settled(difference(first, second))


def _require_one_kind_of_tail(gap: Terms) -> None:
    if len({type(shape) for shape, _ in of_kind(gap, Profile)}) > 1:
        raise NoClosedForm("the laws mix different kinds of tail")


def cdf_integral(gap: Terms, p: Scalar) -> Scalar:
    """Return the integral of |F - F'|^p, which must be finite."""
    _require_one_kind_of_tail(gap)
    if of_kind(gap, Gaussian):
        if whole_number(p) != 2:
            raise NoClosedForm("a normal CDF is raised to a power other than 2")
        return energy(gap, ONE) / 2
    body, tails = without_ladders(gap)
    parts = [stretch.integral(p) for stretch in stretches(body)]
    return total(parts + [length * summed_power(series, p) for length, series in tails])


def widest_gap(gap: Terms) -> Scalar:
    if peaks := _normal_peaks(gap):
        return peaks[0]
    _require_one_kind_of_tail(gap)
    body, tails = without_ladders(gap)
    values = [abs(x) for run in _extremes(body) for x in run]
    return largest(
        [NOUGHT, *values, *(largest_entry(series) for length, series in tails if length)]
    )


def split_by_atoms(gap: Terms) -> tuple[Scalar, Terms]:
    """Return the variation of the atoms, and the part of the measure that has a density."""
    is_discrete = [shape == POINT or isinstance(shape, Ladder) for shape, _ in gap]
    discrete = tuple(each for each, flag in zip(gap, is_discrete, strict=True) if flag)
    if of_kind(discrete, Ladder):
        knots = knots_of(discrete)
        _require_commensurable(discrete)
        discrete = unrolled(discrete, knots[0].at, knots[-1].at)
    parts = [abs(knot.atom) for knot in knots_of(discrete)]
    parts += [summed_power(series, ONE) for series in rung_masses(discrete)]
    return total(parts), tuple(t for t, flag in zip(gap, is_discrete, strict=True) if not flag)


def _require_commensurable(discrete: Terms) -> None:
    """Otherwise two ladders could meet once, at any distance."""
    steps = [shape.step for shape, _ in of_kind(discrete, Ladder)]
    if not all(isinstance(step * inverse_of_nonzero(steps[0]), fmpq) for step in steps):
        raise NoClosedForm("the steps of two geometric laws have no common multiple")


def variation(smooth: Terms) -> Scalar:
    """Return the integral of the absolute value of a density."""
    if peaks := _normal_peaks(smooth):
        return 2 * total(peaks)
    if not of_kind(smooth, Ramp):
        weights = [weight for _, _, weight in each_copy(smooth, Profile)]
        if _have_one_sign(weights):
            return abs(total(weights))
    _require_one_kind_of_tail(smooth)
    return total([abs(b - a) for run in _extremes(smooth) for a, b in pairwise(run)])


def _have_one_sign(weights: list[Scalar]) -> bool:
    return all(w >= 0 for w in weights) or all(w <= 0 for w in weights)


def _extremes(gap: Terms) -> Iterator[list[Scalar]]:
    """Yield runs of values of the CDF, between which it is monotone and has no jump."""
    if not of_kind(gap, Gaussian):
        yield from (stretch.extremes() for stretch in stretches(gap))
        return
    if any(shape.order for shape, _ in of_kind(gap, Ramp)):
        raise NoClosedForm("a normal density crosses a polynomial")
    atoms = [(knot.at, knot.atom) for knot in knots_of(gap)]
    run: list[Scalar] = [NOUGHT]
    for z, atom in sorted([*atoms, *((z, NOUGHT) for z in _normal_crossings(gap))]):
        value = shortfall(gap, 0, z)
        yield [*run, value - atom]
        run = [value]
    yield [*run, total([weights.total() for _, (_, weights) in gap])]


def _normal_peaks(gap: Terms) -> list[Scalar]:
    """Return the peaks of |F - F'| between two normal laws, highest first; or else nothing.

    Their signs and order follow from the parameters, so no error function has to be compared.
    """
    bells = list(each_copy(gap, Gaussian))
    if not len(bells) == size(gap) == 2 or not vanishes(bells[0][2] + bells[1][2]):
        return []
    (narrow, m, weight), (wide, n, _) = sorted(bells, key=lambda bell: bell[0].variance)
    distance, s, t = abs(n - m), narrow.variance, wide.variance
    if not t - s:
        return [abs(weight) * (2 * narrow.shortfall(0, distance / 2) - 1)]
    reach = positive_power(s * t * (distance**2 + (t - s) * log(t * inverse_of_nonzero(s))), HALF)
    peaks = []
    for side in (1, -1):
        y = (side * reach - s * distance) * inverse_of_nonzero(t - s)
        peaks.append(side * (narrow.shortfall(0, y) - wide.shortfall(0, y - distance)))
    return [abs(weight) * peak for peak in peaks]


def _normal_crossings(gap: Terms) -> list[Scalar]:
    bells = list(each_copy(gap, Gaussian))
    if _have_one_sign([weight for _, _, weight in bells]):
        return []
    if len(bells) > 2:
        raise NoClosedForm("more than two normal densities cross")
    (first, m, v), (second, n, w) = bells
    # The logarithms of the densities differ by a multiple of a y^2 + 2 b y + c, where y = z - m.
    s, t, d = first.variance, second.variance, n - m
    c = s * (d**2 + t * log(v**2 * t * inverse_of_nonzero(w**2 * s)))
    a, b = s - t, -s * d
    if not a:
        return [m - c * inverse_of_nonzero(2 * b)] if b else []
    if (discriminant := b**2 - a * c) <= 0:
        return []
    root = power(discriminant, HALF)
    return [m + (side * root - b) * inverse_of_nonzero(a) for side in (-1, 1)]


def _self_sum(gap: Terms) -> Iterator[tuple[int, Scalar, Scalar, Scalar]]:
    """Yield the difference of two draws from the measure, as ramps blurred by normal noise.

    Each has an order, a variance, a shift and a weight.
    """
    if any(not isinstance(shape, Ramp | Gaussian) for shape, _ in gap):
        raise NoClosedForm("a kernel is integrated over a Pareto or geometric law")
    require_within("atoms", size(gap) ** 2, "a kernel distance")
    by_order: dict[int, list[Term]] = {}
    reflection = mirrored(gap)
    for a, x in gap:
        for b, y in reflection:
            order = sum(s.order for s in (a, b) if isinstance(s, Ramp))
            variance = total([s.variance for s in (a, b) if isinstance(s, Gaussian)])
            by_order.setdefault(order, []).append(Term(Gaussian(variance), paired(x, y)))
    for order, parts in by_order.items():
        summed = collected(parts)
        if of_kind(gap, Gaussian) and size(summed) > _MOST_ERROR_FUNCTIONS:
            raise NoClosedForm(f"the formula would have {size(summed):,} terms")
        for shape, shift, weight in each_copy(summed, object):
            yield order, shape.variance if isinstance(shape, Gaussian) else NOUGHT, shift, weight


def energy(gap: Terms, alpha: Scalar) -> Scalar:
    """Return the squared MMD of the kernel -|x - y|^alpha. By symmetry, one half-line will do."""
    parts = []
    for order, variance, shift, weight in _self_sum(gap):
        if variance:
            if whole_number(alpha) != 1:
                raise NoClosedForm("a power other than 1 is integrated over a normal law")
            parts.append(weight * _blurred(order + 2, variance, -shift))
        elif shift < 0:
            rising = math.prod((alpha + k for k in range(1, order + 1)), start=ONE)
            parts.append(weight * power(-shift, alpha + order) * inverse_of_nonzero(rising))
    return -2 * total(parts)


def gaussian_discrepancy(gap: Terms, scale: Scalar) -> Scalar:
    """Return the squared MMD of a Gaussian kernel, which is a multiple of a normal density."""
    parts = [w * _blurred(order, v + scale**2, -shift) for order, v, shift, w in _self_sum(gap)]
    return Gaussian(scale**2).unit * ROOT_PI * total(parts)


def _blurred(order: int, variance: Scalar, x: Scalar) -> Scalar:
    """Return a normal density, integrated `order` times from the left."""
    shape = Gaussian(variance)
    return shape.shortfall(order - 1, x) / math.factorial(order - 1) if order else shape.density(x)
