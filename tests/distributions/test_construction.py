"""Making distributions, and making new ones from them."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import blend, collected, image
from tests.support.results import law_of
from tests.support.strategies import (
    BRIMFUL,
    laws,
    long_laws,
    numbers,
    probabilities,
    short_laws,
    small,
)

HALF = Fraction(1, 2)


@given(st.lists(small, min_size=1, max_size=8), st.data())
def test_equal_atoms_merge_and_impossible_ones_go(atoms, data):
    pairs = [*zip(atoms, data.draw(probabilities(len(atoms))), strict=True), (Fraction(99), 0)]
    law = rl.Distribution(pairs)

    assert law_of(law) == collected(pairs)
    assert len(law) == len(set(atoms))


def test_atoms_merge_however_they_are_written():
    halves = ["1/2", 0.5, HALF, "sqrt(1/4)"]
    roots = ["sqrt(2) + sqrt(3)", "sqrt(5 + 2 sqrt(6))"]

    assert rl.empirical(halves).items() == [(HALF, 1)]
    assert len(rl.empirical(roots)) == 1


def test_irrational_atoms_are_listed_in_increasing_order():
    law = rl.empirical(["pi", "sqrt(2)", 3, "3/2", "exp(1)"])

    assert [x for x, _ in law.items()] == [sympy.sqrt(2), Fraction(3, 2), sympy.E, 3, sympy.pi]


@given(st.lists(numbers, min_size=1, max_size=8))
def test_an_empirical_law_counts_its_samples(samples):
    expected = {x: Fraction(samples.count(x), len(samples)) for x in samples}

    assert law_of(rl.empirical(iter(samples))) == expected


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_samples_at_the_ends_of_an_integer_type_do_not_wrap(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    law = rl.empirical(np.array([high, low], dtype))

    assert law_of(-law) == {-low: HALF, -high: HALF}
    assert law.variance() == Fraction(high - low, 2) ** 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_samples_are_read_at_their_own_precision(dtype):
    law = rl.empirical(np.array([0.1, 1 / 3], dtype))

    assert law_of(law) == {Fraction(1, 10): HALF, Fraction(1, 3): HALF}


@given(laws, numbers, numbers)
@example({Fraction(0): HALF, Fraction(1): HALF}, Fraction(3), Fraction(0))
def test_arithmetic_with_a_number_moves_each_atom(law, shift, scale):
    z = rl.Distribution(law)

    assert law_of(shift + scale * z) == image(law, lambda x: shift + scale * x)
    assert law_of(shift - z) == image(law, lambda x: shift - x)
    if scale:
        assert law_of((z - shift) / scale) == image(law, lambda x: (x - shift) / scale)


@pytest.mark.parametrize("two", [2, 2.0, "2", np.int64(2), np.float32(2), sympy.Integer(2)])
def test_any_kind_of_number_may_stand_on_either_side(two):
    coin = rl.empirical([0, 1])

    assert two * coin == coin * two == rl.empirical([0, 2])
    assert two + coin == coin + two == rl.empirical([2, 3])
    assert two - coin == -(coin - two) == rl.empirical([1, 2])


@given(laws, st.sampled_from([abs, lambda x: x * x - x, lambda x: max(x, 0), lambda x: x // 2]))
def test_a_pushforward_is_the_law_of_the_image(law, function):
    assert law_of(rl.Distribution(law).pushforward(function)) == image(law, function)


@given(st.lists(laws, min_size=1, max_size=3), st.data())
def test_a_mixture_adds_the_weighted_masses(parts, data):
    weighted = list(zip(data.draw(probabilities(len(parts))), parts, strict=True))
    mixed = rl.mixture([(weight, rl.Distribution(law)) for weight, law in weighted])

    assert law_of(mixed) == blend(weighted)


def test_a_number_in_a_mixture_is_a_point_mass():
    assert rl.mixture([("1/2", 3), (0, 4), ("1/2", rl.dirac(5))]) == rl.empirical([3, 5])


@settings(max_examples=40)
@given(short_laws | long_laws(70, 100), short_laws)
@example(BRIMFUL, BRIMFUL)
def test_sums_and_differences_are_of_independent_draws(first, second):
    a, b = rl.Distribution(first), rl.Distribution(second)
    joint = {(x, y): p * q for x, p in first.items() for y, q in second.items()}

    assert law_of(a + b) == image(joint, sum)
    assert law_of(b - a) == image(joint, lambda pair: pair[1] - pair[0])


def test_a_hundred_coins_are_binomial():
    heads = sum([rl.empirical([0, 1])] * 100)

    assert heads.items() == [(k, sympy.binomial(100, k) / 2**100) for k in range(101)]


def test_irrational_atoms_that_no_estimate_tells_apart_are_still_in_order():
    steps = [5, 0, 9, 2, 7, 11, 3, 8, 1, 10, 4, 6]
    law = rl.empirical([f"sqrt(2) + {k}e-40" for k in [*steps, 5]])

    assert [x for x, _ in law.items()] == [rl.number(f"sqrt(2) + {k}e-40") for k in range(12)]
