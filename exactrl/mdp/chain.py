"""The Markov reward process that a policy makes of an MDP."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exactrl.linear import Matrix, Vector, repeat_update, solve_update
from exactrl.mdp.columns import Weights
from exactrl.mdp.endless import endless_classes, is_undiscounted
from exactrl.mdp.model import MDP
from exactrl.mdp.outcomes import Outcome
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.numbers import (
    ONE,
    NumberLike,
    Scalar,
    read_extended,
    read_steps,
)


def read_horizon(horizon: NumberLike) -> int | None:
    if horizon is None or read_extended(horizon, "the horizon") == math.inf:
        return None
    return read_steps(horizon, "the horizon")


def followed(mdp: MDP, place: int, weights: Weights) -> Sequence[Outcome]:
    """Return the outcomes of a step from a state, with the action drawn from the weights."""
    choices = mdp.choices[place]
    if len(weights) == 1:
        return choices[weights[0][0]].outcomes
    return [Outcome(w * p, y, r) for action, w in weights for p, y, r in choices[action].outcomes]


@dataclass(frozen=True)
class Chain:
    """Transition matrix P, expected rewards r and start law h. Ended episodes leave P short."""

    P: Matrix
    r: Vector
    h: Vector
    gamma: Scalar
    horizon: int | None = None

    @staticmethod
    def of(mdp: MDP, policy: PolicyLike = None) -> Chain:
        return Chain.under(mdp, read_policy(mdp, policy))

    @staticmethod
    def under(
        mdp: MDP, policy: list[Weights], horizon: NumberLike = None, *, paid: bool = True
    ) -> Chain:
        """Unless it is `paid`, the chain has no rewards, so their means need not be finite."""
        rows, rewards = mdp.steps_under(policy, paid)
        steps = read_horizon(horizon)
        return Chain(Matrix(rows), Vector(rewards), Vector(mdp.start_weights), mdp.discount, steps)

    @property
    def ones(self) -> Vector:
        return Vector([ONE] * len(self.P.rows))

    def settle(self, update: Callable[[Any], Any]) -> Vector:
        """Apply the update to zero once for each step of the horizon; with none, to the limit."""
        return solve_update(update) if self.horizon is None else repeat_update(update, self.horizon)

    def endless_classes(self) -> list[list[int]]:
        """Return the sets of states where an undiscounted sum goes on for ever."""
        is_endless = self.horizon is None and is_undiscounted(self.gamma)
        return endless_classes(self.P.rows) if is_endless else []

    def stopped_at(self, states: Iterable[int]) -> Chain:
        """Return the chain whose episodes end on leaving any of these states."""
        rows = list(self.P.rows)
        for x in states:
            rows[x] = {}
        return replace(self, P=Matrix(rows))
