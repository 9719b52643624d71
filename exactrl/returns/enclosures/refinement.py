"""What the methods that refine their bounds have in common."""

from typing import Protocol, Self

from exactrl.numbers import reciprocal
from exactrl.returns.enclosures.rounding import ceiling
from exactrl.returns.process import Process

_LONGEST_HORIZON = 2**40


class TooFine(Exception):
    """Finer bounds would pass the limit on atoms, or be no better."""


class Refinable(Protocol):
    """Bounds on the returns from some nodes."""

    def finer(self) -> Self:
        """Return closer bounds, at a few times the cost, or raise `TooFine`."""

    @property
    def cells(self) -> int:
        """The size in memory."""

    @property
    def used(self) -> float:
        """The share of the limit that the size, or the work so far, has come to."""

    @property
    def headroom(self) -> float:
        """Roughly how many times narrower the bounds can get within the limit, at best."""


def horizon(process: Process) -> int:
    """Return roughly how many times its last gain the sweeps can still gain, under a discount."""
    return min(ceiling(reciprocal(1 - process.gamma)), _LONGEST_HORIZON)
