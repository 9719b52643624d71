"""Questions whose answer is a distribution, or an example that is then run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from flint import fmpq

import exactrl as rl
from exactrl.numbers import quoted, symbols_in
from proofs.exercises.answers.laws import masses_of, read_law, shown_law
from proofs.exercises.answers.models import Example, read_example
from proofs.exercises.answers.shapes import parts_of
from proofs.exercises.answers.symbols import NO_SYMBOLS, Point, Symbols
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.marks import Mark, Outcome, Unreadable, correct, incorrect, shown

LAW_FORMS = "`1/3 δ(a) + 2/3 δ(b)`, `{a: 1/3, b: 2/3}`, `U{a, b}`, `U[a, b]` or `Pareto(a)`"
DISCOUNT = Symbols(γ="[0, 1)")

_DISCOUNTS = (fmpq(1, 2), fmpq(9, 10), fmpq(999, 1000))


class Distribution(Checker):
    """A law that must equal `key`. `mistakes` maps wrong laws to a message for each."""

    form = f"a distribution, such as {LAW_FORMS}"

    def __init__(self, key: Any, mistakes: Mapping[Any, str] | None = None) -> None:
        self._given = key, mistakes or {}

    @cached_property
    def _laws(self) -> tuple[Any, list[tuple[Any, str]]]:
        key, mistakes = self._given
        return read_law(key, NO_SYMBOLS), [
            (read_law(x, NO_SYMBOLS), m) for x, m in mistakes.items()
        ]

    def read(self, answer: Any) -> Any:
        return read_law(answer, NO_SYMBOLS)

    def describe(self, value: Any) -> str:
        return shown_law(value)

    def judge(self, value: Any) -> Mark:
        key, mistakes = self._laws
        if value == key:
            return correct()
        for mistake, message in mistakes:
            if value == mistake:
                return incorrect(message)
        if isinstance(value, rl.Distribution) and isinstance(key, rl.Distribution):
            for z, p in masses_of(value):
                true = [q for y, q in masses_of(key) if y == z]
                if not true:
                    return incorrect(f"The value {shown(z)} cannot occur.")
                if p > true[0]:
                    return incorrect(f"The mass at {shown(z)} is too large.")
        return incorrect("The right distribution has another support or other probabilities.")


class Pair(Checker):
    """Two laws, which `judge` takes. One law alone is paired with δ(0)."""

    form = f"two distributions with a comma between them, each written like {LAW_FORMS}"

    def __init__(self, judge: Callable[[Any, Any], Mark], symbols: Symbols = NO_SYMBOLS) -> None:
        self._judge, self.symbols = judge, symbols

    def read(self, answer: Any) -> tuple[Any, Any]:
        parts = parts_of(answer)
        # A table's entries are probabilities, and a pair's are laws under any two names.
        is_table = bool(parts.keyed) and all(self.symbols.reads(x) for _, x in parts.keyed)
        if not parts.is_collection or is_table:
            return rl.dirac(0), read_law(answer, self.symbols)
        given = [*parts.listed, *(law for _, law in parts.keyed)]
        if len(given) != 2 or (parts.head == "{" and parts.listed):
            raise Unreadable(f"{quoted(answer)} is not a pair")
        return read_law(given[0], self.symbols), read_law(given[1], self.symbols)

    def describe(self, value: tuple[Any, Any]) -> str:
        return " and ".join(map(shown_law, value))

    def judge(self, value: tuple[Any, Any]) -> Mark:
        return self._judge(*value)


class Counterexample(Checker):
    """An MDP with γ < 1 and `estimates` estimates, which `judge` takes as an `Example`.

    `p` is the default of an exponent that the student may choose. The last estimate may be left
    out, and is then 0. A discount that is left as a symbol is given a few values in turn.
    """

    def __init__(
        self,
        judge: Callable[[Example], Mark],
        estimates: int = 2,
        of_laws: bool = True,
        p: Any = None,
        symbols: Symbols = DISCOUNT,
    ) -> None:
        self._judge, self._symbols, self._shape = judge, symbols, (estimates, of_laws, p)
        samples = ("{x: δ(1), y: U{0, 2}}", "δ(3)") if of_laws else ("{x: 1, y: 2}", "3")
        model = "MDP({x: [(1/2, y, 0), (1/2, None, 1)], y: [(1, None, 2)]}, gamma=1/2)"
        example = ", ".join([model, *samples[:estimates], *([] if p is None else [f"p = {p}"])])
        what = ("an MDP", "an MDP and an estimate", "an MDP and two estimates")[estimates]
        self.form = (
            f"{what}, as in `{example}`. An outcome is (probability, next state, reward), and "
            "None ends the episode"
        )

    def read(self, answer: Any) -> Example:
        return read_example(answer, self._symbols, *self._shape)

    def describe(self, value: Example) -> str:
        return str(value)

    def judge(self, value: Example) -> Mark:
        gamma = self._symbols["γ"]
        if gamma not in symbols_in([value.mdp, value.estimates]):
            return self._run(value)
        marks = []
        for discount in _DISCOUNTS:
            point: Point = {gamma: discount}
            mark = self._run(value.at(point))
            marks.append(replace(mark, text=f"Take γ = {shown(discount)}. {mark.text}"))
            if mark.status is Outcome.CORRECT:
                return marks[-1]
        return marks[0]

    def _run(self, example: Example) -> Mark:
        if example.mdp.discount == 1:
            return incorrect("The discount must be below 1, as it is throughout the chapter.")
        return self._judge(example)
