"""Discounted visitations, after the post "Visitations and On-Policy Distributions" (2019)."""

from proofs.catalog.definitions import CHAIN
from proofs.catalog.entries import Entries
from proofs.claims.relations import Relation, all_of, eq
from proofs.statements.identities import Symbols, identity

ENTRIES = Entries()


@ENTRIES.statement("visit-sum-discounted", CHAIN)
@identity(episodic=False)
def _visits_add_up(c: Symbols) -> Relation:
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
