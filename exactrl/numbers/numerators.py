"""Integer arithmetic for columns, in forms that suit both short and very long numbers."""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from exactrl.numbers.deferred import SHORT_BITS

INT64 = 2**63
# Unrelated denominators multiply, so past this many bits in all, fractions are kept apart.
_MOST_SHARED_BITS = 2**27
# The multiple of so few and so short is short too.
_FEW, _WORD = 4, 64


def packed(numerators: list[int], bound: int) -> NDArray[Any]:
    return np.array(numerators, np.int64 if bound < INT64 else object)


def gcd(first: int, others: Iterable[int]) -> int:
    if first.bit_length() <= SHORT_BITS:
        return math.gcd(first, *others)
    return int(reduce(fmpz.gcd, others, fmpz(first)))  # Python's takes quadratic time.


def shared_denominator(denominators: Collection[int], count: int) -> int | None:
    """Return the least common multiple, or None if `count` numerators would grow too long."""
    if len(denominators) <= _FEW and max(denominators, default=1).bit_length() <= _WORD:
        return math.lcm(*denominators)
    shared, longest = 1, 0
    for denominator in denominators:
        shared *= denominator // gcd(denominator, [shared])
        longest = max(longest, denominator.bit_length())
        if (shared.bit_length() - 2 * longest) * count > _MOST_SHARED_BITS:
            return None
    return shared


def long_dot(a: NDArray[Any], a_bound: int, b: NDArray[Any], b_bound: int) -> int:
    """Return the dot product of two int64 arrays, which itself may not fit in int64."""
    width = (62 - len(a).bit_length()) // 2
    limbs = list(_limbs(b, b_bound, width))
    return sum(int(x @ y) << (i + j) for i, x in _limbs(a, a_bound, width) for j, y in limbs)


def _limbs(numerators: NDArray[Any], bound: int, width: int) -> Iterator[tuple[int, NDArray[Any]]]:
    """Split into digits of `width` bits, so that dot products of digits fit in int64."""
    top = max(bound.bit_length() - 1, 0) // width * width
    for shift in range(0, top, width):
        yield shift, (numerators >> shift) & ((1 << width) - 1)
    yield top, numerators >> top if top else numerators
