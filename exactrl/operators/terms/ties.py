"""Greedy choice among actions, and the rules for ties."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

from exactrl.distributions.mixtures import Explicit
from exactrl.errors import ModelError
from exactrl.mdp import MDP
from exactrl.mdp.columns import Weights
from exactrl.numbers import (
    ONE,
    ZERO,
    Reader,
    Scalar,
    as_callback,
    holds,
    listed,
    quoted,
    read_probabilities,
    require_function,
    vanishes,
)

# A name, or a function from a state and {tied action: law} to an action or {action: probability}.
Ties = str | Callable[[Any, dict[Any, Explicit]], Any]

TIE_NAMES = ("first", "last", "uniform")


def read_ties(ties: Ties) -> Ties:
    if callable(ties):
        require_function(ties, "a rule for ties", "state", "laws")
    elif not isinstance(ties, str) or ties not in TIE_NAMES:
        raise ModelError(
            f"ties must be {', '.join(map(repr, TIE_NAMES))} or a function of (state, laws), "
            f"not {quoted(ties)}"
        )
    return ties


def greedy_weights(
    mdp: MDP, place: int, means: Sequence[Scalar], ties: Ties, law: Callable[[int], Explicit]
) -> Weights:
    """Return the actions to take in a state, given the mean and the law of each."""
    tied = [0]
    for a in range(1, len(means)):
        lead = means[a] - means[tied[0]]
        if lead >= 0 if ties == "last" else lead > 0:
            tied = [a]
        elif ties not in ("first", "last") and holds(lead, ZERO):
            tied.append(a)
    if isinstance(ties, str) or len(tied) == 1:
        return [(a, fmpq(1, len(tied))) for a in tied]
    state, places = mdp.states[place], {mdp.choices[place][a].action: a for a in tied}
    laws = {action: law(a) for action, a in places.items()}
    with as_callback():
        answer = ties(state, laws)
    rule = f"the rule for ties in state {quoted(state)}"
    chosen = list(answer.items()) if isinstance(answer, Mapping) else [(answer, ONE)]
    for action, _ in chosen:
        if not isinstance(action, Hashable) or action not in places:
            raise ModelError(
                f"{rule} chose {quoted(action)}; the tied actions are "
                f"{listed(list(places), quoted, 'actions')}"
            )
    weights = read_probabilities([weight for _, weight in chosen], rule, Reader(mdp))
    return [(places[a], w) for (a, _), w in zip(chosen, weights, strict=True) if not vanishes(w)]
