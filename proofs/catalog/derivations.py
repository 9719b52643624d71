"""The parts that the proof of a row is made of, and how each is checked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from proofs.catalog.runs import once
from proofs.claims.domains import one_of, reals
from proofs.claims.verdicts import Status, Step, Verdict, conjunction
from proofs.kernel.axioms import Axiom, NoRule, labels
from proofs.statements.claims import Claim
from proofs.statements.statement import Statement

_MOST_STEPS_OF_A_PART = 24

Check = Callable[[float, int], Verdict]


@dataclass(frozen=True)
class Entry:
    """`check` takes the seconds and the seed for any search that it makes.

    `stated` is the row's statement, where the row is just one.
    """

    id: str
    statement: str
    expected: Status
    check: Check
    stated: Statement | None = None


@dataclass(frozen=True, eq=False)
class Fact:
    """A claim about a few reals, or about given objects. It has no size, so a proof is general."""

    claim: Claim


@dataclass(frozen=True)
class Counterexample:
    """The search must refute this claim. Its witness becomes the row's."""

    claim: Claim


# An Entry is an earlier row, a Statement a piece of this one, and a Verdict the result of a rule.
Part = Entry | Fact | Counterexample | Statement | Verdict
Parts = Iterator[Part]
Derivation = Callable[[], Parts]


def lemma(**intervals: str) -> Callable[[Callable[..., Any]], Fact]:
    """State a fact about all reals of the intervals."""
    domains = {name: reals(interval) for name, interval in intervals.items()}
    return lambda function: Fact(Claim(function, domains))


def at(**values: Any) -> Callable[[Callable[..., Any]], Claim]:
    """State a claim about just these values."""
    domains = {name: one_of([value]) for name, value in values.items()}
    return lambda function: Claim(function, domains)


def by(rule: str, statement: str, axioms: Iterable[Axiom]) -> Verdict:
    """Record what a rule of the kernel has just shown, from the axioms that it returned."""
    steps = (Step(statement, rule),)
    return Verdict(
        Status.PROVED, "", True, labels(frozenset(axioms)), reason=statement, steps=steps
    )


def hence(statement: str, *axioms: Axiom) -> Verdict:
    """Record a step that only puts earlier ones together, by logic and the named axioms."""
    rule = ", ".join(labels(frozenset(axioms))) or "the steps above"
    return by(rule, statement, [*axioms, Axiom.PROSE])


def derived(derive: Derivation, scope: str, seconds: float, seed: int) -> Verdict:
    """Check the parts in order, and stop at the first that is not proved."""
    verdicts = []
    for part in derive():
        verdicts.append(_verdict_on(part, seconds, seed))
        if verdicts[-1].status != Status.PROVED:
            return verdicts[-1]
    shapes = tuple(dict.fromkeys(shape for verdict in verdicts for shape in verdict.shapes))
    whole = conjunction(scope, verdicts)
    witness = next(filter(None, (verdict.witness for verdict in verdicts)), None)
    return replace(whole, shapes=() if whole.general else shapes, witness=witness)


def _verdict_on(part: Part, seconds: float, seed: int) -> Verdict:
    """Only a piece of the row's own statement can refute it. A false lemma leaves it unknown."""
    if isinstance(part, Verdict):
        return part
    if isinstance(part, Entry):
        verdict = part.check(seconds, seed)
        if verdict.status != Status.PROVED:
            raise NoRule(f"it rests on {part.id}, which is {verdict!r}")
        steps: tuple[Step, ...] = (Step(part.statement, part.id),)
        return replace(verdict, reason=f"by {part.id}: {part.statement}", steps=steps, witness=None)
    if isinstance(part, Counterexample):
        verdict = once(part.claim.search, seconds, seed)
        if verdict.status != Status.REFUTED:
            raise NoRule(f"this was not refuted. {part.claim.text}\n{verdict!r}")
        found = by(
            "search", f"At the witness this fails, as {verdict.reason}: {part.claim.text}", ()
        )
        return replace(found, witness=verdict.witness)
    stated = part.claim if isinstance(part, Fact) else part
    verdict = once(stated.prove, seconds, seed)
    if verdict.status != Status.PROVED:
        if isinstance(part, Fact):
            raise NoRule(f"it rests on a lemma. {stated.text}\n{verdict!r}")
        return verdict
    if not isinstance(stated, Claim):
        steps = verdict.steps or (Step(stated.text, "kernel"),)
        return replace(verdict, steps=steps)
    is_short = len(verdict.steps) <= _MOST_STEPS_OF_A_PART
    inner = verdict.steps if is_short else [Step(verdict.reason, "symbolic runs")]
    heading = Step(stated.text, "claim" if stated is part else "lemma")
    inner = [Step(f"Take {verdict.scope}.", "domain"), *inner]
    steps = (heading, *(step._replace(depth=step.depth + 1) for step in inner))
    return replace(verdict, general=stated is not part, reason=stated.text, steps=steps)
