"""Right and wrong answers to every part of the chapter."""

import math
import re

import pytest
import sympy

import exactrl as rl
import proofs
from proofs.exercises.chapter import CHAPTER

D, COIN = rl.dirac, rl.empirical([0, 1])
G, N, LAM, EPS, P = sympy.symbols("gamma n lambda epsilon p")


def loop(reward=0, gamma="1/2"):
    return rl.MDP({"x": [(1, "x", reward)]}, gamma)


def sink(gamma):
    return rl.MDP({"x": [(1, "y", 0)], "y": [(1, "y", 0)]}, gamma)


SWAP = rl.MDP({"x": [(1, "y", 1)], "y": [(1, "x", 0)]}, "1/2")
CHOICE = rl.MDP({0: {"stay": [(1, 0, 0)], "flip": [(1, 0, COIN)]}}, 0.9)
PARETO = "MDP({x: [(1/2, x, 0), (1/2, y, 0)], y: [(1, None, Pareto(2))]}, gamma=1/2)"
MY_CONTINUING = rl.step(lambda t, G: rl.mix([(t.gamma, G + t.reward), (1 - t.gamma, t.reward)]))
MODULI = {"TV": "γ", "KS": "γ", "l_p": "γ", "w_p": "γ^(1/p)", "w_∞": 1}

