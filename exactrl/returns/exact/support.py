"""The ends of the support: the worst and the best path, however unlikely."""

import math
from collections import defaultdict

from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.numbers import NOUGHT, ONE, Scalar, precedes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.returns.process import Process

# A number, or a float that is infinite.
End = Scalar | float


def lowest(process: Process, node: int) -> End:
    """Return the infimum of the support, which solves low(x) = min of r + gamma low(y)."""
    lows: dict[int, End] = process.memo["lowest"]
    if node not in lows:
        lows[ENDED] = NOUGHT
        for members in process.components(process.reached([node], lows)):
            lows.update(_cheapest_paths(process, members, lows))
    return lows[node]


def highest(process: Process, node: int) -> End:
    return -lowest(process.mirror, node)


def number(end: End) -> Scalar:
    """Return an end that is known not to be infinite."""
    assert not isinstance(end, float)
    return end


def _cheapest_paths(process: Process, members: list[int], lows: dict[int, End]) -> dict[int, End]:
    """Run policy iteration on one component, with the outcomes as the actions."""
    inside, gamma = set(members), process.gamma
    unbounded: dict[int, End] = dict.fromkeys(members, -math.inf)
    exits: dict[int, Scalar] = {}
    for y in {y for x in members for y in process.successors(x)} - inside:
        if isinstance(low := lows[y], float):
            return unbounded
        exits[y] = low
    arrivals = defaultdict(list)
    for x in members:
        for outcome in process.steps[x]:
            arrivals[outcome.successor].append((x, outcome))

    # The first paths all leave if they can. So at gamma = 1 a later cycle is one of negative cost.
    chosen: dict[int, Outcome] = {}
    order = list(exits) or members[:1]
    for y in order:
        for x, outcome in arrivals[y]:
            if x not in chosen:
                chosen[x] = outcome
                order.append(x)

    while (values := path_values(process, chosen, exits)) is not None:
        # An improvement is passed on at once, to the nodes that have not improved in this round.
        improved: set[int] = set()
        waiting = order.copy()
        for y in waiting:
            ahead = gamma * values[y]
            for x, outcome in arrivals[y]:
                offer = outcome.reward + ahead
                if not precedes(values[x], offer) and values[x] - offer:
                    chosen[x], values[x] = outcome, offer
                    if x not in improved:
                        improved.add(x)
                        waiting.append(x)
        if not improved:
            return {x: values[x] for x in members}
    return unbounded


def path_values(
    process: Process, chosen: dict[int, Outcome], exits: dict[int, Scalar]
) -> dict[int, Scalar] | None:
    """Return the return along each node's chosen path, or None if one is an undiscounted cycle."""
    values, gamma = dict(exits), process.gamma
    for x in chosen:
        path: dict[int, int] = {}
        while x not in values and x not in path:
            path[x] = len(path)
            x = chosen[x].successor
        if x in path:
            if not process.is_discounted:
                return None
            cycle = list(path)[path[x] :]
            lap: Scalar = NOUGHT
            for y in reversed(cycle):
                lap = chosen[y].reward + gamma * lap
            values[x] = lap * inverse_of_nonzero(ONE - gamma ** len(cycle))
        for y in reversed(path):
            values[y] = chosen[y].reward + gamma * values[chosen[y].successor]
    return values
