"""`proofs check`."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

import click
from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from exactrl import ExactRLError
from proofs.catalog import Entry, sharing_runs
from proofs.claims.checksums import sealed
from proofs.cli.options import BadInput, seconds_option, seed_option, write_file
from proofs.cli.report import Checked, as_json, exit_code, print_table
from proofs.cli.targets import entries_for
from proofs.search.campaigns import as_parts

_SECONDS_BETWEEN_LINES = 2


@click.command()
@click.argument("targets", nargs=-1, metavar="[ID or FILE.py [NAME]...]...")
@click.option("--json", "wants_json", is_flag=True, help="Print a list of JSON objects.")
@click.option("-v", "--details", is_flag=True, help="Show every derivation, axiom and witness.")
@seconds_option
@seed_option
@click.option(
    "--certificates",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write NAME.json into this directory for each claim that is proved.",
)
def check(
    targets: tuple[str, ...],
    wants_json: bool,
    details: bool,
    seconds: float,
    seed: int,
    certificates: Path | None,
) -> None:
    """Derive the catalogue, the given ids, or the statements in your files.

    After a file, NAME picks some of its statements.

    Exit codes: 0 all as expected, 1 refuted or not as expected, 2 bad input, 3 undecided.
    """
    try:
        # What a user's file prints must not get into the results.
        with redirect_stdout(sys.stderr):
            entries = entries_for(targets)
            if certificates and len({entry.id for entry in entries}) < len(entries):
                raise BadInput("two statements share a name, so their certificates would too")
            with sharing_runs(), as_parts():
                results = [_checked(entry, seconds, seed) for entry in _with_progress(entries)]
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    if wants_json:
        click.echo(json.dumps([as_json(result) for result in results], indent=2))
    else:
        print_table(results, Console(width=None if sys.stdout.isatty() else 140), details)
    for entry, verdict, _ in results:
        if certificates and verdict.certificate:
            named = sealed({**verdict.certificate, "name": entry.id})
            write_file(certificates / f"{entry.id}.json", json.dumps(named) + "\n")
    sys.exit(exit_code(results))


def _with_progress(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A terminal gets a bar. A log gets a line now and then, so a quick run adds nothing to it."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    is_terminal, last_line = sys.stderr.isatty(), perf_counter()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not is_terminal) as bar:
        task = bar.add_task("", total=len(entries))
        for done, entry in enumerate(entries):
            bar.update(task, description=escape(f"{entry.id:30}"), completed=done)
            if not is_terminal and perf_counter() - last_line > _SECONDS_BETWEEN_LINES:
                click.echo(f"checked {done} of {len(entries)}; next is {entry.id}", err=True)
                last_line = perf_counter()
            yield entry


def _checked(entry: Entry, seconds: float, seed: int) -> Checked:
    start = perf_counter()
    return Checked(entry, entry.check(seconds, seed), perf_counter() - start)
