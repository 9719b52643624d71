"""The sign of a constant: intervals tell it from zero, and algebra shows it to be zero."""

import math

import sympy
from flint import fmpq

from exactrl.errors import Undecided
from exactrl.numbers.algebra.trees import evaluated
from exactrl.numbers.outputs.display import brief
from exactrl.numbers.signs.balls import ball, integer_polynomial

_MOST_BITS = 2**16
_MOST_SEPARATION_BITS = 2**20
_MOST_RADICAL_TERMS = 10_000

# (c, r, n) stands for c * r^(1/n), with r > 0.
Radical = tuple[fmpq, fmpq, int]


def constant_sign(x: sympy.Expr) -> int:
    """Return -1, 0 or 1, or raise `Undecided`. SymPy's own comparisons are never consulted."""
    if found := _sign_at(x, 64) or _sign_at(x, 512):
        return found
    if _is_zero(x):
        return 0
    bits = 2048
    while bits <= _MOST_BITS:
        if found := _sign_at(x, bits):
            return found
        bits *= 2
    raise Undecided(
        f"cannot decide the sign of {brief(x)}: it is not shown to be zero, "
        f"and {_MOST_BITS:,} bits do not tell it from zero"
    )


def rational_root(x: fmpq, index: int) -> fmpq | None:
    """Return the `index`-th root of x > 0 if it is rational."""
    if index > x.height_bits():
        return x if x == 1 else None
    root = fmpq(x.p.root(index), x.q.root(index))
    return root if root**index == x else None


def _sign_at(x: sympy.Expr, bits: int) -> int | None:
    interval = ball(x, bits)
    return 1 if interval > 0 else -1 if interval < 0 else None


def _is_zero(x: sympy.Expr) -> bool:
    """Return True if x is shown to be zero. False shows nothing."""
    radicals = _as_radicals(x)
    if radicals is not None:
        return _radicals_cancel(radicals)
    if _powers_agree(x) or _is_below_separation(x):
        return True
    return not _sign_at(x, 8192) and _expands_to_zero(x)  # Factoring costs more than the ball.


def _as_radicals(x: sympy.Expr) -> list[Radical] | None:
    """Multiply x out into a sum of roots of rationals, if it is one."""
    if x.is_Rational:
        return [(fmpq(x.p, x.q), fmpq(1), 1)]
    if x.is_Pow and x.base.is_Rational and x.exp.is_Rational and x.base.p > 0:
        return [(fmpq(1), fmpq(x.base.p, x.base.q) ** x.exp.p, x.exp.q)]
    if x.is_Pow and x.exp.is_Integer and 0 < x.exp.p <= 64:
        operands = [x.base] * x.exp.p
    elif x.is_Add or x.is_Mul:
        operands = list(x.args)
    else:
        return None
    result: list[Radical] = [] if x.is_Add else [(fmpq(1), fmpq(1), 1)]
    for operand in operands:
        terms = _as_radicals(operand)
        if terms is None or (not x.is_Add and len(terms) * len(result) > _MOST_RADICAL_TERMS):
            return None
        result = result + terms if x.is_Add else [_product(a, b) for a in result for b in terms]
    return result


