"""What the files of model checkers share: values, numbered states and labelled actions."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import sympy

from exactrl.errors import ModelError
from exactrl.formats.explicit.rounding import meant_number, meant_probabilities
from exactrl.formats.numerals import Numerals
from exactrl.numbers import Reader, Scalar, quoted, read_probabilities

_MOST_INDEX_DIGITS = 18


class Values:
    """Reads rewards and rows of probabilities, which were doubles if `is_rounded`."""

    def __init__(self, symbols: Mapping[str, sympy.Symbol], is_rounded: bool) -> None:
        self._numerals, self._is_rounded = Numerals(symbols), is_rounded
        self._placeholders: dict[str, Scalar] = {}
        self._rewards: dict[str, Scalar] = {}
        self._rows: dict[tuple[str, ...], list[Scalar]] = {}

    def define(self, placeholder: str, text: str) -> None:
        if placeholder in self._placeholders:
            raise ModelError(f"the placeholder {placeholder} is defined twice")
        self._placeholders[placeholder] = self.exact(text)

    def exact(self, text: str) -> Scalar:
        if text.startswith("["):
            raise ModelError(f"{quoted(text)} is an interval, and interval models are not read")
        if not text.startswith("$"):
            return self._numerals(text)
        if text not in self._placeholders:
            raise ModelError(f"the placeholder {quoted(text)} is not defined")
        return self._placeholders[text]

    def reward(self, text: str) -> Scalar:
        if text not in self._rewards:
            exact = self.exact(text)
            self._rewards[text] = meant_number(text, exact) if self._is_rounded else exact
        return self._rewards[text]

    def probabilities(self, texts: tuple[str, ...]) -> list[Scalar]:
        if texts not in self._rows:
            exact = list(map(self.exact, texts))
            row = meant_probabilities(texts, exact) if self._is_rounded else exact
            self._rows[texts] = read_probabilities(row, "", Reader())
        return self._rows[texts]


def is_index(text: str) -> bool:
    return text.isdigit() and text.isascii() and len(text) <= _MOST_INDEX_DIGITS


def read_index(text: str, noun: str, count: int | None = None) -> int:
    """Read a whole number, which is below `count` if that is given."""
    if not is_index(text):
        raise ModelError(
            f"{noun} must be a whole number of up to {_MOST_INDEX_DIGITS} digits, "
            f"not {quoted(text)}"
        )
    index = int(text)
    if count is not None and index >= count:
        raise ModelError(f"{noun} is {index}, but the states are 0 to {count - 1}")
    return index


def require_count(claimed: int, found: int, noun: str) -> None:
    if claimed != found:
        raise ModelError(f"the header claims {claimed:,} {noun}, and the file has {found:,}")


def action_names(labels: Sequence[str | None]) -> list[Hashable]:
    """Name the choices of a state by their labels, or by their places where labels do not serve.

    Examples:
        >>> action_names(["go", "wait", "wait", None]), action_names([None])
        (['go', 1, 2, 3], [None])
    """
    names = [int(label) if label and is_index(label) else label for label in labels]
    if len(names) > 1 and (None in names or len(set(names)) < len(names)):
        uses = Counter(names)
        return [x if isinstance(x, str) and uses[x] == 1 else n for n, x in enumerate(names)]
    return list(names)
