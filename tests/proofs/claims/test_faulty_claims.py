"""Claims that loop, exit or are not deterministic end in time, with the cause and the input."""

import itertools
import random
import threading

import pytest

from proofs import claim, le, reals
from tests.support.claims import NEEDLE

UNIT = reals("[0, 1]")


def spins(x):
    while True:
        pass


def spins_at_one_point(x):
    while x == 1:
        pass
    return True


def spins_and_swallows(x):
    while True:
        try:
            while True:
                try:
                    spins(x)
                except BaseException:
                    continue
        except BaseException:
            continue


@pytest.mark.parametrize(
    ("function", "at"), [(spins, 0), (spins_at_one_point, 1), (spins_and_swallows, 0)]
)
def test_a_claim_that_loops_is_stopped_in_any_thread(function, at):
    verdicts = []
    thread = threading.Thread(
        target=lambda: verdicts.append(claim(x=UNIT)(function).check(0.2)), daemon=True
    )
    thread.start()
    thread.join(10)

    assert (verdicts[0].status, verdicts[0].faulty) == ("unknown", True)
    assert "does not return" in verdicts[0].reason
    assert verdicts[0].reason.endswith(f"x = {at}")


def test_a_claim_that_loops_only_where_the_prover_looks_is_given_its_input():
    def stated(x):
        while x == NEEDLE:
            pass
        return True

    verdict = claim(x=UNIT)(stated).check(1)

    assert verdict.faulty
    assert verdict.reason.endswith(f"x = {NEEDLE}")


@pytest.mark.parametrize(
    "holds",
    [
        lambda x, calls: next(calls) % 2 == 0,
        lambda x, calls: next(calls) != 50,
        lambda x, calls: random.random() < 1 - 1e-9,
        lambda x, calls: le(x + next(calls), -1),
        lambda x, calls: le(x, 2 + next(calls)),
    ],
)
def test_a_claim_that_is_not_deterministic_is_told_so(holds):
    calls = itertools.count()
    verdict = claim(x=UNIT)(lambda x: holds(x, calls)).check(5)

    assert (verdict.status, verdict.faulty) == ("unknown", True)
    assert "not deterministic" in verdict.reason
    assert "\nx = " in verdict.reason


def test_a_claim_that_exits_is_a_fault():
    def stated(x):
        raise SystemExit(3)

    assert "raises SystemExit: 3\nx = 0" in claim(x=UNIT)(stated).check().reason
