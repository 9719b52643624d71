"""Distances that move mass: the Wasserstein family."""

from dataclasses import dataclass

import numpy as np

from exactrl.distributions.masses import Masses, quantile_coupling
from exactrl.errors import ModelError
from exactrl.metrics.costs import Cost, Power, applied, read_exponent, require_function
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.numbers import NONNEGATIVE, ONE, NumberLike, Scalar, permitted, show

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
        require_function(self.cost, "the cost")

    def between(self, first: Masses, second: Masses) -> Scalar:
        x, y, moved = quantile_coupling(first, second)
        if not isinstance(self.cost, Power):
            self._require_sorted_plan_is_best(first, second)
        gaps = x - y
        if not (gaps.is_rational and isinstance(self.cost, Power)):
            kept = moved.not_identically_zero()
            gaps, moved = gaps.take(kept), moved.take(kept)
        return applied(self.cost, gaps).dot(moved)

    def _require_sorted_plan_is_best(self, first: Masses, second: Masses) -> None:
        """Check Monge's condition: swapping the targets of two neighbours never saves cost."""
        if not (first.atoms.is_constant and second.atoms.is_constant):
            return
        x, y = (
            law.atoms.take(slice(None, None, -(-len(law.atoms) // _MOST_ATOMS_CHECKED)))
            for law in (first, second)
        )
        i, j = np.divmod(np.arange(len(x) * len(y)), len(y))
        costs = applied(self.cost, x.take(i) - y.take(j)).values()
        for at in ((i < len(x) - 1) & (j < len(y) - 1)).nonzero()[0]:
            below = at + len(y)
            saving = costs[at] + costs[below + 1] - costs[at + 1] - costs[below]
            if not permitted(-saving, NONNEGATIVE):
                raise ModelError(
                    f"the cost must be convex, and it is not: moving {show(x[i[at]])} to "
                    f"{show(y[j[at] + 1])} and {show(x[i[at] + 1])} to {show(y[j[at]])} is "
                    "cheaper than keeping their order"
                )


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
