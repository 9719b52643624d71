"""Reading the transition table of a Gymnasium environment."""

from collections.abc import Iterable
from typing import Any

from exactrl.errors import ModelError
from exactrl.mdp import MDP
from exactrl.numbers import NumberLike, quoted

# Wrappers that leave states, actions and rewards as the table has them.
_HARMLESS_WRAPPERS = {
    "Autoreset",
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


def from_gymnasium(env: Any, gamma: NumberLike) -> MDP:
    """Return the MDP in an environment's table `P`, with its start law.

    States and actions are the environment's integers. An outcome flagged as terminated ends the
    episode. The time limit is not in the table: pass it as `horizon=` where it matters.

    Examples:
        >>> import gymnasium
        >>> from_gymnasium(gymnasium.make("FrozenLake-v1"), gamma=0.99).outcomes(14, 2)
        [(1/3, 14, 0), (1/3, None, 1), (1/3, 10, 0)]
    """
    core = getattr(env, "unwrapped", env)
    name = quoted(env) if isinstance(env, str) else type(core).__name__
    if not isinstance(getattr(core, "P", None), Iterable):
        raise ModelError(
            f"{name} has no transition table P. Pass an environment that has one, such as "
            'gymnasium.make("FrozenLake-v1").'
        )
    _require_table_is_whole_story(env, core, name)
    transitions = {
        _plain(state): {_plain(a): _outcomes(state, a, rows) for a, rows in _entries(actions)}
        for state, actions in _entries(core.P)
    }
    law = getattr(core, "initial_state_distrib", None)
    return MDP(transitions, gamma, None if law is None else dict(_entries(law)))


def _require_table_is_whole_story(env: Any, core: Any, name: str) -> None:
    if getattr(core, "fickle_passenger", False):
        raise ModelError(
            f"with fickle_passenger, {name} changes the destination outside its table P, so P "
            "does not describe it"
        )
    while env is not core:
        if (wrapper := type(env).__name__) not in _HARMLESS_WRAPPERS:
            raise ModelError(
                f"the wrapper {wrapper} may change states, actions or rewards, and the table P "
                "would not show it. To read the table all the same, pass env.unwrapped."
            )
        env = env.env


def _entries(table: Any) -> Any:
    return table.items() if hasattr(table, "items") else enumerate(table)


def _plain(key: Any) -> Any:
    return key.item() if hasattr(key, "item") else key


def _outcomes(state: Any, action: Any, rows: Any) -> list[tuple[Any, Any, Any]]:
    try:
        return [(p, None if ended else successor, reward) for p, successor, reward, ended in rows]
    except (TypeError, ValueError):
        raise ModelError(
            f"P[{state}][{action}] must list (probability, next state, reward, terminated), "
            f"and it is {quoted(rows)}"
        ) from None
