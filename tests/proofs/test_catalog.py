"""The catalogue is derived from the library, so it holds only while the library is right."""

import pytest

import exactrl as rl
from exactrl.distributions import masses
from exactrl.linear import vectors
from exactrl.mdp import equations
from exactrl.metrics import cdf, costs, transport
from exactrl.operators import standard
from exactrl.operators.on_values import ValueReading
from proofs.catalog import CATALOG

THEOREMS = [
    "eq-4.1",
    "prop-4.4",
    "ex-4.6",
    "prop-4.15",
    "prop-4.20",
    "thm-4.25",
    "remark-4.1",
    "cex-ks",
    "cex-tv",
    "visit-sum-discounted",
    "visit-mu-discounted",
    "visit-return-discounted",
]


def verdict_on(id, seconds=10, seed=0):
    return CATALOG[id].check(seconds, seed)


@pytest.mark.parametrize("id", THEOREMS)
def test_theorem_is_proved_in_general_from_named_axioms(id):
    verdict = verdict_on(id)

    assert (verdict.status, verdict.general) == ("proved", True)
    assert verdict.axioms
    assert verdict.scope


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("id", THEOREMS)
def test_false_twin_is_refuted_on_at_most_two_states(id, seed):
    verdict = verdict_on(f"{id}/twin", seed=seed)

    assert (verdict.status, verdict.general) == ("refuted", False)
    assert "mdp" not in verdict.witness or len(verdict.witness["mdp"].states) <= 2


@pytest.mark.parametrize(
    ("id", "metric"), [("cex-ks", rl.kolmogorov), ("cex-tv", rl.total_variation)]
)
def test_counterexample_is_found_and_reproduces_with_the_library_alone(id, metric):
    mdp, pi, u, v = verdict_on(id).witness.values()

    assert mdp.gamma > 0
    assert metric(rl.bellman.apply(mdp, u, pi), rl.bellman.apply(mdp, v, pi)) == metric(u, v) > 0


def without_gamma(t, G):
    return t.reward + G


def without_reward(t, G):
    return t.gamma * G


def never_stopping(t, G):
    return t.reward + t.gamma * G


def without_the_looping_reward(t, G):
    return 0 if t.self_loop else t.reward + t.gamma * G


def always_continuing(t, G):
    return t.reward + G


def visits_without_gamma(chain):
    return chain.settle(lambda n: chain.h + chain.gamma * chain.gamma * (n @ chain.P))


def visits_with_the_transpose(chain):
    return chain.settle(lambda n: chain.h + chain.gamma * (chain.P @ n))


def values_paid_late(chain):
    return chain.settle(lambda v: chain.gamma * chain.r + chain.gamma * (chain.P @ v))


def shares_left_as_counts(chain, counts):
    return counts


def power_without_abs(self, x):
    return x**self.p


@pytest.mark.parametrize(
    ("function", "bug", "id"),
    [
        (standard._backup, without_gamma, "prop-4.4"),
        (standard._backup, without_gamma, "prop-4.15"),
        (standard._backup, without_gamma, "prop-4.20"),
        (standard._backup, without_gamma, "thm-4.25"),
        (standard._backup, without_reward, "eq-4.1"),
        (standard._backup_unless_loop, never_stopping, "ex-4.6"),
        (standard._backup_unless_loop, without_the_looping_reward, "ex-4.6"),
        (standard._stop_or_continue, always_continuing, "remark-4.1"),
        (equations.visit_counts, visits_without_gamma, "visit-sum-discounted"),
        (equations.visit_counts, visits_with_the_transpose, "visit-return-discounted"),
        (equations.state_values, values_paid_late, "eq-4.1"),
        (equations.visit_shares, shares_left_as_counts, "visit-mu-discounted"),
        (costs.Power.__call__, power_without_abs, "prop-4.4"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_a_bug_in_the_library_stops_the_proof(monkeypatch, function, bug, id):
    monkeypatch.setattr(function, "__code__", bug.__code__)

    assert verdict_on(id, seconds=0.2).status != "proved"


def test_dropping_gamma_gets_proposition_4_4_refuted(monkeypatch):
    monkeypatch.setattr(standard._backup, "__code__", without_gamma.__code__)

    assert verdict_on("prop-4.4").status == "refuted"


def test_a_solver_that_ignores_the_discount_stops_the_visitation_proofs(monkeypatch):
    solve = vectors.solve
    monkeypatch.setattr(vectors, "solve", lambda rows, scale, b: solve(rows, scale / 2, b))

    assert verdict_on("visit-sum-discounted").status == "refuted"


def test_an_integral_that_ignores_widths_stops_proposition_4_20(monkeypatch):
    def unit_widths(first, second):
        gaps, widths = masses.cdf_gaps(first, second)
        return gaps, widths.affine(rl.numbers.ONE, rl.numbers.NOUGHT)

    monkeypatch.setattr(cdf, "cdf_gaps", unit_widths)

    assert verdict_on("prop-4.20", seconds=0.2).status != "proved"


def test_a_backup_that_drops_rewards_stops_equation_4_1(monkeypatch):
    affine = ValueReading.affine
    monkeypatch.setattr(ValueReading, "affine", lambda self, r, g, x: affine(self, 0 * r, g, x))

    assert "departs from a definition" in verdict_on("eq-4.1").reason


def test_an_independent_coupling_stops_proposition_4_15(monkeypatch):
    monkeypatch.setattr(transport, "quantile_coupling", lambda a, b: masses.pairs(a, b, "a test"))

    assert verdict_on("prop-4.15", seconds=0.2).status != "proved"
