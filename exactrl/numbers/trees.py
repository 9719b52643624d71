"""Unevaluated SymPy expressions.

Inside the library a root is built without SymPy's simplification, which factors the radicand:
that takes milliseconds at 64 bits and ten seconds at 8,000.
"""

import sympy
from flint import fmpq

_MOST_BITS_FACTORED = 1024


def rational(x: fmpq) -> sympy.Rational:
    return sympy.Rational.from_coprime_ints(int(x.p), int(x.q))


def evaluated(tree: sympy.Expr) -> sympy.Expr:
    """Return the expression in SymPy's usual form, but for roots of very long numbers."""
    if not tree.args or isinstance(tree, sympy.CRootOf):
        return tree
    arguments = [evaluated(argument) for argument in tree.args]
    if _has_long_root(tree):
        return tree.func(*arguments, evaluate=False)
    return tree.func(*arguments)


def _has_long_root(tree: sympy.Expr) -> bool:
    return any(
        max(abs(number.p), number.q).bit_length() > _MOST_BITS_FACTORED
        for power in tree.atoms(sympy.Pow)
        if not power.exp.is_Integer
        for number in sympy.Mul.make_args(power.base)
        if number.is_Rational
    )
