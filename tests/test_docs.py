"""The parts of the docs that doctest does not run."""

import json
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactrl
import proofs
from exactrl import size_limits
from proofs.cli import main
from proofs.kernel.axioms import Axiom

DOCS = Path(__file__).parent.parent / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_example_file_gets_the_verdicts_that_the_page_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    [source] = re.findall(r"```python\n(.*?)```", page("proofs.md"), re.DOTALL)
    (tmp_path / "claims.py").write_text(source, encoding="utf-8")
    result = CliRunner().invoke(main, ["check", str(tmp_path / "claims.py"), "--json"])

    assert [row["status"] for row in json.loads(result.stdout)] == ["proved", "proved", "refuted"]


def test_the_axioms_are_listed_as_the_kernel_states_them():
    text = page("soundness.md").replace(r"\|", "|")

    assert all(f"| `{axiom.label}` | {axiom.value} |" in text for axiom in Axiom)


def test_the_limits_are_listed_with_their_defaults():
    rows = re.findall(r"\| `(\w+)` \| ([\d,]+) \|", page("limits.md"))

    assert {name: int(default.replace(",", "")) for name, default in rows} == size_limits._LIMITS


@pytest.mark.parametrize("package", [exactrl, proofs])
def test_the_reference_lists_every_public_name(package):
    assert [name for name in package.__all__ if f"`{name}`" not in page("reference.md")] == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "path", [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
