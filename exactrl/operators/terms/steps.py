"""The terms that are more than arithmetic: steps, greedy choices, projections and recursions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from exactrl.distributions.finite.projections import Projection
from exactrl.numbers import require_function
from exactrl.operators.terms.algebra import Here, Operator, Unary, require_operator
from exactrl.operators.terms.ties import Ties, read_ties
from exactrl.operators.terms.transitions import Callback


@dataclass(frozen=True, eq=False)
class Map(Unary):
    """A projection of the inner term's result."""

    projection: Projection
    inner: Operator

    def __call__(self, given: Any) -> Any:
        """Project a distribution, each one in a mapping or a list, or a term such as G."""
        from exactrl.operators.projected import projected

        if isinstance(given, Operator):
            return self @ given
        return projected(self, given)

    def _after(self, first: Operator) -> Operator:
        # A projection acts where it stands: after a given action, or on a last transition.
        if isinstance(self.inner, Here):
            return Map(self.projection, first)
        if isinstance(self.inner, Map) and self._takes_no_step:
            return Map(self.projection, self.inner @ first)
        return super()._after(first)

    def __repr__(self) -> str:
        if isinstance(self.inner, Here):
            return repr(self.projection)
        return f"({self.projection!r} @ {self.inner!r})"


@dataclass(frozen=True, eq=False)
class Best(Unary):
    """The inner term's result after the action that gives it the greatest mean."""

    inner: Operator
    ties: Ties

    @property
    def _takes_no_step(self) -> bool:
        # A user's rule for ties is called later, as a step's callback is.
        return isinstance(self.ties, str) and self.inner._takes_no_step

    def __repr__(self) -> str:
        return f"best({self.inner!r}{ties_text(self.ties, ', ')})"


def ties_text(ties: Ties, lead: str = "") -> str:
    name = repr(ties) if isinstance(ties, str) else getattr(ties, "__name__", "...")
    return "" if ties == "first" else f"{lead}ties={name}"


@dataclass(frozen=True, eq=False)
class Step(Operator):
    """Take one transition, and go on with the term that the callback gives for it."""

    callback: Callback

    def __repr__(self) -> str:
        return f"step({getattr(self.callback, '__name__', '...')})"


@dataclass(frozen=True, eq=False)
class Fix(Operator):
    """The only Y that equals the body, where `Again` in the body stands for Y."""

    body: Operator


@dataclass(frozen=True, eq=False)
class Named(Operator):
    name: str
    definition: Operator

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Again(Operator):
    """The result of the nearest enclosing `Fix`, at the current state."""

    _takes_no_step = True


AGAIN = Again()


def step(callback: Callback) -> Operator:
    """Return the operator that takes one transition `t` and gives `callback(t, G)`.

    `G` stands for the estimate at the next state, which is 0 once the episode has ended. The
    callback must depend on `t` alone.

    Examples:
        >>> from exactrl import MDP
        >>> clipped = step(lambda t, G: min(t.reward, 1) + t.gamma * G)
        >>> clipped.apply(MDP({"x": [(1, "x", 7)]}, gamma="1/2"), 4)
        {'x': 3}
    """
    require_function(callback, "a step", "t", "G")
    return Step(callback)


def best(term: Operator, ties: Ties = "first") -> Operator:
    """Return the operator that gives the term's result for the action with the greatest mean.

    `best(G)` is an estimate by (state, action) at its greedy action, and `best(step(...))` takes
    the best first action. Where the action is already given, there is nothing to choose.

    Ties matter only on distributions. `ties` is "first", "last", "uniform", or a function from the
    state and {tied action: distribution} to an action or {action: probability}.

    Examples:
        >>> from exactrl import MDP
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> best(step(lambda t, G: min(t.reward, 1) + t.gamma * G)).apply(bandit, 4)
        {'x': 3}
    """
    return Best(require_operator(term), read_ties(ties))
