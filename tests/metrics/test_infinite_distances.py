import random
from contextlib import suppress
from functools import partial

import mpmath
import numpy as np
import pytest
import sympy
from flint import fmpq
from scipy import stats
from sympy import Rational, oo, sqrt

import exactrl as rl
from exactrl.distributions import Geometric, Normal, Pareto, Uniform
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.curves import bits_for, precision
from exactrl.metrics import modified_wasserstein
from exactrl.numbers import WidthNotReached
from tests.support import continuous
from tests.support.results import refused

w, ZERO, COIN = rl.wasserstein, rl.dirac(0), rl.empirical([0, 1])
ORACLES = [
    *((w(p), partial(continuous.wasserstein, p)) for p in (1, 2, 2.5)),
    *((rl.lp(p), partial(continuous.lp, p)) for p in (2, 3)),
    (rl.kolmogorov, continuous.kolmogorov),
    (rl.total_variation, continuous.total_variation),
]
FAMILIES = [
    ["atom", "uniform"],
    ["atom", "uniform", "triangle", "bump"],
    ["atom", "normal"],
    ["atom", "uniform", "pareto", "pareto2"],
    ["atom", "uniform", "geometric", "geometric2"],
    list(continuous.BASES),
]


def halves(first, second):
    return rl.mixture([("1/2", first), ("1/2", second)])


def backed_up(law, times):
    for _ in range(times):
        law = COIN + law * "9/10"
    return law


@pytest.mark.parametrize("seed", range(12, 17))
def test_distances_between_mixtures_agree_with_quadrature(seed):
    rng, names = random.Random(seed), FAMILIES[seed % len(FAMILIES)]
    a, b = continuous.drawn(rng, names), continuous.drawn(rng, names)

    for metric, oracle in ORACLES:
        bounds = metric(a.law, b.law, width=1e-5)
        assert bounds.width <= Rational(1, 10**5)
        assert float(bounds.lower) == pytest.approx(oracle(a, b), abs=1e-4), metric


@pytest.mark.parametrize("seed", range(6))
def test_piecewise_polynomials_have_closed_forms(seed):
    rng = random.Random(seed)
    a, b, c, d = (continuous.drawn(rng, FAMILIES[i]).law for i in (0, 0, 1, 1))
    exact = [w(p)(a, b) for p in (1, 2, 3, oo)]
    exact += [metric(c, d) for metric in (w(1), rl.lp(3), rl.kolmogorov, rl.total_variation)]

    assert all(x.is_number and x.evalf() >= 0 for x in exact)
    assert sorted(exact[:4]) == exact[:4]


HEAVY = halves(Pareto(1), 2 * Pareto(1))


@pytest.mark.parametrize(
    ("metric", "first", "second", "expected"),
    [
        (w(2), Normal(0, 1), Normal(3, 5), 5),
        (w(1), Normal(0, 1), Normal(0, 2), sqrt(2 / sympy.pi)),
        (w(oo), Normal(0, 2), Normal(3, 2), 3),
        (w(oo), Normal(0, 1), Normal(0, 2), oo),
        (w(oo), Normal(), ZERO, oo),
        (w(oo), Uniform() + Uniform(), COIN, 1),
        (w(oo), halves(Uniform(0, 1), Uniform(5, 6)), Uniform(0, 2), 4),
        (w(oo), Geometric("1/2"), Geometric("1/3"), oo),
        (w(3), Normal() + COIN, Normal(2) + COIN, 2),
        (w(2), halves(1, 1 + Geometric(0.5)), Geometric(0.5), 0),
        (w(1), Pareto(1), ZERO, oo),
        (w(1), Pareto(2), ZERO, 2),
        (w(2), Pareto(2), ZERO, oo),
        (w(1), Pareto(2), rl.dirac(2), 1),
        (w(1), Pareto(2), Pareto(3), Rational(1, 2)),
        (w(5), Pareto(1), 3 + Pareto(1), 3),
        (w(1), Pareto(1), 2 * Pareto(1), oo),
        (w(1), HEAVY, Pareto(1) * "3/2", sympy.log(32 / sympy.S(27)) / 2),
        (w(oo), halves(Pareto(2), 0), halves(Pareto(2), Pareto("5/2")), oo),
        (rl.cramer, Pareto(1), ZERO, sqrt(2)),
        (rl.cramer, -Pareto("1/2"), ZERO, oo),
        (rl.lp(3), Pareto("1/2"), ZERO, sympy.cbrt(3)),
        (rl.kolmogorov, Pareto(2), Pareto(3), Rational(4, 27)),
        (rl.kolmogorov, Normal(), COIN, Rational(1, 2)),
        (rl.total_variation, Normal(), Normal(2), sympy.erf(sqrt(2) / 2)),
        (rl.total_variation, Normal(), Geometric("1/2"), 1),
        (rl.total_variation, Geometric("1/2"), Geometric("1/3"), Rational(7, 36)),
        (w(1), Geometric("1/2"), Geometric("1/5"), 3),
        (w(1), Uniform(0, 2), rl.empirical([0, 0.5, 1, 1.5]), Rational(1, 4)),
        (modified_wasserstein(2), COIN, ZERO, sqrt(2) / 2),
        (modified_wasserstein(1), Uniform(0, 2), COIN, oo),
        (modified_wasserstein(oo), Geometric("1/2"), Geometric("1/2"), oo),
    ],
    ids=str,
)
def test_known_distances(metric, first, second, expected):
    for found in (metric(first, second), metric(second, first)):
        assert found == expected or rl.sign(found - expected) == 0
    assert expected in metric(first, second, width=1e-9)


