"""The published claims: their verdicts, and that each says what its paper says."""

import re
from pathlib import Path

import numpy as np
import pytest

import exactrl as rl
from exactrl.learning import gaps, off_policy, soft_maxima
from exactrl.numbers import as_callback
from proofs.catalog import sharing_runs
from proofs.catalog.literature import ENTRIES, FALSE_CLAIMS, tie_rules
from proofs.catalog.literature.false_claims import (
    BERNOULLI_PAIRS,
    field_is_a_gradient,
    sample_gradient_is_unbiased,
)
from proofs.catalog.literature.settings import converges, on
from proofs.claims.domains import mdps
from proofs.statements.claims import Claim

PAGE = (Path(__file__).parents[3] / "docs" / "literature.md").read_text(encoding="utf-8")
ROWS = dict(re.findall(r"^\| `([TF]\d\S*)` \| (general|shapes|unknown|refuted) \|", PAGE, re.M))
KINDS = {
    "general": ("proved", True),
    "shapes": ("proved", False),
    "unknown": ("unknown", False),
    "refuted": ("refuted", False),
}
BY_ID = {entry.id: entry for entry in ENTRIES}


def test_the_page_lists_every_row():
    twins = {f"{id}/twin" for id in ROWS if re.fullmatch(r"T\d+", id)}

    assert set(ROWS) | twins == set(BY_ID)


def test_rows_are_as_the_page_says():
    with sharing_runs():
        for entry in ENTRIES:
            verdict = entry.check(120, 0)

            assert (verdict.status, verdict.general) == KINDS[ROWS.get(entry.id, "refuted")], entry
            assert (verdict.status, verdict.faulty) == (entry.expected, False), entry


def test_the_needles_fail_at_known_witnesses():
    idle = rl.MDP({0: {0: [(1, 0, 0)], 1: [(1, 0, 0)]}}, "1/2")
    u, v = ({(0, 0): rl.dirac(0), (0, 1): rl.empirical([-1, 1]) + e} for e in ("1/8", "-1/8"))
    stop_or_stay = rl.MDP({0: {0: [(1, None, 0)], 1: [(1, 0, "1/2")]}}, "15/16")
    moves = rl.MDP({x: {0: [(1, x, 0)], 1: [(1, 1 - x, 0)]} for x in (0, 1)}, "1/3")

    assert not FALSE_CLAIMS["F01"](idle, u, v)
    far_apart = {"u": [rl.dirac(0)], "v": [rl.empirical([4, 6])]}
    assert not FALSE_CLAIMS["F08"](scale="1/sqrt(2 log(2))", mdp=idle, pi=[0], **far_apart)
    assert not FALSE_CLAIMS["F10/unique"](rl.log(2), stop_or_stay, 2, 3)
    assert not FALSE_CLAIMS["F11"](1, moves, [1, 1], [0, 0])
    assert FALSE_CLAIMS["F11"](1, moves.with_gamma("33/100"), [1, 1], [0, 0])


def test_contrary_rule_keeps_the_iterates_moving():
    backup, eta = (
        rl.optimality(ties=tie_rules.contrary),
        dict.fromkeys(tie_rules.GAMBLE.pairs, rl.dirac(0)),
    )

    variances = [
        backup.apply(tie_rules.GAMBLE, eta, times=k)["x", "a"].variance() for k in range(3)
    ]

    assert variances == [0, 0, rl.number("1/4")]


@pytest.mark.parametrize("seed", range(12))
def test_convergence_agrees_with_numerical_eigenvalues(seed):
    random = np.random.default_rng(seed)
    matrix = random.integers(-5, 6, (4, 4))
    mdp = rl.MDP({x: [("1/4", y, 1) for y in range(4)] for x in range(4)}, "1/2")
    operator = rl.step(lambda t, G: 1 + t.gamma * matrix[t.state, t.next_state] * G * "11/10")

    with as_callback():
        verdict = bool(converges(operator, mdp, None, mdp.states))

    assert verdict == (abs(np.linalg.eigvals(matrix * 11 / 80)).max() < 1)


def test_true_policy_gradient_passes_the_test_of_a_gradient():
    control = Claim(lambda mdp, p: field_is_a_gradient(mdp, mdp, p), FALSE_CLAIMS["F13"].domains)

    verdict = on(control, mdp=mdps(states=3, episodic=True)).search(60, 0, 150)

    assert (verdict.status, verdict.faulty) == ("unknown", False)
    assert "held" in verdict.reason


def test_cramer_gradients_pass_the_test_of_bias():
    def control(n, p, theta):
        step = min(theta, 1 - theta)
        return sample_gradient_is_unbiased(lambda a, b: rl.cramer(a, b) ** 2, n, p, theta, step)

    verdict = Claim(control, BERNOULLI_PAIRS).search(60, 0, 60)

    assert (verdict.status, verdict.faulty) == ("unknown", False)


def never_truncated(pi, mu):
    return mu


def without_the_discount(self, mdp, x, a):
    return sum(p for p, y, _ in mdp.choices[x][a].outcomes if y == x)


def twice_as_steep(self, gaps, weights):
    return 2 * log(total(weights) / len(weights)) / self.sharpness  # noqa: F821


@pytest.mark.parametrize(
    ("function", "bug", "id"),
    [
        (off_policy._truncated, never_truncated, "T09"),
        (gaps._Consistent._share, without_the_discount, "T11"),
        (soft_maxima._Mellowmax._of_gaps, twice_as_steep, "T08"),
    ],
)
def test_a_bug_in_an_operator_stops_its_proof(monkeypatch, function, bug, id):
    monkeypatch.setattr(function, "__code__", bug.__code__)

    verdict = BY_ID[id].check(60, 0)

    assert verdict.status != "proved"
    assert "time ran out" not in verdict.reason
