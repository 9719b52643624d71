"""Signs are exact, or undecided. They are never guessed."""

import math
from fractions import Fraction
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from exactrl.numbers import Comparison, Solver, possible_signs, read_number
from tests.support.results import at, mp, real, refused
from tests.support.strategies import numbers, small

X = sympy.Symbol("x")
TINY = sympy.Rational(1, 10**300)
QUINTIC = sympy.CRootOf(X**5 - X - 1, 0)


def sign_of(x):
    return (x > 0) - (x < 0)


@given(numbers, numbers)
def test_the_sign_of_a_difference_orders_fractions(a, b):
    assert rl.sign(f"({a}) - ({b})") == sign_of(a - b)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ("log(1 + exp(-100)) - exp(-101)", 1),
        ("log(1 + exp(-100)) - exp(-100)", -1),
        ("1 - sqrt(1 + 10^-200)", -1),
        ("exp(pi sqrt(163)) - 262537412640768744", -1),
        ("sqrt(10^40 + 1) + sqrt(10^40 - 1) - 2*10^20", -1),
        ("exp(-10^6)", 1),
        ("2^sqrt(2) - sqrt(2)^2.83", -1),
        ("-oo", -1),
    ],
)
def test_a_constant_very_near_zero_has_its_true_sign(x, expected):
    assert rl.sign(x) == expected


@pytest.mark.parametrize(
    "zero",
    [
        "sqrt(8) + sqrt(18) - sqrt(50)",
        "sqrt(2 (2^89 - 1)^2) - (2^89 - 1) sqrt(2)",
        "1/(sqrt(3) - sqrt(2)) - sqrt(3) - sqrt(2)",
        "sqrt(2) + sqrt(3) - sqrt(5 + 2 sqrt(6))",
        "sqrt(3 + 2 sqrt(2)) - sqrt(3 - 2 sqrt(2)) - 2",
        "(sqrt(5) + 2)^(1/3) - (sqrt(5) - 2)^(1/3) - 1",
        "(2^(1/3) - 1)^(1/3) - (1/9)^(1/3) + (2/9)^(1/3) - (4/9)^(1/3)",
        "log(6) - log(2) - log(3)",
        "log(8)/log(2) - 3",
        "log(sqrt(2)) - log(2)/2",
        "exp(1/2)^2 - exp(1)",
        QUINTIC**5 - QUINTIC - 1,
        sympy.CRootOf(X**4 - 10 * X**2 + 1, 3) - sympy.sqrt(2) - sympy.sqrt(3),
        sympy.GoldenRatio**2 - sympy.GoldenRatio - 1,
    ],
    ids=str,
)
def test_a_zero_in_disguise_is_told_from_its_nearest_neighbours(zero):
    def moved(shift):
        return f"{zero} + ({shift})" if isinstance(zero, str) else zero + shift

    assert [rl.sign(moved(shift)) for shift in (-TINY, 0, TINY)] == [-1, 0, 1]


@given(st.lists(st.tuples(small, st.integers(1, 50), st.integers(2, 3)), min_size=1, max_size=5))
def test_a_sum_of_radicals_is_told_from_its_first_150_digits(terms):
    text = " + ".join(f"({c}) * {radicand}^(1/{index})" for c, radicand, index in terms)
    value = mp.fsum(real(c) * mp.root(radicand, index) for c, radicand, index in terms)
    nearest = int(mp.nint(value * 10**150))

    assert rl.sign(f"{text} - ({nearest - 1})/10^150") == 1
    assert rl.sign(f"{text} - ({nearest + 1})/10^150") == -1


@settings(max_examples=30)
@given(st.integers(1, 2**64), st.integers(1, 2**64))
def test_a_nested_radical_equals_its_denested_form(a, b):
    assert rl.sign(f"sqrt({a + b} - 2 sqrt({a * b})) - abs(sqrt({a}) - sqrt({b}))") == 0


def test_the_whole_part_just_below_an_integer_is_exact():
    assert rl.dirac("2 - sqrt(1 + 10^-200)").pushforward(math.floor) == rl.dirac(0)


