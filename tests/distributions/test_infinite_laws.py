import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, oo, sqrt

import exactrl as rl
from exactrl.distributions import Geometric, Normal, Pareto, PiecewisePolynomial, Uniform
from exactrl.distributions.mixtures import independent_sum, mixed_images
from exactrl.numbers import NOUGHT, ONE
from tests.support import continuous
from tests.support.results import refused

COIN = rl.empirical([0, 1])


def halves(first, second):
    return rl.mixture([("1/2", first), ("1/2", second)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (halves(Uniform(0, 1), Uniform(1, 2)), Uniform(0, 2)),
        (COIN + Uniform(0, 2) / 2, Uniform(0, 2)),
        (3 - 2 * Uniform(0, 1), Uniform(1, 3)),
        (2 - (Uniform() + Uniform()), PiecewisePolynomial([(1, 2, [2, -1]), (0, 1, [0, 1])])),
        (-PiecewisePolynomial([(0, 1, [0, 0, 3])]), PiecewisePolynomial([(-1, 0, [0, 0, 3])])),
        (Normal(1, 3) - Normal(1, 4), Normal(0, 5)),
        (Normal(0, "1/(1 + sqrt(2))"), Normal(0, "sqrt(2) - 1")),
        (Pareto(2) + COIN, halves(Pareto(2), 1 + Pareto(2))),
        (halves(1, 1 + Geometric("1/2")), Geometric("1/2")),
        (rl.mixture([("1/3", -1), ("2/3", -1 - Geometric("1/3"))]), -Geometric("1/3")),
        (2 * Geometric("3/4") - rl.empirical([0, 1, 1]), Geometric("1/2")),
        (5 + 0 * Pareto(1), rl.dirac(5)),
        (0 * Uniform(), Normal(0, 0)),
        (Geometric(1), rl.dirac(1)),
        (rl.mixture([(0, Normal()), (1, COIN)]), COIN),
    ],
    ids=str,
)
def test_equal_laws_are_equal(first, second):
    assert first == second
    assert type(first) is type(second)
    assert hash(first) == hash(second)
    assert pickle.loads(pickle.dumps(first)) == second


def test_different_laws_with_one_mean_differ():
    laws = [Normal(2), Normal(2, 2), Uniform(0, 4), Geometric("1/2"), 2 * Geometric("1/2") - 2]
    laws += [Pareto(2), 2 + Pareto(2), 2 - Pareto(2), rl.dirac(2)]

    assert [[a == b for a in laws] for b in laws] == np.eye(len(laws), dtype=bool).tolist()


