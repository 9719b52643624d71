"""Writing a comparison as people do, in a form that SymPy leaves alone."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import sympy

from exactrl.numbers.algebra.formula import Formula, quotient
from exactrl.numbers.casework.pieces import identity
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    RELATIONS,
    ZERO,
    Comparison,
)
from exactrl.numbers.signs.deciding import certainly


def as_equations(conditions: list[Comparison]) -> list[Comparison]:
    """Join conditions on one formula, so that a <= b and b <= a become a = b."""
    joined: dict[Hashable, Comparison] = {}
    for condition in map(_normalised, conditions):
        key = identity(condition.difference)
        signs = condition.signs & joined[key].signs if key in joined else condition.signs
        joined[key] = Comparison(condition.difference, signs)
    return list(joined.values())


def _normalised(comparison: Comparison) -> Comparison:
    """Drop the factors of fixed sign, and make the coefficients whole with the first positive."""
    x = comparison.difference.trimmed
    content, factors = x.numerator.factor()
    kept, flip = x.ring.one, 1 if content > 0 else -1
    for factor, count in factors:
        number = quotient(x.ring, factor, x.ring.one)
        if certainly(number, NEGATIVE):
            flip *= (-1) ** int(count)
        elif not certainly(number, POSITIVE):
            is_equation = comparison.signs in (ZERO, NONZERO)
            kept *= factor if is_equation or count % 2 else factor**2
    signs = frozenset(flip * sign for sign in comparison.signs)
    plain = Formula(x.ring, kept, x.ring.one)
    # At the end of its range, gamma >= 1 is gamma = 1.
    is_an_end = not kept.is_constant() and signs & plain.signs == ZERO
    return Comparison(plain, ZERO if is_an_end else signs)


def relation_of(comparison: Comparison) -> Any:
    """Move what is subtracted across. SymPy rewrites any other form when it rebuilds a result."""
    terms = sympy.Add.make_args(comparison.difference.expression)
    right = [t for t in terms if not t.free_symbols or t.could_extract_minus_sign()]
    if len(right) == len(terms):
        right = [t for t in terms if not t.free_symbols]
    lhs, rhs = sympy.Add(*(t for t in terms if t not in right)), -sympy.Add(*right)
    relation = sympy.Rel(lhs, rhs, RELATIONS[comparison.signs], evaluate=False)
    for _ in range(2):
        relation = relation.canonical
        shift, lhs = relation.lhs.as_coeff_Add()
        scale, lhs = lhs.as_coeff_Mul()
        rhs = (relation.rhs - shift) / scale
        relation = relation.func(*((lhs, rhs) if scale > 0 else (rhs, lhs)), evaluate=False)
    return relation
