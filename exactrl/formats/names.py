"""The names of states and actions as text, since the keys of TOML and JSON are only text."""

import ast
import math
import numbers
import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from exactrl.errors import ModelError
from exactrl.numbers import quoted

_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_KINDS = "text, an integer, a float, True, False or a tuple of those"


def read_name(given: Any) -> Hashable:
    """Read a name. Text that is an integer, or that opens a bracket or a quote, is a literal.

    Examples:
        >>> [read_name(given) for given in ("x", "3", "(0, 'a')", "'3'", [0, 1])]
        ['x', 3, (0, 'a'), '3', (0, 1)]
    """
    if type(given) is int:
        return given
    if isinstance(given, list):
        return tuple(map(read_name, given))
    if not isinstance(given, str):
        raise ModelError(f"a name is text, an integer or a list of those, not {given}")
    if not _is_literal(given):
        return given
    try:
        return _plain(ast.literal_eval(given)) if given[0] in "('" else int(given)
    except (SyntaxError, ValueError, TypeError, MemoryError):
        raise ModelError(
            f"the name {quoted(given)} is not a literal such as (0, 1) or (2, 'left'). "
            "To use it as text, put it in single quotes."
        ) from None


def name_text(name: Hashable) -> str:
    plain = _plain(name)
    if isinstance(plain, str) and plain.isprintable() and not _is_literal(plain):
        return plain
    text = repr(plain)
    if text.startswith('"'):  # Python prefers double quotes round an apostrophe.
        return f"({text})"
    return text if type(plain) in (str, int, tuple) else f"({text})"


def _is_literal(text: str) -> bool:
    return text.startswith(("(", "'")) or bool(_INTEGER.fullmatch(text))


def _plain(name: Any) -> Hashable:
    """Return the built-in value that equals the name."""
    if isinstance(name, np.generic):
        name = name.item()
    if name is None or isinstance(name, bool):
        return name
    if isinstance(name, str):
        return str.__str__(name)
    if isinstance(name, numbers.Integral):
        return int(name)
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    if isinstance(name, float) and math.isfinite(name):
        return name
    raise ModelError(f"a name in a file is {_KINDS}, and {quoted(name)} is not")
