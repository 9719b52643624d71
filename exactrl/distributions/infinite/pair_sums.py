"""The CDF and the density of the sum of two independent shapes that make no third one."""

import math
from collections.abc import Callable
from typing import Any

from flint import acb, arb, fmpq

from exactrl.distributions.infinite.curves import precision, to_ball
from exactrl.distributions.infinite.functions import positive_power, power_integral
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail, Profile, Ramp
from exactrl.distributions.infinite.terms import Terms, each_copy, mirrored, weighted_moment
from exactrl.errors import NoClosedForm, Undefined
from exactrl.numbers import NOUGHT, ONE, Scalar, is_constant, total, whole_number
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.size_limits import require_within


def with_spline(spline: Terms, shape: Profile, x: Scalar, is_density: bool) -> Scalar:
    """A ramp integrates the other CDF as many times as its order."""
    if isinstance(shape, PowerTail) and shape.reaches(-1):
        # Those integrals may diverge below, so they are taken from above.
        other = with_spline(mirrored(spline), shape.scaled(-ONE), -x, is_density)
        return other if is_density else weighted_moment(spline, 0) - other
    orders = ((ramp.order - is_density, t, w) for ramp, t, w in each_copy(spline, Ramp))
    return total([w * shape.shortfall(k, x - t) / math.factorial(k) for k, t, w in orders])


def _ordered(first: Profile, second: Profile, is_density: bool) -> tuple[Profile, Profile]:
    """Put first the shape to sum or integrate over."""
    ranks = (Ladder, PowerTail, Gaussian)
    first, second = sorted((first, second), key=lambda shape: ranks.index(type(shape)))
    if is_density and isinstance(second, Ladder):
        raise Undefined("a law with atoms has no density")
    return first, second


def exact_sum(first: Profile, second: Profile, x: Scalar, is_density: bool) -> Scalar:
    """There is a closed form where both run the same way, so that only a bounded part counts."""
    first, second = _ordered(first, second, is_density)
    side = 1 if first.reaches(1) else -1
    if not second.reaches(-side):
        if isinstance(first, Ladder):
            rungs = (x - second.start) * inverse_of_nonzero(first.step)
            if is_constant(rungs):
                count = max(floor(rungs) + 1, 0)
                rest = NOUGHT if is_density or side > 0 else first.ratio**count
                return total(_rungs(first, second, x, is_density, count)) + rest
        elif isinstance(first, PowerTail) and isinstance(second, PowerTail):
            a, b = whole_number(first.index), whole_number(second.index)
            if a and b:
                return _two_tails(first.scale, a, second.scale, b, x, is_density)
    raise NoClosedForm("it is a series or an integral with no closed form")


