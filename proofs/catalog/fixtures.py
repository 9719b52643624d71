"""The small models and the domains that the rows share."""

from collections.abc import Iterator
from typing import Any

import exactrl as rl
from exactrl.examples import episode, sink, swap
from proofs.claims.domains import mdps, policies, return_functions, value_functions

P = rl.parameter("p", "[1, oo)")
COIN = rl.empirical([0, 1])
ZERO, UNIT = rl.dirac(0), rl.dirac(1)
HALF = rl.number(1) / 2
LINE, POSITIVE, DISCOUNTS, UNIT_INTERVAL = "(-oo, oo)", "(0, oo)", "[0, 1)", "[0, 1]"
NONNEGATIVE = "[0, oo)"

# The matrix P as an operator.
LOOK_AHEAD = rl.step(lambda t, G: G)

ON_VALUES = {"mdp": mdps(), "pi": policies(), "u": value_functions(), "v": value_functions()}
ON_LAWS = {"mdp": mdps(), "pi": policies(), "u": return_functions(), "v": return_functions()}

SWAP, SINK, EPISODE = swap(), sink(), episode(gamma=1)


def backed_up(mdp: rl.MDP, law: Any, times: Any = 1) -> Any:
    """Return (T^times eta)(x), where eta is the same law at every state."""
    return rl.bellman.apply(mdp, law, times=times)["x"]


def exact(table: Any) -> dict[Any, Any]:
    """Return a table of numbers whose arithmetic and comparisons are the library's."""
    return {key: rl.number(value) for key, value in table.items()}


def transitions(mdp: rl.MDP, pi: Any, x: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each probability, next state and reward of a step from x."""
    for action, weight in pi[x].items():
        for p, y, reward in mdp.outcomes(x, action):
            yield weight * p, y, reward


def rewards(mdp: rl.MDP, pi: Any) -> dict[Any, Any]:
    """Return r, from the MDP's own outcomes."""
    return {x: sum(p * r for p, _, r in transitions(mdp, pi, x)) for x in mdp.states}


def ahead(mdp: rl.MDP, pi: Any, column: Any) -> dict[Any, Any]:
    """Return P times a column."""
    return {
        x: sum(p * column[y] for p, y, _ in transitions(mdp, pi, x) if y is not None)
        for x in mdp.states
    }


def moved(mdp: rl.MDP, pi: Any, row: Any) -> dict[Any, Any]:
    """Return a row times P."""
    result = dict.fromkeys(mdp.states, 0)
    for x in mdp.states:
        for p, y, _ in transitions(mdp, pi, x):
            if y is not None:
                result[y] += row[x] * p
    return result


def plus(first: Any, factor: Any, second: Any) -> dict[Any, Any]:
    """Return first + factor * second."""
    return {x: first[x] + factor * second[x] for x in first}


def dot(row: Any, column: Any) -> Any:
    return sum(row[x] * column[x] for x in row)
