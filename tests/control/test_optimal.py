"""Discounted and finite-horizon optima, and greedy policies."""

import pickle
from fractions import Fraction
from random import Random

import numpy as np
import pytest
import sympy
from hypothesis import given

import exactrl as rl
from benchmarks.control import prizes, race
from exactrl.control import greedy, optimal
from exactrl.control.methods import iteration
from exactrl.distributions import Normal
from tests.support.control import backed_up, best_values, random_table, tied_actions
from tests.support.models import models, shop
from tests.support.results import agrees, entries, real, refused

SELL = {"x": {"stay": [(1, "x", 1)], "sell": [(1, None, 2)]}}


def check_bellman_equation(table, gamma):
    """Below gamma = 1 it has one solution."""
    best = optimal(rl.MDP(table, gamma))
    values = entries(best.value)

    assert best.actions == tied_actions(table, gamma, values)
    assert values == {x: backed_up(table[x][best.policy[x]], gamma, values) for x in table}


@given(models())
def test_the_value_is_the_best_of_every_deterministic_policy(model):
    table = {
        x: {a: [(p, y, r) for p, _, r, y in model.steps((x, a))] for a in model.table[x]}
        for x in model.table
    }
    values, best = best_values(table, model.gamma), optimal(model.mdp)

    assert entries(best.value) == values
    assert best.actions == tied_actions(table, model.gamma, values)
    assert best.action_value == rl.action_value(model.mdp, best.policy)
    assert best.policy == greedy(model.mdp, best.value) == greedy(model.mdp, best.action_value)


@pytest.mark.parametrize("gamma", [0, Fraction(1, 2), Fraction(99, 100), 1 - Fraction(1, 10**30)])
@pytest.mark.parametrize("end", [0, 0.1])
def test_large_models_satisfy_the_bellman_equation(gamma, end):
    for seed in range(3):
        check_bellman_equation(random_table(seed, 50, 4, end=end), gamma)


@pytest.mark.parametrize("unit", [Fraction(1, 10**400), 10**400])
def test_rewards_beyond_the_range_of_floats(unit):
    check_bellman_equation(random_table(0, 50, 4, (-unit, 0, unit, 1)), Fraction(9, 10))


@pytest.mark.parametrize("digits", [20, 58, 100, 400])
def test_near_ties_are_not_ties(digits):
    random = Random(digits)
    rewards = [1 + Fraction(random.randrange(3), 10**digits) for _ in range(9)]
    check_bellman_equation(random_table(1, 40, 4, rewards, end=0), Fraction(9, 10))


def test_grids_with_exact_ties_and_with_long_denominators():
    check_bellman_equation(race(12), Fraction(1, 10))
    check_bellman_equation(prizes(5, Fraction(3**312, 2**499 + 1)), Fraction(99, 100))


def test_bad_proposals_cost_only_time(monkeypatch):
    monkeypatch.setattr(iteration, "proposals", lambda form, plan: iter([plan, plan]))
    check_bellman_equation(race(7), Fraction(9, 10))


@pytest.mark.parametrize("states", [3, 35])
def test_irrational_discounts_and_rewards(states):
    gamma = 1 / sympy.sqrt(2)
    table = random_table(2, states, 3, (0, 1, sympy.E, sympy.sqrt(3)))
    best = optimal(rl.MDP(table, gamma))
    values = {x: real(v) for x, v in best.value.items()}

    for x, actions in table.items():
        reals = ([(real(p), y, real(r)) for p, y, r in o] for o in actions.values())
        assert agrees(values[x], max(backed_up(o, real(gamma), values) for o in reals))


def test_an_irrational_tie_is_found():
    table = {"x": {"now": [(1, None, 1)], "late": [(1, "y", 0)]}, "y": [(1, None, "sqrt(2)")]}

    assert optimal(rl.MDP(table, "1/sqrt(2)")).actions["x"] == ("now", "late")


