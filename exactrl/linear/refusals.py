"""Why a system is not solved."""

import math

from exactrl.errors import Undefined
from exactrl.size_limits import require_within


def singular() -> Undefined:
    return Undefined("the linear equations have no solution, or more than one")


def require_room(count: int, bits: float, job: str) -> None:
    """Refuse to find so many numbers of this length, if together they would pass the limit."""
    require_within("total_digits", int(count * bits * math.log10(2)), job)
