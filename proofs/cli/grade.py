"""`proofs grade`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from exactrl import ExactRLError
from proofs.cli.exercise import only_option, own_option, print_in_utf8, split_ids
from proofs.cli.options import SECONDS, BadInput, write_file
from proofs.exercises import Graded
from proofs.exercises.course import course_of
from proofs.exercises.marking import grading
from proofs.exercises.marking.reports import as_csv, as_gradescope, remarks, rounded
from proofs.exercises.marks import Outcome
from proofs.statements.statement import DEFAULT_SECONDS

_OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=Path, metavar="SHEET or FOLDER...")
@click.option("--csv", type=_OUTPUT, is_flag=False, flag_value="-", help="Write or print CSV.")
@click.option(
    "--gradescope",
    type=_OUTPUT,
    is_flag=False,
    flag_value="-",
    help="Write or print Gradescope's results.json, for one submission.",
)
@click.option("-v", "--details", is_flag=True, help="Give the feedback on each answer.")
@only_option
@own_option
@click.option(
    "--seconds",
    type=SECONDS,
    default=DEFAULT_SECONDS,
    show_default=True,
    help="Time for each answer.",
)
@click.option("--jobs", type=click.IntRange(1), help="Processes; by default one for each core.")
def grade(
    paths: tuple[Path, ...],
    csv: Path | None,
    gradescope: Path | None,
    details: bool,
    only: tuple[str, ...],
    own: Path | None,
    seconds: float,
    jobs: int | None,
) -> None:
    """Mark answer sheets, or the .toml files in a folder.

    Exit codes: 0 all marked, whatever the scores, 2 bad input or a sheet that cannot be read,
    3 an answer is undecided. With --gradescope it is 0 once the results are written.
    """
    print_in_utf8()
    ids = split_ids(only)
    try:
        sheets = grading.grade(*paths, only=ids, exercises=own, seconds=seconds, jobs=jobs)
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    if gradescope and len(sheets) != 1:
        points = course_of(own and own.resolve()).points(ids)
        error_text = f"Submit exactly one .toml answer sheet. There are {len(sheets)}."
        sheets = [Graded(paths[0], "", {}, points, error_text)]
    if not sheets:
        raise BadInput(f"there is no .toml file in {', '.join(map(str, paths))}")
    if csv:
        # Without the mark at its start, Excel reads UTF-8 as another encoding.
        _write(csv, as_csv(sheets, details), "\N{BYTE ORDER MARK}")
    if gradescope:
        _write(gradescope, as_gradescope(sheets[0]))
    if Path("-") not in (csv, gradescope):
        _print(sheets, details)
    if not gradescope:
        statuses = {mark.status for sheet in sheets for mark in sheet.marks.values()}
        sys.exit(2 if any(x.error for x in sheets) else 3 if Outcome.UNDECIDED in statuses else 0)


def _write(path: Path, text: str, opening: str = "") -> None:
    """Print the text, or write it to a file after `opening`."""
    data = text.encode(errors="replace")  # A file's name may not be text.
    if path == Path("-"):
        click.echo(data, nl=False)
    else:
        write_file(path, opening + data.decode())


def _printable(text: str) -> str:
    """A student's text must not steer the instructor's terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def _print(sheets: Sequence[Graded], details: bool) -> None:
    table = Table("Student", "File", "Score", *(x.title() for x in Outcome), "Blank", box=None)
    for sheet in sheets:
        counts = Counter(mark.status for mark in sheet.marks.values())
        numbers = [*(counts[status] for status in Outcome), len(sheet.points) - len(sheet.marks)]
        cells = [sheet.student, str(sheet.path), f"{rounded(sheet.score)}/{sheet.out_of}", *numbers]
        table.add_row(*(Text(_printable(str(cell)), overflow="fold") for cell in cells))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    for sheet in sheets:
        lines = [f"{id} {mark!r}" for id, mark in sheet.marks.items() if details]
        if text := "\n".join(filter(None, [remarks(sheet), *lines])):
            click.echo(_printable(f"\n{sheet.path}:\n{text}"))
