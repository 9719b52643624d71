"""Malformed MDPs and policies."""

import math

import pytest

import exactrl as rl
from tests.support.models import loop, shop
from tests.support.results import refused

SOLVERS = pytest.mark.parametrize(
    "solver", [rl.value, rl.action_value, rl.visitations, rl.on_policy_distribution, rl.occupancy]
)


@pytest.mark.parametrize(
    ("outcomes", "mentions"),
    [
        ([(0.333, "x", 0)] * 3, ["999/1000", "1/1000 short", '"1/3"']),
        ([(0.6, "x", 0), (0.6, None, 0)], ["6/5"]),
        ([(1.5, "x", 0), (-0.5, "x", 0)], ["-1/2", "negative"]),
        ([(math.nan, "x", 0)], ["nan"]),
        ([(1, "x", math.nan)], ["reward", "nan"]),
        ([(1, "x", -math.inf)], ["reward", "inf"]),
        ([(1, "x", None)], ["reward", "None"]),
        ([(1, "x", {0: 1})], ["reward", "{0: 1}"]),
        ([(1, "nowhere", 0)], ["next state", "'nowhere'"]),
        ([(1, ["x"], 0)], ["next state", "['x']"]),
        ([(1, "x")], ["(1, 'x')"]),
        ([(1, "x", 0, False)], ["(1, 'x', 0, False)"]),
        ((1, "x", 0), ["(probability, next state, reward)"]),
        ({"x": 1}, ["{'x': 1}"]),
        ([], ["no outcome"]),
        (None, ["None"]),
    ],
)
def test_bad_outcomes_are_refused_with_their_state_and_action(outcomes, mentions):
    with refused("state 'x'", "action 'go'", *mentions):
        rl.MDP({"x": {"go": outcomes}}, gamma="1/2")


@pytest.mark.parametrize(
    ("table", "mention"),
    [({}, "{}"), ([1], "[1]"), ({"x": {}}, "'x'"), ({None: [(1, None, 0)]}, "None")],
)
def test_a_malformed_table_is_refused(table, mention):
    with refused("state", mention):
        rl.MDP(table, gamma="1/2")


@pytest.mark.parametrize(
    ("gamma", "shown"),
    [
        (1.01, "101/100"),
        (-0.1, "-1/10"),
        (math.nan, "nan"),
        (math.inf, "inf"),
        (None, "None"),
        ("0,9", "0,9"),
        ("sqrt(2)", "sqrt(2)"),
        (rl.parameter("g", "(1, 2)"), "is g"),
    ],
)
def test_gamma_lies_between_0_and_1(gamma, shown):
    with refused("gamma", shown):
        loop(gamma=gamma)
    with refused("gamma", shown):
        loop().with_gamma(gamma)


@pytest.mark.parametrize(
    ("start", "mention"),
    [("z", "'z'"), ({"z": 1}, "'z'"), ({"x": "1/2"}, "1/2"), ({}, "0"), ([1], "[1]")],
)
def test_a_bad_start_is_refused(start, mention):
    with refused("start", mention):
        rl.MDP({"x": [(1, "x", 0)]}, gamma="1/2", start=start)


@SOLVERS
def test_a_choice_needs_a_policy(solver):
    with refused("'x'", "policy", "'stay'"):
        solver(shop())


@pytest.mark.parametrize(
    ("policy", "mentions"),
    [
        ({}, ["'x'"]),
        ({"x": "go"}, ["'x'", "'go'", "'stay'"]),
        ({"x": {"go": 1}}, ["'x'", "'go'"]),
        ({"x": "stay", "z": "stay"}, ["policy", "'z'"]),
        ({"x": {"stay": "1/2"}}, ["policy", "'x'", "1/2"]),
        ({"x": {"stay": 2, "quit": -1}}, ["policy", "'x'", "-1"]),
        ({"x": {"stay": math.nan}}, ["policy", "'x'", "nan"]),
        ({"x": [0.2, 0.3, 0.5]}, ["'x'", "0.2"]),
        ({"x": [("stay", 0.5), "quit"]}, ["'x'", "stay"]),
        (["stay"], ["policy", "1 entries", "2 states"]),
        ("random", ["policy", "'random'"]),
        (len, ["policy", "len"]),
    ],
)
def test_a_bad_policy_is_refused(policy, mentions):
    with refused(*mentions):
        rl.value(shop(), policy)


@SOLVERS
@pytest.mark.parametrize(("horizon", "shown"), [(-1, "-1"), (2.5, "5/2"), (10**9, "1,000,000,000")])
def test_a_horizon_is_a_whole_number_within_the_limit(solver, horizon, shown):
    with refused("horizon", shown):
        solver(loop(), horizon=horizon)


@SOLVERS
def test_a_table_is_not_an_mdp(solver):
    with refused("MDP", "'x'"):
        solver({"x": [(1, "x", 0)]})


@pytest.mark.parametrize(
    "look_up",
    [
        lambda mdp: mdp.actions("z"),
        lambda mdp: mdp.outcomes("z", "stay"),
        lambda mdp: mdp.outcomes("x", "z"),
        lambda mdp: rl.value(mdp, "uniform")["z"],
        lambda mdp: rl.occupancy(mdp, "uniform")["x", "z"],
    ],
)
def test_an_unknown_name_is_a_key_error_that_lists_the_known_ones(look_up):
    with refused("'z'", "'x'", kind=KeyError):
        look_up(shop())


def test_outcomes_need_an_action_where_there_is_a_choice():
    with refused("'x'", "action"):
        shop().outcomes("x")


@pytest.mark.parametrize(
    "bad", [[("1/2", 0, 0)], [(1, 9, 0)], [(1, 0, "1/0")], [("?", 0, 0)], [(1, 0)], [], 5]
)
def test_an_error_names_the_first_pair_that_has_it(bad):
    good = [("1/2", 0, 0), ("1/2", None, 1)]
    with refused("state 1, action 'c'"):
        rl.MDP({0: good, 1: {"b": good, "c": bad}, 2: {"d": bad}}, gamma="1/2")


def test_floats_that_are_rescaled_do_not_excuse_the_same_numbers_as_text():
    floats = [(0.1234567890123457, 0, 0), (0.8765432109876544, None, 0)]
    assert sum(p for p, _, _ in rl.MDP({0: floats}, gamma="1/2").outcomes(0)) == 1
    with refused("state 1", "sum"):
        rl.MDP({0: floats, 1: [(str(p), y, r) for p, y, r in floats]}, gamma="1/2")
