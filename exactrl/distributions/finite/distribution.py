"""Finite distributions: the checked interface to the algorithms on point masses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.distributions.arguments import read_list, read_pairs
from exactrl.distributions.finite import masses
from exactrl.distributions.finite.cases import of_cases
from exactrl.distributions.finite.masses import Image, Masses
from exactrl.distributions.law import Law
from exactrl.errors import ModelError, Undecided, Undefined
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    Exact,
    Join,
    NumberLike,
    Reader,
    Result,
    Scalar,
    as_callback,
    by_cases,
    fingerprint,
    is_constant,
    listed,
    publish,
    quoted,
    read_number,
    reciprocal,
    require_function,
    show,
    wants_exact,
)
from exactrl.numbers.inputs.probabilities import read_weights
from exactrl.numbers.memory import without_collection


class Distribution(Law):
    """A law on finitely many real numbers, from {atom: probability} or a list of such pairs.

    Equal atoms merge. Arithmetic with a number is the pushforward, and the sum of two
    distributions is that of independent draws.

    Examples:
        >>> coin = Distribution({0: "1/2", 1: "1/2"})
        >>> 1 + coin / 2
        Distribution({1: 1/2, 3/2: 1/2})
        >>> coin + coin
        Distribution({0: 1/4, 1: 1/2, 2: 1/4})
    """

    __slots__ = ("_masses",)
    _masses: Masses

    def __init__(self, law: Mapping[Any, NumberLike] | Iterable[tuple[Any, NumberLike]]) -> None:
        atoms, weights = read_pairs(law, "a distribution", "(atom, probability)")
        read = Reader(atoms, weights)
        self._masses = masses.merged(
            read.column(atoms, "an atom of a distribution"),
            read_weights(weights, "a distribution", read),
        )

    @staticmethod
    def of(law: Masses) -> Distribution:
        """Wrap masses that are already known to be a law."""
        result = object.__new__(Distribution)
        result._masses = law
        return result

    @property
    def masses(self) -> Masses:
        return self._masses

    def scalars(self) -> Iterator[Scalar]:
        for column in self._masses:
            if not column.is_rational:
                yield from column.values()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Distribution:
        # An atom's formula need not make sense where it has no mass.
        weights = Column.of([function(p) for p in self._masses.weights.values()])
        kept = weights.not_identically_zero()
        atoms = Column.of([function(x) for x in self._masses.atoms.take(kept).values()])
        return Distribution.of(masses.merged(atoms, weights.take(kept)))

    @staticmethod
    def from_cases(laws: Sequence[Distribution], join: Join) -> Distribution:
        return Distribution.of(of_cases([law.masses for law in laws], join))

    def _listed(self) -> Masses:
        for arrange in (masses.separated, masses.ordered):
            with suppress(Undecided):
                return arrange(self._masses)
        return self._masses

    def items(self) -> list[tuple[Result, Result]]:
        """Return (atom, probability) pairs, in increasing order wherever the order is known."""
        atoms, weights = self._listed()
        with without_collection():
            return list(zip(published(atoms, factored=False), published(weights), strict=True))

    def __len__(self) -> int:
        """Return the number of atoms."""
        return len((self._listed() if wants_exact() else self._masses).atoms)

    def _moment(self, order: int) -> Scalar:
        atoms, weights = self._masses
        return (atoms if order == 1 else atoms ** fmpq(order)).dot(weights)

    def _cdf(self, z: Scalar, width: fmpq | None) -> Scalar:
        atoms, weights = self._masses
        if not atoms.is_constant:  # Their order among themselves would only add cases.
            return weights.take(np.array([x <= z for x in atoms.values()])).total()
        count = bisect_left(range(len(atoms)), True, key=lambda i: atoms[i] > z)
        return weights.running_mass[count - 1] if count else NOUGHT

    def _density(self, z: Scalar) -> Scalar:
        raise Undefined("a law with atoms has no density")

    def _support_end(self, side: int) -> Scalar:
        return masses.separated(self._masses).atoms[-1 if side > 0 else 0]

    def _has_moment(self, order: Scalar | None) -> bool:
        return True

    def is_finite(self) -> bool:
        return True

    def distribution(self) -> Distribution:
        return self

    def _reaching(self, level: Scalar) -> tuple[Masses, int]:
        """Return the ordered law, and the first atom at which the CDF reaches the level."""
        law = masses.ordered(self._masses)
        cdf = law.weights.running_mass
        return law, bisect_left(range(len(cdf) - 1), True, key=lambda i: cdf[i] >= level)

    def _quantile(self, level: Scalar, width: fmpq | None) -> Scalar:
        law, place = self._reaching(level)
        return law.atoms[place]

    def _cvar(self, level: Scalar, width: fmpq | None) -> Scalar:
        (atoms, weights), place = self._reaching(level)
        below = slice(place)
        shortfall = atoms.take(below).affine(atoms[place], -ONE).dot(weights.take(below))
        return atoms[place] - shortfall * reciprocal(level)

    @by_cases
    def pushforward(self, function: Callable[[Exact], NumberLike]) -> Distribution:
        """Return the law of function(Z).

        Examples:
            >>> empirical([-1, 0, 1]).pushforward(abs)
            Distribution({0: 1/3, 1: 2/3})
        """
        require_function(function, "a pushforward", "z")
        atoms, weights = self._masses
        with as_callback():
            images = [function(Exact(x)) for x in atoms.values()]
        images_read = Reader(self).column(images, "a value of the function")
        return Distribution.of(masses.merged(images_read, weights))

    def _affine(self, shift: Scalar, scale: Scalar) -> Distribution:
        return Distribution.of(masses.mixed([(ONE, Image(self._masses, shift, scale))]))

    def _plus(self, other: Law) -> Law:
        if not isinstance(other, Distribution):
            return other + self
        return Distribution.of(masses.convolved(self._masses, other._masses))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        left = masses.difference(self._masses, other._masses)
        if wants_exact():
            return not len(masses.separated(left).atoms)
        return not len(left.atoms)

    def __hash__(self) -> int:
        atoms, weights = self._masses
        if atoms.is_constant and weights.is_constant:
            return hash((len(atoms), fingerprint(atoms.dot(weights))))
        return fingerprint(next(x for x in self.scalars() if not is_constant(x)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution.of, (self._masses,)

    def __repr__(self) -> str:
        atoms, weights = self._listed()
        text = listed(range(len(atoms)), lambda i: f"{show(atoms[i])}: {show(weights[i])}", "atoms")
        return f"Distribution({{{text}}})"


def published(column: Column, factored: bool = True) -> list[Result]:
    if column.is_rational and not wants_exact():
        return column.expressions()
    return [publish(x, factored) for x in column.values()]


def dirac(x: NumberLike) -> Distribution:
    """Return the point mass at x."""
    return Distribution.of(masses.point(read_number(x, "the atom")))


def empirical(samples: Iterable[NumberLike]) -> Distribution:
    """Return the law that gives each sample the same weight.

    Examples:
        >>> empirical([0, 1, 1])
        Distribution({0: 1/3, 1: 2/3})
    """
    given: Any
    if type(samples) is np.ndarray and samples.ndim == 1 and samples.dtype.kind in "iuf":
        given, counts = np.unique(samples, return_counts=True)
    else:
        given = read_list(samples, "the samples are a list of numbers")
        counts = np.ones(len(given), np.int64)
    if not len(given):
        raise ModelError("an empirical distribution needs at least one sample")
    weights = Column.of_integers(counts, int(counts.sum()))
    return Distribution.of(masses.merged(Reader(given).column(given, "a sample"), weights))


def as_masses(law: Distribution | NumberLike, read: Reader, place: str = "") -> Masses:
    return law.masses if isinstance(law, Distribution) else masses.point(read(law, place))


def require_distribution(law: object, place: str) -> Masses:
    if not isinstance(law, Distribution):
        raise ModelError(
            f"{place} must be a Distribution, not {quoted(law)}. "
            "Make one with Distribution({atom: probability}), dirac(x) or empirical(samples)."
        )
    return law.masses
