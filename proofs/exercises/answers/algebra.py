"""Deciding the sign of a formula. Algebra shows that it holds; a point, that it does not."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NONPOSITIVE,
    NOUGHT,
    ONE,
    ZERO,
    Formula,
    Scalar,
    Signs,
    ball,
    by_cases,
    certainly,
    expression_of,
    generator,
    holds,
    is_seen_nonzero,
    log,
    power,
    publish,
    read_number,
    reciprocal,
    replaced,
    total,
)
from proofs.exercises.answers.symbols import Point, Symbols

_BITS = 1024
_HIGHEST_DEGREE = 24
_LARGEST_TRIAL_DIVISOR = 1_000


def evidently(x: Scalar, signs: Signs) -> bool:
    """Return whether the ranges, and the laws of powers and logarithms, show one of these signs."""
    if certainly(x, signs):
        return True
    if not isinstance(x, Formula) or x.trimmed.ring.only_symbols or not x.symbols:
        return False
    if signs == ZERO and is_seen_nonzero(x):
        return False
    with suppress(rl.ExactRLError):
        return certainly(_Powers().split(x.expression), signs)
    return False


def equal(a: Scalar | float, b: Scalar | float) -> bool:
    """Return whether two numbers are evidently equal. False does not show that they differ."""
    if isinstance(a, float) or isinstance(b, float):
        return isinstance(a, float) and isinstance(b, float) and a == b
    return evidently(a - b, ZERO)


def failures(x: Scalar, signs: Signs, symbols: Symbols, *beside: Scalar) -> Iterator[Point]:
    """Yield sample points at which x has none of these signs. They cover `beside` too."""
    for point in symbols.points(x, *beside):
        with suppress(rl.ExactRLError, OverflowError):
            # To show that a constant is zero can take minutes, and would refute nothing.
            value = replaced(x, point)
            is_clear = not isinstance(value, Formula) or not ball(value.tree, _BITS).contains(0)
            if is_clear and not holds(value, signs):
                yield point


def holes(x: Scalar, symbols: Symbols, *beside: Scalar) -> Iterator[Point]:
    """Yield sample points at which x takes a logarithm or a root of a negative number."""
    if isinstance(x, Formula) and x.symbols:
        for y in x.tree.atoms(sympy.log, sympy.Pow):
            if y.args[0].free_symbols and not (y.is_Pow and y.exp.is_integer):
                inside = read_number(y.args[0])
                if not certainly(inside, NONNEGATIVE):
                    yield from failures(inside, NONNEGATIVE, symbols, x, *beside)


def always(x: Scalar, signs: Signs, symbols: Symbols) -> bool:
    """Return whether x has one of these signs throughout the ranges, or raise `Undecided`."""
    if evidently(x, signs):
        return True
    if next(failures(x, signs, symbols), None) is not None:
        return False
    if _degree(x) > _HIGHEST_DEGREE:
        raise rl.Undecided("its degree is too high to work through the cases")

    def truth() -> Any:
        """1 in each case that holds or that the question rules out, and 0 in the others."""
        is_met = not holds(symbols.slack, NONNEGATIVE) or holds(replaced(x, {}), signs)
        return publish(ONE if is_met else NOUGHT)

    return bool(by_cases(truth)() == 1)


def _degree(x: Scalar) -> int:
    """Bound the degree that a solver would meet. At high ones, z3 overruns its time limit."""
    if not isinstance(x, Formula):
        return 0
    roots = [y.exp.q for y in x.tree.atoms(sympy.Pow) if y.exp.is_Rational and y.free_symbols]
    return int(x.numerator.total_degree() + x.denominator.total_degree()) * math.prod(roots)


def is_lower_power(x: Scalar, y: Scalar) -> bool:
    """Return whether x and y are b^m and b^n with 0 ≤ b ≤ 1 and m ≤ n, so that x ≥ y."""
    (base, m), (other, n) = (expression_of(z).as_base_exp() for z in (x, y))
    b = read_number(base)
    is_small = base == other and certainly(b, NONNEGATIVE) and certainly(1 - b, NONNEGATIVE)
    return is_small and certainly(read_number(n - m), NONNEGATIVE)


class _Powers:
    """Writes each power as a product of simplest ones, and gives each of those a symbol.

    An identity in the new symbols holds whatever they stand for, wherever no base is zero.
    Likewise, each logarithm becomes a sum of simplest ones.
    """

    def __init__(self) -> None:
        self._symbols: dict[tuple[sympy.Expr, sympy.Expr], Scalar] = {}

    def split(self, x: sympy.Expr) -> Scalar:
        if x.is_Add:
            return total([self.split(term) for term in x.args])
        if x.is_Mul:
            return math.prod(map(self.split, x.args), start=ONE)
        if x.is_Pow and x.exp.is_Integer:
            return power(self.split(x.base), read_number(x.exp))
        if x.is_Pow or isinstance(x, sympy.exp):
            return self._power(*x.as_base_exp())
        if isinstance(x, sympy.log):
            # Where it exists, it is the logarithm of the size of its argument.
            factors = _factors(x.args[0])
            return total([self.split(count) * log(read_number(base)) for base, count in factors])
        return read_number(x)

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Scalar:
        if not certainly(read_number(base), NONNEGATIVE):
            return read_number(sympy.Pow(base, exponent))
        # The base is its own size, which is the product of the sizes of its factors.
        return math.prod(
            (
                self._simplest(root, term)
                for root, count in _factors(base)
                for term in sympy.Add.make_args(sympy.expand(count * exponent))
            ),
            start=ONE,
        )

    def _simplest(self, base: sympy.Expr, exponent: sympy.Expr) -> Scalar:
        if base is sympy.E:
            logs = [x for x in sympy.Mul.make_args(exponent) if isinstance(x, sympy.log)]
            if len(logs) == 1:
                return self._power(logs[0].args[0], exponent / logs[0])
        multiple, rest = exponent.as_coeff_Mul()
        if rest == 1:
            return power(read_number(base), read_number(multiple))
        if (base, rest) not in self._symbols:
            name = f"power {len(self._symbols)}"
            self._symbols[base, rest] = generator(rl.parameter(name, "(0,oo)"))
        whole = power(self._symbols[base, rest], read_number(abs(multiple)))
        return whole if multiple > 0 else reciprocal(whole)


def _factors(x: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Yield bases that are not negative, and their exponents, whose product is |x|."""
    for factor in sympy.Mul.make_args(read_number(x).factored if x.free_symbols else x):  # type: ignore[union-attr]
        base, count = (factor, sympy.S.One) if factor.is_Rational else factor.as_base_exp()
        if base.is_Rational:
            primes = sympy.factorrat(abs(base), limit=_LARGEST_TRIAL_DIVISOR)
            yield from ((sympy.Integer(p), n * count) for p, n in primes.items())
        elif isinstance(base, sympy.Abs):
            yield from ((root, n * count) for root, n in _factors(base.args[0]))
        elif base.is_Add and (parts := base.primitive())[0] != 1:
            # SymPy has multiplied a number into the sum.
            yield from ((root, n * count) for part in parts for root, n in _factors(part))
        elif certainly(value := read_number(base), NONNEGATIVE):
            yield base, count
        else:
            yield (-base if certainly(value, NONPOSITIVE) else sympy.Abs(base)), count
