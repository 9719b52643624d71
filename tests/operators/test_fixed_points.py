"""Exact fixed points."""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings

import exactrl as rl
from tests.support.laws import collected
from tests.support.models import loop, models
from tests.support.results import entries, laws_of, refused
from tests.support.strategies import shares


@settings(max_examples=30)
@given(models(), shares)
def test_every_multi_step_operator_has_the_true_values_as_its_fixed_point(model, weight):
    mdp, values = model.mdp, model.values()
    action_values = {pair: model.backed_up(pair, values) for pair in model.pairs}
    lam = rl.lambda_return(weight)
    mixed = rl.mix([(weight, rl.n_step(2)), (1 - weight, lam)])

    for operator in (rl.bellman, rl.continuing, rl.n_step(3), lam, mixed, lam @ lam):
        assert entries(rl.fixed_point(operator, mdp, model.policy)) == values
        assert entries(rl.fixed_point(operator, mdp, model.policy, by_action=True)) == action_values


@settings(max_examples=30)
@given(models())
def test_no_loop_finds_the_values_of_the_model_whose_loops_end_the_episode(model):
    table = {
        x: {a: [(p, None if y == x else y, r) for p, y, r in rows] for a, rows in actions.items()}
        for x, actions in model.table.items()
    }
    result = rl.fixed_point(rl.no_loop, model.mdp, model.policy)

    assert entries(result) == replace(model, table=table).values()


@settings(max_examples=30)
@given(models())
def test_one_step_keeps_the_randomness_of_the_first_transition_only(model):
    ahead = {None: 0, **model.values()}

    for places, by_action in ((model.table, False), (model.pairs, True)):
        result = rl.fixed_point(rl.one_step, model.mdp, model.policy, by_action=by_action)
        assert laws_of(result) == {
            place: collected((r + model.gamma * ahead[y], p) for p, _, r, y in model.steps(place))
            for place in places
        }


@settings(max_examples=30)
@given(models(), shares)
def test_a_users_step_with_its_own_discount_finds_the_values_at_that_discount(model, factor):
    operator = rl.step(lambda t, G: t.reward - factor * t.gamma * G)
    expected = replace(model, gamma=-factor * model.gamma).values()

    assert entries(rl.fixed_point(operator, model.mdp, model.policy)) == expected


def test_a_fixed_point_may_be_a_function_of_gamma_and_lambda():
    result = rl.fixed_point(rl.lambda_return("lambda"), loop(gamma=rl.gamma))["x"]

    assert sympy.cancel(result * (1 - rl.gamma)) == 1


def test_an_undiscounted_episode_that_ends_has_a_fixed_point():
    mdp = rl.MDP({"x": [("1/3", None, 1), ("2/3", "x", "1/2")]}, gamma=1)

    assert rl.fixed_point(rl.bellman, mdp)["x"] == Fraction(2)


@pytest.mark.parametrize("reward", [0, 1], ids=["many", "none"])
def test_a_fixed_point_must_exist_and_be_the_only_one(reward):
    with refused("bellman", "fixed point", kind=rl.Undefined):
        rl.fixed_point(rl.bellman, loop(reward, gamma=1))


def test_a_fixed_point_with_endless_atoms_is_not_truncated():
    operator = rl.mix([("1/2", rl.one_step), ("1/2", rl.bellman)])
    mdp = loop(rl.empirical([0, 1]))

    with refused("mean()", kind=rl.NoClosedForm):
        rl.fixed_point(operator, mdp)
