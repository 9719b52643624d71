"""Putting the results of all cases together as one."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, NoReturn, ParamSpec, TypeVar

import sympy
from flint import fmpq

from exactrl.errors import LimitExceeded, ModelError, NumberError, Undecided
from exactrl.numbers.algebra.formula import Formula, Scalar, generator
from exactrl.numbers.algebra.rings import BRANCHING
from exactrl.numbers.algebra.roles import roles_of, with_roles
from exactrl.numbers.casework.covers import covering_pieces
from exactrl.numbers.casework.intervals import interval_pieces
from exactrl.numbers.casework.pieces import Value, identity, written
from exactrl.numbers.casework.regions import Region
from exactrl.numbers.casework.splitting import Failure, split
from exactrl.numbers.inputs.expressions import extended_replaced
from exactrl.numbers.inputs.holders import HoldsNumbers, Wrapper, formulas_in
from exactrl.numbers.inputs.reading import read_extended
from exactrl.numbers.outputs.display import brief, listed
from exactrl.numbers.outputs.exact import publish
from exactrl.numbers.outputs.table import Table, mapped, stored_entry
from exactrl.numbers.signs.observers import OpenComparison, current_observer, left_open

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
# Takes a number for each case, and gives the one number that is each of them in its case.
Join = Callable[[Sequence[Value]], Any]


def by_cases(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Let a function answer where its comparisons depend on symbols.

    It is then run once in each feasible case. Numbers come back as a `Piecewise`, a `Table` or a
    tuple entry by entry, an object with `from_cases` by that, and anything else as `Cases`.
    Under an observer, the function is left to that.

    Examples:
        >>> from exactrl.numbers import ONE, read_number
        >>> by_cases(lambda a: publish(max(read_number(a) ** 2, ONE)))("a")
        Piecewise((a**2, a <= -1), (1, a <= 1), (a**2, True))
    """

    @wraps(function)
    def answering(*arguments: Any, **named: Any) -> Any:
        before = left_open()
        try:
            result = function(*arguments, **named)
        except OpenComparison:
            if current_observer():
                raise
        except (ModelError, NumberError, Undecided):
            is_final = left_open() == before or current_observer()
            if is_final and not _holds_cases((arguments, named)):
                raise
        else:
            if left_open() == before or current_observer():
                is_formula = isinstance(result, sympy.Expr) and not result.is_Rational
                return _unfolded(result, (arguments, named)) if is_formula else result
        return _across(lambda *given: function(*given[0], **given[1]), arguments, named)

    return answering


def _across(action: Callable[..., Any], *arguments: Any) -> Any:
    """Return the action's result, where each `Cases` in its arguments is one of its results."""

    def run() -> Any:
        return action(*_chosen(arguments))

    if current_observer():
        return run()
    return worked_out(run, arguments)


def _unfolded(result: sympy.Expr, arguments: object) -> Any:
    """Turn an `Abs` or a `Max` into cases, where those can be found."""
    if result.free_symbols and result.has(*BRANCHING) and not isinstance(result, sympy.Piecewise):
        with suppress(Undecided, LimitExceeded):
            return worked_out(lambda: read_extended(result), arguments)
    return result


def worked_out(function: Callable[[], Any], arguments: object = None) -> Any:
    """Return the function's result over all the values of the symbols that the arguments allow."""
    cases = split(lambda: _settled(function()), roles_of(*formulas_in(arguments)))
    if all(isinstance(result, Failure) for _, result in cases):
        raise cases[0][1].error
    regions, results = zip(*cases, strict=True)
    return _published(_assembled(regions, results))


def _settled(result: Any) -> Any:
    """Return a case's result in the library's own numbers, with no branch left in them."""
    if type(result) in (list, tuple):
        return type(result)(map(_settled, result))
    if isinstance(result, Wrapper | sympy.Expr):
        result = read_extended(result)
    result = result.chosen() if type(result) is Cases else result
    if any(isinstance(x, Formula) and x.ring.has_branches for x in formulas_in(result)):
        return mapped(result, lambda x: extended_replaced(x, {}))  # type: ignore[arg-type,return-value]
    return result


def _published(result: Any) -> Any:
    if type(result) in (list, tuple):
        return type(result)(map(_published, result))
    return publish(result) if isinstance(result, fmpq | Formula | float) else result


def _assembled(regions: Sequence[Region], results: Sequence[Any]) -> Any:
    answers = [x for x in results if not isinstance(x, Failure)]
    first, is_total = answers[0], len(answers) == len(results)

    def entry(part: Callable[[Any], Any]) -> Any:
        return _assembled(regions, [x if isinstance(x, Failure) else part(x) for x in results])

    if all(isinstance(x, fmpq | Formula | float) for x in answers):
        return _joined(regions, [None if isinstance(x, Failure) else x for x in results])
    if all(type(x) is type(first) for x in answers):
        if type(first) is Table and all(x.keys() == first.keys() for x in answers):
            entries = [entry(lambda x, key=key: x.stored(key)) for key in first]  # type: ignore[misc]
            return Table({key: place for place, key in enumerate(first)}, entries)
        if type(first) is tuple and _are_rows_of_numbers(answers):
            return tuple(entry(operator.itemgetter(place)) for place in range(len(first)))
        if is_total and len(answers) > 1 and hasattr(first, "from_cases"):
            return first.from_cases(answers, lambda values: _joined(regions, values))
    distinct: list[Any] = []
    for x in results:
        if x not in distinct:
            distinct.append(x)
    if len(distinct) == 1:
        return first
    return Cases(_joined(regions, [fmpq(distinct.index(x)) for x in results]), distinct)


