"""What every kind of question shares."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import exactrl as rl
from exactrl.numbers import quoted
from proofs.exercises.answers.shapes import key_of, parts_of
from proofs.exercises.marks import (
    Mark,
    Unreadable,
    combined,
    incorrect,
    modest_limits,
    undecided,
    unreadable,
)

# SymPy overflows a float on some large powers.
REFUSALS = (rl.ExactRLError, RecursionError, OverflowError)


class Checker(ABC):
    """An error of the library is "unreadable" in `read`, and "undecided" in `judge`."""

    # What the answer should look like, to follow "Give".
    form: str

    @abstractmethod
    def read(self, answer: Any) -> Any: ...

    def describe(self, value: Any) -> str:
        """Return how the answer was read, or nothing if `judge` says that itself."""
        return ""

    @abstractmethod
    def judge(self, value: Any) -> Mark: ...

    def __call__(self, answer: Any) -> Mark:
        with modest_limits():
            try:
                value = self.read(answer)
                reading = self.describe(value)
            except REFUSALS as error:
                cause = _cause(error)
                return unreadable(f"Cannot read {quoted(answer)}: {cause}. Give {self.form}.")
            try:
                mark = self.judge(value)
            except REFUSALS as error:
                mark = undecided(f"This is neither confirmed nor refuted: {_cause(error)}.")
        return replace(mark, text=f"Read as {reading}. {mark.text}".strip()) if reading else mark


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, rl.Undecided | rl.LimitExceeded):
        return str(error).partition(". ")[0].rstrip(".")  # The advice that follows is for a caller.
    return str(error).rstrip(".")


class Several(Checker):
    """Named values with equal shares of the credit, in order or by key.

    A name may be followed by others for the same value, each after a `|`. Those named in
    `optional` are marked only if they are given.
    """

    def __init__(self, fields: dict[str, Checker], optional: tuple[str, ...] = ()) -> None:
        self._fields = {names.split("|")[0]: checker for names, checker in fields.items()}
        self._names = {key_of(x): names.split("|")[0] for names in fields for x in names.split("|")}
        self._required = [name for name in self._fields if name not in optional]
        keyed = ", ".join(f"{name}: …" for name in self._required)
        self.form = f"{len(self._required)} values, in this order or by name: `{{{keyed}}}`"

    def read(self, answer: Any) -> dict[str, Any]:
        parts = parts_of(answer)
        listed = parts.listed if parts.is_collection else [answer]
        given: dict[str, Any] = {}
        for key, value in parts.keyed:
            if (name := self._names.get(key_of(key))) is None or name in given:
                raise Unreadable(f"{quoted(key)} is {'given twice' if name else 'not asked for'}")
            given[name] = value
        unnamed = [name for name in self._fields if name not in given]
        if len(listed) > len(unnamed) or not (listed or given):
            raise Unreadable(f"it has {len(listed) + len(given)} values")
        return given | dict(zip(unnamed, listed, strict=False))

    def judge(self, value: dict[str, Any]) -> Mark:
        marks = {
            name: checker(value[name]) if name in value else incorrect("It is missing.")
            for name, checker in self._fields.items()
            if name in value or name in self._required
        }
        return combined(marks, len(marks))
