"""The catalogue: published statements, each with a false twin. Nothing in it is stored."""

from proofs.catalog import book, counterexamples, visitations
from proofs.catalog.entries import Entry

CATALOG: dict[str, Entry] = {
    entry.id: entry for entry in (*book.ENTRIES, *counterexamples.ENTRIES, *visitations.ENTRIES)
}

__all__ = ["CATALOG", "Entry"]
