"""Maximum mean discrepancies."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from flint import arb, fmpq

from exactrl.distributions.finite.masses import Masses, difference, merged, pairs
from exactrl.distributions.infinite import terms
from exactrl.distributions.infinite.terms import Terms
from exactrl.distributions.law import Answer
from exactrl.metrics import cdf_forms
from exactrl.metrics.cdf import cramer
from exactrl.metrics.cdf_bounds import cdf_cells
from exactrl.metrics.costs import (
    Bell,
    Cost,
    Power,
    Summands,
    applied,
    exponent_of,
    integral,
    is_irrational,
)
from exactrl.metrics.metric import ProbabilityMetric
from exactrl.metrics.refining import enclosed
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    Enclosure,
    NumberLike,
    Range,
    Reader,
    Scalar,
    WidthNotReached,
    power,
    read_within,
    require_function,
    show,
    vanishes,
)


@dataclass(frozen=True)
class OfDistance:
    """The kernel -cost(x - y), for an even cost."""

    cost: Cost

    def __call__(self, x: Any, y: Any) -> Any:
        return -self.cost(x - y)


@dataclass(frozen=True, repr=False)
class Kernel(ProbabilityMetric):
    """The maximum mean discrepancy of a conditionally positive definite kernel k(x, y).

        MMD^2 = E k(Z, Z2) + E k(Y, Y2) - 2 E k(Z, Y), with all four draws independent

    Examples:
        The linear kernel compares means:

        >>> from exactrl import dirac, empirical
        >>> Kernel(lambda x, y: x * y)(empirical([0, 1]), dirac(2))
        3/2
    """

    kernel: Callable[[Any, Any], NumberLike]
    root: NumberLike = field(default=fmpq(2), kw_only=True, hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.kernel, OfDistance):
            require_function(self.kernel, "the kernel", "x", "y")

    def between(self, first: Masses, second: Masses) -> Scalar:
        if _is_absolute(self.kernel):
            # Szekely's identity turns the double sum into a single one.
            return 2 * cramer.between(first, second)
        if isinstance(self.kernel, OfDistance):
            return integral(self.kernel.cost, *_distances(first, second))
        x, y, quarters = _pairs(first, second)
        return 4 * applied(self.kernel, x, y).dot(quarters) if len(x) else NOUGHT

    def _irrational_sum(self, first: Masses, second: Masses) -> Summands | None:
        cost = self.kernel.cost if isinstance(self.kernel, OfDistance) else None
        return (cost, *_distances(first, second)) if is_irrational(cost) else None

    def _cost(self) -> Power | Bell:
        cost = self.kernel.cost if isinstance(self.kernel, OfDistance) else self.kernel
        return cost if isinstance(cost, Bell) else Power(exponent_of(cost))

    def _closed_form(self, first: Terms, second: Terms) -> Scalar | float:
        cost = self._cost()
        if _is_absolute(self.kernel):
            return 2 * cramer._closed_form(first, second)
        if isinstance(cost, Bell):
            return cdf_forms.gaussian_discrepancy(terms.difference(first, second), cost.scale)
        return cdf_forms.energy(cdf_forms.settled_gap(first, second), cost.p)

    def _enclosure(self, first: Terms, second: Terms, width: fmpq) -> Enclosure:
        if not _is_absolute(self.kernel):
            return super()._enclosure(first, second, width)
        cells = cdf_cells(terms.difference(first, second), arb(2), width)
        return enclosed(cells, lambda x: self._rooted_ball(2 * x), width, is_supremum=False)

    def _apart(self, key: Hashable, first: Any, second: Any, width: fmpq | None) -> Answer:
        """From a return, the energy distance is found as sqrt(2) times Cramér's."""
        is_deferred = any(hasattr(law, "distance_between") for law in (first, second))
        if not (is_deferred and _is_absolute(self.kernel) and vanishes(self.root - 2)):
            return super()._apart(key, first, second, width)
        try:
            found = cramer._apart(key, first, second, width and width / 2)
        except WidthNotReached as error:
            best = error.best and _times_root_two(error.best, width)
            raise WidthNotReached(f"{self!r} is sqrt(2) times cramer, and {error}", best) from None
        answer: Answer = _times_root_two(found, width)
        return answer

    def _finite_order(self) -> Scalar:
        self._cost()
        return ONE


def _pairs(first: Masses, second: Masses) -> tuple[Column, Column, Column]:
    """Return each pair of atoms of first - second, with a quarter of the product of their masses.

    The quarter keeps every partial sum within [-1, 1].
    """
    signed = difference(first, second)
    half = Masses(signed.atoms, signed.weights.affine(NOUGHT, fmpq(1, 2)))
    return pairs(half, half, "a kernel distance")


def _distances(first: Masses, second: Masses) -> tuple[Column, Column]:
    """Return each distance between two atoms, with the weight of its cost in the squared MMD."""
    x, y, quarters = _pairs(first, second)
    gaps = x - y
    if not len(gaps):
        return gaps, quarters
    distances, quarters = merged(abs(gaps) if gaps.is_constant else gaps, quarters)
    return distances, quarters.affine(NOUGHT, fmpq(-4))


def _times_root_two(x: Any, width: fmpq | None) -> Any:
    if isinstance(x, Enclosure) and width:
        low, high = (
            Enclosure.around(_times_root_two(end, width), width / 8) for end in (x.low, x.high)
        )
        return Enclosure(max(low.low, NOUGHT), high.high)
    return x if isinstance(x, float) else x * power(fmpq(2), fmpq(1, 2))


def _is_absolute(kernel: object) -> bool:
    """A symbolic power is not compared with 1: the general route is right there too."""
    cost = kernel.cost if isinstance(kernel, OfDistance) else None
    return isinstance(cost, Power) and vanishes(cost.p - 1)


def energy(alpha: NumberLike = 1) -> ProbabilityMetric:
    """Return the MMD of the kernel -|x - y|^alpha, for 0 < alpha < 2.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, exercise 4.19.

    Examples:
        >>> from exactrl import dirac
        >>> energy(1)(dirac(0), dirac(2))
        2
    """
    exponent = read_within(alpha, "the exponent alpha", Reader(), Range(NOUGHT, fmpq(2)))
    return Kernel(OfDistance(Power(exponent)), name=f"energy({show(exponent)})")


def gaussian_mmd(scale: NumberLike = 1) -> ProbabilityMetric:
    """Return the MMD of the kernel exp(-(x - y)^2 / (2 scale^2)).

    Examples:
        >>> from exactrl import dirac
        >>> gaussian_mmd(1)(dirac(0), dirac(2))
        sqrt(2 - 2*exp(-2))
    """
    length = read_within(scale, "the length scale", Reader(), Range(NOUGHT))
    return Kernel(OfDistance(Bell(length)), name=f"gaussian_mmd({show(length)})")
