"""A question with its checker, and an exercise in several parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

import exactrl as rl
from exactrl.numbers import quoted
from proofs.claims.deadlines import finishes
from proofs.exercises.answers.shapes import key_of, parts_of
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.checkers.choices import Choice
from proofs.exercises.marks import Mark, Outcome, combined, undecided, unreadable
from proofs.statements.statement import DEFAULT_SECONDS, read_seconds


def id_of(text: object) -> str:
    """Return an id as it is compared, so that "Exercise 4.3 (II)" is "4.3.ii"."""
    words = re.findall(r"\d+|[^\W\d_]+", str(text).casefold())
    return ".".join(words[1:] if words[:1] in (["exercise"], ["ex"]) else words)


def as_text(markdown: str) -> str:
    """Return a question's Markdown, with its mathematics, as text for a terminal."""
    text = re.sub(r"([_^])\{([^{}]*)\}", r"\1(\2)", markdown)
    return re.sub(r"[$\\]", "", text)


@dataclass(frozen=True, eq=False, repr=False)
class Exercise:
    """A question, in Markdown with mathematics between dollar signs, and the way to check it.

    Examples:
        >>> from proofs.exercises import Expression, Symbols
        >>> total = Expression("1/(1 - γ)", Symbols(γ="[0, 1)"))
        >>> Exercise("hw.1", "A series", "Sum $γ^t$ over $t ≥ 0$.", total).check("1 + γ")
        incorrect: Read as γ + 1. At γ = 1/2, yours is 3/2, which is too small.
    """

    id: str
    title: str
    question: str
    checker: Checker
    hints: Sequence[str] = ()
    solution: str = ""
    points: int = 1

    @property
    def parts(self) -> tuple[Exercise, ...]:
        """The parts that are marked one by one."""
        return (self,)

    @property
    def form(self) -> str:
        """What the answer should look like."""
        return self.checker.form

    def check(self, answer: Any, seconds: float = DEFAULT_SECONDS) -> Mark:
        """Mark an answer, given as text or as Python objects. Text is never run.

        An answer that takes more than `seconds` is undecided.
        """
        found: list[Mark] = []
        finishes(lambda: found.append(self.checker(answer)), monotonic() + read_seconds(seconds))
        return found[0] if found else undecided(f"It took more than {seconds:g} s to check.")

    def marks(self, answer: Any) -> dict[str, Mark]:
        """Return the mark of each part that the answer is for, however long that takes."""
        return {self.id: self.checker(answer)}

    def assert_correct(self, answer: Any) -> None:
        """Raise `AssertionError`, with the feedback, unless the answer earns all the credit."""
        __tracebackhide__ = True
        if (mark := self.check(answer)).score < 1:
            status = "incomplete" if mark.status is Outcome.CORRECT else mark.status
            raise AssertionError(f"exercise {self.id} is {status}. {mark.feedback}")

    def _repr_markdown_(self) -> str:
        menu = [self.checker.menu] if isinstance(self.checker, Choice) else []
        heading = f"### {self.id} {self.title}"
        return "\n\n".join([heading, self.question, *menu, f"Give {self.form}."])

    def __repr__(self) -> str:
        return as_text(self._repr_markdown_()).replace("### ", "")


class _Parts(Checker):
    """Finds which part each piece of an answer is for."""

    def __init__(self, id: str, children: Sequence[Exercise]) -> None:
        self._children = children
        self._labels = [child.id.removeprefix(f"{id}.") for child in children]
        self.form = f"answers by part, as in `{{{', '.join(f'{x}: …' for x in self._labels)}}}`"

    def read(self, answer: Any) -> dict[str, Mark]:
        pieces = self._pieces(answer)
        by_key = {key_of(x): c for x, c in zip(self._labels, self._children, strict=True)}
        if pieces and pieces.keyed and not pieces.listed:
            chosen = [by_key.get(key_of(key)) for key, _ in pieces.keyed]
            if None not in chosen and len(set(chosen)) == len(chosen):
                given = zip(filter(None, chosen), pieces.keyed, strict=True)
                return {k: m for child, (_, x) in given for k, m in child.marks(x).items()}
        listed = pieces.listed if pieces and pieces.is_collection and not pieces.keyed else []
        if self._labels[0] == "a":
            # The forms of lettered parts differ, so an answer shows which one it is for.
            for child in self._children:
                if _are_readable(marks := child.marks(answer)):
                    return marks
            if len(listed) > 1 and _are_readable(marks := self._in_turn(listed)):
                return marks
            if len(listed) != len(self._children):
                return self._children[0].marks(answer)
        if len(listed) == len(self._children):
            given_in_order = zip(self._children, listed, strict=True)
            return {k: m for child, x in given_in_order for k, m in child.marks(x).items()}
        ids = ", ".join(child.id for child in self._children)
        message = f"Cannot tell which of {ids} {quoted(answer)} is for. Give {self.form}."
        return {self._children[0].parts[0].id: unreadable(message)}

    def _pieces(self, answer: Any) -> Any:
        try:
            return parts_of(answer)
        except (rl.ExactRLError, RecursionError):
            return None  # One part may yet read it, in a notation of its own.

    def _in_turn(self, listed: list[Any]) -> dict[str, Mark]:
        """Give each piece to the next part that can read it, and the last part all the rest."""
        marks: dict[str, Mark] = {}
        waiting = list(listed)
        for child in self._children[:-1]:
            if waiting and _are_readable(found := child.marks(waiting[0])):
                marks |= found
                waiting.pop(0)
        if waiting:
            marks |= self._children[-1].marks(waiting if len(waiting) > 1 else waiting[0])
        return marks

    def judge(self, value: dict[str, Mark]) -> Mark:
        ids = [part.id for child in self._children for part in child.parts]
        mark = combined(value, len(ids))
        if missing := [id for id in ids if id not in value]:
            return replace(mark, text=f"{mark.text}\nNot answered: {', '.join(missing)}.")
        return mark


def _are_readable(marks: dict[str, Mark]) -> bool:
    return all(mark.status is not Outcome.UNREADABLE for mark in marks.values())


@dataclass(frozen=True, eq=False, repr=False)
class _Whole(Exercise):
    children: tuple[Exercise, ...] = ()

    @property
    def parts(self) -> tuple[Exercise, ...]:
        return tuple(part for child in self.children for part in child.parts)

    def marks(self, answer: Any) -> dict[str, Mark]:
        return dict(self.checker.read(answer))

    def _repr_markdown_(self) -> str:
        return "\n\n".join(child._repr_markdown_() for child in self.children)


def whole(id: str, children: Sequence[Exercise]) -> Exercise:
    """Return the exercise that has these parts."""
    return _Whole(
        id,
        children[0].title,
        "\n\n".join(f"{child.id}: {child.question}" for child in children),
        _Parts(id, children),
        tuple(hint for child in children for hint in child.hints),
        "\n\n".join(f"{child.id}: {child.solution}" for child in children),
        sum(child.points for child in children),
        tuple(children),
    )
