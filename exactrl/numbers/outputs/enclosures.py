"""Rigorous bounds on a number that has no closed form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context

from flint import ctx, fmpq

from exactrl.errors import LimitExceeded, NumberError
from exactrl.numbers.algebra.forms import show, tree_of
from exactrl.numbers.algebra.formula import Scalar
from exactrl.numbers.inputs.floats import simplest_between
from exactrl.numbers.inputs.reading import NumberLike, read_extended, read_number
from exactrl.numbers.outputs.displayed import Displayed
from exactrl.numbers.outputs.exact import Result, publish
from exactrl.numbers.signs.balls import ball, ends
from exactrl.numbers.signs.deciding import is_constant
from exactrl.size_limits import require_within

_MOST_DIGITS = 30


def require_constants(numbers: Iterable[Scalar], what: str = "") -> None:
    """Refuse to enclose with symbols. The error names `what`, or else the number that has them."""
    for x in numbers:
        if not is_constant(x):
            culprit = f"{what} depends on" if what else f"{show(x)} has"
            raise NumberError(f"width= needs numbers, and {culprit} symbols; use .subs")


@dataclass(frozen=True, repr=False)
class Enclosure(Displayed):
    """A closed interval that certainly holds a number. Its ends are rational or infinite.

    Examples:
        >>> bounds = Enclosure(fmpq(1, 3), fmpq(1, 2))
        >>> bounds.lower, bounds.upper, bounds.width, 0.4 in bounds
        (1/3, 1/2, 1/6, True)
        >>> bounds
        Enclosure(1/3, 1/2) ⊆ [0.333, 0.5]
    """

    low: fmpq | float
    high: fmpq | float

    @staticmethod
    def around(x: Scalar | float, width: fmpq) -> Enclosure:
        """Return bounds on a number that is known exactly."""
        if isinstance(x, fmpq | float):
            return Enclosure(x, x)
        require_constants([x])
        bits = 64 + width.height_bits()
        while not (interval := ball(tree_of(x), bits)).rad() * 4 < width:
            bits *= 2
            require_within("digits", bits // 4, "an enclosure")
        # The exact ends of a ball around exp(-10^17) would not fit in memory.
        unit = (16 / width).ceil()
        with ctx.workprec(bits + 64):
            scaled = interval * unit
            low, high = scaled.lower().floor(), scaled.upper().ceil()
        return Enclosure(ends(low)[0] / unit, ends(high)[1] / unit).simplified(width)

    def simplified(self, width: fmpq) -> Enclosure:
        """Move the ends out to short fractions, using part of the room that `width` leaves."""
        if isinstance(self.low, float) or isinstance(self.high, float):
            return self
        room = (width - (self.high - self.low)) / 4
        if room <= 0 or self.low == self.high:
            return self
        return Enclosure(
            simplest_between(self.low - room, self.low),
            simplest_between(self.high, self.high + room),
        )

    @property
    def lower(self) -> Result:
        return publish(self.low)

    @property
    def upper(self) -> Result:
        return publish(self.high)

    @property
    def width(self) -> Result:
        if isinstance(self.low, fmpq) and isinstance(self.high, fmpq):
            return publish(self.high - self.low)
        return publish(fmpq(0) if self.low == self.high else float("inf"))

    def __contains__(self, x: NumberLike) -> bool:
        value = read_extended(x)
        return not (is_below(value, self.low) or is_below(self.high, value))

    def __repr__(self) -> str:
        text = f"Enclosure({show(self.low)}, {show(self.high)})"
        if isinstance(self.low, float) or isinstance(self.high, float) or self.low == self.high:
            return text
        # Enough digits to tell the ends apart, rounded outwards.
        spread = max(abs(self.low), abs(self.high)) / (self.high - self.low)
        digits = min(len(str(spread.floor())) + 2, _MOST_DIGITS)
        low, high = (
            Context(digits, rounding, MIN_EMIN, MAX_EMAX).divide(int(x.p), int(x.q))
            for x, rounding in ((self.low, ROUND_FLOOR), (self.high, ROUND_CEILING))
        )
        return f"{text} ⊆ [{low}, {high}]"


def is_below(a: Scalar | float, b: Scalar | float) -> bool:
    """Return whether a < b, where a float is an infinity."""
    if isinstance(a, float) or isinstance(b, float):
        return (a if isinstance(a, float) else 0) < (b if isinstance(b, float) else 0)
    return a < b


class WidthNotReached(LimitExceeded):
    """The limits do not allow so narrow an enclosure. `best` is the narrowest one found."""

    def __init__(self, message: str, best: Enclosure | None = None) -> None:
        super().__init__(message)
        self.best = best


def read_width(width: NumberLike) -> fmpq:
    x = read_number(width, "the width")
    if not isinstance(x, fmpq) or x <= 0:
        raise NumberError(f"the width must be a positive rational number, not {show(x)}")
    return x
