"""Powers, exponentials and logarithms of the library's numbers."""

import math

import sympy
from flint import fmpq

from exactrl.errors import DivisionByZero, LimitExceeded, NumberError
from exactrl.numbers.algebra.extrema import magnitude
from exactrl.numbers.algebra.forms import expression_of, show, tree_of
from exactrl.numbers.algebra.formula import (
    NOUGHT,
    ONE,
    Formula,
    Scalar,
    absorb,
    denominator_of,
    generator,
    inverse_of_nonzero,
    reciprocal,
)
from exactrl.numbers.algebra.roles import keeping_roles
from exactrl.numbers.algebra.trees import rational
from exactrl.numbers.algebra.whole_parts import require_moderate
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
)
from exactrl.numbers.signs.constants import rational_root
from exactrl.numbers.signs.deciding import (
    certainly,
    holds,
    implied,
    is_constant,
    permitted,
    vanishes,
)
from exactrl.numbers.signs.observers import (
    trusts_symbols,
)
from exactrl.size_limits import require_within

_HIGHEST_ROOT = 10_000


def power(base: Scalar, exponent: Scalar) -> Scalar:
    """Return base^exponent. Unless the exponent is whole, the base must not be negative."""
    if isinstance(exponent, Formula):
        return _general_power(base, exponent)
    count, index = int(exponent.p), int(exponent.q)
    if count == index:
        return base
    if isinstance(base, fmpq):
        bits = base.height_bits()
        if bits <= 1 and abs(count) > 2:  # Of a power of 0, 1 or -1, only the parity counts.
            count = (2 - count % 2) * (1 if count > 0 else -1)
        require_within("digits", bits * abs(count) // index * 3 // 10, "a power")
    if index == 1:
        return base**count if count >= 0 else reciprocal(base) ** -count
    _require_real_power(base, exponent)
    if index > _HIGHEST_ROOT:
        raise LimitExceeded(
            f"the exponent {show(exponent)} has a denominator above {_HIGHEST_ROOT:,}. "
            "Give a simpler fraction, or an exact constant such as sympy.pi."
        )
    root = _root(base, index)
    if isinstance(base, fmpq) and count > index:
        return root ** (count % index) * base ** (count // index)
    return root**count if count >= 0 else reciprocal(root) ** -count


def _require_real_power(base: Scalar, exponent: Scalar) -> None:
    if not permitted(base, NONNEGATIVE):
        raise NumberError(f"{show(base)} is negative, so it has no real power {show(exponent)}")


def _root(x: Scalar, index: int) -> Scalar:
    if vanishes(x):
        return NOUGHT
    if isinstance(x, fmpq):
        return rational_root(x, index) or _radical(x, index)
    if is_constant(x):
        return _radical(x, index)
    # Factors of known sign leave the root, so that sqrt((1 - gamma)^2) is 1 - gamma.
    outside: Scalar = ONE
    inside: Scalar = x
    for factor, count in x.factors():
        if isinstance(factor, fmpq):
            continue
        # A solver is worth asking only about a factor that would shed its root.
        is_known = implied if abs(count) >= index else certainly
        if is_known(factor, NONPOSITIVE):
            factor = -factor
        # Where a removed factor is zero, the rest could be negative.
        rest = inside * _inverse_power(factor, count)
        is_even_power = count % 2 == count % index == 0
        if (is_even_power or is_known(factor, NONNEGATIVE)) and is_known(rest, NONNEGATIVE):
            size = magnitude(factor) if is_even_power else factor
            outside *= _inverse_power(_radical(size, index), -count)
            inside = rest
    return outside * (_root(inside, index) if is_constant(inside) else _radical(inside, index))


def _inverse_power(x: Scalar, count: int) -> Scalar:
    return inverse_of_nonzero(x) ** count if count > 0 else x**-count


@keeping_roles
def _radical(x: Scalar, index: int) -> Scalar:
    return generator(sympy.Pow(tree_of(x), rational(fmpq(1, index)), evaluate=False))


@keeping_roles
def _general_power(base: Scalar, exponent: Formula) -> Scalar:
    if is_constant(base) and base < 0 and _may_be_whole(exponent):
        return absorb(sympy.Pow(expression_of(base), exponent.expression))
    _require_real_power(base, exponent)
    # A proof must meet 0 to a negative power, though the power may cancel before it is compared.
    is_at_risk = not trusts_symbols() and not certainly(exponent, NONNEGATIVE)
    if vanishes(base) or (is_at_risk and not base):
        if holds(exponent, NEGATIVE):
            raise DivisionByZero(f"0 has no power {show(exponent)}")
        return ONE if holds(exponent, ZERO) else NOUGHT
    if is_constant(base) and is_constant(exponent):
        return exp(exponent * log(base))
    if isinstance(base, Formula) and (parts := _as_powers(base)):
        return math.prod((power(b, e * exponent) for b, e in parts), start=ONE)
    return absorb(sympy.Pow(expression_of(base), exponent.expression))


def _may_be_whole(x: Formula) -> bool:
    """As in (-1)^k, symbols are trusted to be whole where they have to be."""
    is_polynomial = x.trimmed.ring.only_symbols and x.denominator.is_one()
    is_trusted = trusts_symbols() or all(symbol.is_integer for symbol in x.symbols)
    return is_polynomial and is_trusted and all(c.q == 1 for c in x.numerator.coeffs())


def _as_powers(x: Formula) -> list[tuple[Scalar, Scalar]]:
    """Return the bases and exponents of a positive multiple of a product of symbolic powers."""
    x = x.trimmed
    if len(x.numerator) + len(x.denominator) > 2 or x.numerator.leading_coefficient() < 0:
        return []
    if not all(g.is_Pow and g.exp.free_symbols for g in x.ring.generators):
        return []
    counts = zip(x.ring.generators, x.numerator.degrees(), x.denominator.degrees(), strict=True)
    parts = [(absorb(g.base), absorb(g.exp) * int(up - down)) for g, up, down in counts]
    if any(certainly(base, NEGATIVE) for base, _ in parts):
        return []
    return [(x.numerator.leading_coefficient(), ONE), *parts]


@keeping_roles
def exp(x: Scalar) -> Scalar:
    if isinstance(x, fmpq):
        return generator(sympy.exp(tree_of(x), evaluate=False)) if x else ONE
    if is_constant(x):
        require_moderate(x, "the argument of exp")
    return absorb(sympy.exp(x.expression))


@keeping_roles
def log(x: Scalar) -> Scalar:
    if not permitted(x, POSITIVE):
        raise NumberError(f"{show(x)} is not positive, so it has no real logarithm")
    if isinstance(x, fmpq):
        return absorb(sympy.log(tree_of(x)))
    # SymPy's own logarithm would ask SymPy for the sign of the argument.
    if isinstance(x.tree, sympy.exp):
        return absorb(x.tree.args[0])
    return generator(sympy.log(x.tree, evaluate=False))


def is_real_everywhere(x: Scalar) -> bool:
    """Return whether x is shown to be a real number for all values of its symbols."""
    if not isinstance(x, Formula) or is_constant(x):
        return True
    generators = x.trimmed.ring.generators
    return all(map(_is_real_generator, generators)) and certainly(denominator_of(x), NONZERO)


def _is_real_generator(g: sympy.Expr) -> bool:
    if g.is_Symbol or not g.free_symbols:
        return True
    if not isinstance(g, sympy.Pow | sympy.exp | sympy.log | sympy.Abs | sympy.Max):
        return False
    arguments = [absorb(argument) for argument in g.args]
    if not all(map(is_real_everywhere, arguments)):
        return False
    if g.is_Pow and certainly(arguments[1], NONNEGATIVE):
        return certainly(arguments[0], NONNEGATIVE)
    return not isinstance(g, sympy.Pow | sympy.log) or certainly(arguments[0], POSITIVE)
