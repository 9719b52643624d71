"""The readings in which this package's terms have a meaning."""

from typing import Any

from exactrl.errors import ModelError, Undecided
from exactrl.operators import Field, Operator, Reading, Survey
from exactrl.operators.readings.on_laws import LawReading
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.readings.pieces import PieceReading


def on_values(
    term: Operator, reading: Reading[Any], by_action: bool = False
) -> ValueReading | Survey:
    """Return the reading if it is of values, where a `mix` may have any weights."""
    if isinstance(reading, LawReading | PieceReading):
        raise ModelError(f"{term!r} acts on values, and not on distributions")
    if not isinstance(reading, ValueReading | Survey):
        raise Undecided(f"no rule covers {term!r}")
    if by_action and not reading.dynamics.keyed_by_action:
        raise ModelError(f"{term!r} acts on estimates by (state, action)")
    return reading


def pooled(survey: Survey, field: Field[Any]) -> Field[Any]:
    """Return the reach of a result that may depend on the field at every place."""
    reach = max(survey.entries(field, survey.dynamics.places))
    return survey.as_estimate(lambda place: reach)
