"""Writing cases in several symbols with few and short conditions.

The pieces of a `Piecewise` are tried in order. So a piece's condition may take in anything that
an earlier piece has caught, and any boundary where its formula is right too.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from time import process_time
from typing import Any, NamedTuple

import sympy

from exactrl.errors import Undecided
from exactrl.numbers.algebra.formula import Formula, Scalar, denominator_of
from exactrl.numbers.casework.pieces import Value, at, identity, stands_for
from exactrl.numbers.casework.regions import Region
from exactrl.numbers.casework.relations import as_equations, relation_of
from exactrl.numbers.casework.samples import Sample
from exactrl.numbers.casework.solver import SECONDS_IF_OPTIONAL, Solver
from exactrl.numbers.inputs.expressions import replaced
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Comparison,
)
from exactrl.numbers.signs.deciding import certainly

# After this long, conditions are left as they were found. They are then longer, and still right.
_SECONDS = 4
_POINTS = 4


@dataclass(eq=False)
class _Case:
    region: Region
    value: Value
    fact: Any = None
    served_by: set[Hashable] = field(default_factory=set)
    may_be_caught: bool = False


class _Wrong(NamedTuple):
    """Where a formula must not be used, and some points there that no piece has caught."""

    fact: Any
    points: list[Sample]


def covering_pieces(cases: Sequence[tuple[Region, Value]]) -> list[tuple[Value, Any]]:
    """Return (value, condition) pairs, with one pair for each distinct formula."""
    return _Cover(cases).pieces()


class _Cover:
    def __init__(self, cases: Sequence[tuple[Region, Value]]) -> None:
        self._deadline = process_time() + _SECONDS
        self._cases = [_Case(region, value) for region, value in cases]
        self._formulas: dict[Hashable, Value] = {}
        self._use(cases[0][0].workshop.solver)

    def _use(self, solver: Solver) -> None:
        self._solver = solver
        for case in self._cases:
            case.fact = self._fact(case.region.conditions)
        # What is valid, and has not been caught by a piece so far.
        self._open = [self._fact(self._cases[0].region.givens)]

    def _fact(self, conditions: Sequence[Comparison]) -> Any:
        return self._solver.all_of([self._solver.fact(c) for c in conditions])

    def _is_impossible(self, *facts: Any) -> bool:
        if process_time() > self._deadline:
            return False
        try:
            return self._solver.example([*self._open, *facts], SECONDS_IF_OPTIONAL) is None
        except Undecided:
            return False

    def _avoids(self, wrong: _Wrong, conditions: list[Comparison]) -> bool:
        if any(x.meets(conditions) for x in wrong.points):
            return False
        return self._is_impossible(wrong.fact, self._fact(conditions))

    def _is_thin(self, region: Region) -> bool:
        conditions = region.givens + region.conditions
        if region.pinned or any(c.signs == ZERO for c in conditions):
            return True
        strict = [Comparison(c.difference, c.signs - ZERO) for c in conditions]
        return not any(x.meets(strict) for x in region.samples) and self._is_impossible(
            self._fact(strict)
        )

    def _serves(self, candidate: Value, case: _Case) -> bool:
        region, value = case.region, case.value
        if not isinstance(candidate, float | None) and not isinstance(value, float | None):
            gap = candidate - value
            if any(x.signs(gap) != ZERO for x in region.samples[:1]):
                return False
            if stands_for(candidate, value, region.pinned):
                return self._has_a_value(candidate, case)
            if not isinstance(gap, Formula):
                return False
            agrees = self._solver.all_of(
                [self._fact([Comparison(gap, ZERO)]), self._solver.real(candidate)]
            )
            return self._is_impossible(case.fact, self._solver.z3.Not(agrees))
        return stands_for(candidate, value, region.pinned)

    def _has_a_value(self, candidate: Scalar, case: _Case) -> bool:
        """Fixing one symbol can cancel a pole in another, which the formula still has."""
        if not isinstance(candidate, Formula) or isinstance(case.value, float | None):
            return True
        if candidate.trimmed.ring.only_symbols:
            below = replaced(denominator_of(candidate), case.region.pinned)
            if certainly(below, NONZERO):
                return True
        solver = self._solver
        fails = solver.z3.Not(solver.real(candidate))
        return self._is_impossible(case.fact, solver.real(case.value), fails)

    def _choose_formulas(self) -> None:
        """A boundary gets a formula of its own only if none of the others is right there."""
        thin = []
        for case in self._cases:
            if self._is_thin(case.region):
                thin.append(case)
            else:
                case.served_by = {identity(case.value)}
                self._formulas.setdefault(identity(case.value), case.value)
        for case in sorted(thin, key=lambda case: len(case.region.pinned)):
            own = identity(case.value)
            case.served_by = {
                k for k, f in self._formulas.items() if k == own or self._serves(f, case)
            }
            if not case.served_by:
                value = at(case.value, case.region.pinned)
                case.served_by = {identity(value)}
                self._formulas = {identity(value): value} | self._formulas

    def pieces(self) -> list[tuple[Value, Any]]:
        self._choose_formulas()
        self._use(Solver())  # The formulas' roots and degrees would slow every later question.
        *earlier, last = self._formulas
        pieces, left = [], list(self._cases)
        for key in earlier:
            others = [case for case in left if key not in case.served_by]
            wrong = _Wrong(
                self._solver.any_of([case.fact for case in others]),
                [
                    x
                    for case in others
                    if not case.may_be_caught
                    for x in case.region.samples[:_POINTS]
                ],
            )
            due = [case for case in left if case.served_by == {key}]
            left = [case for case in left if case.served_by != {key}]
            for case in left:
                case.may_be_caught |= key in case.served_by
                case.served_by.discard(key)
            if alternatives := self._alternatives(due, wrong):
                condition = sympy.Or(*(sympy.And(*map(relation_of, x)) for x in alternatives))
                pieces.append((self._formulas[key], condition))
        return [*pieces, (self._formulas[last], sympy.true)]

    def _alternatives(self, due: list[_Case], wrong: _Wrong) -> list[list[Comparison]]:
        """Return lists of conditions that between them catch the cases, and mark those caught."""
        hull = self._hull(due, wrong) if len(due) > 1 else None
        caught: list[tuple[list[Comparison], Any]] = []
        for found in [hull] if hull else [case.region.conditions for case in due]:
            if not self._is_impossible(self._fact(found), *(fails for _, fails in caught)):
                conditions = self._widened(found, wrong)
                caught.append((conditions, self._solver.z3.Not(self._fact(conditions))))
        # The later ones may have come out wide enough to do an earlier one's work.
        anywhere = self._solver.any_of([case.fact for case in due])
        for place in reversed(range(len(caught) - 1)):
            others = caught[:place] + caught[place + 1 :]
            if self._is_impossible(anywhere, *(fails for _, fails in others)):
                caught = others
        self._open += [fails for _, fails in caught]
        return [conditions for conditions, _ in caught]

    def _hull(self, due: list[_Case], wrong: _Wrong) -> Sequence[Comparison] | None:
        """Return the conditions that all these cases meet, if those are enough for the piece."""
        samples = [x for case in due for x in case.region.samples[:1]]
        anywhere, shared = self._solver.any_of([case.fact for case in due]), []
        seen = {
            (identity(c.difference), c.signs): c for case in due for c in case.region.conditions
        }
        for condition in seen.values():
            x, signs = condition.difference, condition.signs
            for trial in (signs, signs | ZERO) if signs in (NEGATIVE, POSITIVE) else (signs,):
                is_met = all(sample.signs(x) <= trial for sample in samples)
                fails = self._solver.z3.Not(self._fact([Comparison(x, trial)]))
                if is_met and self._is_impossible(anywhere, fails):
                    shared.append(Comparison(x, trial))
                    break
        return shared if self._avoids(wrong, shared) else None

    def _widened(self, conditions: Sequence[Comparison], wrong: _Wrong) -> list[Comparison]:
        """Drop each condition, or failing that let it hold with equality, if no harm comes."""
        kept = list(conditions)
        for place in reversed(range(len(kept))):
            weaker = Comparison(kept[place].difference, kept[place].signs | ZERO)
            is_strict = kept[place].signs in (NEGATIVE, POSITIVE)
            for substitute in [[], [weaker]] if is_strict else [[]]:
                trial = kept[:place] + substitute + kept[place + 1 :]
                if self._avoids(wrong, trial):
                    kept = trial
                    break
        return as_equations(kept)
