"""A return against a continuous law, or against another return."""

from fractions import Fraction

import pytest
import sympy
from sympy import Rational, oo, sqrt

import exactrl as rl
from exactrl.distributions.infinite import terms_of
from exactrl.operators import backup
from exactrl.returns.enclosures.law_brackets import law_brackets

COIN = rl.empirical([0, 1])
TINY = Fraction(1, 10**30)


def state(outcomes, gamma):
    return rl.returns(rl.MDP({"x": outcomes}, gamma))["x"]


def loop(reward, gamma="1/2"):
    return state([(1, "x", reward)], gamma)


def holds(bounds, value, width):
    return bounds.lower <= value <= bounds.upper and bounds.width <= Rational(width)


def test_an_uneven_cost_sees_the_laws_in_order():
    excess = rl.Transport(lambda x: max(x, 0))
    finite = state([(1, None, rl.empirical([1, 3]))], 1)
    summed = backup(rl.MDP({"x": [(1, "x", 1)]}, "1/2"), rl.empirical([0, 4]))["x"]
    for law in (finite, summed):
        assert (excess(rl.dirac(0), law), excess(law, rl.dirac(0))) == (0, 2)
    assert (excess(finite - 1, finite), excess(finite, finite - 1)) == (0, 1)
    assert rl.Transport(lambda x: 1 + x**2)(finite, finite) == 1


TRIANGLE = rl.Uniform(0, 2) + rl.Uniform(0, 2)
KNOWN = [
    (loop(COIN), rl.Uniform(0, 2)),
    (1 - 3 * loop(COIN), rl.Uniform(-5, 1)),
    (loop(COIN + COIN), TRIANGLE),
    (2 + loop(COIN + COIN) / 3, 2 + TRIANGLE / 3),
    (state([("1/3", "x", 1), ("2/3", None, 1)], 1), rl.Geometric("2/3")),
    (state([("1/2", "x", 0), ("1/4", "x", -2), ("1/4", None, 3)], 1), 5 - 2 * rl.Geometric("1/2")),
]


@pytest.mark.parametrize(("truth", "law"), KNOWN)
def test_a_return_equals_its_continuous_law(truth, law):
    assert truth == law
    assert law == truth
    assert hash(truth) == hash(law)
    assert 2 * truth - truth.mean() != law
    assert rl.wasserstein(2)(truth, law) == rl.total_variation(law, truth) == 0
    assert rl.cramer(truth, law, width="1e-30").upper == 0


def test_the_support_and_two_moments_do_not_make_a_law_uniform():
    truth = loop(rl.Distribution({0: "1/4", "1/2": "1/2", 1: "1/4"}), "1/5")
    flat = rl.Uniform(0, "5/4")
    assert (truth.support(), truth.variance()) == (flat.support(), flat.variance())
    assert truth != flat
    with pytest.raises(rl.NoClosedForm):
        truth.closed_form()


def test_equality_with_symbols():
    p = rl.parameter("p", "(0, 1)")
    assert state([(1 - p, "x", 1), (p, None, 1)], 1) == rl.Geometric(p)
    assert loop(COIN, rl.gamma) != rl.Uniform(0, 2)


@pytest.mark.parametrize("size", [10**400, Fraction(1, 10**400)], ids=["vast", "slight"])
def test_a_distance_scales_with_the_laws(size):
    for law in OTHERS[:2]:
        truth = rl.wasserstein(2)(TRIANGLE, law, width="1e-9").lower
        found = rl.wasserstein(2)(size * loop(COIN + COIN), size * law, width=size * Fraction(1, 4))
        assert truth * size in found


def test_a_wait_before_a_geometric_return():
    steps = {"x": [("1/2", "x", 0), ("1/2", "y", 3)], "y": [("1/2", "y", 1), ("1/2", None, 1)]}
    assert rl.returns(rl.MDP(steps, 1))["x"].closed_form() == 3 + rl.Geometric("1/2")


def test_closed_forms_serve_every_query():
    assert (loop(COIN).closed_form(), loop(COIN).density(1)) == (rl.Uniform(0, 2), Rational(1, 2))
    assert loop(COIN) == loop(rl.empirical([0, "2/3", "4/3"]), "1/3")
    assert rl.wasserstein(oo)(loop(COIN), rl.Uniform(0, 1)) == 1
    assert loop(COIN) + loop(COIN) == TRIANGLE
    assert rl.clip(0, 1)(loop(COIN)) == rl.mixture([("1/2", rl.Uniform()), ("1/2", 1)])
    assert rl.clip(0, 1)(state([(1, None, 3 * COIN)], 1)) == COIN


OTHERS = [
    rl.Uniform(1, 2),
    rl.Normal(2, sqrt(2)),
    rl.mixture([("1/2", -rl.Pareto(5)), ("1/4", rl.Geometric("1/3")), ("1/4", "7/3")]),
]
METRICS = [rl.wasserstein(1), rl.wasserstein("5/2"), rl.cramer, rl.kolmogorov, rl.energy(1)]


