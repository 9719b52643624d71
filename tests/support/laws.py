"""Laws as {atom: probability} in fractions, straight from the definitions."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate, pairwise


def collected(pairs):
    law = defaultdict(Fraction)
    for atom, mass in pairs:
        law[atom] += mass
    return {atom: mass for atom, mass in law.items() if mass}


def image(law, function):
    return collected((function(x), p) for x, p in law.items())


def blend(parts):
    return collected((x, weight * p) for weight, law in parts for x, p in law.items())


def expectation(law, function=lambda x: x):
    return sum(p * function(x) for x, p in law.items())


def _staircase(law):
    atoms = sorted(law)
    return atoms, list(accumulate(law[x] for x in atoms))


def cdf_of(law):
    atoms, levels = _staircase(law)
    return lambda z: levels[bisect_right(atoms, z) - 1] if z >= atoms[0] else Fraction(0)


def quantile_of(law):
    atoms, levels = _staircase(law)
    return lambda u: atoms[bisect_left(levels, u)]


def quantile_pairs(first, second):
    """Return the joint law of the two quantiles, read in the middle of each flat stretch."""
    levels = sorted({0, *_staircase(first)[1], *_staircase(second)[1]})
    f, g = quantile_of(first), quantile_of(second)
    return collected(((f((u + v) / 2), g((u + v) / 2)), v - u) for u, v in pairwise(levels))


def quantile_gaps(first, second):
    """Return the mass of the levels at which the quantiles differ by each amount."""
    return image(quantile_pairs(first, second), lambda pair: pair[0] - pair[1])


def cdf_gaps(first, second):
    """Return the length of line on which the CDFs differ by each amount."""
    f, g = cdf_of(first), cdf_of(second)
    stretches = pairwise(sorted({*first, *second}))
    return collected((f((a + b) / 2) - g((a + b) / 2), b - a) for a, b in stretches)


def squared_mmd(first, second, kernel, number=lambda p: p):
    def expected(a, b):
        return sum(number(p * q) * kernel(x, y) for x, p in a.items() for y, q in b.items())

    return expected(first, first) + expected(second, second) - 2 * expected(first, second)
