"""Word algebra proves identities at every number of states, and nothing that is false."""

import pytest

import exactrl as rl
import proofs
from exactrl.numbers import ONE, read_number
from proofs.kernel.axioms import NoRule
from proofs.kernel.identities.words import (
    COLUMN,
    ROW,
    SQUARE,
    Letter,
    Multiple,
    Words,
    check_vanishes,
)


def verdict_on(sides, episodic=True):
    return proofs.identity(episodic)(lambda c: proofs.eq(*sides(c))).check(seconds=0.3)


@pytest.mark.parametrize(
    ("sides", "episodic"),
    [
        (lambda c: (c.n @ c.r, c.h @ c.V), True),
        (lambda c: (c.V, c.r + c.gamma * c.P @ c.V), True),
        (lambda c: (c.P @ c.P @ c.ones, c.ones), False),
        (lambda c: (c.r @ c.h @ c.ones, c.r), True),
        (lambda c: (c.n, c.h + c.gamma * c.h @ c.P + c.gamma**2 * c.n @ c.P @ c.P), True),
        (lambda c: (c.n @ (c.V - c.gamma * (c.P @ c.V)), c.h @ c.V), True),
        (lambda c: (c.mu @ c.ones, 1), False),
        (lambda c: (0, c.V - c.r - c.gamma * c.P @ c.V), True),
        (lambda c: ((c.h @ c.V) ** 2, (c.n @ c.r) * (c.h @ c.V)), True),
        (lambda c: (c.h @ c.P @ c.P @ c.P @ c.ones, 1), False),
        (lambda c: ((c.n @ c.ones) * c.mu, c.n), False),
        (lambda c: (c.n @ c.r / (c.n @ c.ones), (1 - c.gamma) * c.h @ c.V), False),
    ],
)
def test_a_true_identity_is_proved_in_general(sides, episodic):
    verdict = verdict_on(sides, episodic)

    assert (verdict.status, verdict.general) == ("proved", True)
    assert ("no episode ends" in verdict.scope) is not episodic


@pytest.mark.parametrize(
    "sides",
    [
        lambda c: (c.n @ c.ones, 1 / (1 - c.gamma)),
        lambda c: (c.V, c.r + c.P @ c.V),
        lambda c: (c.n @ c.P @ c.r, c.n @ c.r),
        lambda c: (c.h @ c.P @ c.ones, 1),
        lambda c: (c.mu, (1 - c.gamma) * c.n),
    ],
)
def test_a_false_identity_is_refuted(sides):
    assert verdict_on(sides).status == "refuted"


def test_an_identity_that_divides_by_gamma_is_not_proved_for_gamma_zero():
    verdict = verdict_on(lambda c: (c.n @ c.P, (c.n - c.h) / c.gamma))

    assert verdict.status == "unknown"
    assert "division by zero" in verdict.reason


def test_a_branch_on_gamma_is_not_hidden_by_catching_its_error():
    def sides(c):
        try:
            is_rare = c.gamma == 0.123456
        except Exception:
            is_rare = False
        return c.h @ c.ones, 2 if is_rare else 1

    assert verdict_on(sides).witness["mdp"].gamma == rl.number("0.123456")


@pytest.mark.parametrize("sides", [lambda c: (sum(c.mu), 1), lambda c: (c.P @ c.n, c.n)])
def test_operands_that_do_not_fit_are_a_fault_and_not_a_refutation(sides):
    verdict = verdict_on(sides)

    assert (verdict.status, verdict.faulty) == ("unknown", True)


def test_an_inequality_is_never_proved_by_words():
    stated = proofs.identity()(lambda c: proofs.ge(c.n @ c.ones, 1))

    assert stated.check(seconds=0.1).status == "unknown"


n, P, r = Letter("n", ROW), Letter("P", SQUARE), Letter("r", COLUMN)


def test_the_checker_expands_the_cofactors():
    stationary = Words.of(n) @ Words.of(P) - Words.of(n)
    goal = stationary @ Words.of(r)

    check_vanishes(goal, [stationary], [Multiple(ONE, (), 0, (r,))])
    for wrong in ([], [Multiple(2 * ONE, (), 0, (r,))], [Multiple(ONE, (), 0, (P, r))]):
        with pytest.raises(NoRule, match="do not add up"):
            check_vanishes(goal, [stationary], wrong)


def test_the_checker_refuses_to_cancel_a_factor_that_may_be_zero():
    gamma = read_number("gamma")

    with pytest.raises(NoRule, match="divide by zero"):
        check_vanishes(Words.of(n), [Words.of(n) * gamma], [Multiple(1 / gamma, (), 0, ())])
