"""Verdicts and moduli as people read them: as text, as LaTeX, and in notebooks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exactrl.notebook import (
    Fragment,
    escape_latex,
    formula,
    joined,
    number,
    shown,
    stacked,
    table,
    text,
    typeset,
)
from proofs.claims.verdicts import Status, Step, Verdict, assignments
from proofs.kernel.axioms import Axiom
from proofs.provers.moduli import Modulus
from proofs.provers.tables import ModulusTable, summary

_STATEMENTS = {axiom.label: axiom.value for axiom in Axiom}
_DEEPEST_INDENT, _LONGEST_FORMULA = 12, 120
_SYMBOLS = {"gamma": r"\gamma", "oo": r"\infty", "<=": r"\leq", ">=": r"\geq", "*": r"\cdot"}
_NOTATION = re.compile(
    r"(?:\*\*|\^)(?:\((?P<bracketed>[^()]+)\)|(?P<bare>[a-zA-Z\d]+))|\b(?:gamma|oo)\b|[<>]="
    r"|(?<=[\w)])\*(?=[\w(])|(?<= )\*(?= )"  # A product, and not the star of V*.
)


def _lines(verdict: Verdict) -> Sequence[Step]:
    """Return the proof. Where there is none, return what was found in its place."""
    if verdict.steps:
        return verdict.steps
    lines = [Step(line, "") for line in verdict.reason.splitlines()]
    if verdict.status == Status.REFUTED:
        given = [Step(f"Take {line}.", "witness") for line in assignments(verdict.witness or {})]
        return [*given, *(line._replace(rule="exact run") for line in lines)]
    return lines


def _axioms(verdict: Verdict) -> list[str]:
    return [f"{x}: {_STATEMENTS[x]}" if x in _STATEMENTS else x for x in verdict.axioms]


def _scope(verdict: Verdict) -> str:
    if verdict.status == Status.REFUTED and verdict.steps:
        return f"Refuted at {verdict.scope}."
    verb = "after a search of" if verdict.status in (Status.REFUTED, Status.UNKNOWN) else "for"
    return f"{verdict.status.capitalize()} {verb} {verdict.scope}."


def as_text(title: str, verdict: Verdict) -> str:
    steps = _lines(verdict)
    width = len(str(len(steps)))
    lines = [title, _scope(verdict), ""]
    for count, (statement, rule, depth, _) in enumerate(steps, 1):
        lines.append(f"{count:>{width}}. {'  ' * depth}{statement}{rule and f'  [{rule}]'}")
    if verdict.axioms:
        lines += ["", "It rests on:", *(f"  {axiom}" for axiom in _axioms(verdict))]
    return "\n".join(lines)


def _around_formula(step: Step) -> tuple[str, Fragment | None, str]:
    """Split a statement where it spells out its formula. A long one stays text, which can wrap."""
    before, found, after = step.statement.rpartition(repr(step.formula))
    if step.formula is None or not 0 < len(found) <= _LONGEST_FORMULA:
        return step.statement, None, ""
    return before, number(sympy.sympify(step.formula, strict=True)), after


def _set(words: str, in_math: bool = False) -> str:
    """Return LaTeX for a sentence, with its powers, relations and Greek letters typeset."""
    parts, end = [], 0
    for found in _NOTATION.finditer(words):
        exponent = found["bracketed"] or found["bare"]
        if exponent:
            is_plain = re.fullmatch(r"[a-zA-Z\d/+ -]+", exponent) and "gamma" not in exponent
            symbol = f"{{}}^{{{exponent if is_plain else _set(exponent, True)}}}"
        else:
            symbol = _SYMBOLS[found[0]]
        before = escape_latex(words[end : found.start()], in_math)
        parts += [before, f"{{{symbol}}}" if in_math else rf"\({symbol}\)"]
        end = found.end()
    return "".join(parts) + escape_latex(words[end:], in_math)


def as_latex(title: str, verdict: Verdict) -> str:
    """Return a paragraph and its lists, which need amsmath."""
    lines = [rf"\paragraph{{{_set(title)}}}", _set(_scope(verdict))]
    items = []
    for step in _lines(verdict):
        before, middle, after = _around_formula(step)
        indent = r"\quad " * min(step.depth, _DEEPEST_INDENT)
        words = _set(before) + (rf"\({middle.latex}\)" if middle else "") + _set(after)
        items.append(indent + words + (step.rule and rf" \hfill\textit{{{_set(step.rule)}}}"))
    for kind, entries in (("enumerate", items), ("itemize", map(_set, _axioms(verdict)))):
        if body := [rf"  \item{{}} {entry}" for entry in entries]:
            lines += ["It rests on:"] * (kind == "itemize")
            lines += [rf"\begin{{{kind}}}", *body, rf"\end{{{kind}}}"]
    return "\n".join(lines)


def _row(step: Step) -> list[Fragment]:
    depth = min(step.depth, _DEEPEST_INDENT)
    indent = Fragment(r"\quad " * depth, "&emsp;" * depth)
    return [joined(indent, step.statement), text(step.rule)]


def _details(witness: Mapping[str, Any] | None, axioms: Sequence[str]) -> list[Fragment]:
    parts = [joined(f"{key} = ", shown(value)) for key, value in (witness or {}).items()]
    return parts + [text(f"axioms: {', '.join(axioms)}")] * bool(axioms)


@typeset.register
def _verdict(verdict: Verdict) -> Fragment:
    parts = [text(f"{verdict.status}: {verdict.scope}"), *map(text, verdict.reason.splitlines())]
    parts += [table(["step", "rule"], verdict.steps, _row)] if verdict.steps else []
    return stacked(*parts, *_details(verdict.witness, verdict.axioms))


@typeset.register
def _modulus(found: Modulus) -> Fragment:
    at_most = formula(r"{} \leq {}")
    if found.upper is None:
        bounds = joined(number(found.lower), at_most, "modulus")
        return stacked(
            bounds, text(f"no upper bound, as {found.reason}"), *_details(found.witness, ())
        )
    left = ["modulus = "] if found.tight else [number(found.lower), at_most, "modulus", at_most]
    notes = map(text, filter(None, [found.scope_of_both, found.reason]))
    return stacked(joined(*left, number(found.upper)), *notes, *_details(None, found.axioms))


@typeset.register
def _table(moduli: ModulusTable) -> Fragment:
    def row(metric: Any) -> list[Fragment]:
        cells = (moduli[operator, metric] for operator in moduli.operators)
        return [
            text(repr(metric)),
            *(number(x.upper) if x.tight else text(summary(x)) for x in cells),
        ]

    return table(["", *map(repr, moduli.operators)], moduli.metrics, row)
