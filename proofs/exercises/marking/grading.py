"""Marking answer sheets."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from exactrl.numbers import read_count
from proofs.exercises.course import Course, course_of
from proofs.exercises.marking.sheets import Sheet, read_sheet
from proofs.exercises.marking.workers import Failure, run_apart
from proofs.exercises.marks import ExerciseError, Mark, undecided, unreadable
from proofs.exercises.questions import id_of
from proofs.statements.statement import DEFAULT_SECONDS, read_seconds

_MOST_NOTES = 20

# The id, the seed of a drill, and the answer.
Task = tuple[str, str, Any]


@dataclass(frozen=True)
class Graded:
    """One sheet's marks.

    Attributes:
        marks: The mark of each assigned part that is answered.
        points: What each assigned part is worth.
        error: Why the sheet cannot be read, if it cannot.
        notes: What else the student or the instructor should know.
    """

    path: Path
    student: str
    marks: Mapping[str, Mark]
    points: Mapping[str, int]
    error: str = ""
    notes: tuple[str, ...] = ()

    def earned(self, id: str) -> Fraction:
        return self.marks[id].score * self.points[id] if id in self.marks else Fraction(0)

    @property
    def score(self) -> Fraction:
        return sum(map(self.earned, self.marks), Fraction(0))

    @property
    def out_of(self) -> int:
        return sum(self.points.values())


def grade(
    *paths: str | os.PathLike[str],
    only: Iterable[str] = (),
    exercises: str | os.PathLike[str] | None = None,
    seconds: float = DEFAULT_SECONDS,
    jobs: int | None = None,
) -> list[Graded]:
    """Mark sheets, and the .toml files in folders, in other processes.

    `only` names what was assigned, and `exercises` is a Python file of your own. An answer that
    takes more than `seconds`, or that crashes its process, is undecided.
    """
    file = None if exercises is None else Path(exercises).resolve()
    course = course_of(file)
    points = course.points([only] if isinstance(only, str) else only)
    processes = (os.cpu_count() or 1) if jobs is None else read_count(jobs, "jobs", least=1)
    run = partial(run_apart, seconds=read_seconds(seconds), jobs=processes)
    found = [sheet for path in paths for sheet in _sheets_in(Path(path))]
    sheets = run(partial(_read, file), found)
    # Many students give the same answer, which is then marked once.
    wanted = [_tasks(sheet, course, points) for sheet in sheets]
    tasks = {key: task for sheet in wanted for key, task in sheet}
    results = dict(zip(tasks, run(partial(_mark, file), list(tasks.values())), strict=True))
    names = Counter(sheet.student.casefold() for sheet in sheets if isinstance(sheet, Sheet))

    graded = []
    for path, sheet, own in zip(found, sheets, wanted, strict=True):
        if isinstance(sheet, Failure):
            graded.append(Graded(path, "", {}, points, f"Cannot read the sheet: {sheet.cause}"))
            continue
        marks = _collected([(course.ids_within(task[0]), results[key]) for key, task in own])
        notes = sheet.notes[:_MOST_NOTES]
        if extra := [
            id for id, _ in sheet.answers if points.keys().isdisjoint(course.ids_within(id))
        ]:
            notes.append(f"Not assigned, so not marked: {', '.join(dict.fromkeys(extra))}.")
        if sheet.student and names[sheet.student.casefold()] > 1:
            notes.append("Another sheet has the same student's name.")
        ordered = {id: marks[id] for id in points if id in marks}
        graded.append(Graded(path, sheet.student, ordered, points, notes=tuple(notes)))
    return graded


def _sheets_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() == ".toml" and file.is_file() and not file.name.startswith(".")
    )


def _read(file: Path | None, path: Path) -> Sheet | Failure:
    try:
        return read_sheet(path, course_of(file))
    except ExerciseError as error:
        return Failure(str(error))


def _tasks(
    sheet: Sheet | Failure, course: Course, assigned: Iterable[str]
) -> list[tuple[str, Task]]:
    if isinstance(sheet, Failure):
        return []
    tasks: dict[str, list[Task]] = {}
    for id, answer in sheet.answers:
        if not set(assigned).isdisjoint(course.ids_within(id)):
            seed = sheet.student if id.startswith("drill") else ""
            tasks.setdefault(id, []).append((id, seed, answer))
    # A second answer already voids a part, so a sheet cannot ask for more work than that.
    return [(repr(task), task) for repeats in tasks.values() for task in repeats[:2]]


def _mark(file: Path | None, task: Task) -> dict[str, Mark]:
    id, seed, answer = task
    marks = course_of(file).exercise(id, seed).marks(answer)
    return {id_of(part): mark for part, mark in marks.items()}


def _collected(results: Sequence[tuple[list[str], Any]]) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    for ids, result in results:
        if isinstance(result, Failure):
            result = dict.fromkeys(ids, undecided(f"It was not marked, since {result.cause}."))
        for id, mark in result.items():
            marks[id] = unreadable("It is answered twice; keep one.") if id in marks else mark
    return marks
