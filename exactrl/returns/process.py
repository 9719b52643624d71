"""The graph of rewards that a policy makes of an MDP, and what has been learnt about it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from flint import fmpq

from exactrl.distributions import InfiniteLaw
from exactrl.distributions.draws import law_drawn
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.terms import atoms_alone
from exactrl.errors import Undefined
from exactrl.linear import components
from exactrl.mdp import MDP
from exactrl.mdp.chain import followed
from exactrl.mdp.columns import Weights
from exactrl.mdp.endless import endless_classes, is_undiscounted
from exactrl.mdp.outcomes import ENDED, Outcome, is_nothing, numbers_of
from exactrl.numbers import NOUGHT, ONE, Scalar, current_observer, is_constant, quoted, vanishes

Steps = Sequence[Outcome]

_STOP = (Outcome(ONE, ENDED, NOUGHT),)


class Process:
    """The equations G_x = R + gamma G_Y in law, one for each node x. G is 0 at `ENDED`.

    The first nodes are the states. The others, such as the start, are never returned to.
    `memo` keeps results by topic and node, so that states and queries share their work.
    By default a number counts as zero only if it is so whatever its symbols are.
    """

    def __init__(
        self,
        steps: Mapping[int, Steps],
        gamma: Scalar,
        states: Sequence[Any],
        is_zero: Callable[[Scalar], bool] = vanishes,
    ) -> None:
        self.is_zero = is_zero
        self.steps, self.gamma, self.states = {**steps, ENDED: _STOP}, gamma, states
        self.memo: defaultdict[Any, dict[Any, Any]] = defaultdict(dict)
        self.is_discounted = not vanishes(gamma - 1)
        self._endless: set[int] = set()
        if vanishes(gamma):
            # Only the first reward counts, and then any discount that one can divide by will do.
            self.steps = {x: [Outcome(p, ENDED, r) for p, _, r in s] for x, s in self.steps.items()}
            self.gamma = fmpq(1, 2)
        elif not self.is_discounted:
            self._close_endless_classes(list(steps))

    @staticmethod
    def under(mdp: MDP, policy: list[Weights]) -> Process:
        """Return the process whose nodes are the states, the start, and each (state, action)."""
        steps = [tuple(followed(mdp, place, weights)) for place, weights in enumerate(policy)]
        starts = [(x, w) for x, w in enumerate(mdp.start_weights) if not vanishes(w)]
        steps.append(tuple(Outcome(w * p, y, r) for x, w in starts for p, y, r in steps[x]))
        steps += [choice.outcomes for choices in mdp.choices for choice in choices]
        return Process(dict(enumerate(steps)), mdp.discount, mdp.states)

    def _close_endless_classes(self, nodes: list[int]) -> None:
        for members in self.components(nodes):
            inside, outcomes = set(members), [o for x in members for o in self.steps[x]]
            if all(outcome.successor in inside for outcome in outcomes):
                if all(self.is_zero(outcome.reward) for outcome in outcomes):
                    self.steps.update(dict.fromkeys(members, _STOP))
                else:
                    self._endless |= inside

    def reached(self, roots: Iterable[int], known: Container[int] = ()) -> list[int]:
        """Return the nodes that can follow the roots, short of `ENDED` and those known."""
        found = [x for x in dict.fromkeys(roots) if x != ENDED and x not in known]
        seen = {ENDED, *found}
        for x in found:
            if x in self._endless:
                raise Undefined(
                    f"at gamma = 1 the return has no distribution: from state "
                    f"{quoted(self.states[x])} the episode never ends and rewards keep coming. "
                    "Give gamma < 1, or a policy whose episodes end."
                )
            for _, y, _ in self.steps[x]:
                if y not in seen and y not in known:
                    seen.add(y)
                    found.append(y)
        return found

    def successors(self, node: int) -> list[int]:
        return [outcome.successor for outcome in self.steps[node]]

    def components(self, nodes: Sequence[int]) -> list[list[int]]:
        """Split the nodes into strongly connected components, each after those that it reaches."""
        local = {x: place for place, x in enumerate(nodes)}
        graph = [[local[y] for _, y, _ in self.steps[x] if y in local] for x in nodes]
        return [[nodes[place] for place in members] for members in components(graph)]

    def is_cyclic(self, component: Sequence[int]) -> bool:
        return len(component) > 1 or component[0] in self.successors(component[0])

    def _steps_from(
        self, node: int, is_possible: Callable[[Scalar], bool] = lambda _: True
    ) -> dict[int, Steps]:
        steps: dict[int, Steps] = {}
        waiting = [node]
        while waiting:
            if (x := waiting.pop()) != ENDED and x not in steps:
                steps[x] = [
                    outcome for outcome in self.steps[x] if is_possible(outcome.probability)
                ]
                waiting += [y for _, y, _ in steps[x]]
        return steps

    def scalars(self, node: int) -> Iterator[Scalar]:
        """Yield every number on which the return from a node depends."""
        yield self.gamma
        for outcomes in self._steps_from(node).values():
            for p, _, r in outcomes:
                yield p
                yield from numbers_of(r)

    def laws(self, node: int) -> list[InfiniteLaw]:
        """Return the infinite laws among the rewards that can follow a node."""
        laws = (law_drawn(r) for steps in self._steps_from(node).values() for _, _, r in steps)
        return list({id(law): law for law in laws if law}.values())

    @cached_property
    def drawing(self) -> set[int]:
        """The nodes that a reward with an infinite law can follow."""
        found: set[int] = set()
        for members in self.components(list(self.steps)):
            if any(y in found or law_drawn(r) for x in members for _, y, r in self.steps[x]):
                found.update(members)
        return found

    def part(self, node: int) -> Process:
        return Process(self._steps_from(node), self.gamma, self.states, self.is_zero)

    @cached_property
    def _has_symbols(self) -> bool:
        steps = self.steps.values()
        numbers = (x for outcomes in steps for p, _, r in outcomes for x in (p, *numbers_of(r)))
        return not (is_constant(self.gamma) and all(map(is_constant, numbers)))

    def is_numeric(self, node: int) -> bool:
        return not self._has_symbols or all(map(is_constant, self.scalars(node)))

    def generic(self, node: int) -> Process:
        """Return a process for the node whose moments are right, with the fewest comparisons.

        What is found in one case of the symbols must not stay in a memo for the next.
        """
        if not self._has_symbols:
            return self
        if is_undiscounted(self.gamma):
            steps = self._steps_from(node)
            local = {x: place for place, x in enumerate(steps)}
            if endless_classes([chances_among(outcomes, local) for outcomes in steps.values()]):
                return self.decided(node)
        if current_observer():
            return Process(self._steps_from(node), self.gamma, self.states)
        return self

    def decided(self, node: int) -> Process:
        """Return a process for the node in which no probability is 0, and nor is gamma."""
        if self.is_numeric(node):
            return self
        gamma = NOUGHT if not self.gamma else ONE if is_undiscounted(self.gamma) else self.gamma
        steps = {x: _listed(outcomes) for x, outcomes in self._steps_from(node, bool).items()}
        return Process(steps, gamma, self.states, is_nothing)

    def with_rewards(self, change: Callable[[Scalar], Scalar]) -> Process:
        steps = {x: [Outcome(p, y, change(r)) for p, y, r in s] for x, s in self.steps.items()}
        return Process(steps, self.gamma, self.states, self.is_zero)

    @cached_property
    def mirror(self) -> Process:
        """The process of -G. It turns each algorithm for one side into that for the other."""
        other = self.with_rewards(lambda r: -r)
        other.mirror = self
        return other

    def image(self, node: int, shift: Scalar, scale: Scalar) -> tuple[Process, int]:
        """Return a process and its node whose return is shift + scale * G."""
        steps, root = self.with_rewards(lambda r: scale * r).steps, max(self.steps) + 1
        steps[root] = [Outcome(p, y, shift + r) for p, y, r in steps[node]]
        return Process(steps, self.gamma, self.states), root


def _listed(outcomes: Steps) -> Steps:
    """Give each value its own outcome, where the symbols of a reward's law make it finite."""
    listed = []
    for p, y, r in outcomes:
        if (law := law_drawn(r)) and (finite := atoms_alone(terms_of(law))):
            atoms, weights = (column.values() for column in finite)
            listed += [Outcome(p * w, y, x) for x, w in zip(atoms, weights, strict=True)]
        else:
            listed.append(Outcome(p, y, r))
    return listed


def chances_among(outcomes: Steps, local: Mapping[int, int]) -> dict[int, Scalar]:
    """Return the chance of going to each of the local nodes, by its place."""
    row: dict[int, Scalar] = {}
    for p, y, _ in outcomes:
        if y in local:
            row[local[y]] = row.get(local[y], NOUGHT) + p
    return row
