"""The few measures of which every infinite law is a sum of shifted copies."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy

from exactrl.distributions.infinite.functions import (
    binomial_sum,
    erf,
    positive_power,
    power_integral,
    whole_part,
)
from exactrl.distributions.infinite.polynomials import HALF
from exactrl.errors import Undefined
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Scalar,
    absorb,
    exp,
    expression_of,
    is_constant,
    power,
    total,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.powers import log
from exactrl.size_limits import require_within

ROOT_PI = absorb(sympy.sqrt(sympy.pi))


@dataclass(frozen=True)
class Ramp:
    """The measure whose CDF is x^order / order! from 0 on. Order 0 is a point mass.

    Every piecewise polynomial is a sum of shifted ramps in just one way, and sums, affine images
    and convolutions of ramps need no order among the shifts.
    """

    order: int


POINT = Ramp(0)


class Profile(ABC):
    """The law of a variable Y with unbounded support. Its last parameter sets its scale."""

    @property
    @abstractmethod
    def parameters(self) -> tuple[Scalar, ...]: ...

    @property
    def vanishing(self) -> tuple[Scalar, ...]:
        """The numbers of which any, by being zero, makes Y zero."""
        return self.parameters[-1:]

    @abstractmethod
    def scaled(self, factor: Scalar) -> Profile: ...

    @abstractmethod
    def reaches(self, side: int) -> bool:
        """Return whether the support is unbounded below (-1) or above (1)."""

    @property
    def start(self) -> Scalar:
        """The finite end of the support, if there is one."""
        return NOUGHT

    @abstractmethod
    def moments(self, order: int) -> Sequence[Scalar]:
        """Return E[Y^k] for k up to `order`. They must be finite."""

    @abstractmethod
    def shortfall(self, order: int, x: Scalar) -> Scalar:
        """Return E[(x - Y)^order; Y <= x], which must be finite. Order 0 gives the CDF."""

    @abstractmethod
    def density(self, x: Scalar) -> Scalar: ...

    @abstractmethod
    def quantile(self, level: Scalar) -> Scalar:
        """Return the quantile at a level in (0, 1)."""


class _Length:
    """A property that is kept unless it has symbols: the root of a^2 differs from case to case."""

    def __init__(self, compute: Callable[[Gaussian], Scalar]) -> None:
        self._compute = compute

    def __get__(self, shape: Gaussian | None, owner: type) -> Scalar:
        if shape is None:
            raise AttributeError(self._compute.__name__)
        value = self._compute(shape)
        if is_constant(shape.variance):
            vars(shape)[self._compute.__name__] = value
        return value


@dataclass(frozen=True, eq=False)
class Gaussian(Profile):
    variance: Scalar

    @property
    def parameters(self) -> tuple[Scalar, ...]:
        return (self.variance,)

    @_Length
    def deviation(self) -> Scalar:
        return power(self.variance, HALF)

    @_Length
    def unit(self) -> Scalar:
        """The length that the error function takes for 1."""
        return power(2 * self.variance, HALF)

    @_Length
    def _per_unit(self) -> Scalar:
        return inverse_of_nonzero(self.unit)

    def scaled(self, factor: Scalar) -> Gaussian:
        return Gaussian(self.variance * factor**2)

    def reaches(self, side: int) -> bool:
        return True

    def moments(self, order: int) -> Sequence[Scalar]:
        require_within("digits", order**2 // 4, "the moments of a normal law")
        result: list[Scalar] = [ONE, NOUGHT]
        for k in range(2, order + 1):
            result.append((k - 1) * self.variance * result[-2])
        return result[: order + 1]

    def shortfall(self, order: int, x: Scalar) -> Scalar:
        before = (1 + erf(x * self._per_unit)) / 2
        if not order:
            return before
        current = x * before + self.variance * self.density(x)
        for k in range(1, order):
            before, current = current, x * current + k * self.variance * before
        return current

    def density(self, x: Scalar) -> Scalar:
        per_variance = inverse_of_nonzero(2 * self.variance)
        return exp(-(x**2) * per_variance) * self.unit * per_variance / ROOT_PI

    def quantile(self, level: Scalar) -> Scalar:
        side = -1 if is_constant(level) and level < HALF else 1  # SymPy does not know it is odd.
        return side * self.unit * absorb(sympy.erfinv(expression_of(side * (2 * level - 1))))


@dataclass(frozen=True, eq=False)
class PowerTail(Profile):
    """Y = scale * P, where P exceeds each y >= 1 with probability y^-index."""

    index: Scalar
    scale: Scalar

    @property
    def parameters(self) -> tuple[Scalar, ...]:
        return self.index, self.scale

    @property
    def start(self) -> Scalar:
        return self.scale

    @property
    def strength(self) -> Scalar:
        """The c for which the tail beyond a distance y is c y^-index."""
        return power(abs(self.scale), self.index)

    def scaled(self, factor: Scalar) -> PowerTail:
        return PowerTail(self.index, self.scale * factor)

    def reaches(self, side: int) -> bool:
        return self.scale * side > 0

    def moments(self, order: int) -> Sequence[Scalar]:
        return [
            self.scale**k * self.index * inverse_of_nonzero(self.index - k)
            for k in range(order + 1)
        ]

    def shortfall(self, order: int, x: Scalar) -> Scalar:
        y = x * inverse_of_nonzero(self.scale)
        if self.reaches(1):
            if y <= 1:
                return NOUGHT
            parts = [power_integral(k - self.index - 1, ONE, y) for k in range(order + 1)]
        else:
            y = ONE if y <= 1 else y
            parts = [power_integral(k - self.index - 1, y, None) for k in range(order + 1)]
        return self.index * binomial_sum(x, [self.scale**k * m for k, m in enumerate(parts)])

    def density(self, x: Scalar) -> Scalar:
        if x < self.scale if self.reaches(1) else x >= self.scale:
            return NOUGHT
        per_scale = inverse_of_nonzero(self.scale)
        return self.index * abs(per_scale) * positive_power(x * per_scale, -self.index - 1)

    def quantile(self, level: Scalar) -> Scalar:
        beyond = 1 - level if self.reaches(1) else level
        return self.scale * positive_power(beyond, -inverse_of_nonzero(self.index))

    def cvar(self, level: Scalar) -> Scalar:
        """Return the mean of the quantiles up to a level in (0, 1), which must be finite."""
        if self.reaches(1):
            area = power_integral(-inverse_of_nonzero(self.index), 1 - level, ONE)
            return self.scale * area * inverse_of_nonzero(level)
        return self.quantile(level) * self.index * inverse_of_nonzero(self.index - 1)


@dataclass(frozen=True, eq=False)
class Ladder(Profile):
    """Y = step * J, where J is j >= 0 with probability (1 - ratio) ratio^j."""

    ratio: Scalar
    step: Scalar

    @property
    def parameters(self) -> tuple[Scalar, ...]:
        return self.ratio, self.step

    @property
    def vanishing(self) -> tuple[Scalar, ...]:
        return self.parameters

    def scaled(self, factor: Scalar) -> Ladder:
        return Ladder(self.ratio, self.step * factor)

    def reaches(self, side: int) -> bool:
        return self.step * side > 0

    def moments(self, order: int) -> Sequence[Scalar]:
        # With probability `ratio`, J is 1 more than a copy of itself.
        require_within("terms", order**2 // 2, "the moments of a geometric law")
        odds = self.ratio * inverse_of_nonzero(1 - self.ratio)
        result: list[Scalar] = [ONE]
        for k in range(1, order + 1):
            result.append(odds * total([math.comb(k, i) * m for i, m in enumerate(result)]))
        return [m * self.step**k for k, m in enumerate(result)]

    def passed(self, x: Scalar) -> Scalar:
        """Return how many rungs there are from 0 up to x, or from 0 down to just above x."""
        rungs = x * inverse_of_nonzero(self.step)
        if self.reaches(1):
            return NOUGHT if x < 0 else whole_part(rungs) + 1
        return NOUGHT if x >= 0 else -whole_part(-rungs)

    def rung_at(self, x: Scalar) -> Scalar | None:
        """Return the j for which x is step * j, if it is an atom."""
        rung = whole_part(x * inverse_of_nonzero(self.step))
        return None if rung < 0 or x - rung * self.step else rung

    def shortfall(self, order: int, x: Scalar) -> Scalar:
        count, moments = self.passed(x), self.moments(order)
        beyond = power(self.ratio, count) * binomial_sum(x - count * self.step, moments)
        return binomial_sum(x, moments) - beyond if self.reaches(1) else beyond

    def density(self, x: Scalar) -> Scalar:
        raise Undefined("a law with atoms has no density")

    def quantile(self, level: Scalar) -> Scalar:
        per_rung = inverse_of_nonzero(log(self.ratio))
        if self.reaches(1):
            return self.step * (-whole_part(-log(1 - level) * per_rung) - 1)
        return self.step * whole_part(log(level) * per_rung)


Shape = Ramp | Profile
