"""The distance from a return to a finite law."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq

from exactrl.distributions import Distribution
from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.law import Answer
from exactrl.errors import NoClosedForm
from exactrl.metrics import (
    CdfIntegral,
    LongestMove,
    ProbabilityMetric,
    TotalVariation,
    Transport,
    WidestCdfGap,
)
from exactrl.metrics.costs import Power
from exactrl.numbers import NOUGHT, Enclosure, Scalar, largest, whole_number
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.distances import exact
from exactrl.returns.distances.integrals import distance_bounds
from exactrl.returns.enclosures.brackets import Bracket, reflected
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.enclosures.rounding import rounded_out
from exactrl.returns.exact.support import End, number
from exactrl.returns.exact.thresholds import Open, atom_mass, full_effort
from exactrl.returns.risk import Risk, bounded

ANY_DISTANCE = Enclosure(NOUGHT, math.inf)
# With a width, the exact route is tried first only for a law of so few atoms.
_FEW_ATOMS = 32
_MOST_FOR_ENVELOPES = 1024
_WORK_PER_RIVAL = 10**6


def distance(
    metric: ProbabilityMetric,
    risk: Risk,
    other: Distribution,
    width: fmpq | None,
    from_law: Callable[[Distribution], Answer],
) -> Answer:
    """Return the distance to a finite law. `from_law` measures it if the return is finite too."""

    def required_exponent() -> Scalar:
        if (p := exponent(metric)) is None:
            raise NoClosedForm(
                f"{metric!r} is not available here, even with width=. From a return of infinitely "
                "many values, wasserstein(p), lp(p), energy(1) and total_variation reach a finite "
                "law."
            )
        return p

    def exactly(effort: int) -> Answer:
        if exponent(metric) is None and (law := risk.law()) is not None:
            return from_law(law)
        p = required_exponent()
        if isinstance(metric, LongestMove) and any(isinstance(x, float) for x in risk.span()):
            return math.inf
        if effort < full_effort():
            if len(other) > _FEW_ATOMS:
                raise Open
            effort //= len(other)
        return _exact(metric, p, risk, masses.separated(other.masses), effort)

    def bounds(search: Narrowing) -> Iterator[Enclosure]:
        p = required_exponent()
        if isinstance(metric, TotalVariation):
            yield from _variation_bounds(risk, other.masses, search.width)
        elif isinstance(metric, LongestMove | WidestCdfGap):
            yield from _supremum_bounds(_rivals(metric, risk, other.masses), search)
        else:
            if p == 1 and len(other) <= _MOST_FOR_ENVELOPES:
                for shortfall in risk.shortfalls(search):
                    yield shortfall.area_between(other.masses, search.width)
            around = Bracket.around(other.masses)
            for bracket in risk.brackets(search):
                yield distance_bounds(metric, bracket, around, p)

    what = f"the distance {metric!r}"
    return risk.answer(what, other.scalars(), width, from_law, exactly, bounds, ANY_DISTANCE)


def exponent(metric: ProbabilityMetric) -> Scalar | None:
    """Return the p of a metric whose cost is |x|^p and whose root is the p-th."""
    cost = getattr(metric, "cost", None)
    return cost.p if isinstance(cost, Power) and cost.p == metric.root else None


def _exact(metric: ProbabilityMetric, p: Scalar, risk: Risk, law: Masses, effort: int) -> End:
    if isinstance(metric, TotalVariation):
        return exact.unshared_mass(law, lambda y: atom_mass(risk.process, risk.node, y, effort))
    if isinstance(metric, LongestMove | WidestCdfGap):
        return largest(rival.exact(effort) for rival in _rivals(metric, risk, law))
    whole = whole_number(p)
    if whole == 1:
        return exact.area_between(risk, law, effort)
    if isinstance(metric, Transport) and whole:
        return metric.rooted(exact.transport_cost(risk, law, whole, effort))
    if isinstance(metric, CdfIntegral) and whole == 2:
        return metric.rooted(exact.squared_cramer(risk, law, effort))
    raise Open


def _variation_bounds(risk: Risk, law: Masses, width: fmpq) -> Iterator[Enclosure]:
    part = width / (2 * len(law.atoms))
    high = exact.unshared_mass(law, lambda y: number(bounded(risk.mass, y, part).low))
    low = exact.unshared_mass(law, lambda y: number(bounded(risk.mass, y, part).high))
    yield rounded_out(low, high, width)


class _Rival(NamedTuple):
    """One candidate for a supremum, at an atom of the finite law and the level that it reaches.

    It is how far the quantile of G is above the atom, or how far its CDF is below the level.
    """

    risk: Risk
    atom: Scalar
    level: Scalar
    is_move: bool

    def exact(self, effort: int) -> Scalar:
        if self.is_move:
            return number(self.risk.exact_quantile(self.level, effort)) - self.atom
        return self.level - self.risk.chain(self.atom, effort).cdf()

    def _bounds(self, found: tuple[End, End], width: fmpq) -> Enclosure:
        low, high = map(number, found)
        if self.is_move:
            return rounded_out(low - self.atom, high - self.atom, width)
        return rounded_out(self.level - high, self.level - low, width)

    def roughly(self, bracket: Bracket, width: fmpq) -> Enclosure:
        found = bracket.quantile(self.level) if self.is_move else bracket.cdf(self.atom)
        return self._bounds(found, width)

    def closely(self, width: fmpq) -> Enclosure:
        query, x = (self.risk.quantile, self.level) if self.is_move else (self.risk.cdf, self.atom)
        found = bounded(query, x, width * 7 / 8)
        return self._bounds((found.low, found.high), width)


def _rivals(metric: ProbabilityMetric, risk: Risk, law: Masses) -> list[_Rival]:
    """A gap of the other sign is one of this sign between the mirror images."""
    return [
        _Rival(side, atom, level, isinstance(metric, LongestMove))
        for side, (atoms, weights) in ((risk, law), (risk.mirror, reflected(law)))
        for atom, level in zip(atoms.values(), weights.running_mass.values(), strict=True)
    ]


def _supremum_bounds(rivals: list[_Rival], search: Narrowing) -> Iterator[Enclosure]:
    """Bound every rival roughly, and then narrow the highest until the rest cannot matter."""
    risk, width = rivals[0].risk, search.width
    bracket = None
    for cdfs in search.cdfs(risk.process, risk.node):
        bracket = cdfs.bracket(risk.node)
        if cdfs.work > _WORK_PER_RIVAL * len(rivals):
            break
    if bracket is None:
        return
    sides = {risk: bracket, risk.mirror: bracket.mirror()}
    found = [(rival.roughly(sides[rival.risk], width), rival) for rival in rivals]
    found.sort(key=lambda entry: entry[0].high, reverse=True)
    low: fmpq | float = max(rough.low for rough, _ in found)
    high = low
    for rough, rival in found:
        yield Enclosure(low, max(high, rough.high))
        if not is_below(high, rough.high):
            return
        close = rival.closely(width)
        low, high = max(low, close.low), max(high, min(close.high, rough.high))
    yield Enclosure(low, high)
