"""Distances that the Bellman operator does not contract, from chapter 4 of the book."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import exactrl as rl
from exactrl.numbers import observed
from proofs.catalog.definitions import BELLMAN, LP, TOTAL_VARIATION
from proofs.catalog.entries import Entries
from proofs.claims.domains import integers, mdps, policies, reals, return_functions
from proofs.claims.relations import Relation, all_of, assume, eq, gt, lt
from proofs.claims.verdicts import Status, Verdict, conjunction
from proofs.kernel.axioms import Axiom, NoRule
from proofs.provers.moduli import distances
from proofs.provers.witnesses import PositiveGamma
from proofs.statements.claims import Claim, claim
from proofs.statements.contractions import contraction

ENTRIES = Entries()

Z = rl.parameter("z", "(0, oo)")


def _loop(gamma: Any) -> rl.MDP:
    return rl.MDP({"x": [(1, "x", 0)]}, gamma)


_ON_LAWS = {
    "mdp": mdps(gamma="(0, 1)"),
    "pi": policies(),
    "u": return_functions(),
    "v": return_functions(),
}


def _strictly_closer(metric: rl.Metric, **arguments: Any) -> Relation:
    """T brings any two different estimates strictly closer, if gamma > 0."""
    after, before = distances(rl.bellman, metric, **arguments)
    assume(gt(before, 0))
    return lt(after, before)


def _found(metric: rl.Metric, seconds: float, seed: int) -> Verdict:
    """A witness that the distance does not fall shows that no modulus below 1 exists."""
    verdict = Claim(partial(_strictly_closer, metric), _ON_LAWS).search(seconds, seed)
    if verdict.status != Status.REFUTED:
        return verdict
    return replace(verdict, status=Status.PROVED, general=True, reason=f"found: {verdict.reason}")


def _for_all_symbols(reason: str, relation: Callable[[], Relation]) -> Verdict:
    """Run the library on symbols. Each comparison must have one answer for 0 < gamma < 1."""
    observer = PositiveGamma()
    try:
        with observed(observer):
            failure = next(relation().failures(), None)
    except rl.Undecided as error:
        failure = str(error)
    if failure or observer.escapes:
        raise NoRule(failure or observer.escapes[0])
    return Verdict(Status.PROVED, "", True, (Axiom.INDUCTION.label,), reason=reason)


def _stays_apart(metric: rl.Metric) -> Verdict:
    def induction_step() -> Relation:
        moved = rl.bellman.apply(_loop(rl.gamma), rl.dirac(Z))["x"]
        is_of_the_same_kind = all_of(eq(moved, rl.dirac(moved.mean())), gt(moved.mean(), 0))
        return all_of(is_of_the_same_kind, eq(metric(rl.dirac(Z), rl.dirac(0)), 1))

    return _for_all_symbols(
        f"T maps a point mass at z > 0 to another, and each is 1 from 0 in {metric!r}",
        induction_step,
    )


def _with_witness(scope: str, found: Verdict, *others: Verdict) -> Verdict:
    verdict = conjunction(scope, [found, *others])
    return replace(verdict, witness=verdict.witness or found.witness)


@ENTRIES.theorem("cex-ks", BELLMAN, LP)
def _kolmogorov(seconds: float, seed: int) -> Verdict:
    """T does not contract Kolmogorov-Smirnov: on a loop that pays 0, T^k 1 stays at distance 1."""
    found = _found(rl.kolmogorov, seconds, seed)
    return _with_witness("every k, 0 < gamma < 1", found, _stays_apart(rl.kolmogorov))


@ENTRIES.statement("cex-ks/twin")
@claim(gamma=reals("[0, 1)"), k=integers(1, 3))
def _stays_apart_without_discount(gamma: Any, k: int) -> Relation:
    """That holds at gamma = 0 too."""
    return eq(rl.kolmogorov(rl.bellman.apply(_loop(gamma), rl.dirac(1), times=k), rl.dirac(0)), 1)


@ENTRIES.theorem("cex-tv", BELLMAN, LP, TOTAL_VARIATION)
def _total_variation(seconds: float, seed: int) -> Verdict:
    """Total variation and KS are not homogeneous. T never expands them, nor contracts them."""
    parts = []
    for metric in (rl.total_variation, rl.kolmogorov):
        # Scaling a point mass leaves its distance from 0 at 1, where homogeneity would lower it.
        parts += [_stays_apart(metric), contraction(rl.bellman, metric, 1).check(seconds, seed)]
    found = _found(rl.total_variation, seconds, seed)
    return _with_witness("no expansion on any finite MDP; ratio 1 for 0 < gamma < 1", found, *parts)


@ENTRIES.statement("cex-tv/twin")
@claim(**_ON_LAWS)
def _total_variation_falls(**arguments: Any) -> Relation:
    """T contracts total variation with some modulus below 1."""
    return _strictly_closer(rl.total_variation, **arguments)
