"""Marking 200 full answer sheets, in which nearly no two students type the same answer."""

import re
import tempfile
from pathlib import Path
from random import Random

import proofs
from proofs.exercises import Choice, Expression
from proofs.exercises.chapter import CHAPTER
from proofs.exercises.drills import DRILLS

STUDENTS = 200


def answer(exercise, random):
    """Return the solution with other numbers in it, which may spoil it, and spaced in a new way."""
    text = re.search("`(.*?)`", exercise.solution)[1]
    k = random.randint(2, 10_000)
    if isinstance(exercise.checker, Choice):
        return random.choice([text, text, "a", "b"])
    if isinstance(exercise.checker, Expression) and text != "inf":
        return f"{k}({text})/{k + random.choice([0, 0, 0, 1, -1])}"
    changes = {
        "gamma=1/2": f"gamma={k}/10001",
        "gamma=9/10": f"gamma={k}/10001",
        "δ(0), δ(ε)": f"δ({k}), δ({k} + ε)",
        "δ(0), Pareto": f"δ({k}), Pareto",
        "δ(1)": f"δ({k}/77)",
        "δ(1/4)": f"δ({k}/7000)",
        "δ(4)": f"δ({k}/3000)",
        "U{0, 2}": f"U{{0, {k}/5000}}",
        ", 2^j": f", {k} * 2^j",
        "R + ": f"{k}R/{k + random.choice([0, 1])} + ",
        "<= E": f"<= {k}/{k + random.choice([0, 1])} * E",
        "γ^(": f"{k}/{k} * γ^(",
        "sqrt(2), ": f"{k} sqrt(2)/{k}, ",
    }
    for old, new in changes.items():
        text = text.replace(old, new)
    return re.sub(r"(?<=[,(])|(?=\))|$", lambda _: " " * random.randint(0, 15), text)


def write_sheets(folder):
    random = Random(0)
    for n in range(STUDENTS):
        student = f"Student {n}"
        exercises = [*CHAPTER, *(proofs.drill(id, student) for id in DRILLS)]
        lines = [f"\"{x.id}\" = '''{answer(x, random)}'''" for x in exercises]
        text = "\n".join(["version = 1", f'student = "{student}"', "[answers]", *lines])
        (folder / f"{n}.toml").write_text(text, encoding="utf-8")


def mark_a_class():
    """The time includes writing the sheets."""
    with tempfile.TemporaryDirectory() as folder:
        write_sheets(Path(folder))
        sheets = proofs.grade(folder, only=["4", "drill"])
    statuses = [mark.status for sheet in sheets for mark in sheet.marks.values()]
    assert len(statuses) == STUDENTS * (len(CHAPTER) + len(DRILLS))
    assert set(statuses) == {"correct", "incorrect"}
    return sheets


TIMED = {f"Mark {STUDENTS} full answer sheets": (mark_a_class, 60)}
