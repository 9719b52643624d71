"""Induction on the horizon and the rule for draws: what they show, and the wrong twins."""

import pytest

import exactrl as rl
from exactrl.mdp import state_values, visit_counts
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.identities.timelines import Setting, Timeline
from proofs.kernel.operators.draws import moves_draws
from proofs.provers.cofactors import find_cofactors


def timeline(setting=Setting.FIXED_HORIZON):
    return Timeline(setting, find_cofactors)


def test_induction_shows_the_total_and_keeps_it():
    c = timeline()
    n = visit_counts(c.truncated)
    with pytest.raises(NoRule):
        c.show("", n @ c.ones - c.k)
    c.induct("", n @ c.ones - c.k)
    c.show("", c.next(n) @ c.ones - c.k - 1)

    assert Axiom.INDUCTION in c.axioms


@pytest.mark.parametrize(
    "total", [lambda k: k + 1, lambda k: 2 * k, lambda k: k**2], ids=["base", "step", "both ends"]
)
def test_a_wrong_total_fails_and_is_not_kept(total):
    c = timeline()
    goal = visit_counts(c.truncated) @ c.ones - total(c.k)
    for rule in (c.induct, c.show):
        with pytest.raises(NoRule):
            rule("", goal)


def test_the_total_is_not_shown_where_episodes_may_end():
    c = timeline(Setting.ANY_HORIZON)
    with pytest.raises(NoRule):
        c.induct("", visit_counts(c.truncated) @ c.ones - c.k)


@pytest.mark.parametrize("setting", [Setting.FIXED_HORIZON, Setting.ANY_HORIZON])
def test_an_endless_sum_is_not_solved(setting):
    """With P 1 = 1, the equation n = h + n P would give 0 = 1."""
    c = timeline(setting)
    for rule in (visit_counts, Timeline.mean_length, lambda c: c.tends_to("", c.h, c.h)):
        with pytest.raises(NoRule):
            rule(c)


def test_a_constant_may_not_depend_on_the_time():
    c = timeline(Setting.DISCOUNTED)
    n = visit_counts(c.truncated)
    with pytest.raises(NoRule, match="time"):
        c.sequence("x", n, lambda x: x)
    with pytest.raises(NoRule, match="time"):
        c.settle(lambda x: c.k * c.h + c.gamma * (x @ c.P))


def test_only_the_true_limit_is_accepted():
    c = timeline(Setting.ABSORBING)
    v, V = state_values(c.truncated), state_values(c)
    c.tends_to("", v, V)
    for wrong in (c.r, V * 2, c.P @ V):
        with pytest.raises(NoRule):
            c.tends_to("", v, wrong)

    assert {Axiom.ABSORPTION, Axiom.LIMITS} <= c.axioms


def of_the_draw(t, G, V):
    return t.reward + t.gamma * G


def of_the_mean(t, G, V):
    return t.reward + t.gamma * V


def test_a_draw_and_its_mean_are_told_apart():
    assert moves_draws(rl.bellman, of_the_draw) == moves_draws(rl.one_step, of_the_mean)


@pytest.mark.parametrize(
    ("operator", "target"),
    [
        (rl.bellman, of_the_mean),
        (rl.one_step, of_the_draw),
        (rl.no_loop, of_the_draw),
        (rl.continuing, of_the_draw),
        (rl.bellman.mean(), of_the_mean),
        (rl.n_step(2), of_the_draw),
        (rl.clip(0, 1) @ rl.bellman, of_the_draw),
    ],
)
def test_an_operator_with_other_laws_is_not_read_as_the_target(operator, target):
    mdp = rl.MDP({"x": [(1, "x", rl.empirical([0, 1]))]}, "1/2")
    eta, meant = rl.empirical([0, 4]), rl.bellman if target is of_the_draw else rl.one_step

    assert operator.apply(mdp, eta) != meant.apply(mdp, eta)
    with pytest.raises(NoRule):
        moves_draws(operator, target)
