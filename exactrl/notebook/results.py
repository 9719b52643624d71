"""Models and results, as tables."""

from collections.abc import Hashable, Mapping
from typing import Any

import sympy
from flint import fmpq

from exactrl.control import Optimal
from exactrl.control.programs.duality import Primal
from exactrl.control.programs.program import Constraint, LinearProgram, Terms
from exactrl.distributions.draws import law_drawn
from exactrl.mdp import MDP
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.mdp.rules import Rule, Schedule, varies
from exactrl.notebook.laws import signed_sum, times
from exactrl.notebook.markup import (
    MOST_ROWS,
    abridged,
    formula,
    joined,
    name,
    series,
    stacked,
    table,
    text,
)
from exactrl.notebook.numerals import number, with_decimal
from exactrl.numbers import (
    Cases,
    Enclosure,
    Formula,
    HoldsNumbers,
    Table,
    quoted,
    stored_entry,
    vanishes,
)
from exactrl.numbers.outputs.displayed import Fragment, typeset

_MOST_OUTCOMES, _MOST_CASES, _MOST_TERMS = 30, 8, 6
_BLANK, _ENDED = text(""), Fragment(r"\textit{ended}", "<i>ended</i>")


def shown(value: Any) -> Fragment:
    """Return the layout of any value: a number, an object of the library, or a collection."""
    if isinstance(value, fmpq | Formula | float | sympy.Basic):
        return with_decimal(value)
    if (fragment := typeset(value)) is not None:
        return fragment
    if isinstance(value, Mapping):
        return joined("{", series(list(value.items()), _entry), "}")
    if isinstance(value, list | tuple):
        return joined("(", series(range(len(value)), lambda i: shown(value[i])), ")")
    if isinstance(value, Exception):
        return text(f"{type(value).__name__}: {value}")
    return text(repr(value) if isinstance(value, HoldsNumbers) else quoted(value))


def _entry(item: tuple[Hashable, Any]) -> Fragment:
    return joined(name(item[0]), ": ", shown(item[1]))


@typeset.register
def _enclosure(bounds: Enclosure) -> Fragment:
    return joined("[", with_decimal(bounds.low), ", ", with_decimal(bounds.high), "]")


@typeset.register
def _table(results: Table) -> Fragment:
    keys = list(results)
    return table(
        ["", "value"],
        range(len(keys)),
        lambda i: [name(keys[i]), shown(stored_entry(results, keys[i]))],
    )


def _actions(actions: tuple[Hashable, ...]) -> Fragment:
    return _BLANK if actions == (None,) else series(range(len(actions)), lambda i: name(actions[i]))


def _first_step(rule: Rule) -> Fragment | None:
    if isinstance(rule, Schedule) and varies(rule):
        return text(f"the first of {len(rule.steps):,} steps")
    return None


@typeset.register
def _optimal(best: Optimal) -> Fragment:
    return table(
        ["state", Fragment("V^*", "V*"), "optimal actions"],
        list(best.value),
        lambda x: [name(x), with_decimal(best.value.stored(x)), _actions(best.actions[x])],
        _first_step(best.actions),
    )


@typeset.register
def _mdp(mdp: MDP) -> Fragment:
    rows = [
        (state, choice.action, outcome)
        for state, choices in zip(mdp.states, mdp.choices, strict=True)
        for choice in choices
        for outcome in choice.outcomes
    ]
    has_actions = any(action is not None for _, action, _ in rows)

    def row(entry: tuple[Hashable, Hashable, Outcome]) -> list[Fragment]:
        state, action, (p, y, r) = entry
        after = _ENDED if y == ENDED else name(mdp.states[y])
        reward = shown(law) if (law := law_drawn(r)) else number(r)
        return [name(state), *[_actions((action,))] * has_actions, number(p), after, reward]

    starts = [(x, p) for x, p in zip(mdp.states, mdp.start_weights, strict=True) if not vanishes(p)]
    caption = joined(
        f"MDP of {len(mdp.states):,} state{'s' * (len(mdp.states) > 1)}, discount ",
        number(mdp.discount),
        ", start ",
        name(starts[0][0]) if len(starts) == 1 else shown(dict(starts)),
    )
    headings = ["state", *["action"] * has_actions, "probability", "next state", "reward"]
    return table(headings, rows, row, caption, _MOST_OUTCOMES)


@typeset.register
def _cases(cases: Cases) -> Fragment:
    def row(piece: tuple[Any, Any]) -> list[Fragment]:
        result, condition = piece
        return [text("otherwise") if condition is sympy.true else number(condition), shown(result)]

    return table(["first case that holds", "result"], cases.pieces, row, most=_MOST_CASES)


@typeset.register
def _program(program: LinearProgram) -> Fragment:
    is_primal = isinstance(program, Primal)
    keys = [(x,) for x in program.mdp.states] if is_primal else program.mdp.pairs

    def variable(place: int) -> str:
        names = ", ".join(name(key).latex for key in keys[place] if key is not None)
        return f"V({names})" if is_primal else rf"\rho({names})"

    def total(terms: Terms) -> str:
        places = abridged([k for k, c in terms.items() if not vanishes(c)], _MOST_TERMS)
        return (
            signed_sum([None if k is None else times(terms[k], variable(k)) for k in places]) or "0"
        )

    def line(constraint: Constraint | None) -> Fragment:
        if constraint is None:
            return formula(rf"\qquad \vdots \quad \text{{({len(constraints):,} constraints)}}")
        relation = "=" if constraint.is_equation else r"\geq"
        return formula(
            rf"\qquad {total(constraint.terms)} {relation} {number(constraint.bound).latex}"
        )

    constraints = program._constraints()
    objective = joined(f"{program.sense} ", formula(total(program._costs())))
    return stacked(objective, text("subject to"), *map(line, abridged(constraints, MOST_ROWS)))
