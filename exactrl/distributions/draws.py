"""A draw from an infinite law, as a number: a symbol that knows its law.

Arithmetic on a draw is that of any formula. A comparison raises `Cut`, so that whoever made the
draw can try again on each side of the threshold. In the end the draw is integrated out.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from exactrl.distributions.infinite import InfiniteLaw, law_of, terms, terms_of
from exactrl.distributions.infinite.knots import End
from exactrl.distributions.infinite.queries import atom_at
from exactrl.distributions.infinite.shapes import Gaussian, Profile, Shape
from exactrl.distributions.infinite.terms import Term, Terms, of_kind, settled, term
from exactrl.distributions.infinite.windows import moment_within, restricted
from exactrl.distributions.mixtures import Explicit
from exactrl.errors import NoClosedForm, Undefined
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Formula,
    Scalar,
    draws_in,
    form,
    generator,
    show,
    total,
    vanishes,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero, powers_of
from exactrl.numbers.algebra.ranges import Drawn


class Cut(NoClosedForm):
    """The answer depends on the side of `threshold` on which the draw falls."""

    draw: Draw
    threshold: Scalar


@dataclass(frozen=True, eq=False)
class Draw:
    """One draw from a law, given that it lies strictly between `low` and `high`."""

    law: InfiniteLaw
    low: End = None
    high: End = None
    _cuts: list[Cut] = field(default_factory=list)

    @cached_property
    def symbol(self) -> Drawn:
        symbol: Drawn = Drawn(self)
        return symbol

    @cached_property
    def value(self) -> Formula:
        return generator(self.symbol)

    @property
    def _is_whole(self) -> bool:
        return self.low is None and self.high is None

    def _integral(self, order: int) -> Scalar:
        if not self._is_whole:
            return moment_within(settled(terms_of(self.law)), order, self.low, self.high)
        if isinstance(moment := self.law._moment(order), float):
            raise Undefined(f"its moment of order {order} is {show(moment)}")
        return moment

    @cached_property
    def chance(self) -> Scalar:
        """The probability of the condition."""
        return ONE if self._is_whole else self._integral(0)

    def side_of(self, threshold: Scalar) -> int:
        """Return the sign of the draw less the threshold, or raise `Cut`."""
        if self.low is not None and threshold <= self.low:
            return 1
        if self.high is not None and self.high <= threshold:
            return -1
        cut = Cut("the answer depends on how a reward with an infinite law compares with a number")
        cut.draw, cut.threshold = self, threshold
        self._cuts.append(cut)
        raise cut

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Raise the first `Cut` of a block, even if a user's function caught it and went on."""
        self._cuts.clear()
        yield
        if self._cuts:
            raise self._cuts[0]

    def split(self, threshold: Scalar) -> list[tuple[Scalar, Draw | Scalar]]:
        """Return what can happen below, at and above a threshold, each with its probability."""
        law = settled(terms_of(self.law))
        sides = Draw(self.law, self.low, threshold), Draw(self.law, threshold, self.high)
        parts: list[tuple[Scalar, Draw | Scalar]] = [
            (side.chance, side) for side in sides if of_kind(law, Gaussian) or side.chance
        ]
        return [*parts, (atom, threshold)] if (atom := atom_at(law, threshold)) else parts

    def is_in(self, x: Scalar) -> bool:
        return self.symbol in draws_in(x)

    def expected(self, x: Scalar) -> Scalar:
        """Return the expectation of a polynomial in the draw."""
        if not self.is_in(x):
            return x
        if (polynomial := powers_of(x, self.symbol)) is None:
            raise NoClosedForm(f"{show(x)} is not a polynomial in the reward R")
        try:
            parts = [c * self._integral(k) for k, c in enumerate(polynomial) if not vanishes(c)]
        except Undefined as error:
            raise Undefined(
                f"a value needs an expectation over the reward {self.law!r}: {error}"
            ) from None
        return total(parts) * inverse_of_nonzero(self.chance)

    def image(self, slope: Scalar) -> Terms:
        """Return the law of slope * draw."""
        law = terms_of(self.law)
        if not self._is_whole:
            law = restricted(settled(law), self.low, self.high)
            law = tuple(terms.image(law, NOUGHT, ONE, inverse_of_nonzero(self.chance)))
        return tuple(terms.image(law, NOUGHT, slope))

    def line(self, x: Scalar) -> tuple[Scalar, Scalar]:
        """Return the a and b for which x is a + b * draw."""
        if not self.is_in(x):
            return x, NOUGHT
        polynomial = powers_of(x, self.symbol)
        if polynomial is None or len(polynomial) > 2:
            raise NoClosedForm(f"{show(x)} is not affine in the reward R, so its law is not known")
        return polynomial[0], polynomial[1]

    def spread(self, law: Terms) -> Explicit:
        """Return the law of Z, from its law given the draw."""
        parts: list[Term] = []
        for shape, (shifts, weights) in law:
            if isinstance(shape, Profile) and any(map(self.is_in, shape.parameters)):
                raise NoClosedForm("the scale of an infinite law depends on the reward")
            parts += self._spread_copies(shape, shifts.values(), weights.values())
        return law_of(parts)

    def _spread_copies(
        self, shape: Shape, shifts: Sequence[Scalar], weights: Sequence[Scalar]
    ) -> list[Term]:
        groups: dict[Hashable, tuple[Scalar, list[Scalar], list[Scalar]]] = {}
        for shift, weight in zip(shifts, weights, strict=True):
            offset, slope = self.line(shift)
            if self.is_in(shift) and self.is_in(weight):
                raise NoClosedForm("both the place and the weight of a part depend on the reward")
            _, offsets, sizes = groups.setdefault(form(slope), (slope, [], []))
            offsets.append(offset)
            sizes.append(self.expected(weight))
        parts: list[Term] = []
        for slope, offsets, sizes in groups.values():
            copies = (term(shape, offsets, sizes),)
            parts += copies if vanishes(slope) else terms.convolved(copies, self.image(slope))
        return parts

    def __reduce__(self) -> tuple[type, tuple[InfiniteLaw, End, End]]:
        return Draw, (self.law, self.low, self.high)


def law_drawn(reward: Scalar) -> InfiniteLaw | None:
    """Return the law of a reward as an MDP holds it, or None if the reward is a number."""
    if isinstance(reward, Formula) and reward.ring.draws:
        return reward.ring.draws[0].source.law  # type: ignore[no-any-return]
    return None
