"""Users' code that goes one way on symbols and another on numbers, and asks no comparison."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import exactrl as rl
import proofs
from proofs import claim, eq, le, mdps, policies, reals
from tests.support.claims import NEEDLE, attempted, is_accepted

UNIT = reals("[0, 1]")


def obstacles(stated):
    attempts = attempted(stated)

    assert not any(proof.is_complete for proof in attempts.proofs)
    return " ".join(attempts.obstacles)


def test_a_comparison_in_a_pool_that_is_already_running_proves_nothing():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()

        assert "another thread" in obstacles(
            claim(x=UNIT)(lambda x: all(pool.map(lambda y: y != NEEDLE, [x])))
        )


def test_a_comparison_in_a_new_thread_proves_nothing():
    def stated(x):
        answers = []
        thread = threading.Thread(target=lambda: answers.append(x != NEEDLE))
        thread.start()
        thread.join()
        return answers[0]

    assert "another thread" in obstacles(claim(x=UNIT)(stated))


def notes_actions(mdp, pi):
    seen = set()
    rl.step(lambda t, G: seen.add(t.action) or G).apply(mdp, 0, pi)
    return len(seen) == 2


def counts_endings(mdp, pi):
    count = 0

    def step(t, G):
        nonlocal count
        count += t.terminal
        return G

    rl.step(step).apply(mdp, 0, pi)
    return count > 0


def tallies(mdp, pi):
    tally = {True: False, False: False}
    rl.step(lambda t, G: tally.update({t.terminal: True}) or G).apply(mdp, 0, pi)
    return tally[True]


@pytest.mark.parametrize("function", [notes_actions, counts_endings, tallies])
def test_a_callback_that_takes_notes_would_see_the_padding(function):
    stated = claim(mdp=mdps(1, 2, episodic=True), pi=policies())(function)

    assert "changes something outside itself" in obstacles(stated)


def test_a_callback_may_read_its_surroundings_and_catch_a_missing_key():
    def stated(mdp):
        bonus, table = [1] * 1000, rl.value(mdp, horizon=0)

        def step(t, G):
            with suppress(KeyError):
                return table[t.next_state] + bonus[0]
            return 0

        return le(rl.step(step).apply(mdp, 0), 1)

    assert is_accepted(claim(mdp=mdps(1, 1, episodic=True))(stated))


def is_at_the_needle(x):
    """On a symbol the library raises, for the sake of an atom that has no weight at the needle."""
    p = (x - NEEDLE) ** 2 / (1 + (x - NEEDLE) ** 2)
    try:
        rl.Distribution([(0, p), (1, 1 - p)]).pushforward(lambda z: 1 / z)
    except ZeroDivisionError:
        return False
    return True


def test_an_error_that_a_callback_swallows_proves_no_claim():
    def stated(x):
        return eq(rl.dirac(x).pushforward(is_at_the_needle).mean(), 0)

    assert not claim(x=UNIT)(stated)(NEEDLE)
    assert "the library raises" in obstacles(claim(x=UNIT)(stated))


def compares_with_care(x):
    with suppress(Exception):
        return x == NEEDLE
    return False


SYMBOLIC = rl.MDP({0: [(1, 0, rl.parameter("r"))]}, "1/2")


@pytest.mark.parametrize("metric", [rl.sup_norm, rl.wasserstein(1)])
@pytest.mark.parametrize(
    ("test", "on"),
    [(is_at_the_needle, None), (is_at_the_needle, SYMBOLIC), (compares_with_care, SYMBOLIC)],
)
def test_an_error_that_a_step_swallows_gives_no_modulus(test, on, metric):
    operator = rl.step(lambda t, G: 5 * G if test(t.reward) else G / 2)
    found = proofs.modulus(operator, metric, on=on)

    assert operator.apply(SYMBOLIC.subs("r", NEEDLE), 1) == {0: 5}
    assert found.upper is None
    assert "the library raises" in found.reason


def test_an_error_that_a_step_swallows_gives_no_fixed_point_and_no_lower_bound():
    operator = rl.step(lambda t, G: 0 * G if is_at_the_needle(t.reward) else t.reward + G / 2)

    assert proofs.modulus(operator, rl.sup_norm, on=SYMBOLIC.subs("r", NEEDLE)).upper == 0
    assert proofs.modulus(operator, rl.sup_norm, on=SYMBOLIC).lower == 0
    assert proofs.fixed_point(operator, rl.value, on=SYMBOLIC).prove(0.3).status == "unknown"


def test_an_error_that_a_cost_swallows_gives_no_modulus():
    metric = rl.Transport(lambda x: 0 * x if is_at_the_needle(x) else abs(x))

    assert proofs.modulus(rl.bellman, metric).upper is None
    assert proofs.contraction(rl.bellman, metric).prove(0.5).status != "proved"


def test_a_step_may_catch_its_own_division_by_zero():
    def step(t, G):
        try:
            return 1 / t.reward + t.gamma * G
        except ZeroDivisionError:
            return t.gamma * G

    assert proofs.modulus(rl.step(step), rl.sup_norm).upper == rl.gamma
