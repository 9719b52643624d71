"""Operators with infinite laws as rewards and as estimates."""

from fractions import Fraction

import mpmath
import pytest
import sympy

import exactrl as rl

ZERO, HALF = rl.dirac(0), sympy.Rational(1, 2)


def loop(reward, gamma="1/2"):
    return rl.MDP({"x": [(1, "x", reward)]}, gamma)


def swap(reward):
    moves = {"go": [("2/3", "y", reward), ("1/3", None, 1)], "stay": [(1, "x", reward / 2)]}
    return rl.MDP({"x": moves, "y": [("1/2", "x", 0), ("1/2", "y", 1 - reward)]}, "2/3")


def once(callback, reward, estimate=ZERO):
    return rl.step(callback).apply(loop(reward), estimate)["x"]


OPERATORS = {
    "bellman": rl.bellman,
    "n_step": rl.n_step(2),
    "no_loop": rl.no_loop,
    "continuing": rl.continuing,
    "one_step": rl.one_step,
    "optimality": rl.optimality,
    "mix": rl.mix([("1/3", rl.bellman), ("2/3", rl.no_loop @ rl.continuing)]),
    "clipped reward": rl.step(lambda t, G: min(t.reward, Fraction(1, 3)) + t.gamma * G),
    "absolute reward": rl.step(lambda t, G: abs(t.reward - 0.25) - G / 2),
    "nested": rl.step(lambda t, G: t.reward + rl.step(lambda u, H: t.reward - u.reward + H / 2)),
    "inner clip": rl.step(lambda t, G: rl.clip(0, 1)(t.reward + t.gamma * G)),
    "inner categorical": rl.step(lambda t, G: rl.categorical([0, 1, 2])(t.reward + t.gamma * G)),
    "inner quantile": rl.step(lambda t, G: rl.quantile(2)(t.reward + t.gamma * G)),
    "categorical": rl.categorical([0, "1/3", 2]) @ rl.bellman,
    "quantile": rl.quantile(3) @ rl.bellman,
    "clip": rl.clip("1/4", 1) @ rl.bellman,
}


@pytest.mark.parametrize("name", OPERATORS)
def test_a_uniform_reward_is_the_limit_of_finite_ones(name):
    fine = rl.empirical([Fraction(2 * i + 1, 96) for i in range(48)])
    estimate = {"x": rl.empirical([0, 1]), "y": rl.dirac("1/2")}
    for given in (estimate, {"x": "1/3", "y": 1}):
        exact, near = (
            OPERATORS[name].apply(swap(r), given, "uniform") for r in (rl.Uniform(), fine)
        )
        metric = rl.wasserstein(1) if given is estimate else rl.sup_norm
        assert metric(exact, near, width="1e-3").upper < (0.02 if given is estimate else 2e-3)


def test_the_normal_loop_of_exercise_4_10():
    for k in range(1, 5):
        variance = sympy.Rational(4, 3) * (1 - sympy.Rational(1, 4) ** k)
        assert rl.bellman.apply(loop(rl.Normal()), ZERO, times=k)["x"] == rl.Normal(
            0, variance**HALF
        )
    third = rl.bellman.apply(loop(rl.Normal(1, 1), rl.gamma), ZERO, times=3)["x"]
    assert sympy.expand(third.variance()) == 1 + rl.gamma**2 + rl.gamma**4


def test_a_pareto_estimate_stays_infinitely_far():
    law = rl.bellman.apply(loop(0), rl.Pareto(1), times=4)["x"]
    assert law == rl.Pareto(1) / 16
    assert rl.wasserstein(1)(law, ZERO) == sympy.oo


def test_the_continuing_operator_keeps_the_geometric_law():
    law = rl.Geometric(1 - rl.gamma)
    assert rl.continuing.apply(loop(1, rl.gamma), law)["x"] == law