@pytest.mark.parametrize(
    ("law", "oracle"),
    [
        (Normal(1, 2), stats.norm(1, 2)),
        (Uniform(-1, 3), stats.uniform(-1, 4)),
        (1 + 2 * Pareto("9/2"), stats.pareto(4.5, 1, 2)),
        (Uniform() + Uniform(), stats.triang(0.5, 0, 2)),
        (PiecewisePolynomial([(0, 1, [0, 0, 12, -12])]), stats.beta(3, 2)),
        (Geometric("1/5"), stats.geom(0.2)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_the_named_laws_are_those_of_scipy(law, oracle):
    found = [law.mean(), law.variance(), law.moment(4), law.cdf(3.5), law.cdf(0.25)]
    expected = [oracle.mean(), oracle.var(), oracle.moment(4), oracle.cdf(3.5), oracle.cdf(0.25)]
    found += [law.quantile(0.3), *law.support()]
    expected += [oracle.ppf(0.3), *oracle.support()]
    if hasattr(oracle, "pdf"):
        found += [law.density(0.25), law.density(3.5), (-law).density(-3.5)]
        expected += [oracle.pdf(0.25), oracle.pdf(3.5), oracle.pdf(3.5)]

    assert [float(x) for x in found] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_queries_on_mixtures_agree_with_quadrature(seed):
    rng = random.Random(seed)
    mixed = continuous.drawn(rng, list(continuous.BASES))
    law, u, z = mixed.law, Fraction(rng.randint(1, 96), 97), rng.randint(-20, 20) / 8 + 0.01
    quantile = mixed.quantile(np.array(float(u)))
    shortfall = continuous.of_quantiles(lambda x: np.maximum(quantile - x, 0), mixed)

    for bounds, expected in [
        (law.cdf(z, width=1e-9), mixed.cdf(np.array(z))),
        (law.quantile(u, width=1e-9), quantile),
        (law.cvar(u, width=1e-9), quantile - shortfall / float(u)),
        (law.moment(3, width=1e-9), continuous.of_quantiles(lambda x: x**3, mixed)),
    ]:
        assert bounds.width <= Rational(1, 10**9)
        assert float(bounds.lower) == pytest.approx(expected, abs=1e-4)


def test_a_far_tail_is_enclosed_without_being_written_out():
    assert Normal().cdf(-(10**9), width=1e-9).lower == 0
    assert Geometric("1/2").cdf(10**9, width=1e-9).upper == 1


@pytest.mark.parametrize("ratio", [Rational(1, 2), Rational(4, 9), Rational(999983, 1000003)])
@pytest.mark.parametrize("nudge", [Rational(1, 10**60), Rational(1, 10**600)])
def test_a_geometric_quantile_moves_just_past_a_value_of_the_cdf(ratio, nudge):
    law, tail = Geometric(1 - ratio), ratio**6

    assert [law.quantile(1 - tail + side * nudge) for side in (-1, 0, 1)] == [6, 6, 7]
    assert [(-law).quantile(tail + side * nudge) for side in (-1, 0, 1)] == [-7, -7, -6]


def test_a_far_geometric_quantile_needs_no_vast_power():
    assert Geometric("1e-9").quantile("1/2") == int(stats.geom(1e-9).median())


def test_heavy_tails_give_infinite_or_undefined_moments():
    two_sided = halves(Pareto(1), -Pareto(1))

    assert (Pareto(1).mean(), (-Pareto(3)).moment(3), two_sided.moment(2)) == (oo, -oo, oo)
    assert ((-Pareto(1)).cvar("1/2"), Pareto(1).cvar("1/2")) == (-oo, 2 * sympy.log(2))
    assert (Pareto(2).cvar(1), Pareto(2).quantile(1), Pareto(2).variance()) == (2, oo, oo)
    with refused("order 1", "both tails", kind=rl.Undefined):
        two_sided.mean()


def test_membership_of_the_spaces_with_a_finite_moment():
    assert [Pareto(2).has_moment(p) for p in (1, 1.999, 2, oo)] == [True, True, False, False]
    assert [law.has_moment(oo) for law in (Uniform(), COIN, Normal(), Geometric(0.5))] == [
        *(True, True, False, False)
    ]


def test_a_quantile_at_the_level_of_a_gap_is_the_lower_one():
    assert halves(Uniform(0, 1), Uniform(3, 4)).quantile("1/2") == 1
    assert halves(Uniform(0, 1), 2 + Pareto(1)).quantile("1/2") == 1
    assert halves(-Pareto(1), Pareto(1)).quantile("1/2") == -1
    assert [Geometric("1/2").quantile(u) for u in ("3/4", "0.7501")] == [2, 3]
    assert [(-Geometric("1/2")).quantile(u) for u in ("1/4", "0.2501")] == [-3, -2]


def test_a_quantile_is_exact_or_asks_for_a_width():
    mixed = halves(Normal(0, 1), Normal(4, 1))

    assert mixed.quantile("1/2") == 2
    assert halves(Normal(), 9).quantile("1/8") == -sqrt(2) * sympy.erfinv(Rational(1, 2))
    with refused("1/3", "width=", kind=rl.NoClosedForm):
        mixed.quantile("1/3")
    bounds = mixed.quantile("1/3", width="1e-40")
    assert bounds.width <= Rational(1, 10**40)
    assert [rl.sign(mixed.cdf(z) - Rational(1, 3)) for z in (bounds.lower, bounds.upper)] == [-1, 1]


def test_thousands_of_parts_merge_and_print_within_a_screen():
    uniform, normal = Uniform(0, 2), Normal()
    for _ in range(12):
        uniform, normal = COIN + uniform / 2, COIN + normal / 2

    assert uniform == Uniform(0, 2)
    assert normal.variance() == Rational(1, 3) + Rational(2, 3) / 4**12
    assert len(repr(normal)) < 1000


@pytest.mark.parametrize("value", [-2, Rational(1, 3)])
@pytest.mark.parametrize("weight", [1, Rational(1, 2)])
def test_a_uniform_law_scaled_by_either_sign_prints_as_the_same_law(value, weight):
    def scaled(a):
        return rl.mixture([(weight, 5 + a * Uniform(1, 3)), (1 - weight, 7)])

    [general] = [law for law, _ in scaled(sympy.Symbol("a")).pieces if not law.is_finite()]
    names = {"a": value, "Uniform": Uniform, "mixture": rl.mixture}

    assert eval(repr(general), names) == general.subs("a", value) == scaled(value)


def test_the_algebra_for_operators_takes_any_laws():
    half = ONE / 2

    assert mixed_images([(half, Uniform(), NOUGHT, ONE), (half, Uniform(), 2 * ONE, -ONE)]) == (
        independent_sum(COIN, Uniform())
    )
    assert mixed_images([(ONE, COIN, ONE, half)]) == 1 + COIN / 2


@pytest.mark.parametrize(
    ("call", "mentions"),
    [
        (lambda: Normal(0, -1), ["standard deviation", "-1"]),
        (lambda: Normal(oo, 1), ["the mean"]),
        (lambda: Uniform(2, 1), ["low < high", "2 and 1"]),
        (lambda: Pareto(0), ["tail index"]),
        (lambda: Geometric(0), ["chance of success"]),
        (lambda: PiecewisePolynomial([(0, 1, [2])]), ["integrates to 2"]),
        (lambda: PiecewisePolynomial([(0, 1, [4, -18, 18])]), ["negative at 1/2"]),
        (lambda: PiecewisePolynomial([(0, 2, [0.25]), (1, 3, [0.25])]), ["overlap"]),
        (lambda: PiecewisePolynomial([(0, 1)]), ["(low, high, coefficients)"]),
        (lambda: Normal() + Uniform(), ["independent sum"]),
        (lambda: Pareto(1) + Pareto(1), ["independent sum"]),
        (lambda: halves(Normal(), 0).density(1), ["atoms"]),
        (lambda: COIN.density(1), ["atoms"]),
        (lambda: Normal().has_moment(0), ["p must be positive"]),
        (lambda: Normal().quantile(0), ["the level"]),
    ],
)
def test_bad_input_is_refused(call, mentions):
    with refused(*mentions):
        call()
