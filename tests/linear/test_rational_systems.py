import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpz
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactrl.errors import Undefined
from exactrl.linear import solve
from exactrl.linear.rational import floats, refinement, solving
from exactrl.linear.rational.digits import DIGIT_BITS, Expansions, assembled
from exactrl.linear.rational.matrix import IntegerMatrix
from exactrl.linear.rational.peeling import Peeling
from exactrl.linear.rational.reconstruction import likely_denominator, over_one_denominator
from exactrl.linear.rational.refinement import refine
from exactrl.numbers.deferred import as_held

LARGE = solving._MOST_DENSE_UNKNOWNS + 2
GAMMA = Fraction(99, 100)


def to_flint(rows, scale, constants):
    def number(x):
        return fmpq(x.numerator, x.denominator)

    converted = [{j: number(x) for j, x in row.items()} for row in rows]
    return converted, number(scale), list(map(number, constants))


def to_fractions(values):
    return [Fraction(int(x.p), int(x.q)) for x in values]


def refined(rows, scale, sides):
    return refinement.refine(Peeling(IntegerMatrix(rows, scale)), sides)


def gauss_jordan(rows, scale, constants):
    """The solution in `Fraction`, or None if the system is singular."""
    size = len(rows)
    table = [
        [Fraction(i == j) - scale * row.get(j, 0) for j in range(size)] + [constants[i]]
        for i, row in enumerate(rows)
    ]
    for k in range(size):
        table[k:] = sorted(table[k:], key=lambda row: row[k] == 0)
        if table[k][k] == 0:
            return None
        pivot = [x / table[k][k] for x in table[k]]
        table = [[x - row[k] * p for x, p in zip(row, pivot, strict=True)] for row in table]
        table[k] = pivot
    return [row[-1] for row in table]


