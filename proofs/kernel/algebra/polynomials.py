"""Polynomials with whole coefficients in named variables: all that a certificate speaks of."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from flint import fmpq, fmpz

from exactrl.numbers import NOUGHT, Scalar

# The names of the variables in order, each as often as its exponent says.
Monomial = tuple[str, ...]


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, int]]) -> None:
        sums: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            sums[monomial] = sums.get(monomial, 0) + coefficient
        self.terms = {monomial: c for monomial, c in sums.items() if c}

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        if isinstance(other, int):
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
    def normal(self) -> tuple[int, Polynomial]:
        """A sign, and the one polynomial that all multiples of this one share."""
        side = 0 if not self.terms else 1 if self.terms[max(self.terms)] > 0 else -1
        unit = side * math.gcd(*self.terms.values())
        return side, Polynomial((monomial, c // unit) for monomial, c in self.terms.items())

    def at(self, point: Mapping[str, Scalar]) -> Scalar:
        total: Scalar = NOUGHT
        for monomial, coefficient in self.terms.items():
            term: Scalar = fmpq(coefficient)
            for name in monomial:
                term *= point[name]
            total += term
        return total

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


def product(factors: Iterable[Polynomial]) -> Polynomial:
    result = constant(1)
    for factor in factors:
        result *= factor
    return result
