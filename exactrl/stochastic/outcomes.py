"""Finitely many joint outcomes of named random variables.

A variable holds each of its values once, and an outcome holds their places. So the outcomes,
which multiply, cost only small integers, whatever the numbers are.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from exactrl.distributions.finite.masses import ORIGIN, Masses
from exactrl.numbers import Column
from exactrl.numbers.column import Array
from exactrl.size_limits import require_within

_LARGEST_CODE = 2**62


class Variable(NamedTuple):
    """Distinct values, and the place among them of the value in each outcome."""

    values: Column
    places: Array

    @staticmethod
    def of(values: Column, places: Array | None = None) -> Variable:
        """Merge the equal values, and drop those that no outcome takes. By default one does."""
        if places is None:
            places = np.arange(len(values))
        used = np.bincount(places, minlength=len(values)).nonzero()[0]
        order, starts = values.take(used).runs()
        order = used[order]
        is_first = np.zeros(len(order), np.intp)
        is_first[starts] = 1
        moved = np.zeros(len(values), np.intp)
        moved[order] = is_first.cumsum() - 1
        return Variable(values.take(order[starts]), moved[places])

    def reduced(self) -> Variable:
        return Variable(self.values.reduced(), self.places)

    def followed_by(self, other: Variable) -> Variable:
        """Return the variable on these outcomes and then the other's."""
        places = np.concatenate([self.places, other.places + len(self.values)])
        return Variable.of(Column.joined([self.values, other.values]), places)

    @property
    def column(self) -> Column:
        """The value in each outcome."""
        return self.values.take(self.places)


class Outcomes:
    """A joint law while it is worked on."""

    def __init__(
        self, variables: Mapping[Hashable, Variable], weights: Column = ORIGIN.weights
    ) -> None:
        self.variables, self.weights = dict(variables), weights

    def __len__(self) -> int:
        return len(self.weights)

    def _take(self, rows: Array) -> None:
        for name, (values, places) in self.variables.items():
            self.variables[name] = Variable(values, places[rows])

    def require_room(self, copies: int, variables: int, job: str) -> None:
        """Refuse to hold this many copies of each outcome, with this many variables more."""
        require_within("atoms", len(self) * copies * (len(self.variables) + variables), job)

    def draw(self, name: Hashable, law: Masses, job: str) -> None:
        """Add a variable that is independent of the others."""
        count = len(law.atoms)
        if count > 1:
            self.merge()
        self.require_room(count, 1, job)
        rows, places = np.divmod(np.arange(len(self) * count), count)
        if count > 1:
            self._take(rows)
            self.weights = self.weights.take(rows) * law.weights.take(places)
        self.variables[name] = Variable(law.atoms, places)

    def forget(self, names: Iterable[Hashable]) -> None:
        for name in names:
            del self.variables[name]

    def merge(self) -> None:
        """Put the outcomes in order, add up the equal ones, and drop those of no weight."""
        if len(self) == 1:
            return
        codes, size = np.zeros(len(self), np.int64), 1
        for values, places in self.variables.values():
            if size * len(values) > _LARGEST_CODE:
                distinct, codes = np.unique(codes, return_inverse=True)
                size = len(distinct)
            codes, size = codes * len(values) + places, size * len(values)
        order, starts = Column.of_integers(codes).runs()
        weights = self.weights.take(order).mass_of_runs(starts)
        kept = weights.not_identically_zero()
        self._take(order[starts[kept]])
        self.weights = weights.take(kept).reduced()
