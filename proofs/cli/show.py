"""`proofs show`."""

import sys
from contextlib import redirect_stdout

import click

from exactrl import ExactRLError
from proofs.cli.options import BadInput, seconds_option, seed_option
from proofs.cli.report import Checked, exit_code
from proofs.cli.targets import entries_for
from proofs.statements.layouts import as_latex, as_text


@click.command()
@click.argument("target", metavar="ID|FILE.py")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--latex", is_flag=True, help="Print LaTeX.")
@seconds_option
@seed_option
def show(target: str, names: tuple[str, ...], latex: bool, seconds: float, seed: int) -> None:
    """Print a proof step by step, with the rule for each step, or else the counterexample.

    After a file, NAME picks some of its statements. Exit codes are those of `proofs check`.
    """
    results = []
    try:
        # What a user's file prints must not get into the proof.
        with redirect_stdout(sys.stderr):
            for entry in entries_for([target, *names]):
                results.append(Checked(entry, entry.check(seconds, seed), 0))
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    layout = as_latex if latex else as_text
    click.echo(
        "\n\n".join(layout(f"{x.entry.id}: {x.entry.statement}", x.verdict) for x in results)
    )
    sys.exit(exit_code(results))
