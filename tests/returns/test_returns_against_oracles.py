"""Random models, against enumerated paths; and bounds from grids against exact values."""

from contextlib import contextmanager
from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from exactrl.returns.exact.thresholds import Open, Thresholds
from exactrl.returns.risk import Risk
from tests.support.laws import collected
from tests.support.models import models
from tests.support.returns import coin
from tests.support.strategies import small, small_laws

DEPTH = 7
METRICS = [
    *map(rl.wasserstein, (1, 2, 3, "inf")),
    *(rl.cramer, rl.kolmogorov, rl.total_variation),
]

closing = st.sampled_from([Fraction(1, 2), Fraction(1, 3)])
discounts = closing | st.sampled_from([Fraction(2, 5), Fraction(3, 5), Fraction(0)])
levels = st.builds(Fraction, st.integers(1, 12), st.just(12))
rewards = st.builds(Fraction, st.integers(-3, 3), st.integers(1, 2))


def held_between(model, key):
    """Enumerate the first steps, and give each unfinished path the worst and the best future."""
    reach = 3 * model.gamma**DEPTH / (1 - model.gamma)
    paths = model.paths(key, DEPTH).items()
    return [
        rl.Distribution(collected((g + (x is not None) * tail, p) for (g, x), p in paths))
        for tail in (-reach, reach)
    ]


@contextmanager
def grids_only():
    """Shut the exact routes, so that what is left can be compared with them."""
    with (
        rl.limits(atoms=10_000),
        patch.object(Risk, "law", return_value=None),
        patch.object(Thresholds, "_follow", side_effect=Open),
    ):
        yield


def best_bounds(query, *arguments, width):
    try:
        bounds = query(*arguments, width=width)
    except rl.WidthNotReached as error:
        return error.best
    assert bounds.width <= width
    return bounds


@settings(max_examples=40)
@given(models(discounts, rewards), small, levels)
def test_queries_lie_between_those_of_the_enumerated_paths(model, z, level):
    key = model.pairs[0]
    G, (below, above) = rl.action_returns(model.mdp, model.policy)[key], held_between(model, key)
    low, high = G.support()

    assert below.items()[0][0] <= low <= above.items()[0][0]
    assert below.quantile(1) <= high <= above.quantile(1)
    assert G.mean() == model.backed_up(key, model.values())
    assert (below + 10).moment(3) <= (G + 10).moment(3) <= (above + 10).moment(3)
    for name, x, ends in (
        ("cdf", z, (above, below)),
        ("quantile", level, (below, above)),
        ("cvar", level, (below, above)),
    ):
        bounds = getattr(G, name)(x, width="1/1000")
        assert bounds.width <= Fraction(1, 1000)
        assert getattr(ends[0], name)(x) <= bounds.upper
        assert getattr(ends[1], name)(x) >= bounds.lower


@given(models(discounts | st.just(Fraction(1)), rewards, states=4, acyclic=True), small, levels)
def test_an_episode_of_bounded_length_has_the_law_of_its_paths(model, z, level):
    law = collected((g, p) for (g, _), p in model.paths("x", 4).items())
    G, truth = rl.returns(model.mdp, model.policy)["x"], rl.Distribution(law)

    assert G.distribution() == truth
    with patch.object(Risk, "law", return_value=None):
        assert G.support() == (min(law), max(law))
        assert [G.mass(x) for x in (z, max(law))] == [law.get(z, 0), law[max(law)]]
        assert (G.cdf(z), G.cdf(min(law))) == (truth.cdf(z), law[min(law)])
        for u in (level, law[min(law)]):
            assert (G.quantile(u), G.cvar(u)) == (truth.quantile(u), truth.cvar(u))


@settings(max_examples=25)
@given(models(discounts | st.just(Fraction(1)), rewards, acyclic=True), small_laws)
def test_distances_by_thresholds_and_by_grids_agree_with_those_of_finite_laws(model, other):
    G, other = rl.returns(model.mdp, model.policy)["x"], rl.Distribution(other)
    truth = G.distribution()

    with patch.object(Risk, "law", return_value=None):
        assert [metric(G, other) for metric in METRICS] == [m(truth, other) for m in METRICS]
    for metric in (*METRICS, rl.wasserstein("3/2"), rl.lp(3)):
        with grids_only():
            bounds = best_bounds(metric, G, other, width=Fraction(1, 100))
        assert metric(truth, other) in bounds


@settings(max_examples=30)
@given(models(closing | st.just(Fraction(1)), rewards), small, levels)
def test_enclosures_hold_the_exact_values(model, z, level):
    G = rl.returns(model.mdp, model.policy).start
    other = rl.empirical([z, level])
    queries = [(G.cdf, z), (G.mass, z), (G.quantile, level), (G.cvar, level)]
    queries += [(metric, G, other) for metric in (rl.wasserstein(1), rl.wasserstein(2), rl.cramer)]
    for query, *arguments in queries:
        try:
            with rl.limits(atoms=100_000):
                exact = query(*arguments)
        except (rl.NoClosedForm, rl.Undefined):
            continue
        with grids_only():
            assert exact in best_bounds(query, *arguments, width=Fraction(1, 100))


@pytest.mark.parametrize("gamma", ["1/2", "1/3"])
def test_fine_envelopes_hold_the_exact_values(gamma):
    G = coin(gamma, chance="1/3", high="2/3")
    level = G.cdf("1/13")
    truths = G.cvar(level), rl.wasserstein(1)(G, rl.dirac("1/4"))

    with patch.object(Thresholds, "_follow", side_effect=Open):
        assert truths[0] in G.cvar(level, width="1e-8")
        assert truths[1] in rl.wasserstein(1)(G, rl.dirac("1/4"), width="1e-9")


@pytest.mark.parametrize("p", [1, 2, "5/2"])
def test_an_unbounded_return_is_enclosed(p):
    """A walk of steps +-1 that stops with chance 1/2 is two-sided geometric."""
    table = {"x": [("1/4", "x", 1), ("1/4", "x", -1), ("1/2", None, 0)]}
    G = rl.returns(rl.MDP(table, gamma=1))["x"]
    ratio, peak, p = 2 - 3**0.5, 3**-0.5, float(Fraction(p))
    distance = sum(2 * peak * ratio**k * k**p for k in range(60)) ** (1 / p)

    assert G.support() == (-rl.number("oo"), rl.number("oo"))
    assert "(1 + sqrt(1/3))/2" in G.cdf(0, width="1e-9")
    assert "sqrt(1/3)" in G.mass(0, width="1e-6")
    assert 1 in G.quantile("9/10", width="1e-6")
    assert "-sqrt(1/3)" in G.cvar("1/2", width="1e-6")
    bounds = rl.wasserstein(p)(G, rl.dirac(0), width="1e-6")
    assert bounds.lower - 1e-12 <= distance <= bounds.upper + 1e-12
    assert rl.wasserstein("inf")(G, rl.dirac(0)) == rl.number("oo")
