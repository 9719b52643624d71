"""Projections of a law: on a grid of atoms, on equal weights, and into an interval.

References:
    Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, chapter 5.
"""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from exactrl.distributions.finite.masses import Masses, merged, ordered, point
from exactrl.numbers import NOUGHT, Column, Scalar, listed, precedes, reciprocal, show
from exactrl.numbers.column import Array
from exactrl.numbers.sorting import starts_of_runs

# The ends of an interval, with None for one that is infinite.
Ends = tuple[Scalar | None, Scalar | None]


def ranks(both: Column, size: int, is_below: Callable[[Scalar, Scalar], bool]) -> Array:
    """The first `size` entries are sorted. Count those that lie below each of the others."""
    if both.is_rational:
        return both.numerators[:size].searchsorted(both.numerators[size:])
    values = both.values()
    rungs = values[:size]

    def rank(x: Scalar) -> int:
        return bisect_left(rungs, True, key=lambda rung: not is_below(rung, x))

    return np.array([rank(x) for x in values[size:]], np.intp)


def reaching(weights: Column, levels: Column) -> Array:
    """Return the first place at which the running total of the weights reaches each level."""
    sums = weights.running_mass.take(slice(None, -1))
    return ranks(Column.joined([sums, levels]), sums.size, operator.lt)


def clipped(x: Scalar, ends: Ends) -> Scalar:
    low, high = ends
    if low is not None and not precedes(low, x):
        return low
    return high if high is not None and precedes(high, x) else x


@dataclass(frozen=True, repr=False)
class Categorical:
    """Split each atom between its neighbours in an increasing support, by its nearness to each."""

    support: tuple[Scalar, ...]

    @property
    def ends(self) -> Ends:
        return self.support[0], self.support[-1]

    @cached_property
    def grid(self) -> Column:
        return Column.of(self.support)

    @cached_property
    def _inverse_widths(self) -> Column:
        return Column.of([reciprocal(width) for width in self.grid.steps().values()])

    @cached_property
    def _cell_by_rank(self) -> Array:
        return np.arange(-1, self.grid.size).clip(0, self.grid.size - 2)

    def _located(self, atoms: Column) -> tuple[Array, Column]:
        """Return the cell of the grid that each atom is clipped into, and its offset there."""
        size, both = self.grid.size, Column.joined([self.grid, atoms])
        below = ranks(both, size, precedes)
        sources = np.arange(size, both.size)
        sources[below == 0], sources[below == size] = 0, size - 1
        cells = self._cell_by_rank[below]
        return cells, both.take(sources) - both.take(cells)

    def shares(self, atoms: Column) -> tuple[Array, Column]:
        """Return each atom's lower neighbour, and the share of it that goes to the upper one."""
        cells, offsets = self._located(atoms)
        return cells, offsets * self._inverse_widths.take(cells)

    def __call__(self, law: Masses) -> Masses:
        if len(self.support) == 1:
            return point(self.support[0])
        cells, offsets = self._located(law.atoms)
        # Atoms in no order only make more runs, which are merged in the end.
        weights, starts = law.weights, starts_of_runs(cells)
        cells = cells[starts]
        # The offsets are summed before the division by a width, which lengthens every number.
        span = self.support[-1] - self.support[0]
        moments = (offsets.affine(NOUGHT, 1 / span) * weights).mass_of_runs(starts)
        upper = moments * self._inverse_widths.take(cells).affine(NOUGHT, span)
        shares = Column.joined([weights.mass_of_runs(starts) - upper, upper])
        return merged(self.grid.take(np.concatenate([cells, cells + 1])), shares)

    def __repr__(self) -> str:
        return f"categorical([{listed(self.support, show, 'atoms', 6)}])"


@dataclass(frozen=True, repr=False)
class Quantile:
    """Give weight 1/m to the lower quantile at each level (2i - 1)/2m."""

    count: int

    @property
    def ends(self) -> Ends:
        return None, None

    @cached_property
    def levels(self) -> Column:
        return Column.of_integers(np.arange(1, 2 * self.count, 2), 2 * self.count)

    @cached_property
    def weights(self) -> Column:
        return Column.of_integers(np.ones(self.count, np.int64), self.count)

    def __call__(self, law: Masses) -> Masses:
        atoms, weights = ordered(law)
        return merged(atoms.take(reaching(weights, self.levels)), self.weights)

    def __repr__(self) -> str:
        return f"quantile({self.count})"


@dataclass(frozen=True, repr=False)
class Clip:
    """Move the mass outside an interval to the nearer end."""

    ends: Ends

    def __call__(self, law: Masses) -> Masses:
        limits = [end for end in self.ends if end is not None]
        if not limits:
            return law
        both = Column.joined([Column.of(limits), law.atoms])
        below = ranks(both, len(limits), precedes)
        sources = np.arange(len(limits), len(limits) + len(below))
        if self.ends[0] is not None:
            sources[below == 0] = 0
        if self.ends[1] is not None:
            sources[below == len(limits)] = len(limits) - 1
        return merged(both.take(sources), law.weights)

    def __repr__(self) -> str:
        low, high = self.ends
        return (
            f"clip({'-oo' if low is None else show(low)}, {'oo' if high is None else show(high)})"
        )


# The mean of the projection of a point mass at x is x, clipped to the projection's `ends`.
Projection: TypeAlias = Categorical | Quantile | Clip
