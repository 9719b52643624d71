"""The laws of a metric, derived by running its own function on symbols.

They are laws of D, the distance to the power `root`. Every metric here is 0 between equal
arguments, and translating both by the same amount never increases it, so those have no field.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from exactrl import ExactRLError, metrics
from exactrl.numbers import NOUGHT, ONE, Scalar, vanishes
from exactrl.operators import Categorical, Clip, Quantile
from proofs.claims.journals import legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.costs import Profile, convex_cost, definite_kernel


class Mixing(Enum):
    CONVEX = auto()  # D of two mixtures is at most the mixture of the Ds.
    SEMINORM = auto()  # D is a seminorm of the signed measure, to the power `norm_power`.
    MAXIMUM = auto()  # D of two mixtures is at most the largest of the Ds.


@dataclass(frozen=True)
class Laws:
    """What is known of a metric.

    Attributes:
        degree: Scaling by 0 <= k <= 1 multiplies D by at most k^degree. None if that is not known.
        growth: The same for k >= 1.
        is_homogeneous: Scaling by k > 0 multiplies D by exactly k^degree.
        is_even: D is symmetric, and unchanged by reflection.
        is_definite: D is 0 only between equal arguments.
        triangle_root: This root of D obeys the triangle inequality, if D is even.
        norm_power: D is a convex function to this power.
        dilution: Mixing both arguments with one law, at weights w and 1 - w, multiplies that
            convex function by at most w^dilution.
        mean_is_closer: Replacing both arguments by their means never increases D.
        projections: The kinds of projection that never increase D.
        on_values: The arguments are numbers, not laws.
        finite_only: D is infinite unless both laws are finite.
        assumptions: The laws that were only declared.
        steps: How the function's shape was found, and the laws that follow from it.
    """

    root: Scalar
    degree: Scalar | None
    mixing: Mixing
    axioms: frozenset[Axiom]
    growth: Scalar | None = None
    is_homogeneous: bool = False
    is_even: bool = False
    is_definite: bool = False
    triangle_root: Scalar | None = None
    norm_power: Scalar = ONE
    dilution: Scalar = ONE
    mean_is_closer: bool = False
    projections: tuple[type, ...] = ()
    on_values: bool = False
    finite_only: bool = False
    assumptions: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def metric_root(self) -> Scalar:
        """The root of D that obeys the triangle inequality. A user may have taken another."""
        if self.triangle_root is None or not self.is_even:
            raise NoRule("no root of the metric is shown to be symmetric and obey the triangle law")
        return self.triangle_root


def assumed_laws(homogeneity: Scalar | None, convexity: Scalar) -> Laws:
    """Return the laws of an arbitrary regular, c-homogeneous and p-convex metric."""
    degree = None if homogeneity is None else homogeneity * convexity
    text = f"Let D = d^({legible(convexity)}). It is convex, and translation does not increase it."
    return Laws(convexity, degree, Mixing.CONVEX, frozenset(), steps=(Step(text, "hypothesis"),))


class Declared(NamedTuple):
    """A law that a user vouches for, with its c or p."""

    name: Literal["regular", "homogeneous", "convex"]
    value: Scalar
    text: str


def laws_given(metric: Any, declared: Sequence[Declared]) -> Laws:
    """Derive the laws, and take on trust only those that could not be derived."""
    given = {law.name: law for law in declared}
    try:
        laws, used = laws_of(metric), []
    except NoRule as error:
        if not given:
            raise
        if not given.keys() >= {"regular", "convex"}:
            raise NoRule(f"{error}, so regularity and convexity must both be assumed") from None
        laws = assumed_laws(None, given["convex"].value)
        used = [given["regular"].text, given["convex"].text, f"{metric!r} is 0 between equal laws"]
    if laws.degree is None and "homogeneous" in given:
        laws = replace(laws, degree=given["homogeneous"].value * laws.root)
        used.append(given["homogeneous"].text)
    assumed = tuple(Step(f"Assume that {text}.", "assumption") for text in used)
    return replace(laws, assumptions=tuple(used), steps=assumed + laws.steps)


# An average of a gap between CDFs costs no more than the gap, by Jensen's inequality.
_ON_CDFS: tuple[type, ...] = (Categorical, Clip)


def laws_of(metric: Any) -> Laws:
    """Derive the laws of a metric that takes the largest distance over states."""
    if type(metric) is metrics.Norm:
        raise NoRule(f"no rule covers {metric!r}")
    return laws_at_a_state(metric)


def laws_at_a_state(metric: Any) -> Laws:
    """Derive the laws, or raise `NoRule`. A subclass may compute anything, so types must match."""
    try:
        return _laws_of_a_family(metric)
    except ExactRLError as error:
        raise NoRule(f"the metric's function cannot be analysed: {error}") from error


def _laws_of_a_family(metric: Any) -> Laws:
    family = type(metric)
    if family is metrics.FiniteOnly:
        return replace(laws_at_a_state(metric.metric), root=metric.root, finite_only=True)
    if family is metrics.Kernel:
        f = definite_kernel(metric.kernel)
        laws = _laws(metric, f, "the double integral of -f against the difference of the laws")
        # With the kernel -|x - y|, D is a multiple of the squared Cramer distance.
        kept = _ON_CDFS if _is_absolute(f) else ()
        return replace(_seminorm(laws, 2 * ONE), projections=kept)
    if family is metrics.Transport:
        f = convex_cost(metric.cost)
        laws = _laws(metric, f, "the least E f(Z - Z') over all couplings", Axiom.COUPLINGS)
        # With the cost |x|, D is the area between the CDFs.
        kept = _ON_CDFS if _is_absolute(f) else (Clip,)
        return replace(laws, mean_is_closer=True, projections=kept)
    if family is metrics.CdfIntegral:
        f = convex_cost(metric.cost, reach=ONE)
        assert f.degree is not None
        laws = _laws(metric, f, "the integral of f(F - F') over the line")
        laws = _seminorm(laws, f.degree) if f.is_power else replace(laws, dilution=f.degree)
        # Scaling stretches the line that is integrated over, and leaves the masses as they are.
        return replace(laws, degree=ONE, growth=ONE, is_homogeneous=True, projections=_ON_CDFS)
    return _laws_of_a_power(metric)


def _laws_of_a_power(metric: Any) -> Laws:
    family = type(metric)
    meanings = {
        metrics.Norm: "the sum of f(V - V') over states",
        metrics.SupNorm: "the largest f(V - V') over states",
        metrics.LongestMove: "the least, over all couplings, of the largest f(Z - Z')",
        metrics.WidestCdfGap: "the largest f(F - F') on the line",
        metrics.TotalVariation: "half the sum of f(difference in mass)",
    }
    if family not in meanings:
        raise NoRule(f"no rule covers {metric!r}")
    f = convex_cost(metric.cost)
    if not f.is_power or f.degree is None:
        raise NoRule(f"the cost of {metric!r} is not shown to be c|x|^p with p >= 1")
    if family is metrics.LongestMove:
        laws = _laws(metric, f, meanings[family], Axiom.COUPLINGS)
        kept = (Quantile, Clip)
        return replace(laws, mixing=Mixing.MAXIMUM, mean_is_closer=True, projections=kept)
    laws = _laws(metric, f, meanings[family])
    if family in (metrics.Norm, metrics.SupNorm):
        return replace(laws, mean_is_closer=True, on_values=True)
    # Pooling masses can raise a sum of their powers.
    pools = family is metrics.WidestCdfGap or _is_absolute(f)
    laws = replace(_seminorm(laws, f.degree), projections=_ON_CDFS if pools else ())
    return replace(laws, degree=NOUGHT, growth=NOUGHT)


def _is_absolute(f: Profile) -> bool:
    return f.is_power and f.degree is not None and vanishes(f.degree - 1)


def _laws(metric: Any, f: Profile, meaning: str, *axioms: Axiom) -> Laws:
    """Where f(x)/x^growth never rises, that root of f is subadditive, and Minkowski applies."""
    name = "D" if vanishes(metric.root - 1) else f"D^({legible(1 / metric.root)})"
    return Laws(
        metric.root,
        f.degree,
        Mixing.CONVEX,
        f.axioms | {Axiom.PURE_CALLBACKS, Axiom.EVALUATION, Axiom.INTEGRALS, *axioms},
        growth=f.growth,
        is_homogeneous=f.degree is not None
        and f.growth is not None
        and vanishes(f.growth - f.degree),
        is_even=f.is_even,
        is_definite=f.is_definite,
        triangle_root=f.growth,
        steps=(
            Step(f"The distance d, {metric!r}, is {name}, where D is {meaning}.", "evaluation"),
            *f.steps,
        ),
    )


def _seminorm(laws: Laws, q: Scalar) -> Laws:
    text = f"So D^({legible(1 / q)}) is a seminorm of the difference of the two laws."
    return replace(
        laws,
        mixing=Mixing.SEMINORM,
        norm_power=q,
        triangle_root=q,
        axioms=laws.axioms | {Axiom.CONVEX_POWERS},
        steps=(*laws.steps, Step(text, "convex-powers")),
    )
