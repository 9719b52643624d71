"""Powers and rounding keep their sign and their value, or are refused."""

from fractions import Fraction
from random import Random

import pytest
import sympy

import exactrl as rl
from exactrl.numbers import Exact, read_number


def test_an_odd_power_under_a_symbolic_exponent_may_be_negative():
    x, q = sympy.symbols("x q", real=True)

    with pytest.raises(rl.Undecided):
        rl.sign((x**3) ** q + sympy.Rational(1, 2))


def test_a_base_that_is_never_positive_has_no_symbolic_power():
    with pytest.raises(rl.NumberError, match="negative"):
        rl.number("(-gamma)^k")


def test_an_exponent_with_a_huge_denominator_is_refused_with_advice():
    with pytest.raises(rl.LimitExceeded, match="simpler fraction"):
        rl.wasserstein(3.141592653589793)(rl.dirac(0), rl.dirac(2))


@pytest.mark.parametrize("digits", [0, 1, -1])
def test_rounding_agrees_with_fractions(digits):
    for x in (Fraction(n, 20) for n in range(-310, 310)):
        assert round(Exact(read_number(x)), digits) == round(x, digits)


def test_a_float_function_in_a_callback_is_refused():
    with pytest.raises(rl.NumberError, match="would round"):
        rl.dirac(2).pushforward(lambda z: float(z) ** 0.5)


@pytest.mark.parametrize("seed", range(30))
def test_a_sum_of_roots_and_exponentials_has_the_form_that_sympy_gives_it(seed):
    random = Random(seed)

    def fraction():
        above, below = (random.choice([1, 2, 12, 45, 1728, 40009, 40009**2]) for _ in range(2))
        return sympy.Rational(above * random.randint(1, 99), below)

    terms = [
        (random.randint(-2, 2), random.choice(["sqrt", "sqrt", "exp"]), fraction())
        for _ in range(1 + seed % 7 * seed // 4)
    ]
    terms = [(c, name, x if name == "sqrt" else x % 3) for c, name, x in terms]
    text = " + ".join(f"({c}/3) * {name}({x})" for c, name, x in terms)

    assert rl.number(text) == sum(c * getattr(sympy, name)(x) / 3 for c, name, x in terms)
