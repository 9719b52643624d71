"""TOML and JSON: read with exact decimals, and written with one action to a line."""

import json
import re
import tomllib
from collections import Counter
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from exactrl.errors import ModelError
from exactrl.formats.text import read_text, within
from exactrl.numbers import quoted

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_SECTIONS = ("parameters", "states")
_encoded = json.JSONEncoder(ensure_ascii=False).encode


class _Decimal(Decimal):
    """A decimal that error messages show as it was typed."""

    __repr__ = Decimal.__str__


def read_toml_or_json(path: Path) -> Any:
    text = read_text(path)
    with within(path):
        if not text.strip():
            raise ModelError("the file is empty")
        return parsed(text, is_toml=path.suffix.lower() == ".toml")


def parsed(text: str, is_toml: bool) -> Any:
    try:
        if is_toml:
            return tomllib.loads(text, parse_float=_Decimal)
        return json.loads(
            text, parse_float=_Decimal, parse_constant=_Decimal, object_pairs_hook=_distinct
        )
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        raise ModelError(f"{error}{_hint(text, str(error))}") from None
    except ModelError:
        raise
    except (ValueError, InvalidOperation):
        raise ModelError("a number is too long to stand without quotes") from None
    except RecursionError:
        raise ModelError("the brackets are nested too deeply") from None


def _hint(text: str, message: str) -> str:
    place = re.search(r"line ([0-9]+),? column ([0-9]+)", message)
    rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
    hint = ' A fraction goes in quotes, as in "1/2".' if re.match(r"/\s*[0-9]", rest) else ""
    return f", at {quoted(rest)}.{hint}" if rest else ""


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ModelError(f"the key {quoted(key)} occurs twice, in {quoted(table)}")
    return table


def json_text(document: dict[str, Any]) -> str:
    def text(value: Any, indent: str) -> str:
        if not isinstance(value, dict) or not value:
            return _encoded(value)
        inner = indent + "  "
        lines = (f"{inner}{_encoded(key)}: {text(entry, inner)}" for key, entry in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    return text(document, "") + "\n"


def toml_text(document: dict[str, Any]) -> str:
    """Actions get dotted keys: a table for each state would move the states that have no choice."""
    lines = [_assignment(value, key) for key, value in document.items() if key not in _SECTIONS]
    if "parameters" in document:
        lines += ["", "[parameters]"]
        lines += [_assignment(entry, key) for key, entry in document["parameters"].items()]
    lines += ["", "[states]"]
    for state, entry in document["states"].items():
        if isinstance(entry, dict):
            lines += [_assignment(rows, state, action) for action, rows in entry.items()]
        else:
            lines.append(_assignment(entry, state))
    return "\n".join([*lines, ""])


def _assignment(value: Any, *keys: str) -> str:
    path = ".".join(key if _BARE_KEY.fullmatch(key) else _encoded(key) for key in keys)
    return f"{path} = {_inline(value)}"


def _inline(value: Any) -> str:
    text = _encoded(value)
    if "{" not in text:  # With no table in it, the JSON is TOML too.
        return text
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict) and value:
        return f"{{ {', '.join(_assignment(entry, key) for key, entry in value.items())} }}"
    return text
