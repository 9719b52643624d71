"""Samples of returns, and the DKW inequality."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings

import exactrl as rl
from exactrl.numbers import read_number
from exactrl.stochastic import (
    dkw_bound,
    dkw_radius,
    dkw_sample_size,
    empirical_returns,
    sample_returns,
)
from exactrl.stochastic.draws import Draws
from tests.support.laws import collected
from tests.support.models import loop, models, shop
from tests.support.results import agrees, law_of, mp, refused

COIN = rl.empirical([0, 1])
HALF = Fraction(1, 2)
# By the DKW inequality, a right sampler is this far off with a chance below 10^-9.
EPISODES, RADIUS = 20_000, Fraction(1, 40)


def stay(p=HALF, gamma=HALF, reward=1):
    return rl.MDP({"x": [(p, "x", reward), (1 - p, None, reward)]}, gamma)


@settings(max_examples=30)
@given(model=models())
def test_samples_follow_the_law_of_the_paths(model):
    truth = collected(
        (earned, h * p)
        for x, h in model.start.items()
        for (earned, _), p in model.paths(x, 3).items()
    )
    found = empirical_returns(model.mdp, model.policy, EPISODES, horizon=3)

    assert law_of(found).keys() <= truth.keys()
    assert rl.kolmogorov(found, rl.Distribution(truth)) < RADIUS


@pytest.mark.parametrize("gamma", [Fraction(99, 100), Fraction(1), Fraction(1, 10**30)])
def test_long_episodes_are_added_up_exactly(gamma):
    p = Fraction(19, 20)
    lengths = sample_returns(stay(p, 1), episodes=300, seed=3)
    returns = sample_returns(stay(p, gamma, "-7/3"), episodes=300, seed=3)

    assert max(lengths) > 64
    assert returns == [Fraction(-7, 3) * sum(gamma**t for t in range(n)) for n in lengths]


@pytest.mark.parametrize("levels", [["1/3", "2/5", "41/100"], ["1/7", "1/sqrt(2)"], ["1/2"]])
def test_draws_are_exact_even_from_one_bit_at_a_time(levels):
    ends = [fmpq(0), *map(read_number, levels), fmpq(1)]
    law = [b - a for a, b in pairwise(ends)]
    drawn = Draws([[fmpq(1)], law], seed=0, bits=1)(np.ones(4000, np.int64))
    counts = Counter(drawn.tolist())

    assert counts.keys() == set(range(1, len(law) + 1))
    for i, level in enumerate(ends):
        assert abs(fmpq(sum(counts[j] for j in range(i + 1)), 4000) - level) < fmpq(1, 30)


def test_a_seed_fixes_the_episodes():
    def sample(seed):
        return sample_returns(shop(), "uniform", 50, seed=seed)

    assert sample(1) == sample(1) != sample(2)
    assert rl.empirical(sample(1)) == empirical_returns(shop(), "uniform", 50, seed=1)
    assert sample_returns(shop(), "uniform", 3, start="y") == [0, 0, 0]


@settings(max_examples=25)
@given(model=models().filter(lambda model: 0 < model.gamma < Fraction(9, 10)))
def test_bounds_hold_the_same_episodes_run_for_longer(model):
    arguments = model.mdp, model.policy, 20
    wide, narrow = (sample_returns(*arguments, width=w) for w in ("1/10", "1e-9"))
    long = sample_returns(*arguments, horizon=400)
    lower, upper = empirical_returns(*arguments, width="1/10")

    for outer, inner, x in zip(wide, narrow, long, strict=True):
        assert outer.lower <= inner.lower <= inner.upper <= outer.upper
        assert outer.width <= Fraction(1, 10)
        assert max(abs(x - inner.lower), abs(x - inner.upper)) < Fraction(1, 10**9)
    assert lower == rl.empirical([bounds.lower for bounds in wide])
    assert upper == rl.empirical([bounds.upper for bounds in wide])


def test_bounds_on_known_returns():
    [constant] = sample_returns(loop(1), width="1/100")
    [irrational] = sample_returns(loop(1, "1/sqrt(2)"), width="1/100")
    lower, upper = empirical_returns(loop(COIN), episodes=EPISODES, width="1/1000")

    assert (constant.lower, constant.upper) == (2, 2)
    assert "2 + sqrt(2)" in irrational
    assert irrational.width <= Fraction(1, 100)
    for z in (HALF, 1, 3 * HALF):
        assert upper.cdf(z) - RADIUS < Fraction(z) / 2 < lower.cdf(z) + RADIUS


def test_symbolic_rewards_and_discounts():
    r = sympy.Symbol("r")
    symbolic = sample_returns(stay(gamma=rl.gamma, reward=r), episodes=30)

    assert [x.subs({r: 3, rl.gamma: HALF}) for x in symbolic] == sample_returns(
        stay(reward=3), episodes=30
    )


def test_no_future_at_gamma_zero():
    assert sample_returns(loop(5, gamma=0), episodes=2) == [5, 5]
    assert sample_returns(loop(5), episodes=2, horizon=0) == [0, 0]


def test_the_dkw_sample_size_is_the_least():
    assert dkw_sample_size("1/10", "1/20") == 185
    assert rl.sign(dkw_bound(185, 0.1) - sympy.Rational(1, 20)) == -1
    assert rl.sign(dkw_bound(184, 0.1) - sympy.Rational(1, 20)) == 1
    assert dkw_sample_size("1/10", "2 exp(-4)") == 200
    assert dkw_sample_size("1/10", "2 exp(-4) - 1e-60") == 201
    assert dkw_sample_size("1e-20", "1/20") == int(mp.ceil(mp.log(40) * 10**40 / 2))


def test_the_dkw_radius_inverts_the_bound():
    assert agrees(dkw_radius(185, "1/20"), mp.sqrt(mp.log(40) / 370))
    assert dkw_bound("K", dkw_radius("K", "1/20")) == Fraction(1, 20)


@pytest.mark.parametrize(
    ("call", "mention"),
    [
        (lambda: sample_returns(loop(COIN)), "width="),
        (lambda: sample_returns(loop(COIN, gamma=1), width=1), "horizon="),
        (lambda: sample_returns(stay(sympy.Symbol("p"))), "each probability"),
        (lambda: sample_returns(stay(reward="r"), width=1), "each reward"),
        (lambda: sample_returns(stay(gamma=rl.gamma), width=1), "gamma as a number"),
        (lambda: sample_returns(stay(1 - Fraction(1, 10**12), 1)), "steps"),
        (lambda: sample_returns(loop(COIN, "1 - 1e-9"), width=1), "steps"),
        (lambda: sample_returns(stay(), episodes=10**9), "atoms"),
        (lambda: sample_returns(loop(COIN), episodes=10**5, horizon=10**6), "100 digits"),
        (lambda: sample_returns(stay(), episodes=0), "number of episodes"),
        (lambda: sample_returns(stay(), seed=-1), "seed"),
        (lambda: sample_returns(stay(), start="z"), "'z' is unknown"),
        (lambda: dkw_bound("3/2", 1), "whole number"),
        (lambda: dkw_bound(3, 0), "epsilon"),
        (lambda: dkw_radius(3, 2), "delta"),
        (lambda: dkw_sample_size("e", "1/2"), "needs numbers"),
    ],
)
def test_bad_input(call, mention):
    with refused(mention):
        call()


def test_long_episodes_add_up_to_geometric_sums():
    stay = rl.MDP({"x": [("299/300", "x", 1), ("1/300", None, 1)]}, gamma=1)
    lengths = rl.sample_returns(stay, episodes=40)
    gamma = rl.number("99/100")

    assert max(lengths) > 600
    assert rl.sample_returns(stay.with_gamma(gamma), episodes=40) == [
        (1 - gamma**n) / (1 - gamma) for n in lengths
    ]
