"""Results of thousands of bits, which are put in lowest terms without a gcd for each."""

from fractions import Fraction
from math import gcd
from random import Random

import pytest

import exactrl as rl

GAMMA = Fraction(2**70 // 3, 2**69)
SIZE = 24
POLICY = {x: {"a": Fraction(2, 3), "b": Fraction(1, 3)} for x in range(SIZE)}
_random = Random(0)
TABLE = {
    x: {
        "a": [(Fraction(1, 6), (x + 1) % SIZE, x), (Fraction(5, 6), _random.randrange(SIZE), -3)],
        "b": [(1, _random.choice([None, 3, 7]), Fraction(x, 4))],
    }
    for x in range(SIZE)
}
MDP = rl.MDP(TABLE, GAMMA)
horizons = pytest.mark.parametrize("horizon", [None, 30])


def fractions(table):
    assert all(gcd(x.p, x.q) == 1 and x.q > 0 for x in table.values())
    return {key: Fraction(x.p, x.q) for key, x in table.items()}


@horizons
def test_an_action_value_is_one_step_and_then_a_value(horizon):
    later = fractions(rl.value(MDP, POLICY, horizon and horizon - 1)) | {None: 0}

    assert later[0].denominator.bit_length() > 1000
    assert fractions(rl.action_value(MDP, POLICY, horizon)) == {
        (x, a): sum(p * (r + GAMMA * later[y]) for p, y, r in TABLE[x][a]) for x, a in MDP.pairs
    }


@horizons
def test_occupancies_and_shares_are_multiples_of_the_visitations(horizon):
    counts = fractions(rl.visitations(MDP, POLICY, horizon))

    assert fractions(rl.occupancy(MDP, POLICY, horizon)) == {
        (x, a): counts[x] * POLICY[x][a] for x, a in MDP.pairs
    }
    assert fractions(rl.on_policy_distribution(MDP, POLICY, horizon)) == {
        x: count / sum(counts.values()) for x, count in counts.items()
    }


@pytest.mark.parametrize("query", [rl.value, rl.visitations, rl.occupancy])
def test_a_key_that_cannot_be_hashed_is_unknown(query):
    with pytest.raises(rl.UnknownKey, match=r"no entry for \[0, 1\]"):
        query(MDP, POLICY, 30)[[0, 1]]
