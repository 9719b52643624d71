"""Answers as people type them, and text that is no answer."""

import pickle
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
import proofs
from proofs.exercises import Distribution, Exercise, ExerciseError, Expression, Satisfying, Symbols
from proofs.exercises.answers.laws import read_law, shown_law
from proofs.exercises.answers.models import read_example
from proofs.exercises.answers.symbols import NO_SYMBOLS
from proofs.exercises.chapter import CHAPTER
from proofs.exercises.checkers.witnesses import DISCOUNT
from proofs.exercises.drills import DRILLS
from proofs.exercises.marks import correct

IDS = [part.id for part in CHAPTER] + ["4.3", "4.11", "4.17", "drill.value", "drill.backup"]
fractions = st.fractions(-9, 9, max_denominator=7)
laws = st.lists(fractions, min_size=1, max_size=6).map(rl.empirical)


@pytest.mark.parametrize(
    "answer",
    [
        "1/2 δ(0) + 1/2 δ(4)",
        "{0: 1/2, 4: 1/2}",
        "{4: .25, 0: 0.5, 4.0: 1/4}",
        "(delta(0) + delta(4))/2",
        "½δ₀ + ½δ₄",
        "δ_0/2 + 0.5*D(2²)",
        r"\frac{1}{2}\delta_{0} + \tfrac12 \delta_{\sqrt{16}}",
        r"\mathrm{U}\{0, 4\}",
        "[(0, 1/2), (4, '1/2')]",
        "mixture([(1/2, 0), (1/2, dirac(4))])",
        "empirical([0, 4])",
        {0: "1/2", "4": Fraction(1, 2)},
        [(0, 0.5), (4, 0.5)],
    ],
    ids=str,
)
def test_one_law_has_many_spellings(answer):
    assert read_law(answer, NO_SYMBOLS) == rl.empirical([0, 4])


@given(laws)
def test_a_printed_law_reads_as_itself(law):
    for text in (repr(law), correct(shown_law(law)).feedback):
        assert read_law(text, NO_SYMBOLS) == law


@pytest.mark.parametrize(
    "law", [1 - 2 * rl.Pareto(3), rl.mixture([("1/3", rl.Normal(1, 2)), ("2/3", rl.Uniform(0, 5))])]
)
def test_a_printed_continuous_law_reads_as_itself(law):
    assert read_law(repr(law), NO_SYMBOLS) == law


@settings(max_examples=25)
@given(laws, fractions, st.fractions(0, 1, max_denominator=9))
def test_a_printed_mdp_reads_as_itself(law, reward, p):
    steps = {"x": {"a": [(p, "y", law), (1 - p, None, reward)]}, "y": [(1, "x", reward)]}
    mdp = rl.MDP(steps, p / 2)

    assert read_example(repr(mdp), DISCOUNT, 0, True, None).mdp == mdp


@pytest.mark.parametrize(
    ("key", "answer", "status"),
    [
        ("1 - γ", "sqrt((1-gamma)^2)", "correct"),
        ("γ - γ^2", "gamma(1-gamma)", "correct"),
        ("γ + γ", "2Gamma", "correct"),
        ("λ(1 - γ)^2", "lam(1 - g)^2", "correct"),
        ("8", "2^3", "correct"),
        ("1/2", "0.5", "correct"),
        ("1/3", "0.333", "incorrect"),
        ("exp(2)", "e^{2}", "correct"),
        ("S + 1 + N/2 + E", "E + N/2 + S+1", "correct"),
        ("S", "sqrt(S^2)", "incorrect"),
        ("S", "(S^2)^(1/2 + γ)/(S^2)^γ", "incorrect"),
        ("log(S^2)", "2 log(|S|)", "correct"),
        ("log(S^2)", "2 log(S)", "incorrect"),
        ("log(4S)", "log(S) + 2 log(2)", "correct"),
        ("log((1 - γ)/2)", "log(1 - γ) - log(2)", "correct"),
        ("|2(S - N)|^γ", "2^γ |N - S|^γ", "correct"),
        ("3", 'len("abc")', "unreadable"),
        ("1", True, "unreadable"),
    ],
)
def test_a_formula_is_read_under_the_assumptions_of_its_question(key, answer, status):
    symbols = Symbols(γ="[0, 1)", λ="[0, 1)", S="(-oo, oo)", N="(-oo, oo)", E="(-oo, oo)")

    assert Expression(key, symbols)(answer).status == status


