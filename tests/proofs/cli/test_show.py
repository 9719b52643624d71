"""Proofs as people read them, the replay of derivations, and the table in the manual."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactrl as rl
import proofs
from exactrl.notebook import typeset
from proofs.cli import main
from proofs.provers import bounds

FILE = """
import exactrl as rl, proofs
halved = proofs.contraction(rl.step(lambda t, G: t.gamma * G / {}), rl.cramer, 1)
law = proofs.regularity(rl.Transport(abs, name="<b>$_%"))
priced = proofs.identity()(lambda c: proofs.eq(c.n @ c.r, c.h @ c.V))
square = proofs.claim(x=proofs.reals())(lambda x: proofs.le(x, abs(x)))
wrong = proofs.convexity(rl.wasserstein(2), 1)
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "mine.py").write_text(FILE.format(2))
    return path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_each_step_is_shown_with_its_rule(file):
    shown = run("show", file)

    assert shown.exit_code == 1
    assert "scaled by gamma/2 and shifted, has gain" in shown.stdout
    assert "The library solves -gamma*n P - h + n = 0.  [linear-solve]" in shown.stdout
    assert "Take t = 1/2.  [witness]" in shown.stdout
    assert "couplings: For a convex cost" in shown.stdout


def test_latex_escapes_names_and_sets_formulas(file):
    shown = run("show", file, "law", "halved", "square", "--latex")

    assert shown.exit_code == 0
    assert r"\textless{}b\textgreater{}\$\_\%" in shown.stdout
    assert r"\sqrt{\gamma}" in shown.stdout
    assert r"So D\({}^{1/2}\) is a seminorm" in shown.stdout
    assert shown.stdout.count("{") == shown.stdout.count("}")


def test_an_entry_of_the_catalogue_is_shown():
    shown = run("show", "prop-4.20")

    assert shown.exit_code == 0
    assert "has gain gamma**(1/p).  [scale]" in shown.stdout


def test_an_unknown_name_is_bad_input(file):
    assert run("show", file, "nothing").exit_code == run("show", "prop-0").exit_code == 2


def test_a_derivation_replays_until_its_statement_or_its_record_changes(file, tmp_path):
    out = tmp_path / "out"
    run("check", file, "--certificates", out)
    assert {path.stem for path in out.iterdir()} == {"halved", "law", "priced", "square"}
    assert run("replay", file, out).exit_code == 0

    record = json.loads((out / "law.json").read_text())
    (out / "law.json").write_text(json.dumps({**record, "axioms": []}))
    file.write_text(FILE.format(3))
    assert (
        "differs from the stored one in its axioms" in run("replay", file, out / "law.json").stdout
    )
    assert run("replay", file, out / "halved.json").exit_code == 1


def test_a_certificate_does_not_pass_for_another_kind_of_statement():
    derived = proofs.regularity(rl.cramer)
    claimed = proofs.claim(x=proofs.reals())(lambda x: proofs.le(x, abs(x)))

    for stated, other in ((derived, claimed), (claimed, derived)):
        with pytest.raises(proofs.CertificateRejected):
            proofs.replay(stated, other.check().certificate)


def test_notebooks_get_escaped_layouts():
    metric = rl.Transport(abs, name="<b>")
    table = proofs.modulus_table([rl.bellman, rl.optimality], [metric])

    for result in (proofs.regularity(metric).check(), table):
        assert "&lt;b&gt;" in typeset(result).html
        assert "<b>" not in typeset(result).html
    assert r"\gamma" in table[rl.bellman, metric]._repr_latex_()
    assert "no upper bound" in table[rl.optimality, metric]._repr_latex_()


def test_the_manual_has_the_table_of_today(monkeypatch):
    monkeypatch.setattr(bounds, "guard", lambda *_: "")  # Half of the time, and tested elsewhere.
    page = Path(__file__).parents[3] / "docs" / "moduli.md"

    assert proofs.modulus_table().markdown() in page.read_text(encoding="utf-8")
