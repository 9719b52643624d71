"""A polynomial is put together without SymPy's help, and must come out as SymPy would have it."""

from random import Random

import pytest
import sympy

import exactrl as rl

SYMBOLS = [rl.gamma, rl.parameter("p", "[0, 1]"), *sympy.symbols("z a"), sympy.Dummy("d")]


@pytest.mark.parametrize("seed", range(20))
def test_a_polynomial_has_the_structure_that_sympy_gives_it(seed):
    random = Random(seed)

    def term():
        powers = (x ** random.choice([0, 0, 1, 2, 11]) for x in SYMBOLS)
        return sympy.Mul(sympy.Rational(random.randint(-3, 3), random.randint(1, 2)), *powers)

    polynomial = sympy.Add(*(term() for _ in range(seed + 1)), seed % 3)
    [(atom, _)] = rl.dirac(polynomial).items()

    assert sympy.srepr(atom, order="none") == sympy.srepr(polynomial, order="none")
    assert atom == polynomial


def evaluated_by_sympy(x):
    return x.func(*map(evaluated_by_sympy, x.args)) if x.args else x


@pytest.mark.parametrize("seed", range(40))
def test_a_factored_quotient_has_the_structure_that_sympy_gives_it(seed):
    random = Random(seed)

    def factor():
        x, y = random.choices(SYMBOLS, k=2)
        base = random.choice([x, 1 - x, 2 * x - y, x * y + 3, x**2 - y / 2, x**45, x**45 - 1])
        return base ** random.choice([-2, -1, 1, 1, 2])

    given = sympy.Mul(sympy.Rational(random.choice([-3, -1, 1, 2]), random.randint(1, 2)))
    given = sympy.Mul(given, *(factor() for _ in range(1 + seed % 4)))
    result = rl.number(given)
    point = dict(zip(SYMBOLS, map(sympy.Rational, ["1/3", "2/7", 5, -11, 13]), strict=True))

    assert result == evaluated_by_sympy(result)
    assert result.xreplace(point) == given.xreplace(point)
