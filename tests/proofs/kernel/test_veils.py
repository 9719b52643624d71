"""One shape stands for every count of actions, and one variable for Python's `max`."""

import copy
import pickle
from contextlib import suppress
from types import FunctionType

import pytest

import exactrl as rl
import proofs
from exactrl.mdp import read_policy
from proofs import claim, eq, le, mdps, policies, value_functions, vectors
from proofs.kernel.runs.covers import Cover
from proofs.kernel.runs.extremes import named_extremes
from proofs.kernel.runs.shapes import WrongCover
from proofs.kernel.runs.trees import Proof
from tests.support.claims import NEEDLE, is_accepted


def over(states, function, **others):
    return claim(mdp=mdps(states, 2), pi=policies(), **others)(function)


def first_run(stated):
    proof = Proof(stated.function, stated.domains, Cover.VEILED)
    proof.begin_shape()
    return proof.follow()


def in_the_library_norm(mdp, pi, u, v):
    Tu, Tv = (rl.bellman.apply(mdp, w, pi) for w in (u, v))
    return le(rl.sup_norm(Tu, Tv), mdp.gamma * rl.sup_norm(u, v))


def in_two_steps(mdp, pi, u, v):
    Tu, Tv = (rl.n_step(2).apply(mdp, w, pi) for w in (u, v))
    return le(rl.sup_norm(Tu, Tv), mdp.gamma**2 * rl.sup_norm(u, v))


def written_out(mdp, pi, u, v):
    def distance(a, b):
        return max(abs(a[x] - b[x]) for x in mdp.states)

    Tu, Tv = (rl.bellman.apply(mdp, w, pi) for w in (u, v))
    return le(distance(Tu, Tv), mdp.gamma * distance(u, v))


@pytest.mark.parametrize("function", [in_the_library_norm, written_out, in_two_steps])
def test_a_contraction_needs_one_shape_for_each_count_of_states(function):
    stated = over(3, function, u=value_functions(), v=value_functions())
    verdict = stated.prove(60).require("proved")

    assert verdict.shapes == ("mdp.states = 1", "mdp.states = 2", "mdp.states = 3")
    assert verdict.axioms == ("pure-callbacks", "symbolic-runs")
    assert proofs.replay(stated, verdict.certificate) == verdict


@pytest.mark.parametrize(
    "query",
    [
        rl.value,
        rl.visitations,
        lambda mdp, pi: rl.value(mdp.with_gamma("1/2"), pi, horizon=2),
        lambda mdp, pi: rl.n_step(2).apply(mdp, 0, pi),
        lambda mdp, pi: rl.fixed_point(rl.bellman, mdp, pi),
    ],
)
def test_what_a_policy_earns_and_visits_leaves_the_veil_in_place(query):
    verdict = over(1, lambda mdp, pi: len(query(mdp, pi)) == 1).prove(60).require("proved")

    assert verdict.certificate["cover"] == "veiled"


LOOKS = [
    lambda mdp, pi: mdp.actions(0),
    lambda mdp, pi: mdp.pairs,
    lambda mdp, pi: mdp.outcomes(0, 1),
    lambda mdp, pi: mdp.with_gamma(0).pairs,
    lambda mdp, pi: copy.copy(mdp),
    lambda mdp, pi: pickle.dumps(pi),
    lambda mdp, pi: repr(mdp),
    lambda mdp, pi: mdp == rl.MDP({0: [(1, 0, 0)]}, mdp.gamma),
    lambda mdp, pi: pi[0],
    lambda mdp, pi: pi.items(),
    lambda mdp, pi: {**pi},
    lambda mdp, pi: pi == {0: {0: 1}},
    lambda mdp, pi: rl.value(mdp),
    lambda mdp, pi: rl.value(mdp, "uniform"),
    lambda mdp, pi: rl.value(mdp, {0: 1}),
    lambda mdp, pi: rl.value(rl.MDP({0: {0: [(1, 0, 0)], 1: [(1, 0, 1)]}}, 0), pi),
    lambda mdp, pi: rl.optimality.apply(mdp, 0),
    lambda mdp, pi: rl.bellman.apply(mdp, {(0, 0): 0, (0, 1): 0}, pi),
    lambda mdp, pi: rl.greedy(mdp, 0),
    lambda mdp, pi: rl.optimal(mdp),
    rl.action_value,
    rl.occupancy,
]


@pytest.mark.parametrize("look", LOOKS)
def test_any_other_look_lifts_the_veil_even_if_the_error_is_swallowed(look):
    def stated(mdp, pi):
        with suppress(BaseException):
            look(mdp, pi)
        return True

    with pytest.raises(WrongCover):
        first_run(over(1, stated))


