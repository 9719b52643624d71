"""Answer sheets, and the two commands."""

import csv
import io
import json
import re
import shlex
from fractions import Fraction

import pytest
from click.testing import CliRunner

import proofs
from proofs.cli import main
from proofs.exercises.chapter import CHAPTER

SHEET = r"""version = 1
student = "Student 1"

[answers]
"4.3.i" = 'γ^(n+1)'
"4.3.ii" = '''\frac{γ(1-λ)}{1-γλ}'''
"4.4.c" = 1.5
"4.13" = ["2", "inf"]
"4.16" = { mdp = { x = [[1, "x", 0]] }, gamma = 0.5, first = "δ(0)", second = { x = "δ(1)" } }
"""
SCORES = {"4.3.i": 0, "4.3.ii": 1, "4.4.c": 1, "4.13": Fraction(1, 2), "4.16": 1}
OWN = """
import os
from proofs.exercises import Exercise, Satisfying, correct

def judge(x):
    while x == 1:
        pass
    if x == 2:
        os._exit(1)
    return correct(str(1 / int(x)))

own = Exercise("HW 1", "A test", "Name a number.", Satisfying(judge), points=5)
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def saved(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def scores(sheet):
    return {id: mark.score for id, mark in sheet.marks.items()}


def test_sheets_saved_in_other_ways_mark_the_same(tmp_path):
    saved(
        tmp_path,
        plain=SHEET,
        windows="\N{ZERO WIDTH NO-BREAK SPACE}" + SHEET.replace("\n", "\r\n"),
        case=re.sub(r"version|student|answers|\.i+|mdp|gamma", lambda x: x[0].upper(), SHEET),
        spacing=SHEET.replace('"4.3.ii"', '" Exercise 4.3 (ii) "').replace("student", '" Student"'),
        dotted=re.sub(r'(?m)^"(.*?)" =', r"\1 =", SHEET),
        pasted=SHEET.replace(" = ", " =\N{NO-BREAK SPACE}"),
        flat=SHEET.replace("[answers]", "").replace("version = 1", ""),
        escapes=SHEET.replace("'''", '"'),
        whole=re.sub(r'"4.3.i" = (.*)\n"4.3.ii" = (.*)', r'"4.3" = [\1, \2]', SHEET),
    )

    sheets = proofs.grade(tmp_path)

    assert [(x.student, scores(x), x.error) for x in sheets] == [("Student 1", SCORES, "")] * 9
    assert {(x.score, x.out_of) for x in sheets} == {(Fraction(7, 2), len(CHAPTER))}
    assert "same student" in sheets[0].notes[0]


def test_a_name_is_the_same_however_its_accents_are_stored(tmp_path):
    saved(tmp_path, a='student = "Zoë"', b='student = "Zoe\N{COMBINING DIAERESIS}"')

    assert ["same student" in sheet.notes[0] for sheet in proofs.grade(tmp_path)] == [True, True]


def test_a_sheet_that_cannot_be_read_costs_only_itself(tmp_path):
    saved(
        tmp_path,
        a=SHEET.replace("1.5", "3/2"),
        b=SHEET.replace("version = 1", "version = 2"),
        c=SHEET.encode("utf-16"),
        d="x = " + "[" * 10_000,
        e=SHEET + f'"4.5" = "{"7" * 1_000_000}"\n"4.99" = "1"\n"4.3 II" = "γ"',
    )

    *broken, last = proofs.grade(tmp_path)

    for sheet, words in zip(broken, ["line 7", "Upgrade", "UTF-8", "too deep"], strict=True):
        assert (words in sheet.error, sheet.score) == (True, 0)
    assert scores(last) == SCORES | {"4.5": 0, "4.3.ii": 0}
    assert "twice" in last.marks["4.3.ii"].feedback
    assert "4.99" in last.notes[0]
    assert run("grade", tmp_path).exit_code == 2


def test_an_answer_that_stalls_or_crashes_costs_only_itself(tmp_path):
    (own := tmp_path / "own.py").write_text(OWN)
    saved(tmp_path, **{str(n): f'"hw1" = {n}' for n in range(4)})

    sheets = proofs.grade(tmp_path, exercises=own, seconds=1.5, jobs=1)

    marks = [sheet.marks["hw.1"] for sheet in sheets]
    assert [mark.status for mark in marks] == ["undecided"] * 3 + ["correct"]
    for mark, words in zip(marks, ["ZeroDivisionError", "1.5 s", "crashed", ""], strict=True):
        assert words in mark.feedback
    assert [sheet.score for sheet in sheets] == [0, 0, 0, 5]
    assert run("grade", tmp_path / "2.toml", "--exercises", own).exit_code == 3


def test_the_command_on_a_blank_sheet_marks_what_the_sheet_asks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "our own.py").write_text(OWN, encoding="utf-8")
    options = ["--only", "Exercise 4.3 (II),drill.value,HW 1", "--exercises", "our own.py"]
    text = run("exercise", "--sheet", *options).stdout
    saved(tmp_path, sheet=text)
    command = re.search("with: proofs (.*)", text)[1].replace("FILE", "sheet.toml")

    assert " 0/7 " in run(*shlex.split(command)).stdout


def test_a_blank_sheet_filled_with_the_solutions_earns_everything(tmp_path):
    path, only = tmp_path / "sheet.toml", ["--only", "4,drill"]
    assert run("exercise", "--sheet", path, "--student", 'Student "7"', *only).exit_code == 0
    [blank] = proofs.grade(path)

    def filled(line):
        solution = proofs.exercise(line[1], 'student "7"').solution
        return f"\"{line[1]}\" = '''{re.search('`(.*?)`', solution)[1]}'''"

    text = re.sub(r"\"(\S+)\" = ''''''", filled, path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")
    [full] = proofs.grade(path, only=["4", "drill"])

    assert (blank.marks, blank.error, blank.notes) == ({}, "", ())
    assert full.score == full.out_of > len(CHAPTER)
    assert run("exercise", "--sheet", path).exit_code == 2
    assert path.read_text(encoding="utf-8") == text


def test_csv_keeps_a_students_text_as_text(tmp_path):
    names = ["=1+1", "+1", "-2", "@A1", "1/2", "007", 'Zoë, "Z"']
    saved(tmp_path, **{str(n): f"student = '{x}'\n'4.5' = '=1'" for n, x in enumerate(names)})
    out = tmp_path / "marks.csv"

    result = run("grade", tmp_path, "--csv", out, "--only", "4.5,4.10", "--details")

    rows = list(csv.DictReader(io.StringIO(out.read_bytes().decode("utf-8-sig"))))
    assert result.exit_code == 0
    assert [row["student"] for row in rows] == [*(f"'{x}" for x in names[:-1]), names[-1]]
    assert {(x["score 4.5"], x["score 4.10"], x["max_score"]) for x in rows} == {("0", "", "2")}
    assert rows[0]["feedback 4.5"].startswith("unreadable")


@pytest.mark.parametrize(
    ("texts", "score"),
    [({"a": SHEET}, 1.5), ({"a": "]"}, 0), ({}, 0), ({"a": SHEET, "b": SHEET}, 0)],
    ids=["marked", "unreadable", "missing", "two"],
)
def test_gradescope_always_gets_its_results(tmp_path, texts, score):
    out = tmp_path / "results" / "results.json"

    result = run("grade", saved(tmp_path, **texts), "--gradescope", out, "--only", "4.3,4.13")

    results = json.loads(out.read_text())
    assert result.exit_code == 0
    assert results["score"] == sum(test["score"] for test in results["tests"]) == score
    assert [test["name"] for test in results["tests"]] == ["4.3.i", "4.3.ii", "4.13"]
    for test in results["tests"]:
        assert test["status"] == ("passed" if test["score"] == test["max_score"] else "failed")
        assert (bool(test["output"]), test["visibility"]) == (True, "visible")


def test_the_table_has_the_score_and_the_feedback(tmp_path):
    saved(tmp_path, a=SHEET.replace("Student 1", r"[red]\u001b[2J"))

    output = run("grade", tmp_path, "--details", "--only", "4.3").output

    assert re.search(r"\[red\]\?\[2J .* 1/2 ", output)
    assert "your modulus is 1/8" in output
    assert "Not assigned, so not marked: 4.4.c, 4.13, 4.16" in output


def test_a_question_is_printed_whatever_the_encoding_of_the_output():
    result = CliRunner(charset="cp1252").invoke(main, ["exercise", "4.3.ii"])

    assert "λ" in result.stdout_bytes.decode("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([], 0, "4.14.iv"),
        (["4.3.ii"], 0, "least modulus"),
        (["4.3.ii", "--hint"], 0, "geometric"),
        (["4.3.ii", "--solution"], 0, "γ(1 - λ)/(1 - γλ)"),
        (["4.3.ii", "-γ(λ-1)", "/", "(1-γλ)"], 0, "correct: Read as"),
        (["4.3.ii", "γλ", "--json"], 1, '"status": "incorrect"'),
        (["4.3.ii", "γ +"], 2, "unreadable"),
        (["4.8.a", "γ + log(sqrt(1 + γ^2) + γ) + log(sqrt(1 + γ^2) - γ)"], 3, "undecided"),
        (["4.23"], 2, "no exercise"),
        (["4.5", "--hnt"], 2, "--hnt"),
    ],
)
def test_the_students_command(arguments, code, words):
    result = run("exercise", *arguments)

    assert (result.exit_code, words in result.output) == (code, True)
