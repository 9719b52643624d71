"""Operators on value functions and on return distributions.

A new way to read every operator, such as the prover's, is a subclass of `Reading`.
"""

from exactrl.operators.dynamics import Dynamics, ModelReading
from exactrl.operators.fixed_points import fixed_point
from exactrl.operators.interpreter import Field, Reading, interpret
from exactrl.operators.standard import (
    bellman,
    continuing,
    lambda_return,
    n_step,
    no_loop,
    one_step,
)
from exactrl.operators.terms import Callback, Operator, mix, step
from exactrl.operators.transitions import Transition, branch

__all__ = [
    "Callback",
    "Dynamics",
    "Field",
    "ModelReading",
    "Operator",
    "Reading",
    "Transition",
    "bellman",
    "branch",
    "continuing",
    "fixed_point",
    "interpret",
    "lambda_return",
    "mix",
    "n_step",
    "no_loop",
    "one_step",
    "step",
]
