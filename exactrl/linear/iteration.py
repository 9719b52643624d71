"""Applying x -> b + s A x many times in rational numbers."""

from collections.abc import Mapping, Sequence
from functools import reduce

from flint import fmpq, fmpz, fmpz_mat

from exactrl.numbers import ONE, Scalar
from exactrl.numbers.deferred import Deferred, in_lowest_terms
from exactrl.size_limits import require_within

# Squaring multiplies long integers by long ones, which costs about this many short products.
_COST_OF_SQUARING = 20


def iterate_rational(
    rows: Sequence[Mapping[int, fmpq]], scale: fmpq, constants: Sequence[fmpq], times: int
) -> Sequence[Scalar]:
    """Return the iterate from zero. One more coordinate carries the denominator, so no gcd runs."""
    size = len(rows)
    affine = [
        {**{j: scale * x for j, x in row.items()}, size: b}
        for row, b in zip(rows, constants, strict=True)
    ]
    affine.append({size: ONE})
    common = reduce(fmpz.lcm, {x.q for row in affine for x in row.values()})
    require_within("digits", (common - 1).bit_length() * times * 3 // 10, "this horizon")
    integral = [[(j, (x * common).p) for j, x in row.items() if x] for row in affine]
    if _COST_OF_SQUARING * size**3 < times * sum(map(len, integral)):
        matrix = fmpz_mat(size + 1, size + 1)
        for i, terms in enumerate(integral):
            for j, x in terms:
                matrix[i, j] = x
        vector = (matrix**times).transpose().tolist()[size]
    else:
        zero = fmpz(0)
        vector = [zero] * size + [fmpz(1)]
        for _ in range(times):
            vector = [sum([x * vector[j] for j, x in terms], zero) for terms in integral]
    return Deferred(in_lowest_terms(vector[:size], vector[size]))
