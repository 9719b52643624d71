"""The options of `exactrl solve`. The library is imported only to run it, so help is immediate."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import click

_EPILOG = """Ready models: coin_loop, episode, forest, gambler, gridworld, loop, random_walk, sink,
small_gridworld, stay, swap.

\b
Examples:
  exactrl solve model.toml --policy uniform --visitations
  exactrl solve kiln.drn --gamma 9/10 --reward profit
  exactrl solve FrozenLake-v1 --gamma 0.99 --state 0 --risk 1/4
  exactrl solve forest --gamma gamma

Exit codes: 0 solved, 2 bad input, 3 undecided or no closed form.
"""


def _assignments(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given:
        name, equals, value = map(str.strip, text.partition("="))
        if not equals or name in found:
            raise click.BadParameter(f"give NAME=VALUE, once for each name, not {text!r}")
        found[name] = value
    return found


def _pairs(flag: str, name: str, help: str) -> Callable[[Any], Any]:
    return click.option(
        flag, name, multiple=True, metavar="NAME=VALUE", callback=_assignments, help=help
    )


@click.command(epilog=_EPILOG)
@click.argument("model")
@click.option("--gamma", metavar="NUMBER", help="The discount: 0.9, 9/10, or gamma for a symbol.")
@click.option(
    "--policy",
    default="optimal",
    show_default=True,
    help="optimal, uniform, JSON such as '{\"x\": \"stay\"}' or '[0, 3, 1]', or a file of it.",
)
@click.option("--horizon", type=click.IntRange(0), metavar="N", help="Count only N steps.")
@click.option("--state", "states", multiple=True, metavar="NAME", help="Show only these states.")
@click.option("--visitations", is_flag=True, help="Add the discounted visits from the start.")
@click.option("--risk", metavar="LEVEL", help="Add the return's variance, quantile and CVaR.")
@click.option("--width", metavar="NUMBER", help="Enclose the quantile and CVaR to this width.")
@click.option("--start", metavar="NAME", help="Start a file's model in this state.")
@click.option("--reward", metavar="NAME", help="The reward model of a Storm or PRISM file.")
@click.option("--until", metavar="LABEL", help="End episodes at the states with this label.")
@click.option("--reach", metavar="LABEL", help="Pay only 1, on reaching this label.")
@_pairs("--set", "values", "Give a parameter a value.")
@_pairs("--option", "options", "An argument of the ready model or of gymnasium.make.")
@_pairs("--limit", "sizes", "Raise a size limit.")
@click.option("--json", "output", flag_value="json", help="Print JSON.")
@click.option("--latex", "output", flag_value="latex", help="Print a LaTeX table.")
@click.option("--full", is_flag=True, help="Print every digit on a terminal too.")
def solve(**options: Any) -> None:
    """Print the exact value of each state, under a policy or at the optimum.

    MODEL is a .toml, .json, .drn (Storm), .tra or .pexp (PRISM) file, a Gymnasium id, or the name
    of a ready model.
    """
    given = SimpleNamespace(**options)
    if given.risk is None and given.width is not None:
        raise click.UsageError("--width goes with --risk")
    if given.risk is not None and given.horizon is not None:
        raise click.UsageError("--risk is of the whole return, so it cannot go with --horizon")

    from exactrl.cli.running import solved

    click.echo(solved(given))
