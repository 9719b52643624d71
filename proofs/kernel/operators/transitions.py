"""An arbitrary transition of an arbitrary MDP."""

from collections.abc import Callable
from enum import Enum
from typing import TypeVar

import sympy

import exactrl as rl
from exactrl.numbers import Case, cases, generator
from exactrl.operators import Transition
from proofs.kernel.axioms import NoRule

Value = TypeVar("Value")

# The discount has a symbol of its own, as a callback may use `exactrl.gamma` for something else.
DISCOUNT = rl.parameter("t.gamma", "[0, 1)")


class Kind(Enum):
    """Every transition is of one of these kinds. The values are `self_loop` and `terminal`."""

    LOOP = (True, False)
    MOVE = (False, False)
    END = (False, True)


def every_case(function: Callable[[], Value]) -> list[Case[Value]]:
    """Run a function of arbitrary transitions down every path, or raise `NoRule`."""
    try:
        found = list(cases(function))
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
