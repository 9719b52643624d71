"""Distances that move mass: the Wasserstein family."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from exactrl.distributions.finite.masses import Masses, pairs
from exactrl.distributions.infinite.curves import to_ball
from exactrl.distributions.infinite.shapes import Ladder, PowerTail
from exactrl.distributions.infinite.terms import Terms, difference
from exactrl.distributions.law import Answer, Law
from exactrl.errors import ModelError
from exactrl.metrics.cdf_bounds import cdf_cells
from exactrl.metrics.costs import (
    Cost,
    Power,
    Summands,
    applied,
    exponent_of,
    integral,
    is_irrational,
    read_exponent,
    supremum,
)
from exactrl.metrics.gaps import quantile_gaps
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.metrics.refining import enclosed, raised
from exactrl.metrics.transport_bounds import transport_cells
from exactrl.metrics.transport_forms import cheapest_transport, longest_move, translation
from exactrl.numbers import (
    NONNEGATIVE,
    ONE,
    Cases,
    Column,
    Enclosure,
    NumberLike,
    Scalar,
    by_cases,
    permitted,
    power,
    require_function,
    show,
    whole_number,
)

_MOST_ATOMS_CHECKED = 32


@dataclass(frozen=True, repr=False)
class Transport(ProbabilityMetric):
    """The least E[cost(Z - Z')] over all couplings, for a convex cost; then the `root`.

    Examples:
        >>> from exactrl import dirac, empirical
        >>> huber = Transport(lambda x: x**2 / 2 if abs(x) <= 1 else abs(x) - 1 / 2)
        >>> huber(empirical([1, 3]), dirac(0))
        3/2
    """

    cost: Cost

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.cost, Power):
            require_function(self.cost, "the cost", "x")

    def between(self, first: Masses, second: Masses) -> Scalar:
        gaps, moved = quantile_gaps(first, second)
        if not isinstance(self.cost, Power):
            self._require_convex(first, second, gaps)
        return integral(self.cost, gaps, moved)

    def _irrational_sum(self, first: Masses, second: Masses) -> Summands | None:
        return (self.cost, *quantile_gaps(first, second)) if is_irrational(self.cost) else None

    def _closed_form(self, first: Terms, second: Terms) -> Scalar | float:
        return cheapest_transport(first, second, exponent_of(self.cost))

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        p = exponent_of(self.cost)
        if whole_number(p) == 1:
            cells = cdf_cells(difference(first, second), to_ball(p), width)
        else:
            cells = transport_cells(first, second, to_ball(p), width)
        return enclosed(cells, self._rooted_ball, width, is_supremum=False)

    def _is_cheaper_in_balls(self, first: Terms, second: Terms) -> bool:
        return super()._is_cheaper_in_balls(first, second) and translation(first, second) is None

    def _finite_order(self) -> Scalar:
        return exponent_of(self.cost)

    def _require_convex(self, first: Masses, second: Masses, planned: Column) -> None:
        """Check the cost at the plan's own gaps, and at those between a spread of the atoms.

        For small laws that is every gap that any coupling could use.
        """
        if not (first.atoms.is_constant and second.atoms.is_constant):
            return
        x, y, _ = pairs(_spread(first), _spread(second), "a check of the cost")
        gaps = Column.joined([x - y, planned])
        order, starts = gaps.runs()
        gaps = gaps.take(order[starts])
        runs, rises = gaps.steps(), applied(self.cost, gaps).steps()
        left, right = slice(None, -1), slice(1, None)
        bends = rises.take(right) * runs.take(left) - rises.take(left) * runs.take(right)
        for place, bend in enumerate(bends.values()):
            if not permitted(bend, NONNEGATIVE):
                points = ", ".join(show(gaps[place + i]) for i in range(3))
                raise ModelError(f"the cost must be convex, and it is not at the points {points}")


def _spread(law: Masses) -> Masses:
    chosen = slice(None, None, -(-len(law.atoms) // _MOST_ATOMS_CHECKED))
    return Masses(law.atoms.take(chosen), law.weights.take(chosen))


@dataclass(frozen=True, repr=False)
class LongestMove(ProbabilityMetric):
    """The least possible largest cost(Z - Z') over all couplings."""

    cost: Power

    def between(self, first: Masses, second: Masses) -> Scalar:
        return supremum(self.cost, *quantile_gaps(first, second))

    def _closed_form(self, first: Terms, second: Terms) -> Scalar | float:
        move = longest_move(first, second)
        return move if isinstance(move, float) else power(move, self.cost.p)

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        if any(isinstance(shape, PowerTail | Ladder) for shape, _ in first + second):
            return super()._enclosure(first, second, width)
        cells, p = transport_cells(first, second, None, width), to_ball(self.cost.p)
        return enclosed(cells, lambda x: raised(self._rooted_ball(x), p), width, is_supremum=True)

    def _is_cheaper_in_balls(self, first: Terms, second: Terms) -> bool:
        return False

    def _finite_order(self) -> None:
        return None


@dataclass(frozen=True, repr=False)
class FiniteOnly(ProbabilityMetric):
    """Another metric on finite laws, and infinity as soon as either law has infinite support."""

    metric: ProbabilityMetric

    def between(self, first: Masses, second: Masses) -> Scalar:
        return self.metric.between(first, second)

    def _apart(self, key: Hashable, first: Any, second: Any, width: fmpq | None) -> Answer:
        laws = [self._law(law, key) for law in (first, second)]
        if not all(map(_is_finite, laws)):
            return math.inf
        return self.metric.distance(laws[0].distribution(), laws[1].distribution(), width)

    @by_cases
    def in_finite_domain(self, law: Law) -> bool:
        return _is_finite(self._law(law, None))


def _is_finite(law: Any) -> bool:
    answer = law.is_finite()
    return bool(answer.chosen() if isinstance(answer, Cases) else answer)


def wasserstein(p: NumberLike) -> ProbabilityMetric:
    """Return the p-Wasserstein distance, for p >= 1 or infinity.

        w_p = (integral over (0, 1) of |F^-1(u) - F'^-1(u)|^p du)^(1/p)

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, definition 4.13.

    Examples:
        >>> from exactrl import dirac, empirical
        >>> wasserstein(2)(empirical([0, 1]), dirac(0))
        sqrt(2)/2
    """
    exponent = read_exponent(p)
    if exponent is None:
        return LongestMove(Power(ONE), name="wasserstein(oo)")
    return Transport(Power(exponent), root=exponent, name=f"wasserstein({show(exponent)})")


def modified_wasserstein(p: NumberLike) -> ProbabilityMetric:
    """Return w_p between finite laws, and infinity if either law has infinite support.

    It is not a metric: a law with infinite support is infinitely far from itself.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, exercise 4.20.

    Examples:
        >>> from exactrl.distributions import Uniform
        >>> modified_wasserstein(1)(Uniform(0, 2), Uniform(0, 2))
        oo
    """
    plain = wasserstein(p)
    return FiniteOnly(plain, root=plain.root, name=f"modified_{plain!r}")
