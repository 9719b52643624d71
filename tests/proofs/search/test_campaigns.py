"""Long searches: workers, checkpoints and the command."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from click.testing import CliRunner

import proofs
from proofs import claim, le, reals
from proofs.claims.checksums import sealed
from proofs.cli import main

# Its counterexamples are one in 4,099, and give no sign of themselves.
RARE = claim(n=proofs.integers(0, 10**9))(lambda n: n % 4099 != 1234)
FILE = """
import proofs

@proofs.claim(x=proofs.reals("[0, 1]"))
def true(x):
    return proofs.le(x * (1 - x), "1/4")

@proofs.claim(x=proofs.reals("[0, 1]"))
def false(x):
    return proofs.le(x * (1 - x), "1/5")
"""


def hump(height):
    return claim(x=reals("[0, 1]"))(lambda x: le(x * (1 - x), height))


def test_workers_give_the_result_of_one_process():
    with ThreadPoolExecutor(3) as pool:
        for stated, evaluations in ((RARE, 50_000), (hump(1), 2200)):
            alone = stated.search(math.inf, 1, evaluations)

            assert stated.search(math.inf, 1, evaluations, executor=pool, workers=3) == alone
            assert (alone.status == "refuted") == (stated is RARE)


def test_rounds_that_an_executor_refuses_are_played_here():
    with ThreadPoolExecutor(1) as pool:
        pass
    reason = hump(1).search(math.inf, 0, 2050, executor=pool).reason

    assert reason.startswith("the executor failed")
    assert reason.endswith("2,050 held")


def test_a_dask_cluster_gives_that_result_though_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    parent, victim = os.getpid(), tmp_path / "victim"

    def rare(n):
        if os.getpid() != parent:
            (tmp_path / f"worker-{os.getpid()}").touch()
            if not victim.exists():
                victim.touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return RARE.function(n)

    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=1,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path / "dask",
            silence_logs="CRITICAL",
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        stated = claim(**RARE.domains)(rare)
        verdict = stated.search(300, 1, 50_000, executor=client.get_executor(), workers=2)

    assert verdict == RARE.search(300, 1, 50_000)
    assert verdict.status == "refuted"
    assert len(list(tmp_path.glob("worker-*"))) == 2


def test_a_resumed_search_gives_the_same_result_and_repeats_no_full_round(tmp_path):
    calls, path = [], tmp_path / "search.json"
    stated = claim(x=reals("[0, 1]"))(lambda x: calls.append(0) or le(x, 2))
    whole = stated.search(600, 0, 2100)
    calls.clear()
    stated.search(600, 0, 2050, checkpoint=path)
    calls.clear()

    assert stated.search(600, 0, 2100, checkpoint=path) == whole
    assert len(calls) < 200


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: json.dumps(data)[:-9], "damaged, or not JSON"),
        (lambda data: "[" * 10**5, "damaged, or not JSON"),
        (lambda data: "[]", "not a checkpoint"),
        (lambda data: json.dumps(data | {"rounds": 9}), "checksum"),
        (lambda data: json.dumps(data | {"version": 2}), "version 2"),
        (lambda data: json.dumps(sealed(data | {"seed": "4"})), "its seed is '4'"),
        (lambda data: json.dumps(sealed(data | {"rounds": "9"})), "wrong kind"),
        (lambda data: json.dumps(sealed(data | {"nearest": [[["x"], "1/0"]]})), "wrong kind"),
    ],
)
def test_a_bad_checkpoint_is_refused_and_left_alone(tmp_path, change, message):
    path = tmp_path / "search.json"
    hump(1).search(60, 0, 1, checkpoint=path)
    path.write_text(text := change(json.loads(path.read_text())))

    with pytest.raises(proofs.CheckpointError, match=message):
        hump(1).search(60, 0, 1, checkpoint=path)
    assert path.read_text() == text


def test_a_checkpoint_of_another_claim_is_refused(tmp_path):
    def beyond(edge):
        return claim(x=reals("[0, 1]"))(lambda x: x != edge)

    beyond(Fraction(1, 977)).search(60, 0, 1, checkpoint=tmp_path / "search.json")

    with pytest.raises(proofs.CheckpointError, match="another claim"):
        beyond(Fraction(2, 977)).search(60, 0, 1, checkpoint=tmp_path / "search.json")


def test_the_command_prints_witnesses_and_constants_and_writes_scripts(tmp_path):
    (file := tmp_path / "false.py").write_text(FILE)

    def command(*options):
        return CliRunner().invoke(main, ["search", str(file), "--evaluations", "99", *options])

    both, constant = command("--json", "--scripts", tmp_path / "out"), command("true", "--constant")

    assert [row["status"] for row in json.loads(both.stdout)] == ["unknown", "refuted"]
    assert "x=rl.number('1/2')" in (tmp_path / "out" / "false.py").read_text()
    assert "best constant >= 1," in constant.stdout
    assert [both.exit_code, constant.exit_code, command("true").exit_code] == [1, 0, 3]
    assert "It has true, false" in command("other").stderr
    assert command("false", "--scripts", tmp_path).exit_code == 2
    assert file.read_text() == FILE


def test_the_command_resumes_after_it_is_killed_and_answers_ctrl_c(tmp_path):
    (tmp_path / "claims.py").write_text(FILE)
    command = [sys.executable, "-m", "proofs", "search", tmp_path / "claims.py", "true"]
    command += ["--checkpoints", tmp_path, "--evaluations", "10000000", "--seconds", "300"]

    def rounds():
        path = tmp_path / "true.json"
        return json.loads(path.read_text())["rounds"] if path.exists() else 0

    def ended_by(how, least, workers):
        options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen([*command, "--workers", workers], **options) as process:
            while rounds() < least and process.poll() is None:
                time.sleep(0.02)
            os.killpg(process.pid, how)
            return process.communicate()[0], process.returncode

    ended_by(signal.SIGKILL, 1, "1")
    output, code = ended_by(signal.SIGINT, rounds() + 2, "2")

    assert code == 3
    assert "it was interrupted\n  the nearest miss was" in output
