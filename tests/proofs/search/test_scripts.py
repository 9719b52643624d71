"""A witness's script runs where neither `proofs` nor the claim's own file can be imported."""

import dataclasses
import functools
import math
import pickle
import subprocess
import sys
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

import exactrl as rl
import proofs
from benchmarks.search_claims import ON_VALUES, distances
from proofs import claim, integers, le, mdps, one_of, reals
from proofs.catalog.literature import FALSE_CLAIMS

RUNNER = """
import runpy, sys
sys.modules.update(dict.fromkeys(["proofs", "benchmarks", "tests"]))
for path in sys.argv[1:]:
    runpy.run_path(path)
"""
MATRIX = np.array([[1, 2], [3, 4]])
DOUBLING = rl.mix([("1/2", rl.step(lambda t, G: t.reward + 2 * G)), ("1/2", rl.bellman)])
NOISY = rl.MDP({"a": {"stop": [(1, None, rl.Normal(0, 1))], "stay": [(1, "a", 1)]}}, "1/2")


class Bounds(NamedTuple):
    low: int
    high: int


@dataclasses.dataclass(frozen=True)
class Scaling:
    factor: Fraction = Fraction(1, 2)

    def __call__(self, x):
        return self.factor * x


BOUNDS, THRICE = Bounds(0, 3), Scaling(3)


@functools.cache
def fibonacci(n):
    return 1 if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def scaled(k, metric=rl.norm(1)):  # noqa: B008
    def expands(mdp, **others):
        after, before = distances(metric, mdp, **others)
        proofs.assume(before > 0)
        return proofs.all_of(le([after, 0], k * before), proofs.any_of(x for x in [True]))

    return claim(**ON_VALUES)(expands)


@claim(x=reals())
def imports_within(x):
    from proofs import ge as at_least

    return at_least(x, 0)


def test_varied_claims_are_false_in_their_scripts_too(tmp_path):
    first, second = (lambda x: le(x, 7), lambda x: le(x, Fraction(1, 3)))
    of_a_real, of_a_count = claim(x=reals()), claim(n=integers(1, 6))
    statements = [
        of_a_real(first),
        of_a_real(second),
        of_a_real(lambda x: le(Scaling()(x) + THRICE(x), max(BOUNDS))),
        of_a_real(lambda x: imports_within(x + 1)),
        of_a_count(lambda n: le(Fraction(n, n + 1), Fraction(2, 3))),
        of_a_count(lambda n: le(fibonacci(n) + math.comb(n, 2) + sum(range(n)), 9)),
        claim(v=proofs.vectors(2))(lambda v: le(MATRIX @ np.array(v), 3)),
        claim(mdp=mdps(actions=1))(lambda mdp: le(DOUBLING.apply(mdp, 1), 1)),
        claim(mdp=one_of([NOISY]), pi=proofs.policies())(lambda mdp, pi: le(rl.value(mdp, pi), 1)),
        scaled(Fraction(11, 10)),
        proofs.contraction(rl.bellman, rl.cramer, "gamma"),
        *(FALSE_CLAIMS[id] for id in ("F03", "F07", "F09", "F10", "F12")),
    ]
    files = [tmp_path / f"{i}.py" for i in range(len(statements))]
    for stated, file in zip(statements, files, strict=True):
        file.write_text(stated.search(60, 0, 3000).script, encoding="utf-8")
    done = subprocess.run([sys.executable, "-c", RUNNER, *files], capture_output=True, text=True)

    assert done.stdout.count("The claim is false.") == len(statements), done.stderr
    assert done.stdout.startswith("8 <= 7 is False\nThe claim is false.\n1 <= 1/3 is False")


def test_only_a_script_that_was_asked_for_survives_pickling():
    asked, unasked = (imports_within.search(60, 0, 100) for _ in range(2))
    script = asked.script

    assert pickle.loads(pickle.dumps(asked)).script == script
    with pytest.raises(proofs.ClaimError, match="before pickling"):
        _ = pickle.loads(pickle.dumps(unasked)).script
