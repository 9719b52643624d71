"""Reading an estimate: an entry for each state, or for each state and action."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from exactrl.errors import ModelError
from exactrl.mdp.model import MDP
from exactrl.numbers import is_list, quoted, stored_entry


def estimate_entries(mdp: MDP, estimate: Any) -> tuple[dict[Any, Any], bool]:
    """Return the estimate's entries in the MDP's order, and whether their keys are pairs."""
    if isinstance(estimate, (dict, Mapping)):
        return _from_mapping(mdp, estimate)
    if isinstance(estimate, np.ndarray) and estimate.ndim == 2:
        rows, columns = estimate.shape
        if rows != len(mdp.states) or set(map(len, mdp.columns.names.actions)) != {columns}:
            raise ModelError(
                f"the estimate is {rows} by {columns}, and it needs a row for each of "
                f"{len(mdp.states)} states and a column for each of their actions"
            )
        return dict(zip(mdp.pairs, estimate.flat, strict=True)), True
    if is_list(estimate):
        if len(estimate) != len(mdp.states):
            raise ModelError(
                f"the estimate has {len(estimate)} entries for {len(mdp.states)} states"
            )
        return dict(zip(mdp.states, estimate, strict=True)), False
    if isinstance(estimate, str) and estimate == "uniform":
        raise ModelError("the estimate comes before the policy: apply(mdp, estimate, policy)")
    return dict.fromkeys(mdp.states, estimate), False


def _from_mapping(mdp: MDP, estimate: Mapping[Any, Any]) -> tuple[dict[Any, Any], bool]:
    states = set(mdp.states)
    if states == set(estimate):
        return {state: stored_entry(estimate, state) for state in mdp.states}, False
    are_pairs = bool(estimate) and all(
        isinstance(key, tuple) and len(key) == 2 and key[0] in states and key not in states
        for key in estimate
    )
    for key in estimate:
        if are_pairs:
            mdp.action_place(mdp.place(key[0]), key[1])
        else:
            mdp.place(key, "the estimate's state")
    keys = mdp.pairs if are_pairs else mdp.states
    for key in keys:
        if key not in estimate:
            raise ModelError(f"the estimate has no entry for {quoted(key)}")
    return {key: stored_entry(estimate, key) for key in keys}, are_pairs
