"""The moduli that the book gives, and the operators for which no bound may be claimed."""

import math

import pytest
import sympy

import exactrl as rl
import proofs

g = rl.gamma
p = rl.parameter("p", "[1, oo)")
lam = rl.parameter("lam", "[0, 1)")
HALF = sympy.Rational(1, 2)


@pytest.mark.parametrize(
    ("operator", "metric", "expected"),
    [
        (rl.bellman, rl.sup_norm, g),
        (rl.bellman, rl.wasserstein(p), g),
        (rl.bellman, rl.wasserstein("3/2"), g),
        (rl.bellman, rl.wasserstein(math.inf), g),
        (rl.bellman, rl.lp(p), g ** (1 / p)),
        (rl.bellman, rl.kolmogorov, 1),
        (rl.bellman, rl.total_variation, 1),
        (rl.bellman, rl.energy("1/2"), g ** sympy.Rational(1, 4)),
        (rl.bellman, rl.Transport(lambda x: 3 * x**4), g**4),
        (rl.bellman, rl.CdfIntegral(lambda x: abs(x) ** 3), g),
        (rl.bellman, rl.Kernel(lambda x, y: 5 - abs(x - y)), sympy.sqrt(g)),
        (rl.no_loop, rl.sup_norm, g),
        (rl.n_step(3), rl.cramer, g ** sympy.Rational(3, 2)),
        (rl.lambda_return(lam), rl.sup_norm, g * (1 - lam) / (1 - g * lam)),
        (rl.lambda_return(HALF), rl.wasserstein(math.inf), g),
        (rl.lambda_return(lam), rl.wasserstein(1), g * (1 - lam) / (1 - g * lam)),
        (rl.lambda_return(HALF), rl.lp(p), g ** (1 / p) / (2 - g ** (1 / p))),
        (rl.lambda_return(HALF), rl.kolmogorov, 1),
        (rl.step(lambda t, G: (3 if t.reward == 7 else 1) * t.gamma * G), rl.sup_norm, 3 * g),
        (rl.continuing, rl.Kernel(lambda x, y: rl.exp(-abs(x - y))), g),
        (rl.continuing, rl.total_variation, g),
        (rl.continuing, rl.lp(p), g),
        (rl.continuing, rl.gaussian_mmd(1), g),
        (rl.continuing, rl.wasserstein(2), sympy.sqrt(g)),
        (rl.continuing, rl.wasserstein(math.inf), 1),
        (rl.one_step, rl.wasserstein(2), g),
        (rl.mix([(HALF, rl.bellman), (HALF, rl.n_step(2))]), rl.sup_norm, (g + g**2) / 2),
        (rl.step(lambda t, G: max(t.reward, 0) - t.gamma * G), rl.wasserstein(1), g),
        (rl.step(lambda t, G: (2 if t.reward < 0 else 1) * t.gamma * G), rl.sup_norm, 2 * g),
        (rl.step(lambda t, G: HALF * t.reward + HALF * t.gamma * G), rl.sup_norm, g / 2),
        (rl.step(lambda t, G: 9 * G if t.terminal else t.gamma * G), rl.sup_norm, g),
    ],
    ids=repr,
)
def test_the_bounds_meet_at_the_sharp_modulus(operator, metric, expected):
    found = proofs.modulus(operator, metric)

    assert found.tight
    assert sympy.simplify(found.upper - expected) == 0
    assert sympy.simplify(found.lower - expected) == 0


def test_the_witness_attains_the_lower_bound():
    found = proofs.modulus(rl.bellman, rl.norm(2))
    mdp, pi, u, v = found.witness.values()
    mdp = mdp.with_gamma("9/10")
    after = rl.norm(2)(rl.bellman.apply(mdp, u, pi), rl.bellman.apply(mdp, v, pi))

    assert after / rl.norm(2)(u, v) == found.lower.subs(g, mdp.gamma) > 1


@pytest.mark.parametrize(
    ("operator", "metric"),
    [
        (rl.bellman, rl.norm(1)),
        (rl.bellman, rl.gaussian_mmd(1)),
        (rl.one_step, rl.cramer),
        (rl.one_step, rl.total_variation),
        (rl.bellman, rl.CdfIntegral(lambda x: abs(x) ** 0.5)),
        (-rl.bellman, rl.Transport(lambda x: x**2 if x > 0 else -x)),
        (rl.bellman, rl.Transport(lambda x: abs(x) + 1)),
        (rl.bellman, rl.Kernel(lambda x, y: -(abs(x - y) ** 3))),
        (rl.bellman, rl.Kernel(lambda x, y: x**2 * y**2)),
    ],
    ids=repr,
)
def test_no_bound_is_claimed_where_no_law_of_the_metric_applies(operator, metric):
    found = proofs.modulus(operator, metric)

    assert (found.upper, found.tight) == (None, False)
    assert found.reason


def swallowing(inspect):
    def callback(t, G):
        try:
            is_special = inspect(t)
        except Exception:
            is_special = False
        return (5 if is_special else t.gamma) * G

    return callback


