"""Certificates: written, read back, replayed, and refused."""

import ast
import copy
import json
import sys
from itertools import cycle
from pathlib import Path

import pytest
import z3
from click.testing import CliRunner

import proofs
from proofs import CertificateError, CertificateRejected, claim, le, reals, replay
from proofs.claims.checksums import sealed
from proofs.cli import main

STORED = Path(__file__).with_name("certificates") / "triangle.json"
SOURCE = """
import proofs
R = proofs.reals()
triangle = proofs.claim(x=R, y=R)(lambda x, y: proofs.le(abs(x + y), abs(x) + abs(y)))
"""
MOTZKIN = "motzkin = proofs.claim(x=R, y=R)(lambda x, y: x**4*y**2 + x**2*y**4 + 1 >= 3*(x*y)**2)"


def triangle(scale=1, interval="(-oo, oo)"):
    domain = reals(interval)
    return claim(x=domain, y=domain)(lambda x, y: le(abs(x + y), scale * (abs(x) + abs(y))))


@pytest.fixture
def certificate():
    return json.loads(STORED.read_text(encoding="utf-8"))


def test_a_stored_certificate_of_version_one_replays_with_no_solver(monkeypatch):
    for module in ("z3", "scipy.optimize"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delattr("subprocess.Popen")

    assert replay(triangle(), STORED).status == "proved"


@claim(m=proofs.mdps(1, 2, episodic=True), pi=proofs.policies("m"), law=proofs.distributions(2))
def every_kind_of_variable(m, pi, law):
    return le(m.gamma * pi[0][0] * law.mean(), abs(law.mean()))


def test_shapes_keep_the_names_that_stored_certificates_use():
    assert replay(every_kind_of_variable, STORED.with_name("shapes.json")).status == "proved"


def test_the_kernel_imports_no_solver():
    for path in Path(proofs.__file__).with_name("kernel").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not any(word in ast.unparse(node) for word in ("z3", "scipy", "subprocess"))


@pytest.mark.parametrize(
    "changed",
    [
        triangle(scale="999/1000"),
        triangle(scale=2),
        triangle(interval="[0, 1]"),
        claim(x=reals(), y=reals())(lambda x, y: proofs.lt(abs(x + y), abs(x) + abs(y))),
        claim(x=reals(), y=reals())(lambda x, y: True),
        claim(x=reals(), y=reals())(lambda x, y: 1 / 0),
        claim(x=reals(), z=reals())(lambda x, z: le(abs(x + z), abs(x) + abs(z))),
        claim(x=reals(), y=reals(), n=proofs.integers(1, 2))(lambda x, y, n: True),
    ],
)
def test_a_changed_claim_is_rejected(changed):
    with pytest.raises(CertificateRejected, match="does not prove the claim"):
        replay(changed, STORED)


def test_a_certificate_cannot_state_a_wider_scope_than_was_checked():
    narrow = triangle(interval="[0, 1]")
    boastful = sealed({**narrow.check().certificate, "scope": triangle().scope})

    with pytest.raises(CertificateRejected, match="another scope\nIt was made for x: a real in"):
        replay(narrow, boastful)


def test_the_addresses_of_functions_are_no_part_of_a_scope():
    first, second = (
        claim(f=proofs.one_of([lambda x: x * x]), x=reals())(lambda f, x: le(0, f(x))) for _ in "12"
    )

    assert first.scope != second.scope
    assert replay(second, first.check().certificate).status == "proved"


def defining(function, *arguments):
    return {"rule": "define", "variable": "z", "function": function, "arguments": list(arguments)}


@pytest.mark.parametrize(
    ("polynomials", "step", "message"),
    [
        (
            [[["1", "x"], ["1", "y"], ["1"]]],
            {"rule": "sum", "terms": [["1"] + [0] * 3000]},
            "large",
        ),
        ([[["1"], ["1"] + ["x"] * 30_000]], {"rule": "sum", "terms": [["1"] + [0] * 50]}, "large"),
        ([[["9" * 10_000]]], {"rule": "sum", "terms": [["1"] + [0] * 5000]}, "large"),
        (
            [[["1", f"u{i}"], ["1", f"v{i}"]] for i in range(24)],
            {"rule": "sum", "terms": [["1", *range(24)]]},
            "large",
        ),
        ([[["1"]], [["100003"]]], defining("power", [1, 0], [0, 1]), "denominator above"),
        ([[["1"]], [["10000"]]], defining("root", [0, 0], [1, 0]), "left open"),
        ([[["1"]], [["3000000"]]], defining("exp", [1, 0]), "left open"),
        ([[["1"]], [["9" * 30]]], defining("power", [1, 0], [1, 0]), "left open"),
        ([], {"rule": "attained", "variable": "z" * 10_000}, "z…"),
    ],
)
def test_an_absurd_step_is_rejected_at_once_and_briefly(certificate, polynomials, step, message):
    shapes = [{"sizes": {}, "steps": [step]}]
    forged = sealed({**certificate, "polynomials": polynomials, "shapes": shapes})

    with pytest.raises(CertificateRejected, match=message) as caught:
        replay(triangle(), forged, seconds=5)
    assert len(str(caught.value)) < 500


def test_a_branch_may_not_have_any_number_of_points(certificate):
    path = ("shapes", 0, "steps", -1)
    many = {"rule": "holds", "points": [{"x": "1", "y": "1"}] * 101}

    with pytest.raises(CertificateError, match="at most 100 points"):
        replay(triangle(), sealed(edited(certificate, path, many)))


def test_a_finite_claim_is_replayed_case_by_case():
    def below(limit):
        return claim(n=proofs.integers(1, 40))(lambda n: proofs.lt(n, limit))

    certificate = below(41).check().certificate

    assert replay(below(41), certificate).status == "proved"
    with pytest.raises(CertificateRejected, match="for n = 40, on one branch the claim is false"):
        replay(below(40), certificate)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def edited(certificate, path, new):
    result = parent = copy.deepcopy(certificate)
    for key in path[:-1]:
        parent = parent[key]
    if new is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = new
    return result


def test_any_change_is_noticed(certificate):
    changes = cycle([..., "__import__('os')", 10**6, None, [[]], 0.5, True])
    for path, new in zip(list(places(certificate))[1:] * 2, changes, strict=False):
        with pytest.raises(CertificateError):
            replay(triangle(), edited(certificate, path, new))


def test_a_change_with_a_new_checksum_never_proves_a_false_claim(certificate):
    for path, new in zip(list(places(certificate))[1:], cycle([..., "-1", 0, ">="])):
        with pytest.raises(CertificateError):
            replay(triangle(scale="999/1000"), sealed(edited(certificate, path, new)))


def test_the_kernel_needs_every_step_and_checks_every_weight(certificate):
    for i, step in enumerate(certificate["shapes"][0]["steps"]):
        path = ("shapes", 0, "steps", i)
        changes = [(path, ...)] + [((*path, "terms", 0, 0), "7")] * ("terms" in step)
        for change in changes:
            with pytest.raises(CertificateRejected, match="does not prove"):
                replay(triangle(), sealed(edited(certificate, *change)))


def test_a_solver_step_cannot_pass_for_a_proof_or_assume_what_is_not_known(certificate):
    def with_solver(conditions):
        steps = certificate["shapes"][0]["steps"]
        first = next(i for i, step in enumerate(steps) if step["rule"] == "split")
        solver = {"rule": "solver", "conditions": conditions, "alternatives": []}
        kept = [*steps[: first + 1], solver, steps[-1]]
        return sealed(edited(certificate, ("shapes", 0, "steps"), kept))

    assert replay(triangle(), with_solver([])).status == "unknown"
    with pytest.raises(CertificateRejected, match="not known to hold"):
        replay(triangle(), with_solver([[0, "<"]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "must be an object"),
        ('{"format": "exactrl-certificate", "version": 2}', "version 2"),
        (
            '{"format": "exactrl-certificate", "version": 1, "polynomials": [[["1e9"]]]}',
            r"\[0\]\[0\]",
        ),
    ],
    ids=["empty", "deep", "list", "version", "number"],
)
def test_a_malformed_file_gets_its_place_and_cause(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(CertificateError, match=f"bad.json: .*{message}"):
        replay(triangle(), tmp_path / "bad.json")


def test_the_commands_write_replay_export_and_reject(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)

    def command(line):
        result = CliRunner().invoke(main, line.split())
        return result.exit_code, result.output

    Path("claims.py").write_text(SOURCE + MOTZKIN)
    code, output = command("check claims.py --certificates out --seconds 60 -v")
    assert (code, "trusts the solver z3" in output) == (0, True)
    assert command("replay claims.py out/triangle.json")[0] == 0
    code, output = command("replay claims.py out --smtlib smt")
    assert (code, "motzkin.json: unknown" in output) == (3, True)
    solver = z3.Solver()
    solver.from_file("smt/motzkin-1.smt2")
    assert solver.check() == z3.unsat
    Path("claims.py").write_text(SOURCE.replace("x + y", "x - y"))
    assert command("replay claims.py out/triangle.json")[0] == 1
    assert command("replay claims.py out/motzkin.json")[0] == 2
    assert command("replay claims.py missing.json")[0] == 2