def _rungs(ladder: Ladder, other: Profile, x: Scalar, is_density: bool, count: int) -> list[Scalar]:
    require_within("digits", count**2 // 8, "a sum over the atoms of a geometric law")
    points = (x - j * ladder.step for j in range(count))
    values = (other.density(y) if is_density else other.shortfall(0, y) for y in points)
    return [(1 - ladder.ratio) * ladder.ratio**j * value for j, value in enumerate(values)]


def _two_tails(s: Scalar, a: int, t: Scalar, b: int, x: Scalar, is_density: bool) -> Scalar:
    """Integrate y^-m (c - d y)^-n by partial fractions, over the y for which both bases pass 1."""
    per_t, is_upward = inverse_of_nonzero(t), t > 0
    c, d, m, n = x * per_t, s * per_t, a + 1, b + is_density
    if c - d <= 1:
        return NOUGHT if is_density or is_upward else ONE
    require_within("terms", (m + n) ** 2, "the sum of two Pareto laws")
    per_c, last = inverse_of_nonzero(c), (c - 1) * inverse_of_nonzero(d)

    def part(k: int, others: int, weight: Scalar, end: Scalar) -> Scalar:
        size = math.comb(m + n - k - 1, others - 1) * weight * per_c ** (m + n - k)
        return size * power_integral(fmpq(-k), ONE, end)

    parts = [part(k, n, d ** (m - k), last) for k in range(1, m + 1)]
    integral = a * total(parts + [part(k, m, d ** (m - 1), c - d) for k in range(1, n + 1)])
    if is_density:
        return b * (per_t if is_upward else -per_t) * integral
    within = 1 - positive_power(last, fmpq(-a)) - integral
    return within if is_upward else 1 - within


def enclosed_sum(first: Profile, second: Profile, x: Scalar, is_density: bool, bits: int) -> arb:
    """Return a ball whose radius shrinks with the bits."""
    first, second = _ordered(first, second, is_density)
    with precision(2 * bits):
        if isinstance(first, PowerTail):
            return _integrated(first, second, x, is_density, arb(2) ** -bits)
        assert isinstance(first, Ladder)
        ratio = to_ball(first.ratio)
        count = int((-bits / ratio.log_base(2)).upper().ceil().fmpq().p)
        peak = _peak(second) if is_density else ONE
        rungs = sum(map(to_ball, _rungs(first, second, x, is_density, count)), arb(0))
        return rungs + ratio**count * arb(0).union(to_ball(peak))


def _peak(shape: Profile) -> Scalar:
    """Return the supremum of the density."""
    return shape.index / abs(shape.scale) if isinstance(shape, PowerTail) else shape.density(NOUGHT)


def _integrated(tail: PowerTail, other: Profile, x: Scalar, is_density: bool, error: arb) -> arb:
    """Integrate the other's CDF or density at x - scale * e^u against the exponential law of u."""
    index, scale, point = map(to_ball, (tail.index, tail.scale, x))
    curve, limit = _analytic(other, is_density), int(not is_density and tail.reaches(-1))
    # At this multiple of the scale the other's formula changes, or its density peaks.
    turn = (x - other.start) * inverse_of_nonzero(tail.scale)
    middle = to_ball(turn).log() if turn > 1 else arb(0)

    def integral(low: arb, high: arb) -> arb:
        def integrand(u: acb, is_analytic: bool) -> Any:
            return index * (-index * u).exp() * curve(point - scale * u.exp(), is_analytic)

        return acb.integral(integrand, low, high, abs_tol=error, rel_tol=error).real

    def chance(u: arb) -> arb:
        return (-index * u).exp()

    if not other.reaches(-1 if tail.reaches(1) else 1):
        return (integral(arb(0), middle) if turn > 1 else arb(0)) + limit * chance(middle)
    if isinstance(other, Gaussian):
        before = integral(arb(0), middle) if turn > 1 else arb(0)
    else:
        before = (1 - chance(middle)) * int(not is_density and other.reaches(-1))
    # Past the turn the curve is monotone, so the rest lies between its value and its limit.
    end = middle.upper() + 1
    while True:
        rest = chance(end) * curve(acb(point - scale * end.exp()), False).real.union(arb(limit))
        if rest.rad() < error or chance(end) < error:
            whole: arb = before + integral(middle, end) + rest
            return whole
        end *= 2


def _analytic(shape: Profile, is_density: bool) -> Callable[[acb, bool], Any]:
    """Return the CDF or density inside the support, as a function of a complex ball."""
    if isinstance(shape, Gaussian):
        unit = to_ball(shape.unit)
        if is_density:
            return lambda z, _: (-((z / unit) ** 2)).exp() / (unit * arb.pi().sqrt())
        return lambda z, _: (-z / unit).erfc() / 2
    assert isinstance(shape, PowerTail)
    index, scale, is_upward = to_ball(shape.index), to_ball(shape.scale), shape.reaches(1)

    def curve(z: acb, is_analytic: bool) -> Any:
        beyond = (z / scale).pow(-index - int(is_density), analytic=is_analytic)
        return beyond * index / abs(scale) if is_density else 1 - beyond if is_upward else beyond

    return curve
