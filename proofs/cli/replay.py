"""`proofs replay`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from exactrl import ExactRLError
from proofs.claims.verdicts import ClaimError, Status
from proofs.cli.options import SECONDS, BadInput, write_file
from proofs.cli.targets import statements_in
from proofs.statements import replays
from proofs.statements.certificates import CertificateRejected
from proofs.statements.statement import Statement


@click.command()
@click.argument("file", type=click.Path(path_type=Path), metavar="FILE.py")
@click.argument("certificates", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--smtlib",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each step that rests on z3 into this directory, as SMT-LIB.",
)
@click.option(
    "--seconds",
    type=SECONDS,
    default=replays.REPLAY_SECONDS,
    show_default=True,
    help="Time for each certificate.",
)
def replay(file: Path, certificates: tuple[Path, ...], smtlib: Path | None, seconds: float) -> None:
    """Check certificates, or directories of them, against the claims in a file, with no solver.

    Exit codes: 0 all proved, 1 rejected, 2 bad input, 3 a step rests on z3 or the time ran out.
    """
    try:
        with redirect_stdout(sys.stderr):
            statements = statements_in(file)
        paths = [path for given in certificates for path in _files(given)]
        codes = {_replayed(path, statements, smtlib, seconds) for path in paths}
    except ExactRLError as error:
        raise BadInput(str(error)) from None
    sys.exit(min(codes - {0}, default=0))


def _files(path: Path) -> list[Path]:
    found = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not found:
        raise ClaimError(f"{path} holds no certificate")
    return found


def _replayed(
    path: Path, statements: dict[str, Statement], smtlib: Path | None, seconds: float
) -> int:
    try:
        name = replays.contents_of(path).name
        if name not in statements:
            raise ClaimError(f"{path} is for {name!r}, and the file has no claim of that name")
        with redirect_stdout(sys.stderr):
            verdict = replays.replay(statements[name], path, seconds)
    except CertificateRejected as error:
        click.echo(f"{path}: rejected: {str(error).removeprefix(f'{path}: ')}")
        return 1
    click.echo(f"{path}: {verdict!r}")
    if smtlib:
        for count, script in enumerate(replays.smtlib(path), 1):
            write_file(smtlib / f"{path.stem}-{count}.smt2", script)
    return 0 if verdict.status == Status.PROVED else 3
