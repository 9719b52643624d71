"""Closed forms for the Wasserstein distances between laws that are not both finite."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy

from exactrl.distributions.finite import masses
from exactrl.distributions.infinite.functions import binomial_sum
from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.ladders import cancels
from exactrl.distributions.infinite.polynomials import trimmed
from exactrl.distributions.infinite.queries import Quantiles, heavy_sides, shortfall, support_end
from exactrl.distributions.infinite.shapes import (
    ROOT_PI,
    Gaussian,
    Ladder,
    PowerTail,
    Profile,
    Ramp,
)
from exactrl.distributions.infinite.terms import (
    Terms,
    centre,
    collected,
    difference,
    each_copy,
    image,
    is_finite,
    mirrored,
    of_kind,
    settled,
    size,
    term,
    weighted_moment,
)
from exactrl.errors import LimitExceeded, NoClosedForm
from exactrl.metrics.cdf_forms import cdf_integral, settled_gap
from exactrl.metrics.costs import Power, absolute_power
from exactrl.metrics.stretches import PolynomialStretch
from exactrl.metrics.tails import transport_diverges
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Scalar,
    absorb,
    expression_of,
    largest,
    power,
    precedes,
    total,
    vanishes,
    whole_number,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero


def translation(first: Terms, second: Terms) -> Scalar | None:
    """Return the c for which the first law is the second plus c, if there is one."""
    shift = centre(first) - centre(second)
    return shift if cancels(difference(first, collected(image(second, shift, ONE)))) else None


def _quantile_gap(first: Terms, second: Terms) -> Terms | None:
    """Return the law of the gap between the quantiles, where both are images of one profile."""
    if size(first) != 1 or size(second) != 1:
        return None
    (a, (x, _)), (b, (y, _)) = first[0], second[0]
    if isinstance(a, Gaussian) and isinstance(b, Gaussian):
        shape: Profile = Gaussian((a.deviation - b.deviation) ** 2)
    elif isinstance(a, PowerTail | Ladder) and type(a) is type(b) and isinstance(b, Profile):
        (form, s), (other, t) = a.parameters, b.parameters
        if form - other or s * t < 0:
            return None
        shape = type(a)(form, s - t)
    else:
        return None
    return collected([term(shape, [x[0] - y[0]], [ONE])])


def _absolute_moment(law: Terms, p: Scalar) -> Scalar:
    """Return E|Z|^p for a single copy of a shape. It must be finite."""
    if Power(p).is_even:
        return weighted_moment(law, int(whole_number(p) or 0))
    law = settled(law)
    [(shape, shift, _)] = each_copy(law, object)
    if isinstance(shape, Ramp):
        return absolute_power(shift, p)
    if isinstance(shape, Gaussian) and vanishes(shift):
        return power(shape.unit, p) * absorb(sympy.gamma(expression_of((p + 1) / 2))) / ROOT_PI
    if isinstance(shape, PowerTail) and vanishes(shift):
        return absolute_power(shape.scale, p) * shape.index * inverse_of_nonzero(shape.index - p)
    return _to_atoms(law, masses.ORIGIN, p)


def cheapest_transport(first: Terms, second: Terms, p: Scalar) -> Scalar | float:
    """Return w_p^p."""
    if (law := _quantile_gap(first, second)) is not None:
        return math.inf if heavy_sides(law, p) else _absolute_moment(law, p)
    if (shift := translation(first, second)) is not None:
        return absolute_power(shift, p)
    first, second = settled(first), settled(second)
    if transport_diverges(first, second, p):
        return math.inf
    if _is_piecewise_uniform(first) and _is_piecewise_uniform(second):
        return total([stretch.integral(p) for stretch in _quantile_gaps(first, second)])
    if whole_number(p) == 1 and not of_kind(first + second, Gaussian):
        with suppress(NoClosedForm, LimitExceeded):
            return cdf_integral(settled_gap(first, second), p)
    for law, other in ((first, second), (second, first)):
        if is_finite(other):
            atoms = other[0].copies
            if size(law) == len(atoms.atoms) == 1:
                return _absolute_moment(collected(image(law, -atoms.atoms[0], ONE)), p)
            return _to_atoms(law, atoms, p)
    raise NoClosedForm("the two quantile functions have no common formula")


def longest_move(first: Terms, second: Terms) -> Scalar | float:
    """Return w_oo."""
    if (law := _quantile_gap(first, second)) is not None:
        law = settled(law)
        return abs(centre(law)) if is_finite(law) else math.inf
    if (shift := translation(first, second)) is not None:
        return abs(shift)
    first, second = settled(first), settled(second)
    if transport_diverges(first, second, None):
        return math.inf
    if _is_piecewise_uniform(first) and _is_piecewise_uniform(second):
        return largest(abs(x) for part in _quantile_gaps(first, second) for x in part.extremes())
    for law, other in ((first, second), (second, first)):
        if is_finite(other):
            return _farthest_from_atoms(law, other[0].copies)
    raise NoClosedForm("the two quantile functions have no common formula")


def _is_piecewise_uniform(law: Terms) -> bool:
    return all(isinstance(shape, Ramp) and shape.order <= 1 for shape, _ in law)


class _Line(NamedTuple):
    """Up to the level `top`, the quantile at u is start + slope * u."""

    top: Scalar
    start: Scalar
    slope: Scalar


def _quantile_lines(law: Terms) -> Iterator[_Line]:
    knots = knots_of(law)
    for knot, following in zip(knots, [*knots[1:], None], strict=True):
        level = knot.cdf[0]
        if knot.atom:
            yield _Line(level, knot.at, NOUGHT)
        if following is not None and any(knot.cdf[1:]):
            slope = inverse_of_nonzero(knot.cdf[1])
            yield _Line(following.cdf[0] - following.atom, knot.at - slope * level, slope)


def _quantile_gaps(first: Terms, second: Terms) -> Iterator[PolynomialStretch]:
    lines, others = _quantile_lines(first), _quantile_lines(second)
    a, b = next(lines, None), next(others, None)
    level: Scalar = NOUGHT
    while a and b:
        is_first = precedes(a.top, b.top)
        top, slope = a.top if is_first else b.top, a.slope - b.slope
        if top - level:
            yield PolynomialStretch(
                trimmed([a.start - b.start + slope * level, slope]), top - level
            )
        level = top
        a, b = (next(lines, None), b) if is_first else (a, next(others, None))


class _Cut(NamedTuple):
    """A quantile z at level u, with u and then E[(z - Z)^k; Z <= z] for k from 1 to p."""

    at: Scalar
    shortfalls: list[Scalar]

    def integral(self, x: Scalar) -> Scalar:
        """Return the integral of (quantile - x)^p over the levels up to u."""
        return binomial_sum(self.at - x, self.shortfalls)


def _to_atoms(law: Terms, atoms: masses.Masses, p: Scalar) -> Scalar:
    """Each atom receives the mass between two quantiles, and some of that lies on either side."""
    whole = whole_number(p)
    if whole is None:
        raise NoClosedForm("a curved gap is raised to a power that is not whole")
    points, weights = masses.separated(atoms)
    quantiles, cuts = Quantiles(law), []
    for level in weights.running_mass.values()[:-1]:
        z = quantiles.exact(level)
        cuts.append(_Cut(z, [level, *(shortfall(law, k + 1, z) for k in range(whole))]))
    parts = []
    for x, below, above in zip(points.values(), [None, *cuts], [*cuts, None], strict=True):
        low = below.integral(x) if below else NOUGHT
        high = above.integral(x) if above else weighted_moment(image(law, -x, ONE), whole)
        if whole % 2 == 0 or (below and x <= below.at):
            parts.append(high - low)
        elif above and x >= above.at:
            parts.append(low - high)
        else:
            parts.append(high + low + 2 * shortfall(law, whole, x))
    return total(parts)


def _farthest_from_atoms(law: Terms, atoms: masses.Masses) -> Scalar:
    """The law is bounded. Each atom is farthest from an end of the stretch that it receives."""
    points, weights = masses.separated(atoms)
    inner = weights.running_mass.values()[:-1]
    rising, falling = Quantiles(law), Quantiles(mirrored(law))
    lows = [support_end(law, -1), *(-falling.exact(1 - u) for u in inner)]
    highs = [*map(rising.exact, inner), support_end(law, 1)]
    return largest(
        abs(z - x)
        for x, *ends in zip(points.values(), lows, highs, strict=True)
        for z in ends
        if not isinstance(z, float)
    )
