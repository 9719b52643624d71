from fractions import Fraction

import pytest

import exactrl as rl

SIZE = 150


def ring_values(rewards, gamma="99/100"):
    steps = [("1/3", 1), ("2/3", -1)]
    table = {x: [(p, (x + d) % SIZE, r) for p, d in steps] for x, r in enumerate(rewards)}
    return rl.value(rl.MDP(table, gamma))


@pytest.mark.parametrize("unit", [0, 1, Fraction(1, 2**256), Fraction(1, 2**260), 2**300])
def test_the_largest_gap_is_found_however_close_the_others_are(unit):
    first = ring_values([x % 7 for x in range(SIZE)])
    second = ring_values([x % 7 + unit * (x * x % 11 - 5) for x in range(SIZE)])
    found = rl.sup_norm(first, second)
    assert found == max(abs(first[x] - second[x]) for x in first)


def test_long_values_hash_alike_however_they_are_held():
    first, second = (ring_values([x % 7 - 3 for x in range(SIZE)]) for _ in range(2))
    second.stored_entries()
    assert first.held(0).__class__ is not second.held(0).__class__
    assert first == second
    assert hash(first) == hash(second)
