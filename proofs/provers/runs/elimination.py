"""Facts as the prover works with them: turned to be non-negative, and rewritten by equations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mat

from exactrl.numbers import NEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Signs
from proofs.kernel.algebra.auxiliaries import Condition
from proofs.kernel.algebra.inferences import Branch, Inference, Sum
from proofs.kernel.algebra.polynomials import Monomial, Polynomial, constant

Steps = list[Inference]

# FLINT cannot be interrupted, and in 1,000 variables it takes seconds and a gigabyte to factor.
MOST_FACTORED = 250


class Fact(NamedTuple):
    """`lemmas` are the steps that would let the kernel know it. They are taken if it is used."""

    polynomial: Polynomial
    signs: Signs
    lemmas: tuple[Inference, ...] = ()


def fact(polynomial: Polynomial, signs: Signs, lemmas: Iterable[Inference] = ()) -> Fact:
    if signs in (NEGATIVE, NONPOSITIVE):
        polynomial, signs = -polynomial, frozenset(-s for s in signs)
    return Fact(polynomial.primitive, signs, tuple(dict.fromkeys(lemmas)))


def connected(branch: Branch, names: frozenset[str]) -> list[Condition]:
    """Return the facts that bear on these variables, however indirectly."""
    found, rest, reached = [], list(branch.facts.items()), set(names)
    while near := [item for item in rest if not reached.isdisjoint(item[0].variables)]:
        rest = [item for item in rest if reached.isdisjoint(item[0].variables)]
        found += near
        reached.update(*(p.variables for p, _ in near))
    return found


def degree(p: Polynomial, name: str) -> int:
    return max((monomial.count(name) for monomial in p.terms), default=0)


def above(p: Polynomial, name: str, power: int) -> Polynomial:
    """Return the terms that hold this power of the variable, divided by it."""
    return Polynomial(
        (m[: m.index(name)] + m[m.index(name) + power :], c)
        for m, c in p.terms.items()
        if m.count(name) >= power
    )


class Ring:
    """FLINT's polynomials in these variables, which can be factored and divided."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)
        self._context = fmpq_mpoly_ctx.get(("x", len(self.names)), "lex")

    def of(self, terms: Iterable[tuple[Monomial, int]]) -> fmpq_mpoly:
        """Any other variable of a term counts as 1."""
        return self._context.from_dict({tuple(map(m.count, self.names)): c for m, c in terms})

    def back(self, p: fmpq_mpoly) -> Polynomial:
        """The coefficients must be whole, as those of FLINT's factors are."""
        return Polynomial(
            (tuple(x for x, n in zip(self.names, ns, strict=True) if n for _ in range(n)), int(c.p))
            for ns, c in p.terms()
        )


def factors(p: Polynomial) -> tuple[Polynomial, Polynomial] | None:
    """Return the shortest proper factor and its cofactor, if one is found."""
    if len(p.variables) > MOST_FACTORED:
        return None
    ring = Ring(p.variables)
    whole = ring.of(p.terms.items())
    found = whole.factor()[1]
    if sum(count for _, count in found) < 2:
        return None
    shortest = min((factor for factor, _ in found), key=len)
    return ring.back(shortest), ring.back(whole / shortest)


class Equation(NamedTuple):
    """lead * name^power - rest = 0, where the lead is known to be positive."""

    zero: Fact
    name: str
    power: int
    lead: Fact

    def reduce(self, given: Fact) -> Fact:
        """Return the fact with no such power of the variable left."""
        lead, zero = self.lead.polynomial, self.zero.polynomial
        rest, multiple, count = given.polynomial, constant(0), 0
        while (top := above(rest, self.name, self.power)).terms:
            rest, multiple, count = rest * lead - top * zero, multiple * lead + top, count + 1
        if not count:
            return given
        scale = () if lead == constant(1) else (lead,) * count
        step = Sum(((1, (given.polynomial, *scale)), (-1, (multiple, zero))))
        return fact(rest, given.signs, (*given.lemmas, *self.zero.lemmas, *self.lead.lemmas, step))


@dataclass(frozen=True)
class Knowledge:
    """Facts from which the variable of each equation in `solved` has been removed."""

    facts: tuple[Fact, ...] = ()
    solved: tuple[Equation, ...] = ()

    @cached_property
    def by_polynomial(self) -> dict[Polynomial, Fact]:
        return {f.polynomial: f for f in sorted(self.facts, key=lambda f: -len(f.signs))}

    def lookup(self, polynomial: Polynomial, signs: Signs) -> Fact | None:
        """Return a fact that gives the polynomial one of these signs."""
        wanted = fact(polynomial, signs)
        if not polynomial.variables:
            return Fact(polynomial, signs) if polynomial.normal[0] in signs else None
        found = self.by_polynomial.get(wanted.polynomial)
        return (
            Fact(polynomial, signs, found.lemmas) if found and found.signs <= wanted.signs else None
        )

    def reduce(self, given: Fact) -> Fact:
        for equation in self.solved:
            given = equation.reduce(given)
        return given

    def equation(self, zero: Fact, name: str) -> Equation | None:
        power = degree(zero.polynomial, name)
        for side in (1, -1) if power else ():
            signed = zero._replace(polynomial=zero.polynomial * side)
            if lead := self.lookup(above(signed.polynomial, name, power), POSITIVE):
                return Equation(signed, name, power, lead)
        return None

    def plus(self, new: Sequence[Fact], preferred: str = "") -> Knowledge:
        """Add facts, and use each equation that gives a variable in terms of others."""
        known = Knowledge((*self.facts, *map(self.reduce, new)), self.solved)
        for place in range(len(self.facts), len(known.facts)):
            zero = known.facts[place]
            names = sorted(zero.polynomial.variables, key=lambda name: (name != preferred, name))
            for name in names if zero.signs == ZERO else ():
                found = known.equation(zero, name)
                is_plain = found and (name == preferred or not found.lead.polynomial.variables)
                if found and found.power == 1 and is_plain:
                    known = Knowledge(tuple(map(found.reduce, known.facts)), (*known.solved, found))
                    break
        return known


def coordinates(
    p: Polynomial, names: set[str], axes: Sequence[Polynomial]
) -> tuple[int, dict[Polynomial, Polynomial]] | None:
    """Write a positive multiple of p as a sum of axes, each times a polynomial in other variables.

    Both p and the axes are linear in `names`. An axis that earlier ones span is not used.
    """
    parts = {
        (tuple(x for x in m if x in names), tuple(x for x in m if x not in names)): c
        for m, c in p.terms.items()
    }
    others = list(dict.fromkeys(rest for _, rest in parts))
    rows = [
        [axis.terms.get(m, 0) for axis in axes] + [parts.get((m, rest), 0) for rest in others]
        for m in [(), *((name,) for name in names)]
    ]
    reduced, scale, rank = fmpz_mat(rows).rref()
    found, side = {}, 1 if scale > 0 else -1
    for row in reduced.tolist()[:rank]:
        place = next(i for i, entry in enumerate(row) if entry)
        if place >= len(axes):
            return None
        weights = (side * int(entry) for entry in row[len(axes) :])
        found[axes[place]] = Polynomial(zip(others, weights, strict=True))
    return abs(int(scale)), {axis: weight for axis, weight in found.items() if weight.terms}