def assert_solves(rows, scale, constants):
    """Check the residuals in Python's integers. Long fractions would spend their time on gcds."""
    values = solve(*to_flint(rows, scale, constants))
    common = fmpz(1)
    for x in values:
        common = common.lcm(x.q)
    whole = [int(x.p * (common // x.q)) for x in values]
    for x, row, constant in zip(whole, rows, constants, strict=True):
        assert x == constant * int(common) + scale * sum(p * whole[j] for j, p in row.items())


def recurrent_chain(size=LARGE):
    """A cycle with random chords, so one component."""
    rng = random.Random(size)
    rows = []
    for i in range(size):
        weights = {j: rng.randint(1, 4) for j in ((i + 1) % size, *rng.sample(range(size), 2))}
        rows.append({j: Fraction(w, sum(weights.values())) for j, w in weights.items()})
    return rows


def walk(up):
    return [{max(i - 1, 0): 1 - up, min(i + 1, LARGE - 1): up} for i in range(LARGE)]


def transposed(rows):
    return [{i: row[j] for i, row in enumerate(rows) if j in row} for j in range(len(rows))]


def rewards(size=LARGE):
    return [Fraction(i * i % 11 - 5, 1 + i % 3) for i in range(size)]


both_ways = pytest.mark.parametrize("arranged", [list, transposed])


@pytest.fixture
def methods(monkeypatch):
    """The slower methods that the test has had to call on, in order."""
    called = []

    def record(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: called.append(name.strip("_")) or method(*a))

    record(solving, "_refine_all_but_one")
    record(solving, "solve_dense")
    record(solving, "_solve_for_seeds")
    record(IntegerMatrix, "is_invertible_modulo_prime")
    return called


numbers = st.sampled_from([Fraction(x) for x in ("1", "0", "-1", "1/2", "2", "-2/3", "5/7")])


@st.composite
def small_systems(draw):
    size = draw(st.integers(1, 6))
    row = st.dictionaries(st.integers(0, size - 1), numbers, max_size=3)
    return [draw(row) for _ in range(size)], draw(numbers), [draw(numbers) for _ in range(size)]


@settings(derandomize=True, deadline=None, max_examples=250)
@given(small_systems())
@example(([], Fraction(1), []))
@example(([{0: 1, 1: 1}, {0: 1, 1: 1}], Fraction(1), [1, 2]))  # Zeros on the diagonal.
def test_solve_agrees_with_gaussian_elimination(system):
    expected = gauss_jordan(*system)

    if expected is None:
        with pytest.raises(Undefined):
            solve(*to_flint(*system))
    else:
        assert to_fractions(solve(*to_flint(*system))) == expected


@settings(derandomize=True, deadline=None, max_examples=200)
@given(small_systems())
@example(([{1: -1}, {0: -1}], Fraction(1), [1, 1]))  # Singular, with many solutions.
def test_refinement_solves_exactly_the_small_systems_that_are_not_singular(system):
    rows, scale, constants = to_flint(*system)
    found = refined(rows, scale, [constants])

    values = found and [Fraction(int(x), int(found[0][1])) for x in found[0][0]]
    assert values == gauss_jordan(*system)


@both_ways
@pytest.mark.parametrize("gamma", [Fraction(1, 10**20), GAMMA, 1 - Fraction(1, 10**6)])
def test_refinement_alone_solves_a_discounted_chain(methods, arranged, gamma):
    assert_solves(arranged(recurrent_chain()), gamma, rewards())
    assert methods == []


@both_ways
def test_refinement_alone_solves_undiscounted_episodes(methods, arranged):
    rows = recurrent_chain()
    rows[7] = {j: p / 2 for j, p in rows[7].items()}

    assert_solves(arranged(rows), Fraction(1), rewards())
    assert methods == []


@pytest.mark.parametrize("bits", [45, 51, 53, 63, 64, 500, 1200])
def test_refinement_alone_solves_entries_of_any_length(methods, bits):
    rows = recurrent_chain()
    for i in range(0, LARGE, 10):
        rows[i] = {i + 1: Fraction(2**bits // 3, 2**bits - 1 - 2 * i)}

    assert_solves(rows, Fraction(1), rewards())
    assert methods == []


@pytest.mark.parametrize("factor", [0, -(7**3000), Fraction(1, 7**3000), Fraction(5**900, 7**800)])
def test_refinement_alone_solves_right_sides_of_any_length(methods, factor):
    constants = [factor * x for x in rewards()]

    assert_solves(recurrent_chain(), GAMMA, constants)
    assert_solves(recurrent_chain(), GAMMA, [Fraction(1, 3), *constants[1:]])
    assert methods == []


def test_a_matrix_that_is_not_dominant_is_proved_invertible_modulo_a_prime(methods):
    rows = [{j: p * (j % 7 - 3 or 5) for j, p in row.items()} for row in recurrent_chain()]

    assert_solves(rows, Fraction(2), rewards())
    assert methods == ["is_invertible_modulo_prime"]


def test_a_large_component_uses_the_values_of_those_after_it(methods):
    first = [{**row, LARGE + i: Fraction(1, 5)} for i, row in enumerate(recurrent_chain())]
    second = [{LARGE + j: p for j, p in row.items()} for row in recurrent_chain()]

    assert_solves(first + second, Fraction(4, 5), rewards(2 * LARGE))
    assert methods == []


def test_explicit_zeros_do_not_join_components(methods):
    rows = [{i: Fraction(1), (i + 1) % LARGE: Fraction(0)} for i in range(LARGE)]

    with pytest.raises(Undefined):
        solve(*to_flint(rows, Fraction(1), rewards()))
    assert methods == []


@both_ways
def test_a_discount_that_floats_take_for_one_stops_the_chain_at_a_state(methods, arranged):
    assert_solves(arranged(recurrent_chain()), 1 - Fraction(1, 10**30), rewards())
    assert methods == ["refine_all_but_one"]


@both_ways
@pytest.mark.parametrize("constants", [rewards(), [0] * LARGE])
@pytest.mark.parametrize(
    ("rows", "method"),
    [(walk(Fraction(1, 5)), "solve_for_seeds"), (recurrent_chain(), "refine_all_but_one")],
)
def test_an_undiscounted_recurrent_class_is_singular(methods, arranged, constants, rows, method):
    with pytest.raises(Undefined):
        solve(*to_flint(arranged(rows), Fraction(1), constants))
    assert methods == [method]


@both_ways
def test_a_walk_that_floats_cannot_solve_is_solved_for_its_seeds(methods, arranged):
    """It drifts away from its only exit, so an episode lasts about 4^130 steps."""
    rows = walk(Fraction(4, 5))
    del rows[0][0]

    assert_solves(arranged(rows), Fraction(1), rewards())
    assert methods == ["solve_for_seeds"]


@both_ways
def test_a_grid_with_long_entries_is_solved_for_its_seeds(methods, arranged):
    rows = [
        {(i + step) % LARGE: Fraction(k, 10) for k, step in enumerate((1, -1, 10, -10), 1)}
        for i in range(LARGE)
    ]

    assert_solves(arranged(rows), 1 - Fraction(1, 10**30), rewards())
    assert methods == ["solve_for_seeds"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(small_systems())
def test_solving_for_the_seeds_agrees_with_gaussian_elimination(system):
    rows, scale, constants = to_flint(*system)
    peeling, expected = Peeling(IntegerMatrix(rows, scale)), gauss_jordan(*system)

    if expected is None:
        with pytest.raises(Undefined):
            solving._solve_for_seeds(peeling, [constants])
    else:
        [(numerators, below)] = solving._solve_for_seeds(peeling, [constants])
        assert [Fraction(int(x), int(below)) for x in numerators] == expected


@both_ways
@pytest.mark.parametrize("gamma", [GAMMA, Fraction(1, 2), Fraction(7), Fraction(1, 7**400)])
@pytest.mark.parametrize("constants", [rewards(40), [Fraction(1)] * 40])
def test_an_acyclic_system_comes_out_in_lowest_terms(arranged, gamma, constants):
    rows = [
        {j: Fraction(j - i + 1, 6) for j in range(i + (i % 3 > 0), min(i + 3, 40))}
        for i in range(40)
    ]
    values = solve(*to_flint(arranged(rows), gamma, constants))

    assert all(x.p.gcd(x.q) == 1 and x.q > 0 for x in as_held(values))
    assert_solves(arranged(rows), gamma, constants)


def test_two_classes_that_are_barely_joined_go_to_the_dense_solver(methods):
    half, leak = LARGE // 2, Fraction(1, 10**30)
    rows = recurrent_chain(half)
    rows += [{half + j: p for j, p in row.items()} for row in rows]
    rows[0], rows[half] = {1: 1 - 2 * leak, half: leak}, {half + 1: 1 - leak, 0: leak}

    assert_solves(rows, Fraction(1), rewards())
    assert methods == ["refine_all_but_one", "solve_dense"]


def test_a_solution_is_not_returned_unless_it_is_the_only_one():
    """Two equations are the same, which rounding hides, and x = 0 satisfies them all."""
    for size in range(8, 40):
        rows = [{j: p / 3 for j, p in row.items()} for row in recurrent_chain(size)]
        rows[0] = {**rows[1], 0: rows[1].get(0, 0) + 1, 1: rows[1].get(1, 0) - 1}
        rows, scale, zeros = to_flint(rows, Fraction(1), [0] * size)

        assert refined(rows, scale, [zeros]) is None


def test_floats_of_a_different_matrix_cannot_vouch_for_a_singular_one(monkeypatch):
    rows, one, zeros = to_flint(recurrent_chain(), Fraction(1), [0] * LARGE)
    monkeypatch.setattr(refinement, "factored", lambda matrix: floats.factored(matrix, shift=0.5))

    assert refined(rows, one, [zeros]) is None


@pytest.mark.parametrize("shift", [1e-3, 10.0, 1e300])
@pytest.mark.parametrize("gamma", [GAMMA, Fraction(2**70 // 3, 2**70)])
def test_inaccurate_floats_cannot_give_a_wrong_answer(monkeypatch, shift, gamma):
    monkeypatch.setattr(refinement, "factored", lambda matrix: floats.factored(matrix, shift))

    assert_solves(recurrent_chain(), gamma, rewards())


def test_a_wrong_guess_is_caught_by_the_exact_check(monkeypatch, methods):
    def off_by_one(*arguments):
        numerators, denominator = over_one_denominator(*arguments)
        return [*numerators[:-1], numerators[-1] + 1], denominator

    monkeypatch.setattr(refinement, "over_one_denominator", off_by_one)

    assert_solves(recurrent_chain(), GAMMA, rewards())
    assert methods[-1] == "solve_dense"


def test_a_large_dense_matrix_goes_straight_to_the_dense_solver(methods):
    rows = [{(i + k) % LARGE: Fraction(1, 20) for k in range(20)} for i in range(LARGE)]

    assert_solves(rows, GAMMA, rewards())
    assert methods == ["solve_dense"]


def test_a_chain_of_100_000_steps_is_counted():
    size, one = 100_000, fmpq(1)
    rows = [{i + 1: one} for i in range(size - 1)] + [{}]

    assert solve(rows, one, [one] * size) == list(range(size, 0, -1))


def test_small_systems_do_not_import_scipy():
    script = (
        "import sys; from flint import fmpq; from exactrl.linear import solve;"
        "solve([{1: fmpq(1)}, {0: fmpq(1)}], fmpq(1, 2), [fmpq(1)] * 2);"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(-(2**200), 2**200), min_size=1, max_size=3))
def test_expansions_give_the_bits_after_the_point(integers):
    fractions = Expansions(integers)
    values = [Fraction(x, 2**fractions.length) for x in integers]

    assert fractions.floors.tolist() == [x // 1 for x in values]
    for position in range(0, fractions.length, 3):
        expected = [x * 2**position % 1 * 2**DIGIT_BITS // 1 for x in values]
        assert fractions.after(position).tolist() == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(8, 50), st.integers(-(2**50), 2**50)), min_size=1))
def test_assembling_digits_is_horners_rule(gains_and_digits):
    steps, position, expected = [], 0, 0
    for gain, digit in gains_and_digits:
        position += gain
        expected = expected * 2**gain + digit
        steps.append((position, np.array([digit, -digit])))

    assert assembled(steps) == [expected, -expected]


def test_factors_missing_from_a_denominator_are_found():
    values = [Fraction(2, 7), Fraction(-5, 21), Fraction(1, 7 * 101)]
    approximations = [x * 2**400 // 1 for x in values]

    assert over_one_denominator(approximations, 400, fmpz(7), 160) == ([606, -505, 3], 2121)


def test_four_fractions_show_their_denominator_in_fewer_bits_than_one():
    q, draw = 3**500, random.Random(0).randrange
    approximations = [(draw(q) << 1100) // q for _ in range(4)]

    assert likely_denominator(approximations, 1100) == q
    assert likely_denominator(approximations[:1], 1100) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_system_whose_factors_fill_in_is_solved_from_several_combinations(seed, monkeypatch):
    monkeypatch.setattr("exactrl.linear.rational.refinement._LEAST_FILL_FOR_SEVERAL", 0)
    size, draw = 200, random.Random(seed)
    rows = [dict.fromkeys(draw.sample(range(size), 3), fmpq(1, 3)) for _ in range(size)]
    side = [fmpq(draw.randrange(10)) for _ in range(size)]

    [(numerators, denominator)] = refine(Peeling(IntegerMatrix(rows, fmpq(9, 10))), [side])

    x = [fmpq(n, denominator) for n in numerators]
    assert x == [
        b + sum(x[j] for j in row) * fmpq(3, 10) for b, row in zip(side, rows, strict=True)
    ]


def test_random_bits_are_no_fraction():
    noise = random.Random(0).getrandbits(400)

    assert likely_denominator([noise], 400) is None
    assert over_one_denominator([noise], 400, fmpz(7), 160) is None
