"""Reading a SymPy expression with the library's own operations, so that none of SymPy's decide."""

import math
from collections.abc import Callable, Mapping

import sympy
from flint import fmpq

from exactrl.errors import NumberError
from exactrl.numbers import functions
from exactrl.numbers.balls import ball
from exactrl.numbers.display import brief
from exactrl.numbers.floats import from_float
from exactrl.numbers.formula import ONE, Scalar, absorb, generator, reciprocal, total, tree_of
from exactrl.numbers.observers import report_escape
from exactrl.numbers.text import parse

_NOT_REAL = (sympy.nan, sympy.oo, -sympy.oo, sympy.zoo, sympy.I, sympy.Float)


def substituted(x: Scalar, symbol: sympy.Symbol, value: Scalar) -> Scalar:
    """Return x with a value in place of one symbol."""
    return from_sympy(tree_of(x), {symbol: value})


def from_sympy(x: sympy.Expr, values: Mapping[sympy.Symbol, Scalar] | None = None) -> Scalar:
    if x.is_Rational:
        return fmpq(x.p, x.q)
    if x.is_Float:
        return _from_float(x)
    if x.is_Symbol and x.is_commutative and x.is_real is not False:
        return values[x] if values and x in values else generator(x)
    if x is sympy.E:
        return functions.exp(ONE)
    if x is sympy.GoldenRatio:
        return from_sympy(x.expand(func=True))
    if type(x) in _OPERATIONS:
        return _OPERATIONS[type(x)](*(from_sympy(argument, values) for argument in x.args))
    if values:
        return from_sympy(x.xreplace({symbol: tree_of(v) for symbol, v in values.items()}))
    if x.is_Symbol or x.has(*_NOT_REAL) or (isinstance(x, sympy.CRootOf) and not x.is_real):
        raise NumberError(f"{brief(x)} is not an exact, finite, real number")
    if not x.free_symbols and not ball(x, 1024).is_finite():
        raise NumberError(f"{brief(x)} is not shown to be a finite real number")
    return absorb(x)


def _logarithm(x: Scalar, base: Scalar | None = None) -> Scalar:
    return functions.log(x) if base is None else functions.log(x) * reciprocal(functions.log(base))


_OPERATIONS: dict[type, Callable[..., Scalar]] = {
    sympy.Add: lambda *terms: total(terms),
    sympy.Mul: lambda *factors: math.prod(factors, start=ONE),
    sympy.Pow: functions.power,
    sympy.exp: functions.exp,
    sympy.log: _logarithm,
    sympy.Abs: functions.magnitude,
    sympy.Max: lambda *values: functions.maximum(values),
    sympy.Min: lambda *values: functions.minimum(values),
}


def _from_float(x: sympy.Float) -> Scalar:
    report_escape(f"the SymPy Float {x}")
    as_double = float(x)
    # A Float of another precision, or beyond a double's range, means the digits that it prints.
    if x == sympy.Float(as_double):
        return from_float(as_double)
    return parse(str(x), sympy.Symbol)
