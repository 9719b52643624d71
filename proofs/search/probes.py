"""What a way of searching learns from one trial: how near the claim came to failing."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from flint import fmpq

from exactrl import ExactRLError
from exactrl.numbers import NOUGHT, Scalar, ball
from proofs.claims.choices import Choices, Key, Role, Slot
from proofs.claims.relations import AnyOf, Relation
from proofs.claims.runs import Ending

# Most values are rational. A real one may be algebraic.
Values = Mapping[Key, Any]
# Takes the side that should be the smaller, then the other, both rounded if they are irrational.
Gauge = Callable[[fmpq, fmpq], fmpq | None]
# A tier, and the height within it.
Rank = tuple[int, fmpq]
USELESS, OUTSIDE, UNMEASURED, MEASURED = range(4)

_LEAST_BITS, _NOISY_BITS, _LARGEST_EXPONENT = 128, 32, 20_000


def are_rational(values: Values) -> bool:
    return all(type(x) is fmpq for x in values.values())


def absolute(small: fmpq, large: fmpq) -> fmpq:
    return small - large


def relative(small: fmpq, large: fmpq) -> fmpq | None:
    """Order points as (small - large)/(|small| + |large|) does, without flattening out at -1.

    A side of 0 has no rank, or the ascent would sink to equal inputs.
    """
    return (small - large) / min(abs(small), abs(large)) if small * large > 0 else None


def ratio(small: fmpq, large: fmpq) -> fmpq | None:
    return small / large if large > 0 else None


def closeness(small: fmpq, large: fmpq) -> fmpq | None:
    """Rank near misses for a report. Those with no relative margin come last."""
    if small == large:
        return None
    return (small - large) / abs(small + large) if small * large > 0 else -1 - abs(small - large)


def balanced(small: fmpq, large: fmpq) -> fmpq:
    """As `absolute`, but only for a claim of alternatives, which `_balance` joins."""
    return small - large


def _balance(margins: list[fmpq]) -> fmpq | None:
    """Weigh the alternatives that hold against the one that only just fails.

    Their least margin would lead to a point where all of them tie.
    """
    failing = [margin for margin in margins if margin > 0]
    if len(failing) == len(margins):
        return min(failing)
    return sum(m for m in margins if m < 0) / min(failing) or None if failing else None


def untied(gauge: Gauge) -> Gauge:
    """A comparison that is tight on a wide plateau would hide all others."""
    return lambda small, large: None if small == large else gauge(small, large)


def rounded(x: Scalar, bits: int) -> fmpq | None:
    """Return x, to so many significant bits if it is irrational. None means it is out of reach."""
    if isinstance(x, fmpq):
        return x
    for working in (bits + _NOISY_BITS, 2 * bits, 8 * bits):
        interval = ball(x.tree, working)
        if interval.rel_accuracy_bits() >= bits:
            mantissa, exponent = interval.mid().man_exp()
            is_moderate = abs(mantissa.bit_length() + exponent) < _LARGEST_EXPONENT
            return interval.mid().fmpq() if is_moderate else None
    return NOUGHT if interval.is_finite() and interval.contains(0) else None


@dataclass(frozen=True, eq=False)
class Probe:
    """One trial. Its rank only guides the search, and decides nothing."""

    values: Values
    slots: Mapping[Key, Slot]
    ending: Ending
    relation: Relation | None
    _rounded: dict[int, fmpq | None] = field(default_factory=dict)
    _ranks: dict[Gauge, Rank] = field(default_factory=dict)

    @cached_property
    def is_rational(self) -> bool:
        return are_rational(self.values)

    @cached_property
    def movable(self) -> list[Key]:
        """The keys of the numbers that have more than one possible value."""
        return [key for key, (_, span, _) in self.slots.items() if span.inside not in span.ends]

    @cached_property
    def reals(self) -> list[Key]:
        return [key for key in self.movable if self.slots[key].role is Role.REAL]

    @property
    def has_lists(self) -> bool:
        return any(slot.role is Role.LENGTH for slot in self.slots.values())

    @cached_property
    def bits(self) -> int:
        """The length of the longest fraction."""
        return max((x.height_bits() for x in self.values.values() if type(x) is fmpq), default=0)

    @property
    def cost(self) -> float:
        """A guess at the time that the trial took. A clock would not give the same twice."""
        size = len(self.values)
        work = 12 + size + size**2 / (24 if self._rounded else 96)
        return work * (1 + self.bits / 1000) * (1 if self.is_rational else 4)

    def rank(self, gauge: Gauge) -> Rank:
        if gauge not in self._ranks:
            self._ranks[gauge] = self._rank(gauge)
        return self._ranks[gauge]

    def _rank(self, gauge: Gauge) -> Rank:
        if self.relation is None or (gauge is balanced and not isinstance(self.relation, AnyOf)):
            return USELESS, NOUGHT
        if self.ending is Ending.EXCLUDED:
            miss = self._margin(absolute)
            return (USELESS, NOUGHT) if miss is None else (OUTSIDE, -miss)
        margin = self._margin(gauge)
        return (UNMEASURED, NOUGHT) if margin is None else (MEASURED, margin)

    def sides(self, gauge: Gauge) -> tuple[Scalar, Scalar]:
        """Return the sides that give a measured probe its rank, the smaller by the claim first."""
        seen: dict[fmpq | None, tuple[Scalar, Scalar]] = {}
        return seen[self._margin(gauge, seen)]

    def _margin(self, gauge: Gauge, seen: dict[fmpq | None, Any] | None = None) -> fmpq | None:
        def noting(small: Scalar, large: Scalar) -> fmpq | None:
            margin = measure(small, large)
            if seen is not None:
                seen.setdefault(margin, (small, large))
            return margin

        def measure(small: Scalar, large: Scalar) -> fmpq | None:
            if isinstance(small, fmpq) and isinstance(large, fmpq):
                return gauge(small, large)
            # Second differences need thrice the precision of the point.
            bits = _LEAST_BITS + 3 * self.bits
            for x in (small, large):  # The relation keeps its sides, so their ids last.
                if id(x) not in self._rounded:
                    self._rounded[id(x)] = rounded(x, bits)
            a, b = self._rounded[id(small)], self._rounded[id(large)]
            if a is None or b is None:
                return None
            return gauge(a, a if abs(a - b) * 2 ** (bits - _NOISY_BITS) < abs(a) else b)

        assert self.relation is not None
        try:
            return self.relation.margin(noting, _balance if gauge is balanced else min)
        except ExactRLError:  # Deciding the relation may not have needed to read every side.
            return None


Returned = TypeVar("Returned")
# A way of searching yields the choices to try, and is sent what became of them.
Walk = Generator[Choices, Probe, Returned]