@pytest.mark.parametrize("seed", range(20))
def test_a_horizon_is_backward_induction(seed):
    table, gamma = random_table(seed, 4, 3), Fraction(seed % 4, 3)
    best, values = optimal(rl.MDP(table, gamma), 6), dict.fromkeys(table, 0)
    for step in reversed(range(6)):
        tied = tied_actions(table, gamma, values)
        q = {(x, a): backed_up(o, gamma, values) for x in table for a, o in table[x].items()}
        values = {x: q[x, tied[x][0]] for x in table}
        assert best.actions.steps[step] == tied
        assert best.policy.steps[step] == {x: tied[x][0] for x in table}

    assert (best.value, best.action_value, best.actions) == (values, q, tied)


def test_a_horizon_with_irrational_numbers():
    best = optimal(rl.MDP(SELL, "1/sqrt(2)"), 2)

    assert best.value == {"x": 1 + sympy.sqrt(2)}
    assert best.policy.steps == ({"x": "stay"}, {"x": "sell"})


def test_the_ends_of_the_range_of_horizons():
    mdp = rl.MDP(SELL, "3/4")
    none = optimal(mdp, 0)

    assert (none.value["x"], none.action_value["x", "sell"]) == (0, 0)
    assert (none.actions["x"], none.policy.steps) == (("stay", "sell"), ())
    assert optimal(mdp, "oo") == optimal(mdp)
    with refused("horizon", "-1"):
        optimal(mdp, -1)
    with refused("digits", kind=rl.LimitExceeded):
        optimal(mdp.with_gamma("1 - 10^-30"), 10**6)


def test_actions_of_any_type_come_back_as_they_are():
    mdp = rl.MDP({(0, 1): {0.5: [(1, None, 1)], (1, 2): [(1, None, 1)], None: [(1, None, 0)]}}, 1)

    assert optimal(mdp).actions[0, 1] == (0.5, (1, 2))
    assert rl.value(mdp, optimal(mdp).policy)[0, 1] == 1


@pytest.mark.parametrize("horizon", [None, 3])
def test_a_solution_is_a_value_that_prints_within_a_screen(horizon):
    best = optimal(rl.MDP(prizes(8), 0.99), horizon)
    copy = pickle.loads(pickle.dumps(best))

    assert (copy, hash(copy)) == (best, hash(best))
    assert best != optimal(rl.MDP(prizes(8), 0.99), 4)
    assert len(repr(best)) < 2000
    with refused("'nowhere'", kind=KeyError):
        best.policy["nowhere"]


def test_numpy_reads_a_policy_as_its_actions():
    mdp = rl.MDP({x: {0: [(1, x, 0)], 1: [(1, x, 1 - x)]} for x in range(2)}, "1/2")

    assert np.array(optimal(mdp).policy, int).tolist() == [1, 0]


def test_greedy_reads_every_form_of_estimate():
    mdp = rl.MDP(SELL, "1/2")

    assert greedy(mdp, 0) == greedy(mdp, [1.5]) == greedy(mdp, "-oo") == {"x": "sell"}
    assert greedy(mdp, {"x": rl.empirical([0, 4])}) == greedy(mdp, "oo") == {"x": "stay"}
    assert greedy(mdp.with_gamma(0), "oo") == {"x": "sell"}
    assert greedy(mdp, Normal(3, 1)) == {"x": "stay"}
    assert greedy(mdp, np.array([[0.3, 0.1 + 0.2]])) == {"x": "stay"}
    assert greedy(mdp, {("x", "stay"): -np.inf, ("x", "sell"): -5}) == {"x": "sell"}


def test_bad_arguments_are_refused():
    with refused("MDP"):
        optimal(SELL)
    with refused("'y'"):
        greedy(shop(), {"x": 0})
    with refused("'x'", "nan"):
        greedy(shop(), [np.nan, 0])
    with refused("2 by 2"):
        greedy(shop(), np.zeros((2, 2)))
