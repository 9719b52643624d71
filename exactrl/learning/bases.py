"""The normal equations of weighted linear features."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mat

from exactrl.errors import ModelError, Undefined
from exactrl.linear import solve
from exactrl.numbers import NOUGHT, ONE, Scalar
from exactrl.operators.equations.forms import Combination, Value, as_combination, weighted_sum

# The entries that are not zero, by their column.
Row = dict[int, Scalar]

# A rational matrix goes to FLINT if at least one entry in so many is not zero.
_SPARSEST = 4


class _Matrix:
    """Sparse rows, which multiply a vector of numbers, or of affine forms in some unknowns."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self._rows, self._width = rows, width

    @cached_property
    def _dense(self) -> fmpq_mat | None:
        entries = sum(map(len, self._rows))
        is_dense = entries * _SPARSEST >= len(self._rows) * self._width
        return _rational_matrix(self._rows, range(self._width)) if is_dense else None

    def __call__(self, values: Sequence[Value]) -> list[Value]:
        if self._dense is not None:
            forms = list(map(as_combination, values))
            unknowns = list({j for form in forms for j in form.coefficients})
            # The constants take a column that no unknown has.
            rows = [{-1: form.constant, **form.coefficients} for form in forms]
            if (other := _rational_matrix(rows, [-1, *unknowns])) is not None:
                return [_form(row, unknowns) for row in (self._dense * other).tolist()]
        return [weighted_sum([(x, values[j]) for j, x in row.items()]) for row in self._rows]


def _form(row: list[fmpq], unknowns: list[int]) -> Value:
    coefficients: Row = {j: x for j, x in zip(unknowns, row[1:], strict=True) if x}
    return Combination(row[0], coefficients) if coefficients else row[0]


def _rational_matrix(rows: Sequence[Row], columns: Sequence[int]) -> fmpq_mat | None:
    entries: list[Any] = [row.get(j, NOUGHT) for row in rows for j in columns]
    return fmpq_mat(len(rows), len(columns), entries) if {*map(type, entries)} == {fmpq} else None


@dataclass(frozen=True)
class Basis:
    """The features Phi and the weights D. `keys` is None where they were given as lists."""

    keys: tuple[Hashable, ...] | None
    rows: tuple[Row, ...]
    weights: tuple[Scalar, ...]
    size: int

    @cached_property
    def spanned(self) -> _Matrix:
        """The map from w to Phi w."""
        return _Matrix(self.rows, self.size)

    @cached_property
    def _correlations(self) -> _Matrix:
        """The map from v to Phi' D v."""
        columns: list[Row] = [{} for _ in range(self.size)]
        for i, (row, weight) in enumerate(zip(self.rows, self.weights, strict=True)):
            for j, x in row.items():
                columns[j][i] = weight * x
        return _Matrix(columns, len(self.rows))

    @cached_property
    def _equations(self) -> list[Row]:
        """I - Phi' D Phi, since `solve` takes x = b + A x."""
        gram = self._correlations([Combination(NOUGHT, row) for row in self.rows])
        rows = [{j: -x for j, x in as_combination(g).coefficients.items()} for g in gram]
        for j, row in enumerate(rows):
            row[j] = row.get(j, NOUGHT) + 1
        return rows

    def fitted(self, values: Sequence[Value]) -> list[Value]:
        """Return the w that solves the normal equations, Phi' D Phi w = Phi' D v."""
        rows, sides = self._equations, self._correlations(values)
        try:
            if not any(isinstance(side, Combination) for side in sides):
                return list(solve(rows, ONE, [as_combination(x).constant for x in sides]))
            # The inverse is symmetric, so its columns are its rows.
            units = ([ONE * (i == j) for i in range(self.size)] for j in range(self.size))
            inverse = [dict(enumerate(solve(rows, ONE, unit))) for unit in units]
        except Undefined:
            raise ModelError(
                "the features are linearly dependent where the weights are positive; "
                "leave out those that the others span"
            ) from None
        return _Matrix(inverse, self.size)(sides)

    def __reduce__(self) -> tuple[Any, ...]:
        return Basis, (self.keys, self.rows, self.weights, self.size)
