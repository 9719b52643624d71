"""When iterates converge in a metric."""

import math
from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.chapter.backups import backup_of_a_draw
from proofs.catalog.chapter.contractions import (
    contracts_in_general,
    contracts_wasserstein,
)
from proofs.catalog.chapter.weak_limits import converges_weakly, only_fixed_point, powers_fall
from proofs.catalog.definitions import BELLMAN, WASSERSTEIN
from proofs.catalog.derivations import Fact, Parts, at, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import (
    DISCOUNTS,
    LINE,
    NONNEGATIVE,
    POSITIVE,
    UNIT_INTERVAL,
    ZERO,
    backed_up,
)
from proofs.claims.domains import integers, reals
from proofs.claims.relations import Relation, all_of, assume, eq, gt, le, lt
from proofs.kernel.axioms import Axiom
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim

ENTRIES = Entries()

_ANY_SPACE = "every metric space, by lemmas on distances that run no library code; 0 <= b < 1"
_PARETO = rl.Pareto(1)


@lemma(b=DISCOUNTS, d=NONNEGATIVE)
def _only_zero_shrinks_to_itself(b: Any, d: Any) -> Relation:
    """If d <= b d, then d = 0."""
    assume(le(d, b * d))
    return eq(d, 0)


@ENTRIES.theorem("prop-4.5", _ANY_SPACE)
def _at_most_one_fixed_point() -> Parts:
    """A contraction of a metric space has at most one fixed point."""
    yield _only_zero_shrinks_to_itself
    yield hence("Two fixed points are d = d(Ou, Ov) <= b d apart, so they are the same.")


@lemma(u="(0, 1]", v="(0, 1]")
def _halving_fixes_nothing(u: Any, v: Any) -> Relation:
    """The backup u -> u/2 keeps (0, 1], halves distances, and lowers every point."""
    Tu, Tv = backed_up(loop(0), u), backed_up(loop(0), v)
    return all_of(gt(Tu, 0), lt(Tu, u), eq(abs(Tu - Tv), abs(u - v) / 2))


@ENTRIES.refutation("prop-4.5/twin", {"mdp": loop(0), "space": "the values in (0, 1]"})
def _exactly_one_fixed_point() -> Parts:
    """It has exactly one."""
    yield _halving_fixes_nothing
    yield hence("u -> u/2 contracts (0, 1], and moves every real u in it")


@lemma(b=DISCOUNTS, power=NONNEGATIVE, first=NONNEGATIVE, now=NONNEGATIVE, later=NONNEGATIVE)
def _one_more_factor(b: Any, power: Any, first: Any, now: Any, later: Any) -> Relation:
    """If d_k <= b^k d_0 and d_(k+1) <= b d_k, then d_(k+1) <= b^(k+1) d_0."""
    assume(all_of(le(now, power * first), le(later, b * now)))
    return le(later, b * power * first)


@ENTRIES.theorem("prop-4.7", f"{_ANY_SPACE}, every k")
def geometric_rate() -> Parts:
    """With modulus b and a fixed point u*, d(u_k, u*) <= b^k d(u_0, u*), which tends to 0."""
    yield _one_more_factor
    yield hence("As u* is fixed, d_k = d(u_k, u*) meets that for every k.", Axiom.INDUCTION)
    yield powers_fall
    yield hence("The bound tends to 0, since d_0 is finite.", Axiom.LIMITS)


@ENTRIES.statement("prop-4.7/twin")
@claim(b=reals("(0, 1)"), u=reals(), k=integers(1, 3))
def _one_factor_too_many(b: Any, u: Any, k: Any) -> Relation:
    """The factor is b^(k+1), here for u -> b u on the reals."""
    return le(abs(backed_up(loop(0, b), u, k)), b ** (k + 1) * abs(u))


@lemma(a=LINE, b=LINE, r=LINE, gamma=DISCOUNTS, z=LINE)
def _interval_is_kept(a: Any, b: Any, r: Any, gamma: Any, z: Any) -> Relation:
    """A reward in [a, b] backs a point of I up to a point of I."""
    low, high = a / (1 - gamma), b / (1 - gamma)
    assume(all_of(le(a, r), le(r, b), le(low, z), le(z, high)))
    least, greatest = backed_up(loop(r, gamma), rl.dirac(z)).support()
    return all_of(le(low, least), le(greatest, high))


