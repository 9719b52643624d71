"""`proofs check`, as people and programs call it."""

import io
import json
import sys

import pytest
from click.testing import CliRunner
from rich.console import Console

from proofs.catalog import CATALOG
from proofs.cli import main
from proofs.cli.report import Checked, print_table

PROVED = "fine = proofs.contraction(rl.bellman, rl.cramer, 'sqrt(gamma)')\n"
REFUTED = "wrong = proofs.claim(x=proofs.reals())(lambda x: x > 0)\n"
UNKNOWN = "open_ = proofs.claim(x=proofs.reals())(lambda x: rl.exp(x) > x**3 / 6)\n"
RAISING = "broken = proofs.claim(x=proofs.reals())(lambda x: undefined_name)\n"


def check(*arguments):
    return CliRunner().invoke(main, ["check", "--seconds", "0.2", *map(str, arguments)])


@pytest.fixture
def claims_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text, **options):
        path = tmp_path / "claims.py"
        path.write_text(f"import exactrl as rl\nimport proofs\n{text}", **options)
        return path

    return write


def test_the_table_gives_statement_verdict_and_scope():
    result = check("prop-4.4", "prop-4.4/twin")

    assert result.exit_code == 0
    for text in ("maximum norm", "proved", "all finite MDPs", "refuted", "all as expected"):
        assert text in result.stdout


@pytest.mark.parametrize("width", [60, 80, 140])
def test_no_word_is_cut_off_at_any_width(width):
    entry = CATALOG["visit-return-discounted"]
    verdict, console = entry.check(10, 0), Console(width=width, file=io.StringIO())
    print_table([Checked(entry, verdict, 0)], console, details=False)

    assert {*entry.statement.split(), *verdict.scope.split()} <= {*console.file.getvalue().split()}


@pytest.mark.parametrize(
    ("text", "code"),
    [(PROVED, 0), (PROVED + REFUTED + UNKNOWN, 1), (PROVED + RAISING, 2), (PROVED + UNKNOWN, 3)],
)
def test_the_exit_code_tells_the_worst_outcome(claims_file, text, code):
    assert check(claims_file(text)).exit_code == code


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (["wrong", "wrong"], ["wrong"]),
        (["T01"], ["T01"]),
        (["prop-4.4"], ["fine", "wrong", "T01", "prop-4.4"]),
        (["prop-4.4", "fine"], ["fine", "prop-4.4"]),
    ],
)
def test_the_words_after_a_file_are_its_names_or_else_ids(claims_file, words, ids):
    path = claims_file(PROVED + REFUTED + REFUTED.replace("wrong", "T01"))

    assert [row["id"] for row in json.loads(check(path, *words, "--json").stdout)] == ids


def test_a_refuted_claim_is_shown_with_its_witness(claims_file):
    assert "x = 0" in check(claims_file(REFUTED)).stdout


def test_what_a_file_prints_stays_out_of_the_json(claims_file):
    result = check(claims_file(f"print('hello')\n{PROVED}again = fine\n"), "--json")

    assert [row["id"] for row in json.loads(result.stdout)] == ["fine"]


def test_a_docstring_is_not_read_as_markup(claims_file):
    text = '@proofs.claim()\ndef odd():\n    """[/bold] and [red]"""\n    return True\n'

    assert "[/bold] and [red]" in check(claims_file(text)).stdout


def test_a_file_saved_on_windows_reads_the_same(claims_file):
    path = claims_file(PROVED.replace("gamma", "γ"), encoding="utf-8-sig", newline="\r\n")

    assert check(path).exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def (", "line 3"),
        ("rl.MDP({'x': [(0.5, 'x', 0)]}, 0.9)", "line 3: ModelError: state 'x'"),
        ("raise SystemExit(0)", "SystemExit"),
        ("x = 1", "names no statement"),
    ],
)
def test_a_bad_file_gets_its_cause_and_no_traceback(claims_file, text, message):
    result = check(claims_file(text))

    assert result.exit_code == 2
    assert message in result.stderr
    assert "Traceback" not in result.output


@pytest.mark.parametrize(
    ("target", "message"), [("prop4.4", "prop-4.4"), ("no.py", "no such file")]
)
def test_an_unknown_target_is_bad_input(target, message):
    result = check(target)

    assert result.exit_code == 2
    assert message in result.stderr
