"""Weak convergence and samples."""

import math
from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.chapter.backups import instantiations, iterates_along_paths
from proofs.catalog.chapter.counterexamples import never_nearer_in_kolmogorov
from proofs.catalog.definitions import BELLMAN, CDF
from proofs.catalog.derivations import Fact, Parts, at, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import DISCOUNTS, HALF, LINE, NONNEGATIVE, POSITIVE, UNIT, ZERO
from proofs.claims.domains import integers, one_of
from proofs.claims.relations import Relation, all_of, assume, eq, gt, le
from proofs.kernel.axioms import Axiom
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim

ENTRIES = Entries()

_K = rl.parameter("k", "[1, oo)")
_SIGN = rl.empirical([-1, 1])


@claim(
    values=one_of(
        [(1 / _K,), (-1 / _K, 1 + 2**-_K, 1), ((-1) ** _K / _K, _K / (_K + 1), 3, 1 - 1 / _K**2)]
    )
)
def _limits_by_outcome(values: Any) -> Relation:
    """For variables on a few equally likely outcomes, the weak limit is the law of the limits."""
    limits = [rl.limit_of(value, _K) for value in values]
    return eq(rl.weak_limit(rl.empirical(values), _K), rl.empirical(limits))


@ENTRIES.cited(
    "lemma-4.32", "all laws, as an axiom; checked on three sequences with up to 4 outcomes"
)
def _almost_sure_limits() -> Parts:
    """Almost sure convergence of instantiations gives weak convergence."""
    yield hence("This is taken as an axiom. Instances follow.", Axiom.WEAK_LIMITS)
    yield _limits_by_outcome


@at(law=_SIGN)
def _flipping_signs(law: Any) -> Relation:
    """Z and -Z have one law, and are 2 apart on every outcome."""
    return all_of(eq(-1 * law, law), eq(law.pushforward(lambda z: abs(z - -z)), rl.dirac(2)))


@ENTRIES.refutation("lemma-4.32/twin", {"Z": _SIGN, "Z_k": "(-1)^k Z"})
def _weak_limits_are_almost_sure() -> Parts:
    """Conversely, weak convergence makes any instantiations converge almost surely."""
    yield Fact(_flipping_signs)
    yield hence("the law never changes, yet each term is 2 from the one before")


@lemma(b=DISCOUNTS, power=NONNEGATIVE, k=NONNEGATIVE)
def powers_fall(b: Any, power: Any, k: Any) -> Relation:
    """For 0 <= b < 1, the bound b^k <= 1/(1 + k(1 - b)) passes from k to k + 1."""
    assume(le(power * (1 + k * (1 - b)), 1))
    return le(b * power * (1 + (k + 1) * (1 - b)), 1)


@lemma(gamma=DISCOUNTS, power=NONNEGATIVE, r=LINE, bound=NONNEGATIVE, tail=LINE)
def _tails_are_small(gamma: Any, power: Any, r: Any, bound: Any, tail: Any) -> Relation:
    """If rewards are within M, those from step k on add up to at most gamma^k M/(1 - gamma)."""
    assume(all_of(le(abs(r), bound), le(abs(tail), gamma * power * bound / (1 - gamma))))
    return le(abs(power * r + tail), power * bound / (1 - gamma))


@ENTRIES.theorem("prop-4.34", f"{ALL_MDPS}, any first estimate", BELLMAN)
def converges_weakly() -> Parts:
    """From any eta_0, the iterates converge weakly to the law of the return."""
    yield iterates_along_paths
    yield _tails_are_small
    yield powers_fall
    yield hence("So the partial sums tend to the return.", Axiom.INDUCTION, Axiom.LIMITS)
    yield hence("G has finitely many entries, so gamma^k G(X_k) tends to 0.", Axiom.LIMITS)
    yield hence("Both hold on every path, so the laws converge weakly.", Axiom.WEAK_LIMITS)


@ENTRIES.refutation("prop-4.34/twin", {"mdp": loop(0, "9/10"), "eta_0": UNIT})
def _converges_in_kolmogorov() -> Parts:
    """They converge in the Kolmogorov-Smirnov distance."""
    yield never_nearer_in_kolmogorov
    yield hence("the distance to the law of the return is 1 at every k")


@ENTRIES.theorem("prop-4.9", f"{ALL_MDPS}, among all return functions", BELLMAN)
def only_fixed_point() -> Parts:
    """The law of the return is the only fixed point of T."""
    yield instantiations
    yield hence("The return is R + gamma G(X'), with G its fresh copy: it is fixed.", Axiom.MARKOV)
    yield converges_weakly
    yield hence("A fixed point is its own iterates, and so is their limit.", Axiom.WEAK_LIMITS)


