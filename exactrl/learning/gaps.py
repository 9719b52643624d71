"""Optimality operators that widen the gaps between actions.

    (T' Q)(x, a) = (T* Q)(x, a) - k (max Q(x, .) - Q(x, a))

References:
    Bellemare, Ostrovski, Guez, Thomas and Munos, Increasing the action gap: new operators for
    reinforcement learning, 2016.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from exactrl.errors import Undefined
from exactrl.learning.readings import on_values
from exactrl.mdp import MDP
from exactrl.numbers import (
    NOUGHT,
    ONE,
    NumberLike,
    Range,
    Reader,
    Scalar,
    largest,
    read_within,
    show,
    total,
)
from exactrl.operators import (
    Dynamics,
    Field,
    ModelReading,
    Operator,
    Reading,
    best,
    fixed_point,
    optimality,
)
from exactrl.operators.terms import HERE
from exactrl.operators.terms.extensions import Extension, Follow


class _GapIncreasing(Extension):
    def is_by_action(self, mdp: MDP) -> bool:
        return True

    def _share(self, mdp: MDP, x: int, a: int) -> Scalar:
        """Return k."""
        raise NotImplementedError

    def meaning(self, reading: Reading[Any], follow: Follow) -> Field[Any]:
        values: ModelReading[Any] = on_values(self, reading, by_action=True)
        backup, estimate, greatest = map(follow, (optimality, HERE, best(HERE)))

        def at(pair: tuple[int, int]) -> Any:
            k = self._share(values.dynamics.mdp, *pair)
            return values.mix([(ONE, backup(pair)), (-k, greatest(pair[0])), (k, estimate(pair))])

        return values.as_estimate(at)

    def solution(self, dynamics: Dynamics) -> Sequence[Scalar]:
        """Solve in closed form, since the operator need not contract.

        With V = max Q, the equation says that V - T* Q = (1 - k)(V - Q). That is never negative,
        and is 0 for a greedy action. So V is optimal, and T* Q is Q*.
        """
        mdp, entries = dynamics.mdp, []
        optimal = fixed_point(optimality, mdp, by_action=True)
        for x, state in enumerate(mdp.states):
            row = [optimal.stored((state, action)) for action in mdp.actions(state)]
            value = largest(row)
            for a, q in enumerate(row):
                if not (kept := 1 - self._share(mdp, x, a)):
                    raise Undefined("an undiscounted action stays put")
                entries.append(value - (value - q) / kept)
        return entries


@dataclass(frozen=True, eq=False)
class _Consistent(_GapIncreasing):
    def _share(self, mdp: MDP, x: int, a: int) -> Scalar:
        return mdp.discount * total([p for p, y, _ in mdp.choices[x][a].outcomes if y == x])

    def __repr__(self) -> str:
        return "consistent"


@dataclass(frozen=True, eq=False)
class _AdvantageLearning(_GapIncreasing):
    alpha: Scalar

    def _share(self, mdp: MDP, x: int, a: int) -> Scalar:
        return self.alpha

    def scalars(self) -> Iterator[Scalar]:
        yield self.alpha

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        return advantage_learning(function(self.alpha))

    def __repr__(self) -> str:
        return f"advantage_learning({show(self.alpha)})"


# k = gamma P(x | x, a): after a transition that stays put, the same action is taken again.
consistent: Operator = _Consistent()


def advantage_learning(alpha: NumberLike) -> Operator:
    """Return the operator that takes alpha times an action's gap from its backup, 0 <= alpha < 1.

    Examples:
        >>> bandit = MDP({"x": {"a": [(1, "x", 1)], "b": [(1, "x", 0)]}}, gamma="1/2")
        >>> advantage_learning("3/4").apply(bandit, {("x", "a"): 2, ("x", "b"): 1})
        {('x', 'a'): 2, ('x', 'b'): 1/4}
    """
    span = Range(NOUGHT, ONE, low_closed=True)
    return _AdvantageLearning(read_within(alpha, "alpha", Reader(), span))
