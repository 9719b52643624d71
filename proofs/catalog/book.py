"""Chapter 4 of Bellemare, Dabney and Rowland, Distributional Reinforcement Learning.

The numbers are those of the draft chapter. The false twins are ours.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import exactrl as rl
from exactrl.numbers import NONNEGATIVE, certainly, read_number, show
from exactrl.operators import Transition
from proofs.catalog.definitions import (
    BELLMAN,
    CHAIN,
    CONTINUING,
    LP,
    NO_LOOP,
    SUP_NORM,
    TOTAL_VARIATION,
    WASSERSTEIN,
)
from proofs.catalog.entries import Entries
from proofs.claims.domains import (
    integers,
    mdps,
    policies,
    return_functions,
    value_functions,
)
from proofs.claims.relations import Relation, assume, eq, le
from proofs.claims.verdicts import Status, Verdict, conjunction
from proofs.kernel.axioms import Axiom, NoRule, labels
from proofs.kernel.gains import LOOP_PROBABILITY, Bound, bound_at_a_state, bound_on_all_mdps
from proofs.kernel.laws import assumed_laws, laws_of
from proofs.kernel.unrolling import unrolls
from proofs.provers.moduli import ALL_MDPS, distances
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction
from proofs.statements.identities import identity

ENTRIES = Entries()

P = rl.parameter("p", "[1, oo)")
ON_VALUES = {"mdp": mdps(), "pi": policies(), "u": value_functions(), "v": value_functions()}
ON_LAWS = {"mdp": mdps(), "pi": policies(), "u": return_functions(), "v": return_functions()}


def _derived(reason: str, axioms: frozenset[Axiom]) -> Verdict:
    return Verdict(Status.PROVED, ALL_MDPS, True, labels(axioms), reason=reason)


def _at_most(bound: Bound, factor: Any) -> Verdict:
    if not certainly(read_number(factor) - bound.factor, NONNEGATIVE):
        raise NoRule(f"the rules give only the factor {show(bound.factor)}")
    return _derived(f"the rules give the factor {show(bound.factor)}", bound.axioms)


def _sole_fixed_point_is_a_path_sum(
    operator: rl.Operator, carry: Callable[[Transition], Any], seconds: float, seed: int
) -> list[Verdict]:
    """The iterates from 0 are the partial sums, and they tend to the only fixed point."""
    return [
        contraction(operator, rl.sup_norm, rl.gamma).check(seconds, seed),
        _derived("its iterates are the partial sums", unrolls(operator, carry) | {Axiom.BANACH}),
    ]


@ENTRIES.theorem("eq-4.1", BELLMAN, SUP_NORM, CHAIN)
def _value_is_the_fixed_point(seconds: float, seed: int) -> Verdict:
    """The value function is the only solution of V = TV."""
    solved = identity()(lambda c: eq(c.V, c.r + c.gamma * (c.P @ c.V))).check(seconds, seed)
    if solved.status == Status.PROVED:
        solved = replace(solved, reason="exactrl.value solves V = r + gamma P V")
    parts = _sole_fixed_point_is_a_path_sum(rl.bellman, lambda t: t.gamma, seconds, seed)
    return conjunction(ALL_MDPS, [*parts, solved])


@ENTRIES.statement("eq-4.1/twin")
@claim(mdp=mdps(rewards=0, gamma=1), pi=policies(), v=value_functions())
def _unique_without_discount(mdp: rl.MDP, pi: Any, v: Any) -> Relation:
    """That holds at gamma = 1 too."""
    assume(eq(rl.bellman.apply(mdp, v, pi), v))
    return eq(v, rl.value(mdp, pi))


@ENTRIES.theorem("prop-4.4", BELLMAN, SUP_NORM)
def _bellman_contracts_values(seconds: float, seed: int) -> Verdict:
    """T contracts the maximum norm, with modulus gamma."""
    return contraction(rl.bellman, rl.sup_norm, rl.gamma).check(seconds, seed)


@ENTRIES.statement("prop-4.4/twin")
@claim(**ON_VALUES)
def _values_by_gamma_squared(mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.bellman, rl.sup_norm, mdp, **others)
    return le(after, mdp.gamma**2 * before)


@ENTRIES.theorem("ex-4.6", NO_LOOP, SUP_NORM)
def _no_loop(seconds: float, seed: int) -> Verdict:
    """No-loop has modulus gamma max(1 - P(x,x)), and fixes only the return up to the first loop."""
    at_x = bound_at_a_state(rl.no_loop, laws_of(rl.sup_norm))
    parts = _sole_fixed_point_is_a_path_sum(
        rl.no_loop, lambda t: 0 if t.self_loop else t.gamma, seconds, seed
    )
    parts.append(_at_most(at_x, rl.gamma * (1 - LOOP_PROBABILITY)))
    return conjunction(f"{ALL_MDPS}, values by state", parts)


@ENTRIES.statement("ex-4.6/twin")
@claim(mdp=mdps(), pi=policies())
def _no_loop_keeps_values(mdp: rl.MDP, pi: Any) -> Relation:
    """Its fixed point is the value function."""
    return eq(rl.fixed_point(rl.no_loop, mdp, pi), rl.value(mdp, pi))


@ENTRIES.theorem("prop-4.15", BELLMAN, WASSERSTEIN)
def _bellman_contracts_wasserstein(seconds: float, seed: int) -> Verdict:
    """T contracts the Wasserstein distance w_p, with modulus gamma."""
    metrics = (rl.wasserstein(P), rl.wasserstein("oo"))
    parts = (contraction(rl.bellman, metric, rl.gamma).check(seconds, seed) for metric in metrics)
    return conjunction(f"{ALL_MDPS}, 1 <= p <= oo", parts)


@ENTRIES.statement("prop-4.15/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _wasserstein_by_gamma_squared(p: int, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.bellman, rl.wasserstein(p), mdp, **others)
    return le(after, mdp.gamma**2 * before)


@ENTRIES.theorem("prop-4.20", BELLMAN, LP)
def _bellman_contracts_lp(seconds: float, seed: int) -> Verdict:
    """T contracts the distance l_p between CDFs, with modulus gamma^(1/p)."""
    verdict = contraction(rl.bellman, rl.lp(P), rl.gamma ** (1 / P)).check(seconds, seed)
    return conjunction(f"{ALL_MDPS}, 1 <= p < oo", [verdict])


@ENTRIES.statement("prop-4.20/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _lp_by_gamma(p: int, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma."""
    after, before = distances(rl.bellman, rl.lp(p), mdp, **others)
    return le(after, mdp.gamma * before)


