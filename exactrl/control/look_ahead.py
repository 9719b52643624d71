"""Action values, from the values of the states that follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from exactrl.control.problems import Extended, Problem
from exactrl.mdp.values import infinity_among
from exactrl.numbers.deferred import as_held


class LookAhead(Sequence[Extended]):
    """Q = r + gamma P V. Each entry is found when it is read: all can cost more than V did.

    A step into a state of infinite value must have a positive weight, as the case that would
    decide that is over by the time of reading.
    """

    def __init__(self, problem: Problem, values: Sequence[Any], names: Sequence[Any]) -> None:
        self._problem, self._values, self._names = problem, values, names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, pair: Any) -> Any:
        if isinstance(pair, slice):
            return [self[k] for k in range(len(self))[pair]]
        infinity = infinity_among(
            map(as_held(self._values).__getitem__, self._problem.rows[pair]), *self._names[pair]
        )
        return infinity or self._problem.backed_up(pair, self._values)
