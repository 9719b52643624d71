"""The law of the state that a policy's step leaves as it is."""

from exactrl.errors import Undefined
from exactrl.linear import solve
from exactrl.mdp import MDP, Chain, read_policy
from exactrl.mdp.endless import endless_classes
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import NOUGHT, ONE, Scalar, Table, by_cases, quoted, reciprocal, total


@by_cases
def stationary_distribution(mdp: MDP, policy: PolicyLike = None) -> Table:
    """Return the only law d with d = d P, or raise `Undefined`. The discount plays no part.

    Examples:
        >>> walk = MDP({"x": [(1, "y", 0)], "y": [("1/2", "x", 0), ("1/2", "y", 0)]}, gamma=0)
        >>> stationary_distribution(walk)
        {'x': 1/3, 'y': 2/3}
    """
    rows = Chain.under(mdp, read_policy(mdp, policy), paid=False).P.rows
    classes = endless_classes(rows)
    if not classes:
        raise Undefined(
            "every episode ends, so no distribution is stationary; see on_policy_distribution"
        )
    if len(classes) > 1:
        first, second = (quoted(mdp.states[min(members)]) for members in classes[:2])
        raise Undefined(
            f"states {first} and {second} both recur and never lead to each other, so more than "
            "one distribution is stationary"
        )
    # It is proportional to the visits on one round trip from the first recurrent state.
    local = {x: place for place, x in enumerate(classes[0])}
    sources: list[dict[int, Scalar]] = [{} for _ in local]
    for x, place in local.items():
        for y, p in rows[x].items():
            if y in local and y != classes[0][0]:
                sources[local[y]][place] = p
    visits = list(solve(sources, ONE, [ONE] + [NOUGHT] * (len(local) - 1)))
    unit = reciprocal(total(visits))
    return mdp.by_state(
        [visits[local[x]] * unit if x in local else NOUGHT for x in range(len(rows))]
    )
