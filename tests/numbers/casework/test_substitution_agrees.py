"""Substituting into a symbolic result equals computing with numbers, on every boundary too."""

from itertools import pairwise, product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.cases import boundaries, pieces, place_at, value_at

A, B, P = sympy.symbols("a b p")
HALF = sympy.S.Half

QUERIES = {
    "w_1": rl.wasserstein(1),
    "w_2": rl.wasserstein(2),
    "w_oo": rl.wasserstein("oo"),
    "cramer": rl.cramer,
    "kolmogorov": rl.kolmogorov,
    "total variation": rl.total_variation,
    "energy": rl.energy(1),
    "cdf": lambda first, second: first.cdf(second.mean()),
    "quantile": lambda first, second: (first + second).quantile("1/2"),
    "cvar": lambda first, second: rl.mixture([(HALF, first), (HALF, second)]).cvar("1/3"),
    "categorical": lambda first, _: rl.categorical([-1, 0, 2])(first).moment(2),
    "quantiles": lambda first, second: rl.wasserstein(1)(rl.quantile(2)(first), second),
}
queries = st.sampled_from(sorted(QUERIES))
small = st.integers(-2, 2)
rationals = st.fractions(0, 1, max_denominator=50).map(sympy.Rational)


def laws(atoms, chances):
    def law(first, second, third, p):
        return [(first, p / 2), (second, 1 - p), (third, p / 2)]

    return st.builds(law, atoms, atoms, atoms, chances)


def computed(query, lists, point):
    """Build the laws from numbers, so that neither `.subs` nor any case is involved."""
    at = [[sympy.Tuple(*pair).xreplace(point).args for pair in law] for law in lists]
    return QUERIES[query](*map(rl.Distribution, at))


def assert_agrees(result, query, lists, point):
    assert rl.sign(value_at(result, point) - computed(query, lists, point)) == 0, point


polynomials = st.builds(lambda *c: c[0] + c[1] * rl.gamma + c[2] * rl.gamma**3, small, small, small)
one_parameter = laws(polynomials, st.sampled_from([HALF, rl.gamma, 1 - rl.gamma**2]))


@settings(max_examples=50)
@given(queries, st.tuples(one_parameter, one_parameter), st.lists(rationals, max_size=2))
def test_in_one_parameter(query, lists, others):
    result = QUERIES[query](*map(rl.Distribution, lists))
    ends = sorted({sympy.S.Zero, *boundaries(result)}, key=float)
    middles = [sympy.Rational((a + b).evalf(20) / 2) for a, b in pairwise([*ends, sympy.S.One])]
    points = [{rl.gamma: x} for x in [*ends, *middles, *others] if x != 1]

    for point in points:
        assert_agrees(result, query, lists, point)
    formulas = [formula for formula, _ in pieces(result)]
    assert {place_at(result, point) for point in points} == set(range(len(formulas)))
    assert all(a != b for a, b in pairwise(formulas))


two_parameters = laws(st.sampled_from([A, B, A + B, 0, 1, 1]), st.just(sympy.Rational(2, 3)))
with_a_probability = laws(st.sampled_from([A, 0, 1]), st.sampled_from([P, HALF]))


@settings(max_examples=20)
@given(queries, two_parameters, st.sampled_from([[(0, 1)], [(0, HALF), (A, HALF)]]))
def test_in_two_parameters_on_a_grid_that_meets_their_boundaries(query, first, second):
    result = QUERIES[query](rl.Distribution(first), rl.Distribution(second))

    for a, b in product(sympy.S([-1, 0, "1/2", 1, 2]), repeat=2):
        assert_agrees(result, query, (first, second), {A: a, B: b})
    assert len({formula for formula, _ in pieces(result)}) == len(pieces(result))


@settings(max_examples=20)
@given(queries, st.tuples(with_a_probability, with_a_probability))
def test_in_an_atom_and_a_probability(query, lists):
    result = QUERIES[query](*map(rl.Distribution, lists))

    for a, p in product(sympy.S([-1, 0, "1/2", 1, 2]), sympy.S([0, "1/3", "1/2", "2/3", 1])):
        assert_agrees(result, query, lists, {A: a, P: p})


OPERATORS = {
    "clipped": rl.step(lambda t, G: min(t.reward, 1) + t.gamma * G),
    "branching": rl.step(lambda t, G: G if t.reward == 0 else t.reward),
    "categorical": rl.categorical([0, 1, 2]) @ rl.bellman,
    "quantile": rl.quantile(3) @ rl.bellman,
}


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_in_a_reward(name):
    def backups(a):
        mdp = rl.MDP({"x": [(HALF, "x", a), (HALF, "y", 1)], "y": [(1, "x", 0)]}, gamma=HALF)
        return OPERATORS[name].apply(mdp, rl.empirical([0, 1]), times=2)

    symbolic = backups(A)

    for a in (sympy.Rational(n, 6) for n in range(-7, 16)):
        assert symbolic.subs(A, a) == backups(a)
