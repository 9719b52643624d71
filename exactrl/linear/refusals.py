"""Why a system is not solved."""

import math

from exactrl.errors import Undefined
from exactrl.size_limits import require_within


def singular() -> Undefined:
    return Undefined("the linear equations have no solution, or more than one")


def require_room(unknowns: int, bits: float) -> None:
    """Refuse to find so many numbers of this length, if together they would pass the limit."""
    digits = int(unknowns * bits * math.log10(2))
    require_within("total_digits", digits, f"solving for {unknowns:,} states")
