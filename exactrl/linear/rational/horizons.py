"""Applying x -> b + s A x to rational numbers, once or many times."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions, over_least_denominator
from exactrl.linear.rational.integer_rows import IntegerRows, Integers, Rows
from exactrl.linear.refusals import require_room
from exactrl.numbers.deferred import Deferred, in_lowest_terms, reduced

# Squaring multiplies long integers by long ones, which costs about this many short products.
_COST_OF_SQUARING = 20


def apply_rational(rows: Rows, scale: fmpq, constants: Sequence[fmpq], x: Fractions) -> Deferred:
    """Return the image of x, in lowest terms."""
    form, (numerators, denominator) = IntegerRows(rows, scale, constants), x
    sums = in_lowest_terms(form.applied(np.array(numerators, object), denominator), denominator)
    multiples = map(fmpz, form.multiples)
    return Deferred([reduced(p, q * m, m) for (p, q), m in zip(sums, multiples, strict=True)])


class Iterate(NamedTuple):
    """Numerators over one denominator, so that a step runs no gcd. Its primes divide `base`."""

    numerators: Integers
    denominator: fmpz
    base: fmpz

    @staticmethod
    def of(values: Sequence[Any]) -> Iterate:
        numerators, common = over_least_denominator(values)
        return Iterate(np.array(numerators, object), common, common)

    def values(self) -> Deferred:
        return Deferred([reduced(n, self.denominator, self.base) for n in self.numerators])


def iterate_rational(
    x: Iterate, rows: Rows, scale: fmpq, constants: Sequence[fmpq], times: int
) -> Iterate:
    size, form = len(rows), IntegerRows(rows, scale, constants)
    multiple, (numerators, denominator, base) = form.share_multiple(times), x
    if _COST_OF_SQUARING * size**3 < times * (len(form.entries) + size):
        require_room(size**2, (multiple - 1).bit_length() * times, "this horizon")
        start = fmpz_mat(size + 1, 1, [*numerators, denominator])
        *found, denominator = (_affine(form, multiple) ** times * start).entries()
        numerators = np.array(found, object)
    else:
        for _ in range(times):
            numerators, denominator = form.applied(numerators, denominator), denominator * multiple
    return Iterate(numerators, denominator, base.lcm(multiple))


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