@lemma(z=POSITIVE)
def _doubling_is_fixed(z: Any) -> Relation:
    """A state that pays 0 and moves on keeps the mass at z, if the next has the mass at 2z."""
    link = rl.MDP({"x": [(1, "next", 0)], "next": [(1, "next", 0)]}, HALF)
    backed = rl.bellman.apply(link, {"x": rl.dirac(z), "next": rl.dirac(2 * z)})["x"]
    return all_of(eq(backed, rl.dirac(z)), eq(rl.returns(link)["x"].distribution(), ZERO))


@ENTRIES.refutation(
    "prop-4.9/twin", {"chain": "x -> x + 1, paying 0", "gamma": HALF, "eta(x)": "the mass at 2^x"}
)
def _unique_with_countably_many_states() -> Parts:
    """That holds with countably many states too."""
    yield _doubling_is_fixed
    yield hence("eta is fixed and is not the return, as shown on one link with z = 2^x a symbol")


@lemma(k="[1, oo)", z=LINE)
def _mass_escapes(k: Any, z: Any) -> Relation:
    """With mass 1/k at k and the rest at 0, the mean is 1 and the CDF is within 1/k of 0's."""
    law = rl.Distribution([(0, 1 - 1 / k), (k, 1 / k)])
    return all_of(eq(law.mean(), 1), eq(ZERO.mean(), 0), le(abs(law.cdf(z) - ZERO.cdf(z)), 1 / k))


@ENTRIES.theorem("cex-weak-mean", "the laws with mass 1/k at k and the rest at 0, every k", CDF)
def _means_do_not_follow() -> Parts:
    """Weak convergence does not carry the mean along."""
    yield _mass_escapes
    yield hence("So the laws tend weakly to the mass at 0, and their means stay 1.", Axiom.LIMITS)


@ENTRIES.statement("cex-weak-mean/twin")
@at(law=rl.Distribution({0: 1 - 1 / _K, _K: 1 / _K}))
def _means_follow(law: Any) -> Relation:
    """The mean of the weak limit is the limit of the means."""
    return eq(rl.weak_limit(law, _K).mean(), rl.limit_of(law.mean(), _K))


def _chance_of_a_gap(q: Any, samples: Any, gap: Any) -> Any:
    """Return the probability that the empirical law of a coin is over `gap` from it in KS."""
    K = int(samples)
    coin = rl.Distribution([(0, 1 - q), (1, q)])
    return sum(
        math.comb(K, ones) * q**ones * (1 - q) ** (K - ones)
        for ones in range(K + 1)
        if gt(rl.kolmogorov(rl.empirical([1] * ones + [0] * (K - ones)), coin), gap)
    )


_COINS = {"q": one_of(["1/2", "1/5"]), "K": integers(1, 6), "e": one_of(["2/5", "1/10", "7/10"])}


@claim(**_COINS)
def _dkw_on_coins(q: Any, K: Any, e: Any) -> Relation:
    """For a coin, the exact probability of a larger gap is within the bound."""
    return le(_chance_of_a_gap(q, K, e), rl.dkw_bound(K, e))


@at(e="1/10", delta="1/20")
def _sample_size(e: Any, delta: Any) -> Relation:
    """185 samples are the fewest for which the bound is below delta, and a fair coin meets it."""
    K = rl.dkw_sample_size(e, delta)
    return all_of(
        eq(K, 185),
        eq(rl.dkw_bound(K, e), 2 * rl.exp(-2 * K * e**2)),
        le(rl.dkw_bound(K, e), delta),
        gt(rl.dkw_bound(K - 1, e), delta),
        le(_chance_of_a_gap(HALF, K, e), delta),
    )


@ENTRIES.cited("remark-4.3", "all laws, as an axiom; checked on two coins, K <= 6, and at K = 185")
def _dkw() -> Parts:
    """K samples are within e of their law in KS, with probability at least 1 - 2 exp(-2 K e^2)."""
    yield hence("This is Massart's form of the DKW inequality. Instances follow.", Axiom.DKW)
    yield _dkw_on_coins
    yield _sample_size


@ENTRIES.statement("remark-4.3/twin")
@claim(**_COINS)
def _dkw_with_one_side(q: Any, K: Any, e: Any) -> Relation:
    """The factor 2 can be dropped."""
    return le(_chance_of_a_gap(q, K, e), rl.dkw_bound(K, e) / 2)
