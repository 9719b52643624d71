"""Answers that are in print, and faults that other tools have shipped."""

from fractions import Fraction
from itertools import product

import sympy

import exactrl as rl
from tests.support.results import entries

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
REPEATED = {"x": [("1/3", "x", 0), ("1/3", "x", 0), ("1/3", None, 1)]}


def grid(size, outcome, gamma):
    """`outcome` takes a cell and its neighbour, which is the cell itself at a wall."""
    cells = list(product(range(size), repeat=2))

    def move(cell, down, right):
        target = cell[0] + down, cell[1] + right
        return [(1, *outcome(cell, target if target in cells else cell))]

    return rl.MDP({x: {a: move(x, *way) for a, way in MOVES.items()} for x in cells}, gamma=gamma)


def test_the_gridworld_of_sutton_and_barto_figure_3_2():
    jumps = {(0, 1): ((4, 1), 10), (0, 3): ((2, 3), 5)}
    mdp = grid(5, lambda x, y: jumps.get(x, (y, -1 if x == y else 0)), gamma=0.9)
    values = entries(rl.value(mdp, "uniform"))

    assert values[0, 1] == Fraction(561900194067938611806437000, 63930087070970054436332951)
    assert [round(10 * values[0, column]) for column in range(5)] == [33, 88, 44, 53, 15]


def test_the_gridworld_of_sutton_and_barto_figure_4_1():
    mdp = grid(4, lambda x, y: (None, 0) if x in {(0, 0), (3, 3)} else (y, -1), gamma=1)
    values = rl.value(mdp, "uniform")

    assert [values[0, column] for column in range(4)] == [0, -14, -20, -22]
    assert [values[1, column] for column in range(4)] == [-14, -18, -20, -20]


def test_the_five_state_random_walk():
    table = {
        k: [("1/2", y if 1 <= y <= 5 else None, int(y == 6)) for y in (k - 1, k + 1)]
        for k in range(1, 6)
    }
    walk = rl.MDP(table, gamma=1, start=3)

    assert entries(rl.value(walk)) == {k: Fraction(k, 6) for k in table}
    assert list(rl.visitations(walk).values()) == [1, 2, 3, 2, 1]


def gambler(goal):
    def bet(capital, stake):
        won, lost = capital + stake, capital - stake
        return [("2/5", None if won == goal else won, int(won == goal)), ("3/5", lost or None, 0)]

    stakes = {x: range(1, min(x, goal - x) + 1) for x in range(1, goal)}
    mdp = rl.MDP({x: {a: bet(x, a) for a in stakes[x]} for x in stakes}, gamma=1)
    return mdp, {x: max(stakes[x]) for x in stakes}


def best_stakes(mdp, action_values, capital):
    best = max(action_values[capital, a] for a in mdp.actions(capital))
    return best, {a for a in mdp.actions(capital) if action_values[capital, a] == best}


def test_bold_play_has_the_gamblers_values_and_ties():
    mdp, bold = gambler(100)
    values, action_values = rl.value(mdp, bold), rl.action_value(mdp, bold)

    assert [25 * values[x] for x in (25, 50, 75)] == [4, 10, 16]
    assert best_stakes(mdp, action_values, 51)[1] == {1, 49}
    assert best_stakes(mdp, action_values, 64)[1] == {11, 14, 36}


def test_tied_actions_are_exactly_equal():
    mdp, bold = gambler(8)

    assert best_stakes(mdp, rl.action_value(mdp, bold), 3) == (Fraction(32, 125), {1, 3})


def test_the_forest_of_pymdptoolbox_when_it_is_never_cut():
    table = {
        age: {"wait": [(0.1, 0, kept), (0.9, min(age + 1, 2), kept)], "cut": [(1, 0, age)]}
        for age, kept in enumerate([0, 0, 4])
    }
    values = rl.value(rl.MDP(table, gamma=0.9), ["wait"] * 3)

    assert [250 * v for v in values.values()] == [6561, 7371, 8371]


def test_repeated_successors_add_up():
    assert rl.value(rl.MDP(REPEATED, gamma="1/2"))["x"] == Fraction(1, 2)


def test_a_time_limit_cuts_the_episode_short():
    assert rl.value(rl.MDP(REPEATED, gamma=1), horizon=2)["x"] == Fraction(5, 9)


def test_an_unavailable_action_is_not_a_free_one():
    table = {"x": {"stay": [(1, "x", 1)], "move": [(1, "y", 0)]}, "y": {"stay": [(1, "y", -1)]}}
    action_values = rl.action_value(rl.MDP(table, gamma="1/2"), {"x": "stay"})

    assert entries(action_values) == {("x", "stay"): 2, ("x", "move"): -1, ("y", "stay"): -2}


def test_a_policy_that_never_ends_is_worth_minus_infinity():
    mdp = rl.MDP({"x": {"wait": [(1, "x", -1)], "leave": [(1, None, -3)]}}, gamma=1)

    assert rl.value(mdp, {"x": "leave"})["x"] == -3
    assert rl.value(mdp, {"x": "wait"})["x"] == -sympy.oo
