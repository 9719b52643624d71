"""The Bellman operator on random variables, with fresh noise and with frozen noise."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from flint import fmpq

from exactrl.distributions import Masses
from exactrl.distributions.finite.masses import ORIGIN
from exactrl.errors import ModelError
from exactrl.mdp import MDP
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import Column, NumberLike, Reader, Scalar, is_operand, quoted, read_steps
from exactrl.operators import bellman
from exactrl.operators.readings.census import refuse_if_too_many_atoms
from exactrl.operators.readings.dynamics import Dynamics, Place
from exactrl.size_limits import current_limit
from exactrl.stochastic.cycles import frozen_returns
from exactrl.stochastic.joint import JointLaw, read_finite_law, read_some
from exactrl.stochastic.outcomes import Outcomes, Variable
from exactrl.stochastic.transitions import Transitions, successors, transitions_of

_FEW_ATOMS = 1000

States = Iterable[Hashable] | None


@dataclass(frozen=True, repr=False)
class RandomVariableOperator:
    """G'(x) = R(x) + gamma G(X'(x)), where each state draws its transition independently.

    G_0 is numbers or independent distributions by state, one of those for all states, or a
    `JointLaw`. It is independent of the transitions. `states` keeps only some of the variables.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, section 4.9.
    """

    is_frozen: ClassVar[bool]

    def apply(
        self,
        mdp: MDP,
        estimate: Any,
        policy: PolicyLike = None,
        times: NumberLike = 1,
        *,
        states: States = None,
    ) -> JointLaw:
        """Return the joint law of G_times over the states. Each call draws its own noise."""
        last = read_steps(times, "times")
        variables, weights = self._run(mdp, estimate, policy, [last], states)
        return JointLaw.of({state: v for (_, state), v in variables.items()}, weights)

    def iterates(
        self,
        mdp: MDP,
        estimate: Any,
        policy: PolicyLike = None,
        times: NumberLike | Iterable[NumberLike] = 1,
        *,
        states: States = None,
    ) -> JointLaw:
        """Return the joint law of the G_k(x), keyed by (k, x), for k in a list or up to a number.

        Examples:
            >>> from exactrl import MDP, empirical
            >>> loop = MDP({"x": [(1, "x", empirical([0, 1]))]}, gamma="1/2")
            >>> both = fresh_noise.iterates(loop, 0, times=[1, 2])
            >>> both.expectation(lambda G: (G[2, "x"] - G[1, "x"]) ** 2)
            3/8
        """
        if is_operand(times):
            kept: Sequence[int] = range(read_steps(times, "times") + 1)
        else:
            kept = sorted({read_steps(k, "times") for k in read_some(times, "the times")})
        return JointLaw.of(*self._run(mdp, estimate, policy, kept, states))

    def _run(
        self, mdp: MDP, estimate: Any, policy: PolicyLike, times: Sequence[int], states: States
    ) -> tuple[dict[Any, Variable], Column]:
        transitions = transitions_of(mdp, policy)
        places = _read_states(mdp, states)
        run = _Run(
            Dynamics(mdp, policy),
            _read_estimate(mdp, estimate, policy),
            _needed(transitions, places, times),
            set(times),
            set(places),
            self.is_frozen,
        )
        if not all(type(p) is fmpq for outcomes in transitions for p, _, _ in outcomes):
            # The sizes do not depend on the probabilities, and rational ones are far quicker.
            run.under([[o._replace(probability=fmpq(1, len(t))) for o in t] for t in transitions])
        outcomes = run.under(transitions)
        variables = {(k, mdp.states[x]): outcomes.variables[k, x] for k in times for x in places}
        return variables, outcomes.weights


class FreshNoise(RandomVariableOperator):
    """Each backup draws new transitions, so the marginals are those of `bellman`."""

    is_frozen = False

    def __repr__(self) -> str:
        return "fresh_noise"


class FrozenNoise(RandomVariableOperator):
    """The transitions are drawn once, and every backup of one call uses them again."""

    is_frozen = True

    def limit(self, mdp: MDP, policy: PolicyLike = None, *, states: States = None) -> JointLaw:
        """Return the joint law of G*, to which the iterates converge from any G_0.

        References:
            Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, exercise 4.4.

        Examples:
            >>> from exactrl import MDP
            >>> stay = MDP({"x": [("1/2", "x", 1), ("1/2", None, 1)]}, gamma="1/2")
            >>> frozen_noise.limit(stay)["x"]
            Distribution({1: 1/2, 2: 1/2})
        """
        return frozen_returns(mdp, transitions_of(mdp, policy), _read_states(mdp, states))

    def __repr__(self) -> str:
        return "frozen_noise"


fresh_noise, frozen_noise = FreshNoise(), FrozenNoise()


def _read_states(mdp: MDP, states: States) -> list[int]:
    chosen = mdp.states if states is None else read_some(states, "the states")
    return list(dict.fromkeys(map(mdp.place, chosen)))


def _read_estimate(mdp: MDP, estimate: Any, policy: PolicyLike) -> JointLaw | list[Masses]:
    is_joint = isinstance(estimate, JointLaw)
    entries, by_action = estimate_entries(
        mdp, dict.fromkeys(estimate.keys()) if is_joint else estimate
    )
    if by_action:
        raise ModelError("the estimate is keyed by (state, action); key it by state")
    if isinstance(estimate, JointLaw):
        return estimate
    read = Reader(mdp, estimate, policy)
    return [
        read_finite_law(law, read, f"the estimate at {quoted(x)}") for x, law in entries.items()
    ]


def _needed(transitions: Transitions, places: list[int], times: Sequence[int]) -> list[list[int]]:
    """Return, for each k, the states whose G_k is asked for or is read by a later one."""
    kept, layers = set(times), [sorted(places)]
    for k in reversed(range(times[-1])):
        layer = sorted(successors(transitions, layers[-1]).union(places if k in kept else ()))
        layers.append(layers[-1] if layer == layers[-1] else layer)
    return layers[::-1]


@dataclass(frozen=True)
class _Run:
    """Backs up one state at a time, and sums each variable out as soon as none will read it.

    G_k(x) is named (k, x), and the transition drawn at x is named x.
    """

    dynamics: Dynamics
    estimate: JointLaw | list[Masses]
    needed: list[list[int]]
    times: set[int]
    places: set[int]
    is_frozen: bool

    def under(self, transitions: Transitions) -> Outcomes:
        outcomes, last = self._start(), len(self.needed) - 1
        last_use = {x: k for k, layer in enumerate(self.needed) for x in layer}
        choices = {x: _choice(transitions[x]) for x in last_use}
        atoms, has_counted_ahead = 1, self.is_frozen
        for k in range(1, last + 1):
            job = f"the joint law at backup {k:,} of {last:,}"
            spent = self._read_last_by(transitions, k)
            for x in self.needed[k]:
                if x not in outcomes.variables:
                    outcomes.draw(x, choices[x], job)
                outcomes.require_room(1, 0, job)
                outcomes.variables[k, x] = _backed_up(
                    outcomes.variables, k, x, transitions[x], self.dynamics.mdp.discount
                )
                outcomes.forget(spent.get(x, []))
                if not self.is_frozen or last_use[x] == k:
                    outcomes.forget([x])
            before, atoms = atoms, sum(len(outcomes.variables[k, x].values) for x in self.needed[k])
            if not has_counted_ahead and atoms > _FEW_ATOMS and k < last:
                # The present rate of growth only says whether a count is worth making.
                room = (current_limit("atoms") / atoms) ** (1 / (last - k))
                if has_counted_ahead := atoms > room * before:
                    self._count_marginals(last)
        return outcomes

    def _start(self) -> Outcomes:
        estimate, states = self.estimate, self.dynamics.mdp.states
        if isinstance(estimate, JointLaw):
            return Outcomes(
                {(0, x): estimate.variable(states[x]) for x in self.needed[0]}, estimate.weights
            )
        outcomes = Outcomes({})
        for x in self.needed[0]:
            outcomes.draw((0, x), estimate[x], "the joint law of the estimate")
        return outcomes

    def _read_last_by(self, transitions: Transitions, k: int) -> dict[int, list[Hashable]]:
        """Return, for each state, the variables that are of no use once it has been backed up."""
        readers = {y: x for x in self.needed[k] for _, y, _ in transitions[x] if y != ENDED}
        spent: dict[int, list[Hashable]] = {}
        for y, x in readers.items():
            if k - 1 not in self.times or y not in self.places:
                spent.setdefault(x, []).append((k - 1, y))
        return spent

    def _count_marginals(self, last: int) -> None:
        laws = self.estimate
        if isinstance(laws, JointLaw):
            laws = [laws[state].masses for state in self.dynamics.mdp.states]
        estimate: dict[Place, Masses] = dict(enumerate(laws))
        refuse_if_too_many_atoms(self.dynamics, [bellman] * last, 0, estimate.__getitem__)


def _choice(outcomes: Sequence[Outcome]) -> Masses:
    """Return the law of the index of the outcome."""
    indices = Column.of_integers(np.arange(len(outcomes)))
    return Masses(indices, Column.of([outcome.probability for outcome in outcomes]))


def _backed_up(
    variables: Mapping[Hashable, Variable],
    k: int,
    x: int,
    transitions: Sequence[Outcome],
    gamma: Scalar,
) -> Variable:
    """Return R(x) + gamma G_(k-1)(X'(x))."""
    drawn = variables[x].places
    order = drawn.argsort(kind="stable")
    groups = np.split(order, np.bincount(drawn, minlength=len(transitions)).cumsum()[:-1])
    images, places, count = [], np.zeros(len(drawn), np.intp), 0
    for (_, y, reward), rows in zip(transitions, groups, strict=True):
        if y == ENDED:
            values, places[rows] = ORIGIN.atoms, count
        else:
            ahead = variables[k - 1, y]
            used, among = np.unique(ahead.places[rows], return_inverse=True)
            values, places[rows] = ahead.values.take(used), count + among
        images.append(values.affine(reward, gamma))
        count += len(values)
    return Variable.of(Column.joined(images), places).reduced()
