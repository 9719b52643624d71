"""The laws of the distances w_p and l_p."""

import math
from itertools import product
from typing import Any

import exactrl as rl
from proofs.catalog.definitions import LP, WASSERSTEIN
from proofs.catalog.derivations import Parts, at, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import COIN, HALF, NONNEGATIVE, UNIT_INTERVAL, ZERO, P
from proofs.claims.domains import distributions, integers, one_of, reals, vectors
from proofs.claims.relations import Relation, all_of, any_of, assume, eq, gt, le, lt
from proofs.kernel.axioms import Axiom
from proofs.statements.claims import claim
from proofs.statements.metric_laws import convexity, homogeneity, metric_axioms, regularity

ENTRIES = Entries()

_FINITE_LAWS = "all finite laws"
_LAW = distributions(atoms=2)
_PAIRS = dict.fromkeys(("a", "b", "c", "d"), _LAW)

Plan = list[tuple[Any, Any, Any]]


@lemma(**dict.fromkeys(("ab", "bc", "ac", "AB", "BC", "AC"), NONNEGATIVE))
def _larger_of_two(ab: Any, bc: Any, ac: Any, AB: Any, BC: Any, AC: Any) -> Relation:
    """The larger of two metrics obeys the triangle inequality, and is 0 only if both are."""
    assume(all_of(le(ac, ab + bc), le(AC, AB + BC)))
    is_faithful = any_of(gt(max(ab, AB), 0), eq([ab, AB], 0))
    return all_of(le(max(ac, AC), max(ab, AB) + max(bc, BC)), is_faithful)


@ENTRIES.theorem(
    "metric-extended", f"{_FINITE_LAWS}, finitely many states, 1 <= p <= oo", WASSERSTEIN, LP
)
def are_metrics() -> Parts:
    """w_p, l_p and their suprema over states are extended metrics."""
    for family, p in product((rl.wasserstein, rl.lp), (P, math.inf)):
        yield metric_axioms(family(p))
    yield _larger_of_two
    yield hence("Take the states one at a time.", Axiom.INDUCTION)


@ENTRIES.statement("metric-extended/twin")
@at(a=ZERO, b=rl.Pareto(1))
def _always_finite(a: Any, b: Any) -> Relation:
    """They are always finite."""
    return lt(rl.wasserstein(1)(a, b), math.inf)


def _cost(plan: Plan, p: Any) -> Any:
    """Return E|Z - Z'|^p, or for p = oo the longest move that has mass."""
    if p == math.inf:
        return max(abs(x - y) for x, y, mass in plan if mass > 0)
    return sum(mass * abs(x - y) ** p for x, y, mass in plan)


def _powered(p: Any, a: Any, b: Any) -> Any:
    return rl.wasserstein(p)(a, b) ** (1 if p == math.inf else p)


def _marginals(plan: Plan) -> list[rl.Distribution]:
    return [rl.Distribution([(move[side], move[2]) for move in plan]) for side in (0, 1)]


@claim(
    p=one_of([1, 2, 3, math.inf]),
    a=one_of([rl.empirical([0, 1, 3]), rl.empirical([-2, 0, 0, 5])]),
    b=one_of([COIN, rl.empirical([1, 4, 4])]),
    shares=vectors(2, UNIT_INTERVAL),
)
def _no_coupling_is_cheaper(p: Any, a: Any, b: Any, shares: Any) -> Relation:
    """No coupling of these laws costs less than w_p, and the quantile coupling costs w_p."""
    (low, room), (high, _) = b.items()
    lower, plan = (*shares, room - sum(shares)), []
    for (x, mass), share in zip(a.items(), lower, strict=True):
        assume(all_of(le(0, share), le(share, mass)))
        plan += [(x, low, share), (x, high, mass - share)]
    least, matched = _powered(p, a, b), list(rl.optimal_coupling(a, b))
    return all_of(
        le(least, _cost(plan, p)), eq(least, _cost(matched, p)), eq(_marginals(matched), [a, b])
    )


def _couplings() -> Parts:
    yield hence("This is taken as an axiom. Instances follow.", Axiom.COUPLINGS)
    yield _no_coupling_is_cheaper


_SMALL_COUPLINGS = "all laws, as an axiom; proved for four pairs of laws, p = 1, 2, 3 and oo"


@ENTRIES.cited("prop-4.18", _SMALL_COUPLINGS, WASSERSTEIN)
def _least_over_couplings() -> Parts:
    """w_p^p is the least E|Z - Z'|^p over couplings, and w_oo the least longest move."""
    return _couplings()


