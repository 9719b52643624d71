"""A rule for ties under which the distributional optimality operator has no fixed point."""

from typing import Any

import exactrl as rl
from proofs.catalog.definitions import BELLMAN
from proofs.catalog.derivations import Parts, hence
from proofs.catalog.entries import Entries
from proofs.claims.domains import action_return_functions, one_of
from proofs.claims.relations import Relation, all_of, eq
from proofs.kernel.axioms import Axiom
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction

ENTRIES = Entries()

GAMBLE = rl.MDP({"x": {"a": [(1, "x", 0)], "b": [(1, "x", rl.empirical([-1, 1]))]}}, "1/2")


def contrary(state: Any, laws: dict[Any, Any]) -> str:
    """Gamble just when the safe action's return is surely 0."""
    return "a" if rl.sign(laws["a"].moment(2)) else "b"


@claim(mdp=one_of([GAMBLE]), eta=action_return_functions())
def _follows_some_policy(mdp: rl.MDP, eta: Any) -> Relation:
    """The greedy backup is that of the better action, or on a tie of the one that is picked."""
    laws = {action: eta["x", action] for action in "ab"}
    lead = laws["a"].mean() - laws["b"].mean()
    picked = "a" if lead > 0 else "b" if lead < 0 else contrary("x", laws)
    return eq(rl.optimality(ties=contrary).apply(mdp, eta), rl.bellman.apply(mdp, eta, [picked]))


@claim(action=one_of(["a", "b"]))
def _rule_abandons_each_policy(action: str) -> Relation:
    """At either policy's own return laws, the actions tie and the rule picks the other."""
    returns = rl.action_returns(GAMBLE, [action])
    laws = {first: returns["x", first] for first in "ab"}
    return all_of(eq(laws["a"].mean(), laws["b"].mean()), contrary("x", laws) != action)


@ENTRIES.refutation("F02", {"mdp": GAMBLE, "ties": contrary}, BELLMAN, _follows_some_policy)
def _has_a_fixed_point() -> Parts:
    """The greedy backup has a fixed point under every rule for ties (see Bellemare et al. 2017)."""
    yield contraction(rl.bellman, rl.wasserstein(1), rl.gamma)
    yield hence(
        "A fixed point with finite means is that of the policy chosen there: its return laws.",
        Axiom.BANACH,
        Axiom.MARKOV,
    )
    yield _rule_abandons_each_policy
    yield hence("no laws with finite means are fixed, as the rule leaves each policy at its own")
