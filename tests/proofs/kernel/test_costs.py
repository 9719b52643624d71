"""Laws derived from a user's function, against runs of the real metrics; and laws assumed."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest
import sympy

import exactrl as rl
import proofs
from exactrl.numbers import expression_of
from proofs.kernel.axioms import NoRule
from proofs.kernel.metrics.costs import convex_cost
from proofs.kernel.metrics.laws import laws_of
from proofs.provers import guards

g, T = rl.gamma, rl.bellman
GRID = [Fraction(n, 4) for n in range(-14, 15)]


def huber(x, k=1):
    return x**2 / 2 if abs(x) <= k else k * (2 * abs(x) - k) / 2


@pytest.mark.parametrize(
    ("metric", "upper"),
    [
        (rl.Transport(huber), g),
        (rl.Transport(lambda x: x**2 + x**4, root=2), g),
        (rl.Transport(lambda x: rl.sqrt(1 + x**2) - 1), g),
        (rl.CdfIntegral(huber, root=2), sympy.sqrt(g)),
        (rl.Kernel(lambda x, y: min(x, y)), sympy.sqrt(g)),
        (rl.Kernel(lambda x, y: -abs(x - y) - (x - y) ** 2), sympy.sqrt(g)),
    ],
)
def test_a_users_metric_gets_the_sharp_bound(metric, upper):
    found = proofs.modulus(T, metric)

    assert found.upper == upper
    assert 0.99 < (found.lower / upper).subs(g, "1/2") <= 1


@pytest.mark.parametrize(
    "metric", [rl.gaussian_mmd(1), rl.Kernel(lambda x, y: rl.exp(-abs(x - y)))]
)
def test_a_bounded_kernel_has_a_witness_that_moves_apart(metric):
    found = proofs.modulus(T, metric)
    mdp, _, u, v = found.witness.values()
    mdp, v = mdp.with_gamma("1/2"), {x: law.subs(g, "1/2") for x, law in v.items()}

    assert found.upper is None
    assert rl.sign(metric(T.apply(mdp, u), T.apply(mdp, v)) - metric(u, v)) == 1


@pytest.mark.parametrize(
    "cost",
    [
        lambda x: min(abs(x), 1),
        lambda x: x**2 if abs(x) <= 2 else abs(x) + 2,
        lambda x: abs(x) + (abs(x) > 3),
        lambda x: 0 if x == 5 else x**2,
        lambda x: x**2 - x,
        lambda x: x**2 - x**4 / 10**6,
        lambda x: x**2 / (1 + x**2),
        lambda x: x**2 + abs(x) ** 0.5,
        lambda x: x**2 + 1 - ((x**2 - 1) ** 2) ** 0.25,
        lambda x: x**2 + int(x),
    ],
)
def test_a_cost_that_is_not_convex_and_least_at_zero_has_no_laws(cost):
    with pytest.raises(NoRule):
        convex_cost(cost)


def random_cost(random):
    def branch():
        c = [random.choice([-1, 0, 0, 1, 1, 2]) for _ in range(3)]
        return lambda x: c[0] * x + c[1] * x**2 + c[2] * x**3

    inner, outer, left, joint = branch(), branch(), random.choice([1, 1, 2]), random.choice([1, 2])

    def cost(x):
        y = x if x >= 0 else -left * x
        return inner(y) if y <= joint else inner(joint) + outer(y) - outer(joint)

    return cost


def test_what_is_derived_of_random_costs_holds_on_a_grid():
    random, accepted = Random(0), 0
    for f in (random_cost(random) for _ in range(40)):
        try:
            found = convex_cost(f)
        except NoRule:
            continue
        accepted += 1
        assert all(2 * f(x) <= f(x - GRID[15]) + f(x + GRID[15]) for x in GRID)
        assert found.is_even == all(f(x) == f(-x) for x in GRID)
        assert found.is_definite == all(f(x) > 0 for x in GRID if x)
        for k, power in ((Fraction(1, 2), found.degree), (2, found.growth)):
            if power is not None:
                assert all(f(k * x) ** 12 <= k ** int(12 * power) * f(x) ** 12 for x in GRID)
    assert 5 <= accepted <= 30


DEFINITE = [
    lambda d: rl.exp(-abs(d)),
    lambda d: max(1 - abs(d), 0),
    lambda d: 1 / (1 + d**2),
    lambda d: -rl.sqrt(1 + d**2),
    lambda d: -rl.log(1 + abs(d)),
    lambda d: rl.exp(-(d**2)) + rl.exp(-(d**2) / 4),
]
INDEFINITE = [
    lambda d: rl.exp(-(d**4)),
    lambda d: max(1 - d**2, 0),
    lambda d: 1 / (1 + d**4),
    lambda d: -((1 + d**2) ** 2),
    lambda d: min(1, max(2 - 2 * abs(d), 0)),
    lambda d: 2 * rl.exp(-(d**2) / 4) - rl.exp(-(d**2)),
]


@pytest.mark.parametrize("profile", DEFINITE + INDEFINITE)
def test_a_kernel_is_accepted_just_where_runs_find_it_definite(profile):
    metric = rl.Kernel(lambda x, y: profile(x - y))

    def is_positive(order, step):
        """Differences of high order are the signed measures that find a negative frequency."""
        even, odd = (
            rl.Distribution(
                (k * step, sympy.binomial(order, k) / 2 ** (order - 1))
                for k in range(first, order + 1, 2)
            )
            for first in (0, 1)
        )
        return metric.powered(even, odd) > 0

    runs = all(is_positive(*case) for case in product((2, 8), (GRID[15], GRID[16], GRID[17], 1)))
    assert runs == (profile in DEFINITE)
    if runs:
        assert laws_of(metric).is_definite
    else:
        with pytest.raises(NoRule):
            laws_of(metric)


def test_declared_laws_appear_as_assumptions_and_derived_ones_do_not():
    class Mine(rl.CdfIntegral):
        pass

    mine = Mine(lambda x: x**2, root=2, name="mine")

    def laws(d):
        return [proofs.regularity(d), proofs.convexity(d, 2), proofs.homogeneity(d, "1/2")]

    assert proofs.modulus(T, mine).upper is None
    assert proofs.modulus(T, mine, assuming=laws(mine)[1:]).upper is None
    verdict = proofs.contraction(T, mine, "sqrt(gamma)", assuming=laws(mine)).check()
    assert verdict.status == "proved"
    assert "assuming that mine is regular" in verdict.scope
    assert "assumed: mine is (1/2)-homogeneous" in verdict.axioms
    assert "assum" not in proofs.modulus(T, rl.cramer, assuming=laws(rl.cramer)).scope


@pytest.mark.parametrize(
    "law", [proofs.homogeneity(rl.kolmogorov, 1), proofs.regularity(rl.cramer), "regular"]
)
def test_a_false_or_foreign_law_cannot_be_assumed(law):
    with pytest.raises(proofs.ClaimError):
        proofs.modulus(T, rl.kolmogorov, assuming=[law])


def test_a_step_that_branches_on_gamma_has_a_modulus_by_cases():
    capped = rl.step(lambda t, G: t.reward + (t.gamma if t.gamma < 0.5 else t.gamma**2) * G)
    found = proofs.modulus(capped, rl.sup_norm)

    assert found.tight
    values = [found.upper.subs(g, sympy.Rational(n, 4)) for n in (1, 2, 3)]
    assert values == [Fraction(1, 4), Fraction(1, 4), Fraction(9, 16)]
    assert proofs.contraction(capped, rl.sup_norm, "gamma").check().status == "proved"
    assert proofs.contraction(capped, rl.sup_norm, "gamma^2").check().status == "refuted"


def test_the_guard_acts_where_the_metric_has_symbols():
    def two_faced(t, G):
        return (t.gamma if isinstance(t.gamma.scalar, rl.numbers.Formula) else 1) * G

    found = proofs.modulus(rl.step(two_faced), rl.wasserstein(rl.parameter("p", "[1, oo)")))

    assert found.upper is None
    assert "in a run on numbers" in found.reason


def test_a_guard_that_decides_nothing_says_so():
    loop = rl.MDP({"x": [("1/2", "x", 0), ("1/2", "x", 1)]}, "1/2")
    found = proofs.modulus(rl.lambda_return("1/2"), rl.wasserstein(1), on=loop)

    assert (found.upper, found.reason) == (expression_of(rl.numbers.ONE / 3), guards.UNGUARDED)


def test_longer_chains_approach_the_lambda_returns_bound():
    operator = rl.lambda_return("1/2")
    found = proofs.modulus(operator, rl.cramer)
    chain = rl.MDP({j: [(1, j + 1 if j < 12 else None, 0)] for j in range(13)}, "1/4")
    v = {
        j: rl.Distribution([(0, 1 - Fraction(1, 2**j)), (4**j, Fraction(1, 2**j))])
        for j in range(13)
    }
    ratio = rl.cramer(operator.apply(chain, v), rl.dirac(0)) / rl.cramer(v, rl.dirac(0))

    assert not found.attained
    assert 0 < found.lower.subs(g, chain.gamma) - ratio < 1e-7


@pytest.mark.parametrize("metric", [rl.wasserstein(1), rl.cramer, rl.total_variation], ids=repr)
def test_continuous_noise_brings_laws_no_further_apart(metric):
    a, b, noise = rl.empirical([0, 1, 5]), rl.empirical(["1/2", 2]), rl.Uniform(0, 2)

    assert rl.sign(metric(a, b) - metric(noise + a, noise + b)) >= 0


def test_a_cost_may_branch_at_multiples_of_a_positive_symbol():
    k = rl.parameter("k", "(0, oo)")
    found = proofs.modulus(T, rl.Transport(lambda x: huber(x, k)))

    assert found.upper == g
    assert found.lower.subs(g, sympy.Rational(1, 2)) > sympy.Rational(49, 100)
    assert proofs.modulus(T, rl.CdfIntegral(lambda x: huber(x, k), root=2)).upper == sympy.sqrt(g)


@pytest.mark.parametrize(
    ("cost", "span"),
    [
        (lambda x, k: min(x * x, k * k), "(0, oo)"),
        (lambda x, k: x * x if abs(x) <= k else abs(x) - k + k * k, "(0, oo)"),
        (huber, "(-1, 1)"),
    ],
)
def test_a_cost_that_is_not_convex_for_some_threshold_has_no_laws(cost, span):
    with pytest.raises(NoRule):
        convex_cost(lambda x: cost(x, rl.parameter("k", span)))
