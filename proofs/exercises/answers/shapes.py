"""Taking an answer apart. Text and Python containers give the same parts."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from exactrl.numbers import quoted
from exactrl.numbers.text import collection, plain, spellings
from proofs.exercises.marks import Unreadable

MOST_CHARACTERS = 4_000

_INDEX = r"-?[0-9]+(?:\.[0-9]+)?|[A-Za-z]+|[α-ω]"
_LAWS = [
    (re.compile(rf"(?:(?=δ)|(?<![A-Za-z_])){pattern}"), call)
    for pattern, call in [
        (r"(?:δ|[Dd]elta|D)\s*_?\s*\(", " dirac("),
        (rf"(?:δ|[Dd]elta)(?:_|(?=[0-9]))({_INDEX})", r" dirac(\1)"),
        (r"U(?:nif(?:orm)?)?\s*\{([^{}]*)\}", r" empirical(\1)"),
        (r"U(?:nif(?:orm)?)?\s*\(\s*\{([^{}]*)\}\s*\)", r" empirical(\1)"),
        (r"U(?:nif(?:orm)?)?\s*\[([^\[\]]*)\]", r" Uniform(\1)"),
        (r"U(?:nif)?\s*\(", " Uniform("),
        (r"Bern?\s*\(", " Bernoulli("),
        (r"N\s*\(", " NormalOrVariance("),
    ]
]
# As in "n ln γ" or "sqrt2". Only the end of a term leaves no doubt where the argument ends.
_BARE_CALL = re.compile(
    r"(?<![A-Za-z_])(ln|log|exp|sqrt)(\s*[0-9]+|\s*[α-ω]|\s+[A-Za-z]+)(?=\s*(?:[-+,)]|$))"
)
_STRUCTURE = re.compile(r"""[,:=<>[{"']""")
_SEPARATOR = re.compile(r";|\s(?:and|vs\.?)\s")


class Parts(NamedTuple):
    """What stands before the brackets, the entries without a key, and those with one."""

    head: str
    listed: list[Any]
    keyed: list[tuple[Any, Any]]

    @property
    def is_collection(self) -> bool:
        return self.head in ("(", "[", "{")


@lru_cache(maxsize=256)  # An answer is tried in several roles.
def respelled(text: str) -> str:
    """Return plain text in which each law is a call, and only commas separate."""
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"an answer may have {MOST_CHARACTERS:,} characters, not {len(text):,}")
    text = plain(text.replace("`", "")).replace("ℓ", "l")
    for pattern, call in _LAWS:
        text = pattern.sub(call, text)
    text = _SEPARATOR.sub(", ", text).strip().removesuffix(".")
    return _BARE_CALL.sub(r"\1(\2)", text)


def parts_of(answer: Any) -> Parts:
    """Return the outermost parts. Anything but a collection, or a call on one, is one part."""
    if isinstance(answer, str):
        text = respelled(answer)
        if not _STRUCTURE.search(text):
            return Parts("", [text], [])
        head, entries = collection(text)
        if any(entry.relation not in ("", ":", "=") for entry in entries):
            raise Unreadable(f"{quoted(answer)} has an inequality, and none is expected")
        listed = [entry.right for entry in entries if not entry.relation]
        keyed = [(entry.left, entry.right) for entry in entries if entry.relation]
        return Parts(head or ("(" if keyed or len(listed) > 1 else ""), listed, keyed)
    if isinstance(answer, Mapping):
        return Parts("{", [], list(answer.items()))
    if isinstance(answer, tuple):
        return Parts("(", list(answer), [])
    if isinstance(answer, list) or (isinstance(answer, np.ndarray) and answer.ndim):
        return Parts("[", list(answer), [])
    return Parts("", [answer], [])


def sequence_of(answer: Any, what: str) -> list[Any]:
    parts = parts_of(answer)
    if not parts.is_collection or parts.keyed:
        raise Unreadable(f"{what} must be a list, not {quoted(answer)}")
    return parts.listed


def key_of(name: object) -> str:
    """Return a key as it is compared: without case, spaces or joining marks, and in Latin."""
    text = str(name).casefold().replace("∞", "inf").replace("ℓ", "l")
    return "".join(min(spellings(c)) for c in text if c not in " \t\N{NO-BREAK SPACE}_-–()")
