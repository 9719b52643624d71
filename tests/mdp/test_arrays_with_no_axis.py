"""NumPy's reductions can give a 0-d array. It is one number, and never a list."""

import numpy as np
import pytest

import exactrl as rl

LOOP = rl.MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, "1/2")


def test_it_stands_for_every_state():
    assert rl.sup_norm(np.array(1), [3, -4]) == 5
    assert rl.greedy(LOOP, np.array(1)) == {"x": "high"}


@pytest.mark.parametrize(
    "call",
    [
        lambda given: rl.value(LOOP, given),
        lambda given: rl.policy_from_occupancy(LOOP, given),
        lambda given: rl.cramer(given, rl.dirac(0)),
    ],
)
def test_it_is_refused_where_a_number_is(call):
    with pytest.raises(rl.ModelError, match=r"not array\(1\)"):
        call(np.array(1))
