"""Questions whose answer is a choice among statements."""

import re
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from exactrl.numbers import quoted
from proofs.exercises.answers.shapes import key_of, respelled
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.marks import Mark, Unreadable, correct, incorrect

_ALL = re.compile(r"all(?: of them)?(?:,? (?:but|except(?: for)?) (.+))?", re.IGNORECASE)
_OPENING = re.compile(r"^(?:answer|option|choice)s?\b:? ?", re.IGNORECASE)


def _spelled_out(span: re.Match[str]) -> str:
    """Return "bcd" for "b-d"."""
    return "".join(c for c in ascii_lowercase if span[1] <= c <= span[2]) or span[0]


@dataclass(frozen=True)
class Option:
    """A statement, whether it is right, and the message for one who thinks otherwise.

    `names` are words that choose it, as its letter does, with `|` between them. An option with
    no text is not listed: it is a known wrong answer in words.
    """

    text: str
    is_right: bool
    message: str = ""
    names: str = ""


class Choice(Checker):
    """Any of the right options, or with `every`, all of them."""

    def __init__(self, *options: Option, every: bool = False) -> None:
        self._every = every
        self._listed = dict(zip(ascii_lowercase, (x for x in options if x.text), strict=False))
        self._by_name = {key_of(x): o for o in options for x in o.names.split("|") if x}
        self._by_name |= {key_of(respelled(o.text)): o for o in options if o.text} | self._listed
        self.form = "all the letters that apply, as in `a, c`" if every else "one letter"

    @property
    def menu(self) -> str:
        return "\n".join(f"- ({letter}) {option.text}" for letter, option in self._listed.items())

    def read(self, answer: Any) -> list[Option]:
        items = answer if isinstance(answer, list | tuple | set | frozenset) else [answer]
        if not items or not all(isinstance(item, str) for item in items):
            raise Unreadable("it names no option")
        return list(dict.fromkeys(option for item in items for option in self._chosen(item)))

    def _chosen(self, text: str) -> list[Option]:
        text = _OPENING.sub("", " ".join(respelled(text).split()))
        if key_of(text) in self._by_name:
            return [self._by_name[key_of(text)]]
        if found := _ALL.fullmatch(text):
            left_out = self._words(found[1]) if found[1] else []
            return [option for option in self._listed.values() if option not in left_out]
        return self._words(text)

    def _words(self, text: str) -> list[Option]:
        if self._every and re.search(r"\bor\b", text):
            raise Unreadable("“or” leaves open which of them are meant")
        letters = re.sub(r"\b([a-z]) ?- ?([a-z])\b", _spelled_out, text.lower())
        letters = re.sub(r"\bor\b|[\s()\[\]{}.,/&'\"]", "", letters)
        if letters and set(letters) <= self._listed.keys() and len(set(letters)) == len(letters):
            return [self._listed[letter] for letter in letters]
        words = re.split(r",|\bor\b", text.strip("[]{}"))
        keys = [key_of(word).strip("'\"") for word in words if word.strip()]
        for key in keys or [""]:
            if key not in self._by_name:
                raise Unreadable(f"{quoted(key)} is not an option")
        return [self._by_name[key] for key in keys]

    def describe(self, value: list[Option]) -> str:
        letters = {option: f"({letter})" for letter, option in self._listed.items()}
        names = sorted(letters.get(x) or f"“{x.names.split('|')[0]}”" for x in value)
        return ", ".join(names) or "no option"

    def judge(self, value: list[Option]) -> Mark:
        if faults := [option.message for option in value if not option.is_right]:
            return incorrect(" ".join(faults))
        missed = [x for x in self._listed.values() if x.is_right and x not in value]
        if missed and (self._every or not value):
            return incorrect(f"That is true, but more holds. {missed[0].message}".strip())
        return correct()
