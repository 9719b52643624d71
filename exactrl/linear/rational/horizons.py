"""Applying x -> b + s A x to rational numbers, once or many times."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions, over_least_denominator
from exactrl.linear.rational.integer_rows import IntegerRows, Integers, Rows
from exactrl.linear.refusals import require_room
from exactrl.numbers.deferred import Deferred, in_lowest_terms, reduced
from exactrl.size_limits import require_within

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


class Step(IntegerRows):
    """The map with one `multiple` for all rows, by which a denominator grows in each step.

    The constants are counted in units of 1/`unit`, so that their denominators enter only once.
    """

    def __init__(self, rows: Rows, scale: fmpq, constants: Sequence[fmpq], times: int) -> None:
        """Prepare for so many steps, or refuse them if the numbers would grow too long."""
        self.unit = reduce(fmpz.lcm, [x.q for x in constants])
        whole = constants if self.unit == 1 else [x * self.unit for x in constants]
        super().__init__(rows, scale, whole)
        common = np.lcm.reduce(self.multiples)
        self.multiple, self.bits = fmpz(common), (common - 1).bit_length() * times
        require_within("digits", self.bits * 3 // 10, "this horizon")
        require_room(len(rows), self.bits, "this horizon")
        factors = common // self.multiples
        self.multiples = self.multiples * factors
        self.entries = self.entries * factors.repeat(self.lengths)
        self.constants = self.constants * factors

    def ready(self, x: Iterate) -> Iterate:
        """Return x over a multiple of `unit`, with a base that serves for all the steps."""
        missing = self.unit // self.unit.gcd(x.denominator)
        numerators = x.numerators if missing == 1 else x.numerators * np.array(missing, object)
        return Iterate(numerators, x.denominator * missing, x.base.lcm(self.unit * self.multiple))

    def image(self, x: Iterate) -> Iterate:
        """Take one step from an x that is `ready`."""
        numerators = self.applied(x.numerators, x.denominator // self.unit)
        return Iterate(numerators, x.denominator * self.multiple, x.base)

    def matrix(self) -> fmpz_mat:
        """Return the matrix of the map, with one more coordinate for denominator/unit."""
        size = len(self.lengths)
        matrix = fmpz_mat(size + 1, size + 1)
        for i, span in enumerate(pairwise(self.starts)):
            for place in range(*span):
                matrix[i, self.columns[place]] = self.entries[place]
            matrix[i, size] = self.constants[i]
        matrix[size, size] = self.multiple
        return matrix


def iterate_rational(
    x: Iterate, rows: Rows, scale: fmpq, constants: Sequence[fmpq], times: int
) -> Iterate:
    """Apply the map so many times: by squaring its matrix, where that is cheaper."""
    size, step = len(rows), Step(rows, scale, constants, times)
    x = step.ready(x)
    if _COST_OF_SQUARING * size**3 < times * (len(step.entries) + size):
        require_room(size**2, step.bits, "this horizon")
        start = fmpz_mat(size + 1, 1, [*x.numerators, x.denominator // step.unit])
        *numerators, last = (step.matrix() ** times * start).entries()
        return Iterate(np.array(numerators, object), last * step.unit, x.base)
    for _ in range(times):
        x = step.image(x)
    return x
