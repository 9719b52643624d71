"""Applying x -> b + s A x to rational numbers, once or many times."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat, fmpz_poly

from exactrl.linear.rational.fractions import Fractions, over_least_denominator
from exactrl.linear.rational.integer_rows import IntegerRows, Integers, Rows
from exactrl.linear.refusals import require_room, require_time
from exactrl.numbers.deferred import Deferred, in_lowest_terms, reduced
from exactrl.size_limits import require_within

# Work is counted in operations on one digit, of which a core does about 10^10 a second.
_DIGITS_A_WORD, _DIGITS_A_CALL = 19, 1000
# As measured, a leap costs this many passes over a long number for each entry of a dense matrix,
# and one more for each so many bits in the determinant of that matrix.
_LEAP_PASSES, _BITS_A_PASS = 5, 256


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
        bits = (common - 1).bit_length() * times
        self.multiple, self.times = fmpz(common), times
        self.digits: int = bits * 3 // 10
        require_within("digits", self.digits, "this horizon")
        require_room(len(rows), bits, "this horizon")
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

    def stepping_work(self) -> float:
        """Estimate the operations on digits in taking the steps one by one."""
        operations = self.times * (len(self.entries) + len(self.lengths))
        return operations * (self.digits / 2 + _DIGITS_A_CALL)

    def leaping_work(self) -> float:
        """Estimate them for `leap`: finding the polynomial, and dividing long ones by it."""
        size = len(self.lengths) + 1
        width = size * self.multiple.bit_length() / _BITS_A_PASS
        finding = size**3 * (width + 1) * _DIGITS_A_WORD
        return finding + size**2 * (self.digits + _DIGITS_A_CALL) * (width + _LEAP_PASSES)

    def leap(self, x: Iterate) -> Iterate:
        """Take all the steps at once from an x that is `ready`.

        With one more coordinate for denominator/unit, a step is an integer matrix M. By Cayley
        and Hamilton, M^times is r(M), where r is t^times modulo M's characteristic polynomial.
        """
        modulus, remainder = self._matrix().charpoly(), fmpz_poly([1])
        for bit in f"{self.times:b}":
            remainder = (remainder * remainder).left_shift(int(bit)) % modulus
        numerators, last, first = x.numerators * 0, fmpz(0), x.denominator // self.unit
        for coefficient in reversed(remainder.coeffs()):
            added = x.numerators * np.array(coefficient, object)
            numerators = self.applied(numerators, last) + added
            last = last * self.multiple + first * coefficient
        return Iterate(numerators, last * self.unit, x.base)

    def _matrix(self) -> fmpz_mat:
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
    """Apply the map so many times, by the cheaper method."""
    step = Step(rows, scale, constants, times)
    x, stepping, leaping = step.ready(x), step.stepping_work(), step.leaping_work()
    require_time(min(stepping, leaping))
    if leaping < stepping:
        return step.leap(x)
    for _ in range(times):
        x = step.image(x)
    return x
