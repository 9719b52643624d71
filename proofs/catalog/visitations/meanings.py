"""What values and visitations are, with or without a horizon."""

from typing import Any

import exactrl as rl
from exactrl.mdp import state_values, visit_counts
from proofs.catalog.definitions import ABSORBING_CHAIN, CHAIN, HORIZONS
from proofs.catalog.derivations import Parts
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import ahead, plus, rewards
from proofs.catalog.visitations.partial_sums import (
    CHAINS,
    WITH_HORIZON,
    law_at,
    partial_returns,
    partial_sums,
    proved_in,
)
from proofs.claims.relations import Relation, eq
from proofs.kernel.identities.timelines import Setting, Timeline
from proofs.statements.claims import claim

ENTRIES = Entries()


def _whole_sum(c: Timeline) -> None:
    n, _ = partial_sums(c)
    c.tends_to("n - n_k = n (gamma P)^k, which tends to 0.", n, visit_counts(c))


@ENTRIES.theorem(
    "visit-value-bellman",
    f"{CHAINS}, gamma = 1: with any horizon, or where every episode ends",
    ABSORBING_CHAIN,
    HORIZONS,
)
def value_equations() -> Parts:
    """If episodes end, V = r + P V. With k steps left, v_(k+1) = r + P v_k and v_0 = 0."""

    def with_horizon(c: Timeline) -> None:
        _, v = partial_returns(c)
        backup = c.r + c.gamma * (c.P @ v)
        c.show("v_0 = 0 and v_(k+1) = r + gamma P v_k.", c.first(v), c.next(v) - backup)

    def absorbing(c: Timeline) -> None:
        V = state_values(c)
        c.tends_to("V - v_k = P^k V, which tends to 0.", state_values(c.truncated), V)
        c.show("The library's V is r + P V.", V - c.r - c.P @ V)

    yield proved_in(Setting.ANY_HORIZON, with_horizon)
    yield proved_in(Setting.ABSORBING, absorbing)


@ENTRIES.statement("visit-value-bellman/twin")
@claim(**WITH_HORIZON)
def _values_without_time(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """With a fixed horizon too, v = r + P v."""
    v = rl.value(mdp, pi, H)
    return eq(v, plus(rewards(mdp, pi), 1, ahead(mdp, pi, v)))


@ENTRIES.theorem(
    "visit-prob",
    f"{CHAINS}: with any horizon and gamma, with gamma < 1, or where every episode ends",
    CHAIN,
    ABSORBING_CHAIN,
    HORIZONS,
)
def _visits_are_probabilities() -> Parts:
    """n(s) is the sum of gamma^t P(S_t = s), from t = 0 and up to any horizon."""
    yield proved_in(Setting.ANY_HORIZON, partial_sums)
    yield proved_in(Setting.DISCOUNTED, _whole_sum)
    yield proved_in(Setting.ABSORBING, _whole_sum)


@ENTRIES.statement("visit-prob/twin")
@claim(**WITH_HORIZON)
def _visits_from_time_one(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """The sum starts at t = 1."""
    laws = [law_at(mdp, pi, t) for t in range(1, H)]
    return eq(rl.visitations(mdp, pi, H), {x: sum(d[x] for d in laws) for x in mdp.states})
