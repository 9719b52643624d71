"""The proof of a claim: for each shape, a tree of branches that are empty or on which it holds."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from flint import fmpq, fmpz

from exactrl import Distribution, ExactRLError
from exactrl.numbers import (
    Observer,
    Scalar,
    is_constant,
    observed,
    read_extended,
    symbols_in,
    without_collection,
)
from proofs.claims.choices import Choices
from proofs.claims.domains import Domain, decode
from proofs.claims.runs import Ending, Run, run
from proofs.kernel.algebra.auxiliaries import Point, scaled
from proofs.kernel.algebra.inferences import Branch, Inference, meets
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.covers import Cover
from proofs.kernel.runs.extremes import named_extremes
from proofs.kernel.runs.following import Adviser, Follower
from proofs.kernel.runs.footprints import Footprint, footprint
from proofs.kernel.runs.shapes import Shape, WrongCover, described, shapes


@dataclass(frozen=True)
class Holds:
    """The claim holds on the branch, or assumes what is false there. The points are guards."""

    points: tuple[Mapping[str, fmpq], ...] = ()


class Followed(NamedTuple):
    run: Run
    follower: Follower
    footprint: Footprint


class Line(NamedTuple):
    """A step, the branch that it was taken on, and how a run on that branch ended."""

    step: Inference | Holds
    branch: Branch
    ending: Ending | None = None


class Proof:
    """Accepts steps in order: shape by shape, and depth first. `NoRule` refuses a step.

    Attributes:
        finished: The sizes and the steps of each shape with variables that is done.
        count: How many shapes are done, with those that have no variable and so need no step.
        is_complete: Whether every shape is done.
        covers_differ: Whether the domains have padding, so that another cover may do better.
        has_held: Whether the claim holds on some branch, and is not only excluded.
        place: The shape in hand, as the start of a message.
        is_met: Whether the claim has been seen to hold at a point of its domain.
    """

    def __init__(
        self, function: Callable[..., Any], domains: Mapping[str, Domain], cover: Cover
    ) -> None:
        self._function, self.cover, self._shapes = function, cover, shapes(domains, cover)
        self._digest = hashlib.sha256()
        self._pending: list[Branch] = []
        self._lines: list[Line] = []
        self.finished: list[tuple[dict[str, int], list[Line]]] = []
        self.count, self.is_met, self.is_complete = 0, False, False
        self.has_held, self.covers_differ, self.place = False, False, ""

    def begin_shape(self) -> bool:
        """Move on to the next shape, or return False if all are done."""
        if self._pending:
            raise NoRule("a branch is left open")
        self.place = ""
        if (shape := next(self._shapes, None)) is None:
            self.is_complete = True
            return False
        self.shape: Shape = shape
        self.covers_differ |= shape.covers_differ
        self.place = f"for {described(shape.sizes)}, " if shape.sizes else ""
        self._pending, self._lines = [shape.branch], []
        blocks = [(names, str(span)) for names, span, _ in shape.blocks]
        self._note(list(shape.domains), shape.sizes, blocks)
        return True

    @property
    def is_open(self) -> bool:
        return bool(self._pending)

    @property
    def branch(self) -> Branch:
        if not self._pending:
            raise NoRule("every branch of the shape is already closed")
        return self._pending[-1]

    @property
    def fingerprint(self) -> str:
        """A digest of the shapes, and of what the claim compared at the points."""
        return self._digest.hexdigest()

    def infer(self, step: Inference) -> None:
        try:
            branches = step.after(self.branch)
        except ExactRLError as error:
            raise NoRule(f"in a step, {error}") from None
        self._advance(Line(step, self.branch), branches)

    def _advance(self, line: Line, branches: list[Branch]) -> None:
        self._pending[-1:] = reversed(branches)
        self._lines.append(line)
        if not self._pending:
            self.count += 1
            if self.shape.blocks:
                self.finished.append((self.shape.sizes, self._lines))

    def follow(self, advise: Adviser = lambda _: None) -> Followed:
        """Run the claim on the symbols of the shape."""
        follower = Follower(self.shape.symbols, lambda: self.branch, advise)
        lifted: list[WrongCover] = []

        def lift() -> NoReturn:
            lifted.append(WrongCover("the claim can tell how many actions a state has"))
            raise lifted[0]

        arguments = self.shape.symbolic(lift)
        watch = footprint(follower.doubts, getattr(self._function, "__globals__", None))
        traced = watch if self.shape.blocks else nullcontext(Footprint())
        with named_extremes(self._function), traced as trodden:
            ended = run(self._function, arguments, follower)
        if lifted:  # The claim may have swallowed it.
            raise lifted[0]
        return Followed(ended, follower, trodden)

    def close(self, followed: Followed, step: Holds) -> None:
        """Close the branch with a run that went the way that all of its points go."""
        (ended, follower, _), branch = followed, self.branch
        if follower.stuck or follower.escapes:
            raise NoRule(follower.stuck or f"the claim depends on {follower.escapes[0]}")
        if ended.ending not in (Ending.HELD, Ending.EXCLUDED):
            why = "" if ended.ending is Ending.FAILED else f": {ended.why()}"
            raise NoRule(f"on one branch the claim {ended.ending.value}{why}")
        if follower.doubts:
            raise NoRule(follower.doubts[0])
        free = symbols_in(ended.compared)
        if names := [symbol.name for symbol in free if symbol.name in self.shape.taken_names]:
            raise NoRule(f"the claim relates a free symbol {min(names)}, in place of its argument")
        if not branch.knows(follower.answers) or not (
            follower.definitions.items() <= branch.definitions.items()
        ):
            raise NoRule("the run belongs to another branch")
        try:
            if not self.shape.blocks:
                self._note(ended.ending.name, _marks(_sides(ended)))
                self.is_met |= ended.ending is Ending.HELD
            for point in step.points:
                with observed(Observer()):
                    self._guard(followed, Point(point, branch.definitions))
        except ExactRLError as error:
            raise NoRule(f"at the point of a branch, {error}") from None
        self.has_held |= ended.ending is Ending.HELD
        self._advance(Line(step, branch, ended.ending), [])

    def _guard(self, followed: Followed, point: Point) -> None:
        """Check that numbers take the same way through the code as symbols, to the same values."""
        if point.keys() != self.shape.branch.variables or not meets(
            point, self.branch.facts.items()
        ):
            raise NoRule("the point of a branch does not lie on it")
        arguments, choices = self.shape.at(point)
        # The collector's callbacks would leave footprints of their own.
        with without_collection(), footprint([]) as trodden:
            ended = run(self._function, arguments, Observer())
        sides = _sides(ended)
        expected = _sides(followed.run, lambda x: followed.follower.value(x, point))
        if (
            (ended.ending, marks := _marks(sides)) != (followed.run.ending, _marks(expected))
            or any(
                a != b for a, b in zip(sides, expected, strict=True) if type(a) is type(b) is fmpq
            )
            or trodden - followed.footprint
        ):
            raise NoRule("the claim does not treat symbols as it treats numbers")
        self._note(ended.ending.name, marks)
        if not self.is_met and ended.ending is Ending.HELD:
            inside = decode(self.shape.domains, Choices.of(choices))
            self.is_met = run(self._function, inside, Observer()).ending is Ending.HELD

    def _note(self, *data: object) -> None:
        self._digest.update(json.dumps(data).encode())


def _sides(ended: Run, value: Callable[[Scalar], Scalar] = lambda x: x) -> list[Any]:
    """Return the symbols and the sides of a run's comparisons, with its mean for a law."""

    def number(side: Any) -> Scalar | str:
        if isinstance(side, Distribution):
            with observed(Observer()):
                side = read_extended(side.mean())
        if isinstance(side, float):
            return str(side)
        return x if is_constant(x := value(side)) else "?"

    return [part for a, symbol, b in ended.compared for part in (number(a), symbol, number(b))]


def _marks(sides: list[Any]) -> list[str]:
    """Return text that does not depend on how a number is written: 64 binary places of it."""
    return [x if isinstance(x, str) else str(fmpz(scaled(x))) for x in sides]
