"""The catalogue: published statements, each with a false twin. Nothing in it is stored."""

from proofs.catalog import chapter, errata, literature, supplements, visitations
from proofs.catalog.derivations import Entry
from proofs.catalog.runs import sharing_runs

_SUBJECTS = (chapter, visitations, errata, supplements, literature)

CATALOG: dict[str, Entry] = {entry.id: entry for subject in _SUBJECTS for entry in subject.ENTRIES}

__all__ = ["CATALOG", "Entry", "sharing_runs"]
