from fractions import Fraction
from random import Random

import pytest
from flint import fmpq, fmpq_mat

import exactrl as rl
from exactrl.linear.rational.balancing import column_units
from exactrl.mdp.chain import Chain


def normalised_weights(size, heaviest, certain_every):
    """Each row has its own denominator, and some rows have none."""
    random = Random(size)

    def row(x):
        weights = [random.randint(1, heaviest) for _ in range(6 if x % certain_every else 1)]
        ahead = [(x + 1) % size, *random.choices(range(size), k=5)]
        return [(Fraction(w, sum(weights)), y, 0) for w, y in zip(weights, ahead, strict=False)]

    return {x: row(x) for x in range(size)}


@pytest.mark.parametrize("size", [30, 140])
@pytest.mark.parametrize(("heaviest", "certain_every"), [(100, 1000), (10**20, 7)])
@pytest.mark.parametrize("gamma", [fmpq(9, 10), 1 - fmpq(1, 10**30)])
def test_visits_with_unlike_denominators_match_a_dense_solve(size, heaviest, certain_every, gamma):
    table = normalised_weights(size, heaviest, certain_every)
    mdp, matrix = rl.MDP(table, gamma), fmpq_mat(size, size)
    for x, outcomes in table.items():
        matrix[x, x] += 1
        for p, y, _ in outcomes:
            matrix[y, x] -= gamma * fmpq(*p.as_integer_ratio())
    expected = matrix.solve(fmpq_mat([[int(x == 0)] for x in table])).entries()

    steps = Chain.of(mdp).P
    assert column_units(steps.transposed.rows)
    assert not column_units(steps.rows)
    assert [(n.p, n.q) for n in rl.visitations(mdp).values()] == [(n.p, n.q) for n in expected]