@pytest.mark.parametrize(
    "other", [(1, "normal", 3, 1), (1, "normal", -1, 2), (1, "normal", 1, 0.5)]
)
def test_two_normal_laws_have_closed_forms(other):
    a, b = continuous.Described((1, "normal", 0, 1)), continuous.Described(other)

    for metric, oracle in ORACLES[:2] + ORACLES[3:4] + ORACLES[5:]:
        assert float(metric(a.law, b.law)) == pytest.approx(oracle(a, b), abs=1e-4), metric


def test_the_supremum_over_states_may_be_infinite_or_enclosed():
    laws = {"x": halves(Normal(-1), Normal(1)), "y": Normal(0, "5/4")}

    assert w(1)({**laws, "z": Pareto(1)}, Normal()) == oo
    with refused("'x'", "wasserstein(2)", "width=", kind=rl.NoClosedForm):
        w(2)(laws, Normal())
    assert w(2)(laws, Normal(), width=1e-6) == w(2)(laws["x"], Normal(), width=1e-6)
    assert w(2)(laws, Normal(9), width=1e-6).lower > 9


def test_narrow_enclosures_hold_the_value_that_mpmath_finds():
    mp = mpmath.MPContext()
    mp.dps = 25

    def cdf(z):
        return (mp.ncdf(z, -1) + mp.ncdf(z, 1)) / 2

    def squared_move(z):
        return (z - mp.sqrt(2) * mp.erfinv(2 * cdf(z) - 1)) ** 2 * (mp.npdf(z, -1) + mp.npdf(z, 1))

    # The CDFs cross only at 0, and beyond -9 there is too little to matter.
    for metric, value in [
        (w(2), mp.quad(squared_move, [-9, -4, 0], method="gauss-legendre") ** 0.5),
        (rl.lp(3), mp.cbrt(2 * mp.quad(lambda z: (cdf(z) - mp.ncdf(z)) ** 3, [-9, -4, 0]))),
    ]:
        bounds = metric(Normal(), halves(Normal(-1), Normal(1)), width=1e-12)
        assert str(value) in bounds
        assert bounds.width < 1e-12


@pytest.mark.parametrize(
    ("first", "second", "square"),
    [
        (Pareto(3), Pareto(4), Rational(1, 5)),  # The mean of (u^(-1/3) - u^(-1/4))^2.
        (Normal(), Uniform(-1, 1), Rational(4, 3) - 2 / sqrt(sympy.pi)),
        (Uniform() + Uniform(), Uniform(0, 2), Rational(1, 30)),
    ],
    ids=str,
)
def test_an_enclosure_holds_the_value_found_by_hand(first, second, square):
    assert sqrt(square) in w(2)(first, second, width=1e-9)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 7, 8])
def test_enclosures_of_every_width_hold_the_closed_form(seed):
    """A wide enclosure has few cells, so its ends are mostly remainders and tail bounds."""
    a = continuous.drawn(random.Random(seed), FAMILIES[seed % 5][1:]).law
    b = rl.empirical([seed % 3] if seed % 5 in (2, 3) else [-1, 0.5, 0.5])
    pair = terms_of(a), terms_of(b)

    for metric in (w(1), w(2), w(3), rl.cramer, rl.kolmogorov, rl.total_variation):
        with suppress(rl.NoClosedForm):
            exact = metric(a, b)
            for width in (fmpq(4), fmpq(1, 10), fmpq(1, 10**7)):
                with precision(bits_for(width, *pair)):
                    bounds = metric._enclosure(*pair, width)
                assert exact in bounds, (metric, width)


