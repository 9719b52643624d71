"""Terms read on value functions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactrl.linear import solve
from exactrl.numbers import NOUGHT, ONE, Scalar, vanishes
from exactrl.operators.dynamics import Dynamics, ModelReading
from exactrl.operators.interpreter import Field


class Combination(NamedTuple):
    """A value that depends on unknowns: constant + the sum of coefficient * unknown."""

    constant: Scalar
    coefficients: dict[int, Scalar]


Value = Scalar | Combination


class ValueReading(ModelReading[Value]):
    """Every term is affine in the values, so a fixed point is one linear solve."""

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self._equations: list[Value] = []

    def constant(self, value: Scalar) -> Value:
        return value

    def affine(self, shift: Scalar, scale: Scalar, x: Value) -> Value:
        if isinstance(x, Combination):
            return self.mix([(ONE, shift), (scale, x)])
        return shift + scale * x

    def mix(self, parts: Sequence[tuple[Scalar, Value]]) -> Value:
        constant: Scalar = NOUGHT
        coefficients: dict[int, Scalar] = {}
        for weight, x in parts:
            if isinstance(x, Combination):
                constant += weight * x.constant
                for unknown, coefficient in x.coefficients.items():
                    coefficients[unknown] = coefficients.get(unknown, NOUGHT) + weight * coefficient
            else:
                constant += weight * x
        return Combination(constant, coefficients) if coefficients else constant

    def mean(self, x: Value) -> Value:
        return x

    def fix(
        self, body: Callable[[Field[Value]], Field[Value]], guess: Field[Value] | None = None
    ) -> Field[Value]:
        """Give each place an unknown. A fixed point inside another joins the outer system."""
        first, count = len(self._equations), len(self.dynamics.places)
        unknowns = self.field_of([Combination(NOUGHT, {first + i: ONE}) for i in range(count)])
        self._equations += [NOUGHT] * count
        self._equations[first : first + count] = self.entries(body(unknowns), self.dynamics.places)
        if first:
            return unknowns
        equations = [
            x if isinstance(x, Combination) else Combination(x, {}) for x in self._equations
        ]
        self._equations = []
        rows = [{j: c for j, c in x.coefficients.items() if not vanishes(c)} for x in equations]
        return self.field_of(solve(rows, ONE, [x.constant for x in equations])[:count])
