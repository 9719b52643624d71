"""Laws with infinite support: mixtures of normal, Pareto, geometric and polynomial pieces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from flint import fmpq

from exactrl.distributions.finite import Distribution
from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.infinite import queries, terms
from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.ladders import cancels, unrolled
from exactrl.distributions.infinite.printing import described
from exactrl.distributions.infinite.queries import Quantiles
from exactrl.distributions.infinite.shapes import POINT, PowerTail, Profile
from exactrl.distributions.infinite.terms import Term, Terms, collected, of_kind, settled
from exactrl.distributions.law import Answer, Law
from exactrl.errors import NoClosedForm
from exactrl.numbers import (
    ONE,
    Column,
    Enclosure,
    Scalar,
    by_cases,
    fingerprint,
    is_constant,
    reciprocal,
    report_hash,
    show,
    trusts_symbols,
    wants_exact,
)


class InfiniteLaw(Law):
    """A law with infinitely many values, made by `Normal`, `Uniform`, `mixture` and so on.

    Examples:
        >>> from exactrl.distributions import Normal, Uniform
        >>> 1 - 2 * Normal(0, 1)
        Normal(1, 2)
        >>> (Uniform(0, 1) + Uniform(0, 1)).quantile("1/4")
        sqrt(2)/2
    """

    __slots__ = ("_terms",)

    def __init__(self, canonical: Terms) -> None:
        self._terms = canonical

    def scalars(self) -> Iterator[Scalar]:
        return terms.scalars_of(self._terms)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Any:
        def column(values: Column) -> Column:
            return Column.of([function(x) for x in values.values()])

        return law_of(
            Term(
                type(shape)(*map(function, shape.parameters))
                if isinstance(shape, Profile)
                else shape,
                Masses(*map(column, copies)),
            )
            for shape, copies in self._terms
        )

    @by_cases
    def is_finite(self) -> bool:
        return terms.atoms_alone(self._terms) is not None

    def distribution(self) -> Distribution:
        """Return the law as a `Distribution`, for the values of its symbols that make it finite."""
        if (atoms := terms.atoms_alone(self._terms)) is None:
            raise NoClosedForm(f"{self!r} takes infinitely many values")
        return Distribution.of(atoms)

    def _moment(self, order: int) -> Scalar | float:
        return queries.moment(self._terms, order)

    def _has_moment(self, order: Scalar | None) -> bool:
        if order is None:
            return not of_kind(settled(self._terms), Profile)
        return not queries.heavy_sides(self._terms, order)

    def _support_end(self, side: int) -> Scalar | float:
        return queries.support_end(settled(self._terms), side)

    def _density(self, z: Scalar) -> Scalar:
        return queries.density(settled(self._terms), z)

    def _cdf(self, z: Scalar, width: fmpq | None) -> Answer:
        if width is not None and is_constant(z) and of_kind(self._terms, Profile):
            return queries.enclosed_cdf(self._terms, z, width)
        return queries.shortfall(settled(self._terms), 0, z)

    def _quantile(self, level: Scalar, width: fmpq | None) -> Answer:
        if not level < 1:
            return self._support_end(1)
        quantiles = Quantiles(settled(self._terms))
        try:
            return quantiles.exact(level)
        except NoClosedForm as error:
            if width is None:
                raise NoClosedForm(
                    f"the quantile at {show(level)}: {error}. Ask for an enclosure with width="
                ) from None
        return quantiles.enclosed(level, width)

    def _cvar(self, level: Scalar, width: fmpq | None) -> Answer:
        if not level < 1:
            return self._moment(1)
        if -1 in queries.heavy_sides(self._terms, ONE):
            return -math.inf
        law = settled(self._terms)
        if terms.size(law) == 1 and (tails := of_kind(law, PowerTail)):
            [(shape, (shifts, _))] = tails
            return shifts[0] + shape.cvar(level)

        def objective(z: Scalar) -> Scalar:
            return z - queries.shortfall(law, 1, z) * reciprocal(level)

        # The CVaR is the maximum of this objective. The quantile attains it; the slope is <= 1.
        quantile = self._quantile(level, None if width is None else width / 4)
        if not isinstance(quantile, Enclosure):
            assert not isinstance(quantile, float)
            return objective(quantile)
        assert width is not None
        assert isinstance(quantile.low, fmpq)
        least = objective(quantile.low)
        low, high = (Enclosure.around(x, width / 4) for x in (least, least + width / 4))
        return Enclosure(low.low, high.high).simplified(width)

    def _affine(self, shift: Scalar, scale: Scalar) -> Law:
        return law_of(terms.image(self._terms, shift, scale))

    def _plus(self, other: Law) -> Law:
        if not isinstance(other, Distribution | InfiniteLaw):
            return self._plus(other._closed_form())
        return law_of(terms.convolved(self._terms, terms_of(other)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution | InfiniteLaw):
            return NotImplemented
        gap = terms.difference(self._terms, terms_of(other))
        if wants_exact():
            gap = unrolled(settled(gap))
            return not of_kind(gap, Profile) and not any(c for k in knots_of(gap) for c in k.cdf)
        return cancels(gap)

    def __hash__(self) -> int:
        report_hash(self.scalars())
        return fingerprint(terms.centre(self._terms))

    def __reduce__(self) -> tuple[Any, ...]:
        return law_of, (self._terms,)

    def __repr__(self) -> str:
        return described(self._terms)


def terms_of(law: Distribution | InfiniteLaw) -> Terms:
    return law._terms if isinstance(law, InfiniteLaw) else (Term(POINT, law.masses),)


def law_of(parts: Iterable[Term]) -> Distribution | InfiniteLaw:
    """Return the law that the terms add up to: a `Distribution` if it is finite."""
    canonical = collected(parts)
    if terms.is_finite(canonical):
        return Distribution.of(canonical[0].copies)
    # A claim can see the type, so on symbols it must be the type that numbers would give.
    if not trusts_symbols() and (atoms := terms.atoms_alone(canonical)) is not None:
        return Distribution.of(atoms)
    return InfiniteLaw(canonical)
