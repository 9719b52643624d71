"""Bounds on the p-norm of the gap between two CDFs or quantile functions, from their brackets."""

from functools import reduce

import numpy as np
from flint import fmpq

from exactrl.metrics import LongestMove, ProbabilityMetric, Transport, WidestCdfGap
from exactrl.numbers import NOUGHT, ONE, Enclosure, Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.polylines import WHOLE, Polyline, segments
from exactrl.returns.enclosures.rounding import (
    ceiling,
    exact,
    float_below,
    images_above,
    on_grain,
    power_bounds,
    power_of_two_above,
)

# The corners of a rising, piecewise linear function: their arguments and their values.
Corners = tuple[Array, Array]

_EXPONENT_BITS = 40
_MOST_CUTS = 2**18
# Interpolating, and then subtracting, is off by less than this share of the corners' sizes.
_ROUNDING = 2.0**-49


def distance_bounds(
    metric: ProbabilityMetric, first: Bracket, second: Bracket, p: Scalar
) -> Enclosure:
    """Bound w_p or l_p, where w_oo needs laws that were not clipped."""
    bounds = _wasserstein_bounds if isinstance(metric, Transport | LongestMove) else _lp_bounds
    return bounds(first, second, None if isinstance(metric, LongestMove | WidestCdfGap) else p)


def _wasserstein_bounds(first: Bracket, second: Bracket, p: Scalar | None) -> Enclosure:
    cdfs, unit = _cdfs(first, second)
    low, high = (unit * x for x in _norm_bounds([(u, z) for z, u in cdfs], p))
    if p is None:
        return Enclosure(low, high)
    error = first.clipping_error(p) + second.clipping_error(p)
    if error and low:
        # Clipping changes the gap only on its own small mass, so w_p^p moves by at most t^p.
        span = unit * (exact(max(z[-1] for z, _ in cdfs)) - exact(min(z[0] for z, _ in cdfs)))
        mass = sum((*first.clipped, *second.clipped), NOUGHT)
        t = error + power_bounds(mass, 1 / p)[1] * span
        error = min(error, low * power_bounds(t / low, p)[1])
    return Enclosure(low - error, high + error)


def _lp_bounds(first: Bracket, second: Bracket, p: Scalar | None) -> Enclosure:
    cdfs, unit = _cdfs(first, second)
    # The law that lies above has the lower CDF.
    low, high = _norm_bounds(cdfs[::-1], p)
    if p is None:
        error = max(first.clipped) + max(second.clipped)
        return Enclosure(low - error, high + error)
    error, (least, most) = first.cdf_error(p) + second.cdf_error(p), power_bounds(unit, 1 / p)
    return Enclosure(low * least - error, high * most + error)


def _cdfs(first: Bracket, second: Bracket) -> tuple[list[Corners], fmpq]:
    """Return the CDFs of the laws below and above each clipped law, on one axis, and its unit."""
    origin = first.up.origin
    # Each line, with the end of its span. A line for -Z has its origin at -origin.
    sides = [
        side
        for bracket in (first, second)
        for low, high in [bracket.ends]
        for side in (
            (bracket.down._replace(origin=bracket.down.origin + origin), origin - low),
            (bracket.up._replace(origin=bracket.up.origin - origin), high - origin),
        )
    ]
    reach = max(abs(x) for line, end in sides for x in (line.origin, line.unit, line.place(0), end))
    lattice = _common_lattice(sides, reach)
    unit = lattice or power_of_two_above(reach or ONE)
    cdfs = []
    for is_above, (line, end) in zip((False, True) * 2, sides, strict=True):
        points, last = _moved(line, unit, bool(lattice)), -float_below(-end / unit)
        z = np.append(points, [max(last, points[-1])] * 2)
        u = np.append(line.levels, [line.levels[-1], WHOLE]) / WHOLE
        cdfs.append((z, u) if is_above else (-z[::-1], 1 - u[::-1]))
    return cdfs, unit


def _common_lattice(sides: list[tuple[Polyline, Scalar]], reach: Scalar) -> fmpq | None:
    """Return a step that makes all the corners whole floats. Then shared atoms stay together."""
    numbers = []
    for line, _ in sides:
        scale = WHOLE >> int(abs(line.points).max()).bit_length()
        if not scale or ((wholes := line.points * scale) % 1).any():
            return None
        numbers += [line.origin, line.unit * int(np.gcd.reduce(wholes.astype(np.int64))) / scale]
    rational = [x for x in numbers if isinstance(x, fmpq)]
    step = reduce(fmpq.gcd, rational, NOUGHT)
    return step if len(rational) == len(numbers) and 16 * reach < step * WHOLE else None


