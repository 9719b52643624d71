"""Asymptotic series that carry a bound on what they leave out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from typing import NamedTuple

from flint import fmpq

from exactrl.errors import DivisionByZero, NumberError
from exactrl.numbers import NOUGHT, ONE, Scalar, exp, power, reciprocal, vanishes, whole_number
from exactrl.numbers.algebra.powers import log
from exactrl.stochastic.growth import (
    DOUBLY_LOGARITHMIC,
    LINEAR,
    LOGARITHMIC,
    STEADY,
    Growth,
    Level,
    sign_of,
)

_BY_GROWTH = cmp_to_key(Growth.compared)


class TooFewTerms(Exception):
    """The answer lies in what the series leaves out."""


class OutOfReach(Exception):
    """The function has no series in the orders of growth that are known here."""


class Term(NamedTuple):
    coefficient: Scalar
    growth: Growth


@dataclass(frozen=True, eq=False)
class Series:
    """The sum of the terms, plus O(rest) unless that is None. It keeps up to `length` terms.

    Each term outgrows the next, and the last outgrows the rest. A coefficient that has symbols
    may be zero for some of their values.
    """

    terms: Sequence[Term]
    rest: Growth | None
    length: int

    def _collected(self, terms: Iterable[Term], rests: Iterable[Growth | None]) -> Series:
        rest = max((r for r in rests if r is not None), key=_BY_GROWTH, default=None)
        large = [term for term in terms if rest is None or term.growth.compared(rest) > 0]
        sums: list[Term] = []
        for term in sorted(large, key=lambda term: _BY_GROWTH(term.growth), reverse=True):
            if sums and not term.growth.compared(sums[-1].growth):
                term = Term(sums.pop().coefficient + term.coefficient, term.growth)
            sums.append(term)
        kept = [term for term in sums if not vanishes(term.coefficient)]
        if len(kept) > self.length:
            rest = kept[self.length].growth
        return Series(kept[: self.length], rest, self.length)

    def single(self, coefficient: Scalar, growth: Growth = STEADY) -> Series:
        return self._collected([Term(coefficient, growth)], [])

    def bounded_by(self, growth: Growth | None) -> Series:
        return Series([], growth, self.length)

    @property
    def _bound(self) -> Growth | None:
        return self.terms[0].growth if self.terms else self.rest

    def plus(self, *others: Series) -> Series:
        parts = (self, *others)
        return self._collected((t for x in parts for t in x.terms), (x.rest for x in parts))

    def __neg__(self) -> Series:
        return Series([Term(-c, growth) for c, growth in self.terms], self.rest, self.length)

    def __mul__(self, other: Series) -> Series:
        products = (Term(a * b, g * h) for a, g in self.terms for b, h in other.terms)
        crossed = ((self.rest, other._bound), (other.rest, self._bound))
        return self._collected(products, (g * h for g, h in crossed if g and h))

    def _leading(self) -> int | None:
        """Return the place of the first term that is not zero, or None if the whole is zero."""
        for place, term in enumerate(self.terms):
            if term.coefficient:
                return place
        if self.rest is not None:
            raise TooFewTerms
        return None

    def sign(self) -> int:
        """Return the sign for all large k."""
        place = self._leading()
        return 0 if place is None else sign_of(self.terms[place].coefficient)

    def limit(self) -> Scalar | float:
        for coefficient, growth in self.terms:
            if (trend := growth.compared(STEADY)) <= 0:
                return NOUGHT if trend else coefficient
            if sign := sign_of(coefficient):
                return sign * float("inf")
        self._require_small_rest()
        return NOUGHT

    def _require_small_rest(self) -> None:
        if self.rest is not None and self.rest.compared(STEADY) >= 0:
            raise TooFewTerms

    def _factored(self, place: int) -> tuple[Scalar, Growth, Series]:
        """Return c, g and a series u that tends to 0, where the whole is c g (1 + u)."""
        coefficient, growth = self.terms[place]
        later = Series(self.terms[place + 1 :], self.rest, self.length)
        return coefficient, growth, later * self.single(reciprocal(coefficient), growth**-ONE)

    def _taylor(self, first: Scalar, ratio: Callable[[int], Scalar], start: int = 0) -> Series:
        """Sum a power series at this one, which tends to 0. `ratio(n)` is a_n / a_(n-1)."""
        term = self.single(first) * self if start else self.single(first)
        terms = []
        for n in range(start + 1, start + self.length + 1):
            terms.append(term)
            term = term * self * self.single(ratio(n))
        # Each later coefficient is a multiple of this term's, so the term bounds the remainder.
        return self.bounded_by(term._bound).plus(*terms)

    def __pow__(self, exponent: Scalar) -> Series:
        count = whole_number(exponent)
        if count is not None and count > 0:
            result = self
            for bit in bin(count)[3:]:
                result = result * result * self if bit == "1" else result * result
            return result
        if (place := self._leading()) is None:
            if (side := sign_of(exponent)) < 0:
                raise DivisionByZero("a divisor is zero for all large values of the index")
            return self.single(NOUGHT if side else ONE)
        coefficient, growth, small = self._factored(place)
        binomial = small._taylor(ONE, lambda n: (exponent - n + 1) / n)
        return self.single(power(coefficient, exponent), growth**exponent) * binomial

    def log(self) -> Series:
        if self.sign() <= 0:
            raise NumberError("the argument of a logarithm is not positive for a large index")
        coefficient, growth, small = self._factored(self._leading() or 0)
        if DOUBLY_LOGARITHMIC in growth.rates:
            raise OutOfReach
        levels = [
            self.single(rate, Growth({LOGARITHMIC: a, DOUBLY_LOGARITHMIC: m}) * STEADY)
            for (a, m), rate in growth.rates.items()
        ]
        mercator = small._taylor(ONE, lambda n: fmpq(1 - n, n), start=1)
        return mercator.plus(self.single(log(coefficient)), *levels)

    def exp(self) -> Series:
        if self._falls_exponentially():
            return self.bounded_by(Growth({LINEAR: -ONE}))
        self._require_small_rest()
        constant: Scalar = ONE
        rates, small = {}, []
        for term in self.terms:
            if (trend := term.growth.compared(STEADY)) > 0:
                rates[_level(term.growth)] = term.coefficient
            elif trend == 0:
                constant = exp(term.coefficient)
            else:
                small.append(term)
        taylor = Series(small, self.rest, self.length)._taylor(ONE, lambda n: fmpq(1, n))
        return self.single(constant, Growth(rates)) * taylor

    def _falls_exponentially(self) -> bool:
        """Return whether this is like -2^k, whose exponential has a bound but no series."""
        if not self.terms or all(a == 0 for a, _ in self.terms[0].growth.rates):
            return False
        coefficient, growth = self.terms[0]
        return growth.compared(Growth({LOGARITHMIC: ONE})) > 0 and sign_of(coefficient) < 0


def _level(growth: Growth) -> Level:
    a, m = (growth.rates.get(level, NOUGHT) for level in (LOGARITHMIC, DOUBLY_LOGARITHMIC))
    is_plain = growth.rates.keys() <= {LOGARITHMIC, DOUBLY_LOGARITHMIC}
    if not (is_plain and isinstance(a, fmpq) and isinstance(m, fmpq)):
        raise OutOfReach
    return a, m
