"""What the Bellman operator contracts, and by how much."""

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
    EXPECTATION,
    LP,
    NO_LOOP,
    SUP_NORM,
    TOTAL_VARIATION,
    WASSERSTEIN,
)
from proofs.catalog.derivations import Parts, by, hence
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import LOOK_AHEAD, ON_LAWS, ON_VALUES, P, moved, plus, rewards
from proofs.claims.domains import integers, mdps, policies, value_functions
from proofs.claims.relations import Relation, assume, eq, le
from proofs.claims.verdicts import Verdict
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.laws import assumed_laws, laws_of
from proofs.kernel.operators.draws import moves_draws
from proofs.kernel.operators.gains import Bound
from proofs.kernel.operators.moduli import LOOP_PROBABILITY, bound_at_a_state, bound_on_all_mdps
from proofs.kernel.operators.unrolling import unrolls
from proofs.provers.bounds import ALL_MDPS, distances
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction
from proofs.statements.identities import Symbols, identity

ENTRIES = Entries()


def _at_most(bound: Bound, factor: Any) -> Verdict:
    if not certainly(read_number(factor) - bound.factor, NONNEGATIVE):
        raise NoRule(f"the rules give only the factor {show(bound.factor)}")
    found = by("gains", f"The rules give the factor {show(bound.factor)}.", bound.axioms)
    return replace(found, steps=(*bound.steps, *found.steps))


def _sole_fixed_point(operator: rl.Operator, carry: Callable[[Transition], Any]) -> Parts:
    yield contraction(operator, rl.sup_norm, rl.gamma)
    yield by("unrolling", "Its iterates from 0 are the partial sums.", unrolls(operator, carry))
    yield hence("They tend to the only fixed point, which is the whole sum.", Axiom.BANACH)


@identity()
def _library_solves(c: Symbols) -> Relation:
    """exactrl.value solves V = r + gamma P V."""
    return eq(c.V, c.r + c.gamma * (c.P @ c.V))


@ENTRIES.theorem("eq-4.1", ALL_MDPS, BELLMAN, SUP_NORM, CHAIN)
def value_is_the_fixed_point() -> Parts:
    """The value function is the only solution of V = TV."""
    yield from _sole_fixed_point(rl.bellman, lambda t: t.gamma)
    yield _library_solves


@ENTRIES.statement("eq-4.1/twin")
@claim(mdp=mdps(rewards=0, gamma=1), pi=policies(), v=value_functions())
def _unique_without_discount(mdp: rl.MDP, pi: Any, v: Any) -> Relation:
    """That holds at gamma = 1 too."""
    assume(eq(rl.bellman.apply(mdp, v, pi), v))
    return eq(v, rl.value(mdp, pi))


@ENTRIES.theorem("eq-4.3", ALL_MDPS, BELLMAN)
def matrix_form() -> Parts:
    """T V = r + gamma P V."""
    axioms = unrolls(rl.bellman, lambda t: t.gamma) | {Axiom.EVALUATION}
    yield by("unrolling", "Each transition to a state y contributes R + gamma V(y).", axioms)
    yield hence("The means of R and of V(y) are r and P V.", Axiom.INTEGRALS)


@ENTRIES.statement("eq-4.3/twin")
@claim(mdp=mdps(), pi=policies(), v=value_functions())
def _matrix_form_transposed(mdp: rl.MDP, pi: Any, v: Any) -> Relation:
    """That holds with the transpose of P."""
    return eq(rl.bellman.apply(mdp, v, pi), plus(rewards(mdp, pi), mdp.gamma, moved(mdp, pi, v)))


@ENTRIES.theorem("p-nonexpansion", ALL_MDPS, EXPECTATION, SUP_NORM)
def _transitions_do_not_expand() -> Parts:
    """P is linear, and |P V| <= |V| in the maximum norm."""
    axioms = moves_draws(LOOK_AHEAD, lambda t, G, V: G)
    yield by("draws", "P is the step that gives V(y) itself after a transition to y.", axioms)
    yield hence("A weighted sum of entries is linear in V, so P 0 = 0.", Axiom.INTEGRALS)
    yield contraction(LOOK_AHEAD, rl.sup_norm, 1)


