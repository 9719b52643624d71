"""Moments, the CDF, quantiles, CVaR and the optimal coupling."""

import math
from fractions import Fraction

import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import expectation, quantile_pairs
from tests.support.results import fraction
from tests.support.strategies import laws, numbers, shares, short_laws


def mass_up_to(law, z):
    return sum(p for x, p in law.items() if x <= z)


@given(laws, st.integers(0, 5))
def test_a_moment_is_the_expected_power(law, order):
    assert fraction(rl.Distribution(law).moment(order)) == expectation(law, lambda x: x**order)


@given(laws)
def test_the_variance_is_the_expected_squared_distance_from_the_mean(law):
    z, mean = rl.Distribution(law), expectation(law)

    assert fraction(z.mean()) == mean
    assert fraction(z.variance()) == expectation(law, lambda x: (x - mean) ** 2)


@given(laws, numbers)
def test_the_cdf_counts_the_atoms_up_to_and_including_the_threshold(law, z):
    atom, distribution = next(iter(law)), rl.Distribution(law)

    for threshold in (z, atom, atom - Fraction(1, 10**60), math.inf, -math.inf):
        assert fraction(distribution.cdf(threshold)) == mass_up_to(law, threshold)


@given(laws, shares)
def test_a_quantile_is_the_least_atom_at_which_the_cdf_reaches_the_level(law, share):
    distribution = rl.Distribution(law)

    for level in (share, mass_up_to(law, next(iter(law))), 1):
        z = fraction(distribution.quantile(level))
        assert mass_up_to(law, z) - law[z] < level <= mass_up_to(law, z)


@given(laws, shares)
def test_cvar_is_the_mean_of_the_lowest_mass(law, share):
    distribution = rl.Distribution(law)

    for level in (share, mass_up_to(law, next(iter(law))), 1):
        left, gathered = level, 0
        for x in sorted(law):
            taken = min(left, law[x])
            left, gathered = left - taken, gathered + taken * x
        assert fraction(distribution.cvar(level)) == gathered / level


@given(laws, laws)
def test_the_optimal_coupling_pairs_the_quantiles_at_each_level(first, second):
    coupling = rl.optimal_coupling(rl.Distribution(first), rl.Distribution(second))
    expected = [(*pair, p) for pair, p in sorted(quantile_pairs(first, second).items())]

    assert [tuple(map(fraction, row)) for row in coupling] == expected


@given(short_laws)
def test_a_law_is_coupled_to_itself_on_the_diagonal(law):
    z = rl.Distribution(law)

    assert rl.optimal_coupling(z, z) == [(x, x, p) for x, p in z.items()]


def test_a_long_coupling_prints_within_a_screen():
    coupling = rl.optimal_coupling(rl.empirical(range(500)), rl.dirac(0))

    assert len(coupling) == 500
    assert repr(coupling).endswith("(5, 0, 1/500), … 493 more triples …, (499, 0, 1/500)]")


def test_an_irrational_threshold_is_compared_exactly():
    below = Fraction(math.isqrt(2 * 10**200), 10**100)
    law = rl.empirical([below, below + Fraction(1, 10**100)])

    assert law.cdf("sqrt(2)") == Fraction(1, 2)


def test_moments_of_symbolic_laws_need_no_ranges():
    a, p = sympy.symbols("a p")
    law = rl.Distribution({a: p, 0: "1 - p"})

    assert law.mean() == a * p
    assert sympy.expand(law.variance() - a**2 * p * (1 - p)) == 0


def test_ranges_settle_the_order_of_symbolic_atoms():
    law = rl.empirical([2, rl.gamma, -1])

    assert law.quantile("1/2") == rl.gamma
    assert law.cdf(1) == Fraction(2, 3)
    assert sympy.expand(law.cvar("2/3")) == (rl.gamma - 1) / 2


def test_a_query_that_depends_on_a_symbol_has_cases():
    below = rl.empirical([0, rl.gamma]).cdf("1/2")

    assert [below.subs(rl.gamma, sympy.Rational(n, 4)) * 2 for n in (1, 2, 3)] == [2, 2, 1]
