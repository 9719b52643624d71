"""Writing polynomials and their quotients as people do, in the form that SymPy would give them.

On symbols, all that SymPy's evaluation would do is to sort, and its comparisons cost many times
as much as a solve. So those expressions are put in its order here.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly

from exactrl.numbers.algebra.ranges import symbol_range
from exactrl.numbers.algebra.rings import Ring
from exactrl.numbers.algebra.trees import (
    CANONICAL,
    evaluated,
    rational,
    unevaluated_power,
    unevaluated_product,
    unevaluated_sum,
)

_HIGHEST_DEGREE_FACTORED = 40
_ONE_OF_EACH_CLASS = [
    *(sympy.Rational(p, q) for p, q in ((1, 1), (-1, 1), (2, 1), (1, 2), (1, 3))),
    *(kind(2, 2, evaluate=False) for kind in (sympy.Pow, sympy.Mul, sympy.Add)),
]


def expanded(ring: Ring, polynomial: fmpq_mpoly) -> sympy.Expr:
    """Write a polynomial, multiplied out."""
    if not ring.only_symbols:
        return _simplified(ring.tree(polynomial))
    terms = [unevaluated_product(_in_order(ring, factors)) for factors in ring.terms(polynomial)]
    return unevaluated_sum(_in_order(ring, terms))


def factored(ring: Ring, numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> sympy.Expr:
    """Write a quotient in factors such as 1 - gamma, with whole coefficients."""
    content, parts = _factors(numerator, denominator)
    if content < 0:
        # A minus sign goes into a factor, but not so as to turn a divisor 1 - gamma round.
        is_bounded = any((ring.narrowed.get(s) or symbol_range(s)).high for s in ring.symbols)
        for place, (factor, count) in enumerate(parts):
            if min(factor.coeffs()) < 0 and count in (1, 1 if is_bounded else -1):
                content, parts[place] = -content, (-factor, count)
                break
    leading = [] if content == 1 else [rational(content)]
    if not ring.only_symbols:
        powers = [unevaluated_power(ring.tree(factor), count) for factor, count in parts]
        return _simplified(unevaluated_product(leading + powers))
    if [count for _, count in parts] == [1]:
        return expanded(ring, numerator)  # SymPy multiplies a number into a lone sum.
    # A monomial of too high a degree to be factored is not yet a product of powers.
    powers = [
        unevaluated_power(*_base_and_count(x, count))
        for factor, count in parts
        for x in sympy.Mul.make_args(expanded(ring, factor))
    ]
    return unevaluated_product(_in_order(ring, leading + powers))


def _base_and_count(x: sympy.Expr, count: int) -> tuple[sympy.Expr, int]:
    return (x.base, x.exp.p * count) if x.is_Pow else (x, count)


def _simplified(tree: sympy.Expr) -> sympy.Expr:
    return sympy.powsimp(evaluated(tree), combine="exp")


def _factors(
    numerator: fmpq_mpoly, denominator: fmpq_mpoly
) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Return a rational, and powers of whole polynomials whose lowest terms are positive."""
    content, parts = fmpq(1), []
    for polynomial, side in ((numerator, 1), (denominator, -1)):
        # FLINT would take seconds to find that a sum of 1,000 symbols has no factors.
        is_whole = (degree := polynomial.total_degree()) == 1 or degree > _HIGHEST_DEGREE_FACTORED
        constant, factors = (fmpq(1), [(polynomial, 1)]) if is_whole else polynomial.factor()
        content *= constant**side
        for factor, count in factors:
            unit = reduce(fmpq.gcd, factor.coeffs(), fmpq(0))
            _, lowest = min(factor.terms(), key=lambda term: sum(term[0]))
            unit = unit if lowest > 0 else -unit
            content *= unit ** (side * count)
            parts.append((factor / unit, side * int(count)))
    return content, parts


def _in_order(ring: Ring, arguments: list[sympy.Expr]) -> Sequence[sympy.Expr]:
    """Sort the terms of a sum or the factors of a product. A number comes first."""
    if len(arguments) < 2 or (len(arguments) == 2 and arguments[0].is_Rational):
        return arguments
    return sorted(arguments, key=_sort_key(ring.generators))


@lru_cache(maxsize=256)
def _sort_key(symbols: tuple[sympy.Expr, ...]) -> Callable[[sympy.Expr], Any]:
    """`Basic.compare` goes by class, then by the number of arguments, and then by each of them."""
    ranks = {
        e if e.is_Symbol else type(e): rank
        for rank, e in enumerate(sorted([*symbols, *_ONE_OF_EACH_CLASS], key=CANONICAL))
    }

    def key(e: sympy.Expr) -> Any:
        if arguments := e.args:
            return ranks[type(e)], len(arguments), *map(key, arguments)
        return (ranks[e],) if e.is_Symbol else (ranks[type(e)], e.p, e.q)

    return key
