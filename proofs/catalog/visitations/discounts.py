"""Discounted visitations."""

from typing import Any

import exactrl as rl
from exactrl.mdp import visit_counts
from proofs.catalog.definitions import CHAIN
from proofs.catalog.derivations import Parts, hence
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import ahead, plus
from proofs.catalog.visitations.partial_sums import DISCOUNTED, proved_in
from proofs.claims.domains import mdps, policies
from proofs.claims.relations import Relation, all_of, eq
from proofs.kernel.axioms import Axiom
from proofs.kernel.identities.timelines import Setting, Timeline
from proofs.statements.claims import claim
from proofs.statements.identities import Symbols, identity

ENTRIES = Entries()


@ENTRIES.theorem("visit-bellman-discounted", DISCOUNTED, CHAIN)
def discounted_flow() -> Parts:
    """n is the only solution of n = h + gamma n P."""

    def derive(c: Timeline) -> None:
        n, other = visit_counts(c), c.settle(lambda x: c.h + c.gamma * (x @ c.P))
        c.show("The library's n is h + gamma n P.", n - c.h - c.gamma * (n @ c.P))
        c.tends_to("n is the limit of the library's n_k.", partial := visit_counts(c.truncated), n)
        c.tends_to("So is any solution x, as x - n_k = x (gamma P)^k.", partial, other)

    yield proved_in(Setting.DISCOUNTED, derive)
    yield hence("A sequence has one limit, so x = n.", Axiom.LIMITS)


@ENTRIES.statement("visit-bellman-discounted/twin")
@claim(mdp=mdps(), pi=policies())
def _flow_without_transposing(mdp: rl.MDP, pi: Any) -> Relation:
    """As a column, n = h + gamma P n."""
    n = rl.visitations(mdp, pi)
    return eq(n, plus(mdp.start, mdp.gamma, ahead(mdp, pi, n)))


@ENTRIES.statement("visit-sum-discounted", CHAIN)
@identity(episodic=False)
def discounted_total(c: Symbols) -> Relation:
    """If no episode ends, the visitations n sum to 1/(1 - gamma)."""
    return eq(c.n @ c.ones, 1 / (1 - c.gamma))


@ENTRIES.statement("visit-sum-discounted/twin")
@identity(episodic=True)
def _visits_add_up_in_episodes(c: Symbols) -> Relation:
    """They do so even if episodes end."""
    return eq(c.n @ c.ones, 1 / (1 - c.gamma))


@ENTRIES.statement("visit-mu-discounted", CHAIN)
@identity(episodic=False)
def _shares_restart(c: Symbols) -> Relation:
    """The on-policy distribution is mu = (1 - gamma) n = (1 - gamma) h + gamma mu P."""
    restarted = (1 - c.gamma) * c.h + c.gamma * (c.mu @ c.P)
    return all_of(eq(c.mu, (1 - c.gamma) * c.n), eq(c.mu, restarted))


@ENTRIES.statement("visit-mu-discounted/twin")
@identity(episodic=False)
def _shares_are_stationary(c: Symbols) -> Relation:
    """It is stationary: mu = mu P."""
    return eq(c.mu, c.mu @ c.P)


@ENTRIES.statement("visit-return-discounted", CHAIN)
@identity(episodic=False)
def _visits_price_rewards(c: Symbols) -> Relation:
    """The expected return, which is h.V by eq-4.1, equals n.r and mu.r/(1 - gamma)."""
    return all_of(eq(c.h @ c.V, c.n @ c.r), eq(c.h @ c.V, c.mu @ c.r / (1 - c.gamma)))


@ENTRIES.statement("visit-return-discounted/twin")
@identity(episodic=False)
def _shares_price_rewards(c: Symbols) -> Relation:
    """It is mu.r."""
    return eq(c.h @ c.V, c.mu @ c.r)
