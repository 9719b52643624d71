"""The visits and the rewards of the first k steps, from which most rows start."""

from collections.abc import Callable
from typing import Any

import exactrl as rl
from exactrl.mdp import state_values, visit_counts
from exactrl.numbers import ONE
from proofs.catalog.fixtures import moved
from proofs.claims.domains import integers, mdps, policies
from proofs.claims.verdicts import Status, Step, Verdict
from proofs.kernel.axioms import Axiom, labels
from proofs.kernel.identities.timelines import Setting, Timeline
from proofs.kernel.identities.words import ROW, SQUARE, Words
from proofs.provers.cofactors import find_cofactors

CHAINS = "all finite MDPs, any policy"
DISCOUNTED, ABSORBING, FIXED = (
    f"{CHAINS}, {setting.value}"
    for setting in (Setting.DISCOUNTED, Setting.ABSORBING, Setting.FIXED_HORIZON)
)
WITH_HORIZON = {"mdp": mdps(gamma=1), "pi": policies(), "H": integers(1, 4)}


def proved_in(setting: Setting, derive: Callable[[Timeline], object]) -> Verdict:
    chain = Timeline(setting, find_cofactors)

    def run() -> list[Words]:
        derive(chain)
        return []

    axioms = labels(chain.prove(run))
    reason = "\n".join(step.statement for step in chain.shown if not step.depth)
    steps = (Step(f"Take any chain with {setting.value}.", "setting"), *chain.shown)
    return Verdict(Status.PROVED, setting.value, True, axioms, reason=reason, steps=steps)


def partial_sums(c: Timeline) -> tuple[Words, Words]:
    """Return the library's n_k, and the discounted law d_k, having shown that n_k adds those up."""
    n = visit_counts(c.truncated)
    d = c.sequence("d_k", c.h, lambda d: c.gamma * (d @ c.P))
    total = c.sequence("sum_k", Words(ROW, {}), lambda total: total + d)
    c.axioms |= {Axiom.MARKOV}
    c.induct("The library's n_(k+1) is n_k + d_k, where d_k = h (gamma P)^k.", c.next(n) - n - d)
    c.induct("So n_k is the sum of d_t over t < k.", n - total)
    return n, d


def partial_returns(c: Timeline) -> tuple[Words, Words]:
    """Return the library's n_k and v_k, having shown that both give the expected return."""
    n, v = partial_sums(c)[0], state_values(c.truncated)
    unit = Words(SQUARE, {(): ONE})
    M = c.sequence("M_k", Words(SQUARE, {}), lambda M: unit + c.gamma * (c.P @ M))
    c.induct("M_k, the sum of (gamma P)^t over t < k, commutes with P.", M @ c.P - c.P @ M)
    c.induct("n_k = h M_k, and the library's v_k = M_k r.", n - c.h @ M, v - M @ c.r)
    c.show("h.v_k = n_k.r, which is the sum of d_t.r over t < k.", c.h @ v - n @ c.r)
    return n, v


def law_at(mdp: rl.MDP, pi: Any, time: Any) -> dict[Any, Any]:
    """Return d_t."""
    law = dict(mdp.start)
    for _ in range(time):
        law = moved(mdp, pi, law)
    return law
