"""Long horizons run on integers, by steps or by squaring."""

import math
from fractions import Fraction

import pytest

import exactrl as rl

GAMMA = Fraction(9, 10)


@pytest.mark.parametrize(("size", "horizon"), [(1, 3000), (3, 500), (30, 45)])
def test_a_cycle_that_pays_once_a_lap_gives_a_geometric_sum(size, horizon):
    cycle = rl.MDP({x: [(1, (x + 1) % size, -3 * (x == 0))] for x in range(size)}, GAMMA)
    laps = sum(GAMMA**t for t in range(0, horizon, size))

    assert rl.value(cycle, horizon=horizon)[0] == -3 * laps
    assert rl.visitations(cycle, horizon=horizon)[0] == laps


def test_an_infinite_horizon_is_no_horizon():
    assert rl.value(rl.MDP({0: [(1, 0, 1)]}, GAMMA), horizon=math.inf)[0] == 10
