"""Running a function once in each region where its comparisons have one outcome."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.errors import (
    ExactRLError,
    LimitExceeded,
    ModelError,
    NumberError,
    Undecided,
    Undefined,
)
from exactrl.numbers.algebra.extrema import precedes
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar, absorb, denominator_of
from exactrl.numbers.algebra.rings import Role
from exactrl.numbers.casework.regions import Region
from exactrl.numbers.casework.samples import Sample
from exactrl.numbers.casework.solver import SECONDS, SECONDS_IF_OPTIONAL
from exactrl.numbers.inputs.expressions import replaced
from exactrl.numbers.signs.comparisons import ANY_SIGN, Comparison, Signs, settled
from exactrl.numbers.signs.deciding import holds, implied
from exactrl.numbers.signs.observers import Observer, observed
from exactrl.size_limits import current_limit


@dataclass(frozen=True, eq=False)
class Failure:
    """The result of a case in which there is no answer."""

    error: ExactRLError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Failure) and repr(self.error) == repr(other.error)

    def __hash__(self) -> int:
        return hash(repr(self.error))


class _NoValuesLeft(BaseException):
    """The region turns out to lie where the input is not valid."""


class _Splitter(Observer):
    """Answers for one region. Where both answers occur, it keeps one part and queues the other."""

    splits = True

    def __init__(self, region: Region, known: dict[Hashable, Signs], queue: _Queue) -> None:
        super().__init__()
        self.region, self._known, self._queue = region, known, queue
        # The roles that arose within this case, with any condition that each added to it.
        self.assumed: dict[Role, Comparison | None] = {}

    def admit(self, roles: frozenset[Role]) -> None:
        if not roles <= self.region.roles:
            if (region := self.region.given(roles)) is None:
                raise _NoValuesLeft
            self.region = region

    def assume(self, role: Role) -> bool:
        if self._queue.cases == 1 or role in self.region.roles:
            self.admit(frozenset([role]))
            return True
        if role not in self.assumed:
            self.assumed[role] = None
            x = absorb(role.expression)
            assert isinstance(x, Formula)
            if not x.ring.has_branches and not self.implies(Comparison(x, role.signs)):
                with suppress(Undecided):
                    self._confine(role, Comparison(x, role.signs))
        return False

    def _confine(self, role: Role, condition: Comparison) -> None:
        if (part := self.region.where(condition)) is None:
            raise _NoValuesLeft
        self.region, self.assumed[role] = part, condition

    def without(self, roles: frozenset[Role]) -> Region:
        """Return the region, less the conditions that only say that these roles are met."""
        stated = [self.assumed.get(role) for role in roles]
        conditions = tuple(c for c in self.region.conditions if c not in stated)
        return replace(self.region, conditions=conditions)

    @cached_property
    def _point(self) -> Sample:
        return self.region.some_point()

    def likely(self, x: Scalar) -> fmpq | None:
        value = self._point.value(x)
        return value if isinstance(value, fmpq) else None

    def _possible(self, x: Formula) -> Signs:
        if (signs := self._known.get(x.key)) is None:
            signs = self._known[x.key] = self.region.signs(x) & x.signs
        return signs

    def _part(self, x: Formula, signs: Signs, seconds: float = SECONDS) -> Region | None:
        if (possible := self._possible(x)) and possible <= signs:
            return self.region
        part = self.region.where(Comparison(x, signs), seconds) if possible & signs else None
        if part is None:
            self._known[x.key] = possible - signs
        return part

    def _plain(self, x: Formula) -> Scalar:
        self.admit(x.ring.roles)
        has_chart = x.ring.only_symbols and len(x.ring.symbols) == 1
        if not has_chart and (x.ring.has_branches or self.region.pinned):
            return replaced(x, self.region.pinned)
        return x

    def _cleared(self, x: Scalar) -> Scalar:
        """Multiply by the size of the denominator: a condition must make sense in every case."""
        if not isinstance(x, Formula) or x.denominator.is_one():
            return x
        below = denominator_of(x)
        return x * below * (1 if precedes(NOUGHT, below) else -1)

    def decide(self, comparison: Comparison) -> bool:
        x, signs = self._cleared(self._plain(comparison.difference)), comparison.signs
        if not isinstance(x, Formula) or (answer := settled(x.signs, signs)) is not None:
            return holds(x, signs)
        try:
            yes = self._part(x, signs)
            no = yes and self._part(x, ANY_SIGN - signs)
        except Undecided as error:
            raise Undecided(
                f"cannot decide where {comparison}: {error}. Give some of its symbols numbers, "
                'or ranges that settle it, as in exactrl.parameter("p", "(0, 1)").'
            ) from None
        if not (yes and no):
            return yes is not None
        answer, possible = not self._point.signs(x).isdisjoint(signs), self._possible(x)
        parts = [(yes, possible & signs), (no, possible - signs)]
        (self.region, self._known[x.key]), (other, there) = parts if answer else parts[::-1]
        # What a chart shows is found again more exactly, in the smaller region.
        self._queue.add(other, (self._known if other.linked else {}) | {x.key: there}, comparison)
        return answer

    def implies(self, comparison: Comparison) -> bool:
        x = self._plain(comparison.difference)
        if not isinstance(x, Formula) or settled(x.signs, comparison.signs) is not None:
            return implied(x, comparison.signs)
        try:
            return self._part(x, ANY_SIGN - comparison.signs, SECONDS_IF_OPTIONAL) is None
        except Undecided:
            return False

    def simplified(self, x: Formula) -> Scalar:
        return replaced(x, self.region.pinned) if self.region.pinned else x


class _Queue(deque[tuple[Region, dict[Hashable, Signs]]]):
    """Widest regions first, so that too many cases show after a few runs."""

    cases = 1

    def add(self, region: Region, known: dict[Hashable, Signs], cause: Comparison) -> None:
        self.cases += 1
        if self.cases > (most := current_limit("cases")):
            raise LimitExceeded(
                f"the answer has to be worked out in more than {most:,} cases; the last turned on "
                f"whether {cause}. Give some symbols numbers or narrower ranges, or raise the "
                "limit with exactrl.limits(cases=...)."
            )
        self.append((region, known))


def split(function: Callable[[], Any], roles: frozenset[Role]) -> list[tuple[Region, Any]]:
    """Return disjoint regions that cover the valid values, with the function's result in each."""
    queue, cases = _Queue([(Region(), {})]), []
    while queue:
        splitter = _Splitter(*queue.popleft(), queue)
        try:
            # Root finding leaves float flags set, which NumPy would report as its own.
            with observed(splitter), np.errstate(all="ignore"):
                splitter.admit(roles)
                result = function()
        except _NoValuesLeft:
            continue
        except (ModelError, NumberError, Undefined) as error:
            result = Failure(error)
        cases.append((splitter, result))
    # A role that came with the input confines every case, even if only one of them met it.
    roles = roles.union(*(case.region.roles for case, _ in cases))
    roles |= {r for c, _ in cases[:1] for r in c.assumed if all(r in c.assumed for c, _ in cases)}
    valid = [(part, result) for case, result in cases if (part := case.without(roles).given(roles))]
    if not valid:
        raise NumberError("no values of the symbols suit all their uses")
    return valid
