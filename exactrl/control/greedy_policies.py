"""The policy that looks one step ahead."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flint import fmpq

from exactrl.control.look_ahead import LookAhead
from exactrl.control.problems import Extended, Problem
from exactrl.control.solutions import named
from exactrl.distributions import Law
from exactrl.linear.rational.fractions import alike_and_long
from exactrl.mdp import MDP
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.rules import Rule
from exactrl.numbers import POSITIVE, by_cases, holds, quoted, read_extended


@by_cases
def greedy(mdp: MDP, values: Any) -> Rule:
    """Return the policy that maximises E[R + gamma V(X')], taking the first of tied actions.

    Values that are keyed by (state, action) are maximised as they are. A distribution counts
    as its mean. At gamma = 1 a policy that is greedy for V* may fail to attain it.

    Examples:
        >>> mdp = MDP({"x": {"stay": [(1, "x", 1)], "sell": [(1, None, 2)]}}, gamma="1/2")
        >>> greedy(mdp, {"x": 0}), greedy(mdp, {"x": 2})
        ({'x': 'sell'}, {'x': 'stay'})
    """
    problem = Problem.of(mdp)
    given, by_action = estimate_entries(mdp, values)
    numbers = [
        read_extended(
            entry.mean() if isinstance(entry, Law) else entry,
            f"the value at {quoted(key)}",
            mdp,
            values,
        )
        for key, entry in given.items()
    ]
    if float in map(type, numbers):
        problem = problem.pruned()
    elif fractions := alike_and_long(numbers):
        # A positive factor changes no choice, and whole numbers need no long gcds.
        numbers, factor = list(map(fmpq, fractions[0])), fmpq(fractions[1])
        problem = replace(problem, rewards=[reward * factor for reward in problem.rewards])
    q = numbers if by_action else LookAhead(problem, numbers, mdp.pairs)
    return named(mdp, [_first_best(pairs, q) for pairs in problem.options])


def _first_best(pairs: range, q: Sequence[Extended]) -> int:
    if len(pairs) == 1:
        return pairs[0]
    best, most = pairs[0], q[pairs[0]]
    for k in pairs[1:]:
        if _exceeds(rival := q[k], most):
            best, most = k, rival
    return best


def _exceeds(a: Extended, b: Extended) -> bool:
    if isinstance(a, float):
        return a == math.inf and not (isinstance(b, float) and b == a)
    return b < 0 if isinstance(b, float) else holds(a - b, POSITIVE)
