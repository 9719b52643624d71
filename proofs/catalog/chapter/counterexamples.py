"""Distances that the Bellman operator does not contract."""

from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.definitions import BELLMAN, LP, TOTAL_VARIATION
from proofs.catalog.derivations import Counterexample, Fact, Parts, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import DISCOUNTS, ON_LAWS, POSITIVE, UNIT, ZERO, backed_up
from proofs.claims.domains import integers, mdps, reals
from proofs.claims.relations import Relation, all_of, assume, eq, gt, lt
from proofs.kernel.axioms import Axiom
from proofs.provers.bounds import distances
from proofs.statements.claims import Claim, claim
from proofs.statements.contractions import contraction

ENTRIES = Entries()


def _stays_apart(metric: rl.Metric) -> Fact:
    def step(gamma: Any, z: Any) -> Relation:
        mdp, point = loop(0, gamma), rl.dirac(z)
        return all_of(
            eq(backed_up(mdp, point), rl.dirac(gamma * z)),
            gt(gamma * z, 0),
            eq(backed_up(mdp, ZERO), ZERO),
            eq(metric(point, ZERO), 1),
            eq(metric(gamma * point, gamma * ZERO), 1),
        )

    step.__doc__ = (
        f"On a loop that pays 0, T fixes the mass at 0 and scales a mass at z > 0. "
        f"The two are 1 apart in {metric!r}, before and after."
    )
    return lemma(gamma="(0, 1)", z=POSITIVE)(step)


def _falls(metric: rl.Metric) -> Claim:
    def closer(**arguments: Any) -> Relation:
        after, before = distances(rl.bellman, metric, **arguments)
        assume(gt(before, 0))
        return lt(after, before)

    closer.__doc__ = f"For gamma > 0, T contracts {metric!r} with some modulus below 1."
    return Claim(closer, ON_LAWS | {"mdp": mdps(gamma="(0, 1)")})


_METRICS = (rl.kolmogorov, rl.total_variation)
_FALLS = {metric: _falls(metric) for metric in _METRICS}
_APART = {metric: _stays_apart(metric) for metric in _METRICS}


@ENTRIES.theorem("cex-ks", "a loop that pays 0, every k, 0 < gamma < 1", BELLMAN, LP)
def never_nearer_in_kolmogorov() -> Parts:
    """T does not contract Kolmogorov-Smirnov: on a loop that pays 0, T^k 1 stays at distance 1."""
    yield Counterexample(_FALLS[rl.kolmogorov])
    yield _APART[rl.kolmogorov]
    yield hence("So every iterate from the mass at 1 is 1 from the fixed point.", Axiom.INDUCTION)


@ENTRIES.statement("cex-ks/twin")
@claim(gamma=reals(DISCOUNTS), k=integers(1, 3))
def _stays_apart_without_discount(gamma: Any, k: int) -> Relation:
    """That holds at gamma = 0 too."""
    return eq(rl.kolmogorov(backed_up(loop(0, gamma), UNIT, k), ZERO), 1)


@ENTRIES.theorem(
    "cex-tv",
    "no expansion on any finite MDP; ratio 1 on a loop, for 0 < gamma < 1",
    BELLMAN,
    LP,
    TOTAL_VARIATION,
)
def _total_variation() -> Parts:
    """Total variation and KS are not homogeneous. T never expands them, nor contracts them."""
    yield Counterexample(_FALLS[rl.total_variation])
    for metric, stays_apart in _APART.items():
        yield stays_apart
        yield contraction(rl.bellman, metric, 1)
    yield hence("Homogeneity, or a modulus below 1, would have brought the two masses nearer.")


ENTRIES.statement("cex-tv/twin")(_FALLS[rl.total_variation])
