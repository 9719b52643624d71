"""Answer sheets in TOML: writing a blank one, and reading one that a student has filled in."""

import json
import re
import shlex
import textwrap
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from exactrl.numbers import quoted
from proofs.exercises.answers.shapes import key_of
from proofs.exercises.course import Course
from proofs.exercises.drills import DRILLS
from proofs.exercises.marks import ExerciseError
from proofs.exercises.questions import id_of

VERSION = 1
MOST_BYTES = 10_000_000

_QUOTES = "Put each answer between three single quotes, as in \"4.3.i\" = '''\\frac{1}{2}'''."


@dataclass
class Sheet:
    """The student's name, the answers with their ids, and what else should be said."""

    student: str = ""
    answers: list[tuple[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def blank_sheet(course: Course, only: Sequence[str], student: str, file: Path | None) -> str:
    """Return a sheet for what is assigned. It begins with the command that marks just that."""
    ids = course.assigned(only)
    options = ["--only", ",".join(map(id_of, only))] if only else []
    options += ["--exercises", file.name] if file else []
    lines = [
        "# Write each answer between its three quotes. Leave it empty to skip it.",
        f"# Check the sheet with: proofs grade FILE {shlex.join(['--details', *options])}",
        f"version = {VERSION}",
        f"student = {json.dumps(student, ensure_ascii=False)}",
        "",
        "[answers]",
    ]
    if any(id in DRILLS for id in ids):
        lines.insert(0, "# The name sets the drills' numbers. For another, write a new sheet.")
    for id in ids:
        paragraphs = filter(None, repr(course.exercise(id, student)).splitlines())
        comments = [f"# {line}" for text in paragraphs for line in textwrap.wrap(text, 96)]
        lines += ["", *comments, f"\"{id}\" = ''''''"]
    return "\n".join([*lines, ""])


def read_sheet(path: Path, course: Course) -> Sheet:
    sheet, names = Sheet(), set()
    document = _document(path)
    for value in (value for key, value in document.items() if key_of(key) == "version"):
        _require_version(value)
    for key, value in document.items():
        if key_of(key) in ("student", "name"):
            names.add(" ".join(unicodedata.normalize("NFC", str(value)).split()))
        elif key_of(key) == "answers" and isinstance(value, dict):
            sheet.answers += _answers(value, "", course, sheet.notes)
        elif key_of(key) != "version":
            sheet.answers += _answers({key: value}, "", course, sheet.notes)
    if len(names - {""}) > 1:
        raise ExerciseError("it names more than one student")
    if not document:
        sheet.notes.append("The file is empty.")
    sheet.student = max(names, default="")[:200]
    return sheet


def _document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ExerciseError(f"a sheet may have {MOST_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
    except OSError as error:
        raise ExerciseError(str(error.strerror)) from None
    except UnicodeDecodeError:
        raise ExerciseError("the text is not UTF-8. Save the file as UTF-8.") from None
    try:
        return tomllib.loads(text, parse_float=_decimal)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise ExerciseError(f"it is not TOML: {error}, in {quoted(line)}. {_QUOTES}") from None
    except (ValueError, ArithmeticError, RecursionError):
        raise ExerciseError(f"a value is too long or too deep. {_QUOTES}") from None


def _decimal(text: str) -> str:
    """A decimal means what was typed, with or without quotes."""
    return str(Decimal(text))


def _require_version(version: Any) -> None:
    if not re.fullmatch(r"[1-9][0-9]{0,8}(\.0)?", text := str(version).strip()):
        raise ExerciseError(f"the version is a whole number, such as 1, not {quoted(version)}")
    if float(text) > VERSION:
        raise ExerciseError(
            f"the sheet has format version {text}, and this exactrl reads version {VERSION}. "
            "Upgrade exactrl."
        )


def _answers(
    table: dict[str, Any], outer: str, course: Course, notes: list[str]
) -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads the key 4.3.ii as three tables, one inside another."""
    for key, value in table.items():
        id = id_of(f"{outer}.{key}")
        if not course.has(id):
            notes.append(f"{quoted(id or key)} is not an exercise, so it is not marked.")
        elif isinstance(value, dict) and any(course.has(f"{id}.{inner}") for inner in value):
            yield from _answers(value, id, course, notes)
        elif isinstance(value, dict) and id not in course.ids and "." not in id:
            notes.append(f"Nothing under {quoted(id)} is an exercise, so it is not marked.")
        elif value.strip() if isinstance(value, str) else value not in ([], {}):
            yield id, value
