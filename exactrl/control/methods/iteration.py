"""Policy iteration. Floats propose a plan; its exact value and an exact comparison decide."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from flint import fmpq

from exactrl.control.methods.graphs import made_to_end
from exactrl.control.methods.integer_form import IntegerForm
from exactrl.control.methods.proposals import proposals
from exactrl.control.problems import Plan, Problem, Ties
from exactrl.numbers import NONNEGATIVE, POSITIVE, ZERO, Formula, Scalar, ball, holds, is_constant

# Up to this many pairs, exact steps cost less than setting up arrays.
_FEW_PAIRS = 64
# Floats cannot evaluate a policy that never ends at a discount much nearer to 1.
_HIGHEST_FLOAT_DISCOUNT = 1 - fmpq(1, 2**30)
_APPROXIMATION_BITS = 128


def best_of(problem: Problem, q: Sequence[Scalar]) -> tuple[list[Scalar], list[bool]]:
    """Return the largest Q in each state, and whether each pair attains it."""
    values, ties = [], []
    for pairs in problem.options:
        best = pairs[0]
        for k in pairs[1:]:
            if holds(q[k] - q[best], POSITIVE):
                best = k
        values.append(q[best])
        ties += [k == best or (k > best and holds(q[k] - q[best], ZERO)) for k in pairs]
    return values, ties


class Improver:
    """Takes exact steps of policy iteration."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._is_large = len(problem.rows) > max(_FEW_PAIRS, problem.size)
        self._form = IntegerForm(problem) if self._is_large and problem.is_rational else None

    def step(self, plan: Plan) -> tuple[Sequence[Scalar], Plan, Ties]:
        """Return the plan's values, and a plan that differs only where it is strictly better.

        The third result tells the optimal pairs, if the plan has not changed.
        """
        problem = self._problem
        values = problem.values(plan)
        if self._form:
            return values, *self._form.compared(plan, values)
        q = [
            values[x] if k == plan[x] else problem.backed_up(k, values)
            for k, x in enumerate(problem.owners)
        ]
        improved = list(plan)
        for k, x in enumerate(problem.owners):
            if k != plan[x] and holds(q[k] - q[improved[x]], POSITIVE):
                improved[x] = k
        if improved != plan:
            return values, improved, []
        ties = [holds(q[k] - values[x], NONNEGATIVE) for k, x in enumerate(problem.owners)]
        return values, plan, ties

    def guesses(self, plan: Plan, must_end: bool) -> Iterator[Plan]:
        problem = self._problem
        if not self._is_large or not (self._form or all(map(is_constant, problem.scalars()))):
            return
        form = self._form or IntegerForm(problem.mapped(_approximation))
        guess = plan
        if form.problem.gamma > _HIGHEST_FLOAT_DISCOUNT:
            nearby = IntegerForm(replace(form.problem, gamma=_HIGHEST_FLOAT_DISCOUNT))
            guess = next(proposals(nearby, plan))
            if not must_end:
                yield guess
                return
            guess = made_to_end(problem, guess, plan)
        for found in islice(proposals(form, guess), None if self._form else 1):
            yield made_to_end(problem, found, plan) if must_end else found


def _approximation(x: Scalar) -> Any:
    return ball(x.tree, _APPROXIMATION_BITS).mid().fmpq() if isinstance(x, Formula) else x


def iterate(problem: Problem, plan: Plan, must_end: bool = False) -> tuple[Sequence[Scalar], Ties]:
    """Return V* and the optimal pairs, starting from a plan.

    With `must_end`, only policies that surely end compete. The plan must be one, and no policy
    may gain on average; then a strict improvement is one too.
    """
    improver = Improver(problem)
    guesses = improver.guesses(plan, must_end)
    while True:
        tried = next(guesses, plan)
        values, plan, ties = improver.step(tried)
        if plan == tried:
            return values, ties
