"""Each operator, on values and on laws, against its definition."""

from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import blend, expectation, image
from tests.support.models import estimates, loop, models, shop
from tests.support.results import at, entries, laws_of
from tests.support.strategies import laws_on, long_laws, numbers, shares, small

ZERO = {Fraction(0): Fraction(1)}
few_atoms = laws_on(numbers, 2)


# A rule gives the law of one transition's target from (state, action, reward, next state),
# the discount, and the law of the estimate at the next state.
def bellman(x, a, r, y, g, law):
    return image(law, lambda z: r + g * z)


def no_loop(x, a, r, y, g, law):
    return image(law, lambda z: r if x == y else r + g * z)


def continuing(x, a, r, y, g, law):
    return blend([(1 - g, {r: 1}), (g, image(law, lambda z: r + z))])


def one_step(x, a, r, y, g, law):
    return {r + g * expectation(law): 1}


def clipped(x, a, r, y, g, law):
    return {Fraction(7): 1} if y is None else image(law, lambda z: min(r, 1) - g * z / 3)


def by_name(x, a, r, y, g, law):
    return image(law, lambda z: (x == "x") + 2 * (a == "b") + (g * z if y == "y" else r))


def noisy(x, a, r, y, g, law):
    return blend((Fraction(1, 2), image(law, lambda z, e=e: r + e + g * z)) for e in (-1, 2))


RULES = {
    bellman: rl.bellman,
    no_loop: rl.no_loop,
    continuing: rl.continuing,
    one_step: rl.one_step,
    clipped: rl.step(lambda t, G: 7 if t.terminal else min(t.reward, 1) - t.gamma * G / 3),
    by_name: rl.step(
        lambda t, G: (
            (t.state == "x")
            + 2 * (t.action == "b")
            + (t.gamma * G if t.next_state == "y" else t.reward)
        )
    ),
    noisy: rl.step(lambda t, G: t.reward + t.gamma * G + rl.empirical([-1, 2])),
}
rules = st.sampled_from(list(RULES))


def backup(rule, model, eta, places=None):
    ahead = {None: ZERO, **eta}
    return {
        place: blend(
            (p, rule(place[0], a, r, y, model.gamma, ahead[y])) for p, a, r, y in model.steps(place)
        )
        for place in places or model.table
    }


def looked_ahead(model, eta, place, n):
    ahead = {None: ZERO, **eta}
    return blend(
        (p, image(ahead[y], lambda z, earned=earned: earned + model.gamma**n * z))
        for (earned, y), p in model.paths(place, n).items()
    )


def check(operator, model, eta, expected, **options):
    """On laws the operator gives `expected`, and on their means it gives its means."""
    mdp = model.mdp
    laws = {key: rl.Distribution(law) for key, law in eta.items()}
    means = {key: expectation(law) for key, law in eta.items()}

    assert laws_of(operator.apply(mdp, laws, model.policy, **options)) == expected
    assert entries(operator.apply(mdp, means, model.policy, **options)) == {
        key: expectation(law) for key, law in expected.items()
    }


@st.composite
def problems(draw, acyclic=False):
    model = draw(models(acyclic=acyclic))
    return model, draw(estimates(model.table, few_atoms))


@settings(max_examples=30)
@given(problems())
def test_one_backup_averages_the_target_over_transitions(problem):
    model, eta = problem

    for rule, operator in RULES.items():
        check(operator, model, eta, backup(rule, model, eta))
        check(operator, model, eta, backup(rule, model, eta, model.pairs), by_action=True)


@settings(max_examples=15)
@given(models(states=2), rules, st.data())
def test_one_backup_of_long_laws_does_not_overflow(model, rule, data):
    eta = data.draw(estimates(model.table, long_laws(70, 200)))

    check(RULES[rule], model, eta, backup(rule, model, eta))


@settings(max_examples=25)
@given(models(), rules, st.integers(9, 14), st.data())
def test_a_long_run_on_values_is_one_backup_after_another(model, rule, times, data):
    start = current = data.draw(estimates(model.table, numbers))
    for _ in range(times):
        last = {x: {value: Fraction(1)} for x, value in current.items()}
        current = {x: expectation(law) for x, law in backup(rule, model, last).items()}
    by_pair = {
        pair: expectation(law) for pair, law in backup(rule, model, last, model.pairs).items()
    }
    repeated = RULES[rule] ** times

    assert entries(RULES[rule].apply(model.mdp, start, model.policy, times)) == current
    assert entries(repeated.apply(model.mdp, start, model.policy, by_action=True)) == by_pair


def test_a_callback_is_run_afresh_in_each_call():
    bonus = [0]
    operator, mdp = rl.step(lambda t, G: bonus[0] + t.gamma * G), loop(0)
    before = operator.apply(mdp, 0)["x"]
    bonus[0] = 5

    assert (before, operator.apply(mdp, 0)["x"]) == (0, 5)


