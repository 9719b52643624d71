"""Widths, refusals, and return distributions as objects."""

import pickle
from fractions import Fraction

import pytest
import sympy
from sympy import Rational

import exactrl as rl
from tests.support.models import loop, shop
from tests.support.returns import coin


def test_the_coin_at_nine_tenths():
    G = coin("9/10")
    bounds = G.cdf(4, width="1e-4")

    assert bounds.width <= Rational(1, 10**4)
    assert "0.19664" in bounds
    # The law is symmetric about 5.
    assert Rational(1, 2) in G.cdf(5, width="1e-4")
    assert 5 in G.quantile("1/2", width="1e-3")
    risk, spread = G.cvar("1/2", width="1e-6"), rl.wasserstein(1)(G, rl.dirac(5), width="1e-6")
    assert max(risk.lower, 5 - spread.upper) <= min(risk.upper, 5 - spread.lower)


@pytest.mark.parametrize("query", ["cdf", "quantile", "cvar"])
def test_an_open_query_names_width(query):
    with pytest.raises(rl.NoClosedForm, match="width="):
        getattr(coin("9/10"), query)("1/2")


def test_a_width_always_gives_an_enclosure():
    bounds = coin("1/2").cdf("5/7", width="1e-100")

    assert bounds.lower == bounds.upper == Rational(5, 14)


@pytest.mark.parametrize(("query", "truth"), [("cdf", "1/2"), ("quantile", 5)])
def test_a_width_out_of_reach_keeps_the_best_bounds(query, truth):
    argument = 5 if query == "cdf" else "1/2"
    with rl.limits(atoms=5000), pytest.raises(rl.WidthNotReached) as caught:
        getattr(coin("9/10"), query)(argument, width="1e-12")

    assert truth in caught.value.best
    assert caught.value.best.width < Rational(1, 10)


def test_a_discount_of_one_half_allows_very_narrow_bounds():
    G, level, width = coin("1/2"), Rational(123456789, 10**9), Rational(1, 10**15)
    found = [query(level, width=width) for query in (G.cdf, G.quantile, G.cvar)]

    for bounds, truth in zip(found, (level / 2, 2 * level, level), strict=True):
        assert truth in bounds
        assert bounds.width <= width


def test_a_quantile_at_the_edge_of_a_gap():
    table = {"s": [(1, "x", rl.empirical([0, 37]))], "x": [(1, "x", rl.empirical([0, 1]))]}
    G = rl.returns(rl.MDP(table, gamma="9/10"))["s"]

    assert (G.quantile("1/2"), G.cvar("1/2")) == (9, Rational(9, 2))
    assert rl.wasserstein("inf")(G, rl.empirical([1, 44])) == 8


@pytest.mark.parametrize("k", [1, 3])
def test_the_error_of_an_iterate(k):
    mdp = loop(rl.empirical([0, 1]))
    truth, iterate = rl.returns(mdp), rl.bellman.apply(mdp, rl.dirac(0), times=k)
    cell = Rational(2, 2**k)

    assert rl.wasserstein(1)(iterate, truth) == cell / 2
    assert rl.wasserstein("inf")(truth, iterate) == cell
    assert rl.cramer(truth, iterate) ** 2 == cell**2 / 6
    assert rl.kolmogorov(truth, iterate) == cell / 2
    assert rl.total_variation(truth, iterate) == 1
    for p in (Rational(3, 2), sympy.pi, Rational(7)):
        bounds = rl.wasserstein(p)(truth, iterate, width="1e-3")
        assert bounds.width <= Rational(1, 1000)
        assert cell * (p + 1) ** (-1 / p) in bounds
        assert cell / 2 * (2 / (p + 1)) ** (1 / p) in rl.lp(p)(truth, iterate, width="1e-3")


def test_the_distance_between_two_returns():
    G = coin("9/10")

    assert rl.cramer(G, coin("9/10")) == 0
    assert 1 in rl.wasserstein(2)(G, G + 1, width="1e-2")


def test_a_metric_that_cannot_be_bounded_says_which_can():
    with pytest.raises(rl.NoClosedForm, match="wasserstein"):
        rl.gaussian_mmd(1)(coin("1/2"), rl.dirac(0), width="1/10")


