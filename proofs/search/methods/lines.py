"""Running the claim with one number symbolic, and trying the roots of what it compares.

That reaches points with no margin to climb: an exact tie, a narrow window, an irrational
coincidence.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

from flint import fmpq

from exactrl import ExactRLError
from exactrl.numbers import (
    NOUGHT,
    Comparison,
    Formula,
    Observer,
    Parameter,
    Point,
    Scalar,
    Span,
    chart_of,
    generator,
    holds,
    observed,
    simplest_between,
    substituted,
)
from proofs.claims.choices import Choices, Key
from proofs.claims.domains import Domain, decode
from proofs.claims.runs import Ending, run
from proofs.search.edits import replaying
from proofs.search.methods.sampling import any_key, mirrored, pairs_in
from proofs.search.probes import Probe, Values, Walk, rounded

_MOST_COMPARISONS, _HIGHEST_DEGREE, _LONGEST_BITS = 400, 40, 2000
_MOST_CHARTS, _MOST_POINTS, _MOST_TURNS = 12, 6, 5
# The cost of a symbolic run grows fast with the count of numbers, so large points get fewer.
_FEW = 12
_LOW_DEGREE = 4
_HAIR_BITS = (12, 24, 64)
_COST_OF_A_RUN, _COST_OF_A_DEGREE = 3, 10


class _Enough(BaseException):
    """The run has grown too costly to follow. The comparisons so far are still of use."""


class _Follower(Observer):
    """Answers each comparison as it comes out at one point of the line, and notes it."""

    def __init__(self, symbol: Parameter, point: fmpq) -> None:
        super().__init__()
        self._symbol, self._point, self._count = symbol, point, 0
        self.differences: dict[Hashable, Formula] = {}

    def decide(self, comparison: Comparison) -> bool:
        x = comparison.difference.trimmed
        self._count += 1
        degree = max(x.numerator.total_degree(), x.denominator.total_degree())
        if self._count > _MOST_COMPARISONS or degree > _HIGHEST_DEGREE:
            raise _Enough
        if x.ring.generators != (self._symbol,):
            return holds(substituted(x, self._symbol, self._point), comparison.signs)
        self.differences[x.key] = x
        return holds(x.numerator(self._point) * x.denominator(self._point), comparison.signs)


class Lines:
    """Follows lines through the points that it is given. `charge` hears of work besides trials."""

    def __init__(
        self,
        function: Callable[..., Any],
        domains: Mapping[str, Domain],
        random: Random,
        charge: Callable[[float], None],
    ) -> None:
        self._function, self._domains, self._random = function, domains, random
        self._pairs, self._charge = pairs_in(domains), charge

    def follow(self, probe: Probe) -> Walk[Probe]:
        """Turn from line to line, each time where a late comparison changes its answer."""
        random = self._random
        for _ in range(_MOST_TURNS):
            is_plain = probe.is_rational and probe.bits < _LONGEST_BITS
            if not probe.reals or not is_plain or random.random() * len(probe.reals) > _FEW:
                break
            line, reached = self._line_through(probe), []
            for x in self._turning_points(probe, line):
                reached.append((yield replaying(_moved(probe, line, x))))
            reached = [p for p in reached if p.is_rational and p.relation is not None]
            inside = [p for p in reached if p.ending is not Ending.EXCLUDED]
            probe = random.choice((inside or reached)[:2] or [probe])
        return probe

    def _line_through(self, probe: Probe) -> list[Key]:
        """Two close arguments that move as one come to lie on either side of a cliff."""
        key = any_key(probe.reals, self._random)
        if self._random.random() < 0.4:
            return [key]
        return [k for k in probe.reals if mirrored(k, self._pairs) == mirrored(key, self._pairs)]

    def _differences(self, probe: Probe, line: list[Key]) -> list[Formula]:
        """Return some of what the claim compares along the line, and the last of it first."""
        symbol = Parameter("<line>", probe.slots[line[0]].span)
        follower = _Follower(symbol, probe.values[line[0]])
        with suppress(_Enough, ExactRLError):
            with observed(follower):
                values = _moved(probe, line, generator(symbol))
                arguments = decode(self._domains, Choices.of(values))
            run(self._function, arguments, follower)
        self._charge(_COST_OF_A_RUN * probe.cost)
        differences = list(follower.differences.values())
        earlier = self._random.sample(differences[:-1], min(len(differences[:-1]), _MOST_CHARTS))
        # A root of a linear difference is a tie that sampling may well find too.
        earlier.sort(key=lambda x: x.numerator.total_degree() < 2)
        return [*differences[-1:], *earlier]

    def _turning_points(self, probe: Probe, line: list[Key]) -> list[Scalar]:
        whole, here = Span.of(probe.slots[line[0]].span), probe.values[line[0]]
        charted = [(x, chart_of(x).cells) for x in self._differences(probe, line)]
        self._charge(sum(_COST_OF_A_DEGREE * int(x.numerator.total_degree()) for x, _ in charted))
        # To order two close roots of a high degree can take seconds.
        low = (cells for x, cells in charted if x.numerator.total_degree() <= _LOW_DEGREE)
        cuts = sorted(cut for cells in low for cell, _ in cells for cut in cell)
        points = {}
        for x, cells in charted:
            value = x.numerator(here) * x.denominator(here)
            others = [c for c, sign in cells if sign not in (None, (value > 0) - (value < 0))]
            others = [Span(max(c.start, whole.start), min(c.end, whole.end)) for c in others]
            others = [cell for cell in others if cell.start < cell.end]
            for cell in self._random.sample(others, min(len(others), _MOST_POINTS // 2)):
                point = _first_in(cell, cuts, Point.of(here), self._random)
                points[point.key if isinstance(point, Formula) else str(point)] = point
            if len(points) >= _MOST_POINTS:
                break
        return list(points.values())


def _moved(probe: Probe, line: list[Key], x: Scalar) -> Values:
    """Return the values with x for the first number of the line, and the others moved as far."""
    step = x - probe.values[line[0]]
    return {**probe.values, **{key: probe.values[key] + step for key in line}}


def _first_in(cell: Span, cuts: list[Any], here: Point, random: Random) -> Scalar:
    """Return a point of the cell at which few other comparisons have changed their answers.

    Not all of them are among the cuts, so it is often only a hair's breadth inside.
    """
    is_below = here >= cell.end.point
    if inner := [cut for cut in cuts if cell.start.point < cut.point < cell.end.point]:
        cell = Span(inner[-1], cell.end) if is_below else Span(cell.start, inner[0])
    middle, edge = cell.inside, (cell.end if is_below else cell.start).point
    if cell.is_point or not isinstance(middle, fmpq) or not edge.is_finite or random.random() < 0.4:
        return middle
    bits = random.choice(_HAIR_BITS)
    near = rounded(edge.value, 2 * bits + middle.height_bits()) or NOUGHT
    hair = (middle - near) / 2**bits
    return simplest_between(*sorted((near + hair, near + 2 * hair)))
