from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import exactrl as rl
from exactrl.distributions.finite.lattices import lattice_sum


def on_lattice(random, start, spacing, heaviest):
    weights = {
        start + k * spacing: random.randint(1, heaviest) for k in random.sample(range(90), 60)
    }
    return {x: Fraction(w, sum(weights.values())) for x, w in weights.items()}


@pytest.mark.parametrize("heaviest", [1, 10**30])
@pytest.mark.parametrize(
    ("start", "spacing"),
    [(0, 1), (Fraction(-22, 7), Fraction(3, 10)), (2**63 - 50, 1), (-(2**62), 2**56), (1, 3**50)],
)
def test_a_sum_on_a_lattice_has_the_mass_of_each_pair(start, spacing, heaviest):
    random, expected = Random(0), Counter()
    first = on_lattice(random, start, spacing, heaviest)
    second = on_lattice(random, Fraction(1, 3), -2 * spacing, heaviest)
    for x, p in first.items():
        for y, q in second.items():
            expected[x + y] += p * q

    a, b = rl.Distribution(first), rl.Distribution(second)
    assert lattice_sum(a.masses, b.masses)
    assert (a + b).items() == sorted(expected.items())


def test_the_limit_counts_the_points_of_the_lattice():
    die = rl.empirical(range(1000))
    with rl.limits(atoms=1999):
        assert len(die + die) == 1999
    with rl.limits(atoms=1998), pytest.raises(rl.LimitExceeded, match="1,999 atoms"):
        die + die
