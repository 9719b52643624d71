"""Running `exactrl solve`, from its options to the text that it prints."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace

import click
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from exactrl.cli.inputs import model_for, policy_for, with_values
from exactrl.cli.report import as_json, as_latex, as_table
from exactrl.cli.results import Query
from exactrl.errors import ExactRLError, NoClosedForm, Undecided
from exactrl.formats.names import read_name
from exactrl.formats.numerals import in_full
from exactrl.numbers import WidthNotReached, read_count
from exactrl.size_limits import limits

# The library's messages name its arguments, and here those are options.
_ADVICE = {
    r"\b(gamma|reward|reach|until|width)=": r"--\1",
    r"--width(?=\")": "--width ",
    r"call exactrl\.limits\((\w+)=\.\.\.\)": r"pass --limit \1=N",
    r"use \.subs": "use --set",
}


class BadInput(click.ClickException):
    exit_code = 2


class Unsettled(click.ClickException):
    exit_code = 3


def _failure(error: ExactRLError) -> click.ClickException:
    message = str(error)
    for pattern, replacement in _ADVICE.items():
        message = re.sub(pattern, replacement, message)
    is_open = isinstance(error, Undecided | NoClosedForm | WidthNotReached)
    return Unsettled(message) if is_open else BadInput(message)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that says what is being worked on, which only a terminal shows."""
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress:
        task = progress.add_task("")
        yield lambda text: progress.update(task, description=text)


def solved(given: SimpleNamespace) -> str:
    """Return the report that the options ask for."""
    try:
        sizes = {name: read_count(n, name, 1) for name, n in given.sizes.items()}
        with _progress() as announce, limits(**sizes):
            announce(f"Reading {given.model}")
            return _report(given, _query(given, announce))
    except ExactRLError as error:
        raise _failure(error) from None


def _query(given: SimpleNamespace, announce: Callable[[str], None]) -> Query:
    start = None if given.start is None else read_name(given.start)
    of_files = {"start": start, "reward": given.reward, "until": given.until, "reach": given.reach}
    mdp = with_values(model_for(given.model, given.gamma, given.options, **of_files), given.values)
    return Query(
        mdp,
        None if given.policy == "optimal" else policy_for(given.policy),
        [mdp.states[mdp.place(read_name(name))] for name in given.states] or mdp.states,
        given.horizon,
        given.visitations,
        given.risk,
        given.width,
        announce,
    )


def _report(given: SimpleNamespace, query: Query) -> str:
    rows = list(query.rows())
    if given.output == "json":
        settings = {"model": given.model, "gamma": in_full(query.mdp.gamma), "policy": given.policy}
        return as_json(settings | {"horizon": given.horizon, "level": given.risk}, rows)
    if given.output == "latex":
        return as_latex(rows)
    return as_table(rows, is_brief=sys.stdout.isatty() and not given.full)
