"""Questions whose answer is a number or a formula."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NONPOSITIVE,
    ZERO,
    Scalar,
    is_constant,
    publish,
    replaced,
    vanishes,
)
from proofs.exercises.answers.algebra import always, equal, failures, holes, is_lower_power
from proofs.exercises.answers.symbols import NO_SYMBOLS, Symbols, at
from proofs.exercises.checkers.checker import REFUSALS, Checker
from proofs.exercises.marks import Mark, correct, incorrect, shown

Value = Scalar | float


class Expression(Checker):
    """A number or a formula that must equal `key`, for all values of the symbols.

    `mistakes` maps wrong answers, however they are written, to a message for each.
    """

    def __init__(
        self, key: Any, symbols: Symbols = NO_SYMBOLS, mistakes: Mapping[Any, str] | None = None
    ) -> None:
        self._given, self.symbols = (key, mistakes or {}), symbols
        self.form = "an exact number, or inf" if symbols is NO_SYMBOLS else "one formula, or inf"

    @cached_property
    def key(self) -> Value:
        return self.symbols.extended(self._given[0])

    @cached_property
    def _mistakes(self) -> list[tuple[Value, str]]:
        return [(self.symbols.extended(x), message) for x, message in self._given[1].items()]

    def read(self, answer: Any) -> Value:
        return self.symbols.extended(answer)

    def describe(self, value: Value) -> str:
        return shown(value)

    def judge(self, value: Value) -> Mark:
        if equal(value, self.key):
            return self._where_real(value)
        messages = [message for mistake, message in self._mistakes if equal(value, mistake)]
        if isinstance(value, float) or isinstance(self.key, float):
            size = "finite" if value == math.inf or self.key != math.inf else "larger than that"
            return incorrect(" ".join(messages) or f"The right value is {size}.")
        if always(value - self.key, ZERO, self.symbols):
            return self._where_real(value)
        if messages and self.symbols is NO_SYMBOLS:
            return incorrect(" ".join(messages))
        with suppress(*REFUSALS):  # The answer is wrong even if no point can be printed.
            messages.insert(0, self.difference(value, self.key))
        return incorrect(" ".join(messages) or "It is wrong for some values of the symbols.")

    def _where_real(self, value: Value) -> Mark:
        """Algebra equates 2 log(x) with log(x²), though only one has a value below 0."""
        key = self.key
        if (
            not isinstance(value, float)
            and not isinstance(key, float)
            and not vanishes(value - key)
        ):
            for point in holes(value, self.symbols, key):
                if point not in holes(key, self.symbols, value):
                    return incorrect(f"{at(point)} yours has no real value.")
        return correct()

    def difference(self, value: Scalar, key: Scalar) -> str:
        """Say how a wrong value fails, without giving the key."""
        gap = value - key
        if is_constant(value) and is_constant(key) and abs(gap) * 200 < abs(key):
            return "That is close, but it is not exact."
        for point in failures(gap, ZERO, self.symbols, value):
            size = "large" if replaced(gap, point) > 0 else "small"
            if not point:
                return f"That is too {size}."
            return f"{at(point)} yours is {shown(replaced(value, point))}, which is too {size}."
        return "It is wrong for some values of the symbols."


class Bound(Expression):
    """The least upper bound, such as a modulus.

    `attained` describes a case in which the key is met, and ends before its value: "one looping
    state has ratio". `times` is a symbol and a factor: an answer with that symbol in it is
    the whole bound, and is divided by the factor.
    """

    def __init__(
        self,
        key: Any,
        symbols: Symbols,
        attained: str,
        mistakes: Mapping[Any, str] | None = None,
        noun: str = "modulus",
        times: tuple[str, str] | None = None,
    ) -> None:
        super().__init__(key, symbols, mistakes)
        self._attained, self._noun, self._times = attained, noun, times
        self.form = "one formula"

    def judge(self, value: Value) -> Mark:
        if self._times and not isinstance(value, float):
            mark, factor = self._times
            if self.symbols[mark] in publish(value).free_symbols:
                value = value / self.symbols.finite(factor)
        return super().judge(value)

    def difference(self, value: Scalar, key: Scalar) -> str:
        gap, yours = value - key, f"your {self._noun} is"
        for point in failures(gap, NONNEGATIVE, self.symbols, value, key):
            claimed, true = (shown(replaced(x, point)) for x in (value, key))
            return f"{at(point)} {yours} {claimed}, but {self._attained} {true}."
        opening = "It is not the sharpest."
        with suppress(rl.ExactRLError):
            if not is_lower_power(value, key) and not always(gap, NONNEGATIVE, self.symbols):
                return "It is too small for some values of the symbols."
            opening = "It is true, but not the sharpest."
        for point in failures(gap, NONPOSITIVE, self.symbols, value):
            claimed = shown(replaced(value, point))
            return f"{opening} {at(point)} {yours} {claimed}, and a smaller one will do."
        return opening


class Satisfying(Checker):
    """Any number that passes a test. `judge` takes it, as SymPy, and returns the mark."""

    form = "an exact number"

    def __init__(self, judge: Callable[[Any], Mark]) -> None:
        self._judge = judge

    def read(self, answer: Any) -> Value:
        return NO_SYMBOLS.extended(answer)

    def describe(self, value: Value) -> str:
        return shown(value)

    def judge(self, value: Value) -> Mark:
        return self._judge(publish(value))