@ENTRIES.theorem("thm-4.25", BELLMAN)
def _bellman_contracts_in_general(seconds: float, seed: int) -> Verdict:
    """T contracts every regular, c-homogeneous, p-convex metric, with modulus gamma^c."""
    c = rl.parameter("c", "(0, oo)")
    bound = bound_on_all_mdps(rl.bellman, assumed_laws(read_number(c), read_number(P)))
    return conjunction(f"{ALL_MDPS}, c > 0, 1 <= p < oo", [_at_most(bound, rl.gamma**c)])


@ENTRIES.statement("thm-4.25/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _by_gamma_to_the_pc(p: Any, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^(pc), here for l_p, where c = 1/p."""
    after, before = distances(rl.bellman, rl.lp(p), mdp, **others)
    return le(after, mdp.gamma ** (p * (1 / p)) * before)


@ENTRIES.theorem("remark-4.1", CONTINUING, TOTAL_VARIATION)
def _continuing_contracts(seconds: float, seed: int) -> Verdict:
    """With gamma as the probability of continuing, total variation contracts by gamma."""
    return contraction(rl.continuing, rl.total_variation, rl.gamma).check(seconds, seed)


@ENTRIES.statement("remark-4.1/twin")
@claim(**ON_LAWS)
def _continuing_by_gamma_squared(mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.continuing, rl.total_variation, mdp, **others)
    return le(after, mdp.gamma**2 * before)