@pytest.mark.parametrize(
    "stated",
    [
        over(1, lambda mdp, pi: len(pi[0]) == 2),
        over(1, lambda mdp, pi: len(rl.occupancy(mdp, pi)) == 2),
        over(1, lambda mdp, pi, q: len(q) == 2, q=proofs.action_value_functions()),
        claim(mdp=mdps(1, 2, rewards=0, gamma=0))(lambda mdp: len(mdp.pairs) == 2),
    ],
)
def test_a_claim_that_fails_only_with_fewer_actions_is_not_proved(stated):
    assert not is_accepted(stated)


@pytest.mark.parametrize(
    "function",
    [
        lambda mdp, pi: mdp.gamma != NEEDLE,
        lambda mdp, pi: mdp.with_gamma(mdp.gamma / 2).gamma != NEEDLE,
        lambda mdp, pi: mdp.start[0] != NEEDLE,
        lambda mdp, pi: rl.bellman.apply(mdp, 0, pi)[0] != NEEDLE,
    ],
)
def test_the_numbers_that_show_through_the_veil_are_followed(function):
    assert not is_accepted(over(2, function))


def test_a_veiled_policy_is_a_dict_to_isinstance():
    def stated(mdp, pi):
        return [0, mdp.gamma][isinstance(pi, dict)] != NEEDLE

    assert not is_accepted(over(2, stated))


def test_a_policy_of_another_mdp_lifts_the_veil():
    with pytest.raises(WrongCover):
        first_run(over(1, lambda mdp, pi, other: len(rl.value(other, pi)) == 1, other=mdps(1, 2)))


def test_the_largest_and_least_of_many_take_one_path():
    def stated(v):
        return le(min(x + 0 for x in v), max(x + 0 for x in v))

    assert "every path: 1 in" in claim(v=vectors(8))(stated).prove(60).require("proved").reason
    assert "max" not in globals()


def test_the_stand_ins_stay_until_the_last_run_in_their_module_has_ended():
    first, second = named_extremes(over), named_extremes(first_run)
    first.__enter__()
    with suppress(KeyboardInterrupt), second:
        first.__exit__(None, None, None)
        assert {"max", "min"} <= globals().keys()
        raise KeyboardInterrupt

    assert not {"max", "min"} & globals().keys()


def test_a_module_keeps_its_own_max_and_a_min_that_it_defines_meanwhile():
    function = FunctionType(over.__code__, names := {"max": sum})
    with named_extremes(function):
        assert names["max"] is sum
        names["min"] = len

    assert (names["max"], names["min"]) == (sum, len)


def tells_by_identity(x):
    items = [-((x - NEEDLE) ** 2), x - NEEDLE - 1, (x - NEEDLE) ** 2 / 2]
    return max(item for item in items) is not items[0]


@pytest.mark.parametrize(
    "function",
    [
        tells_by_identity,
        lambda x: type(min((x - NEEDLE) ** 2 * k if k else 0 for k in (1, 2, 3, 0))) is int,
        lambda x: max((-k * (x - NEEDLE) ** 2 for k in (1, 2, 3)), default=1) < 0,
        lambda x: max((k * (x - NEEDLE) ** 2 for k in (1, 2, 3)), key=lambda y: -y) > 0,
        lambda x: max((-k * (x - NEEDLE) ** 2, k) for k in (1, 2, 3))[1] == 1,
        lambda x: min(abs(x - NEEDLE) * k for k in (1, 2, 3)) > 0,
        lambda x: eq(min(x * k - k * k for k in (1, 2, 3)), max(x * k - k * k for k in (1, 2, 3))),
    ],
)
def test_a_named_maximum_proves_nothing_that_the_builtin_makes_false(function):
    assert not is_accepted(claim(x=proofs.reals())(function))


@pytest.mark.parametrize("paid", [True, False])
def test_the_one_method_that_reads_actions_behind_the_veil_ignores_those_not_taken(paid):
    taken = {0: {0: [("1/3", 1, 2), ("2/3", None, 5)]}, 1: {0: [(1, 0, 1)]}}
    wider = {x: actions | {1: [("1/2", 0, 7), ("1/2", 1, 9)]} for x, actions in taken.items()}
    small, large = (rl.MDP(table, "1/2") for table in (taken, wider))
    weights = read_policy(small, None)

    assert small.steps_under(weights, paid) == large.steps_under(weights, paid)
