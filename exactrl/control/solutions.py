"""Optimal values and policies."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import Any

from exactrl.control.look_ahead import LookAhead
from exactrl.control.methods.horizons import induct
from exactrl.control.methods.iteration import iterate
from exactrl.control.methods.undiscounted import best_totals, without_discount
from exactrl.control.problems import Plan, Problem, Ties
from exactrl.mdp import MDP
from exactrl.mdp.chain import read_horizon
from exactrl.mdp.endless import is_undiscounted
from exactrl.mdp.rules import Rule, Schedule
from exactrl.numbers import NOUGHT, HoldsNumbers, NumberLike, Scalar, Table, by_cases


@dataclass(frozen=True, repr=False)
class Optimal(HoldsNumbers):
    """V*, Q*, every action with Q* = V*, and a policy that attains V*."""

    value: Table
    actions: Rule
    policy: Rule
    action_value: Table = field(hash=False)

    def scalars(self) -> Iterator[Scalar]:
        yield from self.value.scalars()
        yield from self.action_value.scalars()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Optimal:
        value, q = self.value.mapped(function), self.action_value.mapped(function)
        return replace(self, value=value, action_value=q)

    def __repr__(self) -> str:
        return f"Optimal(value={self.value!r}, actions={self.actions!r})"


@by_cases
def optimal(mdp: MDP, horizon: NumberLike = None) -> Optimal:
    """Return the solution of V(x) = max over a of E[R + gamma V(X')], with every tied action.

    With a horizon the best action depends on the step: `policy.steps[t]` and `actions.steps[t]`
    are those of step t. At gamma = 1 a value may be oo or -oo, and where the best total has no
    limit the call raises `Undefined`.

    References:
        Puterman, Markov Decision Processes, chapters 4, 6 and 7.

    Examples:
        >>> mdp = MDP({"x": {"stay": [(1, "x", 1)], "sell": [(1, None, 2)]}}, gamma="1/2")
        >>> optimal(mdp)
        Optimal(value={'x': 2}, actions={'x': ('stay', 'sell')})
        >>> optimal(mdp.with_gamma(1), horizon=2).policy.steps
        ({'x': 'stay'}, {'x': 'sell'})
    """
    return optimum(mdp, horizon)


def optimum(mdp: MDP, horizon: NumberLike = None) -> Optimal:
    """Return the solution in the present case, for callers that split the cases themselves."""
    problem = Problem.of(mdp)
    if (steps := read_horizon(horizon)) is not None:
        return _within(mdp, problem, steps)
    if is_undiscounted(problem.gamma):
        problem = without_discount(mdp, problem)
        return solution(mdp, problem, *best_totals(mdp, problem))
    values, ties = iterate(problem, problem.starts[:-1])
    return solution(mdp, problem, values, ties, problem.first_of(ties))


def solution(mdp: MDP, problem: Problem, values: Sequence[Any], ties: Ties, plan: Plan) -> Optimal:
    q = mdp.by_action(LookAhead(problem, values, mdp.pairs))
    return Optimal(mdp.by_state(values), _tied(mdp, ties), named(mdp, plan), q)


def named(mdp: MDP, plan: Plan) -> Rule:
    pairs = mdp.pairs
    return Rule(dict(pairs[k] for k in plan))


def _tied(mdp: MDP, ties: Ties) -> Rule:
    names = mdp.columns.names
    spans = zip(names.states, names.actions, pairwise(names.first_pairs), strict=True)
    return Rule({state: tuple(compress(actions, ties[a:b])) for state, actions, (a, b) in spans})


def _within(mdp: MDP, problem: Problem, steps: int) -> Optimal:
    values: Sequence[Scalar] = [NOUGHT] * problem.size
    q: Sequence[Any] = [NOUGHT] * len(problem.rows)
    stages: list[Ties] = []
    if steps:
        values, later, stages = induct(problem, steps)
        q = LookAhead(problem, later, mdp.pairs)
    first = stages[0] if steps else [True] * len(q)
    distinct = {id(ties): ties for ties in (first, *stages)}
    tied = {key: _tied(mdp, ties) for key, ties in distinct.items()}
    taken = {key: named(mdp, problem.first_of(ties)) for key, ties in distinct.items()}
    actions, policy = (
        Schedule(rules[id(first)], [rules[id(ties)] for ties in stages]) for rules in (tied, taken)
    )
    return Optimal(mdp.by_state(values), actions, policy, mdp.by_action(q))
