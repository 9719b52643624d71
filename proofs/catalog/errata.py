"""Statements that are false as printed in the draft chapter or in the post, with their repairs."""

from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.chapter.backups import squared_change
from proofs.catalog.chapter.contractions import contracts_wasserstein
from proofs.catalog.chapter.convergence import geometric_rate
from proofs.catalog.chapter.distances import are_metrics, halves, laws_of_wasserstein
from proofs.catalog.chapter.weak_limits import only_fixed_point
from proofs.catalog.definitions import CDF
from proofs.catalog.derivations import Parts, at, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import COIN, DISCOUNTS, LINE, SWAP, UNIT, ZERO, moved, plus
from proofs.catalog.visitations import discounts, horizons
from proofs.catalog.visitations.partial_sums import DISCOUNTED, FIXED, WITH_HORIZON
from proofs.claims.domains import distributions, integers, reals
from proofs.claims.relations import Relation, all_of, any_of, assume, eq, gt, le, lt
from proofs.kernel.axioms import Axiom
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim

ENTRIES = Entries()


@lemma(p="[1, oo)")
def _longest_move_is_not_convex(p: Any) -> Relation:
    """Mixing a pair at distance 0 with one at distance 1 leaves w_oo at 1, and 1 > 1/2."""
    return gt(*halves(rl.wasserstein("oo"), p, ZERO, ZERO, ZERO, UNIT))


@ENTRIES.refutation("erratum-7", {"first pair": [ZERO, ZERO], "second pair": [ZERO, UNIT]})
def _general_theorem_at_infinity() -> Parts:
    """Exercise 4.11: prop-4.27 applies to w_oo, which needs w_oo to be p-convex for some p."""
    yield _longest_move_is_not_convex
    yield hence("w_oo^p of the even mixtures is 1, above 1/2, for every p")


@ENTRIES.theorem("erratum-7/repair", f"{ALL_MDPS}, bounded estimates")
def _converges_at_infinity() -> Parts:
    """From bounded estimates, iterates converge in w_oo by prop-4.15 and prop-4.7."""
    yield contracts_wasserstein
    yield only_fixed_point
    yield hence("The return is bounded too, so the first distance is finite.", Axiom.INTEGRALS)
    yield geometric_rate


@ENTRIES.statement("erratum-8")
@at(mdp=loop(1), G=2)
def _no_fixed_variable(mdp: rl.MDP, G: Any) -> Relation:
    """Section 4.9: the operator on random variables has no fixed point."""
    return gt(squared_change(mdp, G), 0)


@claim(reward=distributions(atoms=2), gamma=reals(DISCOUNTS), G=distributions(atoms=2))
def _fixed_only_if_certain(reward: Any, gamma: Any, G: Any) -> Relation:
    """The mean square of the change is 0 exactly if R is certain and G is the return."""
    bias = reward.mean() - (1 - gamma) * G.mean()
    spread = reward.variance() + (1 - gamma) ** 2 * G.variance()
    return eq(squared_change(loop(reward, gamma), G), spread + bias**2)


@ENTRIES.theorem("erratum-8/repair", "one looping state, rewards and estimates of up to 2 atoms")
def _fixed_exactly_if_certain() -> Parts:
    """It has a fixed point exactly if the return is certain."""
    yield _fixed_only_if_certain


@lemma(z=LINE)
def _level_is_skipped(z: Any) -> Relation:
    """The CDF of a fair coin is never 1/4."""
    return any_of(lt(COIN.cdf(z), "1/4"), gt(COIN.cdf(z), "1/4"))


@ENTRIES.refutation("erratum-10", {"G": COIN, "u": rl.number("1/4")}, CDF)
def _every_level_is_met() -> Parts:
    """Exercise 4.5: for each level u there is a z with P(G <= z) = u."""
    yield _level_is_skipped
    yield hence("P(G <= z) differs from u for every real z")


@claim(law=distributions(atoms=3), u=reals("(0, 1)"))
def _level_is_straddled(law: Any, u: Any) -> Relation:
    """The quantile at u is such a z."""
    z = law.quantile(u)
    return all_of(le(1 - (-1 * law).cdf(-z), u), le(u, law.cdf(z)))


@ENTRIES.theorem("erratum-10/repair", "laws of up to 3 atoms, 0 < u < 1", CDF)
def _every_level_is_straddled() -> Parts:
    """For 0 < u < 1 there is a z with P(G < z) <= u <= P(G <= z)."""
    yield _level_is_straddled


