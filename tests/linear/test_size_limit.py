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
