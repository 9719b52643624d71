"""Backward induction over a finite horizon."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from flint import fmpz

from exactrl.control.integer_form import IntegerForm
from exactrl.control.iteration import best_of
from exactrl.control.problems import Problem, Ties
from exactrl.linear.rational.horizons import over_power
from exactrl.numbers import NOUGHT, Scalar

# What gives the values, and a byte for each pair, set if it is optimal.
Stage = tuple[Callable[[], Sequence[Scalar]], bytes]


def induct(problem: Problem, steps: int) -> tuple[Sequence[Scalar], Sequence[Scalar], list[Ties]]:
    """Return V* with `steps` to go and with one fewer, and the optimal pairs at each step.

    Steps with the same optimal pairs share one object. There is at least one step.
    """
    stages = _integer_stages(problem, steps) if problem.is_rational else _stages(problem)
    shared: dict[bytes, Ties] = {}
    ties = []
    now: Callable[[], Sequence[Scalar]] = partial(list, [NOUGHT] * problem.size)
    for values, tied in islice(stages, steps):
        later, now = now, values
        if tied not in shared:
            shared[tied] = list(map(bool, tied))
        ties.append(shared[tied])
    return now(), later(), ties[::-1]


def _stages(problem: Problem) -> Iterator[Stage]:
    values: list[Scalar] = [NOUGHT] * problem.size
    while True:
        q = [problem.backed_up(k, values) for k in range(len(problem.rows))]
        values, ties = best_of(problem, q)
        yield values.copy, bytes(ties)


def _integer_stages(problem: Problem, steps: int) -> Iterator[Stage]:
    """Hold the values over one denominator, so that no gcd runs."""
    form = IntegerForm(problem)
    multiple = form.share_multiple(steps)
    numerators, denominator = np.full(problem.size, fmpz(0), object), fmpz(1)
    while True:
        q = form.applied(numerators, denominator)
        numerators, denominator = np.maximum.reduceat(q, form.firsts), denominator * multiple
        values = partial(over_power, numerators, denominator, multiple)
        yield values, (q == numerators[form.owners]).tobytes()