@pytest.mark.parametrize(
    ("id", "answer", "words"),
    [
        ("4.3.ii", "1/2γ", "ambiguous"),
        ("4.3.ii", "γ/(1-γλ)(1-λ)", "ambiguous"),
        ("4.4.c", "1,5", "with a point"),
        ("4.4.c", "1½", "a sum or a product"),
        ("4.6.ii", "N(0, 4), δ(0)", "variance or the standard deviation"),
        ("4.16", "MDP({0: [(1, 0, 0)]}, 1/2), {0: 1}, 5", "states or atoms"),
        ("4.16", "MDP({x: {a: [(1, x, 0)], b: [(1, x, 1)]}}, 1/2), 0, 1", "needs a policy"),
        ("4.16", "MDP({x: [(1, x, 0)]}, 1/2), {y: δ(0)}, 1", "each of the states"),
        ("4.16", "MDP({x: [(2γ, x, 0), (1 - 2γ, x, 1)]}, γ), 0, 1", "made of numbers"),
        ("4.3.i", "(1 + γ)^(n + 100000)", "exponent"),
        ("4.3.i", "sqrt(γ^1999 + 1)", "exponent"),
        ("4.3.i", "γ^" * 40 + "γ", "nested"),
        ("4.3.i", "sqrt(10^9000 + 1)", "digits"),
        ("4.3.ii", "γx", "'x' is not a symbol"),
        ("4.14.i", "1/2 δ(0) + 1/3 δ(1), δ(0)", "1/6"),
        ("4.14.iv", "δ(0), {0: 1 - 2ε, 1: 2ε}", "can be negative"),
        ("4.6.i", "w_p^p <= A + B", "not expected"),
        ("4.11.i.a", "||G||_p <= M/(1 - γ)^p", "not expected"),
        ("4.4.c", "sqrt(x) = 3/2", "not expected"),
        ("4.7.i", "b or c or d or e", "leaves open"),
        ("4.21.a", "1/2 δ(0)", "1/2 short"),
        ("4.14", "δ(0)", "4.14.i, 4.14.ii"),
    ],
)
def test_an_unreadable_answer_is_told_the_cause(id, answer, words):
    mark = proofs.exercise(id).check(answer)

    assert (mark.status, mark.score) == ("unreadable", 0)
    assert words in mark.feedback


def test_code_and_outsized_text_are_unreadable_in_every_part(tmp_path):
    trace = tmp_path / "trace"
    texts = [
        f"open({str(trace)!r}, 'w')",
        "__import__('math').pi",
        "(lambda: 1)()",
        "[1][0] + 1",
        "9^9^9^9",
        "(" * 10_000 + "1" + ")" * 10_000,
        "[" * 1_000,
        "7" * 1_000_000,
        "",
    ]

    for id in IDS:
        for answer in [*texts, None, object(), b"1", float("nan"), []]:
            mark = proofs.exercise(id).check(answer)
            assert mark.status == "unreadable", (id, mark)
            assert len(mark.feedback) < 1_000
    assert not trace.exists()


PIECES = [*"012.+-*/^(),:={}[]|_' γεxpjzR", "δ(", "U{", r"\frac", "MDP(", "inf", "max(", "<="]


@settings(max_examples=400)
@given(st.sampled_from(CHAPTER), st.lists(st.sampled_from(PIECES), max_size=3), st.data())
def test_a_garbled_solution_gets_a_mark(exercise, pieces, data):
    text = re.search("`(.*?)`", exercise.solution)[1]
    start = data.draw(st.integers(0, len(text)))
    garbled = text[:start] + "".join(pieces) + text[start + data.draw(st.integers(0, 4)) :]

    mark = exercise.check(garbled)

    assert (mark.score == 1) == (mark.status == "correct")
    assert mark.feedback


def test_ids_are_found_in_any_case_and_spacing():
    assert {proofs.exercise(x).id for x in ("4.3.ii", "Exercise 4.3 (II)", "4.3ii")} == {"4.3.ii"}
    with pytest.raises(ExerciseError, match=r"Did you mean 4\.3\.ii"):
        proofs.exercise("4.3.iii")


def test_questions_and_feedback_render_as_mathematics():
    exercise = proofs.exercise("4.3.ii")

    assert "$γ$" in exercise._repr_markdown_()
    assert "$" not in repr(exercise)
    assert r"$\frac{1}{3}$" in exercise.check("γλ")._repr_markdown_()
    assert "<b>" not in exercise.check("<b>x</b>")._repr_markdown_()


def test_a_mark_is_a_value_but_no_truth_value():
    mark = proofs.exercise("4.5").check(2)

    assert pickle.loads(pickle.dumps(mark)) == mark
    with pytest.raises(ExerciseError, match="status"):
        bool(mark)


