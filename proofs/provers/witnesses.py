"""Lower bounds on a modulus, from running the operator and the metric on small examples."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from flint import fmpq

import exactrl as rl
from exactrl.distributions import InfiniteLaw
from exactrl.numbers import (
    NOUGHT,
    ONE,
    NumberLike,
    Range,
    Scalar,
    observed,
    power,
    publish,
    read_number,
    symbols_in,
    vanishes,
)
from exactrl.operators import Dynamics, Quantile, Survey, survey
from proofs.claims.verdicts import assignments
from proofs.kernel.metrics.curves import Narrowed, crossings, unit_of
from proofs.kernel.metrics.laws import Laws
from proofs.kernel.operators.gains import Bound
from proofs.kernel.runs.footprints import watched
from proofs.provers.bounds import Setting
from proofs.provers.guards import at_simple_values

POSITIVE_DISCOUNTS = Range(NOUGHT, ONE)
_MOST_STATES_TRIED, _MOST_REWARDS_TRIED, _STATES_OF_A_STAR = 8, 12, 16
_TINY = fmpq(1, 1000)


def typical(x: Scalar, discounts: Range) -> Scalar:
    is_whole = discounts.ends == POSITIVE_DISCOUNTS.ends
    return at_simple_values(x, {rl.gamma: fmpq(2, 3) if is_whole else discounts.inside})


def _powered(metric: rl.Metric, a: Any, b: Any) -> Scalar:
    if isinstance(a, InfiniteLaw) or isinstance(b, InfiniteLaw):
        return power(read_number(metric(a, b)), metric.root)
    return metric.powered(a, b)


@dataclass(frozen=True)
class Example:
    mdp: rl.MDP
    policy: Any
    u: Mapping[Any, Any]
    v: Mapping[Any, Any]
    name: str = ""  # For numbers that are too long to print.

    @property
    def described(self) -> str:
        return self.name or "; ".join(assignments(self.arguments))

    @property
    def arguments(self) -> dict[str, Any]:
        return {"mdp": self.mdp, "pi": self.policy, "u": self.u, "v": self.v}

    def ratio(self, setting: Setting, discounts: Range, is_nonnegative: bool) -> Scalar | None:
        """Return d(Tu, Tv) / d(u, v), or None where it is not one closed form.

        Of several states, one that is furthest for typical values of the symbols stands for all.
        If the metric is shown never to be negative, its root needs no check.
        """
        apply, metric = setting.operator.apply, setting.metric
        if symbols_in(setting.on):
            apply = watched(apply)
        observer = Narrowed(rl.gamma, discounts)
        try:
            with observed(observer):
                a, b = (apply(self.mdp, w, self.policy) for w in (self.u, self.v))
                pairs = zip(a.values(), b.values(), strict=True) if setting.on_laws else [(a, b)]
                before, gaps = (
                    metric.powered(self.u, self.v),
                    [_powered(metric, *pair) for pair in pairs],
                )
            after = max(gaps, key=lambda gap: typical(gap, discounts))
            with nullcontext() if is_nonnegative else observed(observer):
                found = None if vanishes(before) else power(after / before, 1 / metric.root)
        except Exception:
            # A user's step may expect other names or rewards. The example then shows nothing.
            return None
        return None if observer.escapes else found


def candidates(
    setting: Setting, laws: Laws | None, bound: Bound | None, gamma: NumberLike = rl.gamma
) -> Iterator[Example]:
    """Yield examples, with those first that most often attain a bound."""
    on, policy = setting.on, setting.policy
    for mdp in _small_mdps(_rewards(bound), gamma) if on is None else [on]:
        yield from _plain(setting, mdp)
        yield from _everywhere(setting, mdp, _carried_to_projected_points(setting, mdp))
    for mdp in islice(_small_mdps([NOUGHT], gamma), 2) if on is None else [on]:
        if setting.on_laws and not vanishes(mdp.discount):
            yield from _everywhere(setting, mdp, _sensitive(setting, mdp, laws))
    if on is None and setting.on_laws:
        yield near_tie(gamma)
    elif on is None:
        star = rl.MDP({x: [(1, 0, 0)] for x in range(_STATES_OF_A_STAR)}, gamma)
        base = dict.fromkeys(star.states, 0)
        yield Example(star, policy, base, base | {0: 1})


def _rewards(bound: Bound | None) -> list[fmpq]:
    """Return 0, and rewards on each side of those at which a step branches."""
    asked = bound.asked if bound else ()
    symbols = symbols_in([comparison.difference for comparison in asked])
    cuts = sorted({x for s in symbols if s.is_Dummy for x in crossings(asked, s)}) or [NOUGHT]
    between = [(low + high) / 2 for low, high in pairwise(cuts)]
    rewards = dict.fromkeys([NOUGHT, cuts[-1] + 1, cuts[0] - 1, *cuts, *between])
    return list(rewards)[:_MOST_REWARDS_TRIED]


def _small_mdps(rewards: Iterable[fmpq], gamma: NumberLike) -> Iterator[rl.MDP]:
    """Yield MDPs that between them have every kind of transition."""
    for r in rewards:
        tables: list[dict[str, Any]] = [
            {"x": [(1, "x", r)]},
            {"x": [(1, "y", r)], "y": [(1, "x", r)]},
            {"x": [(1, "y", r)], "y": [(1, "y", r)]},
            {"x": [("1/2", "x", r), ("1/2", None, r)]},
            {"x": [(1, "y", r)], "y": [(1, "z", r)], "z": [(1, None, r)]},
        ]
        yield from (rl.MDP(table, gamma) for table in tables)


def _everywhere(setting: Setting, mdp: rl.MDP, pairs: Iterable[Iterable[Any]]) -> Iterator[Example]:
    for pair in pairs:
        u, v = (dict.fromkeys(mdp.states, x) for x in pair)
        yield Example(mdp, setting.policy, u, v)


def _plain(setting: Setting, mdp: rl.MDP) -> Iterator[Example]:
    """Yield estimates that differ at every state, and then at one."""
    zero, one = map(rl.dirac, (0, 1)) if setting.on_laws else (0, 1)
    yield from _everywhere(setting, mdp, [(zero, one)])
    base = dict.fromkeys(mdp.states, zero)
    for state in mdp.states[-_MOST_STATES_TRIED:] if len(mdp.states) > 1 else ():
        yield Example(mdp, setting.policy, base, base | {state: one})


def _sensitive(setting: Setting, mdp: rl.MDP, laws: Laws | None) -> Iterator[Iterable[Any]]:
    """Yield laws that a mean, a quantile or a change of scale tells apart."""
    zero, far = rl.dirac(0), 1 / mdp.discount
    rare = _TINY * mdp.discount
    yield zero, rl.Distribution([(0, 1 - rare), (far / rare, rare)])
    found = surveyed(setting.operator, mdp, setting.policy)
    projection = found.projections.get(Quantile) if found else None
    if isinstance(projection, Quantile):
        level = fmpq(1, 2 * projection.count)
        yield [rl.Distribution([(0, p), (1, 1 - p)]) for p in (level, level * (1 - rare))]
    if laws is None or not laws.is_homogeneous:
        # A bounded kernel sees two atoms as further from 0 once they are closer together.
        for unit in (ONE, 4 * ONE, ONE / 4, 16 * ONE):
            yield zero, rl.empirical([4 * unit * far, 6 * unit * far])
        if type(setting.metric) is not rl.Kernel or (laws and laws.degree is not None):
            cost = getattr(setting.metric, "cost", None)
            size = unit_of(cost) if cost else ONE
            yield from ((zero, rl.dirac(size * x)) for x in (_TINY, far / _TINY))


def surveyed(operator: rl.Operator, mdp: rl.MDP, policy: Any) -> Survey | None:
    try:
        return survey(operator, Dynamics(mdp, policy))
    except Exception:
        return None  # As for a ratio.


def _carried_to_projected_points(setting: Setting, mdp: rl.MDP) -> Iterator[Iterable[Any]]:
    """Yield two points that a projection keeps, and the two that a discount takes to them."""
    found = surveyed(setting.operator, mdp, setting.policy)
    estimate: Any = rl.dirac if setting.on_laws else publish
    for projection in found.projections.values() if found else ():
        ends = [end for end in projection.ends if end is not None]
        if len(ends) == 1:
            ends.append(ends[0] + (1 if projection.ends[1] is None else -1))
        if ends:
            yield map(estimate, ends)
            if not vanishes(mdp.discount):
                yield [estimate(end / mdp.discount) for end in ends]


def near_tie(gamma: NumberLike) -> Example:
    """Return close estimates whose greedy actions differ, and have very different laws."""
    table = {
        "x": {"safe": [(1, "y", 1)], "risky": [(1, "z", rl.empirical([0, 2]))]},
        "y": [(1, None, 0)],
        "z": [(1, None, 0)],
    }
    base, nudged = dict.fromkeys(table, rl.dirac(0)), rl.dirac("1/1000")
    return Example(rl.MDP(table, gamma), "uniform", base | {"y": nudged}, base | {"z": nudged})
