"""The rules for equal operators and for fixed points against real runs, and their wrong twins."""

from fractions import Fraction
from itertools import combinations, product

import pytest

import exactrl as rl
import proofs
from proofs.kernel.axioms import NoRule
from proofs.kernel.operators import invariants, trajectories

T, HALF = rl.bellman, Fraction(1, 2)
OPERATORS = [
    T,
    rl.no_loop,
    rl.continuing,
    rl.one_step,
    T @ T,
    rl.step(lambda t, G: t.reward + t.gamma * T),
    rl.step(lambda t, G: t.reward if t.terminal else t.reward + t.gamma * G),
    rl.step(lambda t, G: t.reward + t.gamma * (1 + G)),
    T @ (1 + T**0),
    rl.step(lambda t, G: 2 * t.reward + t.gamma * G),
    rl.mix([(HALF, T), (HALF, rl.continuing)]),
    rl.mix([(HALF, 2 * T), (HALF, 0)]),
    rl.lambda_return(HALF) @ rl.no_loop,
]


def is_derived(rule, *arguments):
    try:
        rule(*arguments)
    except NoRule:
        return False
    return True


def equalities():
    for (a, b), on_values in product(combinations(OPERATORS, 2), (False, True)):
        if is_derived(trajectories.agree, a, b, on_values):
            yield proofs.equality(a, b, values_only=on_values)


def fixed_points():
    return (
        proofs.fixed_point(x, rl.value) for x in OPERATORS if is_derived(invariants.keeps_values, x)
    )


def is_refuted(stated):
    return stated.search(evaluations=25).status == "refuted"


@pytest.mark.parametrize("derived", [equalities, fixed_points])
def test_no_run_contradicts_what_is_derived(derived):
    statements = list(derived())

    assert len(statements) >= 8
    assert not any(map(is_refuted, statements))


@pytest.mark.parametrize(
    ("derived", "owner", "name", "wrong"),
    [
        (equalities, trajectories._OneTrajectory, "mean", lambda self, x: x),
        (equalities, trajectories._OneTrajectory, "as_estimate", lambda self, field: field),
        (equalities, trajectories._LazyTransition, "__getattr__", lambda self, name: False),
        (fixed_points, invariants, "Kind", [invariants.Kind.MOVE]),
    ],
    ids=["a mean is the law", "estimates outlive the end", "no loops", "only moves"],
)
def test_the_runs_catch_a_wrong_rule(monkeypatch, derived, owner, name, wrong):
    if name == "Kind":
        wrong = type("Kinds", (list,), {"END": invariants.Kind.END})(wrong)
    monkeypatch.setattr(owner, name, wrong)

    assert any(map(is_refuted, derived()))
