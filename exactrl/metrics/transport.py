"""Distances that move mass: the Wasserstein family."""

from dataclasses import dataclass

from exactrl.distributions.masses import Masses, pairs, quantile_coupling
from exactrl.errors import ModelError
from exactrl.metrics.costs import Cost, Power, applied, integral, read_exponent
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.numbers import (
    NONNEGATIVE,
    ONE,
    Column,
    NumberLike,
    Scalar,
    permitted,
    require_function,
    show,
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
        require_function(self.cost, "the cost", "x")

    def between(self, first: Masses, second: Masses) -> Scalar:
        x, y, moved = quantile_coupling(first, second)
        gaps = x - y
        if not isinstance(self.cost, Power):
            self._require_convex(first, second, gaps)
        return integral(self.cost, gaps, moved)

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
        x, y, moved = quantile_coupling(first, second)
        return applied(self.cost, (x - y).take(moved.nonzero())).largest()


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
