from random import Random

import pytest
from flint import fmpq, fmpq_mat

from exactrl.linear.rational.solving import solve_rational
from exactrl.numbers.deferred import as_held

SIZE = 140


@pytest.mark.parametrize("stride", [1, 3, 2])  # The last makes two cycles.
@pytest.mark.parametrize("loops", [[0], [0, fmpq(1, 3), fmpq(2, 5)], [0, 0, fmpq(10, 9)]])
def test_the_values_around_a_cycle_are_in_lowest_terms(stride, loops):
    random, scale, rows = Random(0), fmpq(9, 10), []
    for i in range(SIZE):
        stay = random.choice(loops)
        rows.append({(i + stride) % SIZE: fmpq(1) - stay} | ({i: stay} if stay else {}))
    side = [fmpq(random.randint(-3, 3), random.randint(1, 6)) for _ in rows]
    matrix = fmpq_mat(
        [[int(i == j) - scale * row.get(j, 0) for j in range(SIZE)] for i, row in enumerate(rows)]
    )
    expected = matrix.solve(fmpq_mat([side]).transpose()).entries()

    [found] = solve_rational(rows, scale, [side])
    assert [(x.p, x.q) for x in as_held(found)] == [(x.p, x.q) for x in expected]