def test_heavy_tails_that_match_are_a_finite_distance_apart():
    # The first law dominates, so w_1 is the mean shift; and no quantile moves by more than 1.
    first, second = Pareto("1/2") + COIN, Pareto("1/2")

    assert "1/2" in w(1)(first, second, width=1e-6)
    assert 0.5 < w(2)(first, second, width=1e-4).lower < 0.5**0.5


def test_many_normal_parts_are_enclosed_as_their_formula_says():
    first, second = backed_up(Normal(0, 4), 5), Normal(2, 3)

    assert rl.cramer(first, second) in rl.cramer(first, second, width=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_longest_move_between_normal_mixtures(seed):
    rng = random.Random(seed)
    a, b = (
        continuous.Described((1, "normal", 0, 2), (2, "normal", rng.randint(-4, 4), 1), part)
        for part in [(1, "normal", 3, 1), (1, "normal", -3, 1)]
    )
    u = stats.norm.cdf(np.linspace(-6, 6, 20001))

    assert float(w(oo)(a.law, b.law, width=1e-6).lower) == pytest.approx(
        abs(a.quantile(u) - b.quantile(u)).max(), abs=1e-4
    )


@pytest.mark.parametrize(
    ("metric", "kernel", "names"),
    [
        (rl.gaussian_mmd(2), lambda d: np.exp(-(d**2) / 8), ("normal", "triangle")),
        (rl.energy(1), lambda d: -abs(d), ("normal", "uniform")),
        (rl.energy("3/2"), lambda d: -(abs(d) ** 1.5), ("triangle", "uniform")),
    ],
    ids=["gaussian", "energy 1", "energy 3/2"],
)
def test_kernel_distances_agree_with_a_double_sum(metric, kernel, names):
    a = continuous.Described((2, names[0], 1, -1), (1, "atom", 0, 1))
    b = continuous.Described((1, names[1], -1, 2))
    z = np.arange(-600, 801) / 100
    signed = np.diff([a.cdf(z + h) - b.cdf(z + h) for h in (-0.005, 0.005)], axis=0)[0]

    assert float(metric(a.law, b.law)) ** 2 == pytest.approx(
        signed @ kernel(z[:, None] - z) @ signed, abs=1e-4
    )


def test_finite_domains():
    laws = [COIN, Uniform(), Normal(), Pareto(2), Pareto(1)]
    members = {
        modified_wasserstein(1): 1,
        w(oo): 2,
        w(2): 3,
        w(1): 4,
        rl.cramer: 4,
        rl.total_variation: 4,
        rl.energy(1): 4,
    }

    for metric, count in members.items():
        assert [law for law in laws if metric.in_finite_domain(law)] == laws[:count]


def test_what_cannot_be_measured_is_refused():
    mixed = halves(Normal(-1), Normal(1))

    with refused("only to finite laws"):
        rl.Transport(lambda x: x**2)(Normal(), ZERO)
    with refused("must be a Distribution"):
        w(1)(Normal(), "x")
    with refused("finite", "enclosure", kind=rl.NoClosedForm):
        w(2)(halves(Pareto(1), Normal()), halves(Pareto(1), 0), width=1)
    with refused("symbols"):
        w(2)(mixed, Normal("m"), width=1e-3)
    with rl.limits(steps=600), pytest.raises(WidthNotReached) as caught:
        w(2)(mixed, Normal(), width=1e-12)
    assert w(2)(mixed, Normal(), width=1e-12).lower in caught.value.best


def test_a_symbolic_pareto_law_and_a_symbolic_point():
    found = rl.wasserstein(1)(rl.Pareto("s"), rl.dirac("a"))
    for values in ({"s": 2, "a": 3}, {"s": 3, "a": -1}, {"s": 2, "a": 1}, {"s": 1, "a": 2}):
        expected = rl.wasserstein(1)(rl.Pareto(values["s"]), rl.dirac(values["a"]))
        assert found.subs({x: values[x.name] for x in found.free_symbols}) == expected