def test_a_symbolic_discount_agrees_with_numbers():
    symbolic = rl.bellman.apply(loop(rl.Uniform(), rl.gamma), rl.Uniform(0, 2))["x"].cdf("3/4")
    for gamma in map(sympy.Rational, ("0", "1/8", "3/8", "1/2", "4/5")):
        law = rl.bellman.apply(loop(rl.Uniform(), gamma), rl.Uniform(0, 2))["x"]
        assert symbolic.subs(rl.gamma, gamma) == law.cdf("3/4")


def test_each_transition_draws_once_and_afresh():
    normal = rl.Normal()
    assert once(lambda t, G: t.reward - t.reward, normal) == ZERO
    assert once(lambda t, G: rl.step(lambda u, H: t.reward + u.reward), normal) == normal + normal
    assert once(lambda t, G: t.reward + rl.step(lambda u, H: t.reward), normal) == 2 * normal
    assert once(lambda t, G: G + normal + t.reward, normal, normal) == normal + normal + normal
    assert once(lambda t, G: rl.Normal(t.reward, 1), normal) == normal + normal


def test_a_reward_may_be_compared():
    assert once(lambda t, G: rl.sign(t.reward), rl.Normal()) == rl.empirical([-1, 1])
    assert once(lambda t, G: t.reward == 2, rl.Geometric(HALF)) == rl.empirical([0, 0, 0, 1])
    assert once(lambda t, G: t.reward**2 > 1, rl.Uniform(-2, 2)) == rl.empirical([0, 1])
    floored = once(lambda t, G: max(t.reward, 3), rl.Pareto(2))
    assert floored == rl.mixture([("8/9", 3), ("1/9", 3 * rl.Pareto(2))])
    capped = once(lambda t, G: max(t.reward, -3), -rl.Geometric(HALF))
    assert capped == rl.empirical([-1, -1, -2, -3])


def test_a_step_that_swallows_errors_is_still_split():
    def careless(t, G):
        try:
            return 1 if t.reward > 0.25 else 0
        except Exception:
            return 7

    assert once(careless, rl.Uniform()) == rl.empirical([0, 1, 1, 1])


@pytest.mark.parametrize(
    ("law", "density", "ends"),
    [
        (rl.Normal(1, 2), lambda z: mpmath.npdf(z, 1, 2), [-mpmath.inf, -2, 3, mpmath.inf]),
        (rl.Pareto(1), lambda z: z**-2, [1, 3, mpmath.inf]),
        (-rl.Pareto(1), lambda z: z**-2, [-mpmath.inf, -2, -1]),
    ],
)
def test_values_of_a_clipped_reward_agree_with_quadrature(law, density, ends):
    found = once(lambda t, G: min(max(t.reward, -2), 3) ** 2 + G, law, 1)
    expected = 1 + mpmath.quad(lambda z: min(max(z, -2), 3) ** 2 * density(z), ends)
    assert float(found) == pytest.approx(float(expected))


@pytest.mark.parametrize("reward", [rl.Uniform(), rl.Uniform() + rl.Uniform(), rl.Geometric(HALF)])
def test_a_categorical_fixed_point_is_fixed(reward):
    grid = rl.categorical([-1, 0, "1/2", 2, 4])
    for operator in (grid @ rl.bellman, grid @ rl.continuing, rl.bellman @ grid, rl.one_step):
        found = rl.fixed_point(operator, swap(reward), "uniform")
        assert operator.apply(swap(reward), found, "uniform") == found


def test_fixed_points_on_values_use_the_mean():
    for operator in (rl.bellman, rl.no_loop, rl.lambda_return("1/2"), rl.optimality):
        drawn, plain = (rl.fixed_point(operator, swap(r), "uniform") for r in (rl.Pareto(2), 2))
        assert drawn == plain


def test_true_returns_are_estimates_where_they_have_closed_forms():
    for mdp in (loop(rl.Normal()), rl.MDP({"x": [(1, None, rl.empirical([0, 1]))]}, 1)):
        assert rl.bellman.apply(mdp, rl.returns(mdp)) == rl.returns(mdp)


