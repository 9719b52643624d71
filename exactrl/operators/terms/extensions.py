"""Terms that later layers define."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from exactrl.mdp import MDP
from exactrl.numbers import Scalar
from exactrl.operators.terms.algebra import Mix, Operator, Then, Unary

if TYPE_CHECKING:
    from exactrl.operators.interpreter import Field, Reading
    from exactrl.operators.readings.dynamics import Dynamics

Follow = Callable[[Operator], "Field[Any]"]


class Extension(Operator):
    """A term that says for itself what it means in each reading."""

    def meaning(self, reading: Reading[Any], follow: Follow) -> Field[Any]:
        """Return the result, given the function that reads other terms on the same estimate."""
        raise NotImplementedError

    def is_by_action(self, mdp: MDP) -> bool:
        """Return whether it acts only on estimates by (state, action)."""
        return False

    def solution(self, dynamics: Dynamics) -> Sequence[Scalar] | None:
        """Return the fixed point on values, or None to leave that to the general method."""
        return None


def needs_actions(term: Operator, mdp: MDP) -> bool:
    """Return whether a part of the term, outside any step, acts only by (state, action)."""
    match term:
        case Extension():
            return term.is_by_action(mdp)
        case Unary():
            return needs_actions(term.inner, mdp)
        case Mix(parts):
            return any(needs_actions(part, mdp) for _, part in parts)
        case Then():
            return any(needs_actions(stage, mdp) for stage in term.distinct_stages())
    return False
