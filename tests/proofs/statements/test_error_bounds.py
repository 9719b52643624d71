"""Error bounds against true errors, and exact Lipschitz constants against NumPy."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
import proofs
from tests.support.models import loop, models, shop
from tests.support.results import refused

coin = rl.empirical([0, 1])
few = st.integers(-1, 2).map(Fraction)


@pytest.mark.parametrize(
    ("T", "metric", "start"),
    [
        (rl.optimality, rl.sup_norm, 3),
        (rl.categorical([0, 1, 3]) @ rl.bellman, rl.cramer, coin),
        (rl.quantile(3) @ rl.bellman, rl.wasserstein("oo"), coin),
    ],
    ids=repr,
)
@settings(max_examples=6)
@given(models(rewards=few), st.booleans(), st.integers(0, 3))
def test_the_true_error_is_within_the_bound(T, metric, start, model, by_action, times):
    mdp, policy = model.mdp, model.policy
    u = dict.fromkeys(mdp.pairs if by_action else mdp.states, start)
    truth = rl.fixed_point(T, mdp, policy, by_action=by_action)

    bound = proofs.error_bound(T, metric, mdp, u, policy, times)

    assert rl.sign(bound.upper - metric(T.apply(mdp, u, policy, times), truth)) >= 0
    assert "banach" in bound.axioms


def test_the_bound_is_attained_on_a_loop_for_every_discount():
    bound = proofs.error_bound(rl.bellman, rl.sup_norm, loop(1, rl.gamma), 0, times=2)

    assert sympy.cancel(bound.upper - rl.gamma**2 / (1 - rl.gamma)) == 0


def test_a_cost_without_its_root_gets_no_triangle_inequality():
    # The fixed point is 2, so the squared error is 4. The plain formula would give 4/3.
    squared = rl.Transport(lambda x: x**2)

    assert proofs.error_bound(rl.bellman, squared, loop(), rl.dirac(0)).upper == 4


def test_no_contraction_gives_no_bound():
    mdp = rl.MDP({"x": [(1, "y", 1)], "y": [("1/2", "x", 0), ("1/2", None, 0)]}, gamma=1)

    with refused("below 1", kind=rl.Undecided):
        proofs.error_bound(rl.bellman, rl.sup_norm, mdp, 0)
    assert proofs.error_bound(rl.bellman**2, rl.sup_norm, mdp, 0).upper == 2
    with refused("greedy", kind=rl.Undecided):
        proofs.error_bound(rl.optimality, rl.cramer, shop(), coin)


OPERATORS = [
    rl.bellman,
    rl.lambda_return("1/3"),
    rl.mix([("1/2", rl.no_loop), ("1/2", -rl.n_step(2))]),
]


@pytest.mark.parametrize("p", [1, 2, np.inf])
@settings(max_examples=8)
@given(models(rewards=few), st.sampled_from(OPERATORS))
def test_the_constant_is_the_norm_of_the_matrix(p, model, T):
    mdp, policy = model.mdp, model.policy

    def image(u):
        return np.array(T.apply(mdp, u, policy), float)

    matrix = np.array([image(unit) - image(0) for unit in np.eye(len(mdp.states))]).T

    found = proofs.modulus(T, rl.norm(p), mdp, policy)

    assert found.tight
    assert float(found.upper) == pytest.approx(np.linalg.norm(matrix, p), abs=1e-12)
    gap = np.array(found.witness["v"], float) - np.array(found.witness["u"], float)
    ratio = np.linalg.norm(matrix @ gap, p) / np.linalg.norm(gap, p)
    assert ratio == pytest.approx(float(found.upper), abs=1e-12)


def test_constants_with_a_symbolic_discount():
    sink = rl.MDP({"x": [(1, "y", 0)], "y": [(1, "y", 0)]}, rl.gamma)

    found = [proofs.modulus(rl.bellman, rl.norm(p), sink) for p in (1, 2, "oo")]

    assert [m.upper / rl.gamma for m in found] == [2, sympy.sqrt(2), 1]
    assert all(m.tight for m in found)


def test_a_maximum_has_no_matrix():
    assert proofs.modulus(rl.optimality, rl.norm(1), shop()).upper is None


def test_an_estimate_may_be_an_infinite_law():
    mdp, w1 = rl.MDP({"x": [(1, "x", coin)]}, "1/2"), rl.wasserstein(1)

    bound = proofs.error_bound(rl.bellman, w1, mdp, rl.Uniform(0, 1))

    assert bound.upper == w1(rl.Uniform(0, 1), rl.Uniform(0, 2))
    with pytest.raises(rl.Undecided, match="infinitely far"):
        proofs.error_bound(rl.bellman, w1, mdp, rl.Pareto(1))
