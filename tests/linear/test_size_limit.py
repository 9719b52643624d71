"""Cubic work on a large component is refused before it starts."""

import pytest

import exactrl as rl


@pytest.mark.parametrize("gamma", ["1/2", rl.gamma])
def test_the_limit_counts_one_component_and_not_the_whole_chain(gamma):
    cycle = rl.MDP({x: [(1, (x + 1) % 20, 1)] for x in range(20)}, gamma)
    path = rl.MDP({x: [(1, min(x + 1, 19), 1)] for x in range(20)}, gamma)

    with rl.limits(equations=19):
        assert rl.value(path)[0] == 1 / (1 - path.gamma)
        with pytest.raises(rl.LimitExceeded, match="20 equations"):
            rl.value(cycle)


@pytest.mark.parametrize("gamma", ["99/100", "1 - 10^-30"])
def test_a_solution_with_too_many_digits_is_refused(gamma):
    walk = rl.examples.random_walk(1000, gamma)
    with rl.limits(total_digits=10**6), pytest.raises(rl.LimitExceeded, match="total_digits"):
        rl.value(walk)


def test_a_short_solution_is_found_however_long_the_determinant():
    ring = {x: [("1/3", (x + 1) % 1000, 1), ("2/3", (x - 1) % 1000, 1)] for x in range(1000)}
    with rl.limits(total_digits=10**6):
        assert set(rl.value(rl.MDP(ring, "99/100")).values()) == {100}


@pytest.mark.parametrize(
    ("query", "states", "steps"),
    [(rl.value, 50, 10**6), (rl.value, 5000, 10**6), (rl.optimal, 5000, 10**6)],
)
def test_a_horizon_with_too_many_digits_is_refused(query, states, steps):
    with pytest.raises(rl.LimitExceeded, match="total_digits"):
        query(rl.examples.random_walk(states, "99/100"), horizon=steps)
