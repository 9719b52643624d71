"""What is known on one branch of a proof, and the rules that add to it, divide it or close it.

Each rule turns a branch into branches that together hold all of its points.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from exactrl.numbers import (
    ANY_SIGN,
    ZERO,
    Scalar,
    Signs,
    possible_signs,
    product_signs,
    sum_signs,
)
from proofs.kernel.algebra.auxiliaries import FUNCTIONS, Condition, Definition
from proofs.kernel.algebra.polynomials import Polynomial, is_affordable, product
from proofs.kernel.axioms import NoRule


@cache
def _times(side: int, signs: Signs) -> Signs:
    return frozenset(side * sign for sign in signs)


@dataclass(frozen=True)
class Branch:
    """The points at which each polynomial in `facts` has one of the signs listed for it."""

    variables: frozenset[str]
    facts: Mapping[Polynomial, Signs] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    is_empty: bool = False

    def signs(self, polynomial: Polynomial) -> Signs:
        side, normal = polynomial.normal
        if not polynomial.variables:
            return frozenset({side})
        return _times(side, self.facts.get(normal, ANY_SIGN))

    def knows(self, conditions: Iterable[Condition]) -> bool:
        return all(self.signs(polynomial) <= signs for polynomial, signs in conditions)

    def given(self, *conditions: Condition) -> Branch:
        facts = dict(self.facts)
        narrowed, is_empty = Branch(self.variables, facts), self.is_empty
        for polynomial, signs in conditions:
            if unknown := polynomial.variables - self.variables:
                raise NoRule(f"there is no variable {min(unknown)}")
            left, (side, normal) = narrowed.signs(polynomial) & signs, polynomial.normal
            is_empty |= not left
            if polynomial.variables:
                facts[normal] = _times(side, left)
        return Branch(self.variables, facts, self.definitions, is_empty)


def meets(point: Mapping[str, Scalar], conditions: Iterable[Condition]) -> bool:
    return all(possible_signs(polynomial.at(point)) <= signs for polynomial, signs in conditions)


@dataclass(frozen=True)
class Split:
    """The polynomial has one of these signs, or else it has one of the others."""

    polynomial: Polynomial
    signs: Signs

    def after(self, branch: Branch) -> list[Branch]:
        return [branch.given((self.polynomial, s)) for s in (self.signs, ANY_SIGN - self.signs)]


@dataclass(frozen=True)
class Sum:
    """A sum of products has the sign that follows from the signs of the factors."""

    terms: tuple[tuple[int, tuple[Polynomial, ...]], ...]

    @cached_property
    def total(self) -> Polynomial:
        return Polynomial(
            (monomial, weight * c)
            for weight, factors in self.terms
            for monomial, c in product(factors).terms.items()
        )

    def signs(self, branch: Branch) -> Signs:
        signs = ZERO
        for weight, factors in self.terms:
            term = possible_signs(weight)
            for factor, count in Counter(factors).items():
                term = product_signs(term, frozenset(s**count for s in branch.signs(factor)))
            signs = sum_signs(signs, term)
        return signs

    def after(self, branch: Branch) -> list[Branch]:
        if not all(is_affordable(factors) for _, factors in self.terms):
            raise NoRule("a product in a sum is too large to multiply out")
        return [branch.given((self.total, self.signs(branch)))]


@dataclass(frozen=True)
class Define:
    """A new variable names the value of a function, where that is known to be real."""

    name: str
    definition: Definition

    def after(self, branch: Branch) -> list[Branch]:
        function, arguments = self.definition
        if function not in FUNCTIONS or not FUNCTIONS[function].takes(len(arguments)):
            raise NoRule(f"no rule defines a {function} of {len(arguments)} arguments")
        parts = [part for pair in arguments for part in pair]
        if self.name in branch.variables or any(p.variables - branch.variables for p in parts):
            raise NoRule(f"{self.name} must be new, and be defined by earlier variables")
        if not branch.knows(self.definition.requirements()):
            raise NoRule(f"{self.name} is not shown to be a real number")
        definitions = {**branch.definitions, self.name: self.definition}
        wider = replace(branch, variables=branch.variables | {self.name}, definitions=definitions)
        return [wider.given(*self.definition.facts(self.name))]


def maxima(branch: Branch) -> dict[str, tuple[Polynomial, ...]]:
    """Return, for each maximum, polynomials of which one is zero."""
    defined = branch.definitions.items()
    return {name: tuple(d.gaps(name)) for name, d in defined if d.function == "max"}


@dataclass(frozen=True)
class Attained:
    """A maximum equals one of its arguments."""

    name: str

    def after(self, branch: Branch) -> list[Branch]:
        definition = branch.definitions.get(self.name)
        if definition is None or definition.function != "max":
            raise NoRule(f"{self.name} is not a maximum")
        return [branch.given((gap, ZERO)) for gap in definition.gaps(self.name)]


@dataclass(frozen=True)
class Contradiction:
    """Some polynomial has no sign left, so the branch has no point."""

    def after(self, branch: Branch) -> list[Branch]:
        if not branch.is_empty:
            raise NoRule("the facts do not contradict each other")
        return []


@dataclass(frozen=True)
class Solver:
    """z3 found that no point meets the conditions with one of each alternative zero.

    The kernel checks that these hold on the branch. It cannot check what z3 found.
    """

    conditions: tuple[Condition, ...]
    alternatives: tuple[tuple[Polynomial, ...], ...]

    def after(self, branch: Branch) -> list[Branch]:
        known = maxima(branch).values()
        if not branch.knows(self.conditions) or any(a not in known for a in self.alternatives):
            raise NoRule("the solver was given a condition that is not known to hold")
        return []


Inference = Split | Sum | Define | Attained | Contradiction | Solver
