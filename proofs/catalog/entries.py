"""A row of the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import exactrl as rl
from proofs.claims.verdicts import Status, Verdict
from proofs.kernel.axioms import NoRule
from proofs.statements.statement import Statement, first_line

Check = Callable[[float, int], Verdict]


@dataclass(frozen=True)
class Entry:
    """`check` takes the seconds and the seed for any search that it makes."""

    id: str
    statement: str
    expected: Status
    check: Check


class Entries(list[Entry]):
    """Collects rows. The statement of each is the first line of its docstring."""

    def theorem(self, id: str) -> Callable[[Check], None]:
        def add(derive: Check) -> None:
            def check(seconds: float, seed: int) -> Verdict:
                try:
                    return derive(seconds, seed)
                except NoRule as error:
                    return Verdict(Status.UNKNOWN, "nothing", reason=f"not proved, as {error}")

            self.append(Entry(id, first_line(derive), Status.PROVED, check))

        return add

    def statement(self, id: str) -> Callable[[Statement], None]:
        expected = Status.REFUTED if id.endswith("/twin") else Status.PROVED
        return lambda stated: self.append(Entry(id, stated.text, expected, stated.check))


def distances(
    operator: rl.Operator, metric: rl.Metric, mdp: rl.MDP, pi: Any, u: Any, v: Any
) -> tuple[Any, Any]:
    """Return the distance between two estimates after a backup, and before it."""
    return metric(operator.apply(mdp, u, pi), operator.apply(mdp, v, pi)), metric(u, v)
