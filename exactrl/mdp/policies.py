"""Reading a policy."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from exactrl.errors import ModelError
from exactrl.mdp.model import MDP, require_mdp
from exactrl.mdp.rules import varies
from exactrl.numbers import ONE, Reader, Scalar, listed, quoted, read_probabilities, vanishes

# {state: action or {action: probability}}, a list of those in the order of the states,
# "uniform", or None where no state has a choice.
PolicyLike: TypeAlias = Any
# The index of each action that a state may take, with its probability.
Weights = list[tuple[int, Scalar]]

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
    if varies(policy):
        raise ModelError(
            "the policy depends on the step, and this needs one that does not; "
            "policy.steps[t] is that of step t"
        )
    entries = [_MISSING] * len(mdp.states)
    if isinstance(policy, Mapping):
        for state, entry in policy.items():
            entries[mdp.place(state, "the policy's state")] = entry
    elif isinstance(policy, list | tuple | np.ndarray):
        if len(policy) != len(entries):
            raise ModelError(f"the policy has {len(policy)} entries for {len(entries)} states")
        entries = list(policy)
    elif isinstance(policy, str) and policy == "uniform":
        return [_uniform(len(choices)) for choices in mdp.choices]
    elif policy is not None:
        raise ModelError(f"a policy is {_FORMS}, not {quoted(policy)}")
    read = Reader(mdp, policy)
    return [_read_entry(mdp, place, entry, read) for place, entry in enumerate(entries)]


_FORMS = '{state: action}, {state: {action: probability}} or "uniform"'


def _uniform(count: int) -> Weights:
    share = fmpq(1, count)
    return [(action, share) for action in range(count)]


def _read_entry(mdp: MDP, place: int, entry: Any, read: Reader) -> Weights:
    state, count = mdp.states[place], len(mdp.choices[place])
    if entry is _MISSING:
        if count == 1:
            return _ONLY_ACTION
        actions = listed(mdp.actions(state), quoted, "actions")
        raise ModelError(
            f"state {quoted(state)} has a choice of {actions}, and the policy makes none there. "
            f"A policy is {_FORMS}."
        )
    if isinstance(entry, Mapping):
        actions_given = [mdp.action_place(place, action) for action in entry]
        weights = list(entry.values())
    elif isinstance(entry, list | np.ndarray) and np.shape(np.asarray(entry, object)) == (count,):
        actions_given, weights = list(range(count)), list(entry)
    elif isinstance(entry, str) and entry == "uniform" and entry not in mdp.actions(state):
        return _uniform(count)
    else:
        return [(mdp.action_place(place, entry), ONE)]
    probabilities = read_probabilities(weights, f"the policy in state {quoted(state)}", read)
    return [
        pair for pair in zip(actions_given, probabilities, strict=True) if not vanishes(pair[1])
    ]
