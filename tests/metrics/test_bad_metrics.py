"""Malformed metrics, and arguments that they cannot compare."""

import math

import pytest

import exactrl as rl
from tests.support.results import refused

COIN = rl.empirical([0, 1])


@pytest.mark.parametrize("family", [rl.wasserstein, rl.lp, rl.norm])
@pytest.mark.parametrize(
    ("p", "shown"),
    [(0.5, "1/2"), (0, "0"), (-2, "-2"), (-math.inf, "-oo"), (math.nan, "nan"), (None, "None")],
)
def test_p_is_a_number_of_at_least_1(family, p, shown):
    with pytest.raises(rl.NumberError, match=rf"^p\b.*{shown}"):
        family(p)


@pytest.mark.parametrize("alpha", [0, 2, -1])
def test_the_exponent_of_an_energy_lies_strictly_between_0_and_2(alpha):
    with refused("alpha", "(0, 2)", f"is {alpha}"):
        rl.energy(alpha)


@pytest.mark.parametrize("scale", [0, -1])
def test_a_length_scale_is_positive(scale):
    with refused("scale", f"is {scale}"):
        rl.gaussian_mmd(scale)


@pytest.mark.parametrize("family", [rl.Transport, rl.CdfIntegral, rl.Kernel])
def test_a_users_metric_is_made_of_a_function(family):
    with refused("function", "2"):
        family(2)


def test_a_concave_cost_is_refused_where_the_sorted_plan_is_not_the_cheapest():
    with refused("convex"):
        rl.Transport(lambda x: rl.sqrt(abs(x)))(COIN, COIN + 1)


def test_a_concave_cost_is_refused_on_long_laws_too():
    # Only one point has to move, so the true cost is 1/100; the sorted plan pays 1.
    line = rl.empirical(range(100))

    with refused("convex"):
        rl.Transport(lambda x: min(abs(x), 1))(line, line + 1)


def test_an_integrand_must_vanish_at_0():
    with refused("integrand", "1 at 0"):
        rl.CdfIntegral(lambda gap: 1 + gap)


def test_a_kernel_that_gives_a_negative_square_is_refused():
    with refused("-2"):
        rl.Kernel(lambda x, y: abs(x - y))(rl.dirac(0), rl.dirac(1))


@pytest.mark.parametrize(
    ("metric", "first", "second", "mentions"),
    [
        (rl.cramer, COIN, 3, ["cramer", "3"]),
        (rl.cramer, [0, 1], [2, 5], ["cramer", "empirical"]),
        (rl.cramer, {"x": COIN}, {"x": 3}, ["'x'", "3"]),
        (rl.cramer, {"x": COIN}, {"x": COIN, "y": COIN}, ["'y'"]),
        (rl.sup_norm, {"x": 1, "y": 2}, {"x": 1}, ["'y'"]),
        (rl.sup_norm, [1, 2, 3], [1, 2], ["2"]),
        (rl.sup_norm, {"x": COIN}, {"x": 1}, ["sup_norm", "Distribution"]),
        (rl.sup_norm, {"x": math.nan}, {"x": 1}, ["sup_norm", "'x'", "nan"]),
        (rl.sup_norm, {}, {}, ["no states"]),
    ],
)
def test_arguments_that_do_not_match_are_refused(metric, first, second, mentions):
    with refused(*mentions):
        metric(first, second)
