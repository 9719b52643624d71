"""An MDP and its policies that do not tell how many actions a state has.

Give each state of an MDP more actions, up to the most that its domain allows, and let every
policy give them weight 0. A run that reaches actions only through a policy's weights cannot tell
the two MDPs apart. So if it holds with the most actions, it holds with fewer. Any other look at
the actions or at a policy *lifts* the veil, and the run then proves nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from exactrl import MDP
from exactrl.mdp import ReadPolicy, Weights, read_policy

Lift = Callable[[], NoReturn]

# What an MDP may be asked. None of it depends on the actions that no policy takes.
_SHOWN = (
    *("states", "place", "state_at", "by_state", "steps_under"),
    *("gamma", "discount", "start", "start_weights", "has_draws"),
)


class _Veil:
    """Answers nothing."""

    def __init__(self, lift: Lift) -> None:
        self._lift = lift

    def _look(self, *_: object) -> NoReturn:
        self._lift()

    __getattr__ = __getitem__ = __len__ = __iter__ = __contains__ = __reversed__ = _look
    __eq__ = __hash__ = __repr__ = __reduce_ex__ = __or__ = __ror__ = _look
    __setitem__ = __delitem__ = _look


class _Actions(_Veil):
    """The actions of a state, by their index. Only a policy can tell of an index above 0."""

    def __init__(self, choices: Sequence[Any], lift: Lift) -> None:
        super().__init__(lift)
        self._choices = dict(enumerate(choices))

    def __getitem__(self, index: int) -> Any:  # type: ignore[override]
        return self._choices[index] if index in self._choices else self._lift()


class VeiledMDP(MDP):
    """Its inherited methods lift the veil too, as they read attributes that are not shown."""

    def __init__(self, model: MDP, lift: Lift, choices: tuple[_Actions, ...] = ()) -> None:
        choices = choices or tuple(_Actions(row, lift) for row in model.choices)
        own = {
            "__class__": VeiledMDP,
            "choices": choices,
            "with_gamma": lambda gamma: VeiledMDP(model.with_gamma(gamma), lift, choices),
        }
        self._veil = model, own, lift

    def __getattribute__(self, name: str) -> Any:
        model, own, lift = object.__getattribute__(self, "_veil")
        if name in _SHOWN:
            return getattr(model, name)
        return own[name] if name in own else lift()


class VeiledPolicy(_Veil, ReadPolicy):
    # `isinstance` must take it for the dict that it stands for.
    __class__ = dict  # type: ignore[assignment]

    def __init__(self, policy: Any, model: MDP, veiled: VeiledMDP, lift: Lift) -> None:
        super().__init__(lift)
        self._weights, self._choices = read_policy(model, policy), veiled.choices

    def weights_on(self, mdp: MDP) -> list[Weights]:
        return self._weights if mdp.choices is self._choices else self._lift()
