"""Applying x -> b + s A x to rational numbers, once or many times."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions
from exactrl.linear.rational.integer_rows import IntegerRows, Rows
from exactrl.numbers.deferred import Deferred, in_lowest_terms, reduced

# Squaring multiplies long integers by long ones, which costs about this many short products.
_COST_OF_SQUARING = 20


def apply_rational(rows: Rows, scale: fmpq, constants: Sequence[fmpq], x: Fractions) -> Deferred:
    """Return the image of x, in lowest terms."""
    form, (numerators, denominator) = IntegerRows(rows, scale, constants), x
    sums = in_lowest_terms(form.applied(np.array(numerators, object), denominator), denominator)
    multiples = map(fmpz, form.multiples)
    return Deferred([reduced(p, q * m, m) for (p, q), m in zip(sums, multiples, strict=True)])


def iterate_rational(rows: Rows, scale: fmpq, constants: Sequence[fmpq], times: int) -> Deferred:
    """Return the iterate from zero. It is held over one denominator, so that no gcd runs."""
    size, form = len(rows), IntegerRows(rows, scale, constants)
    multiple = form.share_multiple(times)
    if _COST_OF_SQUARING * size**3 < times * (len(form.entries) + size):
        *numerators, denominator = (_affine(form, multiple) ** times).transpose().tolist()[size]
    else:
        vector, denominator = np.full(size, fmpz(0), object), fmpz(1)
        for _ in range(times):
            vector, denominator = form.applied(vector, denominator), denominator * multiple
        numerators = vector.tolist()
    return over_power(numerators, denominator, multiple)


def over_power(numerators: Iterable[fmpz], power: fmpz, base: fmpz) -> Deferred:
    """Return each numerator/power in lowest terms, where that is a power of a short base."""
    return Deferred([reduced(n, power, base) for n in numerators])


def _affine(form: IntegerRows, multiple: fmpz) -> fmpz_mat:
    """Return the matrix of the map, with one more coordinate that carries the denominator."""
    size = len(form.lengths)
    matrix = fmpz_mat(size + 1, size + 1)
    for i, span in enumerate(pairwise(form.starts)):
        for place in range(*span):
            matrix[i, form.columns[place]] = form.entries[place]
        matrix[i, size] = form.constants[i]
    matrix[size, size] = multiple
    return matrix
