"""The catalogue, derived once as a user would, and the pages that list it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import exactrl as rl
import proofs
from proofs.catalog import CATALOG, sharing_runs
from proofs.catalog.derivations import hence, lemma
from proofs.catalog.entries import Entries
from proofs.kernel.axioms import Axiom

DOCS = Path(__file__).parents[3] / "docs"
KINDS = {"general": ("proved", True), "shapes": ("proved", False), "cited": ("cited", False)}


def listed(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `([\w.-]+)` \| (general|shapes|cited) \|", text, re.MULTILINE))


ROWS, ERRATA = listed("catalogue.md"), listed("errata.md")
MAIN_ROWS = [id for id in ROWS if not re.match("exercise|optimality|projections", id)]
IDS = [
    *(id + ending for id in ROWS for ending in ("", "/twin")),
    *(id + ending for id in ERRATA for ending in ("", "/repair")),
]


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    command = [sys.executable, "-m", "proofs", "check", "--json", "--seconds", "60", *IDS]
    done = subprocess.run(command, cwd=tmp_path_factory.mktemp("elsewhere"), capture_output=True)
    return {row["id"]: row for row in json.loads(done.stdout)}


def test_the_pages_list_every_entry_of_the_book_and_the_post():
    from_papers = re.compile(r"[A-Z]\d")

    assert set(IDS) == {id for id in CATALOG if not from_papers.match(id)}
    assert (len(MAIN_ROWS), len(ERRATA)) == (53, 9)


@pytest.mark.parametrize("id", ROWS)
def test_row_is_as_the_page_says_and_its_twin_is_refuted(derived, id):
    row, twin = derived[id], derived[f"{id}/twin"]

    assert (row["status"], row["general"]) == KINDS[ROWS[id]], row["reason"]
    assert (twin["status"], twin["general"]) == ("refuted", False), twin["reason"]
    assert (row["expected"], twin["expected"]) == (row["status"], "refuted")
    assert all([row["scope"], row["axioms"], twin["witness"]])


@pytest.mark.parametrize("id", ERRATA)
def test_erratum_is_refuted_and_its_repair_is_as_the_page_says(derived, id):
    printed, repair = derived[id], derived[f"{id}/repair"]

    assert (printed["status"], printed["expected"]) == ("refuted", "refuted"), printed["reason"]
    assert printed["witness"]
    assert (repair["status"], repair["general"]) == KINDS[ERRATA[id]], repair["reason"]


def test_the_page_counts_its_rows():
    general, shapes, cited = ([ROWS[id] for id in MAIN_ROWS].count(kind) for kind in KINDS)
    text = " ".join((DOCS / "catalogue.md").read_text(encoding="utf-8").split())

    assert f"{general} are proved in general, {shapes} on shapes or families, and {cited}" in text
    assert general >= 32
    assert cited <= 8


def checked(derive):
    return Entries().theorem("row", "a scope")(derive).check(10, 0)


@lemma(x="[0, 1]")
def squares_shrink(x):
    return proofs.le(x**2, x)


@lemma(x="[0, 2]")
def squares_always_shrink(x):
    return proofs.le(x**2, x)


def test_a_proof_gathers_the_axioms_and_steps_of_its_parts():
    verdict = checked(lambda: [squares_shrink, hence("So it goes on.", Axiom.INDUCTION)])

    assert (verdict.status, verdict.general, verdict.scope) == ("proved", True, "a scope")
    assert {"induction", "prose", "symbolic-runs"} <= set(verdict.axioms)
    assert [step.rule for step in verdict.steps if not step.depth] == ["lemma", "induction"]


def test_a_false_lemma_leaves_a_row_unknown_and_a_false_piece_refutes_it():
    assert checked(lambda: [squares_always_shrink]).status == "unknown"
    assert checked(lambda: [squares_always_shrink.claim]).status == "refuted"


def test_a_refutation_with_a_false_step_refutes_nothing():
    for step in (squares_always_shrink, squares_always_shrink.claim):
        row = Entries().refutation("row/twin", {"x": 2})(lambda step=step: [step])

        assert row.check(10, 0).status == "unknown"


def test_a_cited_row_falls_with_its_instances():
    row = Entries().cited("row", "classical")(lambda: [squares_always_shrink.claim])

    assert row.check(10, 0).status == "refuted"


def test_a_part_with_a_size_keeps_a_row_and_those_that_use_it_from_being_general():
    sized = proofs.claim(law=proofs.distributions(atoms=2))(lambda law: law.variance() >= 0)
    row = Entries().theorem("row", "2 atoms")(lambda: [squares_shrink, sized])

    assert [(v.status, v.general) for v in (row.check(10, 0), checked(lambda: [row]))] == [
        ("proved", False)
    ] * 2


def test_a_row_cannot_rest_on_a_twin_or_on_a_citation():
    for id in ("prop-4.4/twin", "lemma-4.32"):
        assert checked(lambda id=id: [CATALOG[id]]).status == "unknown"


def test_runs_are_shared_within_a_block_and_not_beyond_it():
    runs = []

    def derive():
        runs.append(None)
        yield hence("Nothing to show.")

    row = Entries().theorem("row", "")(derive)
    with sharing_runs():
        checked(lambda: [row, row])
        row.check(10, 0)
    row.check(10, 0)

    assert len(runs) == 2


@pytest.mark.parametrize(
    ("id", "metric"), [("cex-ks", rl.kolmogorov), ("cex-tv", rl.total_variation)]
)
def test_counterexample_is_found_and_reproduces_with_the_library_alone(id, metric):
    mdp, pi, u, v = CATALOG[id].check(10, 1).witness.values()
    after = metric(*(rl.bellman.apply(mdp, eta, pi) for eta in (u, v)))

    assert mdp.gamma > 0
    assert after == metric(u, v) > 0
