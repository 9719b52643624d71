"""Bounds on the distance from an estimate to a fixed point, by Banach's theorem."""

from dataclasses import dataclass
from typing import Any

import exactrl as rl
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    ONE,
    POSITIVE,
    NumberLike,
    Result,
    Scalar,
    brief,
    by_cases,
    certainly,
    power,
    publish,
    read_extended,
    read_steps,
    show,
)
from proofs.claims.verdicts import ClaimError
from proofs.kernel.axioms import Axiom, NoRule, labels
from proofs.kernel.metrics.laws import laws_of
from proofs.kernel.operators.matrices import NORMS
from proofs.provers.bounds import Setting


@dataclass(frozen=True, repr=False)
class ErrorBound:
    """A theorem: the distance to the fixed point is at most `upper`.

    Attributes:
        modulus: The contraction modulus that the kernel derived for this MDP and policy.
        residual: The distance that one backup moves the estimate.
    """

    upper: Result
    modulus: Result
    residual: Result
    axioms: tuple[str, ...]

    def __repr__(self) -> str:
        parts = f"modulus {brief(self.modulus)}, residual {brief(self.residual)}"
        return f"error <= {brief(self.upper)} ({parts})"


def error_bound(
    operator: rl.Operator,
    metric: rl.Metric,
    mdp: rl.MDP,
    estimate: Any,
    policy: Any = None,
    times: NumberLike = 0,
) -> ErrorBound:
    """Bound the distance to the fixed point from an estimate u, or after `times` more backups.

        d(T^k u, fixed point) <= b^k d(u, Tu) / (1 - b)

    Only one backup is made. The modulus b is derived; `Undecided` says that none below 1 was.

    Examples:
        >>> loop = rl.MDP({"x": [(1, "x", 1)]}, gamma="1/2")
        >>> error_bound(rl.bellman, rl.sup_norm, loop, 0)
        error <= 2 (modulus 1/2, residual 1)
        >>> error_bound(rl.bellman, rl.wasserstein(1), loop, rl.dirac(0), times=3).upper
        1/4
    """
    if not isinstance(mdp, rl.MDP):
        raise ClaimError("the arguments are an operator, a metric, an MDP and an estimate")
    steps = read_steps(times, "times")
    setting = Setting(operator, metric, mdp, policy)
    entries: Any = operator.apply(mdp, estimate, policy, times=0)
    by_action = tuple(entries) != mdp.states
    if isinstance(metric, ProbabilityMetric):
        entries = {k: x if isinstance(x, rl.Law) else rl.dirac(x) for k, x in entries.items()}
    try:
        [(_, bound, _)] = setting.bounds()
        if by_action:
            bound = setting.bound_on_mdp(by_action)
        # The triangle inequality holds for this power of the distance, whatever the root is.
        exponent = ONE if metric in NORMS else metric.root / laws_of(metric).metric_root
    except NoRule as error:
        raise rl.Undecided(
            f"{operator!r} has no derived modulus in {metric!r}, as {error}"
        ) from None
    rate = power(bound.factor, exponent)
    if not certainly(1 - rate, POSITIVE):
        raise rl.Undecided(
            f"the derived modulus of {operator!r} in {metric!r} is {show(bound.factor)}, which is "
            "not shown to be below 1. If episodes end, a power such as operator**10 may contract."
        )
    factor = power(bound.factor, ONE * steps) / power(1 - rate, 1 / exponent)
    upper, residual = _scaled_residual(operator, metric, mdp, entries, policy, factor)
    return ErrorBound(upper, publish(bound.factor), residual, labels(bound.axioms | {Axiom.BANACH}))


@by_cases
def _scaled_residual(
    operator: rl.Operator, metric: rl.Metric, mdp: rl.MDP, u: Any, policy: Any, factor: Scalar
) -> tuple[Result, Result]:
    residual = metric(u, operator.apply(mdp, u, policy))
    if isinstance(size := read_extended(residual), float):
        raise rl.Undecided(f"one backup moves the estimate infinitely far in {metric!r}")
    return publish(factor * size), residual
