"""Distances between value functions."""

from dataclasses import dataclass
from typing import Any

from exactrl.errors import ExactRLError
from exactrl.metrics.costs import Power, absolute_power, read_exponent
from exactrl.metrics.metric import Metric, aligned, place
from exactrl.numbers import ONE, Column, NumberLike, Reader, Scalar, Table, largest, show, total
from exactrl.numbers.column import FEW
from exactrl.numbers.deferred import RATIONALS, leading_bits

_SCREENING_BITS = 256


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
        if isinstance(first, Table) and isinstance(second, Table) and self.cost.whole == 1:
            first, second = _contenders(first, second)
        return largest(self._costs(first, second))


def _contenders(first: Table, second: Table) -> tuple[Any, Any]:
    """Keep only the states whose gap may be the largest, as an exact gap takes long gcds."""
    if len(first) <= FEW or first.keys() != second.keys():
        return first, second
    gaps = {}
    for key in first:
        a, b = first.held(key), second.held(key)
        if not (isinstance(a, RATIONALS) and isinstance(b, RATIONALS)):
            return first, second
        if a.p != b.p or a.q != b.q:
            gaps[key] = abs(leading_bits(a, _SCREENING_BITS) - leading_bits(b, _SCREENING_BITS))
    # Each is off by less than 1.
    least = max(gaps.values(), default=0) - 1
    keys = [key for key, gap in gaps.items() if gap >= least] or [next(iter(first))]
    return {key: first.stored(key) for key in keys}, {key: second.stored(key) for key in keys}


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
