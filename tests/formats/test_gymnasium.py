"""Gymnasium's transition tables."""

from fractions import Fraction
from types import SimpleNamespace

import gymnasium
import icepool
import numpy as np
import pytest

import exactrl as rl
from tests.support.laws import collected
from tests.support.results import at, entries, fraction, law_of, refused

LAKE_POLICY = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
LAKE_VALUE = Fraction(868292016472811700, 1601938145778704383)
TABLES = {
    "lake": ("FrozenLake-v1", {}),
    "large lake": ("FrozenLake8x8-v1", {}),
    "firm lake": ("FrozenLake-v1", {"success_rate": 1.0}),
    "cliff": ("CliffWalking-v1", {}),
    "slippery cliff": ("CliffWalkingSlippery-v1", {}),
    "taxi": ("Taxi-v4", {}),
    "rainy taxi": ("Taxi-v4", {"is_rainy": True}),
}


def make(table):
    name, options = TABLES[table]
    return gymnasium.make(name, **options)


def meant(probability):
    return Fraction(probability).limit_denominator(1000)


def float_optimum(env, gamma):
    """Return values and a greedy policy, by value iteration in floats."""
    table = env.unwrapped.P
    rows = [(x, a, *row) for x in table for a in table[x] for row in table[x][a]]
    x, a, p, y, r, ended = map(np.array, zip(*rows, strict=True))
    values = np.zeros(len(table))
    for _ in range(400):
        q = np.zeros((len(table), len(table[0])))
        np.add.at(q, (x, a), p * (r + gamma * values[y] * ~ended))
        values = q.max(axis=1)
    return values, q.argmax(axis=1)


@pytest.fixture(scope="module")
def lake():
    return rl.from_gymnasium(make("lake"), gamma=0.99)


@pytest.mark.parametrize("table", TABLES)
def test_every_outcome_and_the_start_are_read_as_they_were_meant(table):
    env = make(table)
    mdp, core = rl.from_gymnasium(env, gamma=0.9), env.unwrapped

    assert mdp.states == tuple(range(env.observation_space.n))
    assert entries(mdp.start) == dict(enumerate(map(meant, core.initial_state_distrib)))
    for x, actions in core.P.items():
        for a, rows in actions.items():
            listed = [((y, fraction(r)), fraction(p)) for p, y, r in mdp.outcomes(x, a)]
            expected = collected(((None if end else y, r), meant(p)) for p, y, r, end in rows)
            assert (dict(listed), len(listed)) == (expected, len(expected))
            assert all(y is None or type(y) is int for (y, _), _ in listed)


@pytest.mark.parametrize("table", TABLES)
def test_exact_values_agree_with_value_iteration_in_floats(table):
    env = make(table)
    values, policy = float_optimum(env, 0.9)
    exact = rl.value(rl.from_gymnasium(env, gamma=0.9), policy)

    assert list(map(float, exact.values())) == pytest.approx(values, abs=1e-10)


@pytest.mark.parametrize(
    ("table", "state", "expected"),
    [("cliff", 36, Fraction(-7458134171671, 10**12)), ("taxi", 16, 20)],
)
def test_known_optimal_values_are_exact(table, state, expected):
    env = make(table)
    mdp = rl.from_gymnasium(env, gamma=0.9)

    assert rl.value(mdp, float_optimum(env, 0.9)[1])[state] == expected


def test_the_lakes_optimal_value_is_exact_and_two_actions_tie(lake):
    values, q = rl.value(lake, LAKE_POLICY), rl.action_value(lake, LAKE_POLICY)

    assert values[0] == LAKE_VALUE
    assert all(values[x] == max(q[x, a] for a in range(4)) for x in lake.states)
    assert [a for a in range(4) if q[6, a] == values[6]] == [0, 2]


def test_the_lakes_value_is_a_function_of_gamma(lake):
    values = rl.value(lake.with_gamma(rl.gamma), LAKE_POLICY)
    half = Fraction(1, 2)

    assert at(values[0], {rl.gamma: Fraction(99, 100)}) == LAKE_VALUE
    assert at(values[0], {rl.gamma: 1}) == 1 - Fraction(3, 17)
    assert entries(values, {rl.gamma: half}) == entries(
        rl.value(lake.with_gamma(half), LAKE_POLICY)
    )


def test_the_chance_that_a_uniform_walk_crosses_the_lake(lake):
    assert rl.value(lake.with_gamma(1), "uniform")[0] == Fraction(483, 34649)


@pytest.mark.parametrize(("table", "start", "steps"), [("lake", 0, 8), ("slippery cliff", 36, 4)])
def test_the_return_distribution_is_icepools(table, start, steps):
    env, gamma = make(table), Fraction(99, 100)
    rows = env.unwrapped.P
    policy = LAKE_POLICY if table == "lake" else [0] * len(rows)
    # Each action of these tables lists equally likely outcomes.
    dice = dict.fromkeys(rows, icepool.Die([Fraction(0)]))
    for _ in range(steps):
        dice = {
            x: icepool.Die(
                [
                    Fraction(r) if ended else dice[y].map(lambda z, r=r: r + gamma * z)
                    for _, y, r, ended in rows[x][policy[x]]
                ]
            )
            for x in rows
        }
    laws = rl.bellman.apply(rl.from_gymnasium(env, gamma), rl.dirac(0), policy, times=steps)

    assert len(laws[start]) > 2
    for x, die in dice.items():
        assert law_of(laws[x]) == {z: Fraction(n, die.denominator()) for z, n in die.items()}


def test_the_terminated_flag_ends_the_episode_whatever_the_next_state():
    env = SimpleNamespace(P={0: {0: [(1.0, 0, 1, True)]}})

    assert rl.value(rl.from_gymnasium(env, gamma=0.9))[0] == 1


@pytest.mark.parametrize(
    ("build", "mention"),
    [
        (lambda: gymnasium.make("Blackjack-v1"), "Blackjack"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
        (lambda: gymnasium.wrappers.TransformReward(make("lake"), abs), "TransformReward"),
        (lambda: "FrozenLake-v1", "gymnasium.make"),
        (lambda: SimpleNamespace(P={0: {1: [(1.0, 0, 1)]}}), "P[0][1]"),
        (lambda: SimpleNamespace(P={0: {1: [(0.5, 0, 1, False)]}}), "state 0, action 1"),
        (lambda: SimpleNamespace(P=None), "P"),
    ],
)
def test_an_environment_that_no_table_describes_is_refused(build, mention):
    with refused(mention):
        rl.from_gymnasium(build(), gamma=0.9)
