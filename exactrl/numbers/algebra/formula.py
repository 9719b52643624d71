"""The library's own numbers: FLINT rationals, and quotients of polynomials for all the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from operator import add, sub
from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly

from exactrl.errors import DivisionByZero, NoClosedForm
from exactrl.numbers.algebra.quotients import Quotient
from exactrl.numbers.algebra.rings import Ring, Role, joined, require_small_power, ring_of
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.memory import FORGETTERS, remembered
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
)
from exactrl.numbers.signs.deciding import (
    certainly,
    draws_in,
    holds,
    implied,
    permitted,
    possible_signs,
)
from exactrl.numbers.signs.observers import (
    current_observer,
    wants_exact,
)

NOUGHT, ONE = fmpq(0), fmpq(1)


class Formula(Quotient):
    """A number that is not a plain rational: a quotient of polynomials in lowest terms.

    Arithmetic is exact. A comparison is answered if it has one answer over the ranges of the
    symbols; otherwise the observer answers, or `Undecided` is raised. Outside an observer or a
    user's function, `==` asks whether two formulas are equal everywhere.
    """

    __hash__ = None  # type: ignore[assignment]

    @cached_property
    def signs(self) -> Signs:
        return _remembered_signs(self)

    def factors(self) -> Iterator[tuple[Scalar, int]]:
        """Yield the irreducible factors with their powers, which are negative below the line.

        Their product is the formula but for a positive rational, so -1 may be among them.
        """
        for polynomial, side in ((self.numerator, 1), (self.denominator, -1)):
            content, factors = polynomial.factor()
            if content < 0:
                yield -ONE, side
            for factor, count in factors:
                yield _of_coprime(self.ring, factor, self.ring.one), side * int(count)

    def without_draws(self) -> Scalar:
        """Return a number of the same sign, asking each draw about the factors affine in it."""
        rest: Scalar = ONE
        for factor, count in self.factors():
            if draws := draws_in(factor):
                line = powers_of(factor, draws[0])
                if len(draws) > 1 or line is None or len(line) > 2:
                    raise NoClosedForm(
                        f"the sign of {self!r} turns on no threshold for one reward R"
                    )
                factor, slope = line
                if slope:
                    factor = slope * draws[0].source.side_of(-factor * inverse_of_nonzero(slope))
            rest *= factor ** abs(count)
        return rest

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.tree, self.ring.roles)

    def __add__(self, other: Operand) -> Scalar:
        return self._combined(add, other)

    def __sub__(self, other: Operand) -> Scalar:
        return self._combined(sub, other)

    def _combined(self, combine: Callable[[Any, Any], fmpq_mpoly], other: Operand) -> Scalar:
        """Add or subtract. Only a factor of both denominators can cancel."""
        ring, a, b = self.ring, self.numerator, self.denominator
        if type(other) is not Formula:
            if not isinstance(other, (fmpq, int)):
                return NotImplemented  # type: ignore[no-any-return]
            if not other:
                return self
            return Formula(ring, combine(a, other if b.is_one() else b * other), b)
        c, d = other.numerator, other.denominator
        if ring is not other.ring:
            ring = joined(ring, other.ring)
            (a, b), (c, d) = self.parts_in(ring), other.parts_in(ring)
        if b == d:
            return quotient(ring, combine(a, c), b)
        shared = b.gcd(d)
        b, d = b / shared, d / shared
        top, shared = _cancelled(combine(a * d, c * b), shared)
        return _of_coprime(ring, top, b * d * shared)

    def __mul__(self, other: Operand) -> Scalar:
        ring, a, b = self.ring, self.numerator, self.denominator
        if type(other) is not Formula:
            if not isinstance(other, (fmpq, int)):
                return NotImplemented
            return Formula(ring, a * other, b) if other else NOUGHT
        c, d = other.numerator, other.denominator
        if ring is not other.ring:
            ring = joined(ring, other.ring)
            (a, b), (c, d) = self.parts_in(ring), other.parts_in(ring)
        if ring.only_symbols and b.is_one() and d.is_one():
            return Formula(ring, a * c, b)
        (a, d), (c, b) = _cancelled(a, d), _cancelled(c, b)
        return _of_coprime(ring, a * c, b * d)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Formula:
        return Formula(self.ring, -self.numerator, self.denominator)

    def __rsub__(self, other: Operand) -> Scalar:
        return -self + other

    def __truediv__(self, other: Operand) -> Scalar:
        return self * reciprocal(other)

    def __rtruediv__(self, other: Operand) -> Scalar:
        return reciprocal(self) * other

    def __pow__(self, exponent: int) -> Scalar:
        if exponent < 0:
            return reciprocal(self) ** -exponent
        if exponent == 1:
            return self
        for polynomial in (self.numerator, self.denominator):
            if not polynomial.is_one():
                require_small_power(polynomial, exponent)
        return _of_coprime(self.ring, self.numerator**exponent, self.denominator**exponent)

    def __abs__(self) -> Scalar:
        observer = current_observer() if self.signs >= NONZERO and not draws_in(self) else None
        if observer and (named := observer.largest([self, -self])) is not None:
            return named
        return -self if implied(self, NONPOSITIVE) or self < 0 else self

    def __lt__(self, other: Operand) -> bool:
        return holds(self - other, NEGATIVE)

    def __le__(self, other: Operand) -> bool:
        return holds(self - other, NONPOSITIVE)

    def __gt__(self, other: Operand) -> bool:
        return holds(self - other, POSITIVE)

    def __ge__(self, other: Operand) -> bool:
        return holds(self - other, NONNEGATIVE)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        difference = self - other
        if wants_exact():
            return holds(difference, ZERO)
        if isinstance(difference, Formula) and difference.ring.only_symbols:
            return False
        return certainly(difference, ZERO)

    def __bool__(self) -> bool:
        return holds(self, NONZERO)


Scalar: TypeAlias = fmpq | Formula
Operand: TypeAlias = int | fmpq | Formula
_OPERANDS = (Formula, fmpq, int)


@remembered
def _remembered_signs(x: Formula) -> Signs:
    return possible_signs(x, {})


def powers_of(x: Scalar, symbol: sympy.Symbol) -> list[Scalar] | None:
    """Return the coefficients of a polynomial in one of its symbols, or None if x is not one."""
    assert isinstance(x, Formula)
    x = x.trimmed
    if [g for g in x.ring.generators if symbol in g.free_symbols] != [symbol]:
        return None
    place = x.ring.generators.index(symbol)
    if x.denominator.degrees()[place]:
        return None
    coefficients, left = [], x.numerator
    while not left.is_zero():
        left, lowest = divmod(left, x.ring.context.gen(place))
        c = quotient(x.ring, lowest, x.denominator)
        coefficients.append(c.trimmed if isinstance(c, Formula) else c)
    return coefficients


def reciprocal(x: Operand) -> Scalar:
    if not (permitted(x, NONZERO) if type(x) is Formula else x):
        raise DivisionByZero("division by zero")
    return inverse_of_nonzero(x)


def inverse_of_nonzero(x: Operand) -> Scalar:
    """Return 1/x where x is known not to vanish, so that no observer is asked about it."""
    if not isinstance(x, Formula):
        return ONE / x
    lead = x.numerator.leading_coefficient()
    return _of_coprime(x.ring, x.denominator / lead, x.numerator / lead)


def quotient(ring: Ring, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> Scalar:
    """Return numerator/denominator in lowest terms, as a rational if it is one."""
    if not denominator.is_one():
        lead = denominator.leading_coefficient()
        numerator, denominator = _cancelled(numerator / lead, denominator / lead)
    return _of_coprime(ring, numerator, denominator)


def _cancelled(top: fmpq_mpoly, bottom: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    if bottom.is_one() or (common := top.gcd(bottom)).is_one():
        return top, bottom
    return top / common, bottom / common


def _of_coprime(ring: Ring, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> Scalar:
    """Return the quotient, with no full power of a root left. The denominator leads with 1."""
    if len(numerator) <= 1 and numerator.is_constant() and denominator.is_one():  # len is quick.
        return NOUGHT if numerator.is_zero() else numerator.leading_coefficient()
    if ring.only_symbols:
        return Formula(ring, numerator, denominator)
    above, below = numerator.degrees(), denominator.degrees()
    for place, index in ring.roots.items():
        if max(above[place], below[place]) >= index:
            top, bottom = (_lowered(ring, part, place) for part in (numerator, denominator))
            return top * inverse_of_nonzero(bottom)
    for place, minimal in ring.minimal_polynomials.items():
        if max(above[place], below[place]) >= minimal.total_degree():
            return quotient(ring, numerator % minimal, denominator % minimal)
    return Formula(ring, numerator, denominator)


def _lowered(ring: Ring, polynomial: fmpq_mpoly, place: int) -> Scalar:
    """Replace each full power of the root at `place` by its radicand."""
    radicand = absorb(ring.generators[place].base)
    full_power = ring.context.gen(place) ** ring.roots[place]
    result: Scalar = NOUGHT
    factor: Scalar = ONE
    while not polynomial.is_zero():
        polynomial, remainder = divmod(polynomial, full_power)
        result += factor * quotient(ring, remainder, ring.one)
        factor *= radicand
    return result


@lru_cache(maxsize=4096)
def generator(expression: sympy.Expr) -> Formula:
    """Return a formula that treats the expression as a whole."""
    ring = ring_of([expression])
    return Formula(ring, ring.context.gen(0), ring.one)


def _restored(tree: sympy.Expr, roles: frozenset[Role]) -> Scalar:
    return with_roles(absorb(tree), roles)


@lru_cache(maxsize=4096)
def absorb(tree: sympy.Expr) -> Scalar:
    """Return the number for an expression that is already known to be real and exact."""
    if tree.is_Rational:
        return fmpq(tree.p, tree.q)
    if tree.is_Add:
        return total([absorb(term) for term in tree.args])
    if tree.is_Mul:
        return reduce(lambda a, b: a * b, map(absorb, tree.args))
    if tree.is_Pow and tree.exp.is_Rational:
        if tree.exp.is_Integer:
            root = absorb(tree.base)
        else:
            root = generator(sympy.Pow(tree.base, sympy.Rational(1, tree.exp.q), evaluate=False))
        return (root if tree.exp.p > 0 else inverse_of_nonzero(root)) ** abs(int(tree.exp.p))
    return generator(tree)


FORGETTERS.extend([generator.cache_clear, absorb.cache_clear])
_RUN = 16
_MOST_IRRATIONAL_TERMS = 32


def total(terms: Sequence[Scalar]) -> Scalar:
    """Add up. A long sum of irrational constants is kept whole: each would be a generator."""
    if Formula not in map(type, terms):
        # A running sum would carry every denominator that it had met through each later step.
        while len(terms) > _RUN:
            terms = [sum(terms[i : i + _RUN], NOUGHT) for i in range(0, len(terms), _RUN)]
        return sum(terms, NOUGHT)
    irrational = [x for x in terms if isinstance(x, Formula) and not x.ring.symbols]
    if len({g for x in irrational for g in x.ring.generators}) > _MOST_IRRATIONAL_TERMS:
        whole = generator(sympy.Add(*(x.tree for x in irrational), evaluate=False))
        terms = [whole, *(x for x in terms if not isinstance(x, Formula) or x.ring.symbols)]
    # Each term goes straight to the last ring. A running sum would be moved at every step.
    ring = joined(*dict.fromkeys(x.ring for x in terms if isinstance(x, Formula)))
    return sum((x.within(ring) if isinstance(x, Formula) else x for x in terms), NOUGHT)


def denominator_of(x: Scalar) -> Scalar:
    """Return the polynomial below the line."""
    return quotient(x.ring, x.denominator, x.ring.one) if isinstance(x, Formula) else ONE
