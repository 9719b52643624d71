"""The transition that a step's callback sees."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from exactrl.errors import ModelError
from exactrl.numbers import Exact, Scalar, as_callback, report_escape
from exactrl.operators.terms.algebra import HERE, Operator, as_operator

Callback = Callable[["Transition", Operator], Any]
_Marked = TypeVar("_Marked", bound=Callback)

# The library's callbacks that read nothing but the transition, by their ids.
PURE: dict[int, Callback] = {}


def pure(callback: _Marked) -> _Marked:
    """Let what the callback gives be kept with an MDP, from one call of the library to the next."""
    PURE[id(callback)] = callback
    return callback


class Transition:
    """One step of the MDP, with its reward already drawn.

    Attributes:
        reward, gamma: Exact numbers.
        self_loop: Whether the next state is the present one.
        terminal: Whether the episode ends here.
        state, action, next_state: The MDP's own names; `next_state` is None at the end. A
            callback that reads them has no modulus over all MDPs.
    """

    __slots__ = ("_names", "gamma", "names_were_read", "reward", "self_loop", "terminal")

    def __init__(
        self,
        reward: Scalar,
        gamma: Scalar,
        self_loop: bool,
        terminal: bool,
        names: tuple[Hashable, Hashable, Hashable] | None = None,
    ) -> None:
        self.reward, self.gamma = Exact(reward), Exact(gamma)
        self.self_loop, self.terminal = self_loop, terminal
        self._names = names
        self.names_were_read = False

    def paying(self, reward: Scalar) -> "Transition":
        """Return the same transition with another reward."""
        return Transition(reward, self.gamma.scalar, self.self_loop, self.terminal, self._names)

    def _name(self, which: int) -> Hashable:
        self.names_were_read = True
        if self._names is None:
            report_escape("the name of a state or an action")
            raise ModelError("a transition of an arbitrary MDP has no names")
        return self._names[which]

    @property
    def state(self) -> Hashable:
        return self._name(0)

    @property
    def action(self) -> Hashable:
        return self._name(1)

    @property
    def next_state(self) -> Hashable:
        return self._name(2)


def branch(callback: Callback, transition: Transition) -> Operator:
    """Return the term that a callback gives for a transition."""
    with as_callback():
        return as_operator(callback(transition, HERE), "the result of a step")
