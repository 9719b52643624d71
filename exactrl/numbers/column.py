"""A sequence of numbers as numerators over one denominator.

The numerators are int64 where a bound shows that nothing can overflow, Python integers where it
does not, and any ordered numbers otherwise. Algorithms written on columns serve all three.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpz
from numpy.typing import NDArray

from exactrl.numbers.algebra.extrema import largest
from exactrl.numbers.algebra.formula import Formula, Scalar, total
from exactrl.numbers.algebra.powers import power
from exactrl.numbers.algebra.whole_parts import whole_number
from exactrl.numbers.deferred import SHORT_BITS, Coprime, Deferred, in_lowest_terms
from exactrl.numbers.numerators import INT64, gcd, long_dot, packed, shared_denominator
from exactrl.numbers.signs.deciding import is_constant, vanishes
from exactrl.numbers.sorting import increasing_order, labels_by_form, starts_of_runs
from exactrl.size_limits import require_within

Array = NDArray[Any]

# Up to this many entries, a loop over Python's integers is faster than a few calls to NumPy.
FEW = 100


class Column:
    """Immutable. `bound` is at least the size of any numerator, or None if they are not ints."""

    def __init__(self, numerators: Array, denominator: int, bound: int | None) -> None:
        self.numerators, self.denominator, self.bound = numerators, denominator, bound
        self.size, self.is_rational = len(numerators), bound is not None

    @staticmethod
    def of(values: Sequence[Scalar]) -> Column:
        held: Sequence[Any] = values.held if type(values) is Deferred else values
        below = [int(x.q) for x in held if type(x) is fmpq or type(x) is Coprime]
        shared = shared_denominator(distinct := set(below), len(held))
        if shared is None or len(below) < len(held):
            return Column(_objects(values), 1, None)
        # Fractions in lowest terms stay so over their least common denominator.
        factors = {q: shared // q for q in distinct}
        numerators = [int(x.p) * factors[q] for x, q in zip(held, below, strict=True)]
        return Column.of_list(numerators, shared)

    @staticmethod
    def over(numerators: list[int], denominator: int) -> Column:
        """Return the column of these numerators, in lowest terms."""
        if (common := gcd(denominator, numerators)) > 1:
            numerators, denominator = [n // common for n in numerators], denominator // common
        return Column.of_list(numerators, denominator)

    @staticmethod
    def of_list(numerators: list[int], denominator: int) -> Column:
        """Return the column of these numerators, as they stand."""
        if len(numerators) <= FEW:
            return _Short(numerators, denominator)
        bound = max(map(abs, numerators))
        return Column(packed(numerators, bound), denominator, bound)

    @staticmethod
    def of_integers(numerators: Array, denominator: int = 1) -> Column:
        if len(numerators) <= FEW:
            return _Short(numerators.tolist(), denominator)
        bound = max(int(numerators.max()), -int(numerators.min()))
        return Column(numerators.astype(np.int64 if bound < INT64 else object), denominator, bound)

    @staticmethod
    def joined(columns: Sequence[Column]) -> Column:
        """Return the columns one after another."""
        size = sum([column.size for column in columns])
        denominator = shared_denominator({column.denominator for column in columns}, size)
        parts, bound = [], 0
        for column in columns:
            if denominator is None or column.bound is None:
                return Column(np.concatenate([each._scalars() for each in columns]), 1, None)
            part = column._over(denominator)
            parts.append(part.numerators)
            bound = max(bound, part.bound or 0)
        return Column(np.concatenate(parts), denominator or 1, bound)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, place: int) -> Scalar:
        numerator: Any = self.numerators[place]
        return fmpq(int(numerator), self.denominator) if self.is_rational else numerator

    def listed(self) -> list[Any]:
        """Return the numerators as a list, which must not be changed."""
        return self.numerators.tolist()  # type: ignore[no-any-return]

    def values(self) -> list[Scalar]:
        numerators = self.listed()
        return [fmpq(n, self.denominator) for n in numerators] if self.is_rational else numerators

    def expressions(self) -> list[sympy.Rational]:
        """Return rational entries as SymPy's numbers, with the gcds taken together."""
        if self.denominator.bit_length() > SHORT_BITS:
            fractions = in_lowest_terms(list(map(fmpz, self.listed())), fmpz(self.denominator))
            return [x.expression() for x in fractions]
        numerators = self._room_for(self.denominator)
        common = np.gcd(numerators, self.denominator)
        parts = (numerators // common).tolist(), (self.denominator // common).tolist()
        return list(map(sympy.Rational.from_coprime_ints, *parts))

    def take(self, places: Array | slice) -> Column:
        return Column(self.numerators[places], self.denominator, self.bound)

    @property
    def is_constant(self) -> bool:
        return self.is_rational or self._has_no_symbols

    @cached_property
    def _has_no_symbols(self) -> bool:
        return all(map(is_constant, self.numerators))

    def _scalars(self) -> Array:
        return self.numerators if self.bound is None else _objects(self.values())

    def _room_for(self, bound: int) -> Array:
        """Return the numerators in a type that holds integers up to `bound`."""
        return self.numerators if bound < INT64 else self.numerators.astype(object, copy=False)

    def _over(self, denominator: int) -> Column:
        if denominator == self.denominator:
            return self
        return self._linear(0, denominator // self.denominator, denominator)

    def _linear(self, shift: int, scale: int, denominator: int) -> Column:
        bound = (self.bound or 1) * abs(scale) + abs(shift)
        numerators = self._room_for(bound)
        if scale != 1:
            numerators = numerators * scale
        return Column(numerators + shift if shift else numerators, denominator, bound)

    def affine(self, shift: Scalar, scale: Scalar) -> Column:
        """Return shift + scale * x for each x."""
        if not self.is_rational or isinstance(shift, Formula) or isinstance(scale, Formula):
            return Column.of([shift + scale * x for x in self.values()])
        scaled, below = self.denominator * int(scale.q), int(shift.q)
        shared = math.lcm(scaled, below)
        return self._linear(
            int(shift.p) * (shared // below), int(scale.p) * (shared // scaled), shared
        )

    def __neg__(self) -> Column:
        return Column(-self.numerators, self.denominator, self.bound)

    def __abs__(self) -> Column:
        if self.bound is None:  # NumPy would warn of the float flags that root finding leaves.
            return Column(_objects([abs(x) for x in self.numerators]), 1, None)
        return Column(np.abs(self.numerators), self.denominator, self.bound)

    def __add__(self, other: Column) -> Column:
        if self.bound is None or other.bound is None:
            return Column(self._scalars() + other._scalars(), 1, None)
        shared = math.lcm(self.denominator, other.denominator)
        a, b = self._over(shared), other._over(shared)
        bound = (a.bound or 0) + (b.bound or 0)
        return Column(a._room_for(bound) + b._room_for(bound), shared, bound)

    def __sub__(self, other: Column) -> Column:
        return self + -other

    def __mul__(self, other: Column) -> Column:
        if self.bound is None or other.bound is None:
            return Column(self._scalars() * other._scalars(), 1, None)
        bound = (self.bound or 1) * (other.bound or 1)
        products = self._room_for(bound) * other._room_for(bound)
        return Column(products, self.denominator * other.denominator, bound)

    def __pow__(self, exponent: Scalar) -> Column:
        count = whole_number(exponent)
        if count == 1:
            return self
        if self.bound is None or count is None or count < 0:
            return Column.of([power(x, exponent) for x in self.values()])
        bits = max(self.bound, self.denominator).bit_length()
        require_within("digits", bits * count * 3 // 10, "a power")
        bound = (self.bound or 1) ** count
        return Column(self._room_for(bound) ** count, self.denominator**count, bound)

    @cached_property
    def running_mass(self) -> Column:
        """The partial sums, which the caller knows to lie in [-1, 1]."""
        bound = None if self.bound is None else self.denominator
        return Column(self._room_for(bound or 0).cumsum(), self.denominator, bound)

    def mass_of_runs(self, starts: Array) -> Column:
        """Sum each run from one start to the next. The partial sums must lie in [-1, 1]."""
        bound = None if self.bound is None else self.denominator
        return Column(np.add.reduceat(self._room_for(bound or 0), starts), self.denominator, bound)

    def steps(self) -> Column:
        """Return the difference between each entry and the one before it."""
        bound = self.bound and 2 * self.bound
        numerators = self._room_for(bound or 0)
        return Column(numerators[1:] - numerators[:-1], self.denominator, bound)

    def total(self) -> Scalar:
        if self.bound is None:
            return total(self.values())
        return fmpq(int(self._room_for(self.bound * len(self)).sum()), self.denominator)

    def dot(self, other: Column) -> Scalar:
        if not (self.is_rational and other.is_rational):
            return (self * other).total()
        if self.size <= FEW or object in (self.numerators.dtype, other.numerators.dtype):
            result = sum(map(operator.mul, self.listed(), other.listed()))
        else:
            result = long_dot(self.numerators, self.bound or 0, other.numerators, other.bound or 0)
        return fmpq(result, self.denominator * other.denominator)

    def largest(self) -> Scalar:
        if self.bound is None:
            return largest(self.values())
        return fmpq(int(self.numerators.max()), self.denominator)

    def order(self) -> Array:
        """Return the places in increasing order of entry. Ties fall either way."""
        if self.bound is not None or Formula not in map(type, self.numerators):
            return self.numerators.argsort(kind="stable")
        return np.array(increasing_order(self.values()), np.intp)

    def runs(self) -> tuple[Array, Array]:
        """Return an order that brings equal entries together, and where each run starts.

        Constants are sorted. Formulas are matched by their form, which asks no comparison.
        """
        if self.is_constant:
            order = self.order()
            keys = self.numerators[order]
        else:
            keys = np.array(labels_by_form(self.values()))
            order = keys.argsort(kind="stable")
            keys = keys[order]
        return order, starts_of_runs(keys)

    def nonzero(self) -> Array:
        """Return where the entries are not zero. For formulas, each is a comparison."""
        return self.numerators.astype(bool)

    def not_identically_zero(self) -> Array:
        if self.bound is not None:
            return self.nonzero()
        return np.array([not vanishes(x) for x in self.numerators], bool)

    def reduced(self, is_sorted: bool = False) -> Column:
        """Return the column in lowest terms, with an exact bound and the narrowest type."""
        if not self.is_rational:
            return Column.of(self.values())
        if self.size <= FEW:
            return Column.over(self.listed(), self.denominator)
        numerators = self.numerators
        common = gcd(self.denominator, numerators[:FEW].tolist())
        if common > 1:
            common = math.gcd(common, int(np.gcd.reduce(numerators)))
        extremes = numerators[[0, -1]] if is_sorted else numerators
        bound = max(int(extremes.max()), -int(extremes.min()))
        if common > 1 and bound:
            numerators, bound = numerators // common, bound // common
        if bound < INT64:
            numerators = numerators.astype(np.int64, copy=False)
        return Column(numerators, self.denominator // common, bound)


class _Short(Column):
    """A few rationals. They stay in a list until an array is needed, which often it never is."""

    is_rational = True

    def __init__(self, numerators: list[int], denominator: int) -> None:
        self._listed, self.denominator, self.size = numerators, denominator, len(numerators)

    @cached_property
    def numerators(self) -> Array:  # type: ignore[override]
        return packed(self._listed, self.bound or 0)

    @cached_property
    def bound(self) -> int | None:  # type: ignore[override]
        return max(map(abs, self._listed), default=0)

    def __getitem__(self, place: int) -> Scalar:
        return fmpq(self._listed[place], self.denominator)

    def listed(self) -> list[Any]:
        return self._listed


def _objects(values: Sequence[Scalar]) -> Array:
    return np.fromiter(values, object, len(values))