# For each part: right answers, and then wrong ones with words of their feedback.
ANSWERS = {
    "4.1": (
        ["g max_x(1-P(x,x))", "γ - γ p_min", r"\gamma \max_{x \in X} P^\pi(X' \neq x \mid X = x)"],
        [("γ max P(x,x)", "swap"), ("γ", "true, but not the sharpest"), ("γ(1-p_max)", "worst")],
    ),
    "4.2": (
        [
            (sink("9/10"), {"x": 0, "y": 1}, {"x": 0, "y": 0}),
            (sink("1/2"), "9/10", [0, 1], [0, 0], 2),
            {"mdp": sink(rl.gamma), "V": [0, 1], "V'": 0, "p": 3},
            ({"x": [(1, "y", 0)], "y": [(1, "y", 0)]}, 0.9, (0, 1), 0),
        ],
        [
            ((SWAP, [0, 1], 0), "ratio of 1/2"),
            ((sink("1/2"), [0, 1], 0, 2), "sqrt(2)/2"),
            ((sink(1), [0, 1], 0), "below 1"),
            ((sink("9/10"), [0, 1], 0, math.inf), "finite"),
            ((sink("9/10"), [1, 1], 1), "distance 0"),
        ],
    ),
    "4.3.i": (
        ["γⁿ", "gamma*gamma**(n-1)", "exp(n ln(γ))", "(γ^2)^(n/2)", G**N, "sqrt(γ^(2n))"],
        [("γ^(n+1)", "your modulus is 1/8"), ("γ", "true, but"), ("nγ", "sharpest")],
    ),
    "4.3.ii": (
        [
            "γ(1-λ)/(1-γλ)",
            "1 - (1-g)/(1 - g lam)",
            r"$\frac{\gamma - \gamma\lambda}{1 - \lambda\gamma}$",
            "modulus = lam(gamma-1)/(lam gamma - 1)/lam*(-1) + 1",
            G * (1 - LAM) / (1 - G * LAM),
            "γ[1 - λ]/[1 - γλ].",
            "γ sqrt((λ-1)^2)/|γλ - 1|",
        ],
        [
            ("γλ", "At γ = 1/2, λ = 1/2, your modulus is 1/4, but one looping state"),
            ("γ(1-λ)", "ratio 1/3"),
            ("γ", "true, but not the sharpest"),
            ("γ(1-λ)/(1-γλ) + max(0, γ - 0.999)", "sharpest"),
            ("γ(1-λ)/(1-γλ) - 10^-40", "your modulus"),
        ],
    ),
    "4.4.a": (
        ["U{0,2}", "R/(1-γ)", {0: 0.5, 2: 0.5}, rl.empirical([2, 0])],
        [(rl.Uniform(0, 2), "true return"), ("U{0, 1}", "cannot occur")],
    ),
    "4.4.b": (
        ["(A - A γ^c + B γ^m)/(1 - γ^c)", "A - B γ^(m-c)/(1 - γ^-c)"],
        [("A + B/(1-γ^c)", "first lap"), ("A + γ^m B", "too small")],
    ),
    "4.4.c": (["1.5", "3/2"], [("4/3", "true return"), (1.499, "not exact")]),
    "4.5": ([1, "2/2"], [(2, "branches"), ("3/2", "not between")]),
    "4.6.i": (
        ["B + A", "w_p <= ||Z||_p + ||Z'||_p", "(E|Z|^p)^(1/p) + (E[|Z'|^p])^(1/p)"],
        [("|A - B|", "from below"), ("2 max(A, B)", "true, but not the sharpest")],
    ),
    "4.6.ii": (
        [(D(0), rl.Pareto(1)), "N(0, 1), Par(1/2)", "Pareto(1), 2 Pareto(1)", "δ(0), Pareto(p)"],
        [((D(0), rl.Pareto(2)), "finite: 2"), ("Pareto(1), 1 + Pareto(1)", "finite")],
    ),
    "4.6.iii": (
        ["E|Z|^q ≤ (E|Z|^p)^(q/p)", "||Z||_p >= ||Z||_q", "(E[|Z|^q])^(1/q) <= (E[|Z|^p])^(1/p)"],
        [
            ("(E|Z|^p)^(q/p) <= E|Z|^q", "Pareto(2)"),
            ("E|Z|^q <= E|Z|^p", "false"),
            ("E|Z|^q <= 1 + E|Z|^p", "not the sharpest"),
        ],
    ),
    "4.7.i": (
        ["all but finiteness", "B c d e", ["symmetry", "identity", "triangle", "b"]],
        [("all", "Pareto(1)"), ("min over x", "single state"), ("b, c", "more holds")],
    ),
    "4.7.ii": (["All", "(a), (b), (c), (d) and (e)"], [("all but a", "δ(0)"), ("min", "agrees")]),
    "4.8.a": (["gamma", rl.gamma, "sqrt(γ²)"], [(1, "belongs to ℓ_p"), ("γ^2", "ratio 1/2")]),
    "4.8.b": (["B", "coupling"], [("thm-4.25", "not p-convex"), ("c", "cancel")]),
    "4.9.a": (
        ["|m - m'|", "sqrt((μ\N{PRIME} - μ)²)", "max(mu1, mu2) - min(mu1, mu2)"],
        [("∞", "unbounded"), ("sqrt((m-m')^2+(s-s')^2)", "w₂"), ("μ - μ'", "negative")],
    ),
    "4.9.b": ([r"\infty", math.inf], [("sqrt((m-m')^2+(s-s')^2)", "w₂"), ("|μ-μ'|", "tails")]),
    "4.10": (
        ["MDP({x: [(1, x, N(0,1))]}, gamma=1/2), δ(0)", f"{PARETO}, δ(0), p = 2", PARETO],
        [
            ("MDP({y: [(1, None, Pareto(2))]}, gamma=1/2), δ(0), 2", "first few steps"),
            (loop(COIN), "Every reward"),
            ("MDP({x: [(1, x, N(0,1))]}, gamma=1/2), δ(0), 2", "Every reward"),
            ("MDP({x: [(1, x, Pareto(1))]}, gamma=1/2)", "no mean"),
            ((loop(), rl.Pareto(2), 2), "first estimate"),
        ],
    ),
    "4.11.i.a": (
        ["1/(1-γ)^p", "(1/(1-g))^p", "E|G|^p <= (1-g)^-p max_{x,a} E|R|^p"],
        [("1/(1-γ)", "your constant is 2"), ("M/(1-γ^p)", "needs 4")],
    ),
    "4.11.i.b": (["(1-γ)^-1", "max|R|/(1-g)"], [("γ/(1-γ)", "needs 2"), ("2/(1-γ)", "sharpest")]),
    "4.11.ii.a": (
        ["2^p/2", "4^((p-1)/2)", "2^(p-1)(E|R|^p+g^p max_y E|G(y)|^p)"],
        [("E|R|^p + γ^p K", "power of a sum"), ("2^p", "true, but not the sharpest")],
    ),
    "4.11.ii.b": (["γK + M", "max|R| + g max|G|"], [("M + K", "sharpest"), ("γ(M + K)", "give")]),
    "4.12": (["c", "(C)"], [("no independence matters", "G = R"), ("c, d", "means only")]),
    "4.13": (
        ["√2, ∞", (sympy.sqrt(2), sympy.oo), {"Mean": "inf", "distance": "2^0.5"}],
        [((2, "inf"), "square"), ("1, inf", "between 0 and 1"), ("sqrt(2)", "missing")],
    ),
    "4.14.i": (
        [(D(0), D("1/9")), "δ(0.25)", ({0: 1}, {0.1: 0.5, 0.2: 0.5}), "δ(0), U[0, 1/10]"],
        [((D(0), D(1)), "tie"), ("δ_0, δ_4", "wrong way"), ("δ(0), Pareto(1)", "wrong way")],
    ),
    "4.14.ii": (
        ["D(0) and D(4)", "1/2 δ(0) + 1/2 δ(4), {0: 1}", "N(0, 1), N(9, 1)"],
        [("δ(1)", "tie"), ((D(0), D("1/4")), "wrong way")],
    ),
    "4.14.iii": (
        [(D(0), D(EPS)), r"\delta_{1}, \delta_{1 - \varepsilon}", "δ(0), δ(1/10)", "0, U[0, e]"],
        [("δ(0), (1-e)δ(0) + eδ(1)", "exchanged"), ("δ(0), δ(1)", "ε < 1"), ("δ(ε²)", "asks")],
    ),
    "4.14.iv": (
        [
            (D(0), rl.Distribution({0: 1 - EPS, 1: EPS})),
            "{5: 1 - eps, 4: eps}, 5",
            "U{0, 1}",
            "ε = 1/2, a = δ(0), b = U{0, 1}",
        ],
        [
            ("δ(0), δ(ε)", "exchanged"),
            ("δ(0), {0: 1 - ε, 2: ε}", "w_∞ = 2"),
            ((D(0), COIN, "1/3"), "for ε = 1/3"),
        ],
    ),
    "4.15": (
        [
            (loop(), D(0), D(1)),
            (loop(3, rl.gamma), ({"x": COIN}, {"x": D(5)})),
            (loop(), D(0), D(1), 3),
            (loop(), D(0), D(3), P),
            (CHOICE, {0: "stay"}, D(0), D(1)),
        ],
        [
            ((loop(COIN), D(0), D(2)), "ratio of 1/2"),
            ((loop(0, 0), D(0), D(1)), "γ > 0"),
            ((loop(COIN), D(0), D(2), P), "Take p = 2"),
            ({"mdp": CHOICE, "policy": "uniform", "eta": 0, "eta2": 2}, "overlap"),
        ],
    ),
    "4.16": (
        [
            {"mdp": loop(), "first": {"x": D(0)}, "second": {"x": D(1)}},
            "{x: [(1, x, U{0, 1})]}, 1/2, δ(0), δ(1/3)",
            (SWAP, [D(0), D(0)], [D(0), COIN]),
        ],
        [((loop(COIN), D(0), D(2)), "ratio of 1/2"), ((loop(0, 0), D(0), D(1)), "γ = 0")],
    ),
    "4.17.a": (
        [rl.continuing, MY_CONTINUING, "{R + G(X'): γ, R: 1 - γ}"],
        [
            ("(1-γ)δ(0) + γδ(R+G)", "paid even"),
            (rl.bellman, "usual operator"),
            (rl.continuing**2, "wrongly"),
            (rl.step(lambda t, G: rl.mix([(t.gamma, t.reward + G), (1 - t.gamma, 0)])), "paid"),
        ],
    ),
    "4.17.b": (
        [MODULI, MODULI | {"w1": "g", "energy": "g", "gaussian": "g"}, r"γ, γ, γ, \sqrt[p]{γ}, 1"],
        [(MODULI | {"l_p": "γ^(1/p)", "w_p": "γ"}, "usual"), (MODULI | {"w_∞": "γ"}, "ratio 1")],
    ),
    "4.18.a": (
        ["1/2^j, 2^j", "r_j = j, p_j = 1/(j(j+1))", ("6/(pi^2 j^2)", "-j"), "2/3^j, (-4)^j"],
        [("2^-j, j", "converges"), ("3^-j, 3^j", "sum to 1/2"), ("1/j, j", "more than 1")],
    ),
    "4.18.b": (["b", "finitely many successors"], [("bounded rewards", "no rewards"), ("c", "∞")]),
    "4.19.i": (
        ["a/2, 1, sqrt(γ^a)", {"c": "0.5α", "p": 7, "modulus": "sqrt(gamma)^alpha"}],
        [("a, 2, γ^a", "squared"), ("α/2, 1/2, γ^(α/2)", "at least 1")],
    ),
    "4.19.ii.a": (
        [((D(0), D(1)), (D(0), D(3))), "δ(0), δ(z)", "δ(0), U{4, 6}"],
        [((D(0), D(1)), "single factor"), ("(δ(0), δ(1)), (δ(4), δ(5))", "single factor")],
    ),
    "4.19.ii.b": (
        [(loop(), D(0), rl.empirical([5, 7])), (loop(), "δ(0)", "δ(z)")],
        [((loop(), D(0), D(40)), "below 1"), ((loop(COIN), "δ(0)", "δ(z)"), "only")],
    ),
    "4.20.i": (["c", "finitely supported"], [("P_p", "every moment"), ("b", "bounded")]),
    "4.20.ii": (
        [loop(COIN), "{x: [(1/2, x, 1), (1/2, end, 1)]}, gamma = 1/2", (CHOICE, "uniform")],
        [(loop(1), "finitely many"), ("MDP({x: [(1, x, U[0, 1])]}, 1/2)", "second condition")],
    ),
    "4.20.iii": (["oo", sympy.oo], [("1/2^k", "w₁"), (0, "d is not")]),
    "4.21.a": ([D(0), "δ₀", "{0: 1}"], [("δ(1)", "means"), ("U{0, 1}", "too large|cannot occur")]),
    "4.21.b": (
        ["0, 1", {"limit of means": 1, "mean of limit": 0}],
        [("0, 0", "far"), ("1, 1", "")],
    ),
    "4.22.a": (
        [rl.one_step, "δ(R + γ E[G(X')])", rl.step(lambda t, G: (G * t.gamma).mean() + t.reward)],
        [(rl.bellman, "usual operator"), ("R + γG", "usual operator"), ("R + V", "wrong")],
    ),
    "4.22.b": (["g", rl.gamma], [("γ^(1/p)", "sharpest"), ("γ/2", "ratio 1/2")]),
    "4.22.c": (
        ["inf, inf, inf", {"l2": "none", "KS": "∞", "TV": math.inf, "wp": "γ"}],
        [("sqrt(γ), inf, inf", "doubles"), ("inf, 1, γ", "1/4 to 1")],
    ),
}
PART_IDS = [part.id for part in CHAPTER]


