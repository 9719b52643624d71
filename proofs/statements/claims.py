"""Claims: Python functions that should hold on the whole of their domains."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from time import monotonic
from typing import Any

from exactrl.numbers import as_callback, quoted, read_count
from proofs.claims.arguments import for_claim
from proofs.claims.domains import Domain
from proofs.claims.relations import Relation, as_relation
from proofs.claims.verdicts import ClaimError, Status, Verdict
from proofs.kernel.axioms import Axiom
from proofs.search.refuter import search
from proofs.search.trials import Trials
from proofs.statements.statement import DEFAULT_SECONDS, Statement, first_line, read_seconds

_MOST_CASES = 10**6


class Claim(Statement):
    def __init__(self, function: Callable[..., Any], domains: Mapping[str, Domain]) -> None:
        _require_match(function, domains)
        self.function, self.domains, self.text = function, dict(domains), first_line(function)

    @property
    def scope(self) -> str:
        return "; ".join(f"{name}: {d!r}" for name, d in self.domains.items()) or "as stated"

    def __call__(self, *arguments: Any, **named: Any) -> Relation:
        """Run the claim on given arguments, such as a witness."""
        with as_callback():
            return as_relation(self.function(*for_claim(arguments), **for_claim(named)))

    def search(
        self, seconds: float = DEFAULT_SECONDS, seed: int = 0, evaluations: int | None = None
    ) -> Verdict:
        most = math.inf if evaluations is None else read_count(evaluations, "evaluations", 1)
        trials = Trials(self.function)
        search(trials, self.domains, monotonic() + read_seconds(seconds), seed, most)
        return self._unproved(trials)

    def check(self, seconds: float = DEFAULT_SECONDS, seed: int = 0) -> Verdict:
        """Try every case if there are finitely many, which may prove the claim; else search."""
        members = [d.members for d in self.domains.values() if d.members is not None]
        if len(members) < len(self.domains) or _count(members) > _MOST_CASES:
            return self.search(seconds, seed)
        deadline, trials = monotonic() + read_seconds(seconds), Trials(self.function)
        for values in product(*members):
            if trials.refutes(dict(zip(self.domains, values, strict=True))):
                break
            if monotonic() > deadline:
                break
        if not trials.held or trials.held + trials.excluded < _count(members):
            return self._unproved(trials)
        return Verdict(
            Status.PROVED,
            self.scope,
            axioms=(Axiom.PURE_CALLBACKS.label,),
            reason=f"it holds, exactly, in each of the {trials.held:,} cases",
        )

    def _unproved(self, trials: Trials) -> Verdict:
        if trials.witness is not None:
            return Verdict(
                Status.REFUTED, self.scope, witness=trials.witness, reason=trials.failure
            )
        reason = "\n".join(filter(None, [trials.summary(), trials.fault]))
        return Verdict(Status.UNKNOWN, self.scope, reason=reason, faulty=bool(trials.faults))


def _count(members: list[Sequence[Any]]) -> int:
    return math.prod(len(values[: _MOST_CASES + 1]) for values in members)


def _require_match(function: Callable[..., Any], domains: Mapping[str, Domain]) -> None:
    for name, domain in domains.items():
        if not isinstance(domain, Domain):
            raise ClaimError(f"{name} needs a domain such as proofs.reals(), not {quoted(domain)}")
    for name, domain in domains.items():
        if domain.needs is not None and (
            domain.needs not in domains or domains[domain.needs].needs
        ):
            raise ClaimError(f"{name} depends on {domain.needs!r}, which is not an MDP argument")
    try:
        inspect.signature(function).bind(**domains)
    except TypeError as error:
        raise ClaimError(f"the domains do not match the claim's arguments: {error}") from None


def claim(**domains: Domain) -> Callable[[Callable[..., Any]], Claim]:
    """Turn a function into the claim that it holds for all arguments in their domains.

    Examples:
        >>> import proofs
        >>> @claim(x=proofs.reals("[0, 1]"))
        ... def squaring_never_shrinks(x):
        ...     return proofs.ge(x**2, x)
        >>> squaring_never_shrinks.check()
        refuted: x: a real in [0, 1]
          1/4 >= 1/2 is false
          x = 1/2
    """
    return lambda function: Claim(function, domains)