def test_an_endless_episode_spoils_only_the_states_that_reach_it():
    table = {"a": [("1/2", "b", 0), ("1/2", None, 0)], "b": [(1, "b", -1)], "c": [(1, "d", 2)]}
    laws = rl.returns(rl.MDP({**table, "d": [(1, "d", 0)]}, gamma=1))

    assert laws["c"] == rl.dirac(2)
    for query in (laws["a"].mean, laws["a"].support, lambda: laws["a"].cdf(0, width=1)):
        with pytest.raises(rl.Undefined, match="state 'b' the episode never ends"):
            query()


def test_bad_input():
    with pytest.raises(rl.ModelError, match="policy"):
        rl.returns(shop())
    with pytest.raises(rl.UnknownKey):
        rl.returns(loop())["y"]
    with pytest.raises(rl.NumberError, match="level"):
        coin("1/2").cvar(0)
    with pytest.raises(rl.NumberError, match="width"):
        coin("1/2").mass(0, width=0)
    with pytest.raises(rl.NoClosedForm, match="infinitely many"):
        coin("1/2").distribution()


def test_very_rare_endings():
    a, b = Fraction(1, 2**31 + 1), Fraction(3, 2**31 + 2)
    table = {0: [(a, None, -2), (1 - a, 1, 1)], 1: [(b, None, 2), (1 - b, 0, "-1/2")]}
    bounds = rl.returns(rl.MDP(table, gamma="2/5"))[0].cvar("1/6", width="1/1000")

    assert abs(bounds.lower - Rational(20, 21)) < Rational(1, 1000)


def test_huge_and_tiny_numbers():
    for scale in (10**400, Fraction(1, 10**400)):
        G = coin("9/10", high=scale) + 10**30
        assert 10**30 + 5 * scale in G.quantile("1/2", width=Fraction(scale, 100))
        assert G.cvar("1/2", width=Fraction(scale, 100)).upper < G.mean()


def test_laws_are_values():
    G, table = coin("9/10"), rl.returns(shop(), "uniform")
    twins = {x: [(1, y, rl.empirical([0, 1]))] for x, y in ("ab", "ba")}

    assert pickle.loads(pickle.dumps(G)) == G == rl.returns(rl.MDP(twins, gamma="9/10"))["b"]
    assert pickle.loads(pickle.dumps(table)) == table
    assert len({G, coin("9/10"), G + 1, table["y"], rl.dirac(0)}) == 3
    assert repr(table) == "{'x': <return from 'x'>, 'y': <return from 'y'>}"


def test_returns_that_differ_only_far_ahead():
    def ring(size, last):
        table = {x: [(1, (x + 1) % size, last if x % 300 == 299 else 0)] for x in range(size)}
        return rl.returns(rl.MDP(table, "9/10"))[0]

    fair = rl.empirical([-1, 1])
    assert ring(300, fair) == ring(600, fair)
    assert ring(300, fair) != ring(301, fair)
    assert ring(300, fair) != ring(300, rl.Distribution({-2: "1/5", "1/2": "4/5"}))


def test_a_long_chain_is_refused_as_a_law_but_not_as_a_query():
    table = {x: [("1/2", x + 1 if x < 999 else None, 0), ("1/2", None, 1)] for x in range(1000)}
    G = rl.returns(rl.MDP(table, "9/10"))[0]

    with rl.limits(atoms=50_000):
        assert G.cdf("4/5") == Rational(1, 8)
        with pytest.raises(rl.LimitExceeded, match="a finite return"):
            G.distribution()


def test_only_the_states_before_an_uneven_cycle_are_infinite():
    table = {
        "before": [("1/2", "cycle", 0), ("1/2", "aside", 0)],
        "aside": [(1, "after", 5)],
        "cycle": [("1/2", "cycle", 0), ("1/2", "after", 0)],
        "after": [(1, None, rl.empirical([0, 1]))],
    }
    laws = rl.returns(rl.MDP(table, "9/10"))

    assert [law.is_finite() for law in laws.values()] == [False, True, False, True]
