"""Work and memory on a large system stay within the limits."""

import pickle
from fractions import Fraction
from random import Random

import pytest

import exactrl as rl
from exactrl.numbers.deferred import is_on_demand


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


@pytest.mark.parametrize("query", [rl.value, rl.optimal])
@pytest.mark.parametrize(("states", "limit"), [(5000, "total_digits"), (500, "digit_operations")])
def test_a_horizon_that_needs_too_much_memory_or_time_is_refused(query, states, limit):
    with pytest.raises(rl.LimitExceeded, match=limit):
        query(rl.examples.random_walk(states, "99/100"), horizon=10**6)


def path(size, steps, reward, last):
    table = {x: [(p, min(x + step, size), reward) for p, step in steps] for x in range(size)}
    return rl.MDP(table | last, "9/10")


STEPS = pytest.mark.parametrize("steps", [[(1, 1)], [("1/2", 1), ("1/2", 2)]])


@STEPS
@pytest.mark.parametrize("query", [rl.value, rl.visitations, rl.optimal])
@pytest.mark.parametrize("after", [None, 2999])
def test_a_long_chain_with_too_many_digits_is_refused(steps, query, after):
    mdp = path(3000, steps, 1, {3000: [(1, after, 0)]})
    with rl.limits(total_digits=10**6), pytest.raises(rl.LimitExceeded, match="total_digits"):
        query(mdp)


def test_the_digits_of_a_chain_are_foreseen_closely():
    mdp = path(3000, [(1, 1)], 1, {3000: [(1, None, 0)]})  # They are 4.5 million.
    with rl.limits(total_digits=4_600_000):
        assert rl.value(mdp)[0] == 10 - 10 * mdp.gamma**3000
    with rl.limits(total_digits=4_400_000), pytest.raises(rl.LimitExceeded, match=r"4,[45]\d\d,"):
        rl.value(mdp)


@STEPS
def test_a_long_chain_of_short_values_is_solved(steps):
    with rl.limits(total_digits=10**5):
        assert set(rl.value(path(3000, steps, 1, {3000: [(1, 3000, 1)]})).values()) == {10}


@pytest.mark.parametrize("size", [2, 40])
def test_the_denominators_of_rewards_do_not_pile_up_over_a_horizon(size):
    ring = rl.MDP({x: [(1, (x + 1) % size, ("1/3", "1/7")[x % 2])] for x in range(size)}, 1)
    with rl.limits(digits=100):
        values = rl.value(ring, horizon=1001)
        assert values == rl.optimal(ring, horizon=1001).value
    assert values[0] == rl.number("501/3 + 500/7")


@pytest.mark.parametrize("steps", [[(1, 1)], [("1/3", 0), ("1/3", 1), ("1/3", 3)]])
@pytest.mark.parametrize("query", [rl.value, rl.visitations])
@pytest.mark.parametrize("after", [None, 1199])
def test_values_that_were_dropped_to_save_room_are_found_again(steps, query, after):
    mdp = path(1200, steps, 1, {1200: [(1, after, 0)]})
    whole = query(mdp)
    digits = sum(x.q.bit_length() for x in whole.values()) * 3 // 10
    with rl.limits(total_digits=2 * digits):
        lean, other = query(mdp), query(mdp)

    assert is_on_demand(lean._entries)
    assert all(lean.stored(x) == whole.stored(x) for x in Random(0).sample(mdp.states, 1201))
    assert pickle.loads(pickle.dumps(other)) == whole


@pytest.mark.parametrize(
    "query",
    [
        lambda mdp: rl.action_value(mdp, "uniform"),
        lambda mdp: rl.occupancy(mdp, "uniform"),
        lambda mdp: rl.on_policy_distribution(mdp, "uniform"),
        lambda mdp: rl.optimal(mdp).value,
    ],
)
def test_what_follows_from_dropped_values_is_found_on_demand_too(query):
    ahead = [*range(1, 900), None]
    states = {x: {"go": [(1, y, x % 3)], "quit": [(1, None, -1)]} for x, y in enumerate(ahead)}
    mdp = rl.MDP(states, gamma="9/10")
    with rl.limits(total_digits=1_500_000):
        lean = query(mdp)

    assert is_on_demand(lean._entries)
    assert dict(pickle.loads(pickle.dumps(lean))) == dict(lean) == dict(query(mdp))


def test_long_results_on_a_chain_agree_with_plain_fractions():
    size, gamma, go = 500, Fraction(9, 10), Fraction(1, 2)
    step = [("2/3", 1, "5/6"), ("1/3", None, 0)]
    states = {
        x: {"go": [(p, y and x + y, r) for p, y, r in step], "wait": [(1, x, "1/7")]}
        for x in range(size)
    }
    mdp = rl.MDP({**states, size: [(1, None, 0)]}, gamma)
    q, counts, value = {}, [1 / (1 - gamma * go)], Fraction(0)
    for x in reversed(range(size)):
        q[x, "go"] = Fraction(2, 3) * (Fraction(5, 6) + gamma * value)
        value = go * (q[x, "go"] + Fraction(1, 7)) / (1 - gamma * go)
        q[x, "wait"] = Fraction(1, 7) + gamma * value
        counts.append(counts[-1] * gamma * go * Fraction(2, 3) / (1 - gamma * go if x else 1))

    found, visits = rl.action_value(mdp, "uniform"), sum(counts)
    assert all((found[k].p, found[k].q) == x.as_integer_ratio() for k, x in q.items())
    assert rl.on_policy_distribution(mdp, "uniform") == dict(enumerate(n / visits for n in counts))


@pytest.mark.parametrize("query", [rl.value, rl.optimal])
def test_a_horizon_whose_formulas_grow_too_long_is_refused(query):
    loop = rl.MDP({0: [(1, 0, 1)]}, rl.gamma)
    with rl.limits(digit_operations=10**9), pytest.raises(rl.LimitExceeded, match="horizon"):
        query(loop, horizon=10**6)
