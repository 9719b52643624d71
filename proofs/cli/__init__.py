"""The `proofs` command."""

import click

from proofs.cli.check import check


@click.group(commands=[check], context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Prove or refute statements of reinforcement-learning theory, exactly."""
