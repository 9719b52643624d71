"""The gaps between two finite laws, each with the length over which it lasts.

For a few rational atoms, each call to NumPy would cost more than all the sums. There a gap is
read off as a step function, from a dict of its jumps.
"""

from itertools import accumulate
from math import lcm
from operator import sub

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Masses
from exactrl.numbers import Column

_FEW_ATOMS = 60


def cdf_gaps(first: Masses, second: Masses) -> tuple[Column, Column]:
    """Return F - F' between each atom and the next, and the width of that stretch."""
    if not _are_few(first, second):
        return masses.cdf_gaps(first, second)
    return _steps(*_cdf_jumps(first, second))


def mass_gaps(first: Masses, second: Masses) -> Column:
    """Return the difference in mass at each atom."""
    if _are_few(first, second):
        jumps, _, whole = _cdf_jumps(first, second)
        return Column.of_list(list(jumps.values()), whole)
    return masses.distinct(masses.difference(first, second)).weights


def quantile_gaps(first: Masses, second: Masses) -> tuple[Column, Column]:
    """Return how far the quantile coupling moves each piece of mass, and the mass of that piece."""
    if not _are_few(first, second):
        x, y, moved = masses.quantile_coupling(first, second)
        return x - y, moved
    unit, whole = _denominators(first, second)
    jumps = {whole: 0}
    for (atoms, weights), side in ((first, unit), (second, -unit)):
        across, up, level, last = side // atoms.denominator, whole // weights.denominator, 0, 0
        for x, p in zip(atoms.listed(), weights.listed(), strict=True):
            jumps[level] = jumps.get(level, 0) + (x - last) * across
            level, last = level + p * up, x
    return _steps(jumps, whole, unit)


def _are_few(first: Masses, second: Masses) -> bool:
    (x, p), (y, q) = first, second
    is_rational = x.is_rational and p.is_rational and y.is_rational and q.is_rational
    return is_rational and x.size + y.size <= _FEW_ATOMS


def _denominators(first: Masses, second: Masses) -> tuple[int, int]:
    (x, p), (y, q) = first, second
    return lcm(x.denominator, y.denominator), lcm(p.denominator, q.denominator)


def _cdf_jumps(first: Masses, second: Masses) -> tuple[dict[int, int], int, int]:
    unit, whole = _denominators(first, second)
    jumps: dict[int, int] = {}
    for (atoms, weights), side in ((first, whole), (second, -whole)):
        across, up = unit // atoms.denominator, side // weights.denominator
        for x, p in zip(atoms.listed(), weights.listed(), strict=True):
            jumps[x * across] = jumps.get(x * across, 0) + p * up
    return jumps, unit, whole


def _steps(jumps: dict[int, int], below_places: int, below_jumps: int) -> tuple[Column, Column]:
    """Return the height and the length of each step, from the first jump to the last."""
    places = sorted(jumps)
    heights = list(accumulate(map(jumps.__getitem__, places[:-1])))
    lengths = list(map(sub, places[1:], places))
    return Column.of_list(heights, below_jumps), Column.of_list(lengths, below_places)
