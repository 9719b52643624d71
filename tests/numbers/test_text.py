"""The grammar of numbers in text."""

import operator
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.results import fraction, refused

G = rl.gamma
E, I, N, S, LAMBDA, X = sympy.symbols("E I N S lambda x")  # noqa: E741
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.5", Fraction(1, 2)),
        (" -.25 ", Fraction(-1, 4)),
        ("007", 7),
        ("-0.050", Fraction(-1, 20)),
        (r"\boxed{x^\prime - 1}", sympy.Symbol("x'") - 1),
        ("\N{LATIN SMALL LETTER GAMMA}\N{DIVISION SLASH}2", G / 2),
        ("1.5e-3", Fraction(3, 2000)),
        ("0.3333333333333333", Fraction(3333333333333333, 10**16)),
        ("2^3", 8),
        ("2**-1", Fraction(1, 2)),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("1/2/4", Fraction(1, 8)),
        ("1/2*4", 2),
        ("1 - 2 - 3", -4),
        ("8^(2/3)", 4),
        ("3 − 2 × 4 ÷ 8", 2),
        ("√4 + 2⁻¹", Fraction(5, 2)),
        ("max(1, 3, 2) - min(4, abs(-5))", -1),
        ("ln(exp(2))", 2),
        ("1/(1-gamma)", 1 / (1 - G)),
        ("gamma(1-gamma)", G * (1 - G)),
        ("2gamma", 2 * G),
        ("2γ²", 2 * G**2),
        ("(1-γ)(1+gamma)", 1 - G**2),
        ("sqrt((1-gamma)^2)", 1 - G),
        ("sqrt((gamma-1)^2)", 1 - G),
        ("lambda*2", 2 * LAMBDA),
        ("γ(1-λ)/(1-γλ)", G * (1 - LAMBDA) / (1 - G * LAMBDA)),
        ("S+1", S + 1),
        ("N/2", N / 2),
        ("E", E),
        ("I^2", I**2),
        ("x(x+1)", X * (X + 1)),
        ("2pi", 2 * sympy.pi),
        ("½γ + |γ − 1|", 1 - G / 2),
        ("||-2| - 5| |-1|", 3),
        ("\N{MATHEMATICAL ITALIC SMALL GAMMA}\N{FULLWIDTH SOLIDUS}2", G / 2),
        ("γⁿ⁺¹", G ** (sympy.Symbol("n") + 1)),
        ("x' - x₁", sympy.Symbol("x'") - sympy.Symbol("x_1")),
        (r"$\frac{\gamma(1-\lambda)}{1-\gamma\lambda}$", G * (1 - LAMBDA) / (1 - G * LAMBDA)),
        (r"\left(1 - \gamma\right)^{-2} \cdot \tfrac12", 1 / (2 * (1 - G) ** 2)),
        (r"\sqrt[3]{8} \times \sqrt 9\,x", 6 * X),
        (r"\max\{1, 2\} + \ln\left(\exp{3}\right) + {\gamma}^2", 5 + G**2),
        (r"2^\frac{4}{2} + \frac{1}{2}x", 4 + X / 2),
        ("\frac{1}{2}\times 3", Fraction(3, 2)),
    ],
    ids=str,
)
def test_text_is_read_as_a_person_would(text, expected):
    assert sympy.cancel(rl.number(text) - expected) == 0


@pytest.mark.parametrize("text", ["1½", r"1\frac{1}{2}"])
def test_a_mixed_number_is_ambiguous(text):
    with refused("a sum or a product"):
        rl.number(text)


def _combined(left, operation, right):
    return left if operation is operator.truediv and right == 0 else operation(left, right)


formulas = st.recursive(
    st.sampled_from([G, X, LAMBDA, sympy.sqrt(G), sympy.Abs(X)])
    | st.fractions(-9, 9, max_denominator=5).map(sympy.Rational),
    lambda parts: st.builds(_combined, parts, st.sampled_from(list(OPERATIONS.values())), parts),
    max_leaves=6,
)


@given(formulas, st.sampled_from([str, sympy.latex]))
def test_a_printed_formula_reads_as_itself(formula, printer):
    point = {G: sympy.Rational(49, 121), X: sympy.Rational(-13, 17), LAMBDA: sympy.Rational(23, 19)}

    assert rl.number(printer(formula)).subs(point) == formula.subs(point)


def _joined(left, symbol, right):
    if symbol == "/" and right[1] == 0:
        return left
    return f"({left[0]} {symbol} {right[0]})", OPERATIONS[symbol](left[1], right[1])


@given(
    st.recursive(
        st.decimals(-99, 99, places=2).map(lambda d: (str(d), Fraction(d))),
        lambda parts: st.builds(_joined, parts, st.sampled_from(list(OPERATIONS)), parts),
        max_leaves=8,
    )
)
def test_arithmetic_in_text_is_that_of_fractions(case):
    text, expected = case

    assert fraction(rl.number(text)) == expected


def test_the_root_of_a_square_keeps_its_sign_where_the_range_does_not_settle_it():
    assert rl.number("sqrt(x^2)").subs(X, -3) == 3


def test_a_name_means_the_symbol_of_the_same_call():
    p = rl.parameter("p", "[0, 1]")

    assert rl.Distribution({0: "1 - p", 1: p}).mean() == p


def test_text_is_never_run(tmp_path):
    trace = tmp_path / "trace"

    for text in (f"open({str(trace)!r}, 'w')", 'len("abc")', "(1).real", "[3][0]", "1 if 1 else 2"):
        with refused("cannot read", kind=rl.NumberError):
            rl.number(text)
    assert not trace.exists()


@pytest.mark.parametrize("text", ["1/2x", "1/2(3)", "1/2 gamma", "x/(2)(3)"])
def test_a_product_after_a_quotient_is_ambiguous(text):
    with refused(text, "brackets"):
        rl.number(text)


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "1 +", "(1", "1)", "1 2", "1 1/2", "1.2.3", "1,5", "1,000", "50%", "3!", "1//2"),
        *("nan", "None", "oo - oo", "sqrt", "sqrt 2", "sqrt(1, 2)", "floor(2)"),
        *("(1, 5)", "{0: 1}", "|1", "max(a=1)", r"\frac{1}", r"\input{a}", "2^{3", r"\infty"),
        *("1/0", "1/(x - x)", "0^-1", "sqrt(-1)", "(-8)^(1/3)", "log(0)", "1/(sqrt(8) - 2sqrt(2))"),
    ],
)
def test_text_that_spells_no_real_number_is_refused_and_quoted(text):
    with refused(repr(text), kind=rl.NumberError):
        rl.number(text)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "1e999999999999",
        "(a+b+c+d+f)^1000",
        "exp(exp(exp(100)))",
        "(" * 500 + "1" + ")" * 500,
        "-" * 5000 + "1",
        r"\frac" * 5000,
        "{" * 5000,
        "1" * 200_000,
    ],
    ids=lambda text: text[:20],
)
def test_text_that_asks_for_too_much_is_refused(text):
    with refused():
        rl.number(text)


def test_long_numbers_and_long_sums_are_read():
    assert rl.number("1" + "0" * 5000) == 10**5000
    assert rl.number("+".join(["1"] * 2000)) == 2000


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"012.+-*/^(), xeγ√²{}|_", "log(", "max(", r"\frac"]), max_size=7))
def test_any_text_gives_an_exact_number_or_an_error_of_the_library(tokens):
    try:
        result = rl.number("".join(tokens))
    except rl.ExactRLError:
        return
    assert not result.has(sympy.Float, sympy.nan, sympy.zoo, sympy.I)
