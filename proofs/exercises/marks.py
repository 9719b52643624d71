"""What a check of an answer found, as text and as mathematics."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any, NoReturn

import sympy

import exactrl as rl
from exactrl.numbers import Formula, ball, brief, is_constant, publish, read_extended, show

_FORMULA = re.compile("⟦([^⟦⟧]*)⟧")
_MOST_TERMS_FACTORED, _LONGEST_WITHOUT_DECIMAL = 12, 16
_BITS = 512


class ExerciseError(rl.ExactRLError, ValueError):
    """An exercise does not exist, or it or an answer sheet is malformed."""


class Unreadable(rl.ExactRLError, ValueError):
    """An answer does not have the form that the question asks for."""


class Outcome(StrEnum):
    """In order of precedence, when the marks of several parts are put together."""

    UNREADABLE = "unreadable"
    INCORRECT = "incorrect"
    UNDECIDED = "undecided"
    CORRECT = "correct"

    def __repr__(self) -> str:
        return repr(self.value)


def modest_limits() -> AbstractContextManager[None]:
    """Return size limits that no honest answer meets, and that keep any other one quick."""
    return rl.limits(atoms=50_000, digits=20_000, terms=5_000, equations=200, cases=64, steps=1_000)


@dataclass(frozen=True, repr=False)
class Mark:
    """The status of an answer, its share of the credit, and the feedback.

    Attributes:
        status: "correct", "incorrect", "unreadable" or "undecided".
        score: A fraction from 0 to 1.
        text: The feedback, with each formula between ⟦ and ⟧.
    """

    status: Outcome
    score: Fraction
    text: str

    @property
    def feedback(self) -> str:
        """How the answer was read, and why it passes or fails."""
        return _FORMULA.sub(r"\1", self.text)

    def __bool__(self) -> NoReturn:
        raise ExerciseError("a mark is not true or false: compare .status, or use assert_correct")

    def __repr__(self) -> str:
        return f"{self.status}: {self.feedback}"

    def _repr_markdown_(self) -> str:
        pieces = _FORMULA.split(self.text)
        typeset = [_latex(x) if i % 2 else _escaped(x) for i, x in enumerate(pieces)]
        return f"**{self.status.capitalize()}.** " + "".join(typeset)


def _escaped(text: str) -> str:
    """Feedback quotes the student, whose text must not become markup."""
    return re.sub(r"[\\`*_<>&\[\]$|#~]", lambda c: f"&#{ord(c[0])};", text).replace("\n", "\n\n")


def _latex(text: str) -> str:
    try:
        with modest_limits():
            return f"${sympy.latex(rl.number(text))}$"
    except rl.ExactRLError:
        return _escaped(text)


def shown(x: Any) -> str:
    """Return a number as it goes into feedback."""
    x = read_extended(x)
    if isinstance(x, float):
        return "∞" if x > 0 else "-∞"
    if not isinstance(x, Formula):
        return f"⟦{show(x)}⟧"
    is_short = len(x.numerator) + len(x.denominator) <= _MOST_TERMS_FACTORED
    text = (brief(publish(x)) if is_short else show(x)).replace("**", "^")
    is_opaque = is_short and is_constant(x) and len(text) > _LONGEST_WITHOUT_DECIMAL
    return f"⟦{text}⟧" + (f" ≈ {ball(x.tree, _BITS).str(5, radius=False)}" if is_opaque else "")


def correct(reason: str = "") -> Mark:
    return Mark(Outcome.CORRECT, Fraction(1), reason)


def incorrect(reason: str) -> Mark:
    return Mark(Outcome.INCORRECT, Fraction(0), reason)


def undecided(reason: str) -> Mark:
    return Mark(Outcome.UNDECIDED, Fraction(0), reason)


def unreadable(reason: str) -> Mark:
    return Mark(Outcome.UNREADABLE, Fraction(0), reason)


def combined(marks: Mapping[str, Mark], out_of: int) -> Mark:
    """Return the mark of an answer in parts. Each of `out_of` parts has the same weight."""
    statuses = {mark.status for mark in marks.values()}
    return Mark(
        next(status for status in Outcome if status in statuses),
        sum((mark.score for mark in marks.values()), Fraction(0)) / out_of,
        "\n".join(f"{name}: {mark.status}. {mark.text}".strip() for name, mark in marks.items()),
    )
