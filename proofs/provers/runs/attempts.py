"""Trying to prove a claim in each cover of its domain, from the one with the fewest shapes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from proofs.claims.domains import Domain
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.covers import Cover
from proofs.kernel.runs.shapes import WrongCover
from proofs.kernel.runs.trees import Proof
from proofs.provers.runs.paths import Deadline, Offer, Prover
from proofs.provers.runs.solver import Z3


class Attempts:
    """The proofs that were begun, in order, and the obstacles that ended them."""

    def __init__(
        self, function: Callable[..., Any], domains: Mapping[str, Domain], offer: Offer
    ) -> None:
        self._function, self._domains, self._offer = function, domains, offer
        self._prover: Prover | None = None
        self.proofs: list[Proof] = []
        self.obstacles: list[str] = []

    def work(self, z3: Z3, deadline: Deadline) -> Iterator[None]:
        """Go on until a proof is complete or no cover is left, pausing between runs."""
        for cover in Cover:
            yield
            self.proofs.append(proof := Proof(self._function, self._domains, cover))
            self._prover = Prover(proof, z3, self._offer, deadline)
            try:
                yield from self._prover.work()
            except WrongCover:
                self.proofs.pop()
                continue
            except NoRule as error:
                self.obstacles.append(f"{proof.place}{error}")
            if (proof.is_met and proof.is_complete) or not proof.covers_differ:
                return

    def offer_point(self) -> None:
        """Offer the point of the branch in hand, on which a run may have gone on for ever."""
        if self._prover:
            self._prover.offer_point()

    @property
    def furthest(self) -> Proof:
        """The proof with the most shapes done, leaving aside listed ones, which hold little."""
        padded = [proof for proof in self.proofs if proof.count and proof.cover is not Cover.LISTED]
        return max(padded, key=lambda proof: proof.count, default=self.proofs[-1])
