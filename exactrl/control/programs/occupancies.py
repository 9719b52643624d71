"""Reading an occupancy, and the policy that it implies."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from exactrl.errors import ModelError
from exactrl.mdp import MDP, read_policy
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.outcomes import where
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ZERO,
    Reader,
    Scalar,
    Table,
    by_cases,
    holds,
    is_list,
    permitted,
    quoted,
    show,
    stored_entry,
    total,
)


def read_occupancy(mdp: MDP, occupancy: Any) -> list[Scalar]:
    """Return a number for each of `mdp.pairs`. A pair that a mapping leaves out has 0."""
    entries = dict.fromkeys(mdp.pairs, 0)
    if isinstance(occupancy, Mapping):
        for key in occupancy:
            if not isinstance(key, tuple) or len(key) != 2:
                raise ModelError(f"an occupancy's key is (state, action), not {quoted(key)}")
            mdp.action_place(mdp.place(key[0], "the occupancy's state"), key[1])
            entries[key] = stored_entry(occupancy, key)
    elif isinstance(occupancy, np.ndarray) and occupancy.ndim == 2:
        entries, _ = estimate_entries(mdp, occupancy)
    elif is_list(occupancy) and len(occupancy) == len(entries):
        entries = dict(zip(entries, occupancy, strict=True))
    else:
        raise ModelError(
            f"an occupancy is {{(state, action): number}} or a list of {len(entries)} numbers, "
            f"not {quoted(occupancy)}"
        )
    read = Reader(mdp, occupancy)
    return [read(entry, f"the occupancy of {where(*k)}") for k, entry in entries.items()]


@by_cases
def policy_from_occupancy(mdp: MDP, occupancy: Any, unvisited: PolicyLike = "uniform") -> Table:
    """Return the policy pi(a | x) = rho(x, a) / the sum of rho(x, b) over b.

    An occupancy says nothing of a state that it never visits, so the policy there is
    `unvisited`. That changes neither the occupancy nor the value from the start.

    Examples:
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> policy_from_occupancy(bandit, {("x", "low"): "1/2", ("x", "high"): "3/2"})
        {'x': {'low': 1/4, 'high': 3/4}}
    """
    defaults = read_policy(mdp, unvisited)
    counts = read_occupancy(mdp, occupancy)
    for pair, count in zip(mdp.pairs, counts, strict=True):
        if not permitted(count, NONNEGATIVE):
            raise ModelError(f"{where(*pair)}: the occupancy {show(count)} is negative")
    remaining, rules = iter(counts), []
    for choices, default in zip(mdp.choices, defaults, strict=True):
        here = [next(remaining) for _ in choices]
        if holds(visits := total(here), ZERO):
            weights = dict(default)
            chances = [weights.get(place, NOUGHT) for place in range(len(choices))]
        else:
            chances = [count / visits for count in here]
        rules.append(Table({c.action: place for place, c in enumerate(choices)}, chances))
    return mdp.by_state(rules)
