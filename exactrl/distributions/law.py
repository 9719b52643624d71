"""What every law on the real line answers, with the arguments read in one place."""

from __future__ import annotations

import math
from abc import abstractmethod
from contextlib import suppress
from typing import TypeAlias

from flint import fmpq

from exactrl.errors import NoClosedForm, NumberError, Undecided, Undefined
from exactrl.numbers import (
    NOUGHT,
    ONE,
    POSITIVE,
    Enclosure,
    HoldsNumbers,
    NumberLike,
    Range,
    Reader,
    Result,
    Scalar,
    by_cases,
    is_operand,
    permitted,
    publish,
    read_count,
    read_extended,
    read_number,
    read_width,
    read_within,
    reciprocal,
    show,
)
from exactrl.numbers.algebra.whole_parts import floor

# An exact number, an infinity, or bounds. Bounds come only where a width was given.
Answer: TypeAlias = Scalar | float | Enclosure

_LEVELS = Range(NOUGHT, ONE, high_closed=True)
_MOMENTS_COMPARED = 8


def optional_width(width: NumberLike | None) -> fmpq | None:
    return None if width is None else read_width(width)


def reported(answer: Answer, width: fmpq | None) -> Result:
    """Return the answer as the caller is to get it: an `Enclosure` exactly if a width was given."""
    if isinstance(answer, Enclosure):
        return answer
    return publish(answer) if width is None else Enclosure.around(answer, width)


def equal_by_moments(first: Law, second: Law) -> bool:
    """Return False if one of the first moments differs, and otherwise raise `Undecided`."""
    for order in range(1, _MOMENTS_COMPARED + 1):
        with suppress(Undefined):
            if first._moment(order) != second._moment(order):
                return False
    raise Undecided(
        f"cannot decide whether {first!r} and {second!r} are equal: their first "
        f"{_MOMENTS_COMPARED} moments agree. A distance with width= may bound the difference."
    )


# It is no `ABC`, since each `isinstance` with one costs as much as several exact sums.
class Law(HoldsNumbers):
    """A probability distribution on the real line.

    Each query is exact, or raises `NoClosedForm`. With `width=` it returns an `Enclosure`.
    Arithmetic with a number is the pushforward, and a sum of laws is that of independent draws.
    """

    __slots__ = ()
    __array_ufunc__ = None  # A NumPy scalar on the left then leaves the operator to this class.

    @abstractmethod
    def _moment(self, order: int) -> Scalar | float: ...

    @abstractmethod
    def _cdf(self, z: Scalar, width: fmpq | None) -> Answer: ...

    @abstractmethod
    def _quantile(self, level: Scalar, width: fmpq | None) -> Answer: ...

    @abstractmethod
    def _cvar(self, level: Scalar, width: fmpq | None) -> Answer: ...

    @abstractmethod
    def _affine(self, shift: Scalar, scale: Scalar) -> Law: ...

    def _plus(self, other: Law) -> Law:
        raise NoClosedForm(f"the independent sum of {self!r} and {other!r} has no closed form")

    def _closed_form(self) -> Law:
        """Return the same law as a `Distribution` or an `InfiniteLaw`."""
        raise NoClosedForm(f"{self!r} is not known in closed form")

    def _density(self, z: Scalar) -> Scalar:
        raise NoClosedForm(f"no density is known for {self!r}")

    def _has_moment(self, order: Scalar | None) -> bool:
        """None stands for infinity."""
        if order is None:
            return not any(isinstance(self._support_end(side), float) for side in (-1, 1))
        if isinstance(self._moment(2 * -floor(-order / 2)), float):
            raise NoClosedForm(f"the tails of {self!r} are not known closely enough")
        return True

    def _support_end(self, side: int) -> Scalar | float:
        """Return the least (-1) or the greatest (1) point of the support."""
        raise NoClosedForm(f"the support of {self!r} is not known")

    @by_cases
    def moment(self, order: NumberLike, width: NumberLike | None = None) -> Result:
        """Return E[Z^order], for a whole order. It may be infinite."""
        count = read_count(order, "the order of a moment")
        return reported(self._moment(count), optional_width(width))

    def mean(self, width: NumberLike | None = None) -> Result:
        return self.moment(1, width)

    @by_cases
    def variance(self, width: NumberLike | None = None) -> Result:
        """Return E[(Z - E Z)^2], which is infinite whenever E[Z^2] is."""
        spread = self._moment(2)
        if not isinstance(spread, float):
            mean = self._moment(1)
            assert not isinstance(mean, float)
            spread -= mean**2
        return reported(spread, optional_width(width))

    @by_cases
    def cdf(self, z: NumberLike, width: NumberLike | None = None) -> Result:
        """Return P(Z <= z)."""
        threshold, within = read_extended(z, "the threshold", self), optional_width(width)
        if isinstance(threshold, float):
            return reported(ONE if threshold > 0 else NOUGHT, within)
        return reported(self._cdf(threshold, within), within)

    @by_cases
    def quantile(self, level: NumberLike, width: NumberLike | None = None) -> Result:
        """Return the least z with P(Z <= z) >= level, for a level in (0, 1]."""
        u, within = read_within(level, "the level", Reader(self), _LEVELS), optional_width(width)
        return reported(self._quantile(u, within), within)

    @by_cases
    def cvar(self, level: NumberLike, width: NumberLike | None = None) -> Result:
        """Return the mean of the lowest `level` of the mass, for a level in (0, 1]."""
        u, within = read_within(level, "the level", Reader(self), _LEVELS), optional_width(width)
        return reported(self._cvar(u, within), within)

    @by_cases
    def density(self, z: NumberLike, width: NumberLike | None = None) -> Result:
        """Return the density at z; at a jump, the value just to the right."""
        return reported(self._density(read_number(z, "the point", self)), optional_width(width))

    @by_cases
    def support(self) -> tuple[Result, Result]:
        """Return the ends of the least closed interval that holds all the mass."""
        return publish(self._support_end(-1)), publish(self._support_end(1))

    @by_cases
    def has_moment(self, p: NumberLike) -> bool:
        """Return whether the law is in P_p: E|Z|^p is finite, or for p = oo, Z is bounded."""
        order = read_extended(p, "p", self)
        if order == math.inf:
            return self._has_moment(None)
        if isinstance(order, float) or not permitted(order, POSITIVE):
            raise NumberError(f"p must be positive, and it is {show(order)}")
        return self._has_moment(order)

    @by_cases
    def __add__(self, other: Law | NumberLike) -> Law:
        if isinstance(other, Law):
            return self._plus(other)
        if not is_operand(other):
            return NotImplemented
        return self._affine(read_number(other, "the shift", self), ONE)

    @by_cases
    def __mul__(self, factor: NumberLike) -> Law:
        if not is_operand(factor):
            return NotImplemented
        return self._affine(NOUGHT, read_number(factor, "the factor", self))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Law:
        return self * -1

    def __sub__(self, other: Law | NumberLike) -> Law:
        return self + (-read_number(other, "the shift", self) if is_operand(other) else -other)

    def __rsub__(self, other: NumberLike) -> Law:
        return (-self).__add__(other)

    def __truediv__(self, divisor: NumberLike) -> Law:
        return self * reciprocal(read_number(divisor, "the divisor", self))
