"""Operators on value functions and on return distributions.

A new way to read every operator, such as the prover's, is a subclass of `Reading`.
"""

from exactrl.distributions.draws import Draw
from exactrl.distributions.finite.projections import Categorical, Clip, Projection, Quantile
from exactrl.operators.backups import backup
from exactrl.operators.fixed_points import fixed_point
from exactrl.operators.interpreter import Field, Reading, interpret
from exactrl.operators.linear_parts import linear_part
from exactrl.operators.projected import categorical, clip, quantile
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.readings.surveys import Survey, survey
from exactrl.operators.standard import (
    bellman,
    continuing,
    lambda_return,
    n_step,
    no_loop,
    one_step,
    optimality,
)
from exactrl.operators.terms import Callback, Operator, best, mix, step
from exactrl.operators.terms.ties import Ties
from exactrl.operators.terms.transitions import Transition, branch

__all__ = [
    "Callback",
    "Categorical",
    "Clip",
    "Draw",
    "Dynamics",
    "Field",
    "ModelReading",
    "Operator",
    "Projection",
    "Quantile",
    "Reading",
    "Survey",
    "Ties",
    "Transition",
    "backup",
    "bellman",
    "best",
    "branch",
    "categorical",
    "clip",
    "continuing",
    "fixed_point",
    "interpret",
    "lambda_return",
    "linear_part",
    "mix",
    "n_step",
    "no_loop",
    "one_step",
    "optimality",
    "quantile",
    "step",
    "survey",
]
