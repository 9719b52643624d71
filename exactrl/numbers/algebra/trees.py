"""Unevaluated SymPy expressions.

Inside the library a root is built without SymPy's simplification, which factors the radicand:
that takes milliseconds at 64 bits and ten seconds at 8,000.
"""

from collections.abc import Sequence
from functools import cmp_to_key

import sympy
from flint import fmpq, fmpz

from exactrl.numbers.signs.balls import ball

_MOST_BITS_FACTORED = 1024
_SHORT, _LARGEST_TRIAL_DIVISOR = 2**64, 2**15
# The order of the terms of a sum, and of the factors of a product, that SymPy has evaluated.
CANONICAL = cmp_to_key(sympy.Basic.compare)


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
    if (root := _square_root(tree)) is not None:
        return root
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
    if tree.is_Add or (tree.is_Mul and tree.args[0].is_Rational):
        return _collected(tree)
    if (root := _square_root(tree)) is not None:
        return root
    if type(tree) is sympy.exp and tree.args[0].is_Rational and tree.args[0] not in (0, 1):
        return tree
    arguments = [_rebuilt(argument) for argument in tree.args]
    if isinstance(tree, sympy.Abs | sympy.Max | sympy.Min) or _has_long_root(tree):
        return tree.func(*arguments, evaluate=False)
    return tree.func(*arguments)


def _collected(tree: sympy.Expr) -> sympy.Expr:
    """Add up like terms as SymPy would, without evaluating each of them again at every step."""
    sums: dict[sympy.Expr, fmpq] = {}
    waiting = [(tree, fmpq(1), False)]
    while waiting:
        x, scale, is_rebuilt = waiting.pop()
        if x.is_Add:
            waiting += [(term, scale, is_rebuilt) for term in x.args]
        elif x.is_Mul and (c := x.args[0]).is_Rational:
            waiting.append((unevaluated_product(x.args[1:]), scale * fmpq(c.p, c.q), is_rebuilt))
        elif x.is_Rational:
            sums[sympy.S.One] = sums.get(sympy.S.One, 0) + scale * fmpq(x.p, x.q)
        elif is_rebuilt:
            sums[x] = sums.get(x, 0) + scale
        else:
            waiting.append((_rebuilt(x), scale, True))
    terms = [_multiple(c, x) for x, c in sums.items() if c]
    return unevaluated_sum(sorted(terms, key=CANONICAL))


def _multiple(c: fmpq, x: sympy.Expr) -> sympy.Expr:
    if x is sympy.S.One:
        return rational(c)
    return x if c == 1 else unevaluated_product([rational(c), *sympy.Mul.make_args(x)])


def _square_root(tree: sympy.Expr) -> sympy.Expr | None:
    """Return SymPy's form of the root of a short positive rational, which FLINT factors faster."""
    if not tree.is_Pow or tree.exp is not sympy.S.Half:
        return None
    if not (x := tree.base).is_Rational or not 0 < x.p < _SHORT or x.q >= _SHORT:
        return None
    outside, inside = fmpz(1), fmpz(1)
    for prime, count in fmpz(x.p).factor() + fmpz(x.q).factor():
        if count > 1 and prime > _LARGEST_TRIAL_DIVISOR:
            return None  # SymPy may or may not find this square.
        outside, inside = outside * prime ** (count // 2), inside * prime ** (count % 2)
    root = sympy.Pow(int(inside), sympy.S.Half, evaluate=False) if inside > 1 else sympy.S.One
    return _multiple(fmpq(outside, x.q), root)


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
