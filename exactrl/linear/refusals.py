"""Why a system is not solved."""

import math
from collections.abc import Sequence

from exactrl.errors import Undefined
from exactrl.numbers import Formula, Scalar
from exactrl.numbers.deferred import as_held
from exactrl.size_limits import current_limit, require_within

_DIGITS_A_BIT = math.log10(2)
# A step spends at least as long on a term of a formula as on this many digits of a number.
_DIGITS_A_TERM = 100


def singular() -> Undefined:
    return Undefined("the linear equations have no solution, or more than one")


def require_room(count: int, bits: float, job: str) -> None:
    """Refuse to find so many numbers of this length, if together they would pass the limit."""
    require_within("total_digits", int(count * bits * _DIGITS_A_BIT), job)


def require_time(work: float) -> None:
    """Refuse a horizon that would take more than a few minutes."""
    require_within("digit_operations", int(work), "this horizon")


def require_time_for_formulas(values: Sequence[Scalar], steps: int) -> None:
    """Refuse so many more steps, if they would take too long even on formulas of this size."""
    terms = sum([len(x.numerator) for x in as_held(values) if type(x) is Formula])
    require_time(steps * terms * _DIGITS_A_TERM)


def share_of_room(bits: float) -> float:
    """Return the share of `total_digits` that so many bits take."""
    return int(bits * _DIGITS_A_BIT) / current_limit("total_digits")
