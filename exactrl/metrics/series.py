"""Geometric tails of a difference of laws, summed period by period."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.ladders import unrolled
from exactrl.distributions.infinite.shapes import POINT, Ladder
from exactrl.distributions.infinite.terms import (
    Terms,
    collected,
    each_copy,
    mirrored,
    of_kind,
    term,
)
from exactrl.errors import NoClosedForm
from exactrl.metrics.costs import absolute_power
from exactrl.metrics.stretches import like_terms
from exactrl.numbers import ONE, Scalar, is_constant, largest, power, total, vanishes, whole_number
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.size_limits import require_within

# The sequence n -> sum of coefficient * ratio^n, as (ratio, coefficient) pairs.
Series = list[tuple[Scalar, Scalar]]


def without_ladders(gap: Terms) -> tuple[Terms, list[tuple[Scalar, Series]]]:
    """Split the CDF of ramps and ladders into that of a bounded body, and the tails.

    In each period of a tail, the CDF keeps the value of each series for the length beside it.
    """
    tails: list[tuple[Scalar, Series]] = []
    if not of_kind(gap, Ladder):
        return gap, tails
    for _ in range(2):
        upward = tuple(t for t in gap if isinstance(t.shape, Ladder) and t.shape.reaches(1))
        if upward:
            edge = knots_of(gap)[-1].at
            lined = unrolled(upward, edge)
            rungs = sorted(each_copy(lined, Ladder), key=lambda rung: rung[1])
            # A last atom takes the tail's mass, so that the body's CDF ends at zero.
            stop = term(POINT, [edge], [total([weight for _, _, weight in rungs])])
            rest = [t for t in gap if not any(t is ladder for ladder in upward)]
            gap = collected([*rest, *(t for t in lined if t.shape == POINT), stop])
            tails += _periods(rungs, edge)
        gap = mirrored(gap)
    return gap, tails


def _periods(
    rungs: list[tuple[Ladder, Scalar, Scalar]], edge: Scalar
) -> Iterator[tuple[Scalar, Series]]:
    if not rungs:
        return
    step = rungs[0][0].step
    if not all(vanishes(shape.step - step) for shape, _, _ in rungs):
        raise NoClosedForm("the steps of two geometric laws have no common multiple")
    beyond = like_terms([(shape.ratio, weight) for shape, _, weight in rungs])
    start = edge
    for shape, shift, weight in rungs:
        yield shift - start, beyond
        start, beyond = shift, like_terms([*beyond, (shape.ratio, (shape.ratio - 1) * weight)])
    yield edge + step - start, beyond


def rung_masses(gap: Terms) -> list[Series]:
    """Return the masses along each ladder of an unrolled measure. No two share an atom."""
    lines: list[tuple[Scalar, Scalar, Series]] = []
    for shape, shift, weight in each_copy(gap, Ladder):
        line = next((s for t, step, s in lines if not (t - shift or step - shape.step)), None)
        if line is None:
            lines.append((shift, shape.step, line := []))
        line.append((shape.ratio, weight * (1 - shape.ratio)))
    return [series for _, _, series in lines]


def _advancing(series: Series) -> Iterator[list[Scalar]]:
    """Yield the summands of each entry in turn, with that of the largest ratio last."""
    if not all(is_constant(x) for pair in series for x in pair):
        raise NoClosedForm("geometric tails with different ratios have symbols")
    series = sorted(series)
    for n in count():
        require_within("digits", n * n // 8, "comparing geometric tails")
        yield [c * ratio**n for ratio, c in series]


def summed_power(series: Series, p: Scalar) -> Scalar:
    """Return the sum over n >= 0 of |entry n|^p."""
    if len(series) < 2:
        return total([absolute_power(c, p) / (1 - power(ratio, p)) for ratio, c in series])
    whole = whole_number(p)
    if whole is None:
        raise NoClosedForm("a sum of geometric tails is raised to a power that is not whole")
    head = []
    if whole % 2:
        # Once the slowest summand outweighs the others, the sign stays.
        for parts in _advancing(series):
            if 2 * abs(parts[-1]) >= total([*map(abs, parts)]):
                series = [(ratio, c) for (ratio, _), c in zip(sorted(series), parts, strict=True)]
                break
            head.append(abs(total(parts)) ** whole)
    raised: Series = [(ONE, ONE)]
    for _ in range(whole):
        raised = like_terms([(a * b, c * d) for a, c in raised for b, d in series])
    rest = total([c * inverse_of_nonzero(1 - ratio) for ratio, c in raised])
    return total([*head, abs(rest) if whole % 2 else rest])


def largest_entry(series: Series) -> Scalar:
    """Return the largest |entry|."""
    best = abs(total([c for _, c in series]))
    if len(series) > 1:
        for parts in _advancing(series):
            if total([*map(abs, parts)]) <= best:
                break
            best = largest([best, abs(total(parts))])
    return best
