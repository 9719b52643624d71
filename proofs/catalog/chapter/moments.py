"""The moments that make w_p and l_p finite, and iterates converge in them."""

import math
from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.chapter.backups import backup_of_a_draw
from proofs.catalog.chapter.contractions import (
    contracts_lp,
)
from proofs.catalog.chapter.convergence import bounded_returns, finite_distances, geometric_rate
from proofs.catalog.chapter.weak_limits import only_fixed_point
from proofs.catalog.definitions import BELLMAN
from proofs.catalog.derivations import Parts, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import DISCOUNTS, HALF, LINE, NONNEGATIVE, POSITIVE, ZERO, backed_up
from proofs.claims.domains import distributions, integers, one_of, reals
from proofs.claims.relations import Relation, all_of, assume, eq, le, lt
from proofs.kernel.axioms import Axiom
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim

ENTRIES = Entries()

_HEAVY_TAILS = [rl.Pareto(alpha) for alpha in ("1/2", 1, "3/2", 2, 3, 4)]
_LIGHT_TAILS = [rl.Uniform(-1, 2), rl.Normal(1, 2)]


def _absolute_moment(law: Any, p: Any) -> Any:
    return sum(mass * abs(z) ** p for z, mass in law.items())


@claim(law=distributions(atoms=2), p=integers(1, 3))
def _lp_is_below_the_mean(law: Any, p: Any) -> Relation:
    """l_p^p to the mass at 0 is at most E|Z|, and equals it at p = 1."""
    return (eq if p == 1 else le)(rl.lp(p)(law, ZERO) ** p, _absolute_moment(law, 1))


@claim(law=one_of(_HEAVY_TAILS), p=integers(1, 3))
def _lp_domain(law: Any, p: Any) -> Relation:
    """The bound holds for Pareto laws too, whose place in the domain their mean decides."""
    is_inside, metric = lt(law.mean(), math.inf), rl.lp(p)
    return all_of(
        le(metric(law, ZERO), rl.number(law.mean()) ** (1 / p)) if is_inside else True,
        is_inside == metric.in_finite_domain(law),
    )


@lemma(r=LINE, gamma=DISCOUNTS, z=LINE)
def _size_of_a_backup(r: Any, gamma: Any, z: Any) -> Relation:
    """|R + gamma G| <= |R| + gamma |G|."""
    backed = backed_up(loop(r, gamma), rl.dirac(z))
    return le(_absolute_moment(backed, 1), abs(r) + gamma * abs(z))


@ENTRIES.theorem(
    "ex-4.28",
    "the bound: p = 1, 2, 3, on laws of up to 2 atoms and six Pareto laws; "
    f"the rest, given the bound: {ALL_MDPS}",
    BELLMAN,
)
def _domain_of_lp() -> Parts:
    """l_p^p(nu, 0) <= E|Z|, so the domain of l_p is P_1. T keeps it, and iterates converge."""
    yield _lp_is_below_the_mean
    yield _lp_domain
    yield backup_of_a_draw()
    yield _size_of_a_backup
    yield hence("So T keeps P_1, which holds the return, as that is bounded.", Axiom.INTEGRALS)
    yield from (contracts_lp, only_fixed_point, finite_distances, geometric_rate)


@ENTRIES.statement("ex-4.28/twin")
@claim(law=distributions(atoms=2), p=integers(1, 3))
def _lp_without_its_power(law: Any, p: Any) -> Relation:
    """l_p(nu, 0) <= E|Z|."""
    return le(rl.lp(p)(law, ZERO), _absolute_moment(law, 1))


@claim(law=distributions(atoms=3), p=integers(1, 3))
def _wasserstein_is_the_moment(law: Any, p: Any) -> Relation:
    """w_p^p to the mass at 0 is E|Z|^p."""
    return eq(rl.wasserstein(p)(law, ZERO) ** p, _absolute_moment(law, p))


@claim(law=one_of(_HEAVY_TAILS + _LIGHT_TAILS), p=one_of([1, 2, 3, math.inf]))
def _wasserstein_domain(law: Any, p: Any) -> Relation:
    """A law is a finite distance from 0, and in the domain, exactly if it has a p-th moment."""
    metric, has_moment = rl.wasserstein(p), law.has_moment(p)
    is_near = lt(metric(law, ZERO), math.inf)
    return all_of(is_near == has_moment, is_near == metric.in_finite_domain(law))


@ENTRIES.theorem(
    "domain-wp",
    "p = 1, 2, 3 on laws of up to 3 atoms; with p = oo too on six Pareto laws, a uniform law "
    "and a normal one",
)
def _domain_of_wasserstein() -> Parts:
    """The finite domain of w_p is P_p."""
    yield _wasserstein_is_the_moment
    yield _wasserstein_domain


@ENTRIES.statement("domain-wp/twin")
@claim(law=one_of(_HEAVY_TAILS))
def _means_are_enough(law: Any) -> Relation:
    """The finite domain of w_2 is P_1."""
    assume(law.has_moment(1))
    return lt(rl.wasserstein(2)(law, ZERO), math.inf)


@lemma(s=NONNEGATIVE)
def _normal_iterates(s: Any) -> Relation:
    """T maps N(0, s^2) to N(0, 1 + s^2/4), and fixes N(0, 4/3)."""
    mdp, limit = loop(rl.Normal(0, 1)), rl.Normal(0, "2/sqrt(3)")
    return all_of(
        backed_up(mdp, rl.Normal(0, s)) == rl.Normal(0, rl.sqrt(1 + s**2 / 4)),
        backed_up(mdp, limit) == limit,
    )


@claim(s=reals(NONNEGATIVE), t=reals(POSITIVE), p=integers(1, 2))
def _normal_distances(s: Any, t: Any, p: Any) -> Relation:
    """Centred normal laws are in P_p, and no further apart than their deviations."""
    first, second = rl.Normal(0, s), rl.Normal(0, t)
    return all_of(second.has_moment(p), le(rl.wasserstein(p)(first, second), abs(s - t)))


@ENTRIES.theorem(
    "prop-4.30",
    f"{ALL_MDPS}, from bounded estimates, 1 <= p <= oo; with unbounded rewards, only a loop "
    "that pays N(0, 1) at gamma = 1/2, from centred normal laws, p = 1, 2",
)
def _converges_with_moments() -> Parts:
    """If the rewards are in P_p, so is the return, and iterates from P_p converge to it in w_p."""
    yield bounded_returns
    yield _normal_iterates
    yield _normal_distances
    yield hence("The variances tend to 4/3, so the distances tend to 0.", Axiom.LIMITS)


@lemma(s=NONNEGATIVE)
def _narrower_normals(s: Any) -> Relation:
    """A variance below 4/3 stays below it, and its law is infinitely far from N(0, 4/3) in w_oo."""
    assume(lt(3 * s**2, 4))
    distance = rl.wasserstein("oo")(rl.Normal(0, s), rl.Normal(0, "2/sqrt(3)"))
    return all_of(lt(3 * (1 + s**2 / 4), 4), eq(distance, math.inf))


@ENTRIES.refutation(
    "prop-4.30/twin", {"reward on a loop": rl.Normal(0, 1), "gamma": HALF, "eta_0": ZERO, "p": "oo"}
)
def _lower_moments_suffice() -> Parts:
    """Rewards in P_q, for some q < p, are enough."""
    yield _normal_iterates
    yield _narrower_normals
    yield hence("the reward has every moment, yet w_oo is infinite at every k", Axiom.INDUCTION)
