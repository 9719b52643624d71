"""What the built-in steps make of an MDP is kept between calls. No answer may depend on that."""

import gc
import pickle
import weakref
from fractions import Fraction

import pytest

import exactrl as rl

OPERATORS = [rl.bellman, rl.no_loop, rl.continuing, rl.one_step, rl.optimality("uniform")]
POLICIES = [{"x": "a"}, "uniform", {"x": "b"}, {"x": {"a": "1/3", "b": "2/3"}}]


def fork(gamma, reward=1):
    moves = {"a": [("1/3", "x", reward), ("2/3", "y", 2)], "b": [(1, "y", rl.empirical([0, 5]))]}
    return rl.MDP({"x": moves, "y": [("1/2", "x", -1), ("1/2", None, 3)]}, gamma)


@pytest.mark.parametrize("estimate", [7, rl.empirical([0, 1, 4])])
def test_a_used_mdp_answers_as_a_new_one_does(estimate):
    used = fork("1/2")
    for gamma in ("1/2", "9/10", 0):
        used = used.with_gamma(gamma)
        for policy in POLICIES:
            for operator in OPERATORS:
                expected = operator.apply(fork(gamma), estimate, policy, times=2)
                assert operator.apply(used, estimate, policy, times=2) == expected


def test_an_mdp_at_the_address_of_a_dead_one_gets_its_own_answer():
    for reward in range(50):
        assert rl.bellman.apply(rl.MDP({0: [(1, 0, reward)]}, "1/2"), 0) == {0: reward}


def test_use_neither_keeps_an_mdp_alive_nor_adds_to_it():
    mdp = fork("1/2")
    rl.bellman.apply(mdp, 0, "uniform")
    size, alive = len(pickle.dumps(mdp)), weakref.ref(mdp)
    rl.no_loop.apply(mdp, rl.dirac(0), "uniform")

    assert len(pickle.dumps(mdp)) == size
    del mdp
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("times", [1, 9, 10, 11])
def test_a_users_step_is_asked_again_on_each_call(times):
    mdp, bonus = rl.MDP({0: [(1, 0, 0)]}, 1), [0]
    operator = rl.step(lambda t, G: bonus[0] + G)
    for bonus[0] in (1, 5):
        assert operator.apply(mdp, 0, times=times) == {0: bonus[0] * times}


@pytest.mark.parametrize("size", [49, 50, 51])
@pytest.mark.parametrize("top", [100, 2**62, 2**63])
def test_backups_agree_with_fractions_where_lists_give_way_to_arrays(size, top):
    mdp = rl.MDP({0: [("1/3", 0, "1/7"), ("2/3", 0, -top)]}, "9/10")
    atoms = range(top - size, top)
    expected = {
        reward + Fraction(9, 10) * z: Fraction(thirds, 3 * size)
        for thirds, reward in ((1, Fraction(1, 7)), (2, -top))
        for z in atoms
    }

    law = rl.bellman.apply(mdp, rl.empirical(atoms))[0]

    assert law.items() == sorted(expected.items())
    assert hash(law) == hash(rl.Distribution(expected))
