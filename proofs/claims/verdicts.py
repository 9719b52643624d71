"""What a check found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, NoReturn

from exactrl import ExactRLError
from exactrl.notebook import Displayed
from exactrl.numbers import listed, quoted


class ClaimError(ExactRLError, ValueError):
    """A claim or a domain is malformed."""


class UnexpectedVerdict(ExactRLError, AssertionError):
    """A verdict is not the one that was required."""


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    CITED = "cited"  # Only in the catalogue: an axiom, of which instances were checked.

    def __repr__(self) -> str:
        return repr(self.value)


class Step(NamedTuple):
    """One line of a proof.

    Attributes:
        depth: How many case distinctions the line is inside.
        formula: The mathematics of the statement, if it has any, for `sympy.sympify`.
    """

    statement: str
    rule: str
    depth: int = 0
    formula: Any = None


@dataclass(frozen=True, repr=False)
class Verdict(Displayed):
    """Proved, with scope and axioms; refuted, with a witness; or unknown, with the reason.

    Attributes:
        scope: What was proved, or what was searched.
        general: Whether it is proved for every size.
        witness: The arguments at which the claim is false.
        reason: The derivation in brief, the comparison that failed, or why neither was found.
        faulty: Whether the claim raised an error, used inexact arithmetic, did not end, is not
            deterministic, or has contradictory hypotheses.
        shapes: The shapes of a claim's arguments for which it was proved, whatever the status.
        steps: The proof, line by line.
        certificate: The proof of a claim as JSON data, for `proofs.replay`.
    """

    _layouts = "proofs.statements.layouts"

    status: Status
    scope: str
    general: bool = False
    axioms: tuple[str, ...] = ()
    witness: Mapping[str, Any] | None = None
    reason: str = ""
    faulty: bool = False
    shapes: tuple[str, ...] = ()
    steps: tuple[Step, ...] = field(default=(), compare=False)
    certificate: dict[str, Any] | None = field(default=None, compare=False)

    def __bool__(self) -> NoReturn:
        raise ClaimError(
            'a verdict is neither true nor false, since it may be "unknown". '
            'Test verdict.status, or call verdict.require("proved").'
        )

    def __hash__(self) -> int:
        return hash((self.status, self.scope))

    def require(self, status: str = "proved") -> Verdict:
        """Return this verdict if it has the status, and raise `UnexpectedVerdict` if not."""
        if status not in list(Status):
            raise ClaimError(f"a status is one of {', '.join(Status)}, not {quoted(status)}")
        if self.status != status:
            raise UnexpectedVerdict(f"expected {status}, but the verdict is {self!r}")
        return self

    def __repr__(self) -> str:
        lines = [f"{self.status}: {self.scope}", *self.reason.splitlines()]
        lines += assignments(self.witness or {})
        if self.axioms:
            lines.append(f"axioms: {', '.join(self.axioms)}")
        return "\n  ".join(lines)


def assignments(arguments: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {text_of(value)}" for name, value in arguments.items()]


def text_of(value: object) -> str:
    """Return short text for an argument or a side of a relation."""
    if type(value) is dict:
        items = list(value.items())
        return f"{{{listed(items, lambda kv: f'{quoted(kv[0])}: {text_of(kv[1])}', 'entries')}}}"
    if isinstance(value, list | tuple):
        return f"[{listed(value, text_of, 'entries')}]"
    return repr(value) if type(value).__module__.startswith("exactrl") else quoted(value)


def conjunction(scope: str, parts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on a statement that follows from all the parts together."""
    verdicts = list(parts)
    for status in (Status.REFUTED, Status.UNKNOWN):
        for verdict in verdicts:
            if verdict.status == status:
                return verdict
    return Verdict(
        Status.PROVED,
        scope,
        general=all(verdict.general for verdict in verdicts),
        axioms=tuple(sorted({axiom for verdict in verdicts for axiom in verdict.axioms})),
        reason="\n".join(verdict.reason for verdict in verdicts),
        steps=tuple(step for verdict in verdicts for step in verdict.steps),
    )
