"""Visitations where every episode ends, with no discount."""

import exactrl as rl
from exactrl.mdp import state_values, visit_counts, visit_shares
from proofs.catalog.definitions import ABSORBING_CHAIN
from proofs.catalog.derivations import Parts, at
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import EPISODE, moved, rewards
from proofs.catalog.visitations.meanings import value_equations
from proofs.catalog.visitations.partial_sums import ABSORBING, proved_in
from proofs.claims.relations import Relation, eq
from proofs.kernel.identities.timelines import Setting, Timeline

ENTRIES = Entries()

_ONLY_ACTION = {x: {None: 1} for x in "xy"}


@ENTRIES.theorem("visit-bellman-absorbing", ABSORBING, ABSORBING_CHAIN)
def _flow_in_episodes() -> Parts:
    """If episodes end, n = h + n P, n sums to E H, and mu = h/E H + mu P."""

    def derive(c: Timeline) -> None:
        n, length = visit_counts(c), c.mean_length()
        c.show("The library's n is h + n P.", n - c.h - n @ c.P)
        c.show("n sums to E H, which is h.L where L = 1 + P L.", n @ c.ones - length)
        mu = visit_shares(c, n)
        c.show("mu = h/E H + mu P.", mu - c.h / length - mu @ c.P)

    yield proved_in(Setting.ABSORBING, derive)


@ENTRIES.statement("visit-bellman-absorbing/twin")
@at(mdp=EPISODE)
def _episodes_are_stationary(mdp: rl.MDP) -> Relation:
    """mu = mu P."""
    mu = rl.on_policy_distribution(mdp)
    return eq(mu, moved(mdp, _ONLY_ACTION, mu))


@ENTRIES.theorem("visit-return-absorbing", ABSORBING, ABSORBING_CHAIN)
def _return_in_episodes() -> Parts:
    """If episodes end, the expected return is n.r = (E H) mu.r."""

    def derive(c: Timeline) -> None:
        n, V, length = visit_counts(c), state_values(c), c.mean_length()
        c.show("h.V = n.r.", c.h @ V - n @ c.r)
        c.show("n.r = (E H) mu.r.", n @ c.r - length * (visit_shares(c, n) @ c.r))

    yield value_equations
    yield proved_in(Setting.ABSORBING, derive)


@ENTRIES.statement("visit-return-absorbing/twin")
@at(mdp=EPISODE)
def _return_from_frequencies(mdp: rl.MDP) -> Relation:
    """That holds with mu as the mean of each episode's own frequencies."""
    r = rewards(mdp, _ONLY_ACTION)
    episodes = [(p, ["x"] if y is None else ["x", y]) for p, y, _ in mdp.outcomes("x", None)]
    rate = sum(p * sum(r[s] for s in states) / len(states) for p, states in episodes)
    return eq(rl.value(mdp)["x"], sum(rl.visitations(mdp).values()) * rate)
