"""Finding what to check: ids of the catalogue, and the statements in users' files."""

import difflib
import runpy
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from exactrl.numbers import listed
from proofs.catalog import CATALOG, Entry
from proofs.claims.verdicts import ClaimError, Status
from proofs.statements.statement import Statement


def entries_for(targets: Sequence[str]) -> list[Entry]:
    """Return the entries for ids and files. The names that follow a file pick its statements."""
    if not targets:
        return list(CATALOG.values())
    # Each id or file, with the words after a file: its own names, or else ids.
    picked: dict[str, list[str]] = {}
    file = None
    for target in targets:
        if target.lower().endswith(".py"):
            picked.setdefault(file := target, [])
        elif file is None:
            picked.setdefault(target, [])
        else:
            picked[file].append(target)
    return [entry for target, names in picked.items() for entry in _entries(target, names)]


def _entries(target: str, names: Sequence[str]) -> list[Entry]:
    if target in CATALOG:
        return [CATALOG[target]]
    if not target.lower().endswith(".py"):
        near = difflib.get_close_matches(target.lower(), CATALOG)
        hint = f"Did you mean {' or '.join(near)}?" if near else "`proofs check` shows the ids."
        raise ClaimError(f"{target!r} is neither an id of the catalogue nor a .py file. {hint}")
    found = {
        name: Entry(name, stated.text, Status.PROVED, stated.check, stated)
        for name, stated in statements_in(Path(target)).items()
    }
    if missing := [name for name in names if name not in found and name not in CATALOG]:
        known = listed(list(found), str, "statements")
        raise ClaimError(f"{target} has no statement named {missing[0]!r}. It has {known}.")
    own = [name for name in names if name in found] or found
    others = [name for name in names if name not in found]
    return [found.get(name) or CATALOG[name] for name in dict.fromkeys([*own, *others])]


def statements_in(path: Path) -> dict[str, Statement]:
    """Run a file, and return each statement at its top level under its first name."""
    if not path.is_file():
        raise ClaimError(f"{path}: there is no such file")
    # As under `python FILE.py`, the file may import its neighbours.
    sys.path.insert(0, str(path.resolve().parent))
    try:
        names = runpy.run_path(str(path))
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise ClaimError(f"{error.filename or path}{line}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise ClaimError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from None
    found = {
        id(value): (name, value)
        for name, value in reversed(names.items())
        if isinstance(value, Statement)
    }
    if not found:
        raise ClaimError(
            f"{path} names no statement. Define one at its top level with @proofs.claim(...), "
            "@proofs.identity() or name = proofs.contraction(...)."
        )
    return dict(reversed(found.values()))