@ENTRIES.theorem(
    "prop-4.16", f"{ALL_MDPS}, 1 <= p <= oo; a <= 0 <= b if episodes end", BELLMAN, WASSERSTEIN
)
def bounded_returns() -> Parts:
    """With rewards in [a, b], iterates stay in I = [a, b]/(1 - gamma), and converge in w_p."""
    yield backup_of_a_draw()
    yield _interval_is_kept
    yield hence("So every iterate from I is supported in I.", Axiom.INDUCTION)
    yield converges_weakly
    yield hence("As I is closed, the law of the return is supported in I too.", Axiom.LIMITS)
    yield hence("Two laws on I are at most its length apart in w_p.", Axiom.INTEGRALS)
    yield from (contracts_wasserstein, only_fixed_point, geometric_rate)


@ENTRIES.statement("prop-4.16/twin")
@claim(r=reals(UNIT_INTERVAL), gamma=reals(DISCOUNTS), z=reals(UNIT_INTERVAL))
def _stays_among_the_rewards(r: Any, gamma: Any, z: Any) -> Relation:
    """That holds with I = [a, b], here [0, 1]."""
    return le(backed_up(loop(r, gamma), rl.dirac(z)).support()[1], 1)


@lemma(first=NONNEGATIVE, second=NONNEGATIVE, between=NONNEGATIVE, bound=NONNEGATIVE)
def _through_the_origin(first: Any, second: Any, between: Any, bound: Any) -> Relation:
    """By the triangle inequality, two laws within M of the mass at 0 are within 2M."""
    assume(all_of(le(first, bound), le(second, bound), le(between, first + second)))
    return le(between, 2 * bound)


@at(u=ZERO, v=_PARETO)
def _infinitely_far(u: Any, v: Any) -> Relation:
    """These laws are infinitely far apart in w_1, so the identity on the two has modulus 1/2."""
    return all_of(eq(rl.wasserstein(1)(u, v), math.inf), eq(rl.wasserstein(1)([u, v], [u, v]), 0))


@ENTRIES.theorem(
    "domain-finite",
    "every extended metric, by a lemma that runs no library code; the need is shown in w_1",
)
def finite_distances() -> Parts:
    """Any two laws of P_d are a finite distance apart, as prop-4.5 and prop-4.7 need."""
    yield _through_the_origin
    yield Fact(_infinitely_far)
    yield hence("That identity fixes both laws, and its iterates from one never near the other.")


@ENTRIES.refutation("domain-finite/twin", {"u": ZERO, "v": _PARETO, "map": "the identity"})
def _unique_without_finiteness() -> Parts:
    """prop-4.5 holds for extended metrics too."""
    yield Fact(_infinitely_far)
    yield hence("the identity contracts two laws that are infinitely far apart, and fixes both")


@ENTRIES.theorem("prop-4.27", f"{ALL_MDPS}, c > 0, 1 <= p < oo", BELLMAN)
def _converges_in_the_domain() -> Parts:
    """For d as in thm-4.25, iterates from P_d converge to the return, if that is in P_d."""
    yield contracts_in_general
    yield only_fixed_point
    yield finite_distances
    yield hence("There are finitely many states, so the first distance is finite; gamma^c < 1.")
    yield geometric_rate


@lemma(scale=POSITIVE)
def _tail_is_kept(scale: Any) -> Relation:
    """T halves a multiple of the Pareto law, and each multiple is infinitely far from 0."""
    law = scale * _PARETO
    is_halved = eq(rl.kolmogorov(backed_up(loop(0), law), scale / 2 * _PARETO), 0)
    return all_of(is_halved, eq(rl.wasserstein(1)(law, ZERO), math.inf))


@ENTRIES.refutation("prop-4.27/twin", {"mdp": loop(0), "eta_0": _PARETO})
def _converges_from_anywhere() -> Parts:
    """They converge from any eta_0."""
    yield _tail_is_kept
    yield hence("w_1 to the return is infinite at every k", Axiom.INDUCTION)
