"""Text, formulas and tables, written as LaTeX and as HTML at once."""

import html
import re
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from exactrl.numbers import quoted
from exactrl.numbers.outputs.displayed import Fragment
from exactrl.numbers.text import spellings

Item = TypeVar("Item")

MOST_ROWS = 20
_MOST_CHARACTERS = 60
# In text mode, and in math mode: MathJax prints a command inside \text as it is written.
_ESCAPES = {c: ("\\" + c, "\\" + c) for c in "&%$#_{}"} | {
    "\\": (r"\textbackslash{}", r"{\backslash}"),
    "~": (r"\textasciitilde{}", r"{\sim}"),
    "^": (r"\textasciicircum{}", r"{\hat{\ }}"),
    "<": (r"\textless{}", "{<}"),
    ">": (r"\textgreater{}", "{>}"),
    "|": (r"\textbar{}", "{|}"),
    "[": ("{[}", "{[}"),
    "*": ("{*}", "{*}"),
}
# pdfLaTeX knows these only by their commands.
_COMMANDS = {letter: min(spellings(letter)) for letter in "αβγδεζηθκλμνξπρστφχψω"}
_COMMANDS |= {letter.upper(): _COMMANDS[letter].title() for letter in "γδθλξπσφψω"}
_COMMANDS |= {"≤": "leq", "≥": "geq", "≠": "neq", "∞": "infty", "→": "to", "←": "gets", "ℓ": "ell"}
_ESCAPES |= {sign: (rf"\(\{command}\)", rf"{{\{command}}}") for sign, command in _COMMANDS.items()}
_SPECIAL = re.compile(f"([{re.escape(''.join(_ESCAPES))}])")
# MathJax would otherwise typeset a name such as $x$.
_LITERAL = '<span class="tex2jax_ignore mathjax_ignore">{}</span>'


def escape_latex(words: str, in_math: bool = False) -> str:
    r"""Return LaTeX that prints the words as they are.

    Examples:
        >>> print(escape_latex("a_1"), escape_latex("a_1", in_math=True))
        a\_1 \text{a}\_\text{1}
    """
    plain = r"\text{{{}}}" if in_math else "{}"
    runs = filter(None, _SPECIAL.split(words))
    return "".join(_ESCAPES[run][in_math] if run in _ESCAPES else plain.format(run) for run in runs)


def text(words: str) -> Fragment:
    """Return words that are shown as they are, whatever they hold."""
    escaped = html.escape(words)
    is_like_math = "$" in words or "\\" in words
    return Fragment(
        escape_latex(words, True), _LITERAL.format(escaped) if is_like_math else escaped
    )


def formula(latex: str) -> Fragment:
    """Return LaTeX for math mode, which must not hold a user's text unescaped."""
    return Fragment(latex, rf"\({html.escape(latex)}\)", has_formulas=True)


def label(key: Hashable) -> str:
    """Return the name of a state or an action on one short line, without quotes."""
    is_plain = isinstance(key, str) and key.isprintable() and 0 < len(key) <= _MOST_CHARACTERS
    return str(key) if is_plain else quoted(key)


def name(key: Hashable) -> Fragment:
    return text(label(key))


def joined(*parts: Fragment | str, separator: str = "") -> Fragment:
    """Return the parts side by side. A `str` is taken as `text`."""
    fragments = [text(part) if isinstance(part, str) else part for part in parts]
    between = text(separator)
    return Fragment(
        between.latex.join(f"{{{part.latex}}}" for part in fragments),
        between.html.join(part.html for part in fragments),
        any(part.has_formulas for part in fragments),
    )


def abridged(items: Sequence[Item], most: int) -> list[Item | None]:
    """Return the items, or of more than `most` the first few, None, and the last few."""
    return (
        list(items) if len(items) <= most else [*items[: most // 2], None, *items[-(most // 4) :]]
    )


def series(
    items: Sequence[Item], show: Callable[[Item], Fragment], most: int = 8, separator: str = ", "
) -> Fragment:
    """Return the items on one line, without the middle of a long one."""
    dots = Fragment(r"\ldots", "…")
    shown = (dots if item is None else show(item) for item in abridged(items, most))
    return joined(*shown, separator=separator)


def table(
    headings: Sequence[Fragment | str],
    items: Sequence[Item],
    row: Callable[[Item], Sequence[Fragment]],
    caption: Fragment | None = None,
    most: int = MOST_ROWS,
) -> Fragment:
    """Return a table with a row for each item. Only the rows that are shown are made."""
    shown = abridged(items, most)
    gap = [Fragment(r"\vdots", "⋮")] * len(headings)
    head, rows = list(map(joined, headings)), [gap if x is None else row(x) for x in shown]
    if len(items) > most:
        caption = joined(*filter(None, [caption]), f"{len(items):,} rows", separator="; ")

    def line(cells: Sequence[Fragment]) -> str:
        return " & ".join(f"{{{cell.latex}}}" for cell in cells)

    def tagged(tag: str, cells: Sequence[Fragment]) -> str:
        inner = "".join(f'<{tag} style="text-align:left">{cell.html}</{tag}>' for cell in cells)
        return f"<tr>{inner}</tr>"

    lines = r" \\[2pt] ".join(map(line, rows))
    latex = rf"\begin{{array}}{{{'l' * len(head)}}} {line(head)} \\ \hline {lines} \end{{array}}"
    body = "".join(tagged("td", cells) for cells in rows)
    grid = Fragment(
        latex,
        f"<table><thead>{tagged('th', head)}</thead><tbody>{body}</tbody></table>",
        any(cell.has_formulas for cells in [head, *rows] for cell in cells),
    )
    return stacked(caption, grid) if caption else grid


def stacked(*parts: Fragment) -> Fragment:
    """Return the parts one above another."""
    lines = r" \\[4pt] ".join(f"{{{part.latex}}}" for part in parts)
    return Fragment(
        rf"\begin{{array}}{{l}} {lines} \end{{array}}",
        "".join(f"<div>{part.html}</div>" for part in parts),
        any(part.has_formulas for part in parts),
    )
