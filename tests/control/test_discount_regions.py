"""The partition of [0, 1) by optimal actions."""

import pickle
from fractions import Fraction
from itertools import pairwise

import gymnasium
import pytest
import sympy
from sympy import Interval, Rational

import exactrl as rl
from benchmarks.control import race
from exactrl.control import discount_regions, optimal
from tests.support.control import best_values, random_table, tied_actions
from tests.support.results import entries, refused

g = rl.gamma


def streams(**rewards):
    """Each action of "x" pays a fixed sequence, so its value is a polynomial in gamma."""
    table = {"x": {a: [(1, (a, 1), pay[0])] for a, pay in rewards.items()}}
    for a, pay in rewards.items():
        table |= {(a, t): [(1, (a, t + 1), pay[t])] for t in range(1, len(pay))}
        table[a, len(pay)] = [(1, None, 0)]
    return rl.MDP(table, "1/2")


def outline(mdp):
    return [
        (i.start, i.end, bool(i.left_open), bool(i.right_open), "".join(best.actions["x"]))
        for i, best in discount_regions(mdp)
    ]


def check_partition(regions):
    assert (regions[0][0].start, regions[0][0].left_open) == (0, False)
    assert (regions[-1][0].end, regions[-1][0].right_open) == (1, True)
    for (before, earlier), (after, later) in pairwise(regions):
        assert (before.end, not before.right_open) == (after.start, bool(after.left_open))
        assert earlier.actions != later.actions


def test_frozen_lake_changes_its_policy_twice():
    lake = rl.from_gymnasium(gymnasium.make("FrozenLake-v1"), gamma=0.99)
    regions = discount_regions(lake)
    zero, first, second = (i.start for i, _ in regions if i.start == i.end)
    blackwell = regions[-1][1]

    check_partition(regions)
    assert (len(regions), zero) == (6, 0)
    for root, coefficients in (
        (first, [4, 0, -36, 27]),
        (second, [4, -18, -153, 891, 0, -8748, 21141, -19683, 6561]),
    ):
        assert sympy.minimal_polynomial(root, polys=True).all_coeffs() == coefficients
    assert [round(float(x), 12) for x in (first, second)] == [0.808783309216, 0.978316459143]
    assert blackwell.value.subs(g, "99/100") == optimal(lake).value
    assert blackwell.actions == optimal(lake.with_gamma("1 - 10^-40")).actions
    assert optimal(lake.with_gamma(first)).actions == regions[2][1].actions


@pytest.mark.parametrize("seed", range(40))
def test_each_discount_has_the_actions_of_its_region(seed):
    table = random_table(seed, 4, 3, (-2, 0, 1, 2, 4), 1 + seed % 2)
    regions = discount_regions(rl.MDP(table, 0))
    ends = {i.start for i, _ in regions}

    check_partition(regions)
    for gamma in {Rational(k, 6) for k in range(6)} | {x for x in ends if x.is_Rational}:
        [best] = [best for interval, best in regions if gamma in interval]
        values = best_values(table, Fraction(gamma))
        assert entries(best.value, {g: gamma}) == values
        assert best.actions == tied_actions(table, Fraction(gamma), values)
    for interval, best in regions:
        if interval.start == interval.end:
            assert optimal(rl.MDP(table, interval.start)).actions == best.actions


def test_a_grid_agrees_with_optimal_inside_each_region():
    mdp = rl.MDP(race(4), 0)
    regions = discount_regions(mdp)

    check_partition(regions)
    for interval, best in regions:
        if interval.start != interval.end:
            gamma = Rational(float(interval.start + interval.end) / 2)
            assert best.subs(g, gamma) == optimal(mdp.with_gamma(gamma))


@pytest.mark.parametrize("n", [2, 3, 1000])
def test_a_tangency_is_a_point_between_equal_neighbours(n):
    touch = Rational(1, n)

    assert outline(streams(a=[1, -2 * n, n * n], b=[0])) == [
        (0, touch, False, True, "a"),
        (touch, touch, False, False, "ab"),
        (touch, 1, True, True, "a"),
    ]


def test_an_action_can_be_optimal_at_one_irrational_point_only():
    root = sympy.sqrt(2) / 2

    assert outline(streams(a=[1, 0, -2], b=[0], c=[-1, 0, 2])) == [
        (0, root, False, True, "a"),
        (root, root, False, False, "abc"),
        (root, 1, True, True, "c"),
    ]


def test_zero_is_a_region_only_if_more_actions_tie_there():
    assert outline(streams(a=[1, 1], b=[1])) == [
        (0, 0, False, False, "ab"),
        (0, 1, True, True, "a"),
    ]
    assert outline(streams(a=[1], b=[1], c=[0, 1])) == [(0, 1, False, True, "ab")]


def test_regions_narrower_than_a_float_are_found():
    tiny = Rational(1, 10**40)
    low, high = 1 - 2 * tiny, 1 - tiny
    found = outline(streams(a=[low * high, -low - high, 1], b=[0]))

    assert [(row[0], row[-1]) for row in found] == [
        (0, "a"),
        (low, "ab"),
        (low, "b"),
        (high, "ab"),
        (high, "a"),
    ]


@pytest.mark.parametrize("prize", [sympy.sqrt(3), sympy.pi])
def test_irrational_rewards(prize):
    _, (point, _, _, _, tied), _ = outline(streams(a=[1], b=[0, prize]))

    assert (rl.sign(point * prize - 1), tied) == (0, "ab")


def test_a_breakpoint_serves_as_a_sympy_interval():
    regions = discount_regions(streams(a=[1], b=[0, 3]))
    point = regions[1][0]

    assert isinstance(point, Interval)
    assert (point.inf, point.sup, point.measure) == (Rational(1, 3), Rational(1, 3), 0)
    assert Rational(1, 3) in point
    assert Rational(1, 2) not in point
    assert sympy.Union(*(i for i, _ in regions)) == Interval.Ropen(0, 1)
    assert pickle.loads(pickle.dumps(regions)) == regions


def test_other_symbols_are_refused():
    with refused("prize", "numbers"):
        discount_regions(streams(a=[1], b=["prize"]))


def test_the_regions_are_a_list_that_prints_within_a_screen():
    """State k sells for k + 2, or keeps earning 1, so each has a breakpoint of its own."""
    table = {k: {"keep": [(1, k, 1)], "sell": [(1, None, k + 2)]} for k in range(30)}
    regions = discount_regions(rl.MDP(table, 0))

    assert isinstance(regions, list)
    assert len(regions) == 61
    assert pickle.loads(pickle.dumps(regions)) == list(regions)
    assert len(repr(regions)) < 600
    assert "(30/31, 1): {29: ('keep',)}" in repr(regions)
