"""Each rule of the kernel against real runs, and wrong rules to show that the runs can tell."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

import exactrl as rl
import proofs
from exactrl.numbers import expression_of
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.laws import Mixing, laws_of
from proofs.kernel.operators.moduli import bound_on_all_mdps, bound_on_mdp

METRICS = [
    rl.sup_norm,
    rl.wasserstein(1),
    rl.wasserstein(2),
    rl.wasserstein("oo"),
    rl.cramer,
    rl.lp(3),
    rl.kolmogorov,
    rl.total_variation,
    rl.energy("1/2"),
    rl.Transport(lambda x: x**2 / 2 if abs(x) <= 1 else abs(x) - 0.5, name="huber"),
    rl.Transport(lambda x: max(x, -3 * x), name="pinball"),
    rl.CdfIntegral(lambda x: x**2 + x**4, name="quartic"),
]
SCALES = [0, 1, -1, 2, Fraction(1, 2), Fraction(-2, 3)]


def random_operator(random, depth):
    if depth == 0:
        return random.choice([rl.bellman, rl.no_loop, rl.continuing, rl.bellman**0])
    first, second = (random_operator(random, random.randrange(depth)) for _ in range(2))
    scale, weight = random.choice(SCALES), Fraction(random.randint(1, 3), 4)
    return random.choice(
        [
            1 + scale * first,
            first @ second,
            first.mean(),
            rl.mix([(weight, first), (1 - weight, second)]),
            rl.mix([(weight, first), (1 - weight, scale)]),
            rl.step(lambda t, G: scale * G if t.self_loop else t.reward + t.gamma * first),
            rl.step(lambda t, G: first if t.reward > 0.5 else scale * t.gamma * G),
            rl.lambda_return(weight) @ first,
            rl.categorical([-1, weight, 2]) @ first,
            rl.quantile(3) @ first,
            rl.step(lambda t, G: rl.clip(t.reward)(scale * first)),
            rl.best(first),
        ]
    )


def search_against(bound, operator, metric, evaluations):
    stated = proofs.contraction(operator, metric, expression_of(bound.factor))
    return stated.search(evaluations=evaluations)


@pytest.mark.parametrize("metric", METRICS, ids=repr)
def test_no_run_exceeds_the_bound_for_all_mdps(metric):
    random, bounded = Random(repr(metric)), 0
    for _ in range(10):
        operator = random_operator(random, 2)
        try:
            bound = bound_on_all_mdps(operator, laws_of(metric))
        except NoRule:
            continue
        bounded += 1
        assert search_against(bound, operator, metric, 15).status == "unknown", operator
    assert bounded >= 4


@pytest.mark.parametrize("metric", METRICS[:5], ids=repr)
def test_no_run_exceeds_the_bound_for_one_mdp(metric):
    table = {0: [("1/3", 0, 1), ("1/3", 1, 0), ("1/3", None, 2)], 1: [("1/4", 0, 1), ("3/4", 1, 0)]}
    mdp, random, bounded = rl.MDP(table, "2/3"), Random(1), 0
    for _ in range(8):
        operator = random_operator(random, 2)
        try:
            factor = expression_of(bound_on_mdp(operator, laws_of(metric), mdp, None).factor)
        except NoRule:
            continue
        bounded += 1
        stated = proofs.contraction(operator, metric, factor, on=mdp)
        assert stated.search(evaluations=15).status == "unknown", operator
    assert bounded >= 4


@pytest.mark.parametrize(
    ("operator", "metric", "wrong"),
    [
        (rl.continuing, rl.wasserstein("oo"), {"mixing": Mixing.CONVEX}),
        (
            rl.continuing,
            rl.wasserstein(2),
            {"mixing": Mixing.SEMINORM, "norm_power": 2 * rl.numbers.ONE},
        ),
        (rl.one_step, rl.cramer, {"mean_is_closer": True}),
        (rl.bellman, rl.total_variation, {"degree": rl.numbers.ONE}),
        (rl.bellman, METRICS[-3], {"degree": 2 * rl.numbers.ONE}),
        (2 * rl.bellman**0, rl.Transport(lambda x: x**2 + x**4), {"growth": 2 * rl.numbers.ONE}),
        (-rl.bellman, METRICS[-2], {"is_even": True}),
        (rl.continuing, METRICS[-1], {"dilution": 4 * rl.numbers.ONE}),
    ],
    ids=[
        "weighted sum in w_oo",
        "signed measure in w_2",
        "means in Cramer",
        "scaling in TV",
        "Huber as a square",
        "growth of a quartic",
        "reflected pinball",
        "dilution",
    ],
)
def test_the_runs_catch_a_wrong_law(operator, metric, wrong):
    bound = bound_on_all_mdps(operator, replace(laws_of(metric), **wrong))

    assert search_against(bound, operator, metric, 300).status == "refuted"


def test_a_recursion_lists_banach_among_its_axioms():
    laws = laws_of(rl.sup_norm)

    assert Axiom.BANACH in bound_on_all_mdps(rl.lambda_return("1/2"), laws).axioms
    assert Axiom.BANACH not in bound_on_all_mdps(rl.bellman, laws).axioms


def test_a_subclass_of_a_family_inherits_no_law():
    class Doubtful(rl.Transport):
        pass

    with pytest.raises(NoRule):
        laws_of(Doubtful(abs))
