"""Statements that the kernel derives afresh on each run, with no solver."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
import sympy

from exactrl.numbers import NumberLike, Observer, Scalar, observed, read_number
from proofs.claims.checksums import sealed
from proofs.claims.deadlines import finishes
from proofs.claims.domains import Domain
from proofs.claims.runs import Ending
from proofs.claims.verdicts import ClaimError, Status, Step, Verdict
from proofs.kernel.axioms import Axiom, NoRule, labels
from proofs.provers.guards import Instance, guard, over_symbols
from proofs.search.trials import Trials
from proofs.statements.claims import Claim
from proofs.statements.statement import DEFAULT_SECONDS, Statement, read_seconds

FORMAT, VERSION = "exactrl-derivation", 1
_SHARE_OF_SEARCH = 0.3
_LEAST_SECONDS = 1
_MOST_POINTS_OF_A_HINT = 2


class Derived(Statement):
    @abstractmethod
    def derive(self) -> Verdict:
        """Return the proof, or raise `NoRule`."""

    @abstractmethod
    def as_claim(self) -> Claim:
        """Return the claim on small shapes whose counterexamples refute the statement."""

    def search(
        self, seconds: float = DEFAULT_SECONDS, seed: int = 0, evaluations: int | None = None
    ) -> Verdict:
        return self.as_claim().search(seconds, seed, evaluations)

    def check(self, seconds: float = DEFAULT_SECONDS, seed: int = 0) -> Verdict:
        seconds = read_seconds(seconds)
        try:
            return self.derived_by(monotonic() + max(seconds, _LEAST_SECONDS))
        except NoRule as error:
            return self._search_instead(str(error), seconds, seed)

    def derived_by(self, deadline: float) -> Verdict:
        found: list[Verdict] = []
        if finishes(lambda: found.append(self.derive()), deadline):
            return self._recorded(found[0])
        return Verdict(Status.UNKNOWN, "nothing", reason="the derivation did not end in time")

    def refuted_at(
        self, claim: Claim, points: Iterable[Mapping[str, Any]], deadline: float
    ) -> Verdict | None:
        """Try arguments that sampling takes long to find."""
        trials = Trials(claim.function)
        values = [{"symbols": x} for x in _members(claim.domains.get("symbols"))] or [{}]

        def work() -> None:
            for point, symbols in ((point, symbols) for point in points for symbols in values):
                if monotonic() > deadline or trials.refutes({**point, **symbols}):
                    return

        finishes(work, deadline)
        if trials.witness is not None:
            trials.require_repeatable(trials.witness, Ending.FAILED)
        return None if trials.witness is None else claim.unproved(trials)

    def _recorded(self, verdict: Verdict) -> Verdict:
        """Add the record of a proof, with which `replay` compares a later one."""
        if verdict.status != Status.PROVED:
            return verdict
        record = {
            "format": FORMAT,
            "version": VERSION,
            "name": "statement",
            "statement": self.text,
            "scope": verdict.scope,
            "axioms": list(verdict.axioms),
            "steps": [[step.rule, step.depth, step.statement] for step in verdict.steps],
        }
        return replace(verdict, certificate=sealed(record))


def _members(domain: Domain | None) -> Sequence[Any]:
    return (domain.members or ())[:_MOST_POINTS_OF_A_HINT] if domain else ()


class Check(Derived):
    """A statement about every size, which is tried on small shapes where no rule gives it.

    Attributes:
        size: The size that the user stated. The statement is then only about those up to it.
    """

    size: int | None = None
    searched_size, proved_size = 3, 2

    @abstractmethod
    def instance(self, *arguments: Any, **named: Any) -> Any:
        """State one case."""

    @abstractmethod
    def domains(self, size: int) -> Mapping[str, Domain]: ...

    def symbols(self) -> Iterable[sympy.Symbol]:
        """Return the symbols at which any value in their ranges makes a fair counterexample."""
        return ()

    def hints(self) -> Iterable[Mapping[str, Any]]:
        return ()

    def shapes_suffice(self) -> bool:
        """Return whether the instances up to `size` are the whole of the statement."""
        return self.size is not None

    def claim(self, size: int) -> Claim:
        instance: Instance = self.instance
        stated = Claim(*over_symbols(instance, self.domains(self.size or size), self.symbols()))
        stated.text = self.text
        return stated

    def as_claim(self) -> Claim:
        return self.claim(self.searched_size)

    def proved(
        self, scope: str, axioms: frozenset[Axiom], steps: Iterable[Step], general: bool = True
    ) -> Verdict:
        """Return the verdict on a derivation, unless runs on numbers contradict it."""
        caveat = guard(self.instance, self.domains(self.searched_size), f"that {self.text}")
        lines = tuple(steps)
        reason = "\n".join(filter(None, [lines[-1].statement, caveat]))
        return Verdict(Status.PROVED, scope, general, labels(axioms), reason=reason, steps=lines)

    def search(
        self, seconds: float = DEFAULT_SECONDS, seed: int = 0, evaluations: int | None = None
    ) -> Verdict:
        stated, deadline = self.as_claim(), monotonic() + read_seconds(seconds)
        hinted = self.refuted_at(stated, self.hints() if self.size is None else (), deadline)
        return stated.search(seconds, seed, evaluations) if hinted is None else hinted

    def can_prove_shapes(self) -> bool:
        """Return whether a proof of `claim` is a proof of the statement at that size.

        It is not where the claim gives symbols only a few of their values.
        """
        return not self.symbols()

    def _search_instead(self, why_unproved: str, seconds: float, seed: int) -> Verdict:
        if not self.can_prove_shapes():
            return super()._search_instead(why_unproved, seconds, seed)
        if self.shapes_suffice():
            return self.claim(self.proved_size).check(seconds, seed)
        deadline = monotonic() + seconds
        searched = super()._search_instead(why_unproved, seconds * _SHARE_OF_SEARCH, seed)
        if searched.status == Status.REFUTED or searched.faulty or monotonic() >= deadline:
            return searched
        small = self.claim(self.proved_size).check(max(deadline - monotonic(), 0.01), seed)
        if small.status == Status.REFUTED:
            return small
        if small.status == Status.PROVED:
            reason = f"{searched.reason}\nit is proved for {small.scope}"
            return replace(searched, reason=reason, shapes=small.shapes, axioms=small.axioms)
        return replace(searched, shapes=small.shapes)


def read_exactly(number: NumberLike, place: str, context: object = None) -> Scalar:
    """Read a number of a statement, and refuse one that rounding has touched."""
    value, floats = read_number(number, place, context), [number]
    if isinstance(number, sympy.Expr):
        floats = [float(x) for x in number.atoms(sympy.Float)]
    with observed(observer := Observer()):
        for x in floats:
            if isinstance(x, float | np.floating):
                read_number(x)
    if observer.escapes:
        raise ClaimError(
            f"{place} holds {observer.escapes[0]}, so rounding would decide the verdict. "
            'Write it exactly, as in "sqrt(0.95)" or "0.99^9".'
        )
    return value
