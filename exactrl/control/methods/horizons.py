"""Backward induction over a finite horizon."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from exactrl.control.methods.iteration import best_of
from exactrl.control.problems import Problem, Ties
from exactrl.linear.rational.horizons import Iterate, Step
from exactrl.linear.refusals import require_time, require_time_for_formulas
from exactrl.mdp import MDP
from exactrl.numbers import NOUGHT, Formula, Scalar

# What gives the values, and a byte for each pair, set if it is optimal.
Stage = tuple[Callable[[], Sequence[Scalar]], bytes]


def induct(problem: Problem, steps: int) -> tuple[Sequence[Scalar], Sequence[Scalar], list[Ties]]:
    """Return V* with `steps` to go and with one fewer, and the optimal pairs at each step.

    Steps with the same optimal pairs share one object. There is at least one step.
    """
    zeros: list[Scalar] = [NOUGHT] * problem.size
    shared: dict[bytes, Ties] = {}
    ties = []
    now: Callable[[], Sequence[Scalar]] = zeros.copy
    for values, tied in _stages(problem, zeros, steps):
        later, now = now, values
        if tied not in shared:
            shared[tied] = list(map(bool, tied))
        ties.append(shared[tied])
    return now(), later(), ties[::-1]


def iterated_values(mdp: MDP, start: Sequence[Scalar], steps: int) -> Sequence[Scalar]:
    """Return the values after one or more steps of value iteration.

    Examples:
        >>> mdp = MDP({"x": {"stay": [(1, "x", 1)], "sell": [(1, None, 3)]}}, gamma="1/2")
        >>> list(iterated_values(mdp, [NOUGHT + 10], 2))
        [4]
    """
    [(values, _)] = deque(_stages(Problem.of(mdp), start, steps), maxlen=1)
    return values()


def _stages(problem: Problem, values: Sequence[Scalar], steps: int) -> Iterator[Stage]:
    if problem.is_rational and Formula not in map(type, values):
        yield from _integer_stages(problem, values, steps)
        return
    for left in reversed(range(steps)):
        q = [problem.backed_up(k, values) for k in range(len(problem.rows))]
        require_time_for_formulas(q, left)
        values, ties = best_of(problem, q)
        yield values.copy, bytes(ties)


def _integer_stages(problem: Problem, values: Sequence[Scalar], steps: int) -> Iterator[Stage]:
    numbers: Any = (problem.rows, problem.gamma, problem.rewards, steps)
    step = Step(*numbers)
    require_time(step.stepping_work())
    firsts, owners = np.array(problem.starts[:-1]), np.array(problem.owners)
    x = step.ready(Iterate.of(values))
    for _ in range(steps):
        q = step.image(x)
        x = Iterate(np.maximum.reduceat(q.numerators, firsts), q.denominator, q.base)
        yield x.values, (q.numerators == x.numerators[owners]).tobytes()
