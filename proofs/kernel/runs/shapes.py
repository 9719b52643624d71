"""A domain as finitely many shapes, in each of which only real numbers vary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from flint import fmpq

from exactrl import MDP
from exactrl.numbers import (
    NOUGHT,
    ONE,
    UNIT_INTERVAL,
    Formula,
    Observer,
    Parameter,
    Range,
    Scalar,
    observed,
    report_escape,
    ring_of,
    symbols_in,
)
from proofs.claims.choices import Key
from proofs.claims.domains import Domain, decode
from proofs.kernel.algebra.inferences import Branch
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.covers import MOST_VARIABLES, Block, Cover, Decoder, conditions_of
from proofs.kernel.runs.veils import Lift, VeiledMDP, VeiledPolicy


class WrongCover(NoRule):
    """The claim needs another cover."""


class _PaddedMDP(MDP):
    def outcomes(self, *arguments: Any, **named: Any) -> Any:
        report_escape("a list of outcomes")
        return super().outcomes(*arguments, **named)


class _ListedMDP(MDP):
    def outcomes(self, *arguments: Any, **named: Any) -> Any:
        with observed(Observer()):  # The shape rules out that these merge or vanish.
            return super().outcomes(*arguments, **named)


def _any_values(block: Block) -> list[Scalar]:
    return [block.span.inside if block.span else NOUGHT] * len(block.names)


@dataclass(frozen=True)
class Shape:
    domains: Mapping[str, Domain]
    cover: Cover
    _outline: Decoder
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

    @cached_property
    def taken_names(self) -> set[str]:
        """The names that a free symbol must not have, as the scope would misstate its range."""
        discounts = (b.span for b in self.blocks if b.names[0].endswith(".gamma"))
        is_undiscounted = any(span and ONE in span for span in discounts) or any(
            isinstance(x, MDP) and x.discount == ONE for x in self._example.values()
        )
        given = {symbol.name for symbol in symbols_in(self._example)}
        return {*self.domains, *["gamma"] * is_undiscounted} - given

    def _decoded(self, values: Mapping[str, Scalar], model: type[MDP]) -> tuple[Any, Decoder]:
        sizes = [size for _, size, _ in self._outline.sizes]
        decoder = Decoder(self.cover, sizes, lambda block: [values[x] for x in block.names])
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


@lru_cache(maxsize=2 * MOST_VARIABLES)
def symbol_for(name: str, span: Range) -> Any:
    return Parameter(f"<{name}>", span)  # No formula in text can spell this name.


def shapes(domains: Mapping[str, Domain], cover: Cover) -> Iterator[Shape]:
    """Yield every shape, by counting through the whole numbers that the domains ask for."""
    sizes: list[int] = []
    while True:
        outline = Decoder(cover, sizes, _any_values)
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
