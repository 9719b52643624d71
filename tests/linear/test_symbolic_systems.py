"""Symbolic answers, checked by putting numbers in and solving the rational system."""

import random

import mpmath
import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactrl.errors import Undefined
from exactrl.linear import solve
from exactrl.numbers import Formula, Observer, expression_of, observed, read_number
from exactrl.numbers.inputs.parameters import parameter

POINT = dict(
    zip(sympy.symbols("g p r"), (fmpq(101, 211), fmpq(53, 307), fmpq(-401, 97)), strict=True)
)
g, p, r = map(read_number, POINT)
root_2, root_3, root_6 = (read_number(sympy.sqrt(n)) for n in (2, 3, 6))
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)


def at_point(x):
    if not isinstance(x, Formula):
        return x
    values = [POINT[symbol] for symbol in x.ring.generators]
    return x.numerator(*values) / x.denominator(*values)


def solve_at_point(rows, scale, constants):
    numeric = [{j: at_point(x) for j, x in row.items()} for row in rows]
    return solve(numeric, at_point(scale), list(map(at_point, constants)))


def assert_commutes_with_substitution(*system):
    assert list(map(at_point, solve(*system))) == solve_at_point(*system)


def recurrent_chain(size, probabilities=(HALF, ONE / 3, ONE / 6)):
    rng = random.Random(size)
    rows = []
    for i in range(size):
        steps = [1, *rng.sample(range(2, size), len(probabilities) - 1)]
        rows.append({(i + k) % size: x for k, x in zip(steps, probabilities, strict=True)})
    return rows


entries = st.sampled_from([ONE, ZERO, -ONE, HALF, p, 1 - p, g * p, ONE / (1 + p), r / (2 - g)])


@st.composite
def small_systems(draw):
    size = draw(st.integers(1, 5))
    row = st.dictionaries(st.integers(0, size - 1), entries, max_size=3)
    scale = draw(st.sampled_from([g, ONE, HALF, g * p, ONE / (1 + g)]))
    return [draw(row) for _ in range(size)], scale, [draw(entries) for _ in range(size)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(small_systems())
def test_solving_commutes_with_substitution(system):
    try:
        expected = solve_at_point(*system)
    except Undefined:
        with pytest.raises(Undefined):
            solve(*system)
    else:
        assert list(map(at_point, solve(*system))) == expected


@pytest.mark.parametrize("scale", [g, p, g * p, 1 - g / 3, ONE / (1 + g), HALF], ids=str)
@pytest.mark.parametrize(
    "constants",
    [[ZERO], [ONE, -HALF, ZERO], [r, p / 5, g], [g**7 * r / 3, ONE / (1 - g), p * g - HALF]],
    ids=str,
)
def test_a_rational_chain_takes_any_discount_and_rewards(scale, constants):
    assert_commutes_with_substitution(recurrent_chain(12), scale, (constants * 12)[:12])


def test_symbolic_rewards_on_a_large_chain():
    assert_commutes_with_substitution(recurrent_chain(150), HALF, [r, ONE, p * r] * 50)


def test_symbolic_probabilities_and_discount():
    rows = recurrent_chain(10, (1 - p - r, p, r))

    assert_commutes_with_substitution(rows, g, [fmpq(i) for i in range(10)])


def test_a_line_of_components_passes_its_formulas_along():
    rows = []
    for size in (12, 1, 3, 14, 1, 5, 12):
        start = len(rows)
        block = recurrent_chain(size) if size > 3 else [{(i + 1) % size: HALF} for i in range(size)]
        rows += [{start + j: x for j, x in row.items()} for row in block]
        rows[-1][max(0, start - 1)] = ONE / 7

    assert_commutes_with_substitution(rows, g, [fmpq(i % 4) for i in range(len(rows))])


def test_a_long_chain_gives_a_geometric_sum():
    rows = [{i + 1: ONE} for i in range(299)] + [{}]

    assert solve(rows, g, [ONE] * 300)[0] == (1 - g**300) / (1 - g)


def test_answers_are_in_lowest_terms():
    for value in solve(recurrent_chain(20), g, [ONE] * 20):
        assert (value.numerator.total_degree(), value.denominator.total_degree()) == (0, 1)
    assert solve(recurrent_chain(20), g, [1 - g] * 20) == [ONE] * 20


@pytest.mark.parametrize(
    ("rows", "scale", "constant"),
    [
        (recurrent_chain(12), root_2 / 2, ONE),
        (recurrent_chain(5), HALF, root_2),
        (recurrent_chain(4, (root_2 / 2, 1 - root_2 / 2)), root_3 / 2, root_6),
        ([{0: root_2}], HALF, ONE),
        # The first pivot is zero, though not as a polynomial in the roots.
        ([{0: root_2 * root_3 / root_6, 1: ONE}, {0: ONE, 1: root_2 * root_3 / root_6}], ONE, ONE),
    ],
)
def test_roots_are_solved_as_mpmath_solves_them(rows, scale, constant):
    def digits(x):
        return expression_of(x).evalf(60)

    size = len(rows)
    constants = [constant * (i + 1) for i in range(size)]
    matrix = sympy.Matrix(size, size, lambda i, j: digits((i == j) - scale * rows[i].get(j, ZERO)))
    with mpmath.workdps(60):
        expected = mpmath.lu_solve(matrix.tolist(), list(map(digits, constants)))
        for value, close in zip(solve(rows, scale, constants), expected, strict=True):
            assert abs(mpmath.mpf(digits(value)) - close) < 1e-40


@pytest.mark.parametrize(
    ("rows", "scale", "constant"),
    [
        ([{0: ONE / p}], p, ONE),
        (recurrent_chain(6, (p, 1 - p)), ONE, ZERO),
        (recurrent_chain(6), ONE, r),
        ([{1: root_2}, {0: root_2 / 2}], ONE, ONE),
        ([{1: root_2 * root_3}, {0: root_6 / 6}], ONE, g),
        ([{0: root_2 * root_3}], root_6 / 6, ONE),
        (recurrent_chain(12), root_2 * root_3 / root_6, ONE),
        ([{1: ONE}, {0: ONE}], read_number(parameter("one", "[1, 1]")), ONE),
    ],
)
def test_singular_systems_are_undefined(rows, scale, constant):
    with pytest.raises(Undefined):
        solve(rows, scale, [constant] * len(rows))


@pytest.mark.parametrize("rows", [[{0: ONE}], [{1: ONE}, {0: ONE}], recurrent_chain(12)])
def test_an_observer_decides_whether_the_determinant_vanishes(rows):
    class AtTheRoot(Observer):
        def decide(self, comparison):
            return 0 in comparison.signs

    with observed(AtTheRoot()), pytest.raises(Undefined):
        solve(rows, g, [ONE] * len(rows))
