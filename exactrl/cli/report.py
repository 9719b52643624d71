"""The results of `exactrl solve`, for people, for programs and for papers."""

import json
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sympy
from rich.cells import cell_len

from exactrl.cli.results import Row
from exactrl.formats.names import name_text
from exactrl.formats.numerals import in_full
from exactrl.notebook import escape_latex
from exactrl.notebook.numerals import FullLatex, decimal, decimal_latex, helpful_decimal
from exactrl.numbers import Enclosure, brief
from exactrl.numbers.algebra.ranges import gamma

_JSON_DIGITS = 17


def _with_decimal(x: sympy.Expr, exact: str) -> str:
    digits = helpful_decimal(x)
    return exact if digits is None else f"{exact} ~ {digits}"


def _names(column: str, entry: Any) -> list[Hashable] | None:
    """Return the states or actions in a cell. The one action of a state with no choice has none."""
    if column == "actions":
        return [] if entry == (None,) else list(entry)
    return [entry] if column == "state" else None


def _condition(where: Any, text: Callable[[Any], str], member: str, otherwise: str) -> str:
    """Describe an interval of gamma, or a condition that counts if no earlier one holds."""
    if not isinstance(where, sympy.Interval):
        return otherwise if where is sympy.true else text(where)
    if where.start == where.end:
        return f"{text(gamma)} = {text(where.start)}"
    opening, closing = "(" if where.left_open else "[", ")" if where.right_open else "]"
    return f"{text(gamma)} {member} {opening}{text(where.start)}, {text(where.end)}{closing}"


def as_table(rows: Sequence[Row], is_brief: bool) -> str:
    """Lines are never wrapped, so that a number can be copied whole."""

    def number(x: sympy.Expr) -> str:
        return _with_decimal(x, brief(x) if is_brief else in_full(x))

    def cell(column: str, entry: Any) -> str:
        if (names := _names(column, entry)) is not None:
            return ", ".join(map(name_text, names))
        if isinstance(entry, Enclosure):
            return f"[{number(entry.lower)}, {number(entry.upper)}]"
        return number(entry)

    columns = [column for column in rows[0] if column != "where"]
    cells = [[cell(column, row[column]) for column in columns] for row in rows]
    widths = [max(map(cell_len, texts)) for texts in zip(columns, *cells, strict=True)]

    def line(texts: Sequence[str]) -> str:
        padded = (x + " " * (width - cell_len(x)) for x, width in zip(texts, widths, strict=True))
        return "  ".join(padded).rstrip()

    lines: list[str] = []
    where = None
    for row, texts in zip(rows, cells, strict=True):
        if not lines or row.get("where") is not where:
            if (where := row.get("where")) is not None:
                lines += ["", _condition(where, number, "in", "otherwise") + ":"]
            lines.append(line(columns))
        lines.append(line(texts))
    return "\n".join(lines).lstrip("\n")


def as_json(settings: dict[str, Any], rows: Sequence[Row]) -> str:
    def number(x: sympy.Expr) -> dict[str, Any]:
        digits = "0" if x == 0 else decimal(x, _JSON_DIGITS)
        is_double = digits is not None and abs(float(digits)) < float("inf")
        return {"exact": in_full(x), "decimal": float(digits or 0) if is_double else None}

    def cell(column: str, entry: Any) -> Any:
        if (names := _names(column, entry)) is not None:
            plain = [x if type(x) is int else name_text(x) for x in names]
            return plain[0] if column == "state" else plain
        if isinstance(entry, Enclosure):
            return {"lower": number(entry.lower), "upper": number(entry.upper)}
        return _condition(entry, in_full, "in", "otherwise") if column == "where" else number(entry)

    states = [{column: cell(column, entry) for column, entry in row.items()} for row in rows]
    return json.dumps({**settings, "states": states}, indent=2)


def as_latex(rows: Sequence[Row]) -> str:
    def number(x: sympy.Expr) -> str:
        exact, digits = str(FullLatex().doprint(x)), helpful_decimal(x)
        return exact if digits is None else rf"{exact} \approx {decimal_latex(digits)}"

    def cell(column: str, entry: Any) -> str:
        if (names := _names(column, entry)) is not None:
            return escape_latex(", ".join(map(name_text, names)))
        if isinstance(entry, Enclosure):
            return f"$[{number(entry.lower)}, {number(entry.upper)}]$"
        if column == "where":
            return "$" + _condition(entry, number, r"\in", r"\mathrm{otherwise}") + "$"
        return f"${number(entry)}$"

    heading = " & ".join(rows[0])
    body = [" & ".join(cell(*entry) for entry in row.items()) + r" \\[2pt]" for row in rows]
    opening = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    return "\n".join([opening, heading + r" \\ \hline", *body, r"\end{tabular}"])