@ENTRIES.statement("p-nonexpansion/twin")
@claim(mdp=mdps(), pi=policies(), v=value_functions())
def _transitions_in_the_one_norm(mdp: rl.MDP, pi: Any, v: Any) -> Relation:
    """That holds in the 1-norm too."""
    return le(*distances(LOOK_AHEAD, rl.norm(1), mdp, pi, v, dict.fromkeys(v, 0)))


@ENTRIES.theorem("prop-4.4", ALL_MDPS, BELLMAN, SUP_NORM)
def _bellman_contracts_values() -> Parts:
    """T contracts the maximum norm, with modulus gamma."""
    yield contraction(rl.bellman, rl.sup_norm, rl.gamma)


@ENTRIES.statement("prop-4.4/twin")
@claim(**ON_VALUES)
def _values_by_gamma_squared(mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.bellman, rl.sup_norm, mdp, **others)
    return le(after, mdp.gamma**2 * before)


@ENTRIES.theorem("ex-4.6", f"{ALL_MDPS}, values by state", NO_LOOP, SUP_NORM)
def _no_loop() -> Parts:
    """No-loop has modulus gamma max(1 - P(x,x)), and fixes only the return up to the first loop."""
    yield from _sole_fixed_point(rl.no_loop, lambda t: 0 if t.self_loop else t.gamma)
    at_x = bound_at_a_state(rl.no_loop, laws_of(rl.sup_norm))
    yield _at_most(at_x, rl.gamma * (1 - LOOP_PROBABILITY))


@ENTRIES.statement("ex-4.6/twin")
@claim(mdp=mdps(), pi=policies())
def _no_loop_keeps_values(mdp: rl.MDP, pi: Any) -> Relation:
    """Its fixed point is the value function."""
    return eq(rl.fixed_point(rl.no_loop, mdp, pi), rl.value(mdp, pi))


@ENTRIES.theorem("prop-4.15", f"{ALL_MDPS}, 1 <= p <= oo", BELLMAN, WASSERSTEIN)
def contracts_wasserstein() -> Parts:
    """T contracts the Wasserstein distance w_p, with modulus gamma."""
    for metric in (rl.wasserstein(P), rl.wasserstein("oo")):
        yield contraction(rl.bellman, metric, rl.gamma)


@ENTRIES.statement("prop-4.15/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _wasserstein_by_gamma_squared(p: int, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.bellman, rl.wasserstein(p), mdp, **others)
    return le(after, mdp.gamma**2 * before)


@ENTRIES.theorem("prop-4.20", f"{ALL_MDPS}, 1 <= p < oo", BELLMAN, LP)
def contracts_lp() -> Parts:
    """T contracts the distance l_p between CDFs, with modulus gamma^(1/p)."""
    yield contraction(rl.bellman, rl.lp(P), rl.gamma ** (1 / P))


@ENTRIES.statement("prop-4.20/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _lp_by_gamma(p: int, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma."""
    after, before = distances(rl.bellman, rl.lp(p), mdp, **others)
    return le(after, mdp.gamma * before)


@ENTRIES.theorem("thm-4.25", f"{ALL_MDPS}, c > 0, 1 <= p < oo", BELLMAN)
def contracts_in_general() -> Parts:
    """T contracts every regular, c-homogeneous, p-convex metric, with modulus gamma^c."""
    c = rl.parameter("c", "(0, oo)")
    bound = bound_on_all_mdps(rl.bellman, assumed_laws(read_number(c), read_number(P)))
    yield _at_most(bound, rl.gamma**c)


@ENTRIES.statement("thm-4.25/twin")
@claim(p=integers(1, 3), **ON_LAWS)
def _by_gamma_to_the_pc(p: Any, mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^(pc), here for l_p, where c = 1/p."""
    after, before = distances(rl.bellman, rl.lp(p), mdp, **others)
    return le(after, mdp.gamma ** (p * (1 / p)) * before)


@ENTRIES.theorem("remark-4.1", ALL_MDPS, CONTINUING, TOTAL_VARIATION)
def _continuing_contracts() -> Parts:
    """With gamma as the probability of continuing, total variation contracts by gamma."""
    yield contraction(rl.continuing, rl.total_variation, rl.gamma)


@ENTRIES.statement("remark-4.1/twin")
@claim(**ON_LAWS)
def _continuing_by_gamma_squared(mdp: rl.MDP, **others: Any) -> Relation:
    """The modulus is gamma^2."""
    after, before = distances(rl.continuing, rl.total_variation, mdp, **others)
    return le(after, mdp.gamma**2 * before)
