"""Marks as CSV, and as Gradescope's results.json."""

import csv
import io
import json
from collections.abc import Sequence
from fractions import Fraction

from proofs.exercises.marking.grading import Graded
from proofs.exercises.marks import Outcome

NO_ANSWER = "No answer."


def rounded(score: Fraction) -> int | float:
    return int(score) if score.denominator == 1 else round(float(score), 4)


def remarks(sheet: Graded) -> str:
    """Return what needs a person's attention."""
    undecided = [id for id, mark in sheet.marks.items() if mark.status is Outcome.UNDECIDED]
    review = f"Undecided, so to be marked by hand: {', '.join(undecided)}." if undecided else ""
    return " ".join(filter(None, [sheet.error, *sheet.notes, review]))


def _as_text(cell: str) -> str:
    """A spreadsheet would run =A1, and make a date of 1/2. After an apostrophe it does neither."""
    return f"'{cell}" if cell and not cell[0].isalpha() else cell


def as_csv(sheets: Sequence[Graded], details: bool = False) -> str:
    """Return a row for each sheet, with the score of each part, and with `details` its feedback."""
    ids = list(sheets[0].points) if sheets else []
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    # A heading of 4.10 would become the number 4.1.
    headings = [f"{kind} {id}" for kind in ("score", "feedback")[: 1 + details] for id in ids]
    writer.writerow(["student", "file", "score", "max_score", "notes", *headings])
    for sheet in sheets:
        names = map(_as_text, (sheet.student, str(sheet.path)))
        scores = [rounded(sheet.earned(id)) if id in sheet.marks else "" for id in ids]
        feedback = [repr(sheet.marks[id]) if id in sheet.marks else "" for id in ids if details]
        totals = [rounded(sheet.score), sheet.out_of, _as_text(remarks(sheet))]
        writer.writerow([*names, *totals, *scores, *feedback])
    return out.getvalue()


def as_gradescope(sheet: Graded) -> str:
    tests = [
        {
            "name": id,
            "score": rounded(sheet.earned(id)),
            "max_score": points,
            "status": "passed" if sheet.earned(id) == points else "failed",
            "output": repr(sheet.marks[id]) if id in sheet.marks else sheet.error or NO_ANSWER,
            "output_format": "text",
            "visibility": "visible",
        }
        for id, points in sheet.points.items()
    ]
    results = {"score": rounded(sheet.score), "output": remarks(sheet), "output_format": "text"}
    return json.dumps(results | {"tests": tests}, indent=2) + "\n"
