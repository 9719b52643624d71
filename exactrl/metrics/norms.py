"""Distances between value functions."""

from dataclasses import dataclass
from typing import Any

from exactrl.errors import ExactRLError
from exactrl.metrics.costs import Power, absolute_power, read_exponent
from exactrl.metrics.metric import Metric, aligned, place
from exactrl.numbers import ONE, Column, NumberLike, Reader, Scalar, largest, show, total
from exactrl.numbers.column import FEW


@dataclass(frozen=True, repr=False)
class Norm(Metric):
    """The sum over states of cost(V(x) - V'(x)); then the `root`."""

    cost: Power

    def _costs(self, first: Any, second: Any) -> list[Scalar]:
        read, gaps = Reader(first, second), []
        for key, a, b in aligned(first, second):
            try:
                gaps.append(read(a) - read(b))
            except ExactRLError as error:
                raise error.at(place(self, key)) from None
        if self.cost.whole == 1:
            return [abs(gap) for gap in gaps]
        return [absolute_power(gap, self.cost.p) for gap in gaps]

    def powered(self, first: Any, second: Any) -> Scalar:
        costs = self._costs(first, second)
        return Column.of(costs).total() if len(costs) > FEW else total(costs)


@dataclass(frozen=True, repr=False)
class SupNorm(Norm):
    """The maximum over states of cost(V(x) - V'(x))."""

    def powered(self, first: Any, second: Any) -> Scalar:
        return largest(self._costs(first, second))


sup_norm = SupNorm(Power(ONE), name="sup_norm")


def norm(p: NumberLike) -> Metric:
    """Return the L_p distance between two value functions, for p >= 1 or infinity.

    Examples:
        >>> norm(2)({"x": 3, "y": 4}, 0)
        5
    """
    exponent = read_exponent(p)
    if exponent is None:
        return sup_norm
    return Norm(Power(exponent), root=exponent, name=f"norm({show(exponent)})")
