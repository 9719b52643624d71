"""Reading a policy."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from exactrl.errors import ExactRLError, ModelError
from exactrl.mdp.columns import Weights
from exactrl.mdp.model import MDP, require_mdp
from exactrl.mdp.rules import varies
from exactrl.numbers import ONE, Reader, is_list, listed, quoted, read_probabilities, vanishes

# {state: action or {action: probability}}, a list of those in the order of the states,
# "uniform", or None where no state has a choice.
PolicyLike: TypeAlias = Any

_FORMS = '{state: action}, {state: {action: probability}} or "uniform"'
_MISSING: Any = object()
_ONLY_ACTION: Weights = [(0, ONE)]


class ReadPolicy:
    """A policy that gives its own weights. The prover uses one to see who else looks at it."""

    def weights_on(self, mdp: MDP) -> list[Weights]:
        raise NotImplementedError


def read_policy(mdp: MDP, policy: PolicyLike) -> list[Weights]:
    """Return the weights of the actions in each state."""
    require_mdp(mdp)
    if isinstance(policy, ReadPolicy):
        return policy.weights_on(mdp)
    names = mdp.columns.names
    if policy is None and names.first_pairs[-1] == len(names.states):
        return [_ONLY_ACTION] * len(names.states)
    if isinstance(policy, str) and policy == "uniform":
        return [_uniform(len(actions)) for actions in names.actions]
    entries, read = _entries(mdp, policy), Reader(mdp, policy)
    return [_read_entry(mdp, place, entry, read) for place, entry in enumerate(entries)]


def _entries(mdp: MDP, policy: PolicyLike) -> list[Any]:
    """Return what the policy gives for each state."""
    if varies(policy):
        raise ModelError(
            "the policy depends on the step, and this needs one that does not; "
            "policy.steps[t] is that of step t"
        )
    entries = [_MISSING] * len(mdp.states)
    if isinstance(policy, (dict, Mapping)):
        for state, entry in policy.items():
            entries[mdp.place(state, "the policy's state")] = entry
    elif is_list(policy):
        if len(policy) != len(entries):
            raise ModelError(f"the policy has {len(policy)} entries for {len(entries)} states")
        return list(policy)
    elif policy is not None:
        raise ModelError(f"a policy is {_FORMS}, not {quoted(policy)}")
    return entries


def _uniform(count: int) -> Weights:
    share = fmpq(1, count)
    return [(action, share) for action in range(count)]


def _read_entry(mdp: MDP, place: int, entry: Any, read: Reader) -> Weights:
    state, actions = mdp.states[place], mdp.columns.names.actions[place]
    count = len(actions)
    if entry is _MISSING:
        if count == 1:
            return _ONLY_ACTION
        raise ModelError(
            f"state {quoted(state)} has a choice of {listed(actions, quoted, 'actions')}, and the "
            f"policy makes none there. A policy is {_FORMS}."
        )
    if isinstance(entry, (dict, Mapping)):
        taken = [mdp.action_place(place, action) for action in entry]
        weights = list(entry.values())
    elif isinstance(entry, (list, np.ndarray)) and np.asarray(entry, object).shape == (count,):
        taken, weights = list(range(count)), list(entry)
    elif isinstance(entry, str) and entry == "uniform" and entry not in actions:
        return _uniform(count)
    else:
        return [(mdp.action_place(place, entry), ONE)]
    try:
        probabilities = read_probabilities(weights, "", read)
    except ExactRLError as error:
        raise error.at(f"the policy in state {quoted(state)}") from None
    return [pair for pair in zip(taken, probabilities, strict=True) if not vanishes(pair[1])]
