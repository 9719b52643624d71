"""The value functions of a policy."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from exactrl.errors import Undefined
from exactrl.linear import apply_once, apply_row, solve
from exactrl.mdp.chain import Chain, followed, read_horizon
from exactrl.mdp.columns import Weights
from exactrl.mdp.endless import reaching
from exactrl.mdp.equations import state_values
from exactrl.mdp.model import MDP, require_mdp
from exactrl.mdp.outcomes import is_nothing, where
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.mdp.rules import varies
from exactrl.mdp.schedules import rules_within, values_along
from exactrl.numbers import (
    NOUGHT,
    ONE,
    POSITIVE,
    ZERO,
    NumberLike,
    Scalar,
    Table,
    by_cases,
    holds,
    quoted,
)
from exactrl.numbers.deferred import Deferred, as_held, has_infinity


@by_cases
def value(mdp: MDP, policy: PolicyLike = None, horizon: NumberLike = None) -> Table:
    """Return V(x) = E[sum of gamma^t R_t | X_0 = x], over all steps or the first `horizon`.

    At gamma = 1 a total may be oo or -oo. One that has no limit raises `Undefined`.

    Examples:
        >>> from exactrl import gamma
        >>> swap = MDP({"x": [(1, "y", 1)], "y": [(1, "x", 0)]}, gamma="1/2")
        >>> value(swap)
        {'x': 4/3, 'y': 2/3}
        >>> value(swap.with_gamma(gamma))["x"]
        1/((1 - gamma)*(gamma + 1))
    """
    require_mdp(mdp)
    if varies(policy):
        return mdp.by_state(values_along(mdp, rules_within(policy, horizon)))
    return mdp.by_state(_values(mdp, read_policy(mdp, policy), horizon))


@by_cases
def action_value(mdp: MDP, policy: PolicyLike = None, horizon: NumberLike = None) -> Table:
    """Return Q(x, a): the value of taking a in x, and following the policy afterwards.

    Examples:
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> action_value(bandit, "uniform")
        {('x', 'low'): 1, ('x', 'high'): 3}
    """
    require_mdp(mdp)
    if varies(policy):
        rules = rules_within(policy, horizon)
        steps: int | None = len(rules)
        ahead: Sequence[Scalar | float] = values_along(mdp, rules[1:])
    else:
        weights, steps = read_policy(mdp, policy), read_horizon(horizon)
        ahead = _values(mdp, weights, steps and steps - 1)
    return mdp.by_action([NOUGHT] * len(mdp.pairs) if steps == 0 else _looking_ahead(mdp, ahead))


def _looking_ahead(mdp: MDP, ahead: Sequence[Any]) -> Sequence[Scalar | float]:
    """Return r + gamma P V for each pair."""
    pairs, held = range(len(mdp.pairs)), as_held(ahead)
    rows, rewards = mdp.columns.rows(pairs), mdp.columns.mean_rewards(pairs)
    if not has_infinity(ahead):
        return apply_once(rows, mdp.discount, rewards, ahead)
    finite = [NOUGHT if isinstance(value, float) else value for value in held]
    return [
        infinity_among([held[y] for y, p in row.items() if type(held[y]) is float and p], *pair)
        or apply_row(row, reward, mdp.discount, finite)
        for row, reward, pair in zip(rows, rewards, mdp.pairs, strict=True)
    ]


def infinity_among(values: Iterable[Any], state: Hashable, action: Hashable = None) -> float | None:
    """Return the mean of values that each have a positive probability, if it is infinite."""
    infinities = {value for value in values if isinstance(value, float)}
    if len(infinities) > 1:
        raise Undefined(
            f"{where(state, action)}: the total reward may be oo or -oo, so it has no "
            "expectation. At gamma = 1, give a horizon or a lower gamma."
        )
    return min(infinities, default=None)


def _values(mdp: MDP, policy: list[Weights], horizon: NumberLike) -> Sequence[Scalar | float]:
    chain = Chain.under(mdp, policy, horizon)
    endless = chain.endless_classes()
    if not endless:
        return state_values(chain).entries  # type: ignore[no-any-return]
    stopped = chain.stopped_at(x for members in endless for x in members)
    values = list(as_held(state_values(stopped).entries))
    totals = [_endless_total(mdp, policy, chain, members) for members in endless]
    for members in endless:
        for x in members:
            values[x] = NOUGHT
    for infinity in {limit for limit in totals if isinstance(limit, float)}:
        firsts = (m[0] for m, limit in zip(endless, totals, strict=True) if limit == infinity)
        for x in sorted(reaching(chain.P.rows, firsts)):
            values[x] = infinity_among([values[x], infinity], mdp.states[x])
    return Deferred(values)


def _endless_total(
    mdp: MDP, policy: list[Weights], chain: Chain, members: list[int]
) -> Scalar | float:
    """Return the total reward in a class that is never left: 0, or infinite like its drift."""
    if all(is_nothing(r) or not p for x in members for p, _, r in followed(mdp, x, policy[x])):
        return NOUGHT
    # The drift has the sign of the reward gathered on one round trip from the first member.
    local = {x: place for place, x in enumerate(members)}
    rows = [{local[y]: p for y, p in chain.P.rows[x].items() if local.get(y)} for x in members]
    drift = solve(rows, ONE, [chain.r.entries[x] for x in members])[0]
    if holds(drift, ZERO):
        raise Undefined(
            f"state {quoted(mdp.states[members[0]])}: at gamma = 1 the episode never ends and its "
            "rewards average 0, so their sum has no limit. Give a horizon, or gamma < 1."
        )
    return math.inf if holds(drift, POSITIVE) else -math.inf
