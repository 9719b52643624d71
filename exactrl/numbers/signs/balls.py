"""Rigorous intervals around constant SymPy expressions, from Arb."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import arb, ctx, fmpq, fmpz_poly

from exactrl.errors import Undecided
from exactrl.numbers.memory import FORGETTERS

ROOT_BITS = 96

_CONSTANTS: dict[sympy.Expr, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
}
_FUNCTIONS: dict[type, Callable[..., arb]] = {
    sympy.Add: lambda *terms: sum(terms, arb(0)),
    sympy.Mul: lambda *factors: math.prod(factors, start=arb(1)),
    sympy.Abs: abs,
    sympy.Max: lambda *values: reduce(arb.max, values),
    sympy.Min: lambda *values: reduce(arb.min, values),
    **{
        getattr(sympy, name): getattr(arb, name)
        for name in "exp log sin cos tan atan sinh cosh tanh erf erfc erfinv gamma".split()  # noqa: SIM905
    },
}


def ball(x: sympy.Expr, bits: int, point: Mapping[sympy.Symbol, fmpq] | None = None) -> arb:
    """Return an interval that holds x, at the point. It is not finite if that may not be real."""
    with ctx.workprec(bits):
        return _ball(x, bits, point or {})


def _ball(x: sympy.Expr, bits: int, point: Mapping[sympy.Symbol, fmpq]) -> arb:
    if x.is_Rational:
        return arb(fmpq(x.p, x.q))
    if x.is_Pow:
        base = _ball(x.base, bits, point)
        if x.exp.is_Integer and x.exp.p == 2:
            return base * base
        return base ** _ball(x.exp, bits, point)
    if type(x) in _FUNCTIONS:
        return _FUNCTIONS[type(x)](*(_ball(argument, bits, point) for argument in x.args))
    if x in point:
        return arb(point[x])
    if x in _CONSTANTS:
        return _CONSTANTS[x]()
    if isinstance(x, sympy.CRootOf):
        # SymPy numbers the real roots first, in increasing order.
        roots = real_roots(integer_polynomial(x.poly), bits)
        return roots[x.index] if x.index < len(roots) else arb.nan()
    raise Undecided(f"cannot bound the value of {type(x).__name__}")


def real_roots(polynomial: fmpz_poly, bits: int = ROOT_BITS) -> list[arb]:
    """Return disjoint intervals around the distinct real roots, in increasing order."""
    return _real_roots(tuple(map(int, polynomial.coeffs())), bits)


@lru_cache(maxsize=4096)
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[arb]:
    with ctx.workprec(bits):
        roots: Any = fmpz_poly(list(coefficients)).complex_roots()
        # FLINT gives a real root an exact imaginary 0.
        return sorted(root.real for root, _ in roots if root.imag.is_zero())


FORGETTERS.append(_real_roots.cache_clear)


@lru_cache(maxsize=1024)
def integer_polynomial(polynomial: sympy.PurePoly) -> fmpz_poly:
    _, integral = polynomial.clear_denoms()
    return fmpz_poly([int(c) for c in reversed(integral.all_coeffs())])


def ends(interval: arb) -> tuple[fmpq, fmpq]:
    """Return the ends of a finite interval of moderate size."""
    middle, radius = interval.mid().fmpq(), interval.rad().fmpq()
    return middle - radius, middle + radius
