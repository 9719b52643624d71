"""Bounds on an integral or a supremum, by splitting the cells that are known least well."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count
from typing import Protocol

from flint import acb, acb_poly, arb, arb_poly, ctx, fmpq

from exactrl.distributions.infinite.curves import on_grid
from exactrl.errors import LimitExceeded
from exactrl.numbers import Enclosure, WidthNotReached, show
from exactrl.size_limits import require_within

UNKNOWN = arb.pos_inf()
_STEPS_PER_CELL = 10


class Cell(Protocol):
    """A part of the domain, with bounds on the integral or the supremum over it."""

    low: arb
    high: arb

    def parts(self) -> Iterable[Cell]:
        """Split the cell, or give it back if the precision is too low for that to help."""


def degree_for(width: fmpq) -> int:
    """Return how many Taylor coefficients to use."""
    return 6 + max(int(width.q.bit_length() - width.p.bit_length()), 0) // 4


def size_of(f: arb_poly) -> arb:
    """Return a bound on |f| over [-1, 1]."""
    return sum((c.abs_upper() for c in f.coeffs()), arb(0)).upper()


def raised(x: arb, p: arb) -> arb:
    """Return x^p for p > 0, where a negative x counts as zero."""
    if not x.is_finite():
        return UNKNOWN
    if x > 0:
        return x**p
    return arb(0) if x <= 0 else (x.upper() ** p).union(arb(0))


def bounds_of(f: arb_poly, error: arb, half: arb, p: arb | None) -> tuple[arb, arb]:
    """Bound a function that is within `error` of f on [-1, 1].

    The bounds are on `half` times the integral of its p-th absolute power, or on its supremum.
    """
    error += sum((c.rad() for c in f.coeffs()), arb(0))
    if not error.is_finite():
        return arb(0), UNKNOWN
    f = arb_poly([c.mid() for c in f.coeffs()])
    error, size = error.upper(), size_of(f)
    if p is None:
        attained = reduce(arb.max, (abs(f(arb(s))) for s in (-1, 0, 1)))
        return (attained - error).lower(), (size + error).upper()
    top = (size + error).upper()
    if error * 4 >= size:
        return arb(0), (2 * half * raised(top, p)).upper()
    slack = 2 * p * error * top ** (p - 1)
    value = half * (_absolute_integral(f, p, slack) + arb(0, slack.upper()))
    return value.lower(), value.upper()


def _absolute_integral(f: arb_poly, p: arb, slack: arb) -> arb:
    size = size_of(f)
    whole = p.unique_fmpz() if p.is_integer() else None
    if whole is not None and whole <= 16 and (whole % 2 == 0 or 2 * abs(f[0]) > size):
        area = (f ** int(whole)).integral()
        return abs(area(arb(1)) - area(arb(-1)))
    complex_f = acb_poly(f)

    def integrand(s: acb, analytic: bool) -> acb:
        value = complex_f(s)
        if value.real.contains(0):
            return acb(arb.nan() if analytic else arb(0, (value.abs_upper() ** p).upper()))
        return (value if value.real > 0 else -value) ** p

    tolerance = (slack + size**p * arb(2) ** -(ctx.prec // 2)).upper() / 4
    return acb.integral(integrand, -1, 1, abs_tol=tolerance, rel_tol=tolerance / size**p).real


def enclosed(
    cells: Iterable[Cell], finish: Callable[[arb], arb], width: fmpq, *, is_supremum: bool
) -> Enclosure:
    """Return bounds on an increasing function of the sum, or of the largest, of the cells."""
    heap: list[tuple[arb, int, Cell]] = []
    numbers = count()

    def keep(parts: Iterable[Cell]) -> None:
        for cell in parts:
            if not (cell.low.is_finite() and cell.high.is_finite()):
                cell.low, cell.high = arb(0), UNKNOWN
            doubt = cell.high if is_supremum else (cell.high - cell.low).mid()
            heapq.heappush(heap, (-doubt, next(numbers), cell))

    def give_up(reason: object) -> WidthNotReached:
        return WidthNotReached(f"at a width of {show(width)}, {reason}", best)

    combine = arb.max if is_supremum else arb.__add__
    best = Enclosure(fmpq(0), math.inf)
    try:
        keep(cells)
    except LimitExceeded as error:
        raise give_up(error) from None
    while True:
        low = reduce(combine, (cell.low for _, _, cell in heap)).lower()
        high = reduce(combine, (cell.high for _, _, cell in heap)).upper()
        least, most = (finish(x if x > 0 else arb(0)) for x in (low, high))
        if high.is_finite() and (ends := on_grid(least.union(most), width)):
            best = Enclosure(*ends)
            if ends[1] - ends[0] < width:
                return best
        worst = heap[0][2]
        try:
            require_few(len(heap))
            for _ in range(1 + len(heap) // 16):
                keep(heapq.heappop(heap)[2].parts())
        except LimitExceeded as error:
            raise give_up(error) from None
        if heap[0][2] is worst:
            raise give_up("a CDF is too flat to place its quantiles that closely")


def enclosed_value(value: Callable[[], arb], width: fmpq) -> Enclosure:
    """Return bounds on a number >= 0, whose ball shrinks as the precision grows."""
    bits = 64 + width.height_bits()
    while True:
        with ctx.workprec(bits):
            if (ends := on_grid(value(), width)) and ends[1] - ends[0] < width:
                return Enclosure(*ends)
        bits *= 2
        require_within("digits", bits // 4, "an enclosure")


def require_few(cells: int) -> None:
    require_within("steps", cells * _STEPS_PER_CELL, "an enclosure")
