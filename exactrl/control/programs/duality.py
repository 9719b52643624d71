"""The primal and dual linear programs of an MDP, whose solutions certify each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from exactrl.control.problems import Problem
from exactrl.control.programs.occupancies import read_occupancy
from exactrl.control.programs.program import Constraint, LinearProgram, Terms
from exactrl.control.solutions import optimum
from exactrl.errors import ModelError, Undefined
from exactrl.linear import Vector
from exactrl.mdp import MDP, Chain, read_policy, visit_counts
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.model import require_mdp
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    ZERO,
    Reader,
    Result,
    Scalar,
    Table,
    by_cases,
    holds,
    listed,
    permitted,
    publish,
    quoted,
    show,
)


class Primal(LinearProgram):
    """Minimise h.V subject to V(x) >= r(x, a) + gamma P(x, a) V."""

    sense = "minimise"

    @property
    @by_cases
    def solution(self) -> Table:
        return _solved(self.mdp, self.weights)[0]

    def _costs(self) -> Terms:
        return dict(enumerate(self.weights.scalars()))

    def _constraints(self) -> list[Constraint]:
        problem = Problem.of(self.mdp)
        rows = zip(_bellman_rows(problem), problem.rewards, strict=True)
        return [Constraint(terms, False, reward) for terms, reward in rows]

    def _read(self, candidate: Any) -> Sequence[Scalar]:
        return _read_by_state(self.mdp, candidate, "value")

    def _variable(self, place: int) -> str:
        return f"V({quoted(self.mdp.states[place])})"


class Dual(LinearProgram):
    """Maximise rho.r subject to rho >= 0 and, in each state, flow out = h + gamma flow in."""

    sense = "maximise"

    @property
    @by_cases
    def solution(self) -> Table:
        return _solved(self.mdp, self.weights)[1]

    def _costs(self) -> Terms:
        return dict(enumerate(Problem.of(self.mdp).rewards))

    def _constraints(self) -> list[Constraint]:
        problem = Problem.of(self.mdp)
        # A state's own pairs are printed first.
        flows: list[dict[int, Scalar]] = [dict.fromkeys(own, NOUGHT) for own in problem.options]
        for k, terms in enumerate(_bellman_rows(problem)):
            for y, coefficient in terms.items():
                flows[y][k] = coefficient
        balances = zip(flows, self.weights.scalars(), strict=True)
        signs = (Constraint({k: ONE}, False, NOUGHT) for k in range(len(problem.rows)))
        return [*(Constraint(terms, True, weight) for terms, weight in balances), *signs]

    def _read(self, candidate: Any) -> Sequence[Scalar]:
        return read_occupancy(self.mdp, candidate)

    @cached_property
    def _pairs(self) -> Sequence[tuple[Any, Any]]:
        return self.mdp.pairs

    def _variable(self, place: int) -> str:
        state, action = self._pairs[place]
        return f"rho({quoted(state)}{'' if action is None else f', {quoted(action)}'})"


@dataclass(frozen=True, repr=False)
class Certificate:
    """The result of checking a pair of solutions. It is true if that proves both optimal."""

    _gap: Scalar = field(hash=False)
    faults: tuple[str, ...]

    @property
    def gap(self) -> Result:
        """The primal objective less the dual one."""
        return publish(self._gap)

    def __bool__(self) -> bool:
        return not self.faults

    def __repr__(self) -> str:
        if self:
            return "optimal: both solutions are feasible, and their objectives are equal"
        return "not certified:\n  " + listed(self.faults, str, "faults", 8, "\n  ")


class LinearPrograms(NamedTuple):
    primal: LinearProgram
    dual: LinearProgram

    @by_cases
    def certify(self, values: Any = None, occupancy: Any = None) -> Certificate:
        """Check every constraint, and that the objectives agree. The defaults are the solutions.

        No feasible value costs less than a feasible occupancy earns, so a pair that passes is
        optimal however it was found.
        """
        values = self.primal.solution if values is None else values
        occupancy = self.dual.solution if occupancy is None else occupancy
        faults = self.primal.faults(values) + self.dual.faults(occupancy)
        cost, earned = self.primal.worth(values), self.dual.worth(occupancy)
        if not holds(cost - earned, ZERO):
            faults += (f"the primal objective is {show(cost)}, and the dual is {show(earned)}",)
        return Certificate(cost - earned, faults)

    def __repr__(self) -> str:
        return f"{self.primal!r}\n{self.dual!r}"


def linear_programs(mdp: MDP, weights: Any = None) -> LinearPrograms:
    """Return the primal program, over values, and its dual, over occupancies.

    `weights` is h, a non-negative number for each state, and by default the start law. Both
    optima are h.V*. V* always solves the primal, and nothing else does if h is positive.

    References:
        Puterman, Markov Decision Processes, section 6.9.

    Examples:
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> primal, dual = linear_programs(bandit)
        >>> primal.solution, dual.solution
        ({'x': 4}, {('x', 'low'): 0, ('x', 'high'): 2})
    """
    require_mdp(mdp)
    h = mdp.start_weights if weights is None else _read_by_state(mdp, weights, "weight")
    for state, weight in zip(mdp.states, h, strict=True):
        if not permitted(weight, NONNEGATIVE):
            raise ModelError(f"state {quoted(state)}: the weight {show(weight)} is negative")
    return LinearPrograms(Primal(mdp, mdp.by_state(h)), Dual(mdp, mdp.by_state(h)))


def _read_by_state(mdp: MDP, given: Any, noun: str) -> list[Scalar]:
    entries, by_action = estimate_entries(mdp, given)
    if by_action:
        raise ModelError(f"give one {noun} for each state, not one for each state and action")
    read = Reader(mdp, given)
    return [read(entry, f"the {noun} of state {quoted(x)}") for x, entry in entries.items()]


def _bellman_rows(problem: Problem) -> list[Terms]:
    """Return the terms of V(x) - gamma P(x, a) V for each pair."""
    rows: list[Terms] = []
    for x, row in zip(problem.owners, problem.rows, strict=True):
        terms = {x: NOUGHT} | {y: -problem.gamma * p for y, p in row.items()}
        rows.append(terms | {x: terms[x] + 1})
    return rows


def _solved(mdp: MDP, weights: Table) -> tuple[Table, Table]:
    """Return V*, and the occupancy of an optimal policy from these weights."""
    best = optimum(mdp)
    taken = read_policy(mdp, best.policy)
    chain = replace(Chain.under(mdp, taken), h=Vector(list(weights.scalars())))
    endless = [x for members in chain.endless_classes() for x in members]
    counts = visit_counts(chain.stopped_at(endless)).entries
    for x in endless:
        state = mdp.states[x]
        if isinstance(best.value.stored(state), float) or not holds(counts[x], ZERO):
            raise Undefined(
                f"state {quoted(state)}: at gamma = 1 the best policy goes on for ever from here, "
                "which the linear programs cannot express. End episodes with None, or give "
                "gamma < 1."
            )
    entries = [
        count if place == action else NOUGHT
        for choices, [(action, _)], count in zip(mdp.choices, taken, counts, strict=True)
        for place in range(len(choices))
    ]
    return best.value, mdp.by_action(entries)
