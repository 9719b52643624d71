"""Collecting the rows of the catalogue, each guarded by the definitions that it rests on."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from proofs.catalog.derivations import Check, Derivation, Entry, derived
from proofs.catalog.runs import once
from proofs.claims.verdicts import Status, Verdict, assignments
from proofs.kernel.axioms import NoRule
from proofs.statements.statement import Statement, first_line

_TRIALS_OF_A_DEFINITION = 80


class Entries(list[Entry]):
    """Collects rows. The statement of each is the first line of its docstring.

    A row is proved only if the library also follows the `definitions` that it names.
    """

    def add(
        self,
        id: str,
        text: str,
        expected: Status,
        check: Check,
        definitions: Sequence[Statement],
        stated: Statement | None = None,
    ) -> Entry:
        guarded = partial(_checked, check, definitions)
        self.append(Entry(id, text, expected, partial(once, guarded), stated))
        return self[-1]

    def theorem(
        self, id: str, scope: str, *definitions: Statement, family: bool = False
    ) -> Callable[[Derivation], Entry]:
        """Add a true row, from a function that yields the parts of its proof.

        It is general if every part is, unless the parts cover only a `family` of its cases.
        """

        def add(derive: Derivation) -> Entry:
            def check(seconds: float, seed: int) -> Verdict:
                verdict = derived(derive, scope, seconds, seed)
                return replace(verdict, general=verdict.general and not family)

            return self.add(id, first_line(derive), Status.PROVED, check, definitions)

        return add

    def cited(self, id: str, scope: str, *definitions: Statement) -> Callable[[Derivation], Entry]:
        """Add a classical result that is an axiom. The function yields that, and instances."""
        return lambda derive: self.add(
            id, first_line(derive), Status.CITED, partial(_cited, derive, scope), definitions
        )

    def refutation(
        self, id: str, witness: Mapping[str, Any], *definitions: Statement
    ) -> Callable[[Derivation], Entry]:
        """Add a false row that no single run refutes, from a proof that it fails at the witness."""
        return lambda derive: self.add(
            id, first_line(derive), Status.REFUTED, partial(_refuted, derive, witness), definitions
        )

    def statement(self, id: str, *definitions: Statement) -> Callable[[Statement], Entry]:
        """Add a row that is one statement. A twin, or an erratum as printed, is a false one."""
        is_false = id.endswith("/twin") or (id.startswith("erratum-") and "/" not in id)
        expected = Status.REFUTED if is_false else Status.PROVED
        return lambda stated: self.add(
            id,
            stated.text,
            expected,
            stated.check if is_false else stated.prove,
            definitions,
            stated,
        )


def _checked(derive: Check, definitions: Sequence[Statement], seconds: float, seed: int) -> Verdict:
    try:
        verdict = derive(seconds, seed)
        # One exact run refutes by itself. Whatever was derived rests on the definitions.
        for definition in definitions if verdict.status == Status.PROVED or verdict.steps else ():
            run = once(definition.search, math.inf, seed, _TRIALS_OF_A_DEFINITION)
            if run.status == Status.REFUTED or run.faulty:
                raise NoRule(f"the library departs from a definition. {definition.text}\n{run!r}")
    except NoRule as error:
        return Verdict(Status.UNKNOWN, "nothing", reason=f"not proved, as {error}")
    return verdict


def _cited(derive: Derivation, scope: str, seconds: float, seed: int) -> Verdict:
    verdict = derived(derive, scope, seconds, seed)
    is_confirmed = verdict.status == Status.PROVED
    return replace(verdict, status=Status.CITED, general=False) if is_confirmed else verdict


def _refuted(derive: Derivation, witness: Mapping[str, Any], seconds: float, seed: int) -> Verdict:
    verdict = derived(derive, "", seconds, seed)
    if verdict.status != Status.PROVED:
        raise NoRule(f"a step of the refutation is {verdict!r}")
    why = verdict.reason.splitlines()[-1]
    scope = "; ".join(assignments(witness))
    return replace(
        verdict, status=Status.REFUTED, scope=scope, general=False, witness=witness, reason=why
    )
