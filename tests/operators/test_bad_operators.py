"""Malformed operators and estimates, and backups that are too large."""

import math

import pytest

import exactrl as rl
from tests.support.models import loop, shop
from tests.support.results import refused

COIN = rl.empirical([0, 1])


@pytest.mark.parametrize(
    ("build", "mentions"),
    [
        (lambda: rl.n_step(0), ["n must", "0"]),
        (lambda: rl.n_step(1.5), ["n must", "3/2"]),
        (lambda: rl.lambda_return(1), ["lambda", "[0, 1)", "is 1"]),
        (lambda: rl.lambda_return(-0.5), ["lambda", "-1/2"]),
        (lambda: rl.lambda_return(math.nan), ["lambda", "nan"]),
        (lambda: rl.step(3), ["step", "3"]),
        (lambda: rl.mix([("1/2", rl.bellman)]), ["mix", "1/2"]),
        (lambda: rl.mix([(2, rl.bellman), (-1, rl.no_loop)]), ["mix", "-1"]),
        (lambda: rl.mix([rl.bellman, rl.no_loop]), ["mix", "bellman"]),
        (lambda: rl.mix([(1, None)]), ["mix", "None"]),
        (lambda: rl.bellman @ 3, ["3", "operator"]),
        (lambda: rl.fixed_point(rl.n_step, loop()), ["n_step", "operator"]),
        (lambda: rl.fixed_point(loop(), rl.bellman), ["MDP", "operator"]),
        (lambda: rl.bellman.apply(0, loop()), ["MDP", "0"]),
        (lambda: rl.bellman.apply(loop(), 0, times=-1), ["times", "-1"]),
        (lambda: rl.bellman.apply(shop(), 0), ["'x'", "policy"]),
        (lambda: rl.fixed_point(rl.bellman, shop()), ["'x'", "policy"]),
    ],
)
def test_a_malformed_call_is_refused(build, mentions):
    with refused(*mentions):
        build()


@pytest.mark.parametrize(
    ("estimate", "mentions"),
    [
        ({"x": 0}, ["'y'"]),
        ({"x": 0, "y": 0, "z": 0}, ["'z'"]),
        ({"x": 0, "y": math.nan}, ["'y'", "nan"]),
        ({"x": COIN, "y": None}, ["'y'", "None"]),
        ({("x", "stay"): 0}, ["('x', 'quit')"]),
        ([0, 0, 0], ["3 entries", "2 states"]),
        (None, ["None"]),
    ],
)
def test_a_malformed_estimate_is_refused(estimate, mentions):
    with refused("estimate", *mentions):
        rl.bellman.apply(shop(), estimate, "uniform")


@pytest.mark.parametrize(
    "callback",
    [
        lambda t, G: G * G,
        lambda t, G: G + G,
        lambda t, G: 1 / G,
        lambda t, G: abs(G),
        lambda t, G: max(G, 0),
        lambda t, G: t.reward if G else 0,
        lambda t, G: 1 if G == 0 else G,
        lambda t, G: t.reward + G**2,
    ],
    ids=["product", "sum", "quotient", "abs", "max", "truth", "equality", "square"],
)
def test_a_step_cannot_inspect_the_estimate_or_be_nonlinear_in_it(callback):
    with refused("estimate"):
        rl.step(callback).apply(loop(), 3)


def test_a_step_must_return_something():
    with refused("step", "None"):
        rl.step(lambda t, G: None).apply(loop(), 0)


def test_a_step_takes_a_transition_and_an_estimate():
    with refused("step", "(t, G)"):
        rl.step(lambda t: t.reward).apply(loop(), 0)


def test_a_step_that_returns_itself_is_refused():
    endless = rl.step(lambda t, G: endless)

    with refused("nested"):
        endless.apply(loop(), 0)


def test_the_lambda_return_of_laws_is_not_truncated_on_a_cycle():
    with refused("cycle", kind=rl.NoClosedForm):
        rl.lambda_return("1/2").apply(loop(), rl.dirac(0))


def test_a_backup_may_reach_the_atom_limit_and_not_pass_it():
    with rl.limits(atoms=64):
        assert len(rl.bellman.apply(loop(COIN), rl.dirac(0), times=6)["x"]) == 64
        with refused("128", "64", "limits(atoms=", kind=rl.LimitExceeded):
            rl.bellman.apply(loop(COIN), rl.dirac(0), times=7)


def test_hopeless_backups_are_refused_by_the_default_limit():
    with refused("atoms", "limits(atoms=", kind=rl.LimitExceeded):
        rl.bellman.apply(loop(COIN, gamma="9/10"), rl.dirac(0), times=100)


def test_backups_whose_atoms_merge_are_not_refused():
    mdp = loop(rl.empirical([0, 1]), gamma=1)

    with rl.limits(atoms=7000):
        result = rl.bellman.apply(mdp, rl.empirical(range(3000)), times=40)

    assert len(result["x"]) == 3040


@pytest.mark.parametrize(
    ("change", "mention"), [({"atom": 5}, "'atom'"), ({"atoms": 0}, "0"), ({"steps": "x"}, "'x'")]
)
def test_a_limit_has_a_known_name_and_a_positive_size(change, mention):
    with refused("limit", mention):
        rl.limits(**change)
