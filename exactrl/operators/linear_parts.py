"""The matrix of an operator that is affine in the values, and its use in long runs of backups."""

from typing import Any

from exactrl.distributions.finite.projections import Quantile
from exactrl.errors import NoClosedForm
from exactrl.linear import Matrix, Vector, repeat_update
from exactrl.numbers import ONE, current_observer, vanishes
from exactrl.operators.equations import Value, as_combination, unknowns
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.readings.surveys import Survey, survey
from exactrl.operators.terms import Named, Operator, Step, Then

_MOST_SOLVES = 200
# Finding the matrix takes as long as a few backups.
_FEWEST_REPEATS = 10


def linear_part(operator: Operator, dynamics: Dynamics) -> Matrix:
    """Return the A with T(u) - T(v) = A (u - v) for all values u and v, or raise `NoClosedForm`."""
    if not _is_affine(found := survey(operator, dynamics)):
        raise NoClosedForm("a maximum or a clipped value is not affine")
    return _matrix(operator, found)


def fast_forwarded(
    operator: Operator, dynamics: Dynamics, values: list[Any]
) -> tuple[Operator, list[Any]]:
    """Return an operator and values that give the same result, with less left to do.

    All but the last of many equal affine steps are taken by their matrix, which needs no gcds.
    """
    repeated = _unnamed(operator)
    if not isinstance(repeated, Then) or len(repeated.stages) < _FEWEST_REPEATS:
        return operator, values
    step, *others = repeated.distinct_stages()
    if others or not isinstance(_unnamed(step), Step) or current_observer():
        return operator, values
    if not _is_affine(found := survey(step, dynamics)) or found.recurs:
        return operator, values
    # The change y from the start u follows y -> (T u - u) + A y, from y = 0.
    start, matrix = Vector(values), _matrix(step, found)
    image: list[Any] = ValueReading(dynamics).applied(step, values)
    first = Vector(image) + start * -ONE
    change = repeat_update(lambda y: first + matrix @ y, len(repeated.stages) - 1)
    return step, list((start + change).entries)


def _unnamed(operator: Operator) -> Operator:
    return _unnamed(operator.definition) if isinstance(operator, Named) else operator


def _is_affine(found: Survey) -> bool:
    return not (found.chooses or found.projections.keys() - {Quantile})


def _matrix(operator: Operator, found: Survey) -> Matrix:
    dynamics, size = found.dynamics, len(found.reach)

    def image(values: list[Value]) -> list[Value]:
        return ValueReading(dynamics).applied(operator, values)

    if not found.recurs:
        rows = [as_combination(x).coefficients for x in image([*unknowns(0, size)])]
    elif size <= _MOST_SOLVES:
        base, *columns = (
            [as_combination(x).constant for x in image([ONE * (i == j) for i in range(size)])]
            for j in (None, *range(size))
        )
        rows = [{j: column[i] - base[i] for j, column in enumerate(columns)} for i in range(size)]
    else:
        raise NoClosedForm(f"a recursion's matrix is found only up to {_MOST_SOLVES} states")
    return Matrix([{j: x for j, x in row.items() if not vanishes(x)} for row in rows])
