"""Exact points of the real line, and unions of intervals between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial, total_ordering
from typing import NamedTuple

import sympy
from flint import arb, fmpq, fmpq_poly, fmpz_poly

from exactrl.numbers.algebra.forms import expression_of, tree_of
from exactrl.numbers.algebra.formula import Scalar, absorb
from exactrl.numbers.algebra.powers import power
from exactrl.numbers.algebra.ranges import Range
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.inputs.floats import simplest_between
from exactrl.numbers.memory import FORGETTERS
from exactrl.numbers.signs.balls import ROOT_BITS, ball, ends, real_roots
from exactrl.numbers.signs.deciding import possible_signs


@total_ordering
class Point:
    """A constant, or an infinity. Most are only ever compared, which an interval does."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, interval: arb, exact: Callable[[], Scalar]) -> None:
        self.interval, self._exact = interval, exact
        self._below = math.nextafter(float(interval.lower()), -math.inf)
        self._above = math.nextafter(float(interval.upper()), math.inf)

    @staticmethod
    def of(x: Scalar) -> Point:
        return Point(ball(tree_of(x), ROOT_BITS), lambda: x)

    @cached_property
    def value(self) -> Scalar:
        return self._exact()

    @property
    def is_finite(self) -> bool:
        return self is not BOTTOM and self is not TOP

    @property
    def expression(self) -> sympy.Expr:
        if self.is_finite:
            return expression_of(self.value)
        return sympy.oo if self is TOP else -sympy.oo

    def _order(self, other: Point) -> int:
        if self is other:
            return 0
        if self._above < other._below or self is BOTTOM or other is TOP:
            return -1
        if self._below > other._above or self is TOP or other is BOTTOM:
            return 1
        [sign] = possible_signs(self.value - other.value)
        return sign

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and not self._order(other)

    def __lt__(self, other: Point) -> bool:
        return self._order(other) < 0


BOTTOM, TOP = Point(arb.neg_inf(), fmpq), Point(arb.pos_inf(), fmpq)


def roots_of(irreducible: fmpq_poly) -> tuple[Point, ...]:
    """Return the real roots in increasing order."""
    whole = irreducible.numer()
    whole //= whole.content() * (1 if whole.leading_coefficient() > 0 else -1)
    return _roots(tuple(map(int, whole.coeffs())))


@lru_cache(maxsize=50_000)
def _roots(coefficients: tuple[int, ...]) -> tuple[Point, ...]:
    if len(coefficients) == 2:
        return (Point.of(fmpq(-coefficients[0], coefficients[1])),)
    intervals = real_roots(fmpz_poly(list(coefficients)))

    def root(index: int) -> Scalar:
        if len(coefficients) == 3:
            c, b, a = coefficients
            return ((2 * index - 1) * power(fmpq(b * b - 4 * a * c), fmpq(1, 2)) - b) / (2 * a)
        if not any(coefficients[1:-1]):
            size = power(
                abs(fmpq(coefficients[0], coefficients[-1])), fmpq(1, len(coefficients) - 1)
            )
            return size if intervals[index] > 0 else -size
        return absorb(sympy.CRootOf(sympy.Poly(coefficients[::-1], sympy.Symbol("x")), index))

    return tuple(Point(x, partial(root, index)) for index, x in enumerate(intervals))


FORGETTERS.append(_roots.cache_clear)


def rational_between(low: Point, high: Point) -> fmpq:
    """Return a short fraction strictly between two points, of which `low` is the lower."""
    if not low.is_finite:
        return fmpq(floor(high.value) - 1 if high.is_finite else 0)
    if not high.is_finite:
        return fmpq(floor(low.value) + 1)
    below, above, bits = low.interval, high.interval, ROOT_BITS
    while not (below.is_finite() and above.is_finite() and ends(below)[1] < ends(above)[0]):
        bits *= 2
        below, above = (ball(tree_of(x.value), bits) for x in (low, high))
    start, end = ends(below)[1], ends(above)[0]
    return simplest_between((3 * start + end) / 4, (start + 3 * end) / 4)


class Cut(NamedTuple):
    """The place just below a point, or just above it."""

    point: Point
    is_above: bool


class Span(NamedTuple):
    """The points between two cuts: an interval, or a single point."""

    start: Cut
    end: Cut

    @staticmethod
    def at(point: Point) -> Span:
        return Span(Cut(point, False), Cut(point, True))

    @staticmethod
    def between(low: Point, high: Point) -> Span:
        return Span(Cut(low, True), Cut(high, False))

    @staticmethod
    def of(span: Range) -> Span:
        low = BOTTOM if span.low is None else Point.of(span.low)
        high = TOP if span.high is None else Point.of(span.high)
        return Span(Cut(low, not span.low_closed), Cut(high, span.high_closed))

    @property
    def is_point(self) -> bool:
        return self.start.point == self.end.point

    @property
    def inside(self) -> Scalar:
        """A number in the span, rational unless there is none."""
        low, high = self.start.point, self.end.point
        return low.value if self.is_point else rational_between(low, high)

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def whole_numbers(self) -> Span:
        """Return the least closed span with the same integers. It is backwards if it has none."""
        start, end = self
        if start.point.is_finite:
            x = start.point.value
            start = Cut(Point.of(fmpq(floor(x) + 1 if start.is_above else -floor(-x))), False)
        if end.point.is_finite:
            x = end.point.value
            end = Cut(Point.of(fmpq(floor(x) if end.is_above else -floor(-x) - 1)), True)
        return Span(start, end)


# Disjoint spans in increasing order.
Spans = tuple[Span, ...]


def united(spans: Iterable[Span]) -> Spans:
    """Join the spans that touch. They come in order."""
    result: list[Span] = []
    for span in spans:
        if result and result[-1].end == span.start:
            span = Span(result.pop().start, span.end)
        result.append(span)
    return tuple(result)


def common(first: Spans, second: Spans) -> Iterator[Span]:
    for a in first:
        for b in second:
            if a.overlaps(b):
                yield Span(max(a.start, b.start), min(a.end, b.end))
