"""The return where a reward that it can reach has an infinite law."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from flint import fmpq

from exactrl.distributions import Distribution
from exactrl.distributions.draws import law_drawn
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.queries import atom_at, diverging, heavy_sides
from exactrl.distributions.infinite.shapes import PowerTail
from exactrl.distributions.infinite.terms import of_kind, settled
from exactrl.distributions.law import Answer, Law
from exactrl.distributions.mixtures import Explicit, mixed_images
from exactrl.errors import NoClosedForm
from exactrl.numbers import (
    ONE,
    Enclosure,
    Scalar,
    fingerprint,
    is_constant,
    power,
    require_constants,
)
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.lattices import lattice_lines
from exactrl.returns.enclosures.narrowing import ANY_NUMBER, Narrowing
from exactrl.returns.enclosures.rounding import rounded_out
from exactrl.returns.exact.closed_forms import closed_form
from exactrl.returns.exact.moments import moment_of_image
from exactrl.returns.exact.power_tails import Tail, tail_of_return
from exactrl.returns.exact.support import End, highest, lowest, number
from exactrl.returns.law import ReturnDistribution
from exactrl.returns.process import Process
from exactrl.returns.risk import PROBABILITY


@dataclass(frozen=True, eq=False, repr=False)
class DrawnReturn(ReturnDistribution):
    """Its process is that of G itself, and the shift and scale are applied to each answer."""

    @property
    def _risk(self) -> NoReturn:
        raise NoClosedForm(f"this needs rewards with finite laws, and {self!r} has others")

    @property
    def _process(self) -> Process:
        """A process in which each step can happen, and each draw has infinitely many values."""
        process = self._source.process.decided(self._node)
        process.reached([self._node])  # That raises an error if the return is undefined.
        return process

    def _heavy_sides(self, order: Scalar) -> set[int]:
        process = self._source.process.generic(self._node)
        process.reached([self._node])
        laws = process.laws(self._node)
        if not any(of_kind(terms_of(law), PowerTail) for law in laws):
            return set()
        laws = self._process.laws(self._node)
        sides = {side for law in laws for side in heavy_sides(terms_of(law), order)}
        return {s if self._scale > 0 else -s for s in sides} if sides and self._scale else set()

    def _moment(self, order: int) -> Scalar | float:
        if (infinity := diverging(self._heavy_sides(fmpq(order)), order)) is not None:
            return infinity
        process = self._source.process.generic(self._node)
        if any(heavy_sides(terms_of(law), fmpq(order)) for law in process.laws(self._node)):
            if not self._scale:
                return self._shift**order
            process = self._process
        return moment_of_image(process, self._node, self._shift, self._scale, order)

    def _has_moment(self, order: Scalar | None) -> bool:
        return super()._has_moment(None) if order is None else not self._heavy_sides(order)

    def _support_end(self, side: int) -> Scalar | float:
        if not self._scale:
            return self._shift
        own, process = (side if self._scale > 0 else -side), self._process
        if any(isinstance(law._support_end(own), float) for law in process.laws(self._node)):
            return side * math.inf
        extreme = process.part(self._node).with_rewards(
            lambda r: number(law._support_end(own)) if (law := law_drawn(r)) else r
        )
        end = (highest if own > 0 else lowest)(extreme, self._node)
        return side * math.inf if isinstance(end, float) else self._shift + self._scale * end

    def _closed_form(self) -> Explicit:
        try:
            law = closed_form(self._source.process.generic(self._node), self._node)
        except NoClosedForm:
            law = closed_form(self._process, self._node) if self._scale else Distribution({0: 1})
        return mixed_images([(ONE, law, self._shift, self._scale)])

    def _answer(
        self,
        x: Scalar,
        width: fmpq | None,
        exactly: Callable[[Explicit], Answer],
        enclosed: Callable[[Bracket], tuple[End, End]],
        span: Enclosure = ANY_NUMBER,
    ) -> Answer:
        try:
            law = self._closed_form()
        except NoClosedForm as error:
            if width is None:
                raise NoClosedForm(f"{error}. Ask for an enclosure with width=") from None
        else:
            return exactly(law)
        require_constants([x, *self._numbers()], "the answer")
        search = Narrowing(width, span)
        found = (rounded_out(*enclosed(bracket), width) for bracket in self._brackets(search))
        return search.over(found, "the answer")

    def _cdf(self, z: Scalar, width: fmpq | None) -> Answer:
        return self._answer(
            z, width, lambda law: law._cdf(z, width), lambda b: b.cdf(z), PROBABILITY
        )

    def _quantile(self, level: Scalar, width: fmpq | None) -> Answer:
        if not level < 1:
            return self._support_end(1)
        return self._answer(
            level, width, lambda law: law._quantile(level, width), lambda b: b.quantile(level)
        )

    def _cvar(self, level: Scalar, width: fmpq | None) -> Answer:
        if not level < 1:
            return self._moment(1)
        if -1 in self._heavy_sides(ONE):
            return -math.inf
        return self._answer(
            level,
            width,
            lambda law: law._cvar(level, width),
            lambda b: b.cvar(level, self._moment(1)),
        )

    def _mass(self, z: Scalar, width: fmpq | None) -> Answer:
        return atom_at(settled(terms_of(self._closed_form())), z)

    def _plus(self, other: Law) -> Law:
        return self._closed_form() + other

    def _finite_law(self) -> Distribution | None:
        if self._scale and self._process.laws(self._node):
            return None
        with suppress(NoClosedForm):
            return self._closed_form().distribution()
        return None

    def _is_finite(self) -> bool:
        return self._finite_law() is not None

    def _tail(self, side: int) -> Tail | None:
        own = side if self._scale > 0 else -side
        tail = tail_of_return(self._process, self._node, own)
        return tail and (tail[0], tail[1] * power(abs(self._scale), tail[0]))

    def _require_defined(self) -> None:
        self._heavy_sides(ONE)

    def _known_law(self, most: int | None = None) -> Explicit | None:
        with suppress(NoClosedForm):
            return self._closed_form()
        return None

    def _brackets(self, search: Narrowing) -> Iterator[Bracket]:
        def moment_about(z: Scalar, order: int) -> End:
            return self._affine(-z, ONE)._moment(order)

        process, image = self._process.part(self._node), (self._shift, self._scale)
        support = self._support_end(-1), self._support_end(1)
        for lines in lattice_lines(process, self._node, image, support, search):
            yield Bracket(*lines, moment_about)

    def __hash__(self) -> int:
        for x in self._numbers():
            if not is_constant(x):
                return fingerprint(x)
        with suppress(NoClosedForm):
            return hash(self._closed_form())
        return hash(0 if self._heavy_sides(ONE) else fingerprint(self._moment(1)))
