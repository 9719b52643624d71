"""A domain as finitely many shapes, in each of which only real numbers vary.

Each cover stands for every value of the domain.

- The *listed* cover has a shape for each choice of lengths and next states. Weights are positive,
  atoms increase, and outcomes differ: each value is in that form once equal entries are merged.
- The *padded* cover has far fewer. A law has the most atoms, in order, with ties and zero weights.
  An action lists every next state with the most rewards, so its shape holds more than the domain.
- The *veiled* cover is the padded one with the most actions in every state. That is enough for a
  run that cannot tell how many there are (`veils.py`).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeGuard

from flint import fmpq

from exactrl import MDP
from exactrl.numbers import (
    NONNEGATIVE,
    NONZERO,
    NOUGHT,
    ONE,
    POSITIVE,
    UNIT_INTERVAL,
    Formula,
    Observer,
    Parameter,
    Range,
    Scalar,
    observed,
    report_escape,
    ring_of,
)
from proofs.claims.choices import Choices, Key, Outcome, Role, Slot
from proofs.claims.domains import Domain, decode
from proofs.kernel.algebra.auxiliaries import Condition
from proofs.kernel.algebra.inferences import Branch
from proofs.kernel.algebra.polynomials import constant, variable
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.veils import Lift, VeiledMDP, VeiledPolicy

_MOST_VARIABLES = 2000


class Cover(StrEnum):
    """In order of the number of shapes."""

    VEILED = "veiled"
    PADDED = "padded"
    LISTED = "listed"


class WrongCover(NoRule):
    """The claim needs another cover."""


class Block(NamedTuple):
    """Variables that increase within a span, or, with no span, all weights of a law but one."""

    names: tuple[str, ...]
    span: Range | None
    is_strict: bool = False


@lru_cache(maxsize=_MOST_VARIABLES)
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


class _PaddedMDP(MDP):
    def outcomes(self, *arguments: Any, **named: Any) -> Any:
        report_escape("a list of outcomes")
        return super().outcomes(*arguments, **named)


class _ListedMDP(MDP):
    def outcomes(self, *arguments: Any, **named: Any) -> Any:
        with observed(Observer()):  # The shape rules out that these merge or vanish.
            return super().outcomes(*arguments, **named)


def _name(key: Key) -> str:
    return ".".join(map(str, key))


class _Decoder(Choices):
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
        if self._variables > _MOST_VARIABLES:
            raise NoRule(f"a shape has more than {_MOST_VARIABLES:,} variables")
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


def _any_values(block: Block) -> list[Scalar]:
    return [block.span.inside if block.span else NOUGHT] * len(block.names)


@dataclass(frozen=True)
class Shape:
    domains: Mapping[str, Domain]
    cover: Cover
    _outline: _Decoder
    _example: dict[str, Any]

    @property
    def blocks(self) -> list[Block]:
        return self._outline.blocks

    @property
    def covers_differ(self) -> bool:
        return self._outline.is_padded

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: size for name, size, span in self._outline.sizes if span.low != span.high}

    @cached_property
    def branch(self) -> Branch:
        names = [name for block in self.blocks for name in block.names]
        if len(set(names)) < len(names):
            raise NoRule("two arguments give the same name to a number; rename one")
        conditions = [condition for block in self.blocks for condition in conditions_of(block)]
        whole = Branch(frozenset(names))
        return whole.given(*conditions, *self._outline.distinct) if names else whole

    @cached_property
    def symbols(self) -> dict[Parameter, str]:
        spans = ((name, b.span or UNIT_INTERVAL) for b in self.blocks for name in b.names)
        return {symbol_for(name, span): name for name, span in spans}

    def _decoded(self, values: Mapping[str, Scalar], model: type[MDP]) -> tuple[Any, _Decoder]:
        sizes = [size for _, size, _ in self._outline.sizes]
        decoder = _Decoder(self.cover, sizes, lambda block: [values[x] for x in block.names])
        decoder.model = model
        return decode(self.domains, decoder), decoder

    def symbolic(self, lift: Lift) -> dict[str, Any]:
        """Return the arguments on symbols: new ones, which recall nothing of another branch."""
        if not self.blocks and self.cover is not Cover.VEILED:
            return self._example
        ring = ring_of(self.symbols)  # One ring, as moving a long formula to another is slow.
        generators = zip(ring.generators, ring.context.gens(), strict=True)
        values = {self.symbols[x]: Formula(ring, g, ring.one) for x, g in generators}
        with observed(observer := Observer()):
            model = _ListedMDP if self.cover is Cover.LISTED else _PaddedMDP
            arguments: dict[str, Any] = self._decoded(values, model)[0]
            if self.cover is Cover.VEILED:
                arguments = self._veiled(arguments, lift)
        if observer.escapes:
            raise NoRule(f"building the arguments depends on {observer.escapes[0]}")
        return arguments

    def _veiled(self, plain: Mapping[str, Any], lift: Lift) -> dict[str, Any]:
        models = {name: VeiledMDP(x, lift) for name, x in plain.items() if type(x) is _PaddedMDP}
        policies = {}
        for name, domain in self.domains.items():
            if (needs := domain.needs) in models and domain.on_actions != "ignores":
                if domain.on_actions != "weighs":
                    lift()
                policies[name] = VeiledPolicy(plain[name], plain[needs], models[needs], lift)
        return {**plain, **models, **policies}

    def at(self, point: Mapping[str, Scalar]) -> tuple[dict[str, Any], dict[Key, fmpq]]:
        """Return the arguments at a point, and the choices of a value like them in the domain."""
        arguments, decoder = self._decoded(point, MDP)
        return arguments, decoder.values


def described(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {n}" for name, n in sizes.items()) or "the whole domain"


@lru_cache(maxsize=2 * _MOST_VARIABLES)
def symbol_for(name: str, span: Range) -> Any:
    return Parameter(f"<{name}>", span)  # No formula in text can spell this name.


def shapes(domains: Mapping[str, Domain], cover: Cover) -> Iterator[Shape]:
    """Yield every shape, by counting through the whole numbers that the domains ask for."""
    sizes: list[int] = []
    while True:
        outline = _Decoder(cover, sizes, _any_values)
        shape = Shape(domains, cover, outline, decode(domains, outline))
        if cover is Cover.VEILED and not outline.hides_actions:
            raise WrongCover("there is no choice of actions to veil")
        yield shape
        chosen = list(outline.sizes)
        while chosen and fmpq(chosen[-1][1] + 1) not in chosen[-1][2]:
            chosen.pop()
        if not chosen:
            return
        sizes = [size for _, size, _ in chosen]
        sizes[-1] += 1
