"""Choosing the route for a distance in which one law, at least, is a return."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from exactrl.distributions import Distribution, InfiniteLaw
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.terms import settled
from exactrl.distributions.law import Answer, Law
from exactrl.errors import LimitExceeded, NoClosedForm
from exactrl.metrics import CdfIntegral, LongestMove, ProbabilityMetric, Transport, WidestCdfGap
from exactrl.numbers import NOUGHT, Enclosure, Scalar, WidthNotReached, require_constants
from exactrl.returns.distances.integrals import distance_bounds
from exactrl.returns.distances.to_finite import ANY_DISTANCE, distance, exponent
from exactrl.returns.drawn import DrawnReturn
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.law_brackets import law_brackets
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.exact.power_tails import Tail, tail_of_law
from exactrl.returns.exact.support import number
from exactrl.returns.exact.thresholds import slight_effort
from exactrl.returns.law import ReturnDistribution

# Beside a bracket that is this many times looser, a finer one is of no use.
_LOOSER = 8


def distance_between(
    metric: ProbabilityMetric, first: Law, second: Law, width: fmpq | None
) -> Answer:
    """A user's cost need not be even, so the two laws keep their order."""

    def replacing(law: Law, same: Law) -> Answer:
        return metric.distance(*((same, second) if law is first else (first, same)), width)

    pairs = [(first, second), (second, first)]
    for law, _ in pairs:
        if not isinstance(law, Distribution | InfiniteLaw | ReturnDistribution):
            return replacing(law, law._closed_form())
    returns = [(law, other) for law, other in pairs if isinstance(law, ReturnDistribution)]
    G, other = returns[0]
    if isinstance(other, Distribution) and not isinstance(G, DrawnReturn):
        return distance(metric, G._risk, other, width, lambda law: replacing(G, law))
    if isinstance(other, ReturnDistribution) and G._is_same(other) and _is_plain(metric):
        G._require_defined()
        return NOUGHT
    for law, _ in returns:
        if (known := law._known_law(slight_effort() if width else None)) is not None:
            return replacing(law, known)
    if isinstance(other, InfiniteLaw) and G._has_law(other):
        return replacing(G, other)
    if _are_infinitely_far(metric, first, second):
        return math.inf
    try:
        return _enclosed(metric, first, second, width)
    except (NoClosedForm, WidthNotReached):
        for law, _ in returns if width else ():
            with suppress(LimitExceeded):
                if (known := law._finite_law()) is not None:
                    return replacing(law, known)
        raise


def _is_plain(metric: ProbabilityMetric) -> bool:
    """Return whether a law is at distance 0 from itself. A user's cost need not vanish at 0."""
    origin = Distribution({0: 1})
    return not metric.between(origin.masses, origin.masses)


def _tail(law: Law, side: int) -> Tail | None:
    if isinstance(law, InfiniteLaw):
        return tail_of_law(settled(terms_of(law)), side)
    return law._tail(side) if isinstance(law, DrawnReturn) and law._scale else None


def _are_infinitely_far(metric: ProbabilityMetric, first: Law, second: Law) -> bool:
    """Tails c z^-a that differ put the quantiles at the level u about u^(-1/a) apart."""
    if (p := exponent(metric)) is None:
        return False

    def diverges(index: Scalar) -> bool:
        if isinstance(metric, Transport | CdfIntegral):
            return index <= p if isinstance(metric, Transport) else index * p <= 1
        return isinstance(metric, LongestMove)

    for side in (-1, 1):
        if isinstance(metric, LongestMove) and (
            _is_unbounded(first, side) != _is_unbounded(second, side)
        ):
            return True
        tails = [tail for law in (first, second) if (tail := _tail(law, side))]
        if any(diverges(index) for index, _ in tails) and (
            len(tails) == 1 or any(a - b for a, b in zip(*tails, strict=True))
        ):
            return True
    return False


def _is_unbounded(law: Law, side: int) -> bool:
    return isinstance(law._support_end(side), float)


def _enclosed(metric: ProbabilityMetric, first: Law, second: Law, width: fmpq | None) -> Enclosure:
    what = f"the distance {metric!r}"
    is_bounded_move = isinstance(metric, LongestMove) and not any(
        _is_unbounded(first, side) for side in (-1, 1)
    )
    p = exponent(metric)
    if p is None or not (
        is_bounded_move or isinstance(metric, Transport | CdfIntegral | WidestCdfGap)
    ):
        raise NoClosedForm(
            f"{what} between {first!r} and {second!r} has no closed form that is known, and no "
            "enclosure. With width= there are wasserstein(p), lp(p) and energy(1), where "
            "wasserstein(oo) needs bounded laws."
        )
    if width is None:
        raise NoClosedForm(
            f'no closed form was found for {what}. Pass width=, as in width="1/1000", for an '
            "enclosure."
        )
    require_constants([p, *_numbers(first), *_numbers(second)], what)
    search = Narrowing(width, ANY_DISTANCE)
    streams = [_brackets(law, search) for law in (first, second)]
    return search.over(_ever_closer(streams, lambda a, b: distance_bounds(metric, a, b, p)), what)


def _numbers(law: Law) -> Iterator[Scalar]:
    return law._numbers() if isinstance(law, ReturnDistribution) else law.scalars()


def _brackets(law: Law, search: Narrowing) -> Iterator[Bracket]:
    with suppress(TooFine):
        if isinstance(law, ReturnDistribution):
            yield from law._brackets(search)
        elif isinstance(law, InfiniteLaw):
            yield from law_brackets(terms_of(law), search.is_hopeless)
        elif isinstance(law, Distribution):
            yield Bracket.around(law.masses)


def _ever_closer(
    streams: list[Iterator[Bracket]], measure: Callable[[Bracket, Bracket], Enclosure]
) -> Iterator[Enclosure]:
    """Measure a bracket from each stream, and refine the looser by that same measure."""
    pair = [bracket for stream in streams if (bracket := next(stream, None))]
    looseness = [number(measure(bracket, bracket).high) for bracket in pair]
    while len(pair) == 2:
        yield measure(*pair)
        side = int(looseness[1] >= looseness[0])
        if (finer := next(streams[side], None)) is None:
            side = 1 - side
            if looseness[side] * _LOOSER <= looseness[1 - side]:
                return
            if (finer := next(streams[side], None)) is None:
                return
        pair[side], looseness[side] = finer, number(measure(finer, finer).high)
