"""How fast the iterates of an operator converge, beside the rate that was proved."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exactrl.distributions import Distribution, Law
from exactrl.errors import ModelError, NoClosedForm, NumberError, Undefined
from exactrl.mdp import MDP
from exactrl.mdp.policies import PolicyLike
from exactrl.metrics import Metric, aligned
from exactrl.numbers import (
    NumberLike,
    Scalar,
    Table,
    quoted,
    read_number,
    read_steps,
    show,
    substituted,
)
from exactrl.numbers.algebra.ranges import gamma
from exactrl.operators import Operator, bellman, fixed_point
from exactrl.operators.terms import require_operator
from exactrl.plot.canvas import INK, axes, literal, require_numbers, short_text, to_float
from exactrl.plot.laws import enclosed
from exactrl.returns import action_returns, returns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NARROWINGS = 4


def convergence(
    operator: Operator,
    mdp: MDP,
    estimate: Any,
    policy: PolicyLike = None,
    *,
    metric: Metric,
    rate: Any = None,
    steps: NumberLike = 10,
    limit: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the distance from each iterate to the limit, and the bound rate^k times the first.

    `rate` is a result of `proofs.modulus`, a number, or a formula in gamma. The default limit is
    the operator's fixed point, which for `bellman` on distributions is the true return. Distances
    to a return are enclosed, and drawn with their bounds.
    """
    require_operator(operator)
    if not isinstance(metric, Metric):
        raise ModelError(f"the metric must be one such as sup_norm or cramer, not {quoted(metric)}")
    count = read_steps(steps, "steps", least=1)
    current = operator.apply(mdp, estimate, policy, times=0)
    require_numbers("the iteration", mdp, current, policy, limit)
    factor = None if rate is None else _read_rate(rate, mdp)
    if limit is None:
        limit = _limit(operator, mdp, policy, current)
    bounds = [_distance(metric, current, limit, 1.0)]
    for _ in range(count):
        current = operator.apply(mdp, current, policy)
        require_numbers("the operator", current)
        bounds.append(_distance(metric, current, limit, bounds[-1][1]))

    from_below, from_above = np.array(bounds).T
    ax, k, middle = axes(ax), np.arange(count + 1), (from_below + from_above) / 2
    [line] = ax.plot(
        k, middle, "o-", markersize=5 if count <= 40 else 2, label=literal(repr(metric))
    )
    if (from_below < from_above).any():
        ax.vlines(k, from_below, from_above, color=line.get_color())
    if factor is not None:
        words = f"{'proved ' * _is_modulus(rate)}rate {short_text(factor, 16)}"
        ax.plot(k, from_above[0] * to_float(factor) ** k, "--", color=INK, label=words)
    # A logarithmic scale has no place for iterates that reach the limit.
    ax.set_yscale("log" if middle.all() else "linear")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="iteration", ylabel="distance to the limit")
    ax.legend(frameon=False)
    return ax


def _is_modulus(rate: Any) -> bool:
    return hasattr(rate, "upper") and hasattr(rate, "axioms")


def _read_rate(rate: Any, mdp: MDP) -> Scalar:
    if _is_modulus(rate) and rate.upper is None:
        raise Undefined(f"no rate was proved: {rate!r}")
    given = read_number(rate.upper if _is_modulus(rate) else rate, "the rate")
    factor = substituted(given, gamma, mdp.discount)
    require_numbers("the rate", factor)
    if factor < 0:
        raise NumberError(f"the rate must not be negative, and it is {show(factor)}")
    return factor


def _limit(operator: Operator, mdp: MDP, policy: PolicyLike, estimate: Table) -> Mapping[Any, Any]:
    by_action = estimate.keys() != set(mdp.states)
    has_laws = _has_laws(estimate)
    if has_laws and operator == bellman:
        return (action_returns if by_action else returns)(mdp, policy)
    found = fixed_point(operator, mdp, policy, by_action=by_action)
    if has_laws and not _has_laws(found):
        raise NoClosedForm(
            f"the fixed point of {operator!r} among distributions is not known. Pass limit=, "
            "as in limit=exactrl.returns(mdp, policy), or project the operator."
        )
    return found


def _has_laws(estimate: Table) -> bool:
    return isinstance(estimate.stored(next(iter(estimate))), Law)


def _distance(metric: Metric, estimate: Table, limit: Any, guess: float) -> tuple[float, float]:
    """Return bounds that are close together for their size, starting from a guess at that size."""
    targets = (target for *_, target in aligned(estimate, limit))
    if all(isinstance(x, Distribution) or not isinstance(x, Law) for x in targets):
        exact = to_float(metric.rooted(metric.powered(estimate, limit)))
        return exact, exact
    for _ in range(_MOST_NARROWINGS):
        width = fmpq(2) ** (math.frexp(guess)[1] - 6)
        bounds = enclosed(metric, estimate, limit, width)
        if isinstance(bounds.low, float) or isinstance(bounds.high, float):
            raise Undefined(f"{metric!r} gives no finite distance to the limit: {bounds!r}")
        low, guess = to_float(bounds.low), to_float(bounds.high)
        if guess - low <= guess / 10 or bounds.high - bounds.low > width:
            break
    return max(low, 0), guess
