"""Just enough vectors and matrices to write an equation of a chain as it is printed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from exactrl.linear.iteration import iterate_rational
from exactrl.linear.systems import solve
from exactrl.numbers import NOUGHT, ONE, Formula, Scalar, reciprocal, total

_FEW_STEPS = 4


@dataclass(frozen=True)
class Vector:
    """One number for each state. It is a row or a column by the side of `@` that it is on."""

    entries: Sequence[Scalar]

    def __add__(self, other: Vector) -> Vector:
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector([a + b for a, b in zip(self.entries, other.entries, strict=True)])

    def __mul__(self, factor: Scalar) -> Vector:
        return Vector([factor * x for x in self.entries])

    __rmul__ = __mul__

    def __truediv__(self, divisor: Scalar) -> Vector:
        return self * reciprocal(divisor)

    def __matmul__(self, other: Vector | Matrix) -> Any:
        if isinstance(other, Matrix):
            return other.transposed @ self
        return total([a * b for a, b in zip(self.entries, other.entries, strict=True)])


@dataclass(frozen=True)
class Matrix:
    """A square matrix, as the non-zero entries of each row."""

    rows: Sequence[Mapping[int, Scalar]]

    @cached_property
    def transposed(self) -> Matrix:
        columns: list[dict[int, Scalar]] = [{} for _ in self.rows]
        for i, row in enumerate(self.rows):
            for j, entry in row.items():
                columns[j][i] = entry
        return Matrix(columns)

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, _Unknown):
            return _Image(self)
        if not isinstance(other, Vector):
            return NotImplemented
        x = other.entries
        return Vector([sum([a * x[j] for j, a in row.items()], NOUGHT) for row in self.rows])


class _Unknown:
    def __matmul__(self, matrix: Matrix) -> _Image:
        return _Image(matrix.transposed)


@dataclass(frozen=True)
class _Image:
    """shift + scale * matrix x, for the unknown x."""

    matrix: Matrix
    scale: Scalar = ONE
    shift: Vector | None = None

    def __rmul__(self, factor: Scalar) -> _Image:
        return _Image(self.matrix, factor * self.scale, self.shift and factor * self.shift)

    def __radd__(self, vector: Vector) -> _Image:
        return replace(self, shift=vector + self.shift if self.shift else vector)


def solve_update(update: Callable[[Any], Any]) -> Vector:
    """Return the only x with x = update(x), for an update such as `r + gamma * (P @ x)`."""
    image = update(_Unknown())
    return Vector(solve(image.matrix.rows, image.scale, image.shift.entries))


def repeat_update(update: Callable[[Any], Any], times: int) -> Vector:
    """Apply such an update to zero, so many times."""
    image = update(_Unknown())
    rows, constants = image.matrix.rows, image.shift.entries
    numbers = chain([image.scale], constants, *(row.values() for row in rows))
    if times > _FEW_STEPS and not any(isinstance(x, Formula) for x in numbers):
        return Vector(iterate_rational(rows, image.scale, constants, times))
    x = Vector([NOUGHT] * len(rows))
    for _ in range(times):
        x = update(x)
    return x
