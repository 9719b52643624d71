"""What every plot needs: axes, floats to draw, and text that stays text."""

from __future__ import annotations

import re
from collections.abc import Hashable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import sympy
from flint import arb, fmpq
from numpy.typing import NDArray

from exactrl.errors import ExactRLError, ModelError, NumberError
from exactrl.notebook import label
from exactrl.notebook.numerals import as_expression, decimal, helpful_decimal
from exactrl.numbers import Column, Enclosure, Scalar, ball, brief, quoted, symbols_in
from exactrl.numbers.algebra.forms import tree_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats: TypeAlias = NDArray[np.float64]

INK, FAINT = "0.15", "0.6"
_LARGEST = 1e150  # Matplotlib multiplies coordinates together.
_BITS = (128, 1024, 16384)


class MissingExtra(ExactRLError, ImportError):
    """Matplotlib is not installed."""


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """Return the given axes, or those of a new figure."""
    try:
        from matplotlib.axes import Axes
    except ModuleNotFoundError as error:
        raise MissingExtra('plots need the extra: pip install "exactrl[matplotlib]"') from error
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size or (6.4, 4), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
    if not isinstance(ax, Axes):
        raise ModelError(f"ax must be one matplotlib Axes, not {quoted(ax)}")
    return ax


def require_numbers(what: str, *values: object) -> None:
    if names := sorted({symbol.name for symbol in symbols_in(values)}):
        raise NumberError(
            f"a plot needs numbers, and {what} depends on {', '.join(names)}. "
            f"Use .subs to give {'it a value' if len(names) == 1 else 'them values'}."
        )


def to_float(x: Scalar) -> float:
    for bits in _BITS:  # Terms may cancel.
        interval = arb(x) if isinstance(x, fmpq) else ball(tree_of(x), bits)
        if interval.rel_accuracy_bits() > 48:
            break
    if not abs(value := float(interval)) < _LARGEST:
        raise NumberError(f"{brief(as_expression(x))} is too large to draw; scale it down")
    return value


def floats(column: Column) -> Floats:
    """Return the nearest floats. They are only drawn: every number in a label is exact."""
    if column.bound is None or column.bound > column.denominator * int(_LARGEST):
        return np.array([to_float(x) for x in column.values()])
    is_short = column.denominator < 2**63
    numerators = column.numerators if is_short else column.numerators.astype(object)
    return np.asarray(numerators / column.denominator, float)


def literal(words: str) -> str:
    """Keep mathtext, which starts at a dollar sign, from reading the words."""
    return words.replace("$", r"\$")


def name_text(key: Hashable, most: int = 24) -> str:
    words = label(key)
    return literal(words if len(words) <= most else f"{words[: most - 6]}…{words[-5:]}")


def exact_text(x: Any) -> str:
    words = re.sub(r"sqrt\((\d+)\)", r"√\1", brief(as_expression(x))).replace("sqrt(", "√(")
    words = re.sub(r"\bpi\b", "π", re.sub(r"\bgamma\b", "γ", re.sub(r"\boo\b", "∞", words)))
    return literal(re.sub(r"\*(?=[√γπ(])", "", words.replace("**", "^")).replace("*", "·"))


def short_text(x: Any, most: int = 12) -> str:
    """Return the exact number if it fits, and else its first digits after ≈."""
    words = exact_text(x)
    if len(words) <= most:
        return words
    digits = decimal(as_expression(x), 4)
    return f"≈{digits}" if digits else f"{words[: 2 * most]}{'…' * (len(words) > 2 * most)}"


def equation_text(x: sympy.Expr, most: int = 30) -> str:
    """Return what follows the name of a number: its exact value if that fits, and a decimal."""
    words, digits = exact_text(x), helpful_decimal(x, 5)
    if digits is None:
        return f"= {words}"
    return f"= {words} ≈ {digits}" if len(words) <= most else f"≈ {digits}"


def interval_text(bounds: Enclosure) -> str:
    """Return what follows the name of an enclosed number, with the ends rounded outwards."""

    def end(x: fmpq | float, rounding: str) -> str:
        if isinstance(x, float):
            return exact_text(x)
        return f"{Context(5, rounding).divide(int(x.p), int(x.q)):g}"

    return f"∈ [{end(bounds.low, ROUND_FLOOR)}, {end(bounds.high, ROUND_CEILING)}]"
