import pytest
import sympy
from flint import fmpq

import exactrl as rl
from exactrl.numbers import Enclosure


class Remote:
    """A law that knows only that it is about 3 from everything."""

    def distance_between(self, metric, first, second, width):
        return Enclosure(3 - width / 2, 3 + width / 2) if width else fmpq(3)


def test_a_width_gives_an_enclosure_of_an_exact_distance():
    bounds = rl.wasserstein(2)({"x": rl.empirical([0, 1])}, rl.dirac(0), width=1e-9)

    assert sympy.sqrt(2) / 2 in bounds
    assert bounds.width <= sympy.Rational(1, 10**9)
    assert rl.sup_norm([1, 2], 0, width=1) == Enclosure(fmpq(2), fmpq(2))


def test_a_law_may_measure_its_own_distances():
    near, far = ({"x": Remote(), "y": rl.dirac(y)} for y in (1, 5))

    assert rl.wasserstein(1)(rl.dirac(0), near) == 3
    assert rl.wasserstein(1)(far, rl.dirac(0)) == 5
    assert rl.wasserstein(1)(near, rl.dirac(0), width=2) == Enclosure(fmpq(2), fmpq(4))


def test_a_width_out_of_reach_holds_the_best_bounds():
    def modes(high):
        return rl.mixture([("1/2", rl.Normal(-50, 1)), ("1/2", rl.Normal(high, 1))])

    with pytest.raises(rl.WidthNotReached, match="too flat") as caught:
        rl.wasserstein(sympy.oo)(modes(50), modes(51), width="1e-3")
    assert 1 in caught.value.best
    with rl.limits(steps=100), pytest.raises(rl.WidthNotReached) as caught:
        rl.cramer(rl.Geometric("1/100"), rl.Normal(100, 50), width="1e-3")
    assert caught.value.best.lower == 0


IRRATIONAL = [rl.wasserstein("3/2"), rl.lp(sympy.pi), rl.energy("1/2"), rl.gaussian_mmd("sqrt(7)")]


@pytest.mark.parametrize("metric", IRRATIONAL, ids=repr)
def test_a_long_sum_is_enclosed_as_its_formula_says(metric):
    first, second = rl.empirical(range(9)), rl.empirical([k * k / 4 for k in range(8)])
    bounds = metric(first, second, width="1e-30")

    assert bounds.lower < metric(first, second).evalf(50) < bounds.upper
    assert bounds.width <= sympy.Rational(1, 10**30)
    assert metric(first, first, width="1e-30").lower == metric(first, first) == 0


@pytest.mark.parametrize("metric", IRRATIONAL, ids=repr)
def test_a_formula_of_too_many_terms_is_refused_and_an_enclosure_is_not(metric):
    first, second = rl.empirical(range(99)), rl.empirical([k / 7 for k in range(50)])

    with rl.limits(terms=1000):
        assert metric(first, second, width="1e-6").lower > 0
        with pytest.raises(rl.LimitExceeded, match="width="):
            metric(first, second)
