"""Gathering the equations of a fixed point."""

from collections.abc import Sequence
from functools import cache

from flint import fmpq

from exactrl.distributions.finite.projections import Ends
from exactrl.numbers import NOUGHT, ONE, Column, Scalar
from exactrl.operators.equations.forms import (
    Combination,
    Selection,
    Value,
    as_combination,
    solve_affine,
    unknowns,
)
from exactrl.operators.equations.piecewise import solve_selections

_TOP, _MIDDLE, _BOTTOM = (Column.of([level]) for level in (ONE, fmpq(1, 2), fmpq(1, 4)))


@cache
def _equal_weights(count: int) -> Column:
    return Column.over([1] * count, count)


class System:
    """Unknowns, numbered in the order in which they are made, and an equation for each."""

    def __init__(self) -> None:
        self._forms: list[Value] = []
        self._selections: dict[int, Selection] = {}

    @property
    def size(self) -> int:
        return len(self._forms)

    def reserved(self, count: int) -> list[Combination]:
        """Return new unknowns, whose equations are still to come."""
        self._forms += [NOUGHT] * count
        return unknowns(self.size - count, count)

    def define(self, first: int, forms: Sequence[Value]) -> None:
        self._forms[first : first + len(forms)] = forms

    def named(self, form: Value) -> Combination:
        """Return a new unknown that equals the form."""
        self._forms.append(form)
        return unknowns(self.size - 1, 1)[0]

    def quantiles(
        self, forms: Sequence[Value], weights: Column, levels: Column
    ) -> list[Combination]:
        self._selections[self.size] = Selection(list(map(as_combination, forms)), weights, levels)
        return self.reserved(len(levels))

    def largest(self, forms: Sequence[Value]) -> Combination:
        return self.quantiles(forms, _equal_weights(len(forms)), _TOP)[0]

    def clipped(self, form: Value, ends: Ends) -> Value:
        low, high = ends
        if high is None:
            return form if low is None else self.largest([low, form])
        if low is None:
            return self.quantiles([form, high], _equal_weights(2), _BOTTOM)[0]
        return self.quantiles([low, form, high], _equal_weights(3), _MIDDLE)[0]

    def solution(self) -> Sequence[Scalar]:
        """Return the only solution. Raise `Undefined` if there is not one, or `Undecided`."""
        forms = list(map(as_combination, self._forms))
        if not self._selections:
            return solve_affine(forms)
        selections, place = [], 0
        while place < self.size:
            plain = Selection([forms[place]], _TOP, _TOP)
            selections.append(self._selections.get(place, plain))
            place += len(selections[-1].levels)
        return solve_selections(selections)