_SQUARE_MMD = rl.Kernel(lambda x, y: -((x - y) ** 2))


@ENTRIES.statement("erratum-13")
@at(a=ZERO, b=rl.empirical([-1, 1]))
def _every_kernel_separates(a: Any, b: Any) -> Relation:
    """Exercise 4.19: each conditionally positive definite kernel, as -(x - y)^2, gives a metric."""
    return any_of(eq(a, b), gt(_SQUARE_MMD(a, b), 0))


@claim(a=distributions(atoms=4), b=distributions(atoms=4))
def _sees_only_means(a: Any, b: Any) -> Relation:
    """The squared MMD of -(x - y)^2 is twice the squared gap between the means."""
    return eq(_SQUARE_MMD(a, b) ** 2, 2 * (a.mean() - b.mean()) ** 2)


@ENTRIES.theorem("erratum-13/repair", "the kernel -(x - y)^2, on laws of up to 4 atoms")
def _pseudometric() -> Parts:
    """Such a kernel gives a pseudometric."""
    yield _sees_only_means
    yield hence("So it is a multiple of the distance between two reals, the means.")


@ENTRIES.statement("erratum-17")
@at(p=1, noise=rl.Uniform(0, 1))
def _modified_distance_is_regular(p: Any, noise: Any) -> Relation:
    """Exercise 4.20: the modified w_p is a metric, or regular; prop-4.27 needs both."""
    metric = rl.modified_wasserstein(p)
    is_regular = le(metric(ZERO + noise, UNIT + noise), metric(ZERO, UNIT))
    return any_of(eq(metric(noise, noise), 0), is_regular)


@claim(p=integers(1, 3), a=distributions(atoms=2), b=distributions(atoms=2))
def _modified_is_plain(p: Any, a: Any, b: Any) -> Relation:
    """On finite laws the modified distance is w_p."""
    return eq(rl.modified_wasserstein(p)(a, b) ** p, rl.wasserstein(p)(a, b) ** p)


@ENTRIES.theorem("erratum-17/repair", "p = 1, 2, 3; equality with w_p on laws of up to 2 atoms")
def _properties_on_finite_laws() -> Parts:
    """For p < oo it has the properties on finite laws, with finite noise and rewards."""
    yield _modified_is_plain
    yield are_metrics
    yield laws_of_wasserstein


ENTRIES.statement("erratum-20")(horizons.total_up_to_the_horizon)


@ENTRIES.theorem("erratum-20/repair", FIXED)
def _stop_one_step_sooner() -> Parts:
    """Over t = 0, ..., H - 1 they sum to H."""
    yield horizons.total_with_horizon


@ENTRIES.statement("erratum-21")
@claim(**WITH_HORIZON)
def _flow_as_printed(mdp: rl.MDP, pi: Any, H: Any) -> Relation:
    """With a fixed horizon, n = h + n P, whether the sum stops at H or at H - 1."""
    counts = (rl.visitations(mdp, pi, steps) for steps in (H + 1, H))
    return any_of(eq(n, plus(mdp.start, 1, moved(mdp, pi, n))) for n in counts)


@ENTRIES.theorem("erratum-21/repair", FIXED)
def _take_the_last_law_away() -> Parts:
    """n_H = h + n_H P - d_H, and for H >= 1, mu = (h - d_H)/H + mu P."""
    yield horizons.flow_with_horizon
    yield horizons.shares_with_horizon


ENTRIES.statement("erratum-22")(horizons.return_from_later_states)


@ENTRIES.theorem("erratum-22/repair", FIXED)
def _pay_on_leaving() -> Parts:
    """It is the sum of d_t.r over t = 0, ..., H - 1."""
    yield horizons.return_with_horizon


@ENTRIES.statement("erratum-25")
@at(mdp=SWAP, pi={"x": {None: 1}, "y": {None: 1}}, n={"x": 1, "y": 1})
def _total_gives_the_equation(mdp: rl.MDP, pi: Any, n: Any) -> Relation:
    """n = h + gamma n P is equivalent to n summing to 1/(1 - gamma)."""
    assume(eq(sum(n.values()), 1 / (1 - mdp.gamma)))
    return eq(n, plus(mdp.start, mdp.gamma, moved(mdp, pi, n)))


@ENTRIES.theorem("erratum-25/repair", f"{DISCOUNTED}, no episode ends")
def _equation_gives_the_total() -> Parts:
    """The equation implies the total, if no episode ends."""
    yield discounts.discounted_flow
    yield discounts.discounted_total
