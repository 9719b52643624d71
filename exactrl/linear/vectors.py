"""Just enough vectors and matrices to write an equation of a chain as it is printed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from exactrl.linear.rational.fractions import alike_and_long
from exactrl.linear.rational.horizons import Iterate, apply_rational, iterate_rational
from exactrl.linear.refusals import require_time_for_formulas
from exactrl.linear.systems import is_rational, solve
from exactrl.numbers import NOUGHT, ONE, Formula, Scalar, reciprocal, total
from exactrl.numbers.deferred import (
    SHORT_BITS,
    Deferred,
    OnDemand,
    as_held,
    derived,
    in_lowest_terms,
    is_on_demand,
    sum_of_products,
    times,
)

# Rows, scale, constants, and how many times they are applied.
Stage = tuple[Any, Any, Any, int]

# Up to this many steps, fractions are too short for their gcds to matter.
_FEW_STEPS = 4
# Neighbours tend to have alike denominators, so a long sum is taken in runs of this many terms.
_RUN = 512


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
        factor = reciprocal(divisor)
        entries = self.entries
        if not isinstance(factor, fmpq):
            return self * factor
        if fractions := alike_and_long(entries):
            ratio = factor / fractions[1]
            return Vector(Deferred(in_lowest_terms([n * ratio.p for n in fractions[0]], ratio.q)))
        if factor.height_bits() > SHORT_BITS or is_on_demand(entries):
            return Vector(Deferred(OnDemand(len(entries), lambda i: entries[i] * factor)))
        return self * factor

    def __matmul__(self, other: Vector | Matrix) -> Any:
        if isinstance(other, Matrix):
            return other.transposed @ self
        weights, held = other.entries, as_held(self.entries)
        runs = (slice(start, start + _RUN) for start in range(0, len(held), _RUN))
        return total([sum_of_products(list(zip(weights[r], held[r], strict=True))) for r in runs])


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


def repeat_update(update: Callable[[Any], Any], steps: int) -> Vector:
    """Apply such an update to zero, so many times."""
    image = update(_Unknown())
    rows, constants = image.matrix.rows, image.shift.entries
    x = Vector([NOUGHT] * len(rows))
    if steps > _FEW_STEPS:
        return Vector(apply_in_turn([(rows, image.scale, constants, steps)], x.entries))
    for _ in range(steps):
        x = update(x)
    return x


def apply_in_turn(stages: Iterable[Stage], start: Sequence[Scalar]) -> Sequence[Scalar]:
    """Apply x -> constants + scale * rows x for each stage, as many times as it says."""
    x = start if Formula in map(type, as_held(start)) else Iterate.of(start)
    for rows, scale, constants, steps in stages:
        if isinstance(x, Iterate) and is_rational(rows, scale, constants):
            x = iterate_rational(x, rows, scale, constants, steps)
            continue
        x = x.values() if isinstance(x, Iterate) else x
        for left in reversed(range(steps)):
            x = apply_once(rows, scale, constants, x)
            require_time_for_formulas(x, left)
    return x.values() if isinstance(x, Iterate) else x


def apply_once(rows: Any, scale: Any, constants: Any, x: Sequence[Scalar]) -> Sequence[Scalar]:
    """Return constants + scale * rows x. There may be more rows than entries of x."""
    if not is_rational(rows, scale, constants):
        return [apply_row(*entry, scale, x) for entry in zip(rows, constants, strict=True)]
    if fractions := alike_and_long(x):
        return apply_rational(rows, scale, constants, fractions)

    def image(i: int) -> Any:
        if len(rows[i]) != 1:
            return apply_row(rows[i], constants[i], scale, x)
        [(j, entry)] = rows[i].items()
        return times(as_held(x)[j], scale * entry, constants[i])

    return derived(x, len(rows), image)


def apply_row(
    row: Mapping[int, Scalar], constant: Scalar, scale: Scalar, x: Sequence[Scalar]
) -> Scalar:
    held = as_held(x)
    return constant + scale * sum_of_products([(entry, held[j]) for j, entry in row.items()])
