"""The operators and metrics that the chapter leaves to its exercises, or to later chapters."""

from typing import Any

import exactrl as rl
from exactrl.examples import loop, stay
from proofs.catalog.definitions import (
    BELLMAN,
    KERNELS,
    LP,
    MANY_STEPS,
    OPTIMALITY,
    PROJECTIONS,
    SUP_NORM,
    WASSERSTEIN,
)
from proofs.catalog.derivations import Fact, Parts, at, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import COIN, DISCOUNTS, HALF, LINE, SINK, ZERO, backed_up
from proofs.claims.relations import Relation, all_of, eq, gt
from proofs.provers.bounds import ALL_MDPS, distances
from proofs.statements.contractions import contraction

ENTRIES = Entries()

_LAMBDA = rl.parameter("lam", DISCOUNTS)
_ALPHA = rl.parameter("alpha", "(0, 2)")
_GRID = rl.categorical([0, 1, 2])


@lemma(gamma="(1/2, 1)")
def _sink_doubles(gamma: Any) -> Relation:
    """Where two states lead to one, the 1-norm of that state's indicator goes from 1 to 2 gamma."""
    u, v = {"x": 0, "y": 1}, {"x": 0, "y": 0}
    after, before = distances(rl.bellman, rl.norm(1), SINK.with_gamma(gamma), None, u, v)
    return all_of(eq([after, before], [2 * gamma, 1]), gt(after, before))


@ENTRIES.theorem("exercise-4.2", "a chain of 2 states, 1/2 < gamma < 1", BELLMAN)
def _expands_the_one_norm() -> Parts:
    """T need not contract the 1-norm."""
    yield _sink_doubles


ENTRIES.statement("exercise-4.2/twin")(contraction(rl.bellman, rl.norm(1), 1))


@ENTRIES.theorem(
    "exercise-4.3", f"{ALL_MDPS}, 0 <= lambda < 1, n <= 3", MANY_STEPS, SUP_NORM, family=True
)
def _looking_further_ahead() -> Parts:
    """T_n has modulus gamma^n, and T_lambda has gamma (1 - lambda)/(1 - gamma lambda)."""
    for n in (1, 2, 3):
        yield contraction(rl.n_step(n), rl.sup_norm, rl.gamma**n)
    factor = rl.gamma * (1 - _LAMBDA) / (1 - rl.gamma * _LAMBDA)
    yield contraction(rl.lambda_return(_LAMBDA), rl.sup_norm, factor)


ENTRIES.statement("exercise-4.3/twin")(contraction(rl.lambda_return(HALF), rl.sup_norm, "gamma/2"))


@lemma(gamma=DISCOUNTS, z=LINE)
def _one_draw_for_ever(gamma: Any, z: Any) -> Relation:
    """On a loop, frozen noise pays its one reward at every step, whatever the first estimate."""
    mdp = loop(COIN, gamma)
    return all_of(
        eq(rl.frozen_noise.apply(mdp, z, times=2)["x"], (1 + gamma) * COIN + gamma**2 * z),
        eq(rl.frozen_noise.limit(mdp)["x"], COIN / (1 - gamma)),
    )


@ENTRIES.theorem("exercise-4.4", "a loop that pays a fair coin, 0 <= gamma < 1", family=True)
def _frozen_limit() -> Parts:
    """The frozen-noise limit need not have the law of the return: here it is R/(1 - gamma)."""
    yield _one_draw_for_ever


@ENTRIES.statement("exercise-4.4/twin")
@at(mdp=stay())
def _frozen_mean(mdp: rl.MDP) -> Relation:
    """Its mean is always the value."""
    return eq(rl.frozen_noise.limit(mdp)["x"].mean(), rl.value(mdp)["x"])


@at(mdp=loop(0), far=rl.empirical([4, 6]))
def _gaussian_expands(mdp: rl.MDP, far: Any) -> Relation:
    """On a loop that pays 0, T moves this law away from 0 in the Gaussian MMD."""
    metric = rl.gaussian_mmd(1)
    before, after = metric(far, ZERO), metric(backed_up(mdp, far), ZERO)
    return all_of(
        eq(before**2, (3 + rl.exp(-2)) / 2 - rl.exp(-8) - rl.exp(-18)), gt(after**2, before**2)
    )


@ENTRIES.theorem("exercise-4.19", f"{ALL_MDPS}, 0 < alpha < 2", BELLMAN, KERNELS)
def _discrepancies() -> Parts:
    """T contracts the energy MMD, with modulus gamma^(alpha/2), and not the Gaussian one."""
    yield contraction(rl.bellman, rl.energy(_ALPHA), rl.gamma ** (_ALPHA / 2))
    yield Fact(_gaussian_expands)


ENTRIES.statement("exercise-4.19/twin")(contraction(rl.bellman, rl.energy(1), rl.gamma))


@ENTRIES.theorem("optimality", f"{ALL_MDPS}, on values", OPTIMALITY, SUP_NORM)
def _optimality_contracts() -> Parts:
    """The optimality operator contracts the maximum norm, with modulus gamma."""
    yield contraction(rl.optimality, rl.sup_norm, rl.gamma)


ENTRIES.statement("optimality/twin")(contraction(rl.optimality, rl.wasserstein(1), 1))


@ENTRIES.theorem(
    "projections",
    f"{ALL_MDPS}; the grid 0, 1, 2, three quantiles, and clipping to [0, 2]",
    BELLMAN,
    PROJECTIONS,
    LP,
    WASSERSTEIN,
    family=True,
)
def _projected_backups_contract() -> Parts:
    """T still contracts after a grid in Cramer, quantiles in w_oo, or clipping in w_2."""
    yield contraction(_GRID @ rl.bellman, rl.cramer, "sqrt(gamma)")
    yield contraction(rl.quantile(3) @ rl.bellman, rl.wasserstein("oo"), rl.gamma)
    yield contraction(rl.clip(0, 2) @ rl.bellman, rl.wasserstein(2), rl.gamma)


ENTRIES.statement("projections/twin")(contraction(_GRID @ rl.bellman, rl.wasserstein(2), rl.gamma))
