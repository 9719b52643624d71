"""The axioms behind moduli and checks, on the real code, and the rules for a metric's properties.

The projections' lemmas, the matrix norms and Banach's bound are tested beside their rules.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
import proofs
from exactrl.numbers import ONE
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics import properties
from proofs.kernel.metrics.laws import Mixing, laws_of
from tests.support.strategies import laws_on, numbers

few = settings(max_examples=20)
laws = laws_on(numbers, 3).map(rl.Distribution)
triples = st.lists(numbers, min_size=3, max_size=3)
THIRD = Fraction(1, 3)


def huber(x):
    return x**2 / 2 if abs(x) <= 1 else abs(x) - Fraction(1, 2)


def mixed(a, b):
    return rl.mixture([(THIRD, a), (1 - THIRD, b)])


@few
@given(triples, triples)
def test_couplings(xs, ys):
    costs = (sum(huber(x - y) for x, y in zip(xs, z, strict=True)) for z in permutations(ys))

    assert 3 * rl.Transport(huber)(rl.empirical(xs), rl.empirical(ys)) == min(costs)


@few
@given(laws, laws, laws, laws, st.sampled_from([rl.lp(3), rl.total_variation, rl.energy("1/2")]))
def test_convex_powers(a, b, c, e, d):
    assert proofs.le(d(a, c), d(a, b) + d(b, c))
    assert proofs.le(d(mixed(a, c), mixed(b, e)), THIRD * d(a, b) + (1 - THIRD) * d(c, e))


@few
@given(laws, laws, numbers, numbers.filter(bool))
def test_integrals(a, b, shift, k):
    for d, degree in ((rl.CdfIntegral(huber), 1), (rl.Transport(abs), 1), (rl.kolmogorov, 0)):
        assert d(shift + k * a, shift + k * b) == abs(k) ** degree * d(a, b)


@few
@given(laws, laws, st.sampled_from([rl.energy("3/2"), rl.gaussian_mmd(2)]))
def test_kernels(a, b, d):
    assert rl.sign(d.powered(a, b)) == (a != b)


@few
@given(triples, triples)
def test_markov_and_linear_solve(rewards, v):
    moves = {x: [(THIRD, x, rewards[x]), (1 - THIRD, (x + 1) % 3, 1)] for x in range(3)}
    mdp, paths = rl.MDP(moves, THIRD), []
    for first, second in product(range(2), repeat=2):
        p, y, r = moves[0][first]
        q, z, s = moves[y][second]
        paths.append((r + THIRD * s + THIRD**2 * v[z], p * q))
    V = rl.value(mdp)

    assert rl.n_step(2).apply(mdp, list(map(rl.dirac, v)))[0] == rl.Distribution(paths)
    assert all(V[x] == sum(p * (r + THIRD * V[y]) for p, y, r in moves[x]) for x in moves)


SQUARE, LONGEST = rl.Transport(lambda x: x**2), rl.wasserstein("oo")


@pytest.mark.parametrize(
    ("stated", "rule", "numbers", "wrong"),
    [
        (proofs.metric_axioms(SQUARE), properties.metric_axioms, (), {"triangle_root": ONE}),
        (
            proofs.metric_axioms(rl.Transport(lambda x: max(x, -2 * x))),
            properties.metric_axioms,
            (),
            {"is_even": True},
        ),
        (
            proofs.metric_axioms(rl.Kernel(lambda x, y: x * y)),
            properties.metric_axioms,
            (),
            {"is_definite": True},
        ),
        (
            proofs.convexity(rl.wasserstein(2)),
            properties.convexity,
            (ONE,),
            {"norm_power": 2 * ONE},
        ),
        (proofs.convexity(LONGEST), properties.convexity, (ONE,), {"mixing": Mixing.CONVEX}),
        (
            proofs.homogeneity(rl.Transport(huber), 1),
            properties.homogeneity,
            (ONE,),
            {"is_homogeneous": True},
        ),
    ],
)
def test_the_search_catches_a_property_from_a_wrong_law(stated, rule, numbers, wrong):
    true_laws = laws_of(stated.metric)
    with pytest.raises(NoRule):
        rule(true_laws, *numbers)

    assert rule(replace(true_laws, **wrong), *numbers)
    assert stated.search().status == "refuted"


def test_the_manual_lists_every_axiom():
    page = (Path(__file__).parents[3] / "docs" / "soundness.md").read_text(encoding="utf-8")

    assert [axiom.label for axiom in Axiom if f"| `{axiom.label}` |" not in page] == []