@settings(max_examples=40)
@given(models(), rules, st.data())
def test_an_estimate_by_action_is_averaged_by_the_policy_at_the_next_state(model, rule, data):
    eta = data.draw(estimates(model.pairs, few_atoms))
    current = eta
    for _ in range(2):
        by_state = {
            x: blend((w, current[x, a]) for a, w in weights.items())
            for x, weights in model.policy.items()
        }
        current = backup(rule, model, by_state, model.pairs)

    check(RULES[rule], model, eta, current, times=2)


@settings(max_examples=30)
@given(problems(), st.integers(1, 3))
def test_n_steps_average_over_the_paths_of_that_length(problem, n):
    model, eta = problem
    by_state = {x: looked_ahead(model, eta, x, n) for x in model.table}
    by_action = {pair: looked_ahead(model, eta, pair, n) for pair in model.pairs}

    check(rl.n_step(n), model, eta, by_state)
    check(rl.bellman, model, eta, by_state, times=n)
    check(rl.n_step(n), model, eta, by_action, by_action=True)


@settings(max_examples=40)
@given(problems(), rules, rules, shares)
def test_a_mix_weighs_its_parts_and_a_composition_starts_on_the_right(problem, f, g, weight):
    model, eta = problem
    first, second = backup(f, model, eta), backup(g, model, eta)
    mixed = {x: blend([(weight, first[x]), (1 - weight, second[x])]) for x in eta}

    check(rl.mix([(weight, RULES[f]), (1 - weight, RULES[g])]), model, eta, mixed)
    check(RULES[g] @ RULES[f], model, eta, backup(g, model, first))


@settings(max_examples=25)
@given(problems())
def test_a_step_inside_a_step_looks_two_transitions_ahead(problem):
    model, eta = problem
    nested = rl.step(lambda t, G: t.reward + t.gamma * (rl.bellman @ G))

    check(nested, model, eta, {x: looked_ahead(model, eta, x, 2) for x in eta})


@settings(max_examples=40)
@given(models(states=4), shares | st.just(Fraction(0)), st.data())
def test_the_lambda_return_adds_the_discounted_temporal_differences(model, weight, data):
    v = data.draw(estimates(model.table, numbers))
    traces = model.resolvent(model.gamma * weight)
    errors = {x: model.backed_up(x, v) - v[x] for x in v}
    expected = {x: v[x] + sum(traces[x, y] * errors[y] for y in v) for x in v}

    assert entries(rl.lambda_return(weight).apply(model.mdp, v, model.policy)) == expected


@settings(max_examples=30)
@given(problems(acyclic=True), shares, st.booleans())
def test_the_lambda_return_of_laws_mixes_n_steps_until_every_episode_ends(problem, lam, by_action):
    model, eta = problem
    weights = {1: 1 - lam, 2: (1 - lam) * lam, 3: lam**2}
    expected = {
        place: blend((w, looked_ahead(model, eta, place, n)) for n, w in weights.items())
        for place in (model.pairs if by_action else model.table)
    }

    check(rl.lambda_return(lam), model, eta, expected, by_action=by_action)


@settings(max_examples=15)
@given(models(st.just(rl.gamma), small), rules, shares)
def test_a_backup_with_a_symbolic_discount_is_right_at_each_discount(model, rule, gamma):
    eta = {x: {Fraction(-1): Fraction(1, 3), Fraction(2): Fraction(2, 3)} for x in model.table}
    result = RULES[rule].apply(model.mdp, rl.Distribution(eta["x"]), model.policy)
    point = {rl.gamma: gamma}
    substituted = {
        x: blend((at(p, point), {at(z, point): 1}) for z, p in law.items())
        for x, law in result.items()
    }

    assert substituted == backup(rule, replace(model, gamma=gamma), eta)


@pytest.mark.parametrize("start", [0, 2**31 - 1, 2**55, -(2**63)])
def test_backups_of_a_fair_reward_fill_a_dyadic_grid(start):
    result = rl.bellman.apply(loop(rl.empirical([0, 1])), rl.dirac(start), times=10)
    grid = {Fraction(start + 2 * j, 1024): Fraction(1, 1024) for j in range(1024)}

    assert laws_of(result) == {"x": grid}


def test_no_backups_leave_the_estimate_as_it_is():
    assert entries(rl.bellman.apply(shop(), [3, 4], "uniform", times=0)) == {"x": 3, "y": 4}


def test_a_backup_by_action_needs_no_policy():
    result = rl.bellman.apply(shop(), 10, by_action=True)

    assert [2 * q for q in result.values()] == [19, 1, 18]


def test_a_number_among_laws_is_a_point_mass():
    result = rl.bellman.apply(shop(), {"x": rl.empirical([0, 1]), "y": 10}, "uniform")

    assert result["y"] == rl.dirac(9)
