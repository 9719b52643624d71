"""Many steps in integers give what one step at a time in fractions gives."""

from fractions import Fraction
from random import Random

import pytest

import exactrl as rl
from exactrl.control.methods.horizons import iterated_values
from exactrl.numbers import publish, read_number

GAMMA, STATES, STEPS = Fraction(9, 10), range(5), 12
_random = Random(3)
TABLE = {
    x: {
        a: [
            (p, _random.choice([*STATES, None]), Fraction(_random.randrange(-9, 9), 4))
            for p in (Fraction(1, 2 + a + x), 1 - Fraction(1, 2 + a + x))
        ]
        for a in range(3)
    }
    for x in STATES
}


@pytest.mark.parametrize("start", [[0] * 5, [Fraction(k * k - 7, 77 + k) for k in STATES]])
def test_value_iteration_from_any_start(start):
    values = dict(enumerate(start))
    for _ in range(STEPS):
        values = {
            x: max(sum(p * (r + GAMMA * values.get(y, 0)) for p, y, r in o) for o in by.values())
            for x, by in TABLE.items()
        }
    found = iterated_values(rl.MDP(TABLE, GAMMA), list(map(read_number, start)), STEPS)

    assert [Fraction(publish(x)) for x in found] == list(values.values())


def test_a_schedule_is_followed_step_by_step():
    mdp = rl.MDP(TABLE, GAMMA)
    schedule = rl.optimal(mdp, STEPS).policy
    law, counts = {0: Fraction(1)}, dict.fromkeys(mdp.pairs, 0)
    for rule in schedule.steps:
        law, before = {}, law
        for x, mass in before.items():
            counts[x, rule[x]] += mass
            for p, y, _ in TABLE[x][rule[x]]:
                if y is not None:
                    law[y] = law.get(y, 0) + GAMMA * mass * p

    assert len(set(schedule.steps)) > 1
    assert rl.occupancy(mdp, schedule, STEPS) == counts
    assert rl.visitations(mdp, schedule, STEPS) == {
        x: sum(counts[x, a] for a in range(3)) for x in STATES
    }
