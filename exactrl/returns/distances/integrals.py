"""Bounds on the p-norm of the gap between two CDFs or quantile functions, from their brackets."""

from collections.abc import Callable

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.metrics import LongestMove, ProbabilityMetric, Transport, WidestCdfGap
from exactrl.numbers import NOUGHT, Column, Enclosure, Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.brackets import Bracket, power_bounds, rational

# Where each step of a function starts, and its value there. The last start ends the domain.
Steps = tuple[Column, Column]

_ZERO = Column.of([NOUGHT])
_EXPONENT_BITS = 40


def distance_bounds(
    metric: ProbabilityMetric, first: Bracket, second: Bracket, p: Scalar
) -> Enclosure:
    """Bound w_p or l_p, where w_oo needs laws that were not clipped."""
    bounds = _wasserstein_bounds if isinstance(metric, Transport | LongestMove) else _lp_bounds
    return bounds(first, second, None if isinstance(metric, LongestMove | WidestCdfGap) else p)


def _wasserstein_bounds(first: Bracket, second: Bracket, p: Scalar | None) -> Enclosure:
    def quantiles(law: Masses) -> Steps:
        starts = Column.joined([_ZERO, law.weights.running_mass])
        return starts, law.atoms.take(np.append(np.arange(len(law.atoms)), -1))

    low, high = _norm_bounds(first, second, quantiles, p)
    if p is None:
        return Enclosure(low, high)
    error = first.clipping_error(p) + second.clipping_error(p)
    if error and low:
        # Clipping changes the gap only on its own small mass, so w_p^p moves by at most t^p.
        top = max(side.above.atoms[-1] for side in (first, second))
        bottom = min(side.below.atoms[0] for side in (first, second))
        mass = sum((*first.clipped, *second.clipped), NOUGHT)
        t = error + power_bounds(mass, 1 / p)[1] * rational(top - bottom)
        error = min(error, low * power_bounds(t / low, p)[1])
    return Enclosure(low - error, high + error)


def _lp_bounds(first: Bracket, second: Bracket, p: Scalar | None) -> Enclosure:
    left = Column.of([min(first.below.atoms[0], second.below.atoms[0])])

    def cdf(law: Masses) -> Steps:
        return Column.joined([left, law.atoms]), Column.joined([_ZERO, law.weights.running_mass])

    low, high = _norm_bounds(first, second, cdf, p)
    if p is None:
        error = max(first.clipped) + max(second.clipped)
    else:
        error = first.cdf_error(p) + second.cdf_error(p)
    return Enclosure(low - error, high + error)


def _norm_bounds(
    first: Bracket, second: Bracket, as_steps: Callable[[Masses], Steps], p: Scalar | None
) -> tuple[fmpq, fmpq]:
    """At each point, the gap lies between those of the two crossed pairs of laws."""
    functions = [as_steps(law) for law in (first.below, second.above, first.above, second.below)]
    starts = Column.joined([starts for starts, _ in functions])
    order = starts.order()
    lengths = starts.take(order).steps()
    [kept] = lengths.nonzero().nonzero()
    if not len(kept):
        return NOUGHT, NOUGHT
    owners = np.arange(4, dtype=np.int8).repeat([len(starts) for starts, _ in functions])[order]
    a, b, c, d = (
        values.take((owners == i).cumsum()[kept] - 1) for i, (_, values) in enumerate(functions)
    )
    gaps = Column.joined([a - b, c - d])
    one, other = np.split(gaps.numerators, 2)
    near = np.minimum(abs(one), abs(other)) * ((one > 0) == (other > 0))
    far = np.maximum(abs(one), abs(other))
    low, high = (_norm(x, lengths.take(kept), p, up) for x, up in ((near, False), (far, True)))
    return low / gaps.denominator, high / gaps.denominator


def _norm(sizes: Array, lengths: Column, p: Scalar | None, upward: bool) -> fmpq:
    """Bound (sum of length * size^p)^(1/p) in floats, using only correctly rounded operations."""
    if p is None or not sizes.any():
        return fmpq(int(sizes.max()))
    top, longest = int(sizes.max()), int(lengths.numerators.max())
    # On [0, 1] a lower exponent gives a higher power.
    exponent = floor(p * 2**_EXPONENT_BITS) if upward else -floor(-p * 2**_EXPONENT_BITS)
    whole, fraction = divmod(exponent, 2**_EXPONENT_BITS)
    base = root = (sizes / top).astype(float)
    terms = (lengths.numerators / longest).astype(float)
    with np.errstate(under="ignore"):
        for bit in f"{fraction:0{_EXPONENT_BITS}b}".rstrip("0"):
            root = np.sqrt(root)
            terms = terms * root if bit == "1" else terms
        for bit in reversed(f"{whole:b}"):
            terms = terms * base if bit == "1" else terms
            base = base * base
    # Each rounding is within 2^-53 of its result, or within 2^-1074 where that underflows.
    roundings = len(sizes) + 8 * whole + 8 * _EXPONENT_BITS
    found = fmpq(*float(terms.sum()).as_integer_ratio())
    error = found * roundings / 2**52 + fmpq(len(sizes) * roundings, 2**1000)
    if roundings > 2**50:
        found, error = NOUGHT, fmpq(len(sizes))
    bound = found + error if upward else max(found - error, NOUGHT)
    return top * power_bounds(bound * longest / lengths.denominator, 1 / p)[upward]
