"""Boundaries that a cache, a cancelled pole or a generic count could hide."""

import pytest
import sympy
from sympy import Eq, Piecewise, nan

import exactrl as rl

A, P = sympy.symbols("a p")


def test_a_scaled_normal_law_has_a_deviation_for_each_sign():
    cdf = (A * rl.Normal(0, 1)).cdf(1)

    assert cdf.subs(A, -2) == cdf.subs(A, 2) == rl.Normal(0, 2).cdf(1)


def test_a_function_counts_and_compares_atoms_by_cases():
    count = rl.dirac(A).pushforward(lambda x: len(rl.empirical([x, 1])))
    is_one = rl.dirac(A).pushforward(lambda x: int(rl.dirac(x) == rl.dirac(1)))

    assert count.mean() == Piecewise((1, Eq(A, 1)), (2, True))
    assert is_one.mean() == Piecewise((1, Eq(A, 1)), (0, True))


def test_no_fixed_point_is_claimed_where_a_pole_cancels():
    waiting = rl.MDP({0: [(1 - P, 0, 0), (P, None, 1)]}, gamma=1)

    assert rl.fixed_point(rl.bellman, waiting)[0] == Piecewise((nan, Eq(P, 0)), (1, True))


def test_a_return_is_finite_at_the_end_of_a_discount():
    discount = rl.parameter("g", "[0, 1]")
    mdp = rl.MDP({0: [("1/2", None, 1), ("1/2", 0, 0)]}, discount)

    assert rl.returns(mdp)[0].is_finite().subs(discount, 1) is True


def test_a_reward_that_differs_by_case_is_refused_with_advice():
    with pytest.raises(rl.NumberError, match="ranges that leave one case"):
        rl.MDP({"x": [(1, "x", rl.number("a") * rl.Uniform(0, 1))]}, "1/2")
