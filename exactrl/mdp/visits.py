"""How often a policy visits each state and takes each action."""

import math
from collections.abc import Sequence
from typing import Any

from exactrl.errors import Undefined
from exactrl.linear import Vector
from exactrl.mdp.chain import Chain
from exactrl.mdp.columns import Weights
from exactrl.mdp.equations import visit_counts, visit_shares
from exactrl.mdp.model import MDP, require_mdp
from exactrl.mdp.policies import PolicyLike, read_policy
from exactrl.mdp.rules import varies
from exactrl.mdp.schedules import counts_along, rules_within
from exactrl.numbers import NOUGHT, NumberLike, Scalar, Table, by_cases, quoted, total
from exactrl.numbers.deferred import Deferred, as_held, derived, has_infinity, times


@by_cases
def visitations(mdp: MDP, policy: PolicyLike = None, horizon: NumberLike = None) -> Table:
    """Return n(x), the sum of gamma^t P(X_t = x) over all steps or the first `horizon`.

    An ended episode visits nothing more. At gamma = 1 a count may be oo.

    Examples:
        >>> swap = MDP({"x": [(1, "y", 1)], "y": [(1, "x", 0)]}, gamma="1/2")
        >>> visitations(swap)
        {'x': 4/3, 'y': 2/3}
        >>> visitations(swap.with_gamma(1), horizon=3)
        {'x': 2, 'y': 1}
    """
    require_mdp(mdp)
    if varies(policy):
        return mdp.by_state(counts_along(mdp, rules_within(policy, horizon)))
    return mdp.by_state(_counts(Chain.under(mdp, read_policy(mdp, policy), horizon, paid=False)))


@by_cases
def on_policy_distribution(
    mdp: MDP, policy: PolicyLike = None, horizon: NumberLike = None
) -> Table:
    """Return the visitations divided by their sum.

    Examples:
        >>> episode = MDP({"x": [("1/2", None, 1), ("1/2", "y", 1)], "y": [(1, None, 0)]}, gamma=1)
        >>> on_policy_distribution(episode)
        {'x': 2/3, 'y': 1/3}
    """
    require_mdp(mdp)
    if varies(policy) and (rules := rules_within(policy, horizon)):
        counts = counts_along(mdp, rules)
        return mdp.by_state((Vector(counts) / total(counts)).entries)
    return mdp.by_state(_shares(mdp, read_policy(mdp, policy), horizon))


def _shares(mdp: MDP, taken: list[Weights], horizon: NumberLike) -> Sequence[Scalar]:
    chain = Chain.under(mdp, taken, horizon, paid=False)
    if chain.horizon == 0:
        raise Undefined("a horizon of 0 visits no state, so there is no on-policy distribution")
    counts: Any = _counts(chain)
    if has_infinity(counts):
        state = mdp.states[list(map(type, as_held(counts))).index(float)]
        raise Undefined(
            f"state {quoted(state)}: at gamma = 1 it is visited for ever, so the visits cannot "
            "be normalised. Give a horizon or gamma < 1, or end episodes with None."
        )
    shares: Vector = visit_shares(chain, Vector(counts))
    return shares.entries


@by_cases
def occupancy(mdp: MDP, policy: PolicyLike = None, horizon: NumberLike = None) -> Table:
    """Return the visitations by (state, action): n(x) times the policy's probability of a.

    Examples:
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> occupancy(bandit, {"x": {"low": "1/4", "high": "3/4"}})
        {('x', 'low'): 1/2, ('x', 'high'): 3/2}
    """
    require_mdp(mdp)
    if varies(policy):
        return mdp.by_action(counts_along(mdp, rules_within(policy, horizon), by_action=True))
    return mdp.by_action(_action_counts(mdp, read_policy(mdp, policy), horizon))


def _action_counts(mdp: MDP, taken: list[Weights], horizon: NumberLike) -> Deferred:
    counts = as_held(_counts(Chain.under(mdp, taken, horizon, paid=False)))
    firsts = mdp.columns.names.first_pairs
    chosen = {firsts[x] + a: (x, weight) for x, rule in enumerate(taken) for a, weight in rule}

    def count_of(pair: int) -> Any:
        if pair not in chosen:
            return NOUGHT
        x, weight = chosen[pair]
        if isinstance(count := counts[x], float):
            return count if weight else NOUGHT
        return times(count, weight)

    return derived(counts, len(mdp.pairs), count_of)


def _counts(chain: Chain) -> Sequence[Scalar | float]:
    endless = chain.endless_classes()
    if not endless:
        return visit_counts(chain).entries  # type: ignore[no-any-return]
    entered = visit_counts(chain.stopped_at(x for members in endless for x in members)).entries
    counts = list(as_held(entered))
    for members in endless:
        if total([entered[x] for x in members]):
            for x in members:
                counts[x] = math.inf
    return Deferred(counts)
