"""Running code once for each outcome of the comparisons that it makes on symbols."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from exactrl.errors import LimitExceeded
from exactrl.numbers.signs.comparisons import ANY_SIGN, Comparison, settled, sum_signs
from exactrl.numbers.signs.deciding import possible_signs
from exactrl.numbers.signs.observers import Observer, observed

Value = TypeVar("Value")


@dataclass(frozen=True)
class Case(Generic[Value]):
    """One run: the conditions that it assumed, its result, and what could not be followed."""

    conditions: tuple[Comparison, ...]
    result: Value
    escapes: tuple[str, ...]


class _Run(Observer):
    """Gives the scripted answers, and then answers True."""

    def __init__(self, script: list[bool], most_comparisons: int) -> None:
        super().__init__()
        self.answers = list(script)
        self.conditions: list[Comparison] = []
        self._most_comparisons = most_comparisons

    def decide(self, comparison: Comparison) -> bool:
        left = possible_signs(comparison.difference)
        symbols = comparison.difference.symbols
        for earlier in (c for c in self.conditions if not symbols.isdisjoint(c.difference.symbols)):
            for side in (1, -1):
                offset = possible_signs(comparison.difference - side * earlier.difference)
                left &= sum_signs(frozenset(side * sign for sign in earlier.signs), offset)
        if (known := settled(left, comparison.signs)) is not None:
            return known
        if len(self.conditions) == self._most_comparisons:
            self.escapes.append(f"more than {self._most_comparisons} comparisons")
            raise LimitExceeded(f"one case needs {self.escapes[-1]}")
        if len(self.answers) == len(self.conditions):
            self.answers.append(True)
        answer = self.answers[len(self.conditions)]
        signs = comparison.signs if answer else ANY_SIGN - comparison.signs
        self.conditions.append(Comparison(comparison.difference, signs))
        return answer


def cases(function: Callable[[], Value], most: int = 256) -> Iterator[Case[Value]]:
    """Run `function` down every path. Every point meets the conditions of exactly one case.

    A case may be empty: each comparison is checked against the earlier ones only one at a time.

    Examples:
        >>> from exactrl import number
        >>> for case in cases(lambda: max(number("a"), 1)):
        ...     print(*case.conditions, "gives", case.result)
        a - 1 < 0 gives 1
        a - 1 >= 0 gives a
    """
    script: list[bool] = []
    for _ in range(most):
        run = _Run(script, most)
        with observed(run):
            result = function()
        yield Case(tuple(run.conditions), result, tuple(run.escapes))
        script = run.answers
        while script and not script[-1]:
            script.pop()
        if not script:
            return
        script[-1] = False
    raise LimitExceeded(f"the comparisons lead to more than {most} cases")
