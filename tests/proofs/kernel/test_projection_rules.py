"""The rules for projections and greedy choice, their lemmas, and the rules that would be wrong."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
import proofs
from exactrl.metrics import TotalVariation
from exactrl.numbers import expression_of
from exactrl.operators import Categorical, Quantile
from proofs.kernel.metrics.laws import laws_of
from proofs.kernel.operators.moduli import bound_at_a_state, bound_on_all_mdps
from tests.support.laws import blend, cdf_of, quantile_of
from tests.support.results import law_of
from tests.support.strategies import laws_on, numbers

g, w = rl.gamma, rl.wasserstein
grid, quantiles, clip = rl.categorical([0, 1, 2]), rl.quantile(4), rl.clip(0, 5)
laws = laws_on(numbers, 3)
supports = st.lists(numbers, min_size=2, max_size=4, unique=True).map(sorted)


@pytest.mark.parametrize(
    ("operator", "metric", "expected", "axiom"),
    [
        (grid @ rl.bellman, rl.cramer, rl.sqrt(g), "categorical"),
        (grid @ rl.bellman, w(1), g, "categorical"),
        (rl.bellman @ grid, rl.energy(1), rl.sqrt(g), "categorical"),
        (quantiles @ rl.n_step(2), w("oo"), g**2, "quantile"),
        (clip @ rl.bellman, w(2), g, "clipping"),
        (rl.optimality, rl.sup_norm, g, "induction"),
        (grid @ rl.optimality**2, rl.sup_norm, g**2, "clipping"),
    ],
    ids=repr,
)
def test_known_moduli(operator, metric, expected, axiom):
    found = proofs.modulus(operator, metric)

    assert found.upper == expected
    assert axiom in found.axioms


def test_the_main_moduli_are_attained():
    assert proofs.modulus(grid @ rl.bellman, rl.cramer).tight
    assert proofs.modulus(quantiles @ rl.bellman, w("oo")).tight
    assert proofs.modulus(rl.optimality, rl.sup_norm).tight


@pytest.mark.parametrize(
    ("operator", "metric", "wrong"),
    [
        (rl.optimality, w(1), {"on_values": True}),
        (rl.optimality("uniform"), rl.cramer, {"on_values": True}),
        (grid @ rl.bellman, w(2), {"projections": (Categorical,)}),
        (grid @ rl.bellman, w("oo"), {"projections": (Categorical,)}),
        (quantiles @ rl.bellman, w(1), {"projections": (Quantile,)}),
    ],
    ids=repr,
)
def test_an_unsound_rule_is_not_used_and_would_be_refuted(operator, metric, wrong):
    bound = bound_on_all_mdps(operator, replace(laws_of(metric), **wrong))

    assert proofs.modulus(operator, metric).upper is None
    verdict = proofs.contraction(operator, metric, expression_of(bound.factor)).check()
    assert verdict.status == "refuted"


def test_pooling_masses_is_not_assumed_to_lower_their_squares():
    squares = TotalVariation(rl.cramer.cost)
    u, v = rl.empirical([6, 7]), rl.empirical([-1, -2])

    assert squares(clip(u), clip(v)) > squares(u, v)
    assert proofs.modulus(clip, squares).upper is None


def test_a_support_that_may_be_out_of_order_has_no_rule():
    for project in (rl.categorical, lambda ends: rl.clip(*ends)):
        T = rl.step(lambda t, G, project=project: project([0, t.reward])(t.gamma * G))

        assert proofs.modulus(T, rl.cramer).upper is None


def test_a_maximum_takes_the_worst_action_whatever_the_policy():
    mdp = rl.MDP({"x": {"a": [(1, None, 0)], "b": [("1/2", "x", 0), ("1/2", None, 0)]}}, "1/2")

    for policy in (None, {"x": "a"}):
        assert proofs.modulus(rl.optimality, rl.sup_norm, mdp, policy).upper == Fraction(1, 4)
    assert bound_at_a_state(rl.best(rl.no_loop), laws_of(rl.sup_norm)).factor.expression == g


@given(laws, supports)
def test_lemma_categorical(law, support):
    project, before = rl.categorical(support), cdf_of(law)
    projected = law_of(project(rl.Distribution(law)))

    assert projected == blend((p, law_of(project(rl.dirac(x)))) for x, p in law.items())
    for low, high in pairwise(support):
        cuts = sorted({low, high, *(x for x in law if low < x < high)})
        area = sum(before(a) * (b - a) for a, b in pairwise(cuts))
        assert cdf_of(projected)(low) == area / (high - low)


@given(laws, st.integers(1, 4), st.fractions(0, 1).filter(bool))
def test_lemma_quantile(law, m, level):
    fixed_level = (-(-level * m // 1) - Fraction(1, 2)) / m

    projected = law_of(rl.quantile(m)(rl.Distribution(law)))

    assert quantile_of(projected)(level) == quantile_of(law)(fixed_level)


@given(laws, supports, numbers)
def test_lemma_clipping(law, ends, z):
    projected = law_of(rl.clip(*ends[:2])(rl.Distribution(law)))

    assert cdf_of(projected)(z) == (0 if z < ends[0] else 1 if z >= ends[1] else cdf_of(law)(z))


METRICS = [
    w(1),
    w(2),
    w("oo"),
    rl.cramer,
    rl.lp(3),
    rl.kolmogorov,
    rl.total_variation,
    rl.energy(1),
]
LAWS = [(metric, laws_of(metric)) for metric in METRICS]


@settings(max_examples=60)
@given(laws, laws, supports, st.integers(1, 4))
def test_no_projection_expands_where_a_rule_says_so(first, second, support, m):
    u, v = rl.Distribution(first), rl.Distribution(second)

    for P in (rl.categorical(support), rl.quantile(m), rl.clip(*support[:2])):
        for metric, known in LAWS:
            if type(P.projection) in known.projections:
                assert metric.powered(P(u), P(v)) <= metric.powered(u, v)
