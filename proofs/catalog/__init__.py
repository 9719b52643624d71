"""The catalogue: published statements, each with a false twin. Nothing in it is stored."""

from proofs.catalog import chapter, errata, literature, supplements, visitations
from proofs.catalog.derivations import Entry
from proofs.catalog.runs import sharing_runs

_SUBJECTS = (chapter, visitations, errata, supplements, literature)
_QUICK = [entry for subject in _SUBJECTS for entry in subject.ENTRIES]

CATALOG: dict[str, Entry] = {entry.id: entry for entry in (*_QUICK, *literature.SLOW_ENTRIES)}
# These are checked only when they are named, or with --slow.
SLOW = frozenset(entry.id for entry in literature.SLOW_ENTRIES)

__all__ = ["CATALOG", "SLOW", "Entry", "sharing_runs"]