@pytest.mark.parametrize(
    ("callback", "reward", "estimate", "cause"),
    [
        (lambda t, G: t.reward + G, rl.Normal(), rl.Uniform(), "normal law and a piecewise"),
        (lambda t, G: t.reward**2, rl.Normal(), ZERO, "not affine"),
        (lambda t, G: rl.exp(t.reward), rl.Normal(), 0, "not a polynomial"),
        (lambda t, G: max(t.reward, 0), rl.Normal(), ZERO, "cut off"),
        (lambda t, G: rl.dirac(t.reward) in {ZERO}, rl.Geometric(HALF), ZERO, "a hash"),
        (lambda t, G: round(t.reward), rl.Uniform(), ZERO, "a whole part"),
        (lambda t, G: t.reward * G, rl.Uniform(), rl.Normal(), "scale"),
        (lambda t, G: rl.step(lambda u, H: t.reward < u.reward), rl.Uniform(), 0, "threshold"),
    ],
)
def test_what_is_not_closed_is_refused(callback, reward, estimate, cause):
    with pytest.raises(rl.NoClosedForm, match=cause):
        once(callback, reward, estimate)


def test_equations_that_hold_a_draw_are_refused():
    for operator in (
        OPERATORS["inner clip"],
        OPERATORS["inner categorical"],
        OPERATORS["quantile"],
    ):
        with pytest.raises(rl.NoClosedForm):
            rl.fixed_point(operator, loop(rl.Uniform()))


def test_a_fixed_point_in_many_error_functions_is_refused():
    with pytest.raises(rl.NoClosedForm, match="irrational constants"):
        rl.fixed_point(rl.categorical(range(7)) @ rl.bellman, loop(rl.Normal(1, 1), "2/3"))


def test_an_infinite_mean_is_no_value():
    for operator, estimate in ((rl.bellman, 0), (rl.one_step, rl.Pareto(1))):
        with pytest.raises(rl.Undefined, match=r"Pareto\(1\)"):
            operator.apply(loop(rl.Pareto(1)), estimate)


def test_many_variances_count_towards_the_limit_on_atoms():
    mdp = rl.MDP({"x": [("1/2", "x", rl.Normal()), ("1/2", "x", 1)]}, gamma="9/10")

    # Eight backups make only 256 normal laws, but no two have one variance.
    with rl.limits(atoms=10_000), pytest.raises(rl.LimitExceeded):
        rl.bellman.apply(mdp, rl.dirac(0), times=8)


@pytest.mark.parametrize(
    ("operator", "reward"),
    [(rl.bellman, rl.Normal()), (rl.step(lambda t, G: rl.Normal() * t.reward - t.gamma * G), 1)],
)
def test_variances_are_counted_ahead_and_refused_only_where_a_backup_would_be(operator, reward):
    rows = {x: [("1/2", x, 2 * reward), ("1/2", 1 - x, reward)] for x in (0, 1)}
    mdp = rl.MDP(rows, gamma="9/10")

    # Two states have 128 variances each after seven backups.
    with rl.limits(atoms=2 * (128 + 127 * 100)):
        assert not operator.apply(mdp, ZERO, times=7)[0].is_finite()
        with pytest.raises(rl.LimitExceeded, match="backup 8 of 40"):
            operator.apply(mdp, ZERO, times=40)


def test_backups_whose_variances_merge_are_not_refused():
    mdp = rl.MDP({"x": [("1/2", "x", rl.Normal()), ("1/2", "x", 0)]}, gamma=1)

    with rl.limits(atoms=6100):
        assert rl.bellman.apply(mdp, ZERO, times=30)["x"].variance() == 15


@pytest.mark.parametrize("operator", [rl.bellman, rl.optimality])
def test_a_fixed_point_names_a_reward_with_no_mean(operator):
    with pytest.raises(rl.Undefined, match=r"Pareto\(1\)"):
        rl.fixed_point(operator, loop(rl.Pareto(1)))
