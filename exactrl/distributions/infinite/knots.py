"""The points at which a CDF changes its formula, and the polynomial that follows each."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from exactrl.distributions.infinite.polynomials import Polynomial, shifted, trimmed
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, Profile, Ramp
from exactrl.distributions.infinite.terms import Terms, each_copy, of_kind
from exactrl.numbers import NOUGHT, Column, Scalar, precedes
from exactrl.numbers.algebra.whole_parts import floor

# An end of an interval. None is infinite.
End: TypeAlias = Scalar | None


class Knot(NamedTuple):
    """From `at` to the next knot, the ramps add up to the polynomial `cdf` in z - at."""

    at: Scalar
    atom: Scalar
    cdf: Polynomial


def knots_of(terms: Terms) -> list[Knot]:
    """Return the shifts of the ramps and the starts of the tails, in increasing order."""
    ramps = of_kind(terms, Ramp)
    changes = [(shape.order, w) for shape, copies in ramps for w in copies.weights.values()]
    columns = [copies.atoms for _, copies in ramps]
    for shape, copies in of_kind(terms, Profile):
        if not isinstance(shape, Gaussian):
            columns.append(copies.atoms + Column.of([shape.start] * len(copies.atoms)))
            changes += [(0, NOUGHT)] * len(copies.atoms)
    if not columns:
        return []
    points = Column.joined(columns)
    order = points.order()
    factorials = [math.factorial(k) for k in range(max(k for k, _ in changes) + 1)]
    knots: list[Knot] = []
    cdf: list[Scalar] = [NOUGHT] * len(factorials)
    places = points.take(order).values()
    atom: Scalar = NOUGHT
    for i, at, following in zip(order.tolist(), places, [*places[1:], None], strict=True):
        degree, weight = changes[i]
        cdf[degree] += weight / factorials[degree]
        if not degree:
            atom += weight
        if following is None or following - at:
            knots.append(Knot(at, atom, trimmed(cdf)))
            atom, cdf = NOUGHT, cdf if following is None else shifted(cdf, following - at)
    return knots


class Knots:
    """A search among the knots, and among the rungs of the ladders, which never end."""

    def __init__(self, terms: Terms) -> None:
        self.finite = knots_of(terms)
        self.places = [knot.at for knot in self.finite]
        self._ladders = [(shape.step, shift) for shape, shift, _ in each_copy(terms, Ladder)]

    def governing(self, z: End) -> Knot:
        """Return the knot whose polynomial holds just above z, where None is minus infinity."""
        count = 0 if z is None else bisect_right(self.places, z)
        return self.finite[count - 1] if count else Knot(NOUGHT, NOUGHT, [NOUGHT])

    def between(self, low: End, high: End) -> End:
        """Return a knot or rung strictly between the ends and far from both, if there is one."""
        first = 0 if low is None else bisect_right(self.places, low)
        last = len(self.places) if high is None else bisect_left(self.places, high)
        if first < last:
            return self.places[(first + last) // 2]
        for step, shift in self._ladders:
            near, far = (low, high) if precedes(NOUGHT, step) else (high, low)
            first = 0 if near is None else max(floor((near - shift) / step) + 1, 0)
            last = 3 * first + 1 if far is None else -floor((shift - far) / step)
            if first < last:
                return shift + step * ((first + last) // 2)
        return None

    def search(
        self, is_past: Callable[[Scalar], bool], low: End = None, high: End = None
    ) -> tuple[End, End]:
        """Move `low` up to knots that fail the test and `high` down to knots that pass it."""
        while (knot := self.between(low, high)) is not None:
            low, high = (low, knot) if is_past(knot) else (knot, high)
        return low, high
