"""Exact quantiles: a search among the thresholds that close."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count

from flint import fmpq

from exactrl.numbers import NOUGHT, ONE, Enclosure, Scalar, simplest_between
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.cdfs import Cdfs
from exactrl.returns.enclosures.narrowing import ANY_NUMBER
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.enclosures.rounding import power_of_two_above, rounded_out
from exactrl.returns.exact.moments import moment, moment_about
from exactrl.returns.exact.support import highest, lowest, number
from exactrl.returns.exact.thresholds import Open, Thresholds, atom_mass, lattice_base
from exactrl.returns.process import Process

# Atoms and gaps are found in the early splits, so those may visit more pairs for their effort.
_EARLY_SPLITS, _EARLY_PAIRS, _MOST_SPLITS = 16, 4, 256
_PATIENCE = 3
_FIRST_SHARE, _COARSE_SHARE = 200, 2
# A fraction is proposed when it is this many times simpler than chance would make it.
_SURPRISE = 256


def exact_quantile(process: Process, node: int, level: Scalar, effort: int) -> Scalar:
    """Return the least z with P(G <= z) >= level, for a level below 1, or raise `Open`.

    Unless it is found at once, coarse bounds on the CDF say where to look.
    """
    with suppress(Open):
        return _search(process, node, level, effort // _FIRST_SHARE, ANY_NUMBER)
    if (bracket := _coarse_bracket(process, node, effort // _COARSE_SHARE or 1)) is None:
        return _search(process, node, level, effort, ANY_NUMBER)
    low, high = bracket.quantile(level)
    span = ONE if isinstance(low, float) or isinstance(high, float) else high - low or ONE
    near = rounded_out(low, high, step := power_of_two_above(span)).simplified(2 * step)
    # A heavy atom is confirmed by its exact mass and bounds beside it, whether or not they close.
    if (z := _likeliest_atom(process, node, near, effort // _FIRST_SHARE)) is not None:
        with suppress(Open):
            mass = atom_mass(process, node, z, effort)
            before, through = bracket.up.mass_up_to(z, strictly=True), bracket.cdf(z)[1]
            if through - mass < level <= before + mass:
                return z
    return _search(process, node, level, effort, near)


def _coarse_bracket(process: Process, node: int, atoms: int) -> Bracket | None:
    with suppress(TooFine):
        cdfs = Cdfs.first(process, process.reached(process.successors(node)), atoms)
        with suppress(TooFine):
            while True:
                cdfs = cdfs.finer()
        return cdfs.bracket(node)
    return None


def _likeliest_atom(process: Process, node: int, near: Enclosure, tries: int) -> Scalar | None:
    """Return the return of the likeliest path that ends within the bounds, if one is soon found."""
    order = count()
    paths: list[tuple[Scalar, int, int, Scalar, Scalar]] = [(-ONE, next(order), node, NOUGHT, ONE)]
    while paths and (tries := tries - 1) > 0:
        chance, _, x, earned, discount = heappop(paths)
        low, high = (
            end if isinstance(end, float) else earned + discount * end
            for end in (lowest(process, x), highest(process, x))
        )
        if is_below(high, near.low) or is_below(near.high, low):
            continue
        if not is_below(low, high):
            return number(low)
        for p, y, r in process.steps[x]:
            path = chance * p, next(order), y, earned + discount * r, discount * process.gamma
            heappush(paths, path)
    return None


def _search(process: Process, node: int, level: Scalar, effort: int, near: Enclosure) -> Scalar:
    *_, (quantile, _) = probed_intervals(process, node, level, effort, near)
    return quantile


def probed_intervals(
    process: Process, node: int, level: Scalar, effort: int, near: Enclosure
) -> Iterator[tuple[Scalar, Scalar]]:
    """Yield ever narrower bounds on the quantile, until they meet or `Open` is raised.

    Each probe gives an exact CDF, and moves one end of an interval to the next point of the
    support. That finds a quantile at an atom or a gap. Any other is proposed as a simple fraction.
    """
    low, high, ends = _first_interval(process, node, level)
    low = near.low if isinstance(near.low, fmpq) and near.low > low else low
    high = near.high if isinstance(near.high, fmpq) and near.high < high else high
    # A point of the support that outlasts a few splits may be an atom with no gap beside it.
    points = [(end, 0) for end in ends]
    probed: list[Scalar] = []
    splits = pairs = 0
    while low < high:
        yield low, high
        options = [*(z for z, due in points if due <= splits), *_simple_fraction(low, high)]
        z = next((z for z in options if low <= z <= high and z not in probed), None)
        if z is None:
            splits += 1
            z = _round_point(process.gamma, low, high)
        allowed = effort * _EARLY_PAIRS if splits <= _EARLY_SPLITS else effort // _EARLY_PAIRS
        if splits > _MOST_SPLITS or pairs > allowed:
            raise Open
        probed.append(z)
        chain = Thresholds(process, node, z, effort)
        pairs += len(chain)
        reached = chain.cdf()
        if reached < level:
            low = z + chain.gap_above()
            points.append((low, splits + _PATIENCE))
        elif (before := reached - chain.mass()) < level:
            low = high = z
        else:
            high = z - chain.gap_below()
            points.append((high, splits + _PATIENCE))
            if before == level:
                low = high
    yield low, high


def _first_interval(
    process: Process, node: int, level: Scalar
) -> tuple[Scalar, Scalar, list[Scalar]]:
    """Return bounds on the quantile, and the ends of the support, which may be atoms."""
    low, high = lowest(process, node), highest(process, node)
    ends = [end for end in (low, high) if not isinstance(end, float)]
    if not isinstance(low, float) and not isinstance(high, float):
        return low, high, ends
    # By Chebyshev's inequality, less than min(level, 1 - level) of the mass is so far out.
    mean = moment(process, node, 1)
    square = moment_about(process, node, mean, 2) / min(level, 1 - level)
    reach = fmpq(2) ** (floor(square).bit_length() // 2 + 1)
    return (
        floor(mean) - reach if isinstance(low, float) else low,
        floor(mean) + 1 + reach if isinstance(high, float) else high,
        ends,
    )


def _simple_fraction(low: Scalar, high: Scalar) -> Iterator[fmpq]:
    if isinstance(low, fmpq) and isinstance(high, fmpq):
        z = simplest_between(low, high)
        if z.q**2 * (high - low) * _SURPRISE < 1:
            yield z


def _round_point(gamma: Scalar, low: Scalar, high: Scalar) -> fmpq:
    """Return a point near the middle with few digits in base 1/gamma, as those close soonest."""
    base = max(lattice_base(gamma) or 2, 2)
    quarter = (high - low) / 4
    scale, least = ONE, floor(1 / (2 * quarter)) + 1
    while scale < least:
        scale *= base
    return floor((low + high) / 2 * scale + fmpq(1, 2)) / scale
