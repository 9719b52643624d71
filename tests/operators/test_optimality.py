"""Greedy backups, their rules for ties, and their fixed points."""

import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.models import estimates, models
from tests.support.projections import backup, greedy_law
from tests.support.results import entries, laws_of, refused
from tests.support.strategies import laws_on, numbers

few = st.integers(-1, 1).map(Fraction)
own = rl.best(rl.step(lambda t, G: t.reward + t.gamma * rl.best(G)))
bet = rl.MDP({"x": {"keep": [(1, None, 1)], "bet": [(1, None, rl.empirical([0, 2]))]}}, "1/2")


@settings(max_examples=40)
@given(models(), st.data())
def test_values_take_the_maximum(model, data):
    q = data.draw(estimates(model.pairs, numbers))
    v = {x: max(q[x, a] for a in model.table[x]) for x in model.table}
    backed_up = {pair: model.backed_up(pair, v) for pair in model.pairs}

    assert entries(rl.optimality.apply(model.mdp, q)) == backed_up
    assert entries(rl.optimality.apply(model.mdp, v, by_action=True)) == backed_up
    assert entries(rl.optimality.apply(model.mdp, v)) == {
        x: max(backed_up[x, a] for a in model.table[x]) for x in model.table
    }


@settings(max_examples=15)
@given(models(), st.data())
def test_a_long_run_of_value_iteration_is_one_maximum_after_another(model, data):
    start = v = data.draw(estimates(model.table, numbers))
    for _ in range(12):
        q = {pair: model.backed_up(pair, v) for pair in model.pairs}
        v = {x: max(q[x, a] for a in model.table[x]) for x in model.table}

    assert entries(rl.optimality.apply(model.mdp, start, times=12)) == v
    assert entries(rl.optimality.apply(model.mdp, start, times=12, by_action=True)) == q


@settings(max_examples=60)
@given(models(rewards=few), st.sampled_from(["first", "last", "uniform"]), st.data())
def test_distributions_follow_the_greatest_mean(model, ties, data):
    start = data.draw(estimates(model.pairs, laws_on(few, 2)))
    greedy = {x: greedy_law([start[x, a] for a in model.table[x]], ties) for x in model.table}

    result = rl.optimality(ties=ties).apply(
        model.mdp, {pair: rl.Distribution(law) for pair, law in start.items()}
    )

    assert laws_of(result) == {pair: backup(model, pair, greedy) for pair in model.pairs}


def test_a_rule_for_ties_sees_the_laws():
    boldest = rl.optimality(lambda state, laws: max(laws, key=lambda a: laws[a].variance()))
    weighed = rl.optimality(lambda state, laws: {"keep": "1/3", "bet": "2/3"})

    assert boldest.apply(bet, rl.dirac(0))["x"] == rl.empirical([0, 2])
    assert weighed.apply(bet, rl.dirac(0))["x"] == rl.empirical([0, 1, 2])


def test_bad_rules_for_ties_are_named():
    with refused("'random'", "uniform"):
        rl.optimality(ties="random")
    with refused("state 'x'", "'fold'", "'keep'"):
        rl.optimality(lambda state, laws: "fold").apply(bet, rl.dirac(0))
    with refused("state 'x'", "sum to 1/2"):
        rl.optimality(lambda state, laws: {"keep": "1/2"}).apply(bet, rl.dirac(0))


def test_the_operator_is_a_value():
    assert pickle.loads(pickle.dumps(rl.optimality)) == rl.optimality() != rl.optimality("last")


@settings(max_examples=40)
@given(models(rewards=few))
def test_the_fixed_point_is_the_best_value_of_any_policy(model):
    plans = product(*([(x, {a: 1}) for a in actions] for x, actions in model.table.items()))
    values = [replace(model, policy=dict(plan)).values() for plan in plans]
    best = {x: max(v[x] for v in values) for x in model.table}

    for operator in (rl.optimality, own, own**2):
        assert entries(rl.fixed_point(operator, model.mdp)) == best
        assert entries(rl.fixed_point(operator, model.mdp, by_action=True)) == {
            pair: model.backed_up(pair, best) for pair in model.pairs
        }


def waiting(reward):
    return rl.MDP({"x": {"wait": [(1, "x", reward)], "leave": [(1, None, -3)]}}, gamma=1)


def test_without_discount_the_fixed_point_must_be_the_only_one():
    assert rl.fixed_point(rl.optimality, waiting(-1)) == {"x": -3}
    with refused("more than one", kind=rl.Undefined):
        rl.fixed_point(rl.optimality, waiting(0))
    with refused("no fixed point", kind=rl.Undefined):
        rl.fixed_point(rl.optimality, waiting(1))


def test_an_expanding_maximum_gets_no_fixed_point():
    # Both 0 and -1 solve v = max(2v, -1).
    mdp = rl.MDP({"x": {"a": [(1, "x", 0)], "b": [(1, None, -1)]}}, "1/2")

    with refused("not shown to contract", kind=rl.Undecided):
        rl.fixed_point(rl.best(rl.step(lambda t, G: t.reward + 2 * G)), mdp)


@pytest.mark.parametrize("by_action", [False, True])
@settings(max_examples=25)
@given(models(gamma=st.just(Fraction(1, 2)), rewards=few))
def test_categorical_control_has_the_optimal_means(by_action, model):
    T = rl.categorical([-2, "-1/3", 1, 2]) @ rl.optimality("uniform")

    found = rl.fixed_point(T, model.mdp, by_action=by_action)

    assert T.apply(model.mdp, found) == found
    means = {key: law.mean() for key, law in found.items()}
    assert rl.fixed_point(rl.optimality, model.mdp, by_action=by_action) == means


def test_projected_control_is_refused_where_the_greedy_action_is_in_doubt():
    mdp = rl.MDP({"x": {"a": [(1, "x", 0)], "b": [(1, "x", rl.empirical([-9, 9]))]}}, "1/2")

    with refused("outside the support", kind=rl.Undecided):
        rl.fixed_point(rl.categorical([-1, 0, 1]) @ rl.optimality, mdp)
    with refused("quantile(2)", kind=rl.NoClosedForm):
        rl.fixed_point(rl.quantile(2) @ rl.optimality, mdp, by_action=True)
