"""A mixture of independent sums, which need not be in any of the families."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from flint import fmpq

from exactrl.distributions.infinite import law_of, queries, terms, terms_of
from exactrl.distributions.infinite.curves import (
    bits_for,
    on_grid,
    precision,
    to_ball,
)
from exactrl.distributions.infinite.pair_sums import enclosed_sum, exact_sum, with_spline
from exactrl.distributions.infinite.shapes import POINT, Profile, Ramp
from exactrl.distributions.infinite.terms import Term, Terms, collected, each_copy, settled
from exactrl.distributions.law import Answer, Law, equal_by_moments, optional_width, reported
from exactrl.distributions.mixtures import Explicit, explicit
from exactrl.errors import NoClosedForm, Undecided
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Enclosure,
    NumberLike,
    Reader,
    Result,
    Scalar,
    WidthNotReached,
    by_cases,
    largest,
    listed,
    read_number,
    require_constants,
    show,
    total,
)

_MOST_DOUBLINGS = 4


class Summand(NamedTuple):
    """With probability `weight`, a draw from `first` plus `scale` times one from `second`."""

    weight: Scalar
    first: Explicit
    second: Explicit
    scale: Scalar

    def sides(self) -> tuple[Terms, Terms]:
        scaled = terms.image(terms_of(self.second), NOUGHT, self.scale)
        return settled(terms_of(self.first)), settled(collected(scaled))


# A weight, two shapes, and the point at which their sum is to be read.
Unsolved = tuple[Scalar, Profile, Profile, Scalar]


@dataclass(frozen=True, eq=False, repr=False)
class SumLaw(Law):
    """A law as `backup` gives it. Its CDF and density are exact, or need `width=`."""

    _parts: tuple[Summand, ...]

    def _closed_form(self) -> Explicit:
        sums = ((part.weight, terms.convolved(*part.sides())) for part in self._parts)
        return law_of(each for w, law in sums for each in terms.image(law, NOUGHT, ONE, w))

    def _exact_part(self, z: Scalar, is_density: bool) -> tuple[Scalar, list[Unsolved]]:
        closed: list[Term] = []
        values: list[Scalar] = []
        unsolved: list[Unsolved] = []
        for part in self._parts:
            for a, b in product(*map(_groups, part.sides())):
                try:
                    closed += terms.image(terms.convolved(a, b), NOUGHT, ONE, part.weight)
                    continue
                except NoClosedForm:
                    a, b = (b, a) if isinstance(b[0].shape, Ramp) else (a, b)
                for shape, t, w in each_copy(b, Profile):
                    if isinstance(a[0].shape, Ramp):
                        values.append(part.weight * w * with_spline(a, shape, z - t, is_density))
                    for other, s, v in each_copy(a, Profile):
                        weight, x = part.weight * w * v, z - t - s
                        try:
                            values.append(weight * exact_sum(other, shape, x, is_density))
                        except NoClosedForm:
                            unsolved.append((weight, other, shape, x))
        law = settled(collected(closed))
        rest = queries.density(law, z) if is_density else queries.shortfall(law, 0, z)
        return total([rest, *values]), unsolved

    def _at(self, z: Scalar, is_density: bool, width: fmpq | None) -> Answer:
        exact, unsolved = self._exact_part(z, is_density)
        if not unsolved:
            return exact
        if width is None:
            raise NoClosedForm(
                f"the {'density' if is_density else 'CDF'} of {self!r} is a series or an integral "
                "with no closed form. Ask for an enclosure with width="
            )
        require_constants([z, *self.scalars()])
        bits = bits_for(width) // 2
        for _ in range(_MOST_DOUBLINGS):
            with precision(2 * bits):
                parts = (
                    to_ball(w) * enclosed_sum(a, b, x, is_density, bits) for w, a, b, x in unsolved
                )
                bounds = on_grid(sum(parts, to_ball(exact)), width)
            if bounds and bounds[1] - bounds[0] <= width:
                return Enclosure(bounds[0], bounds[1] if is_density else min(bounds[1], ONE))
            bits *= 2
        raise WidthNotReached(
            f"an integral was not found to within {show(width)}", bounds and Enclosure(*bounds)
        )

    def _cdf(self, z: Scalar, width: fmpq | None) -> Answer:
        return self._at(z, False, width)

    @by_cases
    def density(self, z: NumberLike, width: NumberLike | None = None) -> Result:
        """Return the density at z; at a jump, the value just to the right."""
        within = optional_width(width)
        return reported(self._at(read_number(z, "the point", self), True, within), within)

    def _possible(self) -> list[tuple[Scalar, Terms, Terms]]:
        return [(part.weight, *part.sides()) for part in self._parts if part.weight]

    def _heavy_sides(self, order: Scalar) -> set[int]:
        laws = (law for _, *sides in self._possible() for law in sides)
        return {side for law in laws for side in queries.heavy_sides(law, order)}

    def _moment(self, order: int) -> Scalar | float:
        if (infinity := queries.diverging(self._heavy_sides(fmpq(order)), order)) is not None:
            return infinity
        moment = terms.weighted_moment
        return total(
            [
                w * math.comb(order, k) * moment(a, k) * moment(b, order - k)
                for w, a, b in self._possible()
                for k in range(order + 1)
            ]
        )

    def _has_moment(self, order: Scalar | None) -> bool:
        return super()._has_moment(None) if order is None else not self._heavy_sides(order)

    def _support_end(self, side: int) -> Scalar | float:
        ends = []
        for _, *sides in self._possible():
            a, b = (queries.support_end(law, side) for law in sides)
            if isinstance(a, float) or isinstance(b, float):
                return side * math.inf
            ends.append(side * (a + b))
        return side * largest(ends)

    def _quantile(self, level: Scalar, width: fmpq | None) -> Answer:
        return self._closed_form()._quantile(level, width)

    def _cvar(self, level: Scalar, width: fmpq | None) -> Answer:
        return self._closed_form()._cvar(level, width)

    def _affine(self, shift: Scalar, scale: Scalar) -> SumLaw:
        def moved(law: Explicit) -> Explicit:
            return law_of(terms.image(terms_of(law), shift, scale))

        return SumLaw(tuple(Summand(w, moved(a), b, c * scale) for w, a, b, c in self._parts))

    def distance_between(self, metric: Any, first: Law, second: Law, width: fmpq | None) -> Answer:
        """Measure a distance for a metric, which calls this on one of the two laws."""
        pair = (self._closed_form() if law is self else law for law in (first, second))
        answer: Answer = metric.distance(*pair, width)
        return answer

    def scalars(self) -> Iterator[Scalar]:
        for weight, first, second, scale in self._parts:
            yield from (weight, *first.scalars(), *second.scalars(), scale)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> SumLaw:
        f = function
        return SumLaw(
            tuple(Summand(f(w), a.mapped(f), b.mapped(f), f(c)) for w, a, b, c in self._parts)
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Explicit | SumLaw):
            return NotImplemented
        if isinstance(other, SumLaw) and self._parts == other._parts:
            return True
        with suppress(NoClosedForm):
            return self._closed_form() == explicit(other, Reader())
        return equal_by_moments(self, other)

    def __hash__(self) -> int:
        with suppress(NoClosedForm, Undecided):
            return hash(self._closed_form())
        return 0

    def __repr__(self) -> str:
        def text(part: Summand) -> str:
            return f"({show(part.weight)}, {part.first!r} + ({show(part.scale)})*{part.second!r})"

        return f"<mixture of {listed(self._parts, text, 'sums', 3)}>"


def _groups(law: Terms) -> list[Terms]:
    """Split a law into measures of finite mass. The ramps make one only together."""
    spline = tuple(each for each in law if isinstance(each.shape, Ramp) and each.shape != POINT)
    others: list[Terms] = [
        (each,) for each in law if isinstance(each.shape, Profile) or each.shape == POINT
    ]
    return [spline, *others] if spline else others