def _product(a: Radical, b: Radical) -> Radical:
    index = math.lcm(a[2], b[2])
    return a[0] * b[0], a[1] ** (index // a[2]) * b[1] ** (index // b[2]), index


def _radicals_cancel(radicals: list[Radical]) -> bool:
    # Real radicals with no rational ratio are linearly independent (Besicovitch, Mordell).
    classes: list[Radical] = []
    for radical in radicals:
        for place, (coefficient, radicand, index) in enumerate(classes):
            weight, ratio, ratio_index = _product(radical, (fmpq(1), 1 / radicand, index))
            if (factor := rational_root(ratio, ratio_index)) is not None:
                classes[place] = (coefficient + weight * factor, radicand, index)
                break
        else:
            classes.append(radical)
    return not any(coefficient for coefficient, _, _ in classes)


def _powers_agree(x: sympy.Expr) -> bool:
    """Compare two products of roots by raising both to a power that removes the roots."""
    if not x.is_Add or len(x.args) != 2:
        return False
    sides = [[f.as_base_exp() for f in sympy.Mul.make_args(term)] for term in x.args]
    exponents = [exponent for side in sides for _, exponent in side]
    index = math.lcm(*(exponent.q for exponent in exponents if exponent.is_Rational))
    if not 1 < index <= 64 or {_sign_at(term, 512) for term in x.args} != {-1, 1}:
        return False
    left, right = (
        [sympy.Pow(base, exponent * index, evaluate=False) for base, exponent in side]
        for side in sides
    )
    # The terms have opposite signs, and an even power forgets that.
    right.append(sympy.Integer(1 if index % 2 else -1))
    powers = (sympy.Mul(*side, evaluate=False) for side in (left, right))
    return _is_zero(sympy.Add(*powers, evaluate=False))


def _is_below_separation(x: sympy.Expr) -> bool:
    """An algebraic number that is nearer to zero than any other of its kind can be is zero.

    Write x = U/L with algebraic integers U and L whose conjugates are at most u and l in size,
    in a field of degree at most D. If U is not zero, the product of its conjugates is at
    least 1, so |x| >= 1/(l u^(D-1)). (Burnikel, Funke, Mehlhorn, Schirra and Schmitt, 2001.)
    """
    degrees: dict[object, int] = {}
    heights = _heights(x, degrees)
    if heights is None:
        return False
    bits = heights[1] + heights[0] * (math.prod(degrees.values()) - 1)
    if bits > _MOST_SEPARATION_BITS:
        return False
    interval = ball(x, bits + 2 * sum(heights) + 64)
    return bool(interval.abs_upper() * (1 << bits) < 1)


def _heights(x: sympy.Expr, degrees: dict[object, int]) -> tuple[int, int] | None:
    """Return upper bounds on log2 u and log2 l, and note the degree of each root met."""
    if x.is_Rational:
        return x.p.bit_length(), x.q.bit_length()
    if isinstance(x, sympy.CRootOf):
        # The leading coefficient times a root is an algebraic integer; Cauchy bounds it.
        polynomial = integer_polynomial(x.poly)
        degrees[x] = polynomial.degree()
        return polynomial.height_bits() + 1, polynomial.height_bits()
    if x.is_Pow and x.exp.is_Rational:
        base = _heights(x.base, degrees)
        if base is None:
            return None
        index, count = x.exp.q, abs(x.exp.p)
        degrees[x.base, index] = index
        upper, lower = -(-(base[0] + base[1] * (index - 1)) // index) * count, base[1] * count
        return (upper, lower) if x.exp.p > 0 else (lower, upper)
    if not (x.is_Add or x.is_Mul):
        return None
    parts = [part for operand in x.args if (part := _heights(operand, degrees))]
    if len(parts) < len(x.args):
        return None
    lower = sum(part[1] for part in parts)
    if x.is_Mul:
        return sum(part[0] for part in parts), lower
    return lower + max(up - low for up, low in parts) + len(parts).bit_length(), lower


def _expands_to_zero(x: sympy.Expr) -> bool:
    """Use the laws of exp and log, with each logarithm of a small rational split by primes."""

    def split(logarithm: sympy.Expr) -> sympy.Expr:
        primes = sympy.factorrat(logarithm.args[0], limit=2**15)
        return sympy.Add(*(count * sympy.log(prime) for prime, count in primes.items()))

    def is_splittable(node: sympy.Expr) -> bool:
        return isinstance(node, sympy.log) and node.args[0].is_Rational

    return bool(sympy.expand(sympy.expand(evaluated(x)).replace(is_splittable, split)) == 0)
