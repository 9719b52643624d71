"""Action values and the linear programs, which the post on visitations ends with."""

from typing import Any

import exactrl as rl
from proofs.catalog.derivations import Parts, at, by, hence
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import HALF, NONNEGATIVE, SINK, dot
from proofs.claims.domains import mdps, one_of, policies, value_functions, vectors
from proofs.claims.relations import Relation, all_of, assume, eq, le
from proofs.claims.verdicts import Verdict
from proofs.kernel.axioms import Axiom
from proofs.kernel.identities.words import COLUMN, ROW, Letter, Words, check_vanishes
from proofs.provers.cofactors import find_cofactors
from proofs.statements.claims import Claim, claim

ENTRIES = Entries()


def bandit(low: Any, high: Any) -> rl.MDP:
    return rl.MDP({"x": {"low": [(1, "x", low)], "high": [(1, "x", high)]}}, HALF)


@claim(mdp=mdps(states=2, actions=2, episodic=True), pi=policies())
def _action_values(mdp: rl.MDP, pi: Any) -> Relation:
    """Q is one backup of V by action, and V is the policy's mean of Q."""
    V, Q = rl.value(mdp, pi), rl.action_value(mdp, pi)
    means = {x: sum(w * Q[x, a] for a, w in pi[x].items()) for x in mdp.states}
    return all_of(eq(Q, rl.bellman.apply(mdp, V, by_action=True)), eq(V, means))


@ENTRIES.theorem("visit-q-v", _action_values.scope)
def _values_and_action_values() -> Parts:
    """V is the sum of pi Q over the actions, and Q = r + gamma P V for each action."""
    yield _action_values


@ENTRIES.statement("visit-q-v/twin")
@at(first=bandit(0, 2), second=bandit(1, 1))
def _values_determine_action_values(first: rl.MDP, second: rl.MDP) -> Relation:
    """V determines Q, here under the uniform policy."""
    assume(eq(rl.value(first, "uniform"), rl.value(second, "uniform")))
    return eq(rl.action_value(first, "uniform"), rl.action_value(second, "uniform"))


def _weak_duality() -> Verdict:
    """Write the programs with a side "A" for the pairs. E takes a pair to its own state."""
    h, V = Words.of(Letter("h", ROW)), Words.of(Letter("V", COLUMN))
    rho, r = Words.of(Letter("rho", ("1", "A"))), Words.of(Letter("r", ("A", "1")))
    E, P = (Words.of(Letter(name, ("A", "S"))) for name in "EP")
    slack, balance = E @ V - (P @ V) * rl.gamma - r, rho @ E - (rho @ P) * rl.gamma - h
    goal = h @ V - rho @ r - rho @ slack
    check_vanishes(goal, [balance], find_cofactors(goal, [balance]))
    text = "At every size, h.V - rho.r is rho times the slacks of V, so is not negative."
    return by("words", text, [Axiom.INTEGRALS])


_ONE_STATE = {"mdp": mdps(states=1, actions=2, episodic=True)}
_TWO_STATES = {
    "mdp": one_of(
        [
            SINK,
            rl.MDP(
                {
                    "x": {"stay": [(1, "x", 1)], "go": [("2/3", "y", 0), ("1/3", None, 2)]},
                    "y": {"stay": [(1, "y", 2)], "go": [("1/2", "x", 3), ("1/2", "y", -1)]},
                },
                "9/10",
            ),
        ]
    )
}


def _optima_agree(mdp: rl.MDP, h: Any) -> Relation:
    """Both solutions are feasible, and both objectives are h.V*."""
    programs = rl.linear_programs(mdp, h)
    optima = [program.objective for program in programs]
    return all_of(bool(programs.certify()), eq(optima, dot(h, rl.optimal(mdp).value)))


def _least_feasible(mdp: rl.MDP, v: Any) -> Relation:
    """V* lies below every feasible V."""
    assume(rl.linear_programs(mdp).primal.is_feasible(v))
    return le(rl.optimal(mdp).value, v)


def _occupancies_are_feasible(mdp: rl.MDP, pi: Any) -> Relation:
    """Every n(x) pi(a | x) is feasible."""
    n = rl.visitations(mdp, pi)
    rho = {(x, a): n[x] * pi[x][a] for x, a in mdp.pairs}
    return all_of(rl.linear_programs(mdp).dual.is_feasible(rho), eq(rho, rl.occupancy(mdp, pi)))


def _feasible_are_occupancies(mdp: rl.MDP, entries: Any) -> Relation:
    """Every feasible rho is the occupancy of the policy that it implies."""
    rho = dict(zip(mdp.pairs, entries, strict=False))
    assume(rl.linear_programs(mdp).dual.is_feasible(rho))
    return eq(rho, rl.occupancy(mdp, rl.policy_from_occupancy(mdp, rho)))


@at(mdp=bandit(0, 2))
def _one_state(mdp: rl.MDP) -> Relation:
    """With one state and actions that pay 0 and 2, V = 4 and rho = (0, 2)."""
    primal, dual = rl.linear_programs(mdp)
    return all_of(eq(primal.solution, 4), eq(list(dual.solution.values()), [0, 2]))


@ENTRIES.theorem(
    "lp-duality",
    f"weak duality at every size; the rest on {_ONE_STATE['mdp']!r}, and on "
    "two MDPs of 2 states (feasible rho only where h is the start law)",
)
def _duality() -> Parts:
    """Both optima are h.V*, only V* attains it if h > 0, and the feasible rho are occupancies."""
    yield _weak_duality()
    for models in (_ONE_STATE, _TWO_STATES):
        yield Claim(_optima_agree, models | {"h": value_functions(values=NONNEGATIVE)})
        yield Claim(_least_feasible, models | {"v": value_functions()})
        yield Claim(_occupancies_are_feasible, models | {"pi": policies()})
        yield Claim(_feasible_are_occupancies, models | {"entries": vectors(4, NONNEGATIVE)})
    yield hence("With h > 0, any other feasible V costs more than V*.", Axiom.INTEGRALS)
    yield _one_state


@ENTRIES.statement("lp-duality/twin")
@at(mdp=SINK, h={"x": 0, "y": 1}, v={"x": 1, "y": 0})
def _unique_for_any_weights(mdp: rl.MDP, h: Any, v: Any) -> Relation:
    """V* is the only minimiser for any h."""
    primal = rl.linear_programs(mdp, h).primal
    assume(all_of(primal.is_feasible(v), eq(primal.objective_at(v), primal.objective)))
    return eq(v, rl.optimal(mdp).value)
