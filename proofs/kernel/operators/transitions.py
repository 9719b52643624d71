"""Running a step's callback: on an arbitrary transition of any MDP, or on those of one MDP."""

from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import Any, TypeVar

import sympy

import exactrl as rl
from exactrl.numbers import Case, cases, generator
from exactrl.operators import Callback, Dynamics, Transition
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.footprints import watched

Value = TypeVar("Value")

# The discount has a symbol of its own, as a callback may use `exactrl.gamma` for something else.
DISCOUNT = rl.parameter("t.gamma", "[0, 1)")


class Kind(Enum):
    """Every transition is of one of these kinds. The values are `self_loop` and `terminal`."""

    LOOP = (True, False)
    MOVE = (False, False)
    END = (False, True)


class WatchedDynamics(Dynamics):
    """Refuses a callback that swallows an error, such as that of comparing the MDP's symbols."""

    @cached_property
    def _watched(self) -> dict[int, Callback]:
        return {}

    def branches(self, callback: Callback, place: Any) -> Any:
        if str(getattr(callback, "__module__", "")).startswith("exactrl."):
            return super().branches(callback, place)
        if id(callback) not in self._watched:
            self._watched[id(callback)] = watched(callback)
        return super().branches(self._watched[id(callback)], place)


def every_case(function: Callable[[], Value]) -> list[Case[Value]]:
    """Run a function of arbitrary transitions down every path, or raise `NoRule`."""
    try:
        found = list(cases(watched(function)))
    except (NoRule, RecursionError):
        raise
    except Exception as error:
        name = type(error).__name__
        raise NoRule(f"on an arbitrary transition, the step raises {name}: {error}") from error
    for case in found:
        if case.escapes:
            raise NoRule(f"the step depends on {case.escapes[0]}")
    return found


def cases_of_transition(
    kind: Kind, function: Callable[[Transition], Value]
) -> tuple[list[Case[Value]], sympy.Symbol]:
    """Return every case of the function, and the symbol that stands for the reward."""
    # The symbol is new each time, since the rewards of different transitions are unrelated.
    reward = sympy.Dummy("R", real=True)
    numbers = generator(reward), generator(DISCOUNT)
    return every_case(lambda: function(Transition(*numbers, *kind.value))), reward


def on_every_transition(
    kind: Kind, function: Callable[[Transition], Value]
) -> tuple[list[Value], sympy.Symbol]:
    """Return the function's result in every case, and the symbol that stands for the reward."""
    found, reward = cases_of_transition(kind, function)
    return [case.result for case in found], reward
