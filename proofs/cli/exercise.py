"""`proofs exercise`."""

import json
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import click

from exactrl import ExactRLError
from proofs.cli.options import BadInput, write_file
from proofs.exercises.course import Course, course_of
from proofs.exercises.marking.reports import rounded
from proofs.exercises.marking.sheets import blank_sheet
from proofs.exercises.marks import Outcome
from proofs.exercises.questions import as_text

EXIT_CODES = {Outcome.CORRECT: 0, Outcome.INCORRECT: 1, Outcome.UNREADABLE: 2, Outcome.UNDECIDED: 3}

only_option = click.option(
    "--only", multiple=True, metavar="IDS", help="What is assigned, such as 4.3,4.14.i,drill."
)
own_option = click.option(
    "--exercises",
    "own",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file of your own exercises, which is run.",
)


def print_in_utf8() -> None:
    """On Windows, output to a file or a pipe would otherwise have no γ."""
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace")


def split_ids(lists: Iterable[str]) -> list[str]:
    return [id for ids in lists for id in ids.split(",") if id.strip()]


# An answer may begin with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("id", required=False)
@click.argument("answer", nargs=-1)
@click.option("--hint", is_flag=True, help="Show the hints.")
@click.option("--solution", is_flag=True, help="Show a worked solution.")
@click.option("--json", "wants_json", is_flag=True, help="Print the list or the mark as JSON.")
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    is_flag=False,
    flag_value="-",
    help="Write a blank answer sheet to this new file, or print it.",
)
@click.option("--student", "--seed", default="", help="Your name, which sets the drills' numbers.")
@only_option
@own_option
def exercise(
    id: str | None,
    answer: tuple[str, ...],
    hint: bool,
    solution: bool,
    wants_json: bool,
    sheet: Path | None,
    student: str,
    only: tuple[str, ...],
    own: Path | None,
) -> None:
    """List the exercises, show one, or check an answer to it.

    Exit codes: 0 correct, 1 incorrect, 2 unreadable or bad input, 3 undecided.
    """
    print_in_utf8()
    if unknown := [word for word in (id or "", *answer) if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    try:
        course = course_of(own and own.resolve())
        if sheet:
            names = split_ids([*only, *filter(None, [id]), *answer])
            _write_new(sheet, blank_sheet(course, names, student, own))
            return
        if id is None:
            _list(course, course.assigned(split_ids(only)) if only else course.ids, wants_json)
            return
        found = course.exercise(id, student)
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    mark = found.check(" ".join(answer)) if answer else None
    if mark is None:
        click.echo(repr(found))
    elif wants_json:
        result = {"status": mark.status, "score": rounded(mark.score), "feedback": mark.feedback}
        click.echo(json.dumps({"id": found.id} | result, indent=2))
    else:
        click.echo(repr(mark))
    for text in found.hints if hint else ():
        click.echo(f"\nHint: {as_text(text)}", err=wants_json)
    if solution:
        click.echo(f"\nSolution: {as_text(found.solution)}", err=wants_json)
    sys.exit(0 if mark is None else EXIT_CODES[mark.status])


def _list(course: Course, ids: list[str], wants_json: bool) -> None:
    found = list(map(course.exercise, ids))
    if wants_json:
        rows = [{"id": x.id, "title": x.title, "question": repr(x), "form": x.form} for x in found]
        click.echo(json.dumps(rows, indent=2))
    else:
        width = max(len(x.id) for x in found)
        click.echo("\n".join(f"{x.id:{width}}  {x.title}" for x in found))


def _write_new(path: Path, text: str) -> None:
    if str(path) == "-":
        click.echo(text, nl=False)
    elif path.exists():
        raise BadInput(f"{path} exists, and may hold answers. Name a new file.")
    else:
        write_file(path, text)
