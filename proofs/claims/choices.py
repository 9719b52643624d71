"""The numbers from which a domain builds a value.

Each number has a key that says what it is for. Sampling, replay and shrinking differ only in
how they pick the number for a key, so one decoder serves them all.
"""

from collections.abc import Callable, Hashable
from enum import Enum, auto
from typing import NamedTuple

from flint import fmpq

from exactrl.numbers import ONE, UNIT_INTERVAL, Range

# The numbers of the i-th item of a list have keys that begin with the list's key and then i.
Key = tuple[Hashable, ...]


class Role(Enum):
    LENGTH = auto()
    INTEGER = auto()
    REAL = auto()


class Slot(NamedTuple):
    """`points_into` is the key of a list, where the number is the index of one of its items."""

    role: Role
    span: Range
    points_into: Key | None = None


def closed(low: int, high: int) -> Range:
    return Range(fmpq(low), fmpq(high), True, True)


class Choices:
    def __init__(self, pick: Callable[[Key, Slot], fmpq]) -> None:
        self._pick = pick
        self.slots: dict[Key, Slot] = {}
        self.values: dict[Key, fmpq] = {}

    def _choose(self, key: Key, slot: Slot) -> fmpq:
        self.slots[key], self.values[key] = slot, self._pick(key, slot)
        return self.values[key]

    def real(self, key: Key, span: Range) -> fmpq:
        return self._choose(key, Slot(Role.REAL, span))

    def integer(self, key: Key, low: int, high: int, points_into: Key | None = None) -> int:
        return int(self._choose(key, Slot(Role.INTEGER, closed(low, high), points_into)).p)

    def items(self, key: Key, most: int) -> list[Key]:
        """Choose the length of a list, and return the keys of its items."""
        length = int(self._choose(key, Slot(Role.LENGTH, closed(1, most))).p)
        return [(*key, i) for i in range(length)]

    def probabilities(self, keys: list[Key]) -> list[fmpq]:
        """Break a stick: each item takes a share of what is left, and the last takes the rest."""
        left, weights = ONE, []
        for key in keys[:-1]:
            weights.append(left * self.real((*key, "share"), UNIT_INTERVAL))
            left -= weights[-1]
        return [*weights, left]
