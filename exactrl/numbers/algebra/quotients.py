"""What a formula is made of, and how SymPy writes it."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from itertools import compress
from typing import Self

import sympy
from flint import fmpq, fmpq_mpoly

from exactrl.numbers.algebra import writing
from exactrl.numbers.algebra.rings import Ring, ring_of
from exactrl.numbers.algebra.trees import evaluated, unevaluated_power, unevaluated_product
from exactrl.numbers.outputs.display import brief


class Quotient:
    """A quotient of polynomials in lowest terms. `Formula` adds arithmetic and comparisons."""

    def __init__(self, ring: Ring, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> None:
        self.ring, self.numerator, self.denominator = ring, numerator, denominator

    def parts_in(self, ring: Ring) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        below = ring.one if self.denominator.is_one() else self.ring.moved(self.denominator, ring)
        return self.ring.moved(self.numerator, ring), below

    def within(self, ring: Ring) -> Self:
        """Return the same formula in a ring that has every generator it uses."""
        return self if ring is self.ring else type(self)(ring, *self.parts_in(ring))

    @property
    def trimmed(self) -> Self:
        """The same formula, in the ring of the generators that it uses."""
        return self if len(self.ring.generators) == 1 or self._narrower is None else self._narrower

    @cached_property
    def _used(self) -> set[sympy.Expr]:
        used = set(compress(self.ring.generators, self.numerator.degrees()))
        if not self.denominator.is_one():
            used.update(compress(self.ring.generators, self.denominator.degrees()))
        return used

    @cached_property
    def _narrower(self) -> Self | None:
        """None where it would be the formula itself, which must not hold a reference to itself."""
        is_narrowest = len(self._used) == len(self.ring.generators)
        return None if is_narrowest else self.within(ring_of(self._used, self.ring.roles))

    @property
    def symbols(self) -> set[sympy.Symbol]:
        ring = self.ring
        if len(ring.generators) == 1 or not ring.symbols:
            return ring.symbols
        return self._used if ring.only_symbols else ring_of(self._used).symbols

    @cached_property
    def tree(self) -> sympy.Expr:
        """The formula as a SymPy expression that SymPy has not simplified."""
        x = self.trimmed
        top = x.ring.tree(x.numerator)
        if x.denominator.is_one():
            return top
        return unevaluated_product([top, unevaluated_power(x.ring.tree(x.denominator), -1)])

    @cached_property
    def expression(self) -> sympy.Expr:
        """The formula in SymPy's usual form. A polynomial stays multiplied out."""
        return self._written(factored=not self.denominator.is_one())

    @cached_property
    def factored(self) -> sympy.Expr:
        """The formula as a user gets it for a result."""
        return self._written(factored=True)

    def _written(self, factored: bool) -> sympy.Expr:
        x = self.trimmed
        if not x.symbols:
            return evaluated(_rationalised(x))
        if x.ring.has_branches and isinstance(x.tree, sympy.Piecewise):
            return x.tree
        if factored:
            return writing.factored(x.ring, x.numerator, x.denominator)
        return writing.expanded(x.ring, x.numerator)

    @cached_property
    def key(self) -> Hashable:
        """The same for two formulas only if they are written alike in one ring."""
        return self.ring, str(self.numerator), self.denominator.is_one() or str(self.denominator)

    def __repr__(self) -> str:
        return brief(self.expression)


def _rationalised(x: Quotient) -> sympy.Expr:
    """Write a number of a quadratic field as a + b sqrt(n), as people do."""
    [root, *others] = x.ring.generators
    if others or x.ring.roots != {0: 2} or not root.base.is_Rational or x.denominator.is_one():
        return x.tree
    variable = x.ring.context.gen(0)
    conjugate = x.denominator.compose(-variable)
    minimal = variable**2 - fmpq(root.base.p, root.base.q)
    return x.ring.tree((x.numerator * conjugate % minimal) / (x.denominator * conjugate % minimal))