@ENTRIES.statement("prop-4.18/twin")
@claim(p=integers(1, 3), a=_LAW, b=_LAW)
def _every_coupling_is_optimal(p: Any, a: Any, b: Any) -> Relation:
    """Every coupling attains it, such as the independent one."""
    plan = [(x, y, u * v) for (x, u), (y, v) in product(a.items(), b.items())]
    return eq(_cost(plan, p), _powered(p, a, b))


@ENTRIES.cited("eq-4.11", _SMALL_COUPLINGS, WASSERSTEIN)
def _quantiles_are_optimal() -> Parts:
    """The two quantiles at one uniform level are an optimal coupling."""
    return _couplings()


@ENTRIES.statement("eq-4.11/twin")
@at(plan=[(0, 2, HALF), (1, 1, HALF)])
def _only_optimal_coupling(plan: Plan) -> Relation:
    """No other coupling is optimal."""
    a, b = _marginals(plan)
    assume(eq(_cost(plan, 1), _powered(1, a, b)))
    return eq(plan, list(rl.optimal_coupling(a, b)))


@claim(a=_LAW, b=_LAW)
def _areas_agree(a: Any, b: Any) -> Relation:
    """The area between the CDFs is the area between the quantile functions."""
    return eq(rl.lp(1)(a, b), rl.wasserstein(1)(a, b))


@ENTRIES.theorem("l1-equals-w1", "laws of up to 2 atoms", LP, WASSERSTEIN)
def _first_distances_agree() -> Parts:
    """l_1 = w_1."""
    yield _areas_agree


@ENTRIES.statement("l1-equals-w1/twin")
@claim(a=_LAW, b=_LAW)
def _second_distances_agree(a: Any, b: Any) -> Relation:
    """l_2 = w_2."""
    return eq(rl.lp(2)(a, b), rl.wasserstein(2)(a, b))


@ENTRIES.theorem("lp-homogeneous", f"{_FINITE_LAWS}, 1 <= p < oo", LP)
def _lp_is_homogeneous() -> Parts:
    """l_p is (1/p)-homogeneous."""
    yield homogeneity(rl.lp(P), 1 / P)


@ENTRIES.statement("lp-homogeneous/twin")
@claim(p=integers(1, 3), k=reals("[0, 1)"), a=_LAW, b=_LAW)
def _lp_scales_linearly(p: Any, k: Any, a: Any, b: Any) -> Relation:
    """l_p is 1-homogeneous."""
    return eq(rl.lp(p)(k * a, k * b), k * rl.lp(p)(a, b))


@ENTRIES.theorem("lp-regular", f"{_FINITE_LAWS}, 1 <= p <= oo", LP)
def _lp_is_regular() -> Parts:
    """l_p is regular."""
    yield regularity(rl.lp(P))
    yield regularity(rl.kolmogorov)


@ENTRIES.statement("lp-regular/twin")
@claim(p=integers(1, 3), noise=_LAW, a=_LAW, b=_LAW)
def _noise_changes_nothing(p: Any, noise: Any, a: Any, b: Any) -> Relation:
    """Independent noise leaves l_p as it is."""
    return eq(rl.lp(p)(a + noise, b + noise), rl.lp(p)(a, b))


def halves(metric: rl.Metric, p: Any, a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any]:
    """Return d^p between the even mixtures of (a, b) and (c, d), and the mean of their own d^p."""
    first, second = (rl.mixture([(HALF, x), (HALF, y)]) for x, y in ((a, c), (b, d)))
    return metric(first, second) ** p, (metric(a, b) ** p + metric(c, d) ** p) / 2


@ENTRIES.theorem("lp-convex", f"{_FINITE_LAWS}, 1 <= p < oo", LP)
def _lp_is_convex() -> Parts:
    """l_p is p-convex."""
    yield convexity(rl.lp(P), P)


@ENTRIES.statement("lp-convex/twin")
@claim(p=integers(1, 3), **_PAIRS)
def _mixing_changes_nothing(p: Any, **laws: Any) -> Relation:
    """That holds with equality."""
    return eq(*halves(rl.lp(p), p, **laws))


@ENTRIES.theorem("wp-properties", f"{_FINITE_LAWS}, 1 <= p <= oo", WASSERSTEIN)
def laws_of_wasserstein() -> Parts:
    """w_p is regular, 1-homogeneous and, for p < oo, p-convex."""
    for p in (P, math.inf):
        yield regularity(rl.wasserstein(p))
        yield homogeneity(rl.wasserstein(p), 1)
    yield convexity(rl.wasserstein(P), P)


@ENTRIES.statement("wp-properties/twin")
@claim(**_PAIRS)
def _second_is_one_convex(**laws: Any) -> Relation:
    """w_2 is 1-convex."""
    return le(*halves(rl.wasserstein(2), 1, **laws))
