"""Lower bounds on a modulus, from running the operator and the metric on small examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import exactrl as rl
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Comparison,
    Observer,
    Range,
    Scalar,
    Signs,
    observed,
    possible_signs,
    power,
    settled,
    vanishes,
)

_MOST_STATES_TRIED = 8


def signs_for_positive_gamma(x: Scalar) -> Signs:
    return possible_signs(x, {rl.gamma: Range(NOUGHT, ONE)})


class PositiveGamma(Observer):
    """Decides comparisons for 0 < gamma < 1. At 0 most operators are constant, and show nothing."""

    def decide(self, comparison: Comparison) -> bool:
        answer = settled(signs_for_positive_gamma(comparison.difference), comparison.signs)
        return super().decide(comparison) if answer is None else answer


@dataclass(frozen=True)
class Example:
    mdp: rl.MDP
    policy: Any
    u: dict[Any, Any]
    v: dict[Any, Any]

    def ratio(self, operator: rl.Operator, metric: rl.Metric) -> Scalar | None:
        """Return d(Tu, Tv) / d(u, v), or None where it is not one closed form."""
        observer = PositiveGamma()
        try:
            with observed(observer):
                images = (operator.apply(self.mdp, w, self.policy) for w in (self.u, self.v))
                before, after = metric.powered(self.u, self.v), metric.powered(*images)
                found = None if vanishes(before) else power(after / before, 1 / metric.root)
        except Exception:
            # A user's step may expect other names or rewards. The example then shows nothing.
            return None
        return None if observer.escapes else found


def small_mdps() -> Iterator[rl.MDP]:
    """Yield MDPs that between them have every kind of transition, and rewards of each sign."""
    for r in (0, 1, -1):
        tables: list[dict[str, Any]] = [
            {"x": [(1, "x", r)]},
            {"x": [(1, "y", r)], "y": [(1, "x", r)]},
            {"x": [(1, "y", r)], "y": [(1, "y", r)]},
            {"x": [("1/2", "x", r), ("1/2", None, r)]},
            {"x": [(1, "y", r)], "y": [(1, "z", r)], "z": [(1, None, r)]},
        ]
        yield from (rl.MDP(table, rl.gamma) for table in tables)


def examples(mdp: rl.MDP, policy: Any, metric: rl.Metric) -> Iterator[Example]:
    """Yield estimates that differ at every state, and then at one."""
    zero: Any = 0
    others: list[Any] = [1]
    if isinstance(metric, ProbabilityMetric):
        zero, others = rl.dirac(0), [rl.dirac(1), rl.empirical([0, 0, 0, 4])]
    base = dict.fromkeys(mdp.states, zero)
    for other in others:
        yield Example(mdp, policy, base, dict.fromkeys(mdp.states, other))
    if len(mdp.states) > 1:
        for state in mdp.states[-_MOST_STATES_TRIED:]:
            yield Example(mdp, policy, base, base | {state: others[0]})
