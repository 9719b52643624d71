"""The rule that two operators are equal: they give the same result along every trajectory.

A term of shifts, scalings, mixtures and steps is linear in the law of the trajectory. So it is
the average over trajectories of what it gives on one, which is a mixture of affine images of
the estimate at the states on the way.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, NoReturn

import sympy

from exactrl.numbers import NOUGHT, ONE, POSITIVE, ZERO, Scalar, generator, holds, vanishes
from exactrl.operators import (
    Callback,
    Field,
    Operator,
    Projection,
    Reading,
    Ties,
    Transition,
    branch,
    interpret,
)
from proofs.claims.journals import Journal, legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import NoRule
from proofs.kernel.operators.transitions import DISCOUNT, every_case

_MOST_PARTS = 256


class Part(NamedTuple):
    """With this weight, shift + scale * G(X_time). A constant has scale 0 and time 0."""

    weight: Scalar
    shift: Scalar
    scale: Scalar = NOUGHT
    time: int = 0

    def __str__(self) -> str:
        value = legible(self.shift) + legible(self.scale) * sympy.Symbol(f"G(X_{self.time})")
        return (
            str(value)
            if vanishes(self.weight - 1)
            else f"{value} with weight {legible(self.weight)}"
        )


Mixture = list[Part]


@cache
def _unknown(name: str, time: int) -> Scalar:
    return generator(sympy.Dummy(f"{name}_{time}", real=True))


class _LazyTransition(Transition):
    """Forks on whether it stays put only if a step asks."""

    def __init__(self, time: int, facts: dict[str, None]) -> None:
        ends = holds(_unknown("end", time), POSITIVE)
        super().__init__(_unknown("R", time), generator(DISCOUNT), False, ends)
        self._time, self._facts = time, facts
        if ends:
            facts[f"transition {time} ends the episode"] = None
        else:
            del self.self_loop

    def __getattr__(self, name: str) -> Any:
        if name != "self_loop":
            raise AttributeError(name)
        stays = holds(_unknown("loop", self._time), POSITIVE)
        self._facts[f"transition {self._time} {'stays put' if stays else 'moves'}"] = None
        return stays


class _OneTrajectory(Reading[Mixture]):
    """A place is a time, or None after the end."""

    def __init__(self, on_values: bool) -> None:
        self._on_values = on_values
        self.facts: dict[str, None] = {}

    def constant(self, value: Scalar) -> Mixture:
        return [Part(ONE, value)]

    def estimate(self, time: int | None) -> Mixture:
        return self.constant(NOUGHT) if time is None else [Part(ONE, NOUGHT, ONE, time)]

    def affine(self, shift: Scalar, scale: Scalar, x: Mixture) -> Mixture:
        return [p._replace(shift=shift + scale * p.shift, scale=scale * p.scale) for p in x]

    def mix(self, parts: Sequence[tuple[Scalar, Mixture]]) -> Mixture:
        return _merged([p._replace(weight=w * p.weight) for w, x in parts for p in x], vanishes)

    def mean(self, x: Mixture) -> Mixture:
        return x if self._on_values else _refuse("a mean")

    def project(self, projection: Projection, x: Mixture) -> Mixture:
        _refuse("a projection")

    def best(self, field: Field[Mixture], ties: Ties) -> Field[Mixture]:
        _refuse("a greedy choice")

    def step(
        self, callback: Callback, follow: Callable[[Operator], Field[Mixture]]
    ) -> Field[Mixture]:
        @cache
        def at(time: int | None) -> Mixture:
            if time is None:
                return self.constant(NOUGHT)
            t = _LazyTransition(time, self.facts)
            successor = None if t.terminal else time + 1
            return follow(branch(callback, t))(successor)

        return at

    def as_estimate(self, field: Field[Mixture]) -> Field[Mixture]:
        return lambda time: self.constant(NOUGHT) if time is None else field(time)

    def fix(
        self, body: Callable[[Field[Mixture]], Field[Mixture]], guess: Field[Mixture] | None = None
    ) -> Field[Mixture]:
        return lambda time: _refuse("a recursion")

    def result(self, operator: Operator) -> Mixture:
        return interpret(operator, self, self.estimate)(0)

    def is_nothing(self, signed: Mixture) -> bool:
        """Return whether a signed mixture is shown to be zero, or on values to have mean zero."""
        if self._on_values:
            signed = [Part(p.weight * p.shift, ONE) for p in signed] + [
                Part(p.weight * p.scale, NOUGHT, ONE, p.time) for p in signed
            ]
        # Comparing forks, and so sees an equality that holds only in the present case.
        return not _merged(_merged(signed, vanishes), lambda x: holds(x, ZERO))


def _refuse(what: str) -> NoReturn:
    raise NoRule(f"{what} cannot be followed along one trajectory")


def _merged(parts: Mixture, is_zero: Callable[[Scalar], bool]) -> Mixture:
    kept: Mixture = []
    for part in parts:
        for i, other in enumerate(kept):
            is_alike = is_zero(part.shift - other.shift) and is_zero(part.scale - other.scale)
            if is_alike and (part.time == other.time or is_zero(part.scale)):
                kept[i] = other._replace(weight=other.weight + part.weight)
                break
        else:
            kept.append(part)
        if len(kept) > _MOST_PARTS:
            raise NoRule(f"a trajectory gives a mixture of more than {_MOST_PARTS} parts")
    return [part for part in kept if not is_zero(part.weight)]


def agree(first: Operator, second: Operator, on_values: bool) -> tuple[Step, ...]:
    """Show that two operators give equal results on every finite MDP, or raise `NoRule`."""
    if first == second:
        return (Step("The two operators are written alike.", "pure-callbacks"),)

    def compare() -> tuple[list[str], Mixture, Mixture]:
        reading = _OneTrajectory(on_values)
        a, b = reading.result(first), reading.result(second)
        if not reading.is_nothing(a + [p._replace(weight=-p.weight) for p in b]):
            raise NoRule("the operators are not shown to agree along every trajectory")
        return list(reading.facts), a, b

    try:
        found = every_case(compare)
    except RecursionError:
        raise NoRule("the operator is nested too deeply") from None
    journal = Journal()
    opening = "Follow both along any trajectory X_0, R_0, X_1, ..., with G the estimate."
    with journal.inside("markov", opening):
        for case in found:
            facts, a, b = case.result
            asked = [c for c in case.conditions if not _is_a_fork(c.difference.symbols)]
            where = " and ".join(facts) or "the episode goes on"
            text = "If {}{}, they give {} and {}, which " + (
                "have one mean." if on_values else "agree."
            )
            journal.note("step", text, where, tuple(asked), *(list(map(str, x)) for x in (a, b)))
    return journal.steps()


def _is_a_fork(symbols: Any) -> bool:
    return any(s.is_Dummy and s.name.startswith(("end_", "loop_")) for s in symbols)