def _moved(line: Polyline, unit: fmpq, is_whole: bool) -> Array:
    """Bound the places of the corners from above, in this unit."""
    shift = float_below(line.origin / unit)
    if is_whole:
        # Each product is a whole number below 2^49, and is off by less than half.
        return shift + np.rint(float_below(line.unit / unit) * line.points)
    size = 2 ** int(abs(line.points).max()).bit_length()
    return images_above(line.points / size, shift, float_below(line.unit * size / unit))


def _norm_bounds(functions: list[Corners], p: Scalar | None) -> tuple[fmpq, fmpq]:
    """Bound the norm of f - g, from functions below f, above f, below g and above g.

    Between two corners, the least and the greatest |f - g| are convex, and so are their powers.
    So the value at the middle bounds the mean of the one, and the ends that of the other.
    """
    edges = np.unique(np.concatenate([x for x, _ in functions]))
    if len(edges) == 1:
        return NOUGHT, NOUGHT
    least, most = _gaps(functions, edges)
    if p is None:
        near = np.maximum(least, -most).max().clip(0)
        return exact(float(near)), exact(float(np.maximum(most, -least).max()))
    if len(more := _more_edges(edges, least, most)):
        least, most = _gaps(functions, edges := np.union1d(edges, more))
    near, far = np.maximum(least.mean(0), -most.mean(0)).clip(0), np.maximum(most, -least)
    lengths = np.diff(edges)
    return _norm(near, lengths, p, False), _norm(far.ravel(), np.tile(lengths / 2, 2), p, True)


def _more_edges(edges: Array, least: Array, most: Array) -> Array:
    """Cut pieces across which the gap changes much, until the brackets are the greater error."""
    lengths, size = np.diff(edges), np.maximum(most, -least).mean(0)
    with np.errstate(under="ignore"):
        needs = np.cbrt(lengths * (most[1] - most[0]) ** 2)
        allowed = (lengths * size) @ (most - least).mean(0)
    if not (allowed and needs.any()):
        return edges[:0]
    # With n pieces in all, shared out like this, the error in the square is about sum^3 / n^2.
    count = min(2 * needs.sum() ** 1.5 / np.sqrt(allowed), _MOST_CUTS)
    cuts = (needs * (count / needs.sum())).astype(np.intp)
    pieces = np.arange(len(cuts)).repeat(cuts)
    shares = (np.arange(1, len(pieces) + 1) - (cuts.cumsum() - cuts)[pieces]) / (cuts[pieces] + 1)
    return on_grain(edges[pieces] + shares * lengths[pieces]).clip(edges[0], edges[-1])


def _gaps(functions: list[Corners], edges: Array) -> tuple[Array, Array]:
    """Bound f - g from below and from above, at the left and the right end of each piece."""
    least, error = _gap(functions[0], functions[3], edges)
    most, other_error = _gap(functions[1], functions[2], edges)
    return least - error, most + other_error


def _gap(f: Corners, g: Corners, edges: Array) -> tuple[Array, Array]:
    """Return f - g at the two ends of each piece, as limits from within, and its rounding."""
    values, sizes = [], []
    for x, y in (f, g):
        before, after, share = segments(x, edges[:-1])
        start, rise, width = y[before], y[after] - y[before], x[after] - x[before]
        rest = np.divide(edges[1:] - x[before], width, out=np.zeros(len(width)), where=width > 0)
        values.append(start + rise * np.stack([share, rest]))
        sizes.append(abs(start) + rise)
    return values[0] - values[1], (sizes[0] + sizes[1]) * _ROUNDING


def _norm(sizes: Array, lengths: Array, p: Scalar, upward: bool) -> fmpq:
    """Bound (sum of length * size^p)^(1/p) in floats, using only correctly rounded operations."""
    if not sizes.any():
        return NOUGHT
    top, longest = float(sizes.max()), float(lengths.max())
    # On [0, 1] a lower exponent gives a higher power.
    exponent = (floor if upward else ceiling)(p * 2**_EXPONENT_BITS)
    whole, fraction = divmod(exponent, 2**_EXPONENT_BITS)
    base = root = sizes / top
    terms = lengths / longest
    with np.errstate(under="ignore"):
        for bit in f"{fraction:0{_EXPONENT_BITS}b}".rstrip("0"):
            root = np.sqrt(root)
            terms = terms * root if bit == "1" else terms
        for bit in reversed(f"{whole:b}"):
            terms = terms * base if bit == "1" else terms
            base = base * base
    # Each rounding is within 2^-53 of its result, or within 2^-1074 where that underflows.
    roundings = len(sizes) + 8 * whole + 8 * _EXPONENT_BITS
    found = exact(float(terms.sum()))
    error = found * roundings / 2**52 + fmpq(len(sizes) * roundings, 2**1000)
    if roundings > 2**50:
        found, error = NOUGHT, fmpq(len(sizes))
    bound = found + error if upward else max(found - error, NOUGHT)
    return exact(top) * power_bounds(bound * exact(longest), 1 / p)[upward]
