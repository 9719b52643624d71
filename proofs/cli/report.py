"""The results of `proofs check`, for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from proofs.catalog import Entry
from proofs.claims.verdicts import Status, Verdict, text_of


class Checked(NamedTuple):
    entry: Entry
    verdict: Verdict
    seconds: float

    @property
    def is_as_expected(self) -> bool:
        return self.verdict.status == self.entry.expected


def exit_code(results: Sequence[Checked]) -> int:
    surprises = [result.verdict for result in results if not result.is_as_expected]
    if any(verdict.status != Status.UNKNOWN for verdict in surprises):
        return 1
    return 2 if any(verdict.faulty for verdict in surprises) else 3 if surprises else 0


def as_json(result: Checked) -> dict[str, Any]:
    entry, verdict, seconds = result
    witness = verdict.witness
    return {
        "id": entry.id,
        "statement": entry.statement,
        "status": verdict.status,
        "expected": entry.expected,
        "scope": verdict.scope,
        "general": verdict.general,
        "axioms": verdict.axioms,
        "reason": verdict.reason,
        "witness": witness and {name: text_of(value) for name, value in witness.items()},
        "seconds": round(seconds, 4),
    }


def print_table(results: Sequence[Checked], console: Console, details: bool) -> None:
    """Users' text goes in as `Text`, which is never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("id", overflow="fold", max_width=28, min_width=_widest_id(results))
    table.add_column("statement", overflow="fold")
    table.add_column("verdict", no_wrap=True, min_width=7)
    table.add_column("scope", overflow="fold")
    for result in results:
        entry, verdict, _ = result
        colour = "green" if result.is_as_expected else "red"
        scope = verdict.reason if verdict.status == Status.REFUTED else verdict.scope
        status = Text(verdict.status, style=colour)
        table.add_row(Text(entry.id), Text(entry.statement), status, Text(scope))
    console.print(table)
    for result in results:
        if details or not result.is_as_expected:
            console.print(Text(f"\n{result.entry.id}: {result.verdict!r}"), soft_wrap=True)
    console.print(Text(f"\n{_summary(results)}"), soft_wrap=True)


def _widest_id(results: Sequence[Checked]) -> int:
    return min(28, max(len(result.entry.id) for result in results))


def _summary(results: Sequence[Checked]) -> str:
    counts = Counter(result.verdict.status for result in results)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    surprises = sum(not result.is_as_expected for result in results)
    outcome = f"{surprises} not as expected" if surprises else "all as expected"
    return f"{tally}; {outcome} ({sum(result.seconds for result in results):.1f} s)."
