"""Formulas, against the same steps on fractions at a point."""

import operator
from fractions import Fraction
from random import Random

import pytest
import sympy
from flint import fmpq

from exactrl.numbers import Formula, read_number, replaced, total

X, Y = sympy.symbols("x y", positive=True)
Z = sympy.Symbol("z")
POINT = {X: fmpq(121, 49), Y: fmpq(1013, 307), Z: fmpq(-211, 101)}
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]


def fraction(x):
    return Fraction(int(x.p), int(x.q))


@pytest.mark.parametrize("seed", range(40))
def test_arithmetic_keeps_the_value_and_lowest_terms(seed):
    random = Random(seed)
    start = [X, Y, Z, 2, 1 - X, X * Y - 3, 1 / (1 - X), sympy.sqrt(X) if seed % 2 else -Z / 3]
    known = [(x, fraction(replaced(x, POINT))) for x in map(read_number, start)]
    for _ in range(14):
        (a, at_a), (b, at_b) = random.choices(known, k=2)
        operate = random.choice(OPERATIONS if at_b else OPERATIONS[:3])
        x, expected = operate(a, b), operate(at_a, at_b)
        known.append((x, expected))

        assert fraction(replaced(x, POINT)) == expected
        if isinstance(x, Formula):
            assert x.numerator.gcd(x.denominator).is_one()
            assert x.denominator.leading_coefficient() == 1
            assert x.symbols


def test_terms_keep_their_symbols_between_large_rings():
    symbols = sympy.symbols("s:30")
    values = [read_number(s) for s in symbols]
    evens, thirds = total(values[::2]), total(values[::3])
    # Each of these is one term, in a ring of many generators.
    first = evens + 5 * values[4] ** 2 * values[28] - evens
    second = thirds + values[27] - thirds

    assert (first * second).expression == 5 * symbols[4] ** 2 * symbols[27] * symbols[28]
