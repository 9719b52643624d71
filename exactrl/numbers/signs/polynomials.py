"""The signs that a polynomial can take while its generators stay in their ranges.

Every answer may list too many signs, and never lists too few.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import compress, product
from operator import gt

import sympy
from flint import arb, fmpq, fmpq_mpoly, fmpq_poly

from exactrl.errors import Undecided
from exactrl.numbers.algebra.ranges import (
    NONNEGATIVE_REALS,
    POSITIVE_REALS,
    REAL_LINE,
    Range,
    symbol_range,
)
from exactrl.numbers.algebra.rings import Ring, ring_of
from exactrl.numbers.signs.balls import ball, ends, real_roots
from exactrl.numbers.signs.comparisons import ANY_SIGN, ZERO, Signs, product_signs

_MOST_COEFFICIENTS = 20_000
# Past both of these, factoring takes seconds, and leaves a factor too large to have a known sign.
_MOST_TERMS, _MOST_VARIABLES = 100, 12


def polynomial_signs(
    polynomial: fmpq_mpoly, ring: Ring, narrowed: Mapping[sympy.Symbol, Range]
) -> Signs:
    """Return the possible signs. `narrowed` replaces the ranges of some symbols."""
    used = list(compress(ring.generators, polynomial.degrees()))
    if not used or (polynomial.total_degree() == 1 and not ring.roots):
        return _linear_signs(polynomial, [generator_range(g, narrowed) for g in used])
    if len(polynomial) > _MOST_TERMS and len(used) > _MOST_VARIABLES:
        common = polynomial.term_content().degrees()
        if sum(map(gt, polynomial.degrees(), common)) > _MOST_VARIABLES:
            return ANY_SIGN
    narrow = ring_of(used)
    polynomial, ring = ring.moved(polynomial, narrow), narrow
    ranges = [generator_range(g, narrowed) for g in ring.generators]
    if ring.roots:
        polynomial = _tie_roots(polynomial, ring, ranges, narrowed)
    content, factors = polynomial.factor()
    signs = frozenset({(content > 0) - (content < 0)})
    for factor, count in factors:
        found = _irreducible_signs(factor, ranges)
        signs = product_signs(signs, frozenset(s ** int(count) for s in found))
    return signs


def generator_range(g: sympy.Expr, narrowed: Mapping[sympy.Symbol, Range]) -> Range:
    if g.is_Symbol:
        return narrowed.get(g) or symbol_range(g)
    if not g.free_symbols:
        try:
            interval = ball(g, 128)
        except Undecided:
            return REAL_LINE
        if fmpq(1, 2**1000) < abs(interval) < 2**1000:
            return Range(*ends(interval), low_closed=True, high_closed=True)
    if isinstance(g, sympy.exp):
        return POSITIVE_REALS
    if isinstance(g, sympy.erf):
        return Range(fmpq(-1), fmpq(1))
    if isinstance(g, sympy.Abs) or (g.is_Pow and g.exp.is_Rational and not g.exp.is_odd):
        return NONNEGATIVE_REALS  # Where a root is real, it is the non-negative one.
    if g.is_Pow:
        base, exponent = (generator_range(part, narrowed) for part in g.args)
        if _is_nonnegative(base):
            if _is_nonnegative(exponent) and fmpq(0) not in exponent:
                return _power_range(base)
            return NONNEGATIVE_REALS
    return REAL_LINE


def _is_nonnegative(span: Range) -> bool:
    return span.low is not None and span.low >= 0


def _power_range(base: Range) -> Range:
    """Bound x^e for every e > 0, given x >= 0: it stays on the side of 0 and 1 where x is."""
    is_small = base.high is not None and base.high <= 1
    low = fmpq(1 if base.low is not None and base.low >= 1 else 0)
    return Range(low, fmpq(1) if is_small else None, low in base, is_small and fmpq(1) in base)


def _tie_roots(
    polynomial: fmpq_mpoly, ring: Ring, ranges: list[Range], narrowed: Mapping[sympy.Symbol, Range]
) -> fmpq_mpoly:
    """Write a symbol and all its roots as powers of one variable, which takes a root's place."""
    variables = ring.context.gens()
    images = list(variables)
    for symbol in ring.symbols:
        indices = {at: n for at, n in ring.roots.items() if ring.generators[at].base == symbol}
        span = generator_range(symbol, narrowed)
        if indices and _is_nonnegative(span):
            shared, finest = next(iter(indices)), math.lcm(*indices.values())
            if symbol in ring.generators:
                indices[ring.generators.index(symbol)] = 1
            for place, index in indices.items():
                images[place] = variables[shared] ** (finest // index)
            ranges[shared] = _power_range(span)
    return polynomial.compose(*images)


def _irreducible_signs(factor: fmpq_mpoly, ranges: Sequence[Range]) -> Signs:
    if factor.total_degree() == 1:
        return _linear_signs(factor, list(compress(ranges, factor.degrees())))
    degrees = {place: int(degree) for place, degree in enumerate(factor.degrees()) if degree}
    if len(degrees) == 1:
        [place] = degrees
        return _one_variable_signs(in_one_variable(factor, place), ranges[place])
    if math.prod(degree + 1 for degree in degrees.values()) > _MOST_COEFFICIENTS:
        return ANY_SIGN
    return _coefficient_signs(factor, degrees, ranges)


def _linear_signs(line: fmpq_mpoly, spans: Sequence[Range]) -> Signs:
    """The values fill an interval, whose ends come from those of its variables' spans."""
    slopes = line.coeffs()
    # The terms are in the order of their variables, and any constant is last.
    constant = slopes.pop() if len(slopes) > len(spans) else fmpq(0)
    signs = ANY_SIGN
    for side in (-1, 1):
        extreme, is_attained = constant, True
        for slope, span in zip(slopes, spans, strict=True):
            is_high = slope.p * side > 0
            if (end := span.high if is_high else span.low) is None:
                break
            extreme += slope * end
            is_attained &= span.high_closed if is_high else span.low_closed
        else:
            if extreme.p * side <= 0:
                signs -= {side} if is_attained and not extreme else {side, 0}
    return signs


def in_one_variable(polynomial: fmpq_mpoly, place: int) -> fmpq_poly:
    coefficients = [fmpq(0)] * (int(polynomial.degrees()[place]) + 1)
    for exponents, coefficient in polynomial.terms():
        coefficients[exponents[place]] = coefficient
    return fmpq_poly(coefficients)


def _one_variable_signs(irreducible: fmpq_poly, span: Range) -> Signs:
    value = irreducible(span.inside)
    there = frozenset({(value > 0) - (value < 0)})
    for found in real_roots(irreducible.numer()):
        is_below = span.low is not None and found < arb(span.low)
        is_above = span.high is not None and found > arb(span.high)
        if not is_below and not is_above:
            return ANY_SIGN
    return there


def _coefficient_signs(
    polynomial: fmpq_mpoly, degrees: dict[int, int], ranges: Sequence[Range]
) -> Signs:
    """Map each range onto t >= 0, where coefficients of one sign give the polynomial that sign."""
    variables = polynomial.context().gens()
    # For each variable, the exponent of t whose terms alone are left at each end of its range.
    survivors: dict[int, list[int]] = {}
    for place, degree in degrees.items():
        span, t = ranges[place], variables[place]
        if span.low is None and span.high is None:
            if any(exponents[place] % 2 for exponents in polynomial.monoms()):
                return ANY_SIGN
            survivors[place] = [0]
            continue
        if span.low is not None and span.high is not None:
            top, bottom = span.low + span.high * t, 1 + t
            closed = [(0, span.low_closed), (degree, span.high_closed)]
        else:
            end = span.high if span.low is None else span.low
            top, bottom = (-t if span.low is None else t) + (end or 0), t**0
            closed = [(0, span.low_closed or span.high_closed)]
        if kept := [exponent for exponent, is_closed in closed if is_closed]:
            survivors[place] = kept
        rest, polynomial = polynomial, t * 0
        for power in range(degree + 1):
            rest, coefficient = divmod(rest, t)
            polynomial += coefficient * top**power * bottom ** (degree - power)
    signs = frozenset(1 if c > 0 else -1 for c in polynomial.coeffs())
    if len(signs) != 1:
        return ANY_SIGN
    present = {tuple(exponents[place] for place in survivors) for exponents in polynomial.monoms()}
    may_vanish = any(corner not in present for corner in product(*survivors.values()))
    return signs | ZERO if may_vanish else signs