def _are_rows_of_numbers(rows: list[Any]) -> bool:
    is_even = len(set(map(len, rows))) == 1
    return is_even and all(isinstance(x, fmpq | Formula | float) for row in rows for x in row)


def _joined(regions: Sequence[Region], values: Sequence[Value]) -> Any:
    pieces: list[tuple[Value, Any]] = [(values[0], True)]
    if len(set(map(identity, values))) > 1:
        symbols = {s for region in regions for c in region.conditions for s in c.difference.symbols}
        cases = list(zip(regions, values, strict=True))
        pieces = (
            interval_pieces(min(symbols), cases) if len(symbols) == 1 else covering_pieces(cases)
        )
    if len(pieces) == 1:
        return pieces[0][0]
    pairs = [(written(value), condition) for value, condition in pieces[:-1]]
    whole = sympy.Piecewise(*pairs, (written(pieces[-1][0]), True), evaluate=False)
    return with_roles(generator(whole), regions[0].roles)


def _holds_cases(value: Any) -> bool:
    if type(value) in (dict, Table):
        value = [stored_entry(value, key) for key in value]
    return type(value) is Cases or (type(value) in (list, tuple) and any(map(_holds_cases, value)))


def _chosen(value: Any) -> Any:
    if not _holds_cases(value):
        return value
    if type(value) is Cases:
        return value.chosen()
    if type(value) in (list, tuple):
        return type(value)(map(_chosen, value))
    return {key: _chosen(value[key]) for key in value}


def _both_ways(combine: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (lambda a, b: _across(combine, a, b)), (lambda a, b: _across(combine, b, a))


class Cases(HoldsNumbers):
    """A result that is not a number, and differs from case to case.

    Its attributes, items, calls and arithmetic are those of the result, again by cases.
    `pieces` lists (result, condition), where the first condition that holds counts. `subs` picks
    one.
    """

    _why_no_number = (
        "differs from case to case, and one value is needed here. Give its symbols ranges that "
        'leave one case, as in exactrl.parameter("a", "(0, oo)"), or take one of its .pieces'
    )

    def __init__(self, choice: Formula, results: Sequence[Any]) -> None:
        self._choice, self._results = choice, tuple(results)

    @property
    def pieces(self) -> list[tuple[Any, Any]]:
        return [(x.error if isinstance(x, Failure) else x, where) for x, where in self._live]

    @property
    def _live(self) -> list[tuple[Any, Any]]:
        return [(_published(self._results[int(i)]), where) for i, where in self._choice.tree.args]

    def chosen(self) -> Any:
        """Return the result in the present case."""
        last = len(self._results) - 1
        choice = extended_replaced(self._choice, {})
        result = self._results[next((i for i in range(last) if choice <= i), last)]
        if isinstance(result, Failure):
            raise result.error
        return _published(result)

    def scalars(self) -> Iterator[Scalar]:
        yield self._choice
        yield from (x for x in formulas_in(self._results) if isinstance(x, Formula))

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Any:
        choice = function(self._choice)
        if not isinstance(choice, Formula):
            result = self._results[int(choice)]
            if isinstance(result, Failure):
                raise result.error
            return _published(mapped(result, function))
        live = {int(place) for place, _ in choice.tree.args}
        results = [mapped(x, function) if i in live else None for i, x in enumerate(self._results)]
        return Cases(choice, results)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not all(
            hasattr(type(x), name) or hasattr(x, name) for x in self._answers
        ):
            raise AttributeError(f"the results of these cases have no attribute {name!r}")
        return _across(getattr, self, name)

    @property
    def _answers(self) -> list[Any]:
        return [x for x in self._results if x is not None and not isinstance(x, Failure)]

    def __getitem__(self, key: Any) -> Any:
        return _across(operator.getitem, self, key)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return _across(lambda method, a, n: method(*a, **n), self, arguments, named)

    def __neg__(self) -> Any:
        return _across(operator.neg, self)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)

    def _refuse(self, *_: object) -> NoReturn:
        raise Undecided(f"this depends on the symbols: {self!r}. See .pieces, or use .subs.")

    __bool__ = __iter__ = __contains__ = __len__ = _refuse

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cases) and self._live == other._live

    def __hash__(self) -> int:
        return hash(tuple(where for _, where in self._choice.tree.args))

    def __repr__(self) -> str:
        def text(piece: tuple[Any, Any]) -> str:
            return f"({piece[0]!r}, {brief(piece[1])})"

        return f"Cases({listed(self.pieces, text, 'cases', 6)})"
