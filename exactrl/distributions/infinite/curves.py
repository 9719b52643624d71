"""A CDF in Arb's ball arithmetic: its Taylor series, and brackets around its quantiles."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from flint import arb, arb_poly, arb_series, ctx, fmpq

from exactrl.distributions.infinite.bells import Bells
from exactrl.distributions.infinite.knots import End, Knots
from exactrl.distributions.infinite.polynomials import value_at
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail, Profile
from exactrl.distributions.infinite.terms import Terms, each_copy, of_kind, scalars_of
from exactrl.numbers import NOUGHT, Scalar, ball, require_constants
from exactrl.numbers.algebra.forms import tree_of
from exactrl.size_limits import require_within

# Gives the first n Taylor coefficients at a point, or at every point of a ball.
Expansion = Callable[[arb, int], arb_poly]

_LONGEST_SERIES = 10_000


def to_ball(x: Scalar) -> arb:
    return arb(x) if isinstance(x, fmpq) else ball(tree_of(x), ctx.prec)


def bits_for(width: fmpq, *measures: Terms) -> int:
    """Return a precision with room for the width, and for the range of lengths in the measures."""
    lengths = [width]
    for terms in measures:
        require_constants(scalars_of(terms))
        for shape, (shifts, _) in terms:
            scales = shape.parameters if isinstance(shape, Profile) else ()
            for x in (*scales, abs(shifts[0]) + abs(shifts[-1]) + 1):
                lengths.append(to_ball(x).abs_upper().fmpq())
    sizes = [x.p.bit_length() - x.q.bit_length() for x in lengths]
    return int(64 + 2 * (max(*sizes, 0) - min(*sizes, 0)))


def on_grid(value: arb, width: fmpq) -> tuple[fmpq, fmpq] | None:
    """Round a ball around a number >= 0 outwards to short decimals, unless it is vast.

    That also keeps an end such as exp(-10^9) from being written out as a fraction.
    """
    unit = fmpq(1, 10 ** len(str((8 / width).floor())))
    steps = value / unit
    if not steps.rad() < 2**ctx.prec:
        return None
    low, high = steps.lower().floor().fmpq(), steps.upper().ceil().fmpq()
    return max(low, NOUGHT) * unit, high * unit


@contextmanager
def precision(bits: int) -> Iterator[None]:
    cap, ctx.cap = ctx.cap, _LONGEST_SERIES  # FLINT cuts every series at this global length.
    try:
        with ctx.workprec(bits):
            yield
    finally:
        ctx.cap = cap


class Curve:
    """The CDF of a signed measure with constant parameters. Make and use it at one precision."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.knots = terms, Knots(terms)
        self._bells = [
            Bells(to_ball(shape.unit), *([*map(to_ball, column.values())] for column in copies))
            for shape, copies in of_kind(terms, Gaussian)
        ]
        self._tails = [
            (shift + shape.scale, [*map(to_ball, (shape.index, shape.scale, shift, weight))])
            for shape, shift, weight in each_copy(terms, PowerTail)
        ]
        self._ladders = list(each_copy(terms, Ladder))

    @cached_property
    def unit(self) -> fmpq:
        """A length over which something happens."""
        lengths = [
            shape.unit if isinstance(shape, Gaussian) else shape.parameters[-1]
            for shape, _ in of_kind(self.terms, Profile)
        ]
        return max((to_ball(x).abs_upper().fmpq() for x in lengths), default=fmpq(1))

    @cached_property
    def span(self) -> tuple[Scalar, Scalar]:
        """The least and the greatest of the knots and shifts."""
        points = [copies.atoms[i] for _, copies in self.terms for i in (0, -1)]
        points += self.knots.places[:1] + self.knots.places[-1:]
        return min(points), max(points)

    def formula(self, above: Scalar) -> Expansion:
        """Return the analytic function that the CDF is from this point up to the next knot."""
        knot, smooth = self.knots.governing(above), self._unbounded_part(above)
        origin, spline = to_ball(knot.at), arb_poly([to_ball(c) for c in knot.cdf])

        def expansion(z: arb, count: int) -> arb_poly:
            return spline(arb_poly([z - origin, 1])).truncate(count) + smooth(z, count)

        return expansion

    def _unbounded_part(self, above: Scalar) -> Expansion:
        constant, powers = arb(0), []
        for shape, shift, weight in self._ladders:
            beyond = to_ball(shape.ratio) ** to_ball(shape.passed(above - shift))
            constant += to_ball(weight) * (1 - beyond if shape.reaches(1) else beyond)
        for start, (index, scale, pole, mass) in self._tails:
            if start <= above:
                constant += mass
            if (start <= above) == (scale > 0):
                powers.append((-index, 1 / scale, pole, -mass if scale > 0 else mass))

        def expansion(z: arb, count: int) -> arb_poly:
            result = arb_poly([constant])
            for exponent, slope, pole, mass in powers:
                y = (z - pole) * slope
                if not y > 0:
                    return arb_poly([arb.nan()] * count)
                result += arb_poly((arb_series([y, slope], prec=count) ** exponent * mass).coeffs())
            for bells in self._bells:
                result += bells.expansion(z, count)
            return result

        return expansion

    def levels(self, z: Scalar) -> list[tuple[Scalar, arb]]:
        """Return F(z-) and F(z), each as the exact share of the ramps and a ball for the rest."""
        knot = self.knots.governing(z)
        exact = value_at(knot.cdf, z - knot.at)
        rest = before = self._unbounded_part(z)(to_ball(z), 1)[0]
        for shape, shift, weight in self._ladders:
            if (rung := shape.rung_at(z - shift)) is not None:
                ratio = to_ball(shape.ratio)
                before -= to_ball(weight) * (1 - ratio) * ratio ** to_ball(rung)
        return [(exact - knot.atom if z == knot.at else exact, before), (exact, rest)]

    def excess(self, z: Scalar, level: Scalar) -> list[arb]:
        """Return F(z-) - level and F(z) - level. A tie among ramps alone is an exact zero."""
        return [to_ball(exact - level) + rest for exact, rest in self.levels(z)]

    def bracket(self, level: Scalar, low: End, high: End) -> tuple[Scalar, Scalar]:
        """Narrow the ends of an interval, keeping F(low-) <= level <= F(high).

        Where F is flat at the level, the ends may cross.
        """

        def is_floor(z: End) -> bool:
            return z is not None and self.excess(z, level)[0] <= 0

        def is_ceiling(z: End) -> bool:
            return z is not None and self.excess(z, level)[1] >= 0

        search = self.knots.search
        below = (high, high) if is_floor(high) else search(lambda z: not is_floor(z), low, high)
        above = (low, low) if is_ceiling(low) else search(is_ceiling, low, high)
        floor, ceiling = below[0], above[1]
        if floor is not None and ceiling is not None and floor >= ceiling:
            return floor, ceiling
        if self.knots.between(floor, ceiling) is None:
            return self.solved(level, floor, ceiling)
        # Rounding cannot tell the level from that of a knot.
        return self.solved(level, *below)[0], self.solved(level, *above)[1]

    def solved(self, level: Scalar, low: End, high: End) -> tuple[Scalar, Scalar]:
        """Narrow a bracket with no knot inside, by Newton's method. Only signs move its ends."""
        low, high = self._finite(level, low, high)
        formula, target = self.formula(low), to_ball(level)
        left, right = to_ball(low).upper(), to_ball(high).lower()
        tolerance = (right - left) * arb(2) ** -(ctx.prec // 2)
        z, step = ((left + right) / 2).mid(), right - left

        def probed(z: arb) -> arb_poly:
            nonlocal low, high, left, right
            gap = formula(z, 2) - target
            if left < z < right and gap[0] < 0:
                low, left = z.fmpq(), z
            elif left < z < right and gap[0] > 0:
                high, right = z.fmpq(), z
            return gap

        for _ in range(2 * ctx.prec):
            gap = probed(z)
            if gap[0].contains(0) or not abs(step) > tolerance:
                break
            newton = (gap[0].mid() / gap[1].mid()).mid()
            if not (2 * abs(newton) < abs(step) and left < z - newton < right):
                newton = z - (left + right) / 2
            z, step = (z - newton).mid(), newton
        while tolerance > 0 and right - left > 8 * tolerance:
            probed((z - 2 * tolerance).mid())
            probed((z + 2 * tolerance).mid())
            tolerance *= 16
        return low, high

    def _finite(self, level: Scalar, low: End, high: End) -> tuple[Scalar, Scalar]:
        """Replace each infinite end of a bracket, by stepping ever further out."""
        least, greatest = self.span
        if low is None:
            low = least if high is None else min(high, least)
            while not self.excess(low := 2 * low - least - self.unit, level)[0] <= 0:
                require_reachable(least - low)
        if high is None:
            high = max(low, greatest)
            while not self.excess(high := 2 * high - greatest + self.unit, level)[1] >= 0:
                require_reachable(high - greatest)
        return low, high


def require_reachable(x: Scalar) -> None:
    """Refuse to go on doubling or halving, once the digits written on the way are too many."""
    doublings = abs(abs(to_ball(x)).log_base(2)).upper().ceil().fmpq().p
    require_within("digits", int(doublings) ** 2 // 3, "following a tail")
