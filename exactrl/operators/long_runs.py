"""Long runs of one backup on values, in integers over one denominator.

Read as terms, each backup would put every value in lowest terms, and those gcds soon dominate.
"""

from collections.abc import Sequence
from typing import Any

from exactrl.control import iterated_values
from exactrl.linear import apply_in_turn
from exactrl.numbers import ONE, current_observer
from exactrl.operators.equations import as_combination, unknowns
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.readings.surveys import survey
from exactrl.operators.standard import Optimality
from exactrl.operators.terms import Named, Operator, Step, Then

# Setting a run up takes as long as a few backups.
_FEWEST_REPEATS = 10


def fast_forwarded(
    operator: Operator, dynamics: Dynamics, values: Sequence[Any]
) -> tuple[Operator, Sequence[Any]]:
    """Return the last backup of a long run and the values before it; or else what was given."""
    run = _unnamed(operator)
    if not isinstance(run, Then) or len(run.stages) < _FEWEST_REPEATS or current_observer():
        return operator, values
    (stage, *others), times = run.distinct_stages(), len(run.stages) - 1
    if others:
        return operator, values
    if isinstance(stage, Optimality) and not dynamics.keyed_by_action:
        return stage, iterated_values(dynamics.mdp, values, times)
    # The matrix of several steps, or of a recursion, may be far denser than the MDP.
    if isinstance(_unnamed(stage), Step):
        found = survey(stage, dynamics)
        if found.is_affine and not found.recurs:
            image = ValueReading(dynamics).applied(stage, unknowns(0, len(values)))
            constants, rows = zip(*map(as_combination, image), strict=True)
            return stage, apply_in_turn([(rows, ONE, constants, times)], values)
    return operator, values


def _unnamed(operator: Operator) -> Operator:
    return _unnamed(operator.definition) if isinstance(operator, Named) else operator
