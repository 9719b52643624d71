"""Whole parts of numbers, and the hashes that are made of them."""

import math
from collections.abc import Iterable

from flint import fmpq

from exactrl.errors import NumberError, Undecided
from exactrl.numbers.algebra.forms import tree_of
from exactrl.numbers.algebra.formula import Scalar
from exactrl.numbers.deferred import RATIONALS, Coprime, leading_bits
from exactrl.numbers.signs.balls import ball
from exactrl.numbers.signs.deciding import (
    is_constant,
    require_no_draw,
)
from exactrl.numbers.signs.observers import (
    report_escape,
    trusts_symbols,
)
from exactrl.size_limits import require_within

_HASHED_BITS = 32


def whole_number(x: Scalar) -> int | None:
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 else None


def floor(x: Scalar) -> int:
    """Return the greatest integer that does not exceed a constant."""
    if isinstance(x, fmpq):
        return int(x.floor())
    if not is_constant(x):
        require_no_draw(x, "a whole part")
        report_escape("the whole part of a symbolic number")
        raise Undecided(f"the whole part of {x!r} depends on the values of its symbols")
    require_moderate(x, "a whole part")
    bits = 64
    while not (interval := ball(x.tree, bits)).rad() < 0.25:
        bits *= 2
        require_within("digits", bits // 4, "a whole part")
    if interval.abs_upper() < 0.5:
        return 0 if x >= 0 else -1
    nearest = int((interval.mid().fmpq() + fmpq(1, 2)).floor())
    return nearest if x >= nearest else nearest - 1


def require_moderate(x: Scalar, what: str) -> None:
    """Refuse a constant whose whole part has more digits than the limit."""
    for bits in (64, 4096):
        if (size := ball(tree_of(x), bits).abs_upper()).is_finite():
            mantissa, exponent = size.man_exp()
            require_within("digits", (mantissa.bit_length() + int(exponent)) * 3 // 10, what)
            return
    raise NumberError(f"{what} is too large, or too near a pole, to be bounded")


def report_hash(numbers: Iterable[Scalar]) -> None:
    """A cache that is keyed by symbols would carry one branch of a proof into the next."""
    if not trusts_symbols() and not all(map(is_constant, numbers)):
        report_escape("the hash of an object with symbols")


def fingerprint(x: Scalar | Coprime | float) -> int:
    """Return a hash that is the same for equal numbers, however they are written."""
    if isinstance(x, float):
        return hash(math.copysign(math.inf, x))
    if isinstance(x, RATIONALS):
        return hash(leading_bits(x, _HASHED_BITS))
    if is_constant(x):
        return hash(floor(x * 2**_HASHED_BITS))
    require_no_draw(x, "a hash, as for a set or a dict,")
    report_escape("the hash of a symbolic number")
    return 0
