"""Unevaluated SymPy expressions.

Inside the library a root is built without SymPy's simplification, which factors the radicand:
that takes milliseconds at 64 bits and ten seconds at 8,000.
"""

from collections.abc import Sequence

import sympy
from flint import fmpq

from exactrl.numbers.signs.balls import ball

_MOST_BITS_FACTORED = 1024


def rational(x: fmpq) -> sympy.Rational:
    return sympy.Rational.from_coprime_ints(int(x.p), int(x.q))


def unevaluated_sum(terms: Sequence[sympy.Expr]) -> sympy.Expr:
    return sympy.Add._from_args(terms, is_commutative=True)


def unevaluated_product(factors: Sequence[sympy.Expr]) -> sympy.Expr:
    return sympy.Mul._from_args(factors, is_commutative=True)


def unevaluated_power(base: sympy.Expr, count: int) -> sympy.Expr:
    return base if count == 1 else sympy.Pow(base, sympy.Integer(count), evaluate=False)


def evaluated(tree: sympy.Expr) -> sympy.Expr:
    """Return the expression in SymPy's usual form, unless that would be slow or wrong."""
    try:
        result = _rebuilt(tree)
    except (ValueError, OverflowError):  # SymPy 1.14 fails to factor some long radicands.
        return tree
    if result == tree:
        return result
    # SymPy simplifies by signs that it takes from floats, so its result is checked.
    if result.has(sympy.I, sympy.nan, sympy.zoo) or (_may_mislead(tree) and _differ(tree, result)):
        return tree
    return result


def _rebuilt(tree: sympy.Expr) -> sympy.Expr:
    if not tree.args or isinstance(tree, sympy.CRootOf | sympy.Piecewise):
        return tree
    arguments = [_rebuilt(argument) for argument in tree.args]
    if isinstance(tree, sympy.Abs | sympy.Max | sympy.Min) or _has_long_root(tree):
        return tree.func(*arguments, evaluate=False)
    return tree.func(*arguments)


def _may_mislead(tree: sympy.Expr) -> bool:
    is_nested = any(not power.base.is_Rational for power in tree.atoms(sympy.Pow))
    return not tree.free_symbols and (is_nested or tree.has(sympy.log))


def _differ(first: sympy.Expr, second: sympy.Expr) -> bool:
    for bits in (128, 1024, 8192):
        if (interval := ball(first, bits)).rel_accuracy_bits() > 32:
            return not interval.overlaps(ball(second, bits))
    return False


def _has_long_root(tree: sympy.Expr) -> bool:
    return any(
        max(abs(number.p), number.q).bit_length() > _MOST_BITS_FACTORED
        for power in tree.atoms(sympy.Pow)
        if not power.exp.is_Integer
        for number in sympy.Mul.make_args(power.base)
        if number.is_Rational
    )
