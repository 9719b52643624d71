"""Long lists of floats are read in arrays, and must mean what each float means alone."""

import math
from fractions import Fraction

import numpy as np
import pytest

import exactrl as rl
from exactrl.numbers import Reader
from exactrl.numbers.inputs.floats import from_float

RANDOM = np.random.default_rng(0)
SIZE = 3000


def near_fractions(most_above, most_below):
    ratios = RANDOM.integers(-most_above, most_above, SIZE) / RANDOM.integers(1, most_below, SIZE)
    return ratios + RANDOM.integers(-10, 11, SIZE) * np.spacing(ratios)


FLOATS = {
    "normal": RANDOM.normal(size=SIZE),
    "of every size": RANDOM.normal(size=SIZE) * 10.0 ** RANDOM.integers(-25, 25, SIZE),
    "near plain fractions": near_fractions(50, 50),
    "near the largest denominator": near_fractions(10**6, 1_100_000),
    "near small fractions": near_fractions(5, 1_100_000),
    "near large fractions": near_fractions(10**9, 10**6),
    "short decimals": RANDOM.normal(size=SIZE).round(3),
    "decimals of 15 digits": RANDOM.integers(-(10**15), 10**15, SIZE) / 10**6,
    "decimals of 16 digits": RANDOM.integers(-(10**16), 10**16, SIZE) / 10**6,
    "extremes": np.array([0.0, -0.0, 5e-324, 1.7e308, 1e23, 1 - 2**-53, 1e6, -1e-6] * 20),
}


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize("container", [np.array, list, np.ndarray.tolist])
def test_floats_mean_together_what_they_mean_alone(kind, container):
    floats = FLOATS[kind]
    assert Reader().column(container(floats), "").values() == list(map(from_float, floats))


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_float_that_is_no_number_is_named(bad):
    with pytest.raises(rl.NumberError, match=f"a sample: {bad} is not a finite"):
        rl.empirical(np.array([*range(200), bad]))


def test_many_weights_that_miss_one_by_rounding_are_rescaled():
    weights = np.random.default_rng(1).dirichlet(np.ones(200))
    meant = [Fraction(str(from_float(p))) for p in weights]
    mass = sum(meant)
    assert mass != 1
    assert rl.Distribution(enumerate(weights)).items() == [
        (i, p / mass) for i, p in enumerate(meant)
    ]


@pytest.mark.parametrize(
    ("last", "cause"), [([0.015, -0.005], "-1/200 is negative"), ([0.005, 0.004], "1/1000 short")]
)
def test_many_weights_are_checked(last, cause):
    with pytest.raises(rl.ModelError, match=cause):
        rl.Distribution(enumerate([0.005] * 198 + last))


def test_the_floats_of_a_large_model_mean_what_they_mean_alone():
    rewards = [*FLOATS["near plain fractions"][:150], *FLOATS["normal"][:150], 10**23, 1e23, "1/3"]
    mdp = rl.MDP({x: [(1, None, reward)] for x, reward in enumerate(rewards)}, 1)
    assert list(rl.value(mdp).values()) == list(map(rl.number, rewards))
