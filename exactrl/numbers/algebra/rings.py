"""Polynomial rings on FLINT whose generators are SymPy symbols and irrational expressions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import compress
from typing import Any, NamedTuple

import sympy
from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_poly

from exactrl.errors import NumberError
from exactrl.numbers.algebra.ranges import Drawn, Parameter, Range, symbol_range
from exactrl.numbers.algebra.trees import (
    rational,
    unevaluated_power,
    unevaluated_product,
    unevaluated_sum,
)
from exactrl.numbers.signs.balls import integer_polynomial
from exactrl.size_limits import require_within

BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max)

_FEW_GENERATORS = 8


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
        self.context, self.one = _context(len(generators))
        self.places = {g: place for place, g in enumerate(generators)}
        self.symbols: set[sympy.Symbol] = set().union(*map(_symbols_of, generators))
        self.has_branches = any(g.args and _symbols_of(g) and g.has(*BRANCHING) for g in generators)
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

    @cached_property
    def has_interior(self) -> bool:
        """Whether the generators are symbols, and no range is a single point."""
        spans = map(symbol_range, self.generators)
        return self.only_symbols and all(r.low is None or r.low != r.high for r in spans)

    def univariate(self, polynomial: fmpz_poly, place: int) -> fmpq_mpoly:
        variable = self.context.gen(place)
        return sum((c * variable**n for n, c in enumerate(polynomial.coeffs())), self.one * 0)

    def moved(self, polynomial: fmpq_mpoly, target: Ring) -> fmpq_mpoly:
        """Return the polynomial in a ring that has every generator it uses."""
        if target is self or target.generators == self.generators:
            return polynomial
        places = _places(self, target)
        if len(polynomial) != 1 or len(places) < _FEW_GENERATORS:
            return polynomial.project_to_context(target.context, places)
        # FLINT moves a term by a matrix, which between large rings costs as much as 100 sums.
        term, degrees = target.one * polynomial.leading_coefficient(), polynomial.degrees()
        for place in compress(range(len(degrees)), degrees):
            term *= target.context.gen(places[place]) ** degrees[place]
        return term

    def tree(self, polynomial: fmpq_mpoly) -> sympy.Expr:
        """Return the polynomial as a SymPy expression that SymPy has not simplified."""
        if len(self.generators) == 1 and polynomial == self.context.gen(0):
            return self.generators[0]
        return unevaluated_sum([unevaluated_product(term) for term in self.terms(polynomial)])

    def terms(self, polynomial: fmpq_mpoly) -> Iterator[list[sympy.Expr]]:
        """Yield the factors of each term: any coefficient but 1, and then the powers."""
        powers: dict[tuple[int, int], sympy.Expr] = {}
        for exponents, coefficient in polynomial.terms():
            factors = [] if coefficient == 1 else [rational(coefficient)]
            for place in compress(range(len(exponents)), exponents):
                if (key := (place, int(exponents[place]))) not in powers:
                    powers[key] = unevaluated_power(self.generators[place], key[1])
                factors.append(powers[key])
            yield factors


@cache
def _context(size: int) -> tuple[fmpq_mpoly_ctx, fmpq_mpoly]:
    context = fmpq_mpoly_ctx.get(("x", size), "lex")
    return context, context.constant(1)


@lru_cache(maxsize=4096)
def _symbols_of(generator: sympy.Expr) -> set[sympy.Symbol]:
    """SymPy would walk through the generator again for each ring that has it."""
    return set(generator.free_symbols)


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
def _places(source: Ring, target: Ring) -> dict[Any, Any]:
    fewer = min(source.generators, target.generators, key=len)
    shared = (g for g in fewer if g in source.places and g in target.places)
    return {source.places[g]: target.places[g] for g in shared}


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
    terms = math.comb(len(polynomial) - 1 + exponent, exponent)
    if terms > 1:
        terms = min(terms, math.prod(int(n) * exponent + 1 for n in polynomial.degrees() if n))
    require_within("terms", terms, job)
    bits = max(c.height_bits() for c in polynomial.coeffs()) + (len(polynomial) - 1).bit_length()
    require_within("digits", terms * (bits - 1) * exponent * 3 // 10, job)
