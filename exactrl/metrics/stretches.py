"""The gap between two CDFs from one knot to the next, where it has a formula."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from flint import fmpq

from exactrl.distributions.infinite import polynomials
from exactrl.distributions.infinite.functions import positive_power, power_integral
from exactrl.distributions.infinite.knots import End, Knot, knots_of
from exactrl.distributions.infinite.polynomials import (
    Polynomial,
    antiderivative,
    crossings,
    derivative,
    shifted,
    value_at,
)
from exactrl.distributions.infinite.shapes import PowerTail
from exactrl.distributions.infinite.terms import Terms, each_copy
from exactrl.errors import NoClosedForm
from exactrl.metrics.costs import absolute_power
from exactrl.numbers import NOUGHT, Scalar, total, vanishes, whole_number
from exactrl.numbers.algebra.formula import inverse_of_nonzero

# The sum of coefficient * y^exponent, as (exponent, coefficient) pairs.
Powers = list[tuple[Scalar, Scalar]]

_HIGHEST_DEGREE = 24


@dataclass(frozen=True)
class PolynomialStretch:
    """A polynomial in t, from 0 to `length`."""

    gap: Polynomial
    length: Scalar

    def integral(self, p: Scalar) -> Scalar:
        """Return the integral of |gap|^p."""
        f, whole = self.gap, whole_number(p)
        if len(f) == 1:
            return absolute_power(f[0], p) * self.length
        if whole is None or (len(f) == 2 and whole > _HIGHEST_DEGREE):
            return self._of_a_line(p)
        area = antiderivative(polynomials.raised(f, whole))
        if whole % 2 == 0:
            return value_at(area, self.length)
        cuts = [NOUGHT, *crossings(f, self.length), self.length]
        if len(cuts) == 2:
            return abs(value_at(area, self.length))
        return total([abs(value_at(area, b) - value_at(area, a)) for a, b in pairwise(cuts)])

    def _of_a_line(self, p: Scalar) -> Scalar:
        if len(self.gap) > 2:
            raise NoClosedForm("a curved gap is raised to a power that is not whole")
        start, slope = self.gap
        if not slope:
            return absolute_power(start, p) * self.length
        low, high = (y * absolute_power(y, p) for y in (start, start + slope * self.length))
        return (high - low) * inverse_of_nonzero(slope * (p + 1))

    def extremes(self) -> list[Scalar]:
        """Return the values at the ends and at the turning points, in order along the line."""
        turns = crossings(derivative(self.gap), self.length)
        return [value_at(self.gap, t) for t in (NOUGHT, *turns, self.length)]


@dataclass(frozen=True)
class PowerStretch:
    """A sum of powers of the distance y from one pole, from `near` to `far`."""

    gap: Powers
    near: Scalar
    far: End

    def integral(self, p: Scalar) -> Scalar:
        whole = whole_number(p)
        if len(self.gap) == 1:
            [(exponent, c)] = self.gap
            return absolute_power(c, p) * power_integral(exponent * p, self.near, self.far)
        if whole is None:
            raise NoClosedForm("a curved gap is raised to a power that is not whole")
        raised = reduce(_product, [self.gap] * whole)

        def area(low: Scalar, high: End) -> Scalar:
            return total([c * power_integral(e, low, high) for e, c in raised])

        if whole % 2 == 0:
            return area(self.near, self.far)
        cuts = self._crossings(self.gap)
        lows = [self.near, *cuts]
        areas = map(area, lows, [*cuts, self.far])
        if len(self.gap) == 2:
            # With symbols, the sign of an area is far harder to tell than that of a binomial.
            return total([_sign_above(self.gap, y) * x for y, x in zip(lows, areas, strict=True)])
        return total([*map(abs, areas)])

    def extremes(self) -> list[Scalar]:
        turns = self._crossings(like_terms([(e - 1, c * e) for e, c in self.gap]))
        limit = total([c for e, c in self.gap if vanishes(e)])
        return [
            limit if y is None else total([c * positive_power(y, e) for e, c in self.gap])
            for y in (self.near, *turns, self.far)
        ]

    def _crossings(self, f: Powers) -> list[Scalar]:
        if len(f) < 2:
            return []
        roots = _binomial_roots(f) if len(f) == 2 else _polynomial_roots(f)
        return [y for y in roots if y > self.near and (self.far is None or y < self.far)]


def _binomial_roots(f: Powers) -> list[Scalar]:
    (a, c), (b, d) = f
    return [positive_power(-d / c, inverse_of_nonzero(a - b))] if c * d < 0 and a - b else []


def _sign_above(f: Powers, y: Scalar) -> int:
    """Return the sign of a binomial just above y. Past its root, the higher power leads."""
    (a, c), (b, d) = f
    roots = _binomial_roots(f)
    leading = c + d if not roots else c if (a > b) == (y >= roots[0]) else d
    return 1 if leading > 0 else -1


def _polynomial_roots(f: Powers) -> list[Scalar]:
    """Rational powers of y are whole powers of one root of y."""
    exponents = [e for e, _ in f if isinstance(e, fmpq)]
    index = math.lcm(*(int(e.q) for e in exponents))
    if len(exponents) < len(f) or (max(exponents) - min(exponents)) * index > _HIGHEST_DEGREE:
        raise NoClosedForm("the crossings of the two laws are not roots of a small polynomial")
    degrees = [int((e - min(exponents)) * index) for e in exponents]
    coefficients: list[Scalar] = [NOUGHT] * (max(degrees) + 1)
    for degree, (_, c) in zip(degrees, f, strict=True):
        coefficients[degree] = c
    return [root**index for root in crossings(coefficients, None)]


def like_terms(pairs: list[tuple[Scalar, Scalar]]) -> list[tuple[Scalar, Scalar]]:
    """Add up the coefficients of equal keys in (key, coefficient) pairs, and drop the zeros."""
    result: list[tuple[Scalar, Scalar]] = []
    for key, c in pairs:
        for place, (other, d) in enumerate(result):
            if vanishes(other - key):
                result[place] = key, c + d
                break
        else:
            result.append((key, c))
    return [(key, c) for key, c in result if not vanishes(c)]


def _product(f: Powers, g: Powers) -> Powers:
    return like_terms([(a + b, c * d) for a, c in f for b, d in g])


def stretches(gap: Terms) -> Iterator[PolynomialStretch | PowerStretch]:
    """Cut the line at the knots of a difference of ramps and power tails."""
    knots, tails = knots_of(gap), list(each_copy(gap, PowerTail))
    if tails:
        yield from _with_tails(Knot(knots[0].at, NOUGHT, [NOUGHT]), None, knots[0].at, tails)
    for knot, following in pairwise(knots):
        yield from _with_tails(knot, knot.at, following.at, tails)
    if tails:
        yield from _with_tails(knots[-1], knots[-1].at, None, tails)


def _with_tails(
    knot: Knot, low: End, high: End, tails: list[tuple[PowerTail, Scalar, Scalar]]
) -> Iterator[PolynomialStretch | PowerStretch]:
    cdf, powers, poles = list(knot.cdf), [], []
    for shape, pole, weight in tails:
        is_past = low is not None and pole + shape.scale <= low
        if is_past:
            cdf[0] += weight
        if is_past == shape.reaches(1):
            side = 1 if is_past else -1
            powers.append((-shape.index, -side * weight * shape.strength))
            poles.append((pole, side))
    if not poles:
        if low is not None and high is not None:
            yield PolynomialStretch(cdf, high - low)
        return
    pole, side = poles[0]
    if any(other != side or at - pole for at, other in poles[1:]):
        raise NoClosedForm("Pareto tails with different origins overlap")
    powers += [(fmpq(k), c * side**k) for k, c in enumerate(shifted(cdf, pole - knot.at))]
    near, far = [None if z is None else (z - pole) * side for z in (low, high)][::side]
    assert near is not None
    if powers := [(e, c) for e, c in like_terms(powers) if c]:
        yield PowerStretch(powers, near, far)