def test_every_part_of_all_22_exercises_has_two_right_and_two_wrong_answers():
    assert list(ANSWERS) == PART_IDS
    assert {id.split(".")[1] for id in ANSWERS} == {str(n) for n in range(1, 23)}
    assert all(len(right) >= 2 <= len(wrong) for right, wrong in ANSWERS.values())


@pytest.mark.parametrize("id", ANSWERS)
def test_right_answers_are_correct(id):
    for answer in ANSWERS[id][0]:
        proofs.exercise(id).assert_correct(answer)


@pytest.mark.parametrize("id", ANSWERS)
def test_wrong_answers_are_told_why(id):
    for answer, words in ANSWERS[id][1]:
        mark = proofs.exercise(id).check(answer)

        assert mark.status == "incorrect", mark
        assert any(x in mark.feedback for x in words.split("|")), mark
        assert mark.score < 1


@pytest.mark.parametrize("id", PART_IDS)
def test_the_worked_solution_is_correct(id):
    exercise = proofs.exercise(id)

    exercise.assert_correct(re.search("`(.*?)`", exercise.solution)[1])
    assert exercise.hints


@pytest.mark.parametrize("id", PART_IDS)
def test_the_example_of_the_form_does_not_give_the_answer_away(id):
    exercise = proofs.exercise(id)

    for example in re.findall("`(.*?)`", exercise.form):
        assert exercise.check(example).status != "correct"


