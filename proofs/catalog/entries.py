"""A row of the catalogue."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from proofs.claims.verdicts import Status, Verdict
from proofs.kernel.axioms import NoRule
from proofs.statements.statement import Statement, first_line

_TRIALS_OF_A_DEFINITION = 80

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

    def theorem(self, id: str, *definitions: Statement) -> Callable[[Check], None]:
        """Add a true row. It is proved only if the library also follows the definitions."""

        def add(derive: Check) -> None:
            check = partial(_checked, derive, definitions)
            self.append(Entry(id, first_line(derive), Status.PROVED, check))

        return add

    def statement(self, id: str, *definitions: Statement) -> Callable[[Statement], None]:
        expected = Status.REFUTED if id.endswith("/twin") else Status.PROVED

        def add(stated: Statement) -> None:
            check = partial(_checked, stated.check, definitions)
            self.append(Entry(id, stated.text, expected, check))

        return add


def _checked(derive: Check, definitions: Sequence[Statement], seconds: float, seed: int) -> Verdict:
    try:
        verdict = derive(seconds, seed)
        for definition in definitions if verdict.status == Status.PROVED else ():
            run = definition.search(math.inf, seed, _TRIALS_OF_A_DEFINITION)
            if run.status == Status.REFUTED or run.faulty:
                raise NoRule(f"the library departs from a definition. {definition.text}\n{run!r}")
    except NoRule as error:
        return Verdict(Status.UNKNOWN, "nothing", reason=f"not proved, as {error}")
    return verdict
