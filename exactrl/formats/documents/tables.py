"""Checking the tables and lists of a TOML or JSON document."""

from collections.abc import Hashable, Sequence
from typing import Any

from exactrl.errors import ModelError
from exactrl.formats.names import read_name
from exactrl.numbers import quoted


def require_table(given: Any, what: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise ModelError(f"{what} must be a table, not {quoted(given)}")
    return given


def require_keys(table: dict[str, Any], required: Sequence[str], optional: Sequence[str]) -> None:
    known = [*required, *optional]
    for key in table:
        if key not in known:
            raise ModelError(f"the key {quoted(key)} is unknown; the keys are {', '.join(known)}")
    for key in required:
        if key not in table:
            raise ModelError(f"the key {key} is missing")


def require_rows(given: Any, *columns: str) -> list[list[Any]]:
    rule = f"a list of [{', '.join(columns)}] is expected"
    if not isinstance(given, list):
        raise ModelError(f"{rule}, not {quoted(given)}")
    for row in given:
        if not isinstance(row, list) or len(row) != len(columns):
            raise ModelError(f"{rule}, and {quoted(row)} is not one")
    return given


def by_name(table: dict[str, Any]) -> dict[Hashable, Any]:
    """Read the keys as the names of states or actions."""
    named: dict[Hashable, Any] = {}
    for key, entry in table.items():
        if (name := read_name(key)) in named:
            raise ModelError(f"the name {quoted(name)} occurs twice")
        named[name] = entry
    return named
