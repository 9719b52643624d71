"""What several of the claims are stated with."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

import exactrl as rl
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import LINE, POSITIVE
from proofs.claims.domains import Domain, integers, mdps, policies, reals, return_functions, vectors
from proofs.claims.relations import Relation, all_of, le, lt
from proofs.claims.verdicts import Status, Verdict
from proofs.provers.bounds import distances
from proofs.statements.claims import Claim

MDPS = mdps(states=3, actions=2, rewards=LINE)
EPISODIC_MDPS = mdps(states=3, actions=2, rewards=LINE, episodic=True)
TWO_RETURN_FUNCTIONS = {
    "mdp": MDPS,
    "pi": policies(),
    "u": return_functions(atoms=3),
    "v": return_functions(atoms=3),
}
TWO_VECTORS = {"n": integers(1, 3), "x": vectors(3), "y": vectors(3)}
GRID = {"low": reals(), "gaps": vectors(2, POSITIVE)}


def grid(low: Any, gaps: Sequence[Any]) -> list[Any]:
    return list(accumulate(gaps, initial=low))


def expands_by_at_most(
    factor: Any,
    operator: rl.Operator,
    metric: rl.Metric,
    mdp: rl.MDP,
    u: Any,
    v: Any,
    pi: Any = None,
) -> Relation:
    after, before = distances(operator, metric, mdp, pi, u, v)
    return le(after, factor * before)


def converges(operator: rl.Operator, mdp: rl.MDP, pi: Any, keys: Sequence[Any]) -> Relation:
    """State that the iterates of an affine operator have one limit from every start.

    That is so just when the eigenvalues of its matrix lie inside the unit circle, which Schur
    and Cohn's test reads from the characteristic polynomial.
    """
    origin = operator.apply(mdp, dict.fromkeys(keys, 0), pi)
    images = [operator.apply(mdp, {key: int(key == one) for key in keys}, pi) for one in keys]
    p = _characteristic([[image[key] - origin[key] for key in keys] for image in images])
    conditions: list[Relation] = []
    while len(p) > 1 and all(conditions):
        conditions.append(lt(abs(p[-1]), p[0]))
        p = [a - p[-1] / p[0] * b for a, b in zip(p, reversed(p), strict=True)][:-1]
    return all_of(conditions)


def _characteristic(matrix: list[list[Any]]) -> list[Any]:
    """Return the coefficients from the leading 1 down, by Faddeev and LeVerrier's recurrence."""
    A, p = np.array(matrix, object), [rl.number(1)]
    product = A * 0
    for k in range(1, len(A) + 1):
        product = A @ product + A * np.array(p[-1], object)
        p.append(-product.trace() / k)
    return p


def on(stated: Claim, **domains: Domain) -> Claim:
    """Return the same claim on other domains."""
    return Claim(stated.function, stated.domains | domains)


def add_unproved(entries: Entries, id: str, stated: Claim, trials: int) -> None:
    """Add a true claim that we have no proof of. It is only searched, and must not be refuted."""

    def check(seconds: float, seed: int) -> Verdict:
        return stated.search(seconds, seed, trials)

    entries.add(id, stated.text, Status.UNKNOWN, check, (), stated)
