"""The part of a law that lies in an open interval."""

import math

from flint import fmpq

from exactrl.distributions.infinite.knots import End
from exactrl.distributions.infinite.polynomials import shifted
from exactrl.distributions.infinite.queries import atom_at, heavy_sides, shortfall
from exactrl.distributions.infinite.shapes import POINT, Gaussian, Ladder, PowerTail, Profile, Ramp
from exactrl.distributions.infinite.terms import (
    Term,
    Terms,
    collected,
    each_copy,
    image,
    mirrored,
    term,
    weighted_moment,
)
from exactrl.errors import NoClosedForm, Undefined
from exactrl.numbers import NOUGHT, ONE, Scalar, is_constant, power, precedes, total
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.size_limits import require_within


def _negated(end: End) -> End:
    return None if end is None else -end


def _by_direction(terms: Terms) -> tuple[Terms, Terms]:
    """Return the terms that are not a tail running down, and the mirror image of those that are."""
    down = [isinstance(s, PowerTail | Ladder) and s.reaches(-1) for s, _ in terms]
    rest, tails = ([t for t, d in zip(terms, down, strict=True) if d == it] for it in (False, True))
    return tuple(rest), mirrored(tuple(tails))


def moment_within(terms: Terms, order: int, low: End, high: End) -> Scalar:
    """Return E[Z^order; low < Z < high], or raise `Undefined` if it is not finite."""
    rest, tails = _by_direction(terms)
    below = _moment_within(tails, order, _negated(high), _negated(low))
    return _moment_within(rest, order, low, high) + (-below if order % 2 else below)


def _moment_within(terms: Terms, order: int, low: End, high: End) -> Scalar:
    def up_to(z: Scalar) -> Scalar:
        return total(
            [
                (-1) ** j * math.comb(order, j) * z ** (order - j) * shortfall(terms, j, z)
                for j in range(order + 1)
            ]
        )

    if high is not None:
        whole = up_to(high) - atom_at(terms, high) * high**order
    elif heavy_sides(terms, fmpq(order)):
        raise Undefined(f"its moment of order {order} is not finite")
    else:
        whole = weighted_moment(terms, order)
    return whole if low is None else whole - up_to(low)


def restricted(terms: Terms, low: End, high: End) -> Terms:
    """Return the measure with its mass outside the open interval taken away."""
    rest, tails = _by_direction(terms)
    below = mirrored(_restricted(tails, _negated(high), _negated(low)))
    return collected([*_restricted(rest, low, high), *below])


def _restricted(terms: Terms, low: End, high: End) -> Terms:
    parts = []
    for shape, shift, weight in each_copy(terms, Ramp):
        if not shape.order:
            if (low is None or low < shift) and (high is None or shift < high):
                parts.append(term(POINT, [shift], [weight]))
            continue
        parts += _ramp_beyond(shape, shift, weight, low)
        if high is not None:
            parts += _ramp_beyond(shape, shift, -weight, high)
    for profile, shift, weight in each_copy(terms, Profile):
        ends = (None if end is None else end - shift for end in (low, high))
        parts += image(_profile_within(profile, *ends), shift, ONE, weight)
    return collected(parts)


def _ramp_beyond(shape: Ramp, shift: Scalar, weight: Scalar, cut: End) -> list[Term]:
    if cut is None or precedes(cut, shift):
        return [term(shape, [shift], [weight])]
    cdf = shifted([NOUGHT] * shape.order + [weight / math.factorial(shape.order)], cut - shift)
    return [term(Ramp(k), [cut], [c * math.factorial(k)]) for k, c in enumerate(cdf) if k]


def _profile_within(shape: Profile, low: End, high: End) -> Terms:
    if isinstance(shape, Gaussian):
        raise NoClosedForm("a normal law that is cut off has no closed form")
    if high is not None and high <= shape.start:
        return ()
    if isinstance(shape, PowerTail):
        if high is not None:
            raise NoClosedForm("a Pareto law without its tail has no closed form")
        if low is None or low <= shape.scale:
            return (term(shape, [NOUGHT], [ONE]),)
        return (term(PowerTail(shape.index, low), [NOUGHT], [1 - shape.shortfall(0, low)]),)
    assert isinstance(shape, Ladder)
    first = NOUGHT if low is None else shape.passed(low)
    if high is None:
        return (term(shape, [first * shape.step], [power(shape.ratio, first)]),)
    rungs = high * inverse_of_nonzero(shape.step)
    if not (is_constant(first) and is_constant(rungs)):
        raise NoClosedForm("the number of atoms kept of a geometric law depends on symbols")
    kept = range(floor(first), -floor(-rungs))
    require_within("digits", kept.stop**2 // 8, "the first atoms of a geometric law")
    weights = [(1 - shape.ratio) * shape.ratio**j for j in kept]
    return (term(POINT, [shape.step * j for j in kept], weights),) if kept else ()
