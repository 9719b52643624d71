"""Fixed points of projected operators: each must be fixed, and the limit of the iterates."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from exactrl.operators.equations.arithmetics import InFloats
from tests.support.models import loop, models
from tests.support.projections import backup, on_quantiles, on_support
from tests.support.results import laws_of, refused
from tests.support.strategies import numbers

supports = st.lists(numbers, min_size=1, max_size=4, unique=True).map(sorted)
few = st.integers(-1, 2).map(Fraction)
coin = rl.empirical([0, 1])


@settings(max_examples=40)
@given(models(rewards=few | numbers), supports, st.integers(1, 5))
def test_the_oracle_leaves_the_fixed_point_alone(model, support, m):
    for projection, oracle in [
        (rl.categorical(support), on_support(support)),
        (rl.quantile(m), on_quantiles(m)),
    ]:
        found = laws_of(rl.fixed_point(projection @ rl.bellman, model.mdp, model.policy))

        assert found == {x: oracle(backup(model, x, found)) for x in model.table}


SHAPES = {
    "n steps": lambda P: P @ rl.n_step(2),
    "no loop": lambda P: P @ rl.no_loop,
    "projected first": lambda P: rl.bellman @ P,
    "twice": lambda P: (P @ rl.bellman) ** 2,
    "inside a step": lambda P: rl.step(lambda t, G: P(t.reward + t.gamma * G)),
    "negative scale": lambda P: P @ rl.step(lambda t, G: t.reward - t.gamma * G + coin),
    "mix of projected": lambda P: rl.mix([("1/3", P @ rl.bellman), ("2/3", P @ rl.no_loop)]),
    "damped": lambda P: rl.mix([("9/10", rl.bellman**0), ("1/10", P @ rl.bellman)]),
    "on a number": lambda P: rl.step(lambda t, G: P(t.reward if t.self_loop else t.gamma * G)),
    "means": lambda P: P @ rl.one_step,
    "clipped": lambda P: P @ rl.bellman @ rl.clip(0, 1),
}


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=12)
@given(models(rewards=few), st.booleans())
def test_other_operators_have_their_fixed_points(shape, model, by_action):
    for projection in (rl.categorical([-1, "1/2", 1, 3]), rl.quantile(3)):
        T = SHAPES[shape](projection)

        found = rl.fixed_point(T, model.mdp, model.policy, by_action=by_action)

        assert T.apply(model.mdp, found, model.policy) == found


@settings(max_examples=25)
@given(models(rewards=few))
def test_clipped_values_have_their_fixed_point(model):
    for T in (rl.clip(0, 1) @ rl.bellman, rl.clip(high=1) @ rl.lambda_return("1/2")):
        found = rl.fixed_point(T, model.mdp, model.policy)

        assert T.apply(model.mdp, found, model.policy) == found


def ring(size, gamma, seed=0):
    random = Random(seed)
    rows = {
        x: [("1/3", random.randrange(size), random.randint(0, 2)) for _ in range(3)]
        for x in range(size)
    }
    return rl.MDP(rows, gamma)


@pytest.mark.parametrize("gamma", ["9/10", "1 - 10^-6", "1 - 10^-30"])
def test_many_quantiles_with_ties_and_discounts_near_one(gamma):
    mdp, T = ring(8, gamma), rl.quantile(9) @ rl.bellman

    found = rl.fixed_point(T, mdp)

    assert T.apply(mdp, found) == found


@pytest.mark.parametrize("gamma", ["999/1000", "1 - 10^-9"])
def test_a_system_on_which_whole_newton_steps_cycle(gamma):
    table = {0: [(1, 1, 2)], 1: {0: [(1, 0, rl.empirical([1, 2]))], 1: [(1, 0, 0)]}}
    mdp, T = rl.MDP(table, gamma), rl.quantile(3) @ rl.bellman @ (1 - rl.continuing)

    found = rl.fixed_point(T, mdp, "uniform", by_action=True)

    assert T.apply(mdp, found, "uniform") == found


def test_a_wrong_proposal_is_corrected(monkeypatch):
    mdp, T = ring(6, "4/5"), rl.quantile(8) @ rl.bellman
    expected = rl.fixed_point(T, mdp)
    monkeypatch.setattr(InFloats, "places", lambda self, order: np.arange(48))

    assert rl.fixed_point(T, mdp) == expected


def test_a_discount_of_one():
    geometric = rl.MDP({"x": [("1/2", "x", 1), ("1/2", None, 0)]}, gamma=1)

    assert rl.fixed_point(rl.categorical([0, 1, 2]) @ rl.bellman, geometric) == {
        "x": rl.empirical([0, 0, 1, 2])
    }
    assert rl.fixed_point(rl.quantile(2) @ rl.bellman, geometric) == {"x": coin}
    for projection in (rl.categorical([0, 1]), rl.quantile(2)):
        with refused("more than one", kind=rl.Undefined):
            rl.fixed_point(projection @ rl.bellman, loop(0, 1))
    with refused("no fixed point", kind=rl.Undefined):
        rl.fixed_point(rl.quantile(2) @ rl.bellman, loop(1, 1))


@pytest.mark.parametrize("seed", range(30))
def test_without_discount_uniqueness_agrees_with_trying_every_estimate(seed):
    random = Random(seed)
    rows = [("1/4", random.choice(["x", "x", None]), random.randint(-1, 1)) for _ in range(4)]
    mdp, T = rl.MDP({"x": rows}, gamma=1), rl.quantile(2) @ rl.bellman
    tried = [rl.empirical([a, b]) for a, b in product(range(-4, 5), repeat=2) if a <= b]
    fixed = [law for law in tried if T.apply(mdp, law)["x"] == law]

    if len(fixed) == 1:
        assert rl.fixed_point(T, mdp)["x"] == fixed[0]
    else:
        with refused(kind=rl.Undefined):
            rl.fixed_point(T, mdp)


def test_short_episodes_need_no_equations():
    mdp = rl.MDP({"x": [(1, "y", coin)], "y": [(1, None, coin)]}, "1/2")
    T = rl.quantile(2) @ rl.categorical([0, 1, 2]) @ rl.lambda_return("1/2")

    assert rl.fixed_point(T, mdp) == T.apply(mdp, rl.dirac(7), times=3)


def test_what_cannot_be_solved_says_why():
    with refused("passes through", kind=rl.NoClosedForm):
        rl.fixed_point(rl.mix([("1/2", rl.quantile(2) @ rl.bellman), ("1/2", rl.bellman)]), loop())
    with refused("atoms and the weights", kind=rl.NoClosedForm):
        rl.fixed_point(rl.quantile(2) @ rl.categorical([0, 3]) @ rl.bellman, loop())
