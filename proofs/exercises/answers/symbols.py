"""The symbols of a question, and reading formulas in them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice, product
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.numbers import (
    NOUGHT,
    Formula,
    Scalar,
    generator,
    quoted,
    read_extended,
    read_range,
    replaced,
)
from exactrl.numbers.text import Evaluation, spellings, syntax_tree
from proofs.exercises.answers.shapes import respelled
from proofs.exercises.answers.sizes import Modest
from proofs.exercises.marks import Unreadable, shown

COUNT = "{1, 2, ...}"
Point = dict[sympy.Symbol, Scalar]
# A pattern in the plain text of an answer, and what to read in its place.
Notation = Sequence[tuple[str, str]]

_MOST_POINTS = 256
_COUNTS = (2, 3, 10, 1, 50)
_SHORT_NAMES = {"γ": "g", "λ": "lam lambda_ lmbda l", "ε": "eps e", "α": "a", "σ": "s"}
_CONSTANTS = {"pi": sympy.pi, "π": sympy.pi, "e": sympy.E}
_INFINITY = re.compile(r"[+-]?\s*(inf|infinit[ey]|oo)", re.IGNORECASE)
_LABEL = re.compile(r"([^\W\d][\w']*)\s*(?:inf\s*)?(\([^()]*\)|\[[^\[\]]*\])?\s*(?:<?=|~)")
_FUNCTIONS = {"sqrt", "exp", "log", "ln", "abs"}


class Symbols:
    """Names with their ranges, such as `Symbols(γ="[0, 1)", n=COUNT)`.

    `aliases` gives a symbol more names, separated by spaces. `ordered` names two symbols of
    which the first never exceeds the second.
    """

    def __init__(
        self,
        *,
        aliases: Mapping[str, str] | None = None,
        notation: Notation = (),
        ordered: tuple[str, str] | None = None,
        **ranges: str,
    ) -> None:
        self._ranges, self._notation, self._ordered = ranges, notation, ordered
        self._aliases = _SHORT_NAMES | dict(aliases or {})

    @cached_property
    def _by_name(self) -> dict[str, sympy.Symbol]:
        own = {
            name: sympy.Symbol(name, integer=True, positive=True)
            if span == COUNT
            else rl.parameter(name, span)
            for name, span in self._ranges.items()
        }
        others = {
            alias: symbol
            for name, symbol in own.items()
            for spelling in spellings(name)
            for alias in (spelling, *self._aliases.get(spelling, "").split())
        }
        return others | own

    def __getitem__(self, name: str) -> sympy.Expr:
        for known in (self._by_name, _CONSTANTS):
            if name in known:
                return known[name]
        alike = {x for alias, x in self._by_name.items() if alias.lower() == name.lower()}
        if len(alike) == 1:
            return alike.pop()
        names = ", ".join(self._ranges)
        allowed = f"use {names}, with a space or * in a product" if names else "it has none"
        raise Unreadable(f"{quoted(name)} is not a symbol of this question; {allowed}")

    def value(self, name: str) -> Scalar:
        return generator(self[name])

    @property
    def slack(self) -> Scalar:
        """A number that is negative exactly where the `ordered` symbols are out of order."""
        small, large = map(self.value, self._ordered) if self._ordered else (NOUGHT, NOUGHT)
        return large - small

    def prepared(self, text: str) -> str:
        """Return the text with the question's notation replaced, and no `name =` in front."""
        text = respelled(text)
        for pattern, replacement in self._notation:
            text = re.sub(pattern, replacement, text)
        if (label := _LABEL.match(text)) and label[1] not in {*self._by_name, *_FUNCTIONS}:
            text = text[label.end() :]
        # The grammar takes a long name before a bracket for a function.
        return re.sub(
            r"[A-Za-z]\w+(?=\s*\()",
            lambda name: f"({name[0]})" if name[0] in self._by_name else name[0],
            text,
        ).strip()

    def evaluation(self) -> Evaluation:
        return Modest(self.__getitem__)

    def extended(self, answer: Any) -> Scalar | float:
        """Read a formula, or an infinity."""
        if isinstance(answer, bool):
            raise Unreadable(f"{answer} is not a number")
        if not isinstance(answer, str):
            x = read_extended(answer)
            return x if isinstance(x, float) else self.adopted(x)
        text = self.prepared(answer)
        if _INFINITY.fullmatch(text):
            return -math.inf if text.startswith("-") else math.inf
        return self.evaluation().value(syntax_tree(text))

    def reads(self, answer: Any) -> bool:
        """Return whether this is a formula or an infinity."""
        try:
            self.extended(answer)
        except rl.ExactRLError:
            return False
        return True

    def finite(self, answer: Any) -> Scalar:
        if isinstance(x := self.extended(answer), float):
            raise Unreadable("a finite number is expected in the place of ∞")
        return x

    def adopted(self, x: Scalar) -> Scalar:
        """Put the question's symbols, which have ranges, in place of the student's."""
        if not isinstance(x, Formula):
            return x
        return replaced(x, {s: read_extended(self[s.name]) for s in x.symbols})  # type: ignore[misc]

    def points(self, *numbers: Scalar | float) -> Iterator[Point]:
        """Yield values for the symbols of these numbers, the plainest first."""
        used = {s.name for x in numbers if isinstance(x, Formula) for s in x.symbols}
        names = [name for name in self._ranges if name in used]
        choices = product(*(enumerate(_samples(self._ranges[name])) for name in names))
        for choice in sorted(islice(choices, _MOST_POINTS**2), key=_rarity)[:_MOST_POINTS]:
            values = {name: x for name, (_, x) in zip(names, choice, strict=True)}
            small, large = (values.get(name) for name in self._ordered or ("", ""))
            if small is None or large is None or small <= large:
                yield {self[name]: x for name, x in values.items()}


NO_SYMBOLS = Symbols()


def _rarity(choice: Sequence[tuple[int, fmpq]]) -> int:
    return sum(place for place, _ in choice)


@cache
def _samples(text: str) -> list[fmpq]:
    if text == COUNT:
        return list(map(fmpq, _COUNTS))
    span = read_range(text)
    if span.low is not None and span.high is not None:
        shares = (fmpq(1, 2), fmpq(1, 4), fmpq(9, 10))
        inside = [span.low + (span.high - span.low) * share for share in shares]
    elif span.ends:
        steps = [fmpq(1), fmpq(2), fmpq(1, 4), fmpq(10)]
        inside = [span.ends[0] + (step if span.high is None else -step) for step in steps]
    else:
        inside = [fmpq(1), fmpq(3), fmpq(-2), fmpq(0)]
    return [*inside, *span.closed_ends]


def at(point: Point) -> str:
    """Return the opening of a sentence about this point."""
    values = ", ".join(f"{symbol} = {shown(x)}" for symbol, x in point.items())
    return f"At {values}," if values else "Here"
