"""Returns under frozen noise, where every path ends or goes round one cycle for ever."""

import numpy as np

from exactrl.distributions.finite.masses import ORIGIN
from exactrl.errors import Undefined
from exactrl.mdp import MDP
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, quoted, reciprocal
from exactrl.numbers.column import Array
from exactrl.size_limits import require_within
from exactrl.stochastic.joint import JointLaw
from exactrl.stochastic.outcomes import Variable
from exactrl.stochastic.transitions import Transitions, reachable

_UNDRAWN = -1


def frozen_returns(mdp: MDP, transitions: Transitions, places: list[int]) -> JointLaw:
    """Return the joint law, at these states, of the solution of G = R + gamma G(X')."""
    states = reachable(transitions, places)
    draws, weights = _drawn_along_paths(transitions, states, places)
    paths = _Paths(mdp, transitions)
    found = np.empty((len(draws), len(places)), np.intp)
    for row, drawn in enumerate(draws):
        found[row] = paths.solve(dict(zip(states, drawn.tolist(), strict=True)), places)
    returns = Variable.of(Column.of(paths.returns))
    variables = {}
    for x, indices in zip(places, found.T, strict=True):
        used, among = np.unique(returns.places[indices], return_inverse=True)
        variables[mdp.states[x]] = Variable(returns.values.take(used), among).reduced()
    return JointLaw.of(variables, weights)


def _drawn_along_paths(
    transitions: Transitions, states: list[int], starts: list[int]
) -> tuple[Array, Column]:
    """Draw only at the states that the paths from the starts visit.

    Return a row of choices for each way that those paths can go, and the probabilities.
    """
    numbers = {x: number for number, x in enumerate(states)}
    outcomes = [outcome for x in states for outcome in transitions[x]]
    following = np.array([numbers.get(y, ENDED) for _, y, _ in outcomes])
    chances = Column.of([*(p for p, _, _ in outcomes), ONE])
    counts = np.array([len(transitions[x]) for x in states])
    firsts = counts.cumsum() - counts
    draws = np.full((1, len(states)), _UNDRAWN, np.int32)
    factors = []
    for start in starts:
        at = np.full(len(draws), numbers[start])
        while (goes_on := (at != ENDED) & (draws[np.arange(len(at)), at] == _UNDRAWN)).any():
            copies = np.where(goes_on, counts[at], 1)
            require_within("atoms", int(copies.sum()) * len(states), "the frozen-noise limit")
            rows = np.arange(len(at)).repeat(copies)
            choices = np.arange(len(rows)) - (copies.cumsum() - copies)[rows]
            at, goes_on = at[rows], goes_on[rows]
            taken = np.where(goes_on, firsts[at] + choices, -1)
            if len(rows) > len(draws):
                draws = draws[rows]
                factors.append((rows, taken))
            draws[goes_on, at[goes_on]] = choices[goes_on]
            at = np.where(goes_on, following[taken], ENDED)
    # Symbolic products are slow, so they wait until the size is known to be within the limit.
    weights = ORIGIN.weights
    for rows, taken in factors:
        weights = weights.take(rows) * chances.take(taken)
    return draws, weights


class _Paths:
    """Finds the return of each path once, however many draws share the path."""

    def __init__(self, mdp: MDP, transitions: Transitions) -> None:
        self._mdp, self._transitions = mdp, transitions
        self.returns: list[Scalar] = [NOUGHT]
        self._after_step: dict[tuple[int, int, int], int] = {}
        self._round_cycle: dict[tuple[tuple[int, int], ...], int] = {}

    def solve(self, drawn: dict[int, int], places: list[int]) -> list[int]:
        """Return the index in `returns` of the return from each of these states."""
        transitions, after_step = self._transitions, self._after_step
        known = {ENDED: 0}
        for x in places:
            path = {}
            while x not in known and x not in path:
                path[x] = choice = drawn[x]
                x = transitions[x][choice][1]
            if (index := known.get(x)) is None:
                index = self._cycle(tuple(path.items())[list(path).index(x) :])
            for x, choice in reversed(path.items()):
                key = (x, choice, index)
                if (earlier := after_step.get(key)) is None:
                    value = transitions[x][choice].reward + self._mdp.discount * self.returns[index]
                    earlier = after_step[key] = self._added(value)
                known[x] = index = earlier
        return [known[x] for x in places]

    def _cycle(self, steps: tuple[tuple[int, int], ...]) -> int:
        if steps not in self._round_cycle:
            gamma = self._mdp.discount
            if gamma == 1:
                raise Undefined(
                    f"at gamma = 1 the frozen transitions can go round a cycle through state "
                    f"{quoted(self._mdp.states[steps[0][0]])}, so the iterates have no limit "
                    "that is the same for every G_0"
                )
            lap: Scalar = NOUGHT
            for x, choice in reversed(steps):
                lap = self._transitions[x][choice].reward + gamma * lap
            self._round_cycle[steps] = self._added(lap * reciprocal(1 - gamma ** len(steps)))
        return self._round_cycle[steps]

    def _added(self, value: Scalar) -> int:
        self.returns.append(value)
        return len(self.returns) - 1
