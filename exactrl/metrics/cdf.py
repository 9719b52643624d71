"""Distances that compare masses: the integrals of a gap between CDFs, and total variation."""

from dataclasses import dataclass, replace

from exactrl.distributions.masses import Masses, cdf_gaps, difference, separated
from exactrl.errors import ModelError
from exactrl.metrics.costs import Cost, Power, applied, integral, read_exponent
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    NumberLike,
    Scalar,
    require_function,
    show,
    vanishes,
)


@dataclass(frozen=True, repr=False)
class CdfIntegral(ProbabilityMetric):
    """The integral over the line of cost(F(z) - F'(z)), where cost(0) = 0; then the `root`.

    Examples:
        >>> from exactrl import dirac, empirical
        >>> CdfIntegral(lambda gap: gap**4)(empirical([0, 8]), dirac(0))
        1/2
    """

    cost: Cost

    def __post_init__(self) -> None:
        super().__post_init__()
        require_function(self.cost, "the integrand", "x")
        at_zero = applied(self.cost, Column.of([NOUGHT]))[0]
        if not vanishes(at_zero):
            raise ModelError(
                f"the integrand is {show(at_zero)} at 0, so its integral over the line diverges"
            )

    def between(self, first: Masses, second: Masses) -> Scalar:
        return integral(self.cost, *cdf_gaps(first, second))


@dataclass(frozen=True, repr=False)
class WidestCdfGap(ProbabilityMetric):
    """The supremum over z of cost(F(z) - F'(z))."""

    cost: Power

    def between(self, first: Masses, second: Masses) -> Scalar:
        gaps, widths = cdf_gaps(first, second)
        attained = gaps.take(widths.nonzero())
        return applied(self.cost, attained).largest() if len(attained) else NOUGHT


@dataclass(frozen=True, repr=False)
class TotalVariation(ProbabilityMetric):
    """Half the sum over atoms of cost(difference in mass)."""

    cost: Power

    def between(self, first: Masses, second: Masses) -> Scalar:
        signed = difference(first, second)
        if not signed.atoms.is_constant:
            signed = separated(signed)
        return applied(self.cost, signed.weights).total() / 2


def lp(p: NumberLike) -> ProbabilityMetric:
    """Return the l_p distance between CDFs, for p >= 1 or infinity.

        l_p = (integral over the line of |F(z) - F'(z)|^p dz)^(1/p)

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, definition 4.19.

    Examples:
        >>> from exactrl import dirac
        >>> lp(3)(dirac(0), dirac(8))
        2
    """
    exponent = read_exponent(p)
    if exponent is None:
        return WidestCdfGap(Power(ONE), name="lp(oo)")
    return CdfIntegral(Power(exponent), root=exponent, name=f"lp({show(exponent)})")


cramer = replace(lp(2), name="cramer")
kolmogorov = replace(lp(float("inf")), name="kolmogorov")
total_variation = TotalVariation(Power(ONE), name="total_variation")
