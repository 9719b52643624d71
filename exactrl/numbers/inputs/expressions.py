"""Reading a SymPy expression with the library's own operations, so that none of SymPy's decide."""

import math
from collections.abc import Callable, Mapping
from typing import Any, cast

import sympy
from flint import fmpq, fmpq_mpoly

from exactrl.errors import NumberError, Undefined
from exactrl.numbers.algebra.extrema import magnitude, maximum, minimum
from exactrl.numbers.algebra.forms import expression_of, tree_of
from exactrl.numbers.algebra.formula import (
    ONE,
    Formula,
    Scalar,
    absorb,
    generator,
    quotient,
    reciprocal,
    total,
)
from exactrl.numbers.algebra.powers import exp, log, power
from exactrl.numbers.algebra.rings import joined
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.inputs.floats import from_float
from exactrl.numbers.outputs.display import brief
from exactrl.numbers.signs.balls import ball
from exactrl.numbers.signs.comparisons import RELATIONS, settled
from exactrl.numbers.signs.deciding import holds, possible_signs
from exactrl.numbers.signs.observers import current_observer, report_escape
from exactrl.numbers.text import parse

_INFINITIES = (sympy.oo, -sympy.oo)
_NOT_REAL = (*_INFINITIES, sympy.nan, sympy.zoo, sympy.I, sympy.Float)


Values = Mapping[sympy.Symbol, Scalar]
_SIGNS = {operator: signs for signs, operator in RELATIONS.items()}


def substituted(x: Scalar, symbol: sympy.Symbol, value: Scalar) -> Scalar:
    """Return x with a value in place of one symbol."""
    return replaced(x, {symbol: value})


def replaced(x: Scalar, values: Values) -> Scalar:
    """Return x with these values for its symbols, and each branch taken that can now be told."""
    if not isinstance(x, Formula):
        return x
    x = x.trimmed
    images = [from_sympy(g, values) if g.free_symbols else generator(g) for g in x.ring.generators]
    result = _at(x.numerator, images) * reciprocal(_at(x.denominator, images))
    untouched = (role for role in x.ring.roles if role.expression.free_symbols.isdisjoint(values))
    return with_roles(result, untouched)


def _at(polynomial: fmpq_mpoly, images: list[Scalar]) -> Scalar:
    formulas = [x for x in images if isinstance(x, Formula)]
    if not formulas:
        return polynomial(*cast(list[fmpq], images))
    if all(x.denominator.is_one() for x in formulas):
        ring = joined(*(x.ring for x in formulas))
        parts = [x.parts_in(ring)[0] if isinstance(x, Formula) else ring.one * x for x in images]
        return quotient(ring, polynomial.compose(*parts, ctx=ring.context), ring.one)
    return total(
        [
            math.prod((x ** int(n) for x, n in zip(images, exponents, strict=True)), start=c)
            for exponents, c in polynomial.terms()
        ]
    )


def extended_replaced(x: Scalar, values: Values) -> Scalar | float:
    """Return the same as `replaced`, or the infinite piece of a `Piecewise`."""
    if isinstance(x, Formula) and x.ring.has_branches and isinstance(x.tree, sympy.Piecewise):
        piece = _remaining(x.tree, values)
        if piece in _INFINITIES:
            return float(piece)
    return replaced(x, values)


def from_sympy(x: sympy.Expr, values: Values | None = None) -> Scalar:
    if x.is_Rational:
        return fmpq(x.p, x.q)
    if x.is_Float:
        return _from_float(x)
    if x.is_Symbol and x.is_commutative and x.is_real is not False:
        return values[x] if values and x in values else generator(x)
    if x is sympy.E:
        return exp(ONE)
    if x is sympy.GoldenRatio:
        return from_sympy(x.expand(func=True))
    if isinstance(x, sympy.Piecewise):
        piece = _remaining(x, values or {})
        if piece is sympy.nan:
            raise Undefined(f"{brief(x)} has no value there")
        is_open = isinstance(piece, _OpenPieces)
        return (
            generator(sympy.Piecewise(*piece, evaluate=False))
            if is_open
            else from_sympy(piece, values)
        )
    if type(x) in _OPERATIONS:
        return _OPERATIONS[type(x)](*(from_sympy(argument, values) for argument in x.args))
    if values and not x.free_symbols.isdisjoint(values):
        return from_sympy(x.xreplace({symbol: tree_of(v) for symbol, v in values.items()}))
    if x.is_Symbol or x.has(*_NOT_REAL):
        raise NumberError(f"{brief(x)} is not an exact, finite, real number")
    if not x.free_symbols and not ball(x, 1024).is_finite():
        raise NumberError(f"{brief(x)} is not shown to be a finite real number")
    return absorb(x)


class _OpenPieces(list[tuple[sympy.Expr, Any]]):
    """The pieces that may still apply, with the values already in them."""


def _remaining(x: sympy.Piecewise, values: Values) -> Any:
    """Return the piece that applies, as it was written; or `_OpenPieces` if that is not known."""
    pieces = _OpenPieces()
    for piece, condition in x.args:
        truth = _truth(condition, values)
        if truth is sympy.true and not pieces:
            return piece
        if truth is not sympy.false:
            try:
                piece = piece if piece in _INFINITIES else expression_of(from_sympy(piece, values))
            except (NumberError, Undefined):
                piece = sympy.nan
            pieces.append((piece, truth))
        if truth is sympy.true:
            break
    return pieces or sympy.nan


def _truth(condition: Any, values: Values) -> Any:
    """Return true, false, or what is left open of a condition."""
    if isinstance(condition, sympy.And | sympy.Or | sympy.Not):
        parts = []
        for part in condition.args:
            parts.append(_truth(part, values))
            if parts[-1] is getattr(condition, "zero", None):
                break
        return condition.func(*parts)
    if condition in (sympy.true, sympy.false):
        return condition
    if not isinstance(condition, sympy.Rel):
        raise NumberError(f"the condition {brief(condition)} is not made of comparisons")
    if any(side in _INFINITIES for side in condition.args):
        return condition.func(*(side if side in _INFINITIES else 0 for side in condition.args))
    left, right = (from_sympy(side, values) for side in condition.args)
    gap, signs = left - right, _SIGNS[condition.rel_op]
    answer = holds(gap, signs) if current_observer() else settled(possible_signs(gap), signs)
    if answer is None:
        return condition.func(expression_of(left), expression_of(right), evaluate=False)
    return sympy.true if answer else sympy.false


def _logarithm(x: Scalar, base: Scalar | None = None) -> Scalar:
    return log(x) if base is None else log(x) * reciprocal(log(base))


_OPERATIONS: dict[type, Callable[..., Scalar]] = {
    sympy.Add: lambda *terms: total(terms),
    sympy.Mul: lambda *factors: math.prod(factors, start=ONE),
    sympy.Pow: power,
    sympy.exp: exp,
    sympy.log: _logarithm,
    sympy.Abs: magnitude,
    sympy.Max: lambda *values: maximum(values),
    sympy.Min: lambda *values: minimum(values),
}


def _from_float(x: sympy.Float) -> Scalar:
    report_escape(f"the SymPy Float {x}")
    as_double = float(x)
    # A Float of another precision, or beyond a double's range, means the digits that it prints.
    if x == sympy.Float(as_double):
        return from_float(as_double)
    return parse(str(x), sympy.Symbol)
