"""The ways to write a domain's values as whole numbers and blocks of real variables.

Each cover stands for every value of the domain.

- The *listed* cover has a shape for each choice of lengths and next states. Weights are positive,
  atoms increase, and outcomes differ: each value is in that form once equal entries are merged.
- The *padded* cover has far fewer. A law has the most atoms, in order, with ties and zero weights.
  An action lists every next state with the most rewards, so its shape holds more than the domain.
- The *veiled* cover is the padded one with the most actions in every state. That is enough for a
  run that cannot tell how many there are (`veils.py`).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeGuard

from flint import fmpq

from exactrl.numbers import (
    NONNEGATIVE,
    NONZERO,
    NOUGHT,
    ONE,
    POSITIVE,
    Formula,
    Range,
    Scalar,
)
from proofs.claims.choices import Choices, Key, Outcome, Role, Slot
from proofs.kernel.algebra.auxiliaries import Condition
from proofs.kernel.algebra.polynomials import constant, variable
from proofs.kernel.axioms import NoRule

MOST_VARIABLES = 2000


class Cover(StrEnum):
    """In order of the number of shapes."""

    VEILED = "veiled"
    PADDED = "padded"
    LISTED = "listed"


class Block(NamedTuple):
    """Variables that increase within a span, or, with no span, all weights of a law but one."""

    names: tuple[str, ...]
    span: Range | None
    is_strict: bool = False


@lru_cache(maxsize=MOST_VARIABLES)
def conditions_of(block: Block) -> list[Condition]:
    names, span, is_strict = block
    xs, signs = list(map(variable, names)), POSITIVE if is_strict else NONNEGATIVE
    if span is None:
        return [(x, signs) for x in [*xs, constant(1) - sum(xs, constant(0))]]
    found = [(b - a, signs) for a, b in pairwise(xs)]
    for x, end, side in ((xs[0], span.low, 1), (xs[-1], span.high, -1)):
        if end is not None:
            inward = (x * int(end.q) - constant(int(end.p))) * side
            found.append((inward, NONNEGATIVE if end in span else POSITIVE))
    return found


def _name(key: Key) -> str:
    return ".".join(map(str, key))


class Decoder(Choices):
    """Takes whole numbers from `sizes`, the least once those run out, and reals from `take`.

    On numbers it leaves, in `values`, plain choices for the same arguments or for nearby ones.
    """

    def __init__(
        self, cover: Cover, sizes: Sequence[int], take: Callable[[Block], Sequence[Scalar]]
    ) -> None:
        super().__init__(self._size)
        self._is_listed, self._is_veiled = cover is Cover.LISTED, cover is Cover.VEILED
        self._given, self._take = iter(sizes), take
        self.sizes: list[tuple[str, int, Range]] = []
        self.blocks: list[Block] = []
        self.distinct: list[Condition] = []
        self.is_padded, self.hides_actions, self._variables = False, False, 0

    def _size(self, key: Key, slot: Slot) -> fmpq:
        assert slot.span.low is not None
        if self._is_veiled and slot.role is Role.LENGTH and key[-1] == "actions":
            assert slot.span.high is not None
            self.hides_actions |= slot.span.high > 1
            return slot.span.high
        self.sizes.append((_name(key), next(self._given, int(slot.span.low.p)), slot.span))
        return fmpq(self.sizes[-1][1])

    def _block(self, keys: Sequence[Key], span: Range | None, is_strict: bool) -> list[Any]:
        if not keys or (span and span.low is not None and span.low == span.high):
            return [span and span.low] * len(keys)
        self._variables += len(keys)
        if self._variables > MOST_VARIABLES:
            raise NoRule(f"a shape has more than {MOST_VARIABLES:,} variables")
        self.blocks.append(Block(tuple(map(_name, keys)), span, is_strict))
        return list(self._take(self.blocks[-1]))

    def _weights(self, keys: Sequence[Key], is_strict: bool = False) -> list[Scalar]:
        weights = self._block([(*key, "weight") for key in keys[:-1]], None, is_strict)
        return [_weight(w) for w in [*weights, ONE - sum(weights, NOUGHT)]]

    def _note_shares(self, keys: Sequence[Key], weights: Sequence[Any]) -> None:
        if not any(map(_is_symbolic, weights)):
            left = sum(weights)
            for key, weight in zip(keys, weights, strict=True):
                self.values[*key, "share"] = weight / left if weight else NOUGHT
                left -= weight

    def real(self, key: Key, span: Range) -> Scalar:
        [self.values[key]] = self._block([key], span, False)
        return self.values[key]

    def probabilities(self, keys: list[Key]) -> list[Scalar]:
        weights = self._weights(keys)
        self._note_shares(keys, weights)
        return weights

    def law(self, key: Key, most: int, span: Range) -> list[tuple[Scalar, Scalar]]:
        self.values[key], self.is_padded = fmpq(most), self.is_padded or most > 1
        items = self.items(key, most) if self._is_listed else [(*key, i) for i in range(most)]
        atoms = self._block(items, span, self._is_listed)
        weights = self._weights(items, self._is_listed)
        self.values.update(zip(items, atoms, strict=True))
        self._note_shares(items, weights)
        # Python's sort asks whether a later atom is at most an earlier one, which is then known.
        return list(zip(atoms, weights, strict=True))[::-1]

    def outcomes(
        self, key: Key, most: int, states: Key, successors: Sequence[int], span: Range
    ) -> list[Outcome]:
        self.is_padded, is_random = True, span.low is None or span.low != span.high
        if self._is_listed:
            items = self.items(key, most)
            ys = [self.integer((*item, "next"), successors[0], successors[-1]) for item in items]
            rewards = [(*item, "reward") for item in items]
            for (y, first), (z, second) in combinations(zip(ys, rewards, strict=True), 2):
                if y == z and is_random:
                    self.distinct.append(
                        (variable(_name(first)) - variable(_name(second)), NONZERO)
                    )
            weights = self._weights(items, is_strict=True)
            self._note_shares(items, weights)
            return list(zip(weights, ys, [self.real(r, span) for r in rewards], strict=True))
        rows, targets = [], [(*key, "to", "end" if y < 0 else y) for y in successors]
        for y, target, p in zip(successors, targets, self._weights(targets), strict=True):
            items = [(*target, i) for i in range(most if is_random else 1)]
            for item, q in zip(items, self._weights(items), strict=True):
                rows.append((_weight(p * q), y, self.real((*item, "reward"), span)))
        if not any(_is_symbolic(p) for p, _, _ in rows):
            self._note_outcomes(key, sorted(rows, key=lambda row: -row[0])[:most])
        return rows

    def _note_outcomes(self, key: Key, rows: Sequence[tuple[Any, int, Any]]) -> None:
        items = [(*key, i) for i in range(len(rows))]
        self.values[key] = fmpq(len(rows))
        self._note_shares(items, [p for p, _, _ in rows])
        for item, (_, y, reward) in zip(items, rows, strict=True):
            self.values[*item, "next"], self.values[*item, "reward"] = fmpq(y), reward


def _is_symbolic(x: Scalar) -> TypeGuard[Formula]:
    return isinstance(x, Formula) and bool(x.ring.symbols)


def _weight(x: Scalar) -> Scalar:
    """Tell the library what the shape's conditions say, which no symbol's own range can."""
    if _is_symbolic(x):
        x.signs = NONNEGATIVE
    return x
