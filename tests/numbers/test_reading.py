"""Every kind of number has one way in, and floats mean what their author meant."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

import exactrl as rl
from tests.support.results import agrees, fraction, law_of, mp, refused
from tests.support.strategies import numbers


@pytest.mark.parametrize(
    ("given_number", "expected"),
    [
        (2**200, 2**200),
        (True, 1),
        (np.True_, 1),
        (np.int8(-128), -128),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (np.array(0.25), "1/4"),
        (Decimal("-0.10"), "-1/10"),
        (Decimal("1E+30"), 10**30),
        (Decimal("0.3333333333333333"), "0.3333333333333333"),
        (sympy.Float(0.1), "1/10"),
        (sympy.Float("0.1234567890123456789012345", 25), "0.1234567890123456789012345"),
        (0.9, "9/10"),
        (-0.0, 0),
        (0.1 + 0.2, "3/10"),
        (0.33333333333333337, "1/3"),
        (0.09999999999999998, "1/10"),
        (0.333, "333/1000"),
        (1e23, 10**23),
        (1e-9, "1e-9"),
        (5e-324, "5e-324"),
        (1.7976931348623157e308, "1.7976931348623157e308"),
        (math.pi, "3.141592653589793"),
        (1 - 1e-12, "0.999999999999"),
        (123456789012.5, "123456789012.5"),
        (np.float32(0.9), "9/10"),
        (np.float32(1) / np.float32(3), "1/3"),
        (np.float32(0.9999), "9999/10000"),
        (np.float16(0.1), "1/10"),
        (np.longdouble(1) / 3, "1/3"),
    ],
    ids=lambda x: str(x)[:24],
)
def test_each_kind_of_number_is_read_exactly(given_number, expected):
    assert fraction(rl.number(given_number)) == Fraction(expected)


@given(numbers)
def test_a_fraction_is_the_same_in_every_spelling(x):
    for spelling in (x, str(x), sympy.Rational(x), f"({x.numerator}) / {x.denominator}"):
        assert fraction(rl.number(spelling)) == x


def test_a_fraction_of_numpy_integers_does_not_overflow():
    assert rl.dirac(Fraction(np.int64(2))).moment(70) == 2**70


def test_a_float_is_not_confused_with_the_integer_that_equals_it():
    assert len(rl.empirical([1e23, int(1e23)])) == 2


@given(st.fractions(-10, 10, max_denominator=10**6).filter(bool), st.integers(-3, 3))
def test_a_float_near_a_simple_fraction_is_that_fraction(x, ulps):
    assert fraction(rl.number(float(x) + ulps * math.ulp(float(x)))) == x


@given(st.fractions(-1, 1, max_denominator=100))
@example(Fraction(26, 27))  # It prints as 0.962963.
def test_a_float32_of_a_simple_fraction_is_that_fraction(x):
    assert fraction(rl.number(np.float32(float(x)))) == x


@pytest.mark.parametrize(("ulps", "is_third"), [(7, True), (-7, True), (9, False), (-9, False)])
def test_a_simple_fraction_reaches_8_units_in_the_last_place(ulps, is_third):
    x = 1 / 3 + ulps * math.ulp(1 / 3)

    assert fraction(rl.number(x)) == (Fraction(1, 3) if is_third else Fraction(repr(x)))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_a_nearby_simple_fraction_or_its_printed_decimal(x):
    read = fraction(rl.number(x))
    is_near = abs(read - Fraction(x)) <= 8 * Fraction(math.ulp(x))

    assert read == Fraction(repr(x)) or (is_near and read.denominator <= 10**6)
    assert fraction(rl.number(-x)) == -read


def test_float_thirds_are_thirds():
    thirds = [0.33333333333333337, 0.3333333333333333, 0.33333333333333337]

    assert rl.Distribution(enumerate(thirds)) == rl.empirical(range(3))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(seed=st.integers(0, 999), size=st.sampled_from([2, 5, 100]))
def test_float_probabilities_that_miss_1_by_rounding_are_rescaled(dtype, seed, size):
    weights = np.random.default_rng(seed).random(size).astype(dtype)
    weights /= weights.sum()
    law = law_of(rl.Distribution(enumerate(weights)))

    assert sum(law.values()) == 1
    assert np.allclose(list(map(float, law.values())), weights, 32 * np.finfo(dtype).eps, 0)


@pytest.mark.parametrize(
    "weights",
    [[0.5, 0.5 - 1e-12], np.float32([0.5, 0.4999]), ["0.5", "0.49999999999999999"]],
    ids=["float64", "float32", "text"],
)
def test_a_miss_that_rounding_does_not_explain_is_refused(weights):
    with refused("short of 1"):
        rl.Distribution(enumerate(weights))


@pytest.mark.parametrize("infinity", [math.inf, np.float32("inf"), sympy.oo, "oo", "∞", "inf"])
def test_infinity_is_a_number_but_not_an_atom(infinity):
    assert rl.number(infinity) == sympy.oo
    with refused("atom"):
        rl.dirac(infinity)


@pytest.mark.parametrize(
    "value",
    [
        math.nan,
        np.float32("nan"),
        Decimal("NaN"),
        Decimal("sNaN"),
        sympy.nan,
        sympy.zoo,
        sympy.I,
        sympy.sqrt(-2),
        sympy.Symbol("z", imaginary=True),
        sympy.CRootOf("x**3 - 2", 1),
        1j,
        None,
        b"1",
        [1],
    ],
    ids=repr,
)
def test_what_is_not_a_real_number_is_refused(value):
    with refused("atom", kind=rl.NumberError):
        rl.dirac(value)


@pytest.mark.parametrize("span", ["[1, 0]", "(0, 0]", "0, 1", "[0; 1]", "[0, x]", (0, 1)], ids=str)
def test_a_parameter_needs_an_interval_with_a_point_in_it(span):
    with refused("range of p", str(span)):
        rl.parameter("p", span)


def test_the_root_of_a_product_of_two_close_numbers_is_returned():
    # SymPy 1.14 splits it by Fermat's method, and raises because the halves are not prime.
    n = 2363071992506517105847317213088142677

    assert agrees(rl.sqrt(n), mp.sqrt(n))


def test_roots_and_logarithms_must_be_real():
    with refused("-2", "negative"):
        rl.sqrt(-2)
    with refused("0", "logarithm"):
        rl.log(0)
