"""Values and visitations on random models: discounted, for a horizon, and undiscounted."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import expectation
from tests.support.models import inverse, loop, models
from tests.support.results import entries, refused
from tests.support.strategies import shares

ONE = st.just(Fraction(1))
undiscounted = models(ONE, st.sampled_from([0, 0, 1, -1, -2]).map(Fraction), states=4)


def check_visits(model, counts, horizon=None):
    arguments = model.mdp, model.policy, horizon
    taken = {(x, a): counts[x] * model.policy[x][a] for x in counts for a in model.policy[x]}
    whole = sum(counts.values())

    assert entries(rl.visitations(*arguments)) == counts
    assert entries(rl.occupancy(*arguments)) == dict.fromkeys(model.pairs, 0) | taken
    if 0 < whole < math.inf:
        expected = {x: count / whole for x, count in counts.items()}
        assert entries(rl.on_policy_distribution(*arguments)) == expected
    else:
        with refused("horizon", kind=rl.Undefined):
            rl.on_policy_distribution(*arguments)


@given(models(states=4) | models(ONE, states=4, acyclic=True))
def test_values_and_visits_are_rows_and_columns_of_the_resolvent(model):
    values, visits = model.values(), model.resolvent(model.gamma)
    action_values = {pair: model.backed_up(pair, values) for pair in model.pairs}

    assert entries(rl.value(model.mdp, model.policy)) == values
    assert entries(rl.action_value(model.mdp, model.policy)) == action_values
    check_visits(model, {y: sum(p * visits[x, y] for x, p in model.start.items()) for y in values})


@given(models(shares | ONE), st.integers(0, 3))
def test_a_horizon_averages_over_the_paths_of_that_length(model, horizon):
    def earned(place):
        return expectation(model.paths(place, horizon), lambda end: end[0])

    counts = dict.fromkeys(model.table, Fraction(0))
    for time in range(horizon):
        for x, p in model.start.items():
            for (_, y), q in model.paths(x, time).items():
                if y is not None:
                    counts[y] += model.gamma**time * p * q

    for solver, places in ((rl.value, model.table), (rl.action_value, model.pairs)):
        assert entries(solver(model.mdp, model.policy, horizon)) == {x: earned(x) for x in places}
    check_visits(model, counts, horizon)


def reachable(model, place):
    """Return the states after one or more transitions, with None for the end."""
    found = {y for *_, y in model.steps(place)}
    for _ in model.table:
        found |= {y for x in found - {None} for *_, y in model.steps(x)}
    return found


def recurrent_states(model):
    reach = {x: reachable(model, x) for x in model.table}
    return {x for x in reach if all(y is not None and x in reach[y] for y in reach[x])}


def endless_total(model, state):
    """Return 0, an infinity with the sign of the stationary reward, or NaN if that is 0."""
    members = sorted(reachable(model, state))
    if not any(r for x in members for _, _, r, _ in model.steps(x)):
        return 0
    # The stationary law is the only solution of m (I - P + all ones) = all ones.
    rows = inverse([[(x == y) - model.chance(x, y) + 1 for y in members] for x in members])
    drift = sum(row[j] * model.reward(y) for row in rows for j, y in enumerate(members))
    return math.inf * drift


def undiscounted_totals(model, places):
    recurrent = recurrent_states(model)
    transient = model.table.keys() - recurrent
    visits = model.resolvent(1, transient)
    finite = dict.fromkeys(recurrent, 0)
    finite |= {x: sum(visits[x, y] * model.reward(y) for y in transient) for x in transient}
    return {
        place: model.backed_up(place, finite)
        + sum(endless_total(model, y) for y in reachable(model, place) & recurrent)
        for place in places
    }


@settings(max_examples=120)
@given(undiscounted)
def test_an_undiscounted_total_is_finite_infinite_or_refused(model):
    for solver, places in ((rl.value, model.table), (rl.action_value, model.pairs)):
        totals = undiscounted_totals(model, places)
        if any(map(math.isnan, totals.values())):
            with refused("state", "gamma = 1", kind=rl.Undefined):
                solver(model.mdp, model.policy)
        else:
            assert entries(solver(model.mdp, model.policy)) == totals


@given(undiscounted)
def test_undiscounted_visits_are_infinite_just_where_a_reached_state_recurs(model):
    recurrent = recurrent_states(model)
    visits = model.resolvent(1, model.table.keys() - recurrent)
    counts = {
        y: sum(p * visits.get((x, y), 0) for x, p in model.start.items()) for y in model.table
    }
    for x in model.start:
        counts |= dict.fromkeys(reachable(model, x) & recurrent, math.inf)

    check_visits(model, counts)


@pytest.mark.parametrize(
    "table",
    [
        {"x": [(1, "y", 1)], "y": [(1, "x", -1)]},
        {"x": [("1/2", "x", 1), ("1/2", "x", -1)]},
        {"x": [("1/2", "y", 0), ("1/2", "z", 0)], "y": [(1, "y", 1)], "z": [(1, "z", -1)]},
    ],
    ids=["oscillating", "random walk", "both infinities"],
)
def test_a_total_with_no_limit_is_undefined(table):
    with refused("'x'", "horizon", kind=rl.Undefined):
        rl.value(rl.MDP(table, gamma=1))


def test_an_action_that_the_policy_avoids_may_have_no_value():
    table = {
        "x": {"leave": [(1, None, 0)], "toss": [("1/2", "up", 0), ("1/2", "down", 0)]},
        "up": [(1, "up", 1)],
        "down": [(1, "down", -1)],
    }
    mdp, policy = rl.MDP(table, gamma=1), {"x": "leave"}

    assert entries(rl.value(mdp, policy)) == {"x": 0, "up": math.inf, "down": -math.inf}
    with refused("'x'", "'toss'", kind=rl.Undefined):
        rl.action_value(mdp, policy)


def test_the_drift_weighs_each_state_by_the_time_spent_in_it():
    mdp = rl.MDP({"x": [(1, "y", 5)], "y": [("9/10", "y", -1), ("1/10", "x", -1)]}, gamma=1)

    assert entries(rl.value(mdp)) == {"x": -math.inf, "y": -math.inf}


def test_a_long_horizon_is_exact():
    assert rl.value(loop(), horizon=200)["x"] == 2 - Fraction(1, 2**199)


def test_a_chain_longer_than_the_recursion_limit_is_solved():
    corridor = {k: [(1, k - 1 if k else None, 1)] for k in reversed(range(3000))}

    assert rl.value(rl.MDP(corridor, gamma=1))[2999] == 3000