@pytest.mark.parametrize(
    ("id", "answer", "score"),
    [
        ("4.3", {"i": "γ^n", "II": "γ(1-λ)/(1-γλ)"}, "1"),
        ("4.3", "γ^n, γ(1-λ)/(1-γλ)", "1"),
        ("4.4", "U{0, 2}", "1/3"),
        ("4.8", "γ", "1/2"),
        ("4.9", "|m - m'|, inf", "1"),
        ("4.11.i", "(1-γ)^-p", "1/2"),
        ("4.17", (rl.continuing, MODULI), "1"),
        ("4.18", (("2^-j", "2^j"), "d"), "1"),
        ("4.19.ii", (loop(), D(0), rl.empirical([4, 6])), "1/2"),
        ("4.21", (D(0), 0, 1), "1"),
        ("4.22", (rl.one_step, "γ"), "2/3"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_whole_exercise_marks_the_parts_that_are_given(id, answer, score):
    mark = proofs.exercise(id).check(answer)

    assert (mark.status, str(mark.score)) == ("correct", score), mark
    assert ("Not answered" in mark.feedback) == (score != "1")


@pytest.mark.parametrize(
    ("id", "answer", "operator", "metric", "point"),
    [
        ("4.3.i", "γ^n", rl.n_step(3), rl.sup_norm, {"n": 3}),
        ("4.3.ii", "γ(1-λ)/(1-γλ)", rl.lambda_return("1/5"), rl.sup_norm, {"lambda": "1/5"}),
        ("4.8.a", "γ", rl.bellman, rl.wasserstein("inf"), {}),
        ("4.22.b", "γ", rl.one_step, rl.wasserstein(3), {}),
    ],
)
def test_a_key_is_the_modulus_that_the_prover_derives(id, answer, operator, metric, point):
    modulus = proofs.modulus(operator, metric)
    key = rl.number(answer).subs({sympy.Symbol(x): rl.number(v) for x, v in point.items()})

    assert proofs.exercise(id).check(answer).status == "correct"
    assert modulus.tight
    assert sympy.cancel(modulus.upper - key) == 0


@pytest.mark.parametrize(
    ("steps", "p"),
    [
        ({"x": [(1, "x", rl.Normal(0, 1))]}, "inf"),
        ({"x": [(1, "x", rl.Normal(0, 1))]}, 2),
        ({"x": [("1/2", "x", 0), ("1/2", "y", 0)], "y": [(1, None, rl.Pareto(2))]}, 2),
        ({"x": [(1, "y", 0)], "y": [(1, None, rl.Pareto(2))]}, 2),
    ],
)
def test_the_rule_on_tails_agrees_with_the_distance_to_the_return(steps, p):
    mdp = rl.MDP(steps, "1/2")
    distance = rl.wasserstein(p)(rl.bellman.apply(mdp, D(0), times=4), rl.returns(mdp))

    status = proofs.exercise("4.10").check((mdp, D(0), p)).status

    assert status == ("correct" if distance == sympy.oo else "incorrect")


def test_the_moduli_of_continuing_are_the_ratios_on_one_loop():
    metrics = {
        "tv": rl.total_variation,
        "ks": rl.kolmogorov,
        "l2": rl.cramer,
        "w1": rl.wasserstein(1),
        "w2": rl.wasserstein(2),
        "winf": rl.wasserstein("inf"),
        "energy": rl.energy("1/2"),
        "gaussian": rl.gaussian_mmd(1),
    }
    mdp = loop(0, rl.parameter("gamma", "(0, 1)"))
    after = [rl.continuing.apply(mdp, D(z)) for z in (0, 1)]
    ratios = {name: d(*after) / d(D(0), D(1)) for name, d in metrics.items()}

    proofs.exercise("4.17.b").assert_correct(ratios | {"lp": "γ", "wp": "γ^(1/p)"})


@pytest.mark.parametrize(
    ("id", "answer"),
    [
        ("4.3.ii", "γ(1-λ)/(1-γλ) + log(sqrt(1 + γ^2) + γ) + log(sqrt(1 + γ^2) - γ)"),
        ("4.17.a", rl.step(lambda t, G: MY_CONTINUING.callback(t, G) if t.state != "z" else 0)),
        ("4.22.a", rl.one_step**2),
        ("4.10", "MDP({x: [(1/2, x, 0), (1/2, None, N(0, 1))]}, 1/2)"),
    ],
    ids=["formula", "named state", "two steps", "tails that the iterates reach"],
)
def test_agreement_at_sample_points_is_not_correct(id, answer):
    assert proofs.exercise(id).check(answer).status == "undecided"