def test_a_zero_that_cannot_be_proved_gets_no_sign_from_rounding():
    machin = 4 * sympy.atan(sympy.Rational(1, 5)) - sympy.atan(sympy.Rational(1, 239))

    with refused("atan", kind=rl.Undecided):
        rl.sign(machin - sympy.pi / 4)


@pytest.mark.parametrize(
    ("x", "expected"),
    [("1 - gamma", 1), ("gamma^2 - 1", -1), ("1 - sqrt(gamma)", 1), ("x^2 + 1", 1), ("exp(x)", 1)],
)
def test_a_formula_of_one_sign_over_its_range_has_that_sign(x, expected):
    assert rl.sign(x) == expected


@pytest.mark.parametrize("x", ["gamma", "gamma - 1/2", "x^2", "gamma - gamma^2", "sqrt(x^2) - x"])
def test_a_formula_whose_sign_varies_is_undecided(x):
    with refused("cannot decide", kind=rl.Undecided):
        rl.sign(x)


@st.composite
def parameters(draw, name, ends=(-2, -1, 0, 1, 2)):
    """Return a parameter, and points of its range that include each closed end."""
    low, high = sorted(draw(st.lists(st.sampled_from(ends), min_size=2, max_size=2, unique=True)))
    lower = {f"[{low}": [low], f"({low}": []}
    if min(ends) < 0:
        lower["(-oo"] = [low, low - 1, -99]
    upper = {f"{high}]": [high], f"{high})": [], "oo)": [high, high + 1, 99]}
    left, right = draw(st.sampled_from(list(lower))), draw(st.sampled_from(list(upper)))
    inside = [low + (high - low) * Fraction(k, 100) for k in (1, 25, 50, 75, 99)]
    return rl.parameter(name, f"{left}, {right}"), [*lower[left], *inside, *upper[right]]


def polynomials(exponents):
    terms = st.tuples(st.integers(-3, 3), exponents, exponents)
    return st.lists(terms, min_size=1, max_size=4)


def evaluate(terms, x, y):
    return sum(c * x**i * y**j for c, i, j in terms)


@settings(max_examples=200)
@given(parameters("x"), parameters("y"), *[polynomials(st.integers(0, 2))] * 2)
def test_possible_signs_hold_the_sign_at_every_point_of_the_ranges(first, second, above, below):
    (x, xs), (y, ys) = first, second
    defined = [point for point in product(xs, ys) if evaluate(below, *point)]
    seen = {sign_of(evaluate(above, *point)) for point in product(xs, ys)}

    assert seen <= possible_signs(read_number(evaluate(above, x, y)))
    if defined:
        seen = {sign_of(evaluate(above, *point) * evaluate(below, *point)) for point in defined}
        assert seen <= possible_signs(read_number(evaluate(above, x, y) / evaluate(below, x, y)))


@given(parameters("x", ends=(0, 1, 2)), polynomials(st.integers(0, 2)))
def test_possible_signs_hold_the_sign_of_a_formula_with_roots(parameter, terms):
    x, points = parameter
    formula = evaluate(terms, sympy.sqrt(x), sympy.cbrt(x))
    sixth_powers = [Fraction(k, 10) ** 6 for k in (0, 5, 9, 10, 11, 20)]
    seen = {sign_of(at(formula, {x: z})) for z in sixth_powers if min(points) <= z <= max(points)}

    assert seen <= possible_signs(read_number(formula))


@settings(max_examples=60)
@given(parameters("x"), parameters("y"), st.tuples(*[st.integers(-2, 2)] * 3))
def test_a_linear_form_has_just_the_signs_that_a_solver_finds(first, second, coefficients):
    a, b, c = coefficients
    form = read_number(a * first[0] + b * second[0] + c)
    if a or b:
        solver = Solver()
        facts = {sign: solver.fact(Comparison(form, frozenset({sign}))) for sign in (-1, 0, 1)}
        found = {sign for sign, fact in facts.items() if solver.example([fact]) is not None}

        assert possible_signs(form) == found


def test_a_sum_of_many_probabilities_is_below_their_number():
    chances = [rl.parameter(f"p{i}", "[0, 1)") for i in range(40)]

    assert rl.sign(40 - sum(chances)) == 1
