"""Polynomial rings on FLINT whose generators are SymPy symbols and irrational expressions."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache
from typing import NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_poly

from exactrl.errors import NumberError
from exactrl.numbers.algebra.ranges import Drawn, Parameter, Range, symbol_range
from exactrl.numbers.algebra.trees import rational
from exactrl.numbers.signs.balls import integer_polynomial
from exactrl.size_limits import require_within

BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max)

_HIGHEST_DEGREE_FACTORED, _MOST_TERMS_MOVED = 40, 64
_CANONICAL = cmp_to_key(sympy.Basic.compare)


class Role(NamedTuple):
    """What the use of a formula, as a probability say, requires of its symbols.

    `expression` must have one of the `signs`. Where that confines one symbol, `span` says how.
    """

    expression: sympy.Expr
    signs: frozenset[int]
    use: str
    span: Range | None = None


class Ring:
    """Polynomials over the rationals in the given generators. Make one with `ring_of`.

    Arithmetic joins rings, so a formula knows the roles of all that it was computed from.
    """

    def __init__(self, generators: tuple[sympy.Expr, ...], roles: frozenset[Role]) -> None:
        self.generators, self.roles = generators, roles
        self.narrowed: dict[sympy.Symbol, Range] = {}
        for role in roles:
            if role.span is not None:
                [symbol] = role.expression.free_symbols
                span = self.narrowed.get(symbol, symbol_range(symbol)) & role.span
                if span.inside not in span:
                    raise NumberError(
                        f"no value of {symbol} suits all its uses, such as {role.use}"
                    )
                self.narrowed[symbol] = span
        self.has_branches = any(g.free_symbols and g.has(*BRANCHING) for g in generators)
        self.context = fmpq_mpoly_ctx.get(("x", len(generators)), "lex")
        self.places = {g: place for place, g in enumerate(generators)}
        self.one = self.context.constant(1)
        self.symbols: set[sympy.Symbol] = set().union(*(g.free_symbols for g in generators))
        self.draws = [symbol for symbol in self.symbols if isinstance(symbol, Drawn)]
        self.only_symbols = all(g.is_Symbol for g in generators)
        # Each root, by its place, with its index: that power of it is the radicand.
        self.roots = {
            place: g.exp.q for place, g in enumerate(generators) if g.is_Pow and g.exp.is_Rational
        }
        self.minimal_polynomials = {
            place: self.univariate(integer_polynomial(g.poly), place)
            for place, g in enumerate(generators)
            if isinstance(g, sympy.CRootOf)
        }
        require_distinct_names(self.symbols)

    def univariate(self, polynomial: fmpz_poly, place: int) -> fmpq_mpoly:
        variable = self.context.gen(place)
        return sum((c * variable**n for n, c in enumerate(polynomial.coeffs())), self.one * 0)

    def moved(self, polynomial: fmpq_mpoly, target: Ring) -> fmpq_mpoly:
        """Return the polynomial in a ring that has every generator it uses."""
        if target is self or target.generators == self.generators:
            return polynomial
        if len(polynomial) > 1 or len(self.generators) > len(target.generators):
            return polynomial.project_to_context(target.context, _places(self, target))
        # One term, such as gamma V(y), meets many others, and to move it costs more than a sum.
        known, text = _moved_terms(self, target), str(polynomial)
        if text not in known:
            if len(known) >= _MOST_TERMS_MOVED:
                known.clear()
            known[text] = polynomial.project_to_context(target.context, _places(self, target))
        return known[text]

    def tree(self, polynomial: fmpq_mpoly, *, evaluate: bool = False) -> sympy.Expr:
        """Return the polynomial as a SymPy expression. Only one in symbols may be evaluated."""
        monomials = polynomial.monoms()
        powers = {
            (place, n): g if n == 1 else sympy.Pow(g, int(n), evaluate=False)
            for place, g in enumerate(self.generators)
            for n in {exponents[place] for exponents in monomials} - {0}
        }
        # SymPy would only sort a polynomial in symbols, and at several times the cost.
        order = sorted(powers.values(), key=_CANONICAL) if evaluate else []
        ranks = {power: rank for rank, power in enumerate(order)}
        terms = []
        for exponents, coefficient in zip(monomials, polynomial.coeffs(), strict=True):
            factors = [powers[place, n] for place, n in enumerate(exponents) if n]
            if evaluate:
                factors.sort(key=ranks.__getitem__)
            leading = [rational(coefficient)] if coefficient != 1 else []
            terms.append(sympy.Mul(*leading, *factors, evaluate=False))
        return sympy.Add(*(sorted(terms, key=_CANONICAL) if evaluate else terms), evaluate=False)

    def factored(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> sympy.Expr:
        """Write a quotient as people do: in factors such as 1 - gamma, with whole coefficients."""
        content = fmpq(1)
        parts = []
        for polynomial, side in ((numerator, 1), (denominator, -1)):
            if polynomial.total_degree() <= _HIGHEST_DEGREE_FACTORED:
                constant, factors = polynomial.factor()
            else:
                constant, factors = fmpq(1), [(polynomial, 1)]
            content *= constant**side
            for factor, count in factors:
                unit = _signed_content(factor)
                content *= unit ** (side * count)
                parts.append((factor / unit, side * int(count)))
        # A minus sign goes into a factor, but not so as to turn a divisor 1 - gamma round.
        is_bounded = any((self.narrowed.get(s) or symbol_range(s)).high for s in self.symbols)
        for place, (factor, count) in enumerate(parts):
            if content < 0 and min(factor.coeffs()) < 0 and count in (1, 1 if is_bounded else -1):
                content, parts[place] = -content, (-factor, count)
        plain = self.only_symbols
        powers = (sympy.Pow(self.tree(x, evaluate=plain), n, evaluate=plain) for x, n in parts)
        return sympy.Mul(rational(content), *powers, evaluate=plain)


def _signed_content(polynomial: fmpq_mpoly) -> fmpq:
    content = fmpq(0)
    for coefficient in polynomial.coeffs():
        content = content.gcd(coefficient)
    _, lowest = min(polynomial.terms(), key=lambda term: sum(term[0]))
    return content if lowest > 0 else -content


def ring_of(generators: Iterable[sympy.Expr], roles: Iterable[Role] = ()) -> Ring:
    return _ring_of(frozenset(generators), frozenset(roles))


@lru_cache(maxsize=4096)
def _ring_of(generators: frozenset[sympy.Expr], roles: frozenset[Role]) -> Ring:
    def order(g: sympy.Expr) -> tuple[bool, str, int]:
        return not g.is_Symbol, g.name if g.is_Symbol else "", hash(g)

    # A draw is compared, not trusted, so its role says nothing about the parameters.
    roles = frozenset(role for role in roles if not role.expression.has(Drawn))
    return Ring(tuple(sorted(generators, key=order)), roles)


@lru_cache(maxsize=4096)
def joined(*rings: Ring) -> Ring:
    generators = (g for ring in rings for g in ring.generators)
    return ring_of(generators, (role for ring in rings for role in ring.roles))


@lru_cache(maxsize=4096)
def _places(source: Ring, target: Ring) -> dict[str | int, str | int]:
    fewer = min(source.generators, target.generators, key=len)
    shared = (g for g in fewer if g in source.places and g in target.places)
    return {source.places[g]: target.places[g] for g in shared}


@lru_cache(maxsize=256)
def _moved_terms(source: Ring, target: Ring) -> dict[str, fmpq_mpoly]:
    return {}


def require_distinct_names(symbols: Iterable[sympy.Symbol]) -> None:
    def described(symbol: sympy.Symbol) -> str:
        is_ranged = isinstance(symbol, Parameter)
        return f"one with the range {symbol.range}" if is_ranged else str(sympy.srepr(symbol))

    seen: dict[str, sympy.Symbol] = {}
    for symbol in symbols:
        if not symbol.is_Dummy and (other := seen.setdefault(symbol.name, symbol)) != symbol:
            first, second = sorted(map(described, (symbol, other)))
            raise NumberError(
                f"two different symbols are named {symbol.name!r}: {first} and {second}. "
                "Use one of them throughout."
            )


def require_small_power(polynomial: fmpq_mpoly, exponent: int) -> None:
    job = "a power of a formula"
    require_within("terms", int(polynomial.total_degree()) * exponent, job)
    dense = math.prod(int(degree) * exponent + 1 for degree in polynomial.degrees())
    terms = min(dense, math.comb(len(polynomial) - 1 + exponent, exponent))
    require_within("terms", terms, job)
    bits = max(c.height_bits() for c in polynomial.coeffs()) + (len(polynomial) - 1).bit_length()
    require_within("digits", terms * (bits - 1) * exponent * 3 // 10, job)
