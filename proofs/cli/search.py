"""`proofs search`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

import click

from exactrl import ExactRLError
from proofs.catalog import Entry
from proofs.cli.options import SECONDS, BadInput, seed_option, write_file
from proofs.cli.report import Checked, as_json
from proofs.cli.targets import entries_for
from proofs.search.campaigns import INTERRUPTED
from proofs.search.scripts.refutations import HEADING, Refutation
from proofs.search.workers import cores
from proofs.statements.claims import Claim

_DIRECTORY = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("target", metavar="FILE.py|ID")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--seconds", type=SECONDS, default=60.0, show_default=True, help="Time for each; may be inf."
)
@click.option("--evaluations", type=click.IntRange(1), help="The most trials for each.")
@seed_option
@click.option("--workers", type=click.IntRange(1), help="Processes to use.  [default: one a core]")
@click.option("--checkpoints", type=_DIRECTORY, help="Keep NAME.json here, and resume from it.")
@click.option("--scripts", type=_DIRECTORY, help="Write NAME.py here for each witness.")
@click.option("--constant", is_flag=True, help="Look for the least c with lhs <= c * rhs instead.")
@click.option("--json", "wants_json", is_flag=True, help="Print a list of JSON objects.")
def search(
    target: str,
    names: tuple[str, ...],
    seconds: float,
    evaluations: int | None,
    seed: int,
    workers: int | None,
    checkpoints: Path | None,
    scripts: Path | None,
    constant: bool,
    wants_json: bool,
) -> None:
    """Look for counterexamples to the statements in your file.

    Names choose among them. Ctrl-C ends the search and prints the best so far.

    Exit codes: 0 a constant was found, 1 refuted, 2 bad input, 3 no counterexample was found.
    """
    if constant and (workers or checkpoints or scripts or wants_json):
        raise BadInput("--constant takes only --seconds, --evaluations and --seed")
    results, output = [], sys.stdout
    try:
        # What a user's file prints must not get into the results.
        with redirect_stdout(sys.stderr):
            for entry in entries_for([target, *names]):
                stated, start = _claim_of(entry), perf_counter()
                if constant:
                    best = stated.best_constant(seconds, seed, evaluations)
                    click.echo(f"{entry.id}: {best!r}", output)
                    continue
                stem = entry.id.replace("/", "-")
                verdict = stated.search(
                    seconds,
                    seed,
                    evaluations,
                    workers=workers or cores(),
                    checkpoint=checkpoints and checkpoints / f"{stem}.json",
                )
                results.append(Checked(entry, verdict, perf_counter() - start))
                if not wants_json:
                    click.echo(f"{entry.id}: {verdict!r}", output)
                if scripts and isinstance(verdict, Refutation):
                    _write_script(scripts / f"{stem}.py", verdict.script)
                if INTERRUPTED in verdict.reason.splitlines():
                    break
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    if wants_json:
        click.echo(json.dumps([as_json(result) for result in results], indent=2))
    if any(result.verdict.witness is not None for result in results):
        sys.exit(1)
    sys.exit(0 if constant else 2 if any(result.verdict.faulty for result in results) else 3)


def _claim_of(entry: Entry) -> Claim:
    if entry.stated is None:
        raise BadInput(f"{entry.id} is derived from several statements, so it cannot be searched")
    return entry.stated.as_claim()


def _write_script(path: Path, script: str) -> None:
    """A claim is often named as its own file is."""
    if path.is_file() and not path.read_bytes().startswith(HEADING.encode()):
        raise BadInput(f"{path} exists and is not a witness's script, so it is left as it is")
    write_file(path, script)
