"""Distances that compare masses: the integrals of a gap between CDFs, and total variation."""

import math
from dataclasses import dataclass, replace

from flint import arb, fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.infinite.curves import to_ball
from exactrl.distributions.infinite.terms import Terms
from exactrl.errors import ModelError
from exactrl.metrics import cdf_forms
from exactrl.metrics.cdf_bounds import cdf_cells
from exactrl.metrics.cdf_forms import settled_gap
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
from exactrl.metrics.gaps import cdf_gaps, mass_gaps
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.metrics.refining import enclosed, raised
from exactrl.metrics.tails import cdf_integral_diverges
from exactrl.metrics.transport_forms import cheapest_transport
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    Enclosure,
    NumberLike,
    Scalar,
    power,
    require_function,
    show,
    vanishes,
    whole_number,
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
        if isinstance(self.cost, Power):
            return
        require_function(self.cost, "the integrand", "x")
        at_zero = applied(self.cost, Column.of([NOUGHT]))[0]
        if not vanishes(at_zero):
            raise ModelError(
                f"the integrand is {show(at_zero)} at 0, so its integral over the line diverges"
            )

    def between(self, first: Masses, second: Masses) -> Scalar:
        return integral(self.cost, *cdf_gaps(first, second))

    def _irrational_sum(self, first: Masses, second: Masses) -> Summands | None:
        return (self.cost, *cdf_gaps(first, second)) if is_irrational(self.cost) else None

    def _closed_form(self, first: Terms, second: Terms) -> Scalar | float:
        p = exponent_of(self.cost)
        if whole_number(p) == 1:
            return cheapest_transport(first, second, p)
        gap = settled_gap(first, second)
        return math.inf if cdf_integral_diverges(gap, p) else cdf_forms.cdf_integral(gap, p)

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        cells = cdf_cells(settled_gap(first, second), to_ball(exponent_of(self.cost)), width)
        return enclosed(cells, self._rooted_ball, width, is_supremum=False)

    def _finite_order(self) -> Scalar:
        exponent_of(self.cost)
        return ONE


@dataclass(frozen=True, repr=False)
class WidestCdfGap(ProbabilityMetric):
    """The supremum over z of cost(F(z) - F'(z))."""

    cost: Power

    def between(self, first: Masses, second: Masses) -> Scalar:
        return supremum(self.cost, *cdf_gaps(first, second))

    def _closed_form(self, first: Terms, second: Terms) -> Scalar:
        return power(cdf_forms.widest_gap(settled_gap(first, second)), exponent_of(self.cost))

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        cells, p = cdf_cells(settled_gap(first, second), None, width), to_ball(self.cost.p)
        return enclosed(cells, lambda x: raised(self._rooted_ball(x), p), width, is_supremum=True)


@dataclass(frozen=True, repr=False)
class TotalVariation(ProbabilityMetric):
    """Half the sum over atoms of cost(difference in mass)."""

    cost: Power

    def between(self, first: Masses, second: Masses) -> Scalar:
        return integral(self.cost, mass_gaps(first, second)) / 2

    def _closed_form(self, first: Terms, second: Terms) -> Scalar:
        if whole_number(self.cost.p) != 1:
            raise ModelError(f"{self!r} applies only to finite laws")
        of_atoms, smooth = cdf_forms.split_by_atoms(settled_gap(first, second))
        return (of_atoms + cdf_forms.variation(smooth)) / 2

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        of_atoms, smooth = cdf_forms.split_by_atoms(settled_gap(first, second))
        cells, known = cdf_cells(smooth, arb(1), width, of_density=True), to_ball(of_atoms)
        return enclosed(
            cells, lambda x: self._rooted_ball((known + x) / 2), width, is_supremum=False
        )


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
