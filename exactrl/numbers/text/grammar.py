"""The grammar. A number is a `sum`; an answer to an exercise may be a collection of them."""

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from exactrl.errors import NumberError
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.text.notation import MOST_NESTING, TOO_DEEP, plain

_GRAMMAR = r"""
entries: entry ("," entry)* ","?
entry: side (RELATION side)?
side: sum
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: joined | product "*" joined -> multiply | product "/" signed -> divide
        | product "/" signed tight+ -> ambiguous
?joined: signed | joined tight -> multiply
?signed: power | "-" signed -> negate | "+" signed
?power: atom | atom "^" signed -> power
?tight: unit | unit "^" signed -> power
?atom: NUMBER -> number | STRING -> string | unit
?unit: NAME -> name | "(" sum ")" | FUNCTION entries ")" -> call | "√" atom -> root
     | "⟪" sum "⟫" -> magnitude
     | "(" entry ("," entry)+ ","? ")" -> tuple | "[" entries "]" -> list | "{" entries "}" -> set
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
FUNCTION.2: /[A-Za-z][A-Za-z0-9_]+\s*\(/
NAME: /([A-Za-z][A-Za-z0-9_]*|[α-ωΓ-Ω](_?[0-9]+)?)'*/
STRING: /"[^"]*"|'[^']*'/
RELATION: /[<>]=?|[:=]/
%ignore /\s+/
"""
_OTHER_BASE = re.compile(r"(?<![\w.])0[xXbBoO][0-9a-fA-F]")
_DEPTHS = dict.fromkeys("([{⟪", 1) | dict.fromkeys(")]}⟫", -1)
_OPENINGS = {"tuple": "(", "list": "[", "set": "{"}


class Entry(NamedTuple):
    """The text of `left relation right`, or of `right` alone."""

    left: str
    relation: str
    right: str


class Collection(NamedTuple):
    """Entries, after an opening bracket, the name of a function, or nothing."""

    head: str
    entries: tuple[Entry, ...]


@cache
def _parser(start: str) -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start=start, parser="lalr", propagate_positions=start == "entries")


@lru_cache(maxsize=1024)
def syntax_tree(text: str) -> Any:
    """Return Lark's tree of a number or a formula."""
    return _parsed(plain(text), "sum")


@lru_cache(maxsize=1024)
def collection(text: str) -> Collection:
    """Split text at its outermost commas. Quotes around a whole entry are dropped.

    Examples:
        >>> head, entries = collection("{'x': 1/2, y: (1, 2)}")
        >>> head, [tuple(entry) for entry in entries]
        ('{', [('x', ':', '1/2'), ('y', ':', '(1, 2)')])
    """
    text = plain(text)

    def source(side: Any) -> str:
        [node] = side.children
        if node.data == "string":
            return str(node.children[0][1:-1])
        return text[side.meta.start_pos : side.meta.end_pos]

    def read(entry: Any) -> Entry:
        *start, right = entry.children
        left, relation = (source(start[0]), str(start[1])) if start else ("", "")
        return Entry(left, relation, source(right))

    head, entries = "", _parsed(text, "entries").children
    if len(entries) == len(entries[0].children) == 1:
        [only] = entries[0].children[0].children
        if only.data in _OPENINGS:
            head = _OPENINGS[only.data]
            entries = only.children if head == "(" else only.children[0].children
        elif only.data == "call":
            head, entries = only.children[0][:-1].strip(), only.children[1].children
    return Collection(head, tuple(map(read, entries)))


def _parsed(text: str, start: str) -> Any:
    from lark import UnexpectedInput

    if _OTHER_BASE.search(text):
        raise NumberError("numbers are written in base ten")
    if "|" in text:
        text = _paired_bars(text)
    if len(text) > MOST_NESTING and max(accumulate(_DEPTHS.get(c, 0) for c in text)) > MOST_NESTING:
        raise NumberError(TOO_DEEP)
    try:
        return _parser(start).parse(text)
    except UnexpectedInput as error:
        found = str(getattr(error, "token", None) or getattr(error, "char", ""))
        if found == "," and start == "sum":
            raise NumberError("write decimals with a point, and no comma in a number") from None
        found = "|" if found in ("⟪", "⟫") else found
        cause = f"{quoted(found)} is not expected there" if found else "it ends too soon"
        raise NumberError(cause) from None


def _paired_bars(text: str) -> str:
    """A bar closes an absolute value if one is open and an operand has just ended."""
    characters, depth, last = [], 0, "("
    for c in text:
        if c == "|":
            c = "⟫" if depth and last not in "+-*/^([{,⟪" else "⟪"
            depth += _DEPTHS[c]
        characters.append(c)
        last = last if c.isspace() else c
    return "".join(characters)
