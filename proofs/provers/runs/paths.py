"""Proving a claim: run it on symbols, and fork where a comparison can go both ways."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from random import Random
from time import monotonic
from typing import Any, NamedTuple

from flint import fmpq

from exactrl.numbers import ANY_SIGN, NONNEGATIVE, POSITIVE, Observer, Scalar, observed, settled
from proofs.claims.choices import Key
from proofs.claims.runs import Ending
from proofs.kernel.algebra.auxiliaries import Condition, Definition, Point
from proofs.kernel.algebra.inferences import (
    Branch,
    Contradiction,
    Define,
    Solver,
    Split,
    Sum,
    maxima,
)
from proofs.kernel.algebra.polynomials import Polynomial, constant
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.footprints import traced
from proofs.kernel.runs.trees import Holds, Proof
from proofs.provers.runs.contradictions import Attempt, Memory
from proofs.provers.runs.corners import Simplex, simplices
from proofs.provers.runs.elimination import Steps, connected, factors
from proofs.provers.runs.points import degenerate, drawn, inputs_of, lies_on, nearby, on_the_edge
from proofs.provers.runs.solver import Z3

_FIRST_DRAWS, _LATER_DRAWS = 10, 60
_BOUNDARY_POINTS, _FEW_VARIABLES = 4, 40
# What one unit of effort buys.
_PRODUCTS, _SOLVER_SECONDS, _QUICK_SECONDS, _THOROUGH_SECONDS = 4000, 0.25, 4.0, 0.5
_PATIENCE, _MANY_FACTS = 3, 100
_MOST_PRODUCTS, _MOST_EFFORT = 50_000, 10**5
_NO_CONDITION = constant(0), ANY_SIGN

# Is given choices at which the claim may be false.
Offer = Callable[[Mapping[Key, Any]], None]
# Returns the time at which to give up, which the caller may move between pauses.
Deadline = Callable[[], float]


class _Lead(NamedTuple):
    """What the prover has for an open branch: its latest condition, and a point on or near it."""

    condition: Condition
    inputs: Mapping[str, Scalar]
    is_on_it: bool


def _is_on_plain_maxima(branch: Branch, p: Polynomial) -> bool:
    """With no divisor, to substitute for a maximum is cheaper than a large linear program."""
    divisors = (d for definition in branch.definitions.values() for _, d in definition.arguments)
    return not p.variables.isdisjoint(maxima(branch)) and not any(d.variables for d in divisors)


class Prover:
    def __init__(self, proof: Proof, z3: Z3, offer: Offer, deadline: Deadline) -> None:
        self._proof, self._z3, self._offer, self._deadline = proof, z3, offer, deadline
        self._random = Random(0)
        self._memory: Memory = {}
        self._names: dict[Definition, str] = {}
        self._leads: list[_Lead] = []
        self._simplices: dict[str, Simplex] = {}

    def work(self) -> Iterator[None]:
        """Finish the proof or raise `NoRule`, pausing between runs."""
        proof = self._proof
        while proof.begin_shape():
            self._simplices = simplices(proof.shape.blocks)
            start = drawn(proof.shape.blocks, self._random, is_ordinary=True)
            is_on_it = lies_on(Point(start, {}), list(proof.branch.facts.items()))
            self._leads = [_Lead(_NO_CONDITION, start, is_on_it)]
            while proof.is_open:
                yield from self._close_branch()
                self._leads.pop()
                yield

    def offer_point(self) -> None:
        """Offer the point of the branch in hand, on which a run may have gone on for ever."""
        if self._leads and self._leads[-1].is_on_it:
            self._offer(self._proof.shape.at(self._leads[-1].inputs)[1])

    def _close_branch(self) -> Iterator[None]:
        proof = self._proof
        followed = proof.follow(self._advise)
        is_false = followed.run.ending not in (Ending.HELD, Ending.EXCLUDED)
        is_followed = not followed.follower.stuck and not followed.follower.escapes
        effort = 1
        # A false ending has to be shown unreachable. A true one only wants a point to try.
        while not self._leads[-1].is_on_it and (effort == 1 or (is_false and is_followed)):
            yield
            found = self._examine(proof.branch, self._leads[-1].condition, effort)
            if isinstance(found, list):
                self._take(found)
                return
            if found is None or effort > _MOST_EFFORT:
                break
            self._leads[-1], effort = found, effort * 3
        _, inputs, is_on_it = self._leads[-1]
        points = [inputs, *self._on_a_boundary(inputs)] if is_on_it else []
        rational: list[Any] = [p for p in points if p and all(type(x) is fmpq for x in p.values())]
        if points and inputs not in rational:  # A certificate cannot hold it, but it can refute.
            self._offer(proof.shape.at(inputs)[1])
        try:
            proof.close(followed, Holds(tuple(rational)))
        except NoRule:
            for point in points:
                self._offer(proof.shape.at(point)[1])
            raise

    def _on_a_boundary(self, inputs: Mapping[str, Scalar]) -> list[Mapping[str, Scalar]]:
        """Look for points of the branch with ties and zero weights, where code may differ."""
        branch, blocks = self._proof.branch, self._proof.shape.blocks
        wanted = _BOUNDARY_POINTS if len(inputs) <= _FEW_VARIABLES else 1
        found: list[Mapping[str, Scalar]] = []
        for count in [len(blocks)] * (wanted + 1) + [len(blocks) // 2, 1, 1, 1] if blocks else ():
            moved = {**inputs, **degenerate(self._random.sample(blocks, count), self._random)}
            point = Point(moved, branch.definitions)
            if moved not in [inputs, *found] and lies_on(point, [*branch.facts.items()][::-1]):
                found.append(moved)
            if len(found) == wanted:
                break
        return found

    def _take(self, steps: Steps) -> None:
        for step in steps:
            self._proof.infer(step)

    def _advise(self, need: Condition | Definition) -> None:
        with traced(None), observed(Observer()):
            if isinstance(need, Definition):
                name = self._names.setdefault(need, f"{need.function}#{len(self._names) + 1}")
                self._proof.infer(Define(name, need))
            else:
                self._settle(need)

    def _settle(self, condition: Condition) -> None:
        """Go on where the point in hand lies, and rule out the other side or keep it for later."""
        if monotonic() > self._deadline():
            raise NoRule("the time ran out")
        branch, lead = self._proof.branch, self._leads[-1]
        if settled(branch.signs(condition[0]), condition[1]) is not None:
            return
        mine, other = condition, (condition[0], ANY_SIGN - condition[1])
        if not lies_on(Point(lead.inputs, branch.definitions), [mine]):
            mine, other = other, mine
        found = self._examine(branch.given(other), other, 1)
        if isinstance(found, list):
            self._take([Split(*other), *found])
        elif pair := self._signed_factor(condition[0]):
            # Forking on the factors keeps the facts simple, and so the later steps short.
            factor, cofactor = pair
            self._settle((factor, POSITIVE))
            if self._proof.branch.signs(factor) == POSITIVE:
                self._settle((cofactor, condition[1]))
            self._proof.infer(Sum(((1, pair),)))
        else:
            self._proof.infer(Split(*mine))
            unplaced = _Lead(other, lead.inputs, False)
            self._leads[-1:] = [found or unplaced, lead._replace(condition=mine)]

    def _signed_factor(self, p: Polynomial) -> tuple[Polynomial, Polynomial] | None:
        """Return a factor that is known not to be negative, and its cofactor."""
        pair = factors(p)
        sides = [(pair[0] * side, pair[1] * side) for side in (1, -1)] if pair else []
        return next((x for x in sides if self._proof.branch.signs(x[0]) <= NONNEGATIVE), None)

    def _examine(self, branch: Branch, condition: Condition, effort: int) -> Steps | _Lead | None:
        """Return steps that close the branch, or a lead on it, or None if effort will not help."""
        if branch.is_empty:
            return [Contradiction()]
        polynomial, base = condition[0], self._leads[-1].inputs
        target = polynomial, branch.signs(polynomial)
        # With no point near by, any of the facts may be the trouble.
        names = polynomial.variables if self._leads[-1].is_on_it else branch.variables
        conditions, moving = connected(branch, names), inputs_of(branch, names)
        blocks = [block for block in self._proof.shape.blocks if moving.intersection(block.names)]
        candidates, checks = nearby(base, blocks, self._random), [target, *reversed(conditions)]

        def first_on_it(tried: Iterator[Mapping[str, Scalar]]) -> _Lead | None:
            hits = (x for x in tried if lies_on(Point(x, branch.definitions), checks))
            return next((_Lead(condition, x, True) for x in hits), None)

        def attempt(seconds: float, is_thorough: bool, patience: float = math.inf) -> Attempt:
            deadline = min(self._deadline(), monotonic() + seconds * effort)
            most = min(_PRODUCTS * effort, _MOST_PRODUCTS)
            return Attempt(
                self._memory, self._simplices, hint, is_thorough, most, deadline, patience
            )

        def linear() -> Steps | _Lead | None:
            found = attempt(_QUICK_SECONDS, False, _PATIENCE).linearly(
                branch, target, self._proof.shape.blocks
            )
            return first_on_it(iter([found])) if isinstance(found, dict) else found

        # Points and proofs take turns, the cheap ones first, as either may not exist.
        hint = Point(base, branch.definitions)
        hasty = attempt(_QUICK_SECONDS, is_thorough=False, patience=_PATIENCE)
        first: Callable[[], Steps | _Lead | None] = linear
        second: Callable[[], Steps | _Lead | None] = partial(hasty.empty, branch, target)
        if len(conditions) > _MANY_FACTS and _is_on_plain_maxima(branch, polynomial):
            first, second = second, first
        if found := (
            first_on_it(islice(candidates, _FIRST_DRAWS))
            or first_on_it(on_the_edge(hint, polynomial))
            or first()
            or second()
            or first_on_it(islice(candidates, _LATER_DRAWS))
        ):
            return found
        if hasty.patience <= 0 and (steps := attempt(_QUICK_SECONDS, False).empty(branch, target)):
            return steps
        present = frozenset().union(*(p.variables for p, _ in conditions))
        question = Solver(
            tuple(c for c in conditions if c[1] != ANY_SIGN),
            tuple(gaps for name, gaps in maxima(branch).items() if name in present),
        )
        answer = self._z3.ask(question, _SOLVER_SECONDS * effort, self._deadline())
        if isinstance(answer, dict):
            return first_on_it(iter([{name: answer.get(name, x) for name, x in base.items()}]))
        steps = attempt(_THOROUGH_SECONDS, is_thorough=True).empty(branch, target)
        return steps or ([question] if answer else _Lead(condition, base, False))
