"""The matrix of an operator that is affine in the values."""

from exactrl.errors import NoClosedForm
from exactrl.linear import Matrix
from exactrl.numbers import ONE, vanishes
from exactrl.operators.equations import Value, as_combination, unknowns
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.readings.surveys import survey
from exactrl.operators.terms import Operator

_MOST_SOLVES = 200


def linear_part(operator: Operator, dynamics: Dynamics) -> Matrix:
    """Return the A with T(u) - T(v) = A (u - v) for all values u and v, or raise `NoClosedForm`."""
    if not (found := survey(operator, dynamics)).is_affine:
        raise NoClosedForm("a maximum or a clipped value is not affine")
    size = len(dynamics.places)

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
