"""The ready-made checks, on the book's answers and on their false twins."""

import pytest
import sympy

import exactrl as rl
import proofs

p, a = rl.parameter("p", "[1, oo)"), rl.parameter("a", "(0, 2)")
lam = rl.parameter("lam", "[0, 1)")
T, w = rl.bellman, rl.wasserstein
STAY = rl.MDP({"x": [("1/2", "x", 1), ("1/2", None, 1)]}, rl.gamma)


def huber(x):
    return x**2 / 2 if abs(x) <= 1 else abs(x) - 0.5


@pytest.mark.parametrize(
    "stated",
    [
        proofs.metric_axioms(w(p)),
        proofs.metric_axioms(rl.norm(3)),
        proofs.metric_axioms(rl.Transport(huber, root=2)),
        proofs.metric_axioms(rl.Kernel(lambda x, y: rl.exp(-abs(x - y)))),
        proofs.regularity(rl.lp(p)),
        proofs.regularity(w("oo")),
        proofs.convexity(w(p), "p"),
        proofs.convexity(rl.energy(a), p),
        proofs.homogeneity(rl.lp(p), "1/p"),
        proofs.homogeneity(rl.energy(a), "a/2"),
        proofs.fixed_point(rl.lambda_return(lam) @ rl.continuing, rl.value),
        proofs.fixed_point(rl.quantile(2) @ rl.n_step(3), rl.value),
        proofs.equality(rl.n_step(3), T @ T @ T),
        proofs.equality(rl.lambda_return(0), T),
        proofs.equality(rl.one_step, rl.continuing, values_only=True),
        proofs.equality(
            rl.step(lambda t, G: min(t.reward, 1) + G),
            rl.step(lambda t, G: (t.reward if t.reward < 1 else 1) + G),
        ),
    ],
    ids=repr,
)
def test_proved_for_every_size(stated):
    verdict = stated.check()

    assert (verdict.status, verdict.general) == ("proved", True)
    assert "solver" not in verdict.axioms
    assert verdict.steps


@pytest.mark.parametrize(
    "stated",
    [
        proofs.metric_axioms(rl.Transport(huber)),
        proofs.metric_axioms(rl.Transport(lambda x: max(x, -2 * x))),
        proofs.metric_axioms(rl.Transport(lambda x: max(abs(x) - 1, 0))),
        proofs.metric_axioms(rl.Kernel(lambda x, y: -((x - y) ** 2))),
        proofs.metric_axioms(rl.modified_wasserstein(1)),
        proofs.regularity(rl.modified_wasserstein(1)),
        proofs.regularity(rl.CdfIntegral(lambda x: abs(x) ** 0.5)),
        proofs.convexity(w(p), 1),
        proofs.convexity(w("oo"), 3),
        proofs.homogeneity(rl.total_variation),
        proofs.homogeneity(rl.gaussian_mmd(1)),
        proofs.homogeneity(rl.Transport(huber)),
        proofs.homogeneity(rl.cramer, 1),
        proofs.fixed_point(rl.no_loop, rl.value),
        proofs.fixed_point(T, 1, on=STAY),
        proofs.equality(rl.continuing, T),
        proofs.equality(rl.lambda_return("1/2"), T),
        proofs.equality(rl.no_loop, T, values_only=True),
        proofs.contraction(T, w(p), "gamma^2"),
        proofs.contraction(rl.step(lambda t, G: 5 * (t.gamma == 0.37) * G), rl.sup_norm, 1),
    ],
    ids=repr,
)
def test_refuted(stated):
    assert stated.check().status == "refuted"


@pytest.mark.parametrize(
    ("metric", "c"),
    [(w(p), 1), (rl.lp(p), 1 / p), (rl.energy(a), a / 2), (rl.kolmogorov, None)],
    ids=repr,
)
def test_the_degree_of_homogeneity_is_found(metric, c):
    assert proofs.homogeneity(metric).c == c


def test_a_fixed_point_of_one_mdp_may_have_symbols():
    verdict = proofs.fixed_point(T, "2/(2 - gamma)", on=STAY).check()

    assert (verdict.status, verdict.general) == ("proved", False)


def test_a_fixed_point_may_be_a_continuous_law():
    coin = rl.MDP({"x": [(1, "x", rl.empirical([0, 1]))]}, "1/2")
    verdicts = [proofs.fixed_point(T, rl.Uniform(0, end), on=coin).check() for end in (2, 3)]

    assert [verdict.status for verdict in verdicts] == ["proved", "refuted"]


def test_small_shapes_prove_only_a_statement_that_is_about_them():
    def check(**size):
        return proofs.equality(rl.quantile(2) @ T, T, values_only=True, **size).check(1)

    unbounded, bounded = check(), check(size=1)

    assert unbounded.status == "unknown"
    assert (bounded.status, bounded.general) == ("proved", False)
    assert "1 state" in bounded.scope


def test_a_few_values_of_a_symbol_prove_nothing():
    stated = proofs.convexity(w("oo"), p, atoms=1)
    assert stated.check(0.3).status == "refuted"
    true_but_underived = proofs.homogeneity(
        rl.CdfIntegral(lambda x: p * min(abs(x), 0.5)), 1, atoms=1
    )
    assert true_but_underived.check(0.2).status == "unknown"


def test_a_rare_difference_between_operators_is_not_proved_away():
    rare = rl.step(
        lambda t, G: (0 if t.reward == sympy.Rational(1234, 567) else t.reward) + t.gamma * G
    )

    for stated in (proofs.equality(rare, T), proofs.fixed_point(rare, rl.value)):
        with pytest.raises(proofs.kernel.axioms.NoRule):
            stated.derive()


def test_a_step_that_never_returns_ends_with_the_time():
    def forever(t, G):
        while True:
            pass

    assert proofs.equality(rl.step(forever), T).check(0.1).status == "unknown"


@pytest.mark.parametrize(
    "state",
    [
        lambda: proofs.regularity(rl.sup_norm),
        lambda: proofs.metric_axioms(w),
        lambda: proofs.convexity(w(1), "1/2"),
        lambda: proofs.homogeneity(w(1), 0),
        lambda: proofs.homogeneity(w(1), 2**0.5),
        lambda: proofs.equality(T, rl.cramer),
        lambda: proofs.fixed_point(T, rl.value, on="an MDP"),
    ],
)
def test_bad_arguments_are_named(state):
    with pytest.raises(proofs.ClaimError):
        state()
