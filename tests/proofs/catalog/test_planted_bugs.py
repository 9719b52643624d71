"""The catalogue is derived from the library, so a bug planted there turns an entry red."""

import pytest

import exactrl as rl
from exactrl.distributions.finite import masses, projections
from exactrl.linear import vectors
from exactrl.mdp import equations
from exactrl.metrics import cdf, costs, kernels, norms, transport
from exactrl.operators import standard
from exactrl.operators.readings.on_values import ValueReading
from exactrl.stochastic import noise
from proofs.catalog import CATALOG


def verdict_on(id, seconds=10):
    return CATALOG[id].check(seconds, 0)


def is_red(id):
    """Running out of time is no sign of the bug, so the verdict must name something else."""
    verdict = verdict_on(id, seconds=0.5)
    return verdict.status != CATALOG[id].expected and "time ran out" not in verdict.reason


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


def keeping_the_draw(t, G):
    return t.reward + t.gamma * G


def stopping_with_the_wrong_weight(self, t, G):
    return t.reward + t.gamma * G


def greedy_without_gamma(self, t, G):
    return t.reward + G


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
        (standard._backup, without_gamma, "eq-cdf"),
        (standard._backup, without_reward, "lemma-4.33"),
        (standard._backup_of_mean, keeping_the_draw, "remark-4.2"),
        (standard._BackupOrGoOn.__call__, stopping_with_the_wrong_weight, "exercise-4.3"),
        (standard._GreedyBackup.__call__, greedy_without_gamma, "optimality"),
        (equations.visit_counts, visits_without_gamma, "visit-prob"),
        (equations.visit_counts, visits_with_the_transpose, "visit-bellman-fixed"),
        (equations.visit_shares, shares_left_as_counts, "visit-bellman-absorbing"),
        (equations.state_values, values_paid_late, "visit-value-bellman"),
        (costs.Power.__call__, power_without_abs, "prop-4.4"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_a_bug_in_the_library_stops_the_proof(monkeypatch, function, bug, id):
    monkeypatch.setattr(function, "__code__", bug.__code__)

    assert is_red(id)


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

    assert is_red("prop-4.20")


def test_a_backup_that_drops_rewards_stops_equation_4_1(monkeypatch):
    affine = ValueReading.affine
    monkeypatch.setattr(ValueReading, "affine", lambda self, r, g, x: affine(self, 0 * r, g, x))

    assert "departs from a definition" in verdict_on("eq-4.1").reason


def test_an_independent_coupling_stops_proposition_4_15(monkeypatch):
    def independent_gaps(first, second):
        x, y, weights = masses.pairs(first, second, "a test")
        return x - y, weights

    monkeypatch.setattr(transport, "quantile_gaps", independent_gaps)

    assert is_red("prop-4.15")


@pytest.mark.parametrize(
    ("family", "method", "id"),
    [
        (transport.Transport, "between", "domain-wp"),
        (transport.LongestMove, "between", "prop-4.15"),
        (transport.FiniteOnly, "_apart", "erratum-17"),
        (cdf.CdfIntegral, "between", "lp-regular"),
        (cdf.WidestCdfGap, "between", "cex-ks"),
        (cdf.TotalVariation, "between", "remark-4.1"),
        (kernels.Kernel, "between", "exercise-4.19"),
        (norms.Norm, "powered", "exercise-4.2"),
        (norms.SupNorm, "powered", "prop-4.4"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_a_metric_that_is_always_zero_turns_an_entry_red(monkeypatch, family, method, id):
    monkeypatch.setattr(family, method, lambda *_: rl.numbers.NOUGHT)

    assert is_red(id)


def test_a_gaussian_kernel_of_the_wrong_width_turns_an_entry_red(monkeypatch):
    monkeypatch.setattr(costs.Bell, "__call__", lambda self, x: -rl.exp(-((x / self.scale) ** 2)))

    assert is_red("exercise-4.19")


@pytest.mark.parametrize("kind", ["Categorical", "Quantile", "Clip"])
def test_a_projection_that_does_nothing_turns_an_entry_red(monkeypatch, kind):
    monkeypatch.setattr(getattr(projections, kind), "__call__", lambda self, law: law)

    assert is_red("projections")


def test_an_n_step_operator_that_stops_early_turns_an_entry_red(monkeypatch):
    monkeypatch.setattr(standard, "read_steps", lambda n, *_, **__: max(n - 1, 1))

    assert is_red("exercise-4.3")


@pytest.mark.parametrize("id", ["rv-consistent", "exercise-4.4"])
def test_noise_that_is_not_discounted_turns_an_entry_red(monkeypatch, id):
    apply = noise.RandomVariableOperator.apply
    monkeypatch.setattr(
        noise.RandomVariableOperator,
        "apply",
        lambda self, mdp, *a, **k: apply(self, mdp.with_gamma(1), *a, **k),
    )

    assert is_red(id)


def test_a_long_horizon_that_is_cut_short_turns_an_entry_red(monkeypatch):
    iterate = vectors.iterate_rational
    monkeypatch.setattr(vectors, "iterate_rational", lambda *a: iterate(*a[:-1], a[-1] - 1))

    assert is_red("visit-sum-fixed")
