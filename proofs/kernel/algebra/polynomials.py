"""Polynomials with whole coefficients in named variables: all that a certificate speaks of."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from flint import fmpq, fmpz

from exactrl.numbers import NOUGHT, Scalar

# The names of the variables in order, each as often as its exponent says.
Monomial = tuple[str, ...]

_FEW_TERMS = 16
_MOST_WORK = 2 * 10**8


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, int]]) -> None:
        sums: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            sums[monomial] = sums.get(monomial, 0) + coefficient
        self.terms = {m: c for m, c in sums.items() if c} if 0 in sums.values() else sums

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __neg__(self) -> Polynomial:
        return self._negated

    @cached_property
    def _negated(self) -> Polynomial:
        negated = Polynomial(())
        negated.terms = {monomial: -c for monomial, c in self.terms.items()}
        negated._negated = self
        return negated

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        if isinstance(other, int):
            if other in (1, -1):
                return self if other == 1 else -self
            return Polynomial((monomial, c * other) for monomial, c in self.terms.items())
        return Polynomial(
            (tuple(sorted(first + second)), a * b)
            for first, a in self.terms.items()
            for second, b in other.terms.items()
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self._frozen)

    @cached_property
    def _frozen(self) -> frozenset[tuple[Monomial, int]]:
        return frozenset(self.terms.items())

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*self.terms)

    @cached_property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @cached_property
    def words(self) -> int:
        """The room that one term may take: its variables, and its coefficient in 64-bit words."""
        return self.degree + max(map(int.bit_length, self.terms.values()), default=0) // 64 + 1

    @cached_property
    def content(self) -> int:
        return math.gcd(*self.terms.values())

    @cached_property
    def primitive(self) -> Polynomial:
        """The least positive multiple with whole coefficients."""
        if (content := self.content) <= 1:
            return self
        return Polynomial((monomial, c // content) for monomial, c in self.terms.items())

    @cached_property
    def normal(self) -> tuple[int, Polynomial]:
        """A sign, and the one polynomial that all multiples of this one share."""
        side = 0 if not self.terms else 1 if self.terms[max(self.terms)] > 0 else -1
        return side, self.primitive * side

    def at(self, point: Mapping[str, Scalar]) -> Scalar:
        values: dict[str, Any] = {name: point[name] for name in self.variables}
        scale = 1
        if len(self.terms) > _FEW_TERMS and all(type(x) is fmpq for x in values.values()):
            # Whole numbers need no gcd at each step.
            scale = math.lcm(*(int(x.q) for x in values.values()))
            values = {name: int((x * scale).p) for name, x in values.items()}
        by_degree: dict[int, Any] = defaultdict(int)
        for monomial, c in self.terms.items():
            by_degree[len(monomial)] += math.prod(map(values.__getitem__, monomial), start=c)
        return sum((x * fmpq(1, scale**degree) for degree, x in by_degree.items()), NOUGHT)

    @cached_property
    def _text(self) -> str:
        def term(monomial: Monomial, c: int) -> str:
            powers = [name if n == 1 else f"{name}**{n}" for name, n in Counter(monomial).items()]
            size = [] if abs(c) == 1 and powers else [str(fmpz(abs(c)))]
            return f"{'+' if c > 0 else '-'} {'*'.join(size + powers)}"

        order = sorted(self.terms.items(), key=lambda item: (item[1] < 0, item[0]))
        return " ".join(term(*item) for item in order).removeprefix("+ ") or "0"

    def __repr__(self) -> str:
        return self._text


def constant(value: int) -> Polynomial:
    return Polynomial([((), value)])


def variable(name: str) -> Polynomial:
    return Polynomial([((name,), 1)])


def is_affordable(factors: Sequence[Polynomial]) -> bool:
    """Return whether the product can be multiplied out in seconds, without trying it."""
    allowed = _MOST_WORK // max(len(factors) * sum(p.words for p in factors), 1)
    if allowed and math.prod(len(p.terms) for p in factors) <= allowed:
        return True
    count = len(frozenset().union(*(p.variables for p in factors)))
    # Where factors share their variables, most products of terms merge.
    return allowed > 0 and math.comb(count + sum(p.degree for p in factors), count) <= allowed


def product(factors: Iterable[Polynomial]) -> Polynomial:
    """Multiply the short factors first, so that the long ones are gone through once."""
    first, *others = sorted(factors, key=lambda p: len(p.terms)) or [constant(1)]
    return math.prod(others, start=first)
