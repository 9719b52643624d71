"""Visitations over a fixed horizon H, with no discount."""

from typing import Any

import exactrl as rl
from exactrl.mdp import visit_counts, visit_shares
from proofs.catalog.definitions import HORIZONS
from proofs.catalog.derivations import Parts
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import dot, moved, plus, rewards
from proofs.catalog.visitations.partial_sums import (
    FIXED,
    WITH_HORIZON,
    law_at,
    partial_returns,
    partial_sums,
    proved_in,
)
from proofs.claims.relations import Relation, eq
from proofs.kernel.identities.timelines import Setting, Timeline
from proofs.kernel.identities.words import Words
from proofs.statements.claims import claim

ENTRIES = Entries()


def _counts_steps(c: Timeline, n: Words) -> None:
    c.induct("The library's n_k sums to k.", n @ c.ones - c.k)


@ENTRIES.theorem("visit-bellman-fixed", FIXED, HORIZONS)
def flow_with_horizon() -> Parts:
    """n_H = h + n_(H-1) P = h + n_H P - d_H."""

    def derive(c: Timeline) -> None:
        n, d = partial_sums(c)
        c.show("n_(k+1) = h + n_k P.", c.next(n) - c.h - n @ c.P)
        c.show("n_k = h + n_k P - d_k.", n - (c.h + n @ c.P - d))

    yield proved_in(Setting.FIXED_HORIZON, derive)


@ENTRIES.statement("visit-bellman-fixed/twin")
@claim(**WITH_HORIZON)
def _flow_without_the_last_law(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """n_H = h + n_H P."""
    n = rl.visitations(mdp, pi, H)
    return eq(n, plus(mdp.start, 1, moved(mdp, pi, n)))


@ENTRIES.theorem("visit-sum-fixed", FIXED, HORIZONS)
def total_with_horizon() -> Parts:
    """The visitations n_H, over t < H, sum to H."""
    yield proved_in(Setting.FIXED_HORIZON, lambda c: _counts_steps(c, visit_counts(c.truncated)))


@claim(**WITH_HORIZON)
def total_up_to_the_horizon(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """The visitations over t = 0, ..., H sum to H."""
    return eq(sum(rl.visitations(mdp, pi, H + 1).values()), H)


ENTRIES.statement("visit-sum-fixed/twin")(total_up_to_the_horizon)


@ENTRIES.theorem("visit-mu-fixed", FIXED, HORIZONS)
def shares_with_horizon() -> Parts:
    """For H >= 1, mu = n_H/H = (h - d_H)/H + mu P."""

    def derive(c: Timeline) -> None:
        n, d = partial_sums(c)
        _counts_steps(c, n)
        n, d, H = c.next(n), c.next(d), c.k + 1
        mu = visit_shares(c, n)
        c.show("At H = k + 1, the library's mu is n_H/H.", mu - n / H)
        c.show("mu = (h - d_H)/H + mu P.", mu - (c.h - d) / H - mu @ c.P)

    yield proved_in(Setting.FIXED_HORIZON, derive)


@ENTRIES.statement("visit-mu-fixed/twin")
@claim(**WITH_HORIZON)
def _shares_without_the_last_law(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """mu = h/H + mu P."""
    mu = rl.on_policy_distribution(mdp, pi, H)
    return eq(mu, plus(moved(mdp, pi, mu), 1 / H, mdp.start))


@ENTRIES.theorem("visit-return-fixed", FIXED, HORIZONS)
def return_with_horizon() -> Parts:
    """For H >= 1, the expected return is n_H.r = H mu.r."""

    def derive(c: Timeline) -> None:
        n, _ = partial_returns(c)
        _counts_steps(c, n)
        mu = visit_shares(c, c.next(n))
        c.show("At H = k + 1, n_H.r = H mu.r.", c.next(n) @ c.r - (c.k + 1) * (mu @ c.r))

    yield proved_in(Setting.FIXED_HORIZON, derive)


@claim(**WITH_HORIZON)
def return_from_later_states(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """The expected return is the sum of d_t.r over t = 1, ..., H."""
    late = sum(dot(law_at(mdp, pi, t), rewards(mdp, pi)) for t in range(1, H + 1))
    return eq(dot(mdp.start, rl.value(mdp, pi, H)), late)


ENTRIES.statement("visit-return-fixed/twin")(return_from_later_states)