SUSPECTS = {
    "a state's name": lambda t: t.state == "trap",
    "an action's name": lambda t: t.action == "jump",
    "a hash": lambda t: t.reward in {7},
    "a floor": lambda t: math.floor(t.reward) == 7,
    "an int": lambda t: int(t.reward) == 7,
    "text": lambda t: str(t.reward) == "7",
    "a comparison": lambda t: t.reward == 7,
    "a list": lambda t: t.reward in [7],
    "a SymPy comparison": lambda t: sympy.Integer(7) == t.reward,
    "a SymPy function": lambda t: sympy.Abs(t.reward) == 7,
    "a SymPy maximum": lambda t: sympy.Max(t.reward, 0) == 7,
    "a count of outcomes": lambda t: (
        len(rl.MDP({0: [(HALF, 0, t.reward), (HALF, 0, 7)]}, 0).outcomes(0)) == 1
    ),
    "a distribution": lambda t: rl.dirac(t.reward) == rl.dirac(7),
    "a result of the library": lambda t: rl.dirac(t.reward).mean() == 7,
    "a count of atoms": lambda t: len(rl.empirical([t.reward, 7])) == 1,
    "a printed distribution": lambda t: "7" in repr(rl.dirac(t.reward)),
    "a hashed distribution": lambda t: rl.dirac(t.reward) in {rl.dirac(7)},
}


@pytest.mark.parametrize("inspect", SUSPECTS.values(), ids=SUSPECTS)
def test_a_step_cannot_hide_a_case_from_the_kernel(inspect):
    operator = rl.step(swallowing(inspect))
    trap = rl.MDP({"trap": {"jump": [(1, "trap", 7)]}}, gamma=HALF)
    assert operator.apply(trap, 1)["trap"] == 5

    assert proofs.modulus(operator, rl.sup_norm).upper in (None, 5)


@pytest.mark.parametrize(
    "callback",
    [
        lambda t, G: t.reward * G,
        lambda t, G: float(t.gamma) * G,
        lambda t, G: (1 + t.gamma - rl.gamma) * t.gamma * G,
        lambda t, G: rl.sqrt(max(2 * t.gamma - 1, 0)) * G,
        lambda t, G: t.reward / t.reward * t.gamma * G,
        lambda t, G: rl.step(lambda later, H: (t.reward - later.reward) * H),
        lambda t, G: rl.step(lambda later, H: 5 * H if t.state == later.state else 0),
    ],
)
def test_a_weight_that_is_unbounded_or_undefined_gives_no_bound(callback):
    assert proofs.modulus(rl.step(callback), rl.sup_norm).upper is None


def test_a_step_that_returns_itself_gives_no_bound():
    endless = rl.step(lambda t, G: t.reward + t.gamma * endless)

    assert proofs.modulus(endless, rl.sup_norm).upper is None


def test_on_a_given_mdp_no_loop_gains_from_its_loops():
    mdp = rl.MDP(
        {
            "x": {"a": [("1/2", "x", 1), ("1/2", "y", 0)], "b": [(1, "y", 0)]},
            "y": [("3/4", "y", 0), ("1/4", "x", 0)],
        },
        gamma="9/10",
    )
    found = proofs.modulus(rl.no_loop, rl.sup_norm, on=mdp, policy={"x": "a"})

    assert (found.upper, found.tight) == (sympy.Rational(9, 20), True)
    with pytest.raises(rl.ModelError, match="'x' has a choice"):
        proofs.modulus(rl.no_loop, rl.sup_norm, on=mdp)


def test_a_contraction_is_proved_at_or_above_its_modulus_and_refuted_below():
    def status(factor):
        return proofs.contraction(rl.n_step(2), rl.wasserstein(1), factor).check().status

    assert [status(f) for f in ("gamma", "gamma^2", "gamma^3")] == ["proved", "proved", "refuted"]


@pytest.mark.parametrize("factor", ["1/gamma", "gamma + sqrt(gamma - 1/2)"])
def test_a_factor_that_is_not_always_a_number_is_not_proved(factor):
    assert proofs.contraction(rl.bellman, rl.sup_norm, factor).check(0.1).status == "unknown"


@pytest.mark.parametrize("factor", [math.sqrt(0.95), 0.99**9, math.sqrt(3) * g])
def test_a_rounded_factor_is_refused(factor):
    with pytest.raises(proofs.ClaimError, match="rounding would decide"):
        proofs.contraction(rl.bellman, rl.cramer, factor)


def test_a_constant_whose_sign_misleads_sympy_keeps_its_sign():
    tiny = "(log(1 + exp(-100)) - exp(-101))"
    factor = sympy.Abs(rl.number(f"{tiny} * (2 gamma + 1)"), evaluate=False)
    stated = proofs.contraction(rl.bellman * tiny, rl.sup_norm, factor)

    assert stated.search(evaluations=20).status == "unknown"
    assert rl.sign(rl.log(f"{tiny} * exp(1)")) == -1


def test_a_true_contraction_beyond_the_rules_is_unknown():
    irrational_joint = rl.Transport(lambda x: max(x**2, 2) - 2)
    verdict = proofs.contraction(rl.bellman, irrational_joint, rl.gamma).check(seconds=0.2)

    assert verdict.status == "unknown"
    assert "not proved" in verdict.reason


@pytest.mark.parametrize("arguments", [(rl.cramer, rl.bellman), (rl.bellman, rl.wasserstein)])
def test_arguments_of_the_wrong_kind_are_named(arguments):
    with pytest.raises(proofs.ClaimError, match="expected a"):
        proofs.modulus(*arguments)


def test_rewards_and_noise_may_have_infinite_laws():
    mdp = rl.MDP({"x": [("1/2", "x", rl.Normal()), ("1/2", None, rl.Uniform())]}, "1/2")
    noisy = rl.step(lambda t, G: t.gamma * G + rl.Normal())
    found = proofs.modulus(rl.bellman, rl.wasserstein(1), on=mdp)

    assert (found.upper, "mixtures" in found.axioms) == (HALF / 2, True)
    assert proofs.modulus(noisy, rl.wasserstein(2)).upper == g
    assert proofs.modulus(noisy, rl.modified_wasserstein(2)).upper is None
    assert proofs.modulus(rl.step(lambda t, G: t.reward * G / 2), rl.cramer, on=mdp).upper is None
