"""Enclosures of the distances that depend only on the difference of two laws.

On each cell between knots the gap is a Taylor polynomial with a bounded remainder. The line is
cut in two, and the right half is the left half of the mirror image.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from flint import arb, arb_poly, fmpq

from exactrl.distributions.infinite.curves import Curve, require_reachable, to_ball
from exactrl.distributions.infinite.terms import Terms, mirrored
from exactrl.metrics.envelopes import LeftTail
from exactrl.metrics.refining import Cell, bounds_of, degree_for, raised, require_few
from exactrl.numbers import Scalar


@dataclass(frozen=True)
class _Job:
    curve: Curve
    p: arb | None
    of_density: bool
    degree: int
    cuts: Iterator[int]


def cdf_cells(
    gap: Terms, p: arb | None, width: fmpq, *, of_density: bool = False
) -> Iterator[Cell]:
    """Cover the line for the integral of |F|^p, or of |density|; or with no p, for sup |F|."""
    curves = Curve(gap), Curve(mirrored(gap))
    middle = sum(curves[0].span, fmpq(0)) / 2
    for curve, end in zip(curves, (middle, -middle), strict=True):
        job, tail = _Job(curve, p, of_density, degree_for(width), count()), LeftTail(curve)
        start = tail.edge - curve.unit
        yield from _between(job, start, end)
        if not tail.is_empty:
            yield _Tail(job, tail, start)


def _between(job: _Job, left: Scalar, right: Scalar) -> Iterator[Cell]:
    waiting = [(left, right)]
    while waiting:
        a, b = waiting.pop()
        if (knot := job.curve.knots.between(a, b)) is None:
            yield _Stretch(job, a, b)
        else:
            require_few(next(job.cuts))
            waiting += [(a, knot), (knot, b)]


class _Stretch:
    def __init__(self, job: _Job, left: Scalar, right: Scalar) -> None:
        self._job, self._left, self._right = job, left, right
        a, b = to_ball(left), to_ball(right)
        formula, half, n = job.curve.formula(left), (b - a) / 2, job.degree
        taylor, worst = formula((a + b) / 2, n), formula(a.union(b), n + 1)
        error = abs(worst[n]) * abs(half) ** n
        if job.of_density:
            taylor, error = taylor.derivative(), abs(worst[n]) * n * abs(half) ** (n - 1)
        self.low, self.high = bounds_of(taylor(arb_poly([0, half])), error, abs(half), job.p)

    def parts(self) -> Iterator[Cell]:
        middle = (self._left + self._right) / 2
        yield _Stretch(self._job, self._left, middle)
        yield _Stretch(self._job, middle, self._right)


class _Tail:
    """Everything left of a point."""

    def __init__(self, job: _Job, tail: LeftTail, end: Scalar) -> None:
        self._job, self._tail, self._end = job, tail, end
        p, envelopes = job.p, tail.envelopes(end)
        if p is None or job.of_density:
            bound = sum((envelope.height for envelope in envelopes), arb(0))
        else:
            bound = raised(sum((envelope.norm(p) for envelope in envelopes), arb(0)).upper(), p)
        self.low, self.high = arb(0), bound.upper()

    def parts(self) -> Iterator[Cell]:
        require_reachable(self._tail.edge - self._end)
        start = 2 * self._end - self._tail.edge
        yield from _between(self._job, start, self._end)
        yield _Tail(self._job, self._tail, start)
