"""An undiscounted result that would be wrong at a closed end of a range is withheld."""

import pytest
import sympy

import exactrl as rl


def two_stages(p):
    table = {"x": [(p, "y", 0), (1 - p, None, 0)], "y": [(p, None, 1), (1 - p, "y", 0)]}
    return rl.on_policy_distribution(rl.MDP(table, gamma=1))


def random_start(p):
    table = {"x": [(1, None, 0)], "y": [(1, "y", 0)]}
    return rl.visitations(rl.MDP(table, gamma=1, start={"x": 1 - p, "y": p}))


def vanishing_reward(p):
    return rl.value(rl.MDP({"y": [(1, "y", p)]}, gamma=1 - p))


@pytest.mark.parametrize("result", [two_stages, random_start, vanishing_reward])
def test_only_the_closed_range_is_refused(result):
    inside = result(sympy.Rational(1, 3))["y"]

    assert result(rl.parameter("p", "(0, 1]"))["y"] == inside != result(0)["y"]
    for p in (rl.parameter("p", "[0, 1]"), sympy.Symbol("p", nonnegative=True)):
        with pytest.raises(rl.Undecided, match="at p = 0"):
            result(p)
