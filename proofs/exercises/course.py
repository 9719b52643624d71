"""The exercises that can be asked for by id."""

import difflib
import runpy
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from exactrl.numbers import quoted
from proofs.exercises.chapter import CHAPTER
from proofs.exercises.drills import DRILLS, drill
from proofs.exercises.marks import ExerciseError
from proofs.exercises.questions import Exercise, id_of, whole


class Course:
    """The chapter, the drills, and an instructor's own exercises."""

    def __init__(self, own: Iterable[Exercise] = ()) -> None:
        own = list(own)
        self._parts: dict[str, Exercise] = {}
        for part in [*CHAPTER, *own]:
            id = id_of(part.id)
            if any(_is_within(id, x) or _is_within(x, id) for x in [*self._parts, *DRILLS]):
                raise ExerciseError(f"the id {quoted(part.id)} is taken, or is part of another")
            self._parts[id] = part
        self.ids = [*self._parts, *DRILLS]
        self._within: dict[str, list[str]] = {}
        for id in self.ids:
            for depth in range(id.count(".") + 1):
                self._within.setdefault(id.rsplit(".", depth)[0], []).append(id)
        self._usual = [id_of(part.id) for part in own or CHAPTER]

    def has(self, name: object) -> bool:
        return id_of(name) in self._within

    def ids_within(self, name: object) -> list[str]:
        """Return the ids of the parts that a name covers: "4.3" has two, and "drill" has all."""
        id = id_of(name)
        if id in self._within:
            return self._within[id]
        near = difflib.get_close_matches(id[:40], self.ids)
        hint = f"Did you mean {' or '.join(near)}?" if near else "`proofs exercise` lists them."
        raise ExerciseError(f"there is no exercise {quoted(name)}. {hint}")

    def assigned(self, only: Iterable[str] = ()) -> list[str]:
        """Return the parts that are named; else the instructor's own, or else the chapter's."""
        return list(dict.fromkeys(x for name in only for x in self.ids_within(name))) or self._usual

    def points(self, only: Iterable[str] = ()) -> dict[str, int]:
        return {id: self.exercise(id).points for id in self.assigned(only)}

    def exercise(self, name: object, seed: object = 0) -> Exercise:
        id, ids = id_of(name), self.ids_within(name)
        if ids == [id]:
            return drill(id, seed) if id in DRILLS else self._parts[id]
        depth = id.count(".") + 2
        children = dict.fromkeys(".".join(x.split(".")[:depth]) for x in ids)
        return whole(id, [self.exercise(child, seed) for child in children])


def _is_within(id: str, outer: str) -> bool:
    return f"{id}.".startswith(f"{outer}.")


@cache
def course_of(file: Path | None = None) -> Course:
    """Return the course with the exercises at the top level of a Python file, which is run."""
    if file is None:
        return Course()
    try:
        values = runpy.run_path(str(file)).values()
    except (Exception, SystemExit) as error:
        raise ExerciseError(f"{file}: {type(error).__name__}: {error}") from None
    found = [x for value in values for x in (value if isinstance(value, list) else [value])]
    if not (own := dict.fromkeys(x for x in found if isinstance(x, Exercise))):
        raise ExerciseError(f"{file} has no Exercise, or list of them, at its top level")
    return Course(own)


def exercise(id: str, seed: object = 0) -> Exercise:
    """Return an exercise of the chapter, one of its parts, or a drill with this seed.

    Examples:
        >>> exercise("4.3.ii").check("γ(1-λ)/(1-γλ)").status
        'correct'
    """
    return course_of().exercise(id, seed)