@pytest.mark.parametrize("metric", METRICS, ids=repr)
@pytest.mark.parametrize("other", OTHERS, ids=["uniform", "normal", "mixed"])
def test_brackets_agree_with_ball_arithmetic_on_the_closed_form(metric, other):
    found = metric(loop(COIN + COIN), other, width="1/200")
    truth = metric(TRIANGLE, other, width="1e-5")
    assert found.width <= Rational(1, 200)
    assert found.lower <= truth.upper
    assert truth.lower <= found.upper


@pytest.mark.parametrize("law", [*OTHERS, rl.Pareto("1/2"), rl.Normal(10**30, TINY)], ids=repr)
def test_a_bracket_holds_the_cdf_at_and_beside_its_points(law):
    brackets = law_brackets(terms_of(law), lambda *_: False)
    bracket = [next(brackets) for _ in range(2)][-1]
    for sign, line in ((1, bracket.up), (-1, bracket.down)):
        for k in range(1, len(line.points), len(line.points) // 15 + 1):
            x, before = sign * line.place(k), sign * line.place(k - 1)
            for z in (x, x - x / 10**70, (x + before) / 2):
                (low, high), truth = bracket.cdf(z), law.cdf(z, width="1e-25")
                assert low <= truth.high
                assert truth.low <= high


def test_tails_decide_whether_a_distance_is_finite():
    G = loop(COIN + COIN)
    assert rl.wasserstein(2)(G, rl.Pareto(2)) == rl.wasserstein(oo)(rl.Normal(), G) == oo
    assert rl.cramer(rl.Pareto("1/2"), G) == oo
    truth = rl.cramer(TRIANGLE, rl.Pareto(1), width="1e-9").lower
    assert holds(rl.cramer(G, rl.Pareto(1), width="1/100"), truth, "1/100")


def test_suprema_between_two_returns():
    G = loop(COIN + COIN)
    assert holds(rl.wasserstein(oo)(G, 2 * G, width="1/100"), 4, "1/100")
    assert holds(rl.kolmogorov(G, G + 1, width="1/100"), Rational(7, 16), "1/100")


def test_energy_to_a_finite_law():
    assert rl.energy(1)(loop(COIN), COIN) == rl.energy(1)(rl.Uniform(0, 2), COIN)


def test_returns_with_continuous_rewards():
    # Half of G has the Fabius function as its CDF.
    G = loop(rl.Uniform())
    assert holds(rl.wasserstein(1)(G, rl.dirac(1), width="1/50"), Rational(5, 18), "1/50")
    assert holds(rl.wasserstein(2)(G + sqrt(2), G, width="1/5"), sqrt(2), "1/5")
    noisy = state([("1/2", "x", rl.Normal()), ("1/2", None, rl.Normal())], 1)
    assert holds(rl.wasserstein(2)(noisy, rl.dirac(0), width="1/2"), sqrt(2), "1/2")


def test_refusals():
    G = loop(COIN, "9/10")
    with pytest.raises(rl.NoClosedForm, match="Pass width="):
        rl.cramer(G, rl.Normal())
    with pytest.raises(rl.NoClosedForm, match="no enclosure"):
        rl.total_variation(G, rl.Normal(), width="1/10")
    with pytest.raises(rl.NumberError, match="needs numbers"):
        rl.cramer(G, rl.Normal(sympy.Symbol("m")), width="1/10")
    with rl.limits(atoms=20_000), pytest.raises(rl.WidthNotReached) as caught:
        rl.energy(1)(loop(COIN + COIN), rl.Uniform(1, 2), width="1e-12")
    assert rl.energy(1)(TRIANGLE, rl.Uniform(1, 2)) in caught.value.best


@pytest.mark.parametrize(("shift", "scale"), [(100, 1), (10**40, 10**30), (0, TINY)])
def test_a_lattice_follows_the_place_and_size_of_the_rewards(shift, scale):
    G = loop(shift + scale * rl.Uniform())
    z = 2 * shift + Fraction(1, 2) * scale
    assert holds(G.cdf(z, width="1/100"), Rational(5, 72), "1/100")


@pytest.mark.parametrize("size", [-(10**12), 10**12])
def test_a_vast_reward_that_is_very_rare_leaves_the_grid_fine(size):
    half = Fraction(1, 2)
    G = state([(half, "x", 0), (half - TINY, "x", 1), (TINY, "x", size)], "2/3")
    plain = loop(COIN, "2/3")
    for query, x in (("cdf", 1), ("quantile", "1/3"), ("cvar", "1/3")):
        found, near = (getattr(law, query)(x, width="1/1000") for law in (G, plain))
        assert abs(found.lower - near.lower) <= Rational(1, 1000)


def test_refining_ends_where_the_return_is_all_but_certain():
    truth = state([(1 - TINY, "x", "2/3"), (TINY, None, "1/3")], "2/3")
    assert truth.cvar(5 * TINY) in truth.cvar(5 * TINY, width="1e-4")
