"""The functions that the built-in metrics are made of, and the way that any of them is applied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, repeat
from operator import mul
from typing import Any, TypeGuard

from flint import arb, fmpq

from exactrl.distributions.infinite.curves import to_ball
from exactrl.errors import ModelError, NumberError
from exactrl.metrics.refining import raised
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    Column,
    Exact,
    Formula,
    NumberLike,
    Reader,
    Scalar,
    as_callback,
    in_role,
    is_constant,
    permitted,
    power,
    read_extended,
    show,
    whole_number,
)
from exactrl.numbers.column import FEW
from exactrl.numbers.outputs.functions import exp
from exactrl.size_limits import require_within

Cost = Callable[[Any], NumberLike]

# A higher power is left to `Column`, which checks its length against the limit.
_HIGHEST_PLAIN_POWER = 16
# SymPy takes about this many times as long over a root or an exponential as over a monomial.
_TERMS_PER_IRRATIONAL = 20


@dataclass(frozen=True)
class Power:
    """x -> |x|^p, on one number or on a whole column."""

    p: Scalar = field(hash=False)

    @cached_property
    def whole(self) -> int | None:
        return whole_number(self.p)

    @property
    def is_even(self) -> bool:
        """An even power needs no sign, so it has no cases where x has symbols."""
        return self.whole is not None and self.whole % 2 == 0

    def __call__(self, x: Any) -> Any:
        return (x if self.is_even else abs(x)) ** self.p

    def on_balls(self) -> Callable[[arb], arb]:
        p = to_ball(self.p)
        return lambda x: raised(abs(x), p)


@dataclass(frozen=True)
class Bell:
    """x -> -exp(-x^2 / (2 scale^2)), the cost whose negative is the Gaussian kernel."""

    scale: Scalar = field(hash=False)

    def __call__(self, x: Exact) -> Any:
        return -exp(-((x / self.scale) ** 2) / 2)

    def on_balls(self) -> Callable[[arb], arb]:
        rate = -1 / (2 * to_ball(self.scale**2))
        return lambda x: -(rate * x * x).exp()


# A cost, some gaps, and the length of each.
Summands = tuple[Power | Bell, Column, Column]


def is_irrational(cost: object) -> TypeGuard[Power | Bell]:
    """Return whether a built-in cost with no symbols gives a new irrational for most gaps."""
    if isinstance(cost, Power):
        return cost.whole is None and is_constant(cost.p)
    return isinstance(cost, Bell) and is_constant(cost.scale)


def absolute_power(x: Scalar, p: Scalar) -> Scalar:
    return power(x if type(x) is Formula and Power(p).is_even else abs(x), p)


def applied(function: Callable[..., NumberLike], *columns: Column) -> Column:
    """Return the function's value at each row of the columns."""
    if isinstance(function, Power):
        result: Column = function(*columns)
        return result
    rows = zip(*(column.values() for column in columns), strict=True)
    with as_callback():
        values = [function(*map(Exact, row)) for row in rows]
    return Reader().column(values, "the value of a metric's function")


def integral(cost: Cost, gaps: Column, lengths: Column | None = None) -> Scalar:
    """Return the sum of cost(gap) * length, where the lengths are 1 unless given."""
    if (costs := _few_costs(cost, gaps)) and (lengths is None or lengths.is_rational):
        above, below = costs
        if lengths is None:
            return fmpq(sum(above), below)
        return fmpq(sum(map(mul, above, lengths.listed())), below * lengths.denominator)
    if lengths is None:
        return applied(cost, gaps).total()
    if is_irrational(cost):
        job = "an exact distance, unlike one with width=,"
        require_within("terms", gaps.size * _TERMS_PER_IRRATIONAL, job)
    # A gap of no length must not reach a user's cost, or be compared if it has symbols.
    if not (gaps.is_rational and isinstance(cost, Power)):
        kept = lengths.not_identically_zero()
        gaps, lengths = gaps.take(kept), lengths.take(kept)
    return applied(cost, gaps).dot(lengths)


def supremum(cost: Power, gaps: Column, lengths: Column) -> Scalar:
    """Return the largest cost(gap) whose length is not zero, or else 0."""
    if (costs := _few_costs(cost, gaps)) and lengths.is_rational:
        return fmpq(max(compress(costs[0], lengths.listed()), default=0), costs[1])
    attained = gaps.take(lengths.nonzero())
    return applied(cost, attained).largest() if len(attained) else NOUGHT


def _few_costs(cost: Cost, gaps: Column) -> tuple[Iterator[int], int] | None:
    """Return the numerators and the denominator of a small power of a few rational gaps."""
    if type(cost) is not Power or not gaps.is_rational or gaps.size > FEW:
        return None
    if (p := cost.whole) is None or p > _HIGHEST_PLAIN_POWER:
        return None
    sizes = map(abs, gaps.listed())
    return (sizes if p == 1 else map(pow, sizes, repeat(p))), gaps.denominator**p


def exponent_of(cost: object) -> Scalar:
    """Return the p of a built-in cost. Only that can be integrated over an infinite law."""
    if not isinstance(cost, Power):
        raise ModelError("a metric with a function of your own applies only to finite laws")
    return cost.p


def read_exponent(p: NumberLike, place: str = "p") -> Scalar | None:
    """Read an exponent of at least 1. Infinity is None."""
    exponent = read_extended(p, place)
    if type(exponent) is fmpq and exponent >= 1:
        return exponent
    if isinstance(exponent, float) and exponent > 0:
        return None
    if isinstance(exponent, float) or not permitted(exponent - 1, NONNEGATIVE):
        raise NumberError(f"{place} must be at least 1, and it is {show(exponent)}")
    return in_role(exponent, exponent - 1, "an exponent")
