"""The record of a derivation, made as the rules fire. Nothing is proved by it."""

from collections.abc import Iterator
from contextlib import contextmanager

import sympy
from flint import fmpq

from exactrl.numbers import Comparison, Formula, Scalar, brief, expression_of, listed
from exactrl.operators import Operator
from proofs.claims.verdicts import Step

_MOST_LINES = 200


def legible(x: Scalar) -> sympy.Expr:
    """Return a number for a line of a proof, in which the kernel's own symbols have plain names."""
    expression = expression_of(x)
    names = {s: s.name.removeprefix("t.") for s in expression.free_symbols}
    return expression.xreplace({s: sympy.Symbol(name) for s, name in names.items()})


class Journal:
    """Keeps the first lines, and makes their text only at the end."""

    def __init__(self, most: int = _MOST_LINES) -> None:
        self.count, self._depth, self._most = 0, 0, most
        self._lines: list[tuple[str, str, tuple[object, ...], int]] = []

    def note(self, rule: str, template: str, *parts: object) -> None:
        self.count += 1
        if self.count <= self._most:
            self._lines.append((rule, template, parts, self._depth))

    @contextmanager
    def inside(self, rule: str, template: str, *parts: object) -> Iterator[None]:
        self.note(rule, template, *parts)
        self._depth += 1
        yield
        self._depth -= 1

    def rewind(self, count: int) -> None:
        """Forget the lines of an attempt."""
        self.count = count
        del self._lines[count:]

    def steps(self) -> tuple[Step, ...]:
        steps = [
            Step(template.format(*map(_text, parts)), rule, depth, _formula(parts))
            for rule, template, parts, depth in self._lines
        ]
        if self.count > self._most:
            steps.append(Step(f"{self.count - self._most:,} more lines are left out.", "induction"))
        return tuple(steps)


def _formula(parts: tuple[object, ...]) -> sympy.Expr | None:
    return legible(parts[-1]) if parts and isinstance(parts[-1], Formula) else None


def _text(part: object) -> str:
    if isinstance(part, fmpq | Formula):
        return brief(legible(part))
    if isinstance(part, tuple | list):
        if all(isinstance(x, Comparison) for x in part) and isinstance(part, tuple):
            return "".join(f", if {_plain(str(condition))}" for condition in part)
        return f"({listed(part, _text, 'entries')})"
    return _plain(repr(part)) if isinstance(part, Operator) else str(part)


def _plain(text: str) -> str:
    return text.replace("t.gamma", "gamma").replace("_R", "R").replace("Again()", "Y")