def test_the_assertion_needs_all_the_credit():
    with pytest.raises(AssertionError, match="first lap"):
        proofs.exercise("4.4.b").assert_correct("A + B/(1-γ^c)")
    with pytest.raises(AssertionError, match="incomplete"):
        proofs.exercise("4.8").assert_correct("γ")


@pytest.mark.parametrize("id", DRILLS)
def test_a_drill_has_other_numbers_for_each_student(id):
    drills = [proofs.drill(id, seed) for seed in range(12)]
    answers = [drill.solution.strip("`.") for drill in drills]

    assert len({drill.question for drill in drills}) > 10
    assert len(set(answers)) > 3
    for drill, answer in zip(drills, answers, strict=True):
        drill.assert_correct(answer)
    assert sum(drills[0].check(answer).status == "incorrect" for answer in answers) > 2


def test_a_stored_sheet_meets_the_same_drill_again():
    drill = proofs.drill("value", "Student 7")

    assert drill.question == proofs.exercise("drill.value", " student  7").question
    assert drill.solution == "`100/21, -55/7`."


def test_an_answer_that_takes_too_long_is_undecided():
    def judge(x):
        while x == 1:
            pass
        return correct()

    endless = Exercise("hw.1", "A test", "Name a number.", Satisfying(judge))

    assert repr(endless.check(1, seconds=0.01)) == "undecided: It took more than 0.01 s to check."
    assert endless.check(2).status == "correct"


def test_a_new_exercise_takes_a_key():
    own = Exercise("hw.1", "Two coins", "Add two fair coins.", Distribution("U{0, 1, 1, 2}"))

    assert own.check("{0: 1/4, 1: 1/2, 2: 1/4}").status == "correct"
    assert "mass at 0 is too large" in own.check("U{0, 1, 2}").feedback


@pytest.mark.parametrize(
    ("id", "right", "wrong"),
    [
        ("4.1", "max_x γ(1 - P(x,x))", "min_x γ(1 - P(x,x))"),
        ("4.1", r"\gamma \max_{x} [1 - P(x,x)]", "γ min_x {1 - P(x,x)}"),
        ("4.1", "γ(1 - min(p_min, p_max))", "γ(1 - max(p_min, p_max))"),
        ("4.3.i", "pow(γ, n)", "pow(n, γ)"),
        ("4.3.i", r"e^{n \ln \gamma}", "γ^min(n, 20)"),
        ("4.4.a", "G ~ 2 Ber(1/2)", "U({0, 1})"),
        ("4.4.c", "E[G] = 3/2", "E[G] = 4/3"),
        ("4.6.ii", "Pareto(1/p), δ(1)", "Pareto(2p - 1), δ(0)"),
        ("4.6.iii", "log(E|Z|^q)/q <= log(E|Z|^p)/p", "log(E|Z|^q)/p <= log(E|Z|^p)/q"),
        ("4.6.iii", "2/||Z||_p <= 2/||Z||_q", "1/(3 - ||Z||_q) <= 1/(3 - ||Z||_p)"),
        ("4.7.i", "bcde", "abcde"),
        ("4.7.i", "b-e", "(b) (c) (d)"),
        ("4.8.a", "γ + log(2 + γ) + log(2 - γ) - log(4 - γ^2)", "γ + log(2 + γ) - log(2) - log(γ)"),
        ("4.8.b", "Answer: b", "option c"),
        ("4.9.b", "infinite", "-infinite"),
        ("4.11.ii.a", "exp((p-1)ln2)", "exp(p ln 2 - 1)"),
        ("4.14.iv", "δ(0), δ(0) + ε(δ(1) - δ(0))", "δ(0), δ(1) + ε(δ(0) - δ(1))"),
        ("4.17.a", "(1-γ) δ(r) + γ δ(r + g)", "(1-g) δ(r) + g δ(r + g)"),
        ("4.17.a", "R + Bernoulli(γ) G", "R + Bernoulli(1 - γ) G"),
        ("4.18.a", "2^-j, 2^j/(2j - 1)", "2^-j, 2^j/(j - 20)"),
        ("4.19.i", "α/2, p = 2, γ^(α/2)", "c = α, 2, γ^(α/2)"),
        ("4.19.ii.a", "δ(0), δ(1); δ(0), δ(2)", "δ(z), δ(z + 1)"),
        ("4.19.ii.a", "δ(0), δ(|z - 3/2|)", "δ(0), δ(1); δ(1), δ(0)"),
    ],
)
def test_answers_in_loose_forms_are_read_and_told_apart(id, right, wrong):
    marks = [proofs.exercise(id).check(answer).status for answer in (right, wrong)]

    assert marks == ["correct", "incorrect"]
