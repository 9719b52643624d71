"""Long horizons run on integers, by steps or in one leap."""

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


@pytest.mark.parametrize("gamma", [0, GAMMA, 1])
@pytest.mark.parametrize("times", [5, 255, 256])
def test_backups_from_any_estimate_match_those_in_fractions(gamma, times):
    third = Fraction(1, 3)
    table = {x: [(third, x // 2, Fraction(x, 7)), (2 * third, (x + 1) % 5, -1)] for x in range(5)}
    values = start = [Fraction(x - 2, x + 1) for x in table]
    for _ in range(times):
        values = [sum(p * (r + gamma * values[y]) for p, y, r in table[x]) for x in table]

    found = rl.bellman.apply(rl.MDP(table, gamma), start, times=times)
    assert [(x.p, x.q) for x in found.values()] == [x.as_integer_ratio() for x in values]
