"""Evaluating selections among affine forms: exactly, or in floats to make a guess."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.projections import reaching
from exactrl.errors import Undefined
from exactrl.linear import components
from exactrl.numbers import ZERO, Column, holds, vanishes
from exactrl.numbers.column import Array
from exactrl.operators.equations.forms import Combination, Selection, solve_affine

_TOLERANCE = 1e-13
_MOST_FLOAT_SOLVES = 50


class Arithmetic(ABC):
    """Forms are numbered through all the selections, so that each selection has a stretch."""

    steps: int

    @abstractmethod
    def ordered(self, point: Array) -> tuple[Array, Array]:
        """Return the forms, with each stretch in increasing order; and the value of each form."""

    @abstractmethod
    def places(self, order: Array) -> Array:
        """Return the place in such an order that each unknown selects."""

    @abstractmethod
    def solved(self, chosen: Array, near: Array) -> Array | None:
        """Return a point at which each unknown equals its chosen form, if one is found."""

    @abstractmethod
    def agree(self, point: Array, image: Array, is_repeat: bool) -> bool: ...

    def gives_up(self, solves: int) -> bool:
        return False

    def selected(self, point: Array) -> tuple[Array, Array]:
        """Return the form that each unknown selects, and its value."""
        order, values = self.ordered(point)
        chosen = order[self.places(order)]
        return chosen, values[chosen]

    def advanced(self, point: Array, effort: int) -> Array:
        # Short steps converge even where distances are only kept, and whole ones would go round.
        for _ in range(self.steps * effort):
            point = (point + 7 * self.selected(point)[1]) / 8
        return point


class InScalars(Arithmetic):
    steps = 4

    def __init__(self, selections: Sequence[Selection]) -> None:
        self.selections = selections
        self.forms = [form for selection in selections for form in selection.forms]
        self.size = sum(len(selection.levels) for selection in selections)
        ends = accumulate(len(selection.forms) for selection in selections)
        self._stretches = [
            slice(end - len(s.forms), end) for s, end in zip(selections, ends, strict=True)
        ]

    @property
    def is_rational(self) -> bool:
        numbers = (x for form in self.forms for x in (form.constant, *form.coefficients.values()))
        has_rational_weights = all(selection.weights.is_rational for selection in self.selections)
        return has_rational_weights and all(isinstance(x, fmpq) for x in numbers)

    def ordered(self, point: Array) -> tuple[Array, Array]:
        numbers, order = point.tolist(), np.arange(len(self.forms))
        values = [form.at(numbers) for form in self.forms]
        for stretch in self._stretches:
            if stretch.stop - stretch.start > 1:
                order[stretch] = stretch.start + Column.of(values[stretch]).order()
        return order, np.fromiter(values, object)

    def places(self, order: Array) -> Array:
        places = []
        for selection, stretch in zip(self.selections, self._stretches, strict=True):
            run = np.arange(stretch.start, stretch.stop)[:: -1 if selection.from_the_top else 1]
            weights = selection.weights.take(order[run] - stretch.start)
            places.append(run[reaching(weights, selection.levels)])
        return np.concatenate(places)

    def solved(self, chosen: Array, near: Array) -> Array | None:
        forms = [self.forms[i] for i in chosen.tolist()]
        # An undiscounted class that is never left has a free unknown, which stays where it is.
        for members in components([form.coefficients for form in forms]):
            inside, rows = set(members), (forms[i] for i in members)
            if all(row.coefficients.keys() <= inside and vanishes(row.mass - 1) for row in rows):
                forms[members[0]] = Combination(near[members[0]], {})
        with suppress(Undefined):
            return np.fromiter(solve_affine(forms), object)
        return None

    def agree(self, point: Array, image: Array, is_repeat: bool) -> bool:
        # Two formulas may agree only in the case at hand. To ask that is to split the case.
        return all(holds(gap, ZERO) if is_repeat else vanishes(gap) for gap in point - image)


def _floats(numbers: Sequence[Any]) -> Array:
    return np.array([int(x.p) / int(x.q) for x in numbers])


class InFloats(Arithmetic):
    steps = 64

    def __init__(self, exact: InScalars) -> None:
        from scipy.sparse import csr_array

        forms, selections = exact.forms, exact.selections
        numbers, sizes = np.arange(len(selections)), [len(s.levels) for s in selections]
        self._groups = numbers.repeat([len(s.forms) for s in selections])
        self._weights = _floats([w for s in selections for w in s.weights.values()])
        # A level is often exactly a sum of weights, and rounding must not put the sum short of it.
        levels = _floats([u for s in selections for u in s.levels.values()]) - 1e-8
        from_the_top = np.repeat([s.from_the_top for s in selections], sizes)
        self._targets = numbers.repeat(sizes) + np.where(from_the_top, 1 - levels, levels)
        self._constants = _floats([form.constant for form in forms])
        entries = _floats([c for form in forms for c in form.coefficients.values()])
        columns = np.array([j for form in forms for j in form.coefficients], np.intp)
        starts = np.cumsum([0, *(len(form.coefficients) for form in forms)])
        self._matrix = csr_array((entries, columns, starts), (len(forms), exact.size))
        self._order = np.arange(len(forms))

    def ordered(self, point: Array) -> tuple[Array, Array]:
        values = self._constants + self._matrix @ point
        # The last order is nearly right, so this sort is quick; and it leaves ties as they were.
        keys = self._groups + 1j * np.nan_to_num(values[self._order])
        self._order = self._order[keys.argsort(kind="stable")]
        return self._order, values

    def places(self, order: Array) -> Array:
        return self._weights[order].cumsum()[:-1].searchsorted(self._targets)

    def solved(self, chosen: Array, near: Array) -> Array | None:
        from scipy.sparse import identity
        from scipy.sparse.linalg import splu

        with suppress(RuntimeError):
            matrix = identity(len(chosen), format="csr") - self._matrix[chosen]
            point: Array = splu(matrix.tocsc()).solve(self._constants[chosen])
            return point if np.isfinite(point).all() else None
        return None

    def agree(self, point: Array, image: Array, is_repeat: bool) -> bool:
        return bool(np.abs(point - image).max() <= _TOLERANCE * np.abs(point).max())

    def gives_up(self, solves: int) -> bool:
        return solves >= _MOST_FLOAT_SOLVES
