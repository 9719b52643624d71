"""Claims: Python functions that should hold on the whole of their domains."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from time import monotonic
from typing import Any

from exactrl.numbers import as_callback, quoted, read_count
from proofs.claims.arguments import for_claim
from proofs.claims.domains import Domain, require_domains
from proofs.claims.relations import Relation, as_relation
from proofs.claims.verdicts import ClaimError, Status, Verdict
from proofs.kernel.axioms import labels
from proofs.kernel.runs.covers import Cover
from proofs.kernel.runs.shapes import shapes
from proofs.kernel.runs.trees import Proof
from proofs.provers.runs.attempts import Attempts
from proofs.provers.runs.solver import Z3
from proofs.search.campaigns import Campaign
from proofs.search.constants import BestConstant, RatioSearch
from proofs.search.refuter import Search
from proofs.search.scripts.refutations import Refutation
from proofs.search.trials import Trials
from proofs.search.workers import cores
from proofs.statements import accounts
from proofs.statements.certificates import written
from proofs.statements.statement import DEFAULT_SECONDS, Statement, first_line, read_seconds
from proofs.statements.turns import Turns

_TRIALS_IF_FAULTY = 3000
_SOLVER_SHARE, _MOST_SOLVER_SECONDS = 0.1, 3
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

    def as_claim(self) -> "Claim":
        return self

    def search(
        self,
        seconds: float = DEFAULT_SECONDS,
        seed: int = 0,
        evaluations: int | None = None,
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> Verdict:
        """Only look for a counterexample. Ctrl-C returns what was found so far.

        Args:
            evaluations: The most trials. With it, the seed alone fixes the result, so the solver,
                which runs by the clock, is left out.
            workers: How many rounds run at once. By default 1, or one a core with an executor.
            executor: Where they run. By default in local processes.
            checkpoint: A file to resume from if it exists, and to keep up to date.
        """
        if executor is not None and not isinstance(executor, Executor):
            raise ClaimError(
                f"executor must be a concurrent.futures.Executor, not {quoted(executor)}. "
                "For Dask, give client.get_executor()."
            )
        count = (cores() if executor else 1) if workers is None else workers
        seconds, search = read_seconds(seconds), Search(Trials(self.function), self.domains, seed)
        campaign, deadline = Campaign(search, seconds, _most(evaluations)), monotonic() + seconds

        def solve() -> None:
            turn = min(seconds * _SOLVER_SHARE, _MOST_SOLVER_SECONDS)
            self._offer_models(search, min(deadline, monotonic() + turn))

        campaign.run(
            read_count(count, "workers", 1), executor, checkpoint, None if evaluations else solve
        )
        nearest = search.nearest_miss() if campaign.is_interrupted else []
        return self.unproved(search.trials, *campaign.notes, *nearest)

    def best_constant(
        self, seconds: float = DEFAULT_SECONDS, seed: int = 0, evaluations: int | None = None
    ) -> BestConstant:
        """Look for the least c with lhs <= c * rhs, where the claim returns `le(lhs, rhs)`.

        Examples:
            >>> import proofs
            >>> hump = claim(x=proofs.reals("[0, 1]"))(lambda x: proofs.le(x - x**3, 1))
            >>> hump.best_constant(evaluations=200).conjecture
            2*sqrt(3)/9
        """
        search = RatioSearch(Trials(self.function), self.domains, seed)
        Campaign(search, read_seconds(seconds), _most(evaluations)).run()
        return search.result()

    def _offer_models(self, search: Search, deadline: float) -> None:
        """Begin a proof, for the sake of the points at which it gets stuck."""
        with closing(Z3()) as z3:
            attempts = Attempts(self.function, self.domains, search.offer)
            for _ in attempts.work(z3, lambda: deadline):
                if search.is_over or attempts.obstacles or monotonic() > deadline:
                    return

    def check(self, seconds: float = DEFAULT_SECONDS, seed: int = 0) -> Verdict:
        """Look for a counterexample and for a proof in turns, until one is found."""
        return _Check(self, read_seconds(seconds), seed, expects_proof=False).verdict()

    def prove(self, seconds: float = DEFAULT_SECONDS, seed: int = 0) -> Verdict:
        return _Check(self, read_seconds(seconds), seed, expects_proof=True).verdict()

    def proved_by(self, proof: Proof) -> Verdict:
        name = getattr(self.function, "__name__", "claim")
        return Verdict(
            Status.PROVED,
            self.scope,
            axioms=labels(accounts.axioms_of(proof)),
            reason=accounts.summary(proof),
            shapes=accounts.shapes_of(proof),
            steps=accounts.steps_of(proof),
            certificate=written(proof, name, self.text, self.scope),
        )

    def unproved(self, trials: Trials, *notes: str) -> Verdict:
        if (witness := trials.witness) is not None:
            return Refutation(
                Status.REFUTED,
                self.scope,
                witness=witness,
                reason=trials.failure,
                call=(self.function, trials.refuting),
            )
        reason = "\n".join(filter(None, [*notes, trials.summary(), trials.fault]))
        return Verdict(Status.UNKNOWN, self.scope, reason=reason, faulty=bool(trials.fault))


class _Check:
    """One call of `Claim.check`."""

    def __init__(self, claim: Claim, seconds: float, seed: int, expects_proof: bool) -> None:
        self._claim, self._deadline = claim, monotonic() + seconds
        self._trials = Trials(claim.function)
        self._search = Search(self._trials, claim.domains, seed)
        self._turns = Turns(self._search, seconds, expects_proof)
        listed = (d.members for d in claim.domains.values() if d.members is not None)
        self._cases = math.prod(len(members[: _MOST_CASES + 1]) for members in listed)

    def verdict(self) -> Verdict:
        with closing(Z3()) as z3:
            has_ended = self._search.conduct(lambda: self._work(z3), self._deadline)
        claim, trials, attempts = self._claim, self._trials, self._turns.attempts
        if not has_ended and not (trials.fault or self._search.is_over):
            self._search.conduct(attempts.offer_point, monotonic())
        if self._cases > _MOST_CASES:
            return claim.unproved(trials, f"not proved, as it has more than {_MOST_CASES:,} cases")
        if not attempts.proofs or trials.witness is not None or trials.fault:
            return claim.unproved(trials)
        proof = attempts.proofs[-1]
        if proof.is_complete and proof.is_met:
            return claim.proved_by(proof)
        if proof.is_complete and not proof.has_held:
            reason = "its hypotheses contradict each other: no arguments of the domain meet them"
            return Verdict(Status.UNKNOWN, claim.scope, reason=reason, faulty=True)
        if proof.is_complete:
            return claim.unproved(trials, "not proved, as no rational point met its hypotheses")
        why = "; and ".join(dict.fromkeys(attempts.obstacles)) or f"{proof.place}the time ran out"
        furthest = attempts.furthest
        notes = [f"not proved, as {why}", accounts.progress(furthest) if furthest.count else ""]
        return replace(claim.unproved(trials, *notes), shapes=accounts.shapes_of(furthest))

    def _work(self, z3: Z3) -> None:
        search, deadline, domains = self._search, self._deadline, self._claim.domains
        if self._cases <= _MOST_CASES:
            self._turns.take(z3)
        if any(proof.is_complete for proof in self._turns.attempts.proofs):
            return
        if self._cases > _MOST_CASES or any(d.members is None for d in domains.values()):
            return search.draw(deadline, _TRIALS_IF_FAULTY if self._trials.fault else math.inf)
        for shape in shapes(domains, Cover.LISTED):
            if search.is_over or monotonic() > deadline:
                return
            search.offer(shape.at({})[1])


def _most(evaluations: int | None) -> float:
    return math.inf if evaluations is None else read_count(evaluations, "evaluations", 1)


def _require_match(function: Callable[..., Any], domains: Mapping[str, Domain]) -> None:
    require_domains(domains)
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
