"""A linear program that prints itself and checks a candidate exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from exactrl.mdp import MDP
from exactrl.numbers import (
    NEGATIVE,
    NONNEGATIVE,
    ZERO,
    HoldsNumbers,
    Result,
    Scalar,
    Table,
    by_cases,
    certainly,
    holds,
    listed,
    publish,
    show,
    vanishes,
)
from exactrl.numbers.deferred import sum_of_products

Terms = Mapping[int, Scalar]  # The coefficients of some of the variables, by their places.


class Constraint(NamedTuple):
    """The sum of the terms equals the bound, or is at least the bound."""

    terms: Terms
    is_equation: bool
    bound: Scalar


@dataclass(frozen=True, repr=False)
class LinearProgram(HoldsNumbers):
    """One of an MDP's two linear programs. It prints as its objective and its constraints."""

    mdp: MDP
    weights: Table

    sense: ClassVar[str]

    @property
    def solution(self) -> Table:
        """An optimal solution."""
        raise NotImplementedError

    @property
    @by_cases
    def objective(self) -> Result:
        """The optimal value of the objective."""
        return self.objective_at(self.solution)

    @by_cases
    def objective_at(self, candidate: Any) -> Result:
        return publish(self.worth(candidate))

    @by_cases
    def violations(self, candidate: Any) -> tuple[str, ...]:
        """Return each constraint that the candidate breaks, and the value of its left side."""
        return self.faults(candidate)

    def faults(self, candidate: Any) -> tuple[str, ...]:
        """Return the violations in the present case."""
        point = self._read(candidate)
        return tuple(
            f"{self._text(constraint)} fails: the left side is {show(left)}"
            for constraint, left in self._broken(point)
        )

    @by_cases
    def is_feasible(self, candidate: Any) -> bool:
        return next(self._broken(self._read(candidate)), None) is None

    def worth(self, candidate: Any) -> Scalar:
        """Return the objective as the library holds it."""
        return _sum(self._costs(), self._read(candidate))

    def scalars(self) -> Iterator[Scalar]:
        yield from self.mdp.scalars()
        yield from self.weights.scalars()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> LinearProgram:
        return replace(self, mdp=self.mdp.mapped(function), weights=self.weights.mapped(function))

    def _costs(self) -> Terms:
        raise NotImplementedError

    def _constraints(self) -> list[Constraint]:
        raise NotImplementedError

    def _read(self, candidate: Any) -> Sequence[Scalar]:
        raise NotImplementedError

    def _variable(self, place: int) -> str:
        raise NotImplementedError

    def _broken(self, point: Sequence[Scalar]) -> Iterator[tuple[Constraint, Scalar]]:
        for constraint in self._constraints():
            left = _sum(constraint.terms, point)
            if not holds(left - constraint.bound, ZERO if constraint.is_equation else NONNEGATIVE):
                yield constraint, left

    def _sum_text(self, terms: Terms) -> str:
        def text(place: int) -> str:
            is_negative = certainly(terms[place], NEGATIVE)
            factor = show(-terms[place] if is_negative else terms[place])
            if factor.startswith("-") and " " not in factor:
                is_negative, factor = not is_negative, factor[1:]
            factor = "" if factor == "1" else f"({factor}) " if " " in factor else f"{factor} "
            return f"{'-' if is_negative else '+'} {factor}{self._variable(place)}"

        places = [place for place, coefficient in terms.items() if not vanishes(coefficient)]
        return listed(places, text, "terms", 6, " ").removeprefix("+ ") or "0"

    def _text(self, constraint: Constraint) -> str:
        terms, is_equation, bound = constraint
        return f"{self._sum_text(terms)} {'=' if is_equation else '>='} {show(bound)}"

    def __repr__(self) -> str:
        rows = listed(self._constraints(), self._text, "constraints", 16, "\n  ")
        return f"{self.sense} {self._sum_text(self._costs())}\nsubject to\n  {rows}"


def _sum(terms: Terms, point: Sequence[Scalar]) -> Scalar:
    return sum_of_products([(coefficient, point[place]) for place, coefficient in terms.items()])
