"""Every metric, against its definition in fractions or in 250-digit floats."""

import math
from fractions import Fraction
from itertools import chain, combinations, permutations

import numpy as np
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import cdf_gaps, expectation, quantile_gaps, squared_mmd
from tests.support.results import agrees, fraction, mp, real
from tests.support.strategies import (
    BRIMFUL,
    laws,
    long_laws,
    numbers,
    short_laws,
    small,
    small_laws,
)

FAMILIES = pytest.mark.parametrize(
    ("family", "gaps"), [(rl.wasserstein, quantile_gaps), (rl.lp, cdf_gaps)], ids=["w_p", "l_p"]
)
fractional = st.sampled_from([Fraction(3, 2), Fraction(4, 3), Fraction(5, 2)])
point_pairs = st.lists(st.tuples(numbers, numbers), min_size=1, max_size=4)


def distance(metric, first, second):
    return metric(rl.Distribution(first), rl.Distribution(second))


def is_root(result, index, radicand):
    return fraction(result**index) == radicand and real(result) >= 0


def p_norm(weighted, p):
    terms = (real(weight) * real(abs(x)) ** real(p) for x, weight in weighted)
    return mp.fsum(terms) ** real(1 / Fraction(p))


def matchings(pairs):
    """Between n equally weighted points, some optimal plan is a matching."""
    xs, ys = zip(*pairs, strict=True)
    moves = [[x - y for x, y in zip(xs, order, strict=True)] for order in permutations(ys)]
    return rl.empirical(xs), rl.empirical(ys), moves


def lopsided(x):
    return 3 * x if x > 0 else x * x


@FAMILIES
@given(first=laws, second=laws, p=st.integers(1, 4))
@example(first=BRIMFUL, second={-x: p for x, p in BRIMFUL.items()}, p=1)
def test_a_whole_p_gives_the_root_of_the_integral(family, gaps, first, second, p):
    integral = expectation(gaps(first, second), lambda gap: abs(gap) ** p)

    assert is_root(distance(family(p), first, second), p, integral)


@FAMILIES
@settings(max_examples=25)
@given(first=short_laws, second=short_laws, p=fractional)
def test_a_fractional_p_gives_the_root_of_the_integral(family, gaps, first, second, p):
    assert agrees(distance(family(p), first, second), p_norm(gaps(first, second).items(), p))


@FAMILIES
def test_a_fractional_p_copes_with_many_different_roots(family, gaps):
    first = {Fraction(k * k, 7): Fraction(k, 2485) for k in range(1, 71)}
    second, p = {Fraction(5): Fraction(1, 3), Fraction(90): Fraction(2, 3)}, Fraction(3, 2)

    assert agrees(distance(family(p), first, second), p_norm(gaps(first, second).items(), p))


@FAMILIES
@given(first=laws, second=laws, p=st.sampled_from([math.inf, sympy.oo, "inf"]))
def test_an_infinite_p_gives_the_widest_gap(family, gaps, first, second, p):
    widest = max(map(abs, gaps(first, second)), default=0)

    assert fraction(distance(family(p), first, second)) == widest


@given(point_pairs, st.integers(1, 3))
@example([(Fraction(0), Fraction(1)), (Fraction(2), Fraction(1))], 1)  # The CDFs cross.
def test_wasserstein_is_the_cost_of_the_cheapest_matching(pairs, p):
    mu, nu, plans = matchings(pairs)
    cheapest = min(sum(abs(move) ** p for move in plan) for plan in plans) / len(pairs)

    assert is_root(rl.wasserstein(p)(mu, nu), p, cheapest)
    assert rl.wasserstein(math.inf)(mu, nu) == min(max(map(abs, plan)) for plan in plans)


@given(point_pairs)
def test_a_users_transport_cost_is_that_of_the_cheapest_matching(pairs):
    mu, nu, plans = matchings(pairs)
    cheapest = min(sum(map(lopsided, plan)) for plan in plans) / len(pairs)

    assert fraction(rl.Transport(lopsided)(mu, nu)) == cheapest


@settings(max_examples=25)
@given(laws, laws)
def test_users_costs_see_the_signed_gap_and_may_have_a_root(first, second):
    for family, gaps in ((rl.Transport, quantile_gaps), (rl.CdfIntegral, cdf_gaps)):
        integral = expectation(gaps(first, second), lopsided)
        assert is_root(distance(family(lopsided, root=2), first, second), 2, integral)


@given(laws, laws)
def test_cramer_energy_and_kolmogorov_come_from_the_gap_between_cdfs(first, second):
    mu, nu, gaps = rl.Distribution(first), rl.Distribution(second), cdf_gaps(first, second)
    integral = expectation(gaps, lambda gap: gap * gap)

    assert is_root(rl.cramer(mu, nu), 2, integral)
    assert is_root(rl.energy(1)(mu, nu), 2, 2 * integral)
    assert fraction(rl.kolmogorov(mu, nu)) == max(map(abs, gaps), default=0)


@given(short_laws, short_laws)
def test_total_variation_is_the_largest_difference_on_any_event(first, second):
    events = chain.from_iterable(combinations(first, size) for size in range(len(first) + 1))
    largest = max(sum(first[x] - second.get(x, 0) for x in event) for event in events)

    assert fraction(distance(rl.total_variation, first, second)) == largest


@settings(max_examples=30)
@given(long_laws(), long_laws())
def test_total_variation_is_the_mass_that_long_laws_do_not_share(first, second):
    reweighted = dict(zip(first, reversed(first.values()), strict=True))

    for other in (second, reweighted):
        shared = sum(min(p, other.get(x, 0)) for x, p in first.items())
        assert fraction(distance(rl.total_variation, first, other)) == 1 - shared


@given(short_laws, short_laws)
def test_energy_1_is_the_mmd_of_the_absolute_difference(first, second):
    expected = squared_mmd(first, second, lambda x, y: -abs(x - y))

    assert is_root(distance(rl.energy(1), first, second), 2, expected)


def agrees_with_mmd(metric, first, second, kernel):
    result = distance(metric, first, second)
    if first == second:
        return result == 0
    return agrees(result, mp.sqrt(squared_mmd(first, second, kernel, real)))


@settings(max_examples=20)
@given(short_laws, short_laws, st.sampled_from([Fraction(1, 2), Fraction(3, 2), Fraction(2, 3)]))
def test_a_fractional_energy_is_the_mmd_of_the_power(first, second, alpha):
    def kernel(x, y):
        return -(real(abs(x - y)) ** real(alpha))

    assert agrees_with_mmd(rl.energy(alpha), first, second, kernel)


@settings(max_examples=20)
@given(short_laws, short_laws, st.sampled_from([1, Fraction(1, 2), 3, 2**63]))
def test_gaussian_mmd_is_the_mmd_of_the_bell_curve(first, second, scale):
    def kernel(x, y):
        return mp.exp(real(-(((x - y) / scale) ** 2) / 2))

    assert agrees_with_mmd(rl.gaussian_mmd(scale), first, second, kernel)


def test_gaussian_mmd_copes_with_many_different_distances():
    first = {Fraction(k, 8): Fraction(k, 2485) for k in range(1, 71)}

    assert agrees_with_mmd(
        rl.gaussian_mmd(1), first, {1: Fraction(1)}, lambda x, y: mp.exp(-(real(x - y) ** 2) / 2)
    )


@given(short_laws, short_laws)
def test_a_users_kernel_gives_its_mmd(first, second):
    def kernel(x, y):
        return (1 + x * y) ** 2 + min(abs(x), abs(y))

    expected = squared_mmd(first, second, kernel)

    assert is_root(distance(rl.Kernel(kernel), first, second), 2, expected)


@settings(max_examples=8)
@given(long_laws(70, 75), small_laws)
def test_the_linear_kernel_compares_the_means_of_long_laws(first, second):
    result = distance(rl.Kernel(lambda x, y: x * y), first, second)

    assert fraction(result) == abs(expectation(first) - expectation(second))


@pytest.mark.parametrize(
    "metric",
    [
        *(family(p) for family in (rl.wasserstein, rl.lp) for p in (1, 2, "3/2", math.inf)),
        rl.total_variation,
        rl.energy(1),
        rl.energy("1/2"),
        rl.gaussian_mmd(1),
        rl.Transport(lopsided),
        rl.CdfIntegral(lopsided),
        rl.Kernel(lambda x, y: x * y),
    ],
    ids=repr,
)
@settings(max_examples=6)
@given(pairs=st.lists(st.tuples(small_laws, short_laws), min_size=2, max_size=3))
def test_the_distance_between_mappings_is_the_largest_over_states(metric, pairs):
    eta = {x: rl.Distribution(pair[0]) for x, pair in enumerate(pairs)}
    other = {x: rl.Distribution(pairs[x][1]) for x in reversed(eta)}

    assert agrees(metric(eta, other), max(real(metric(eta[x], other[x])) for x in eta))


@given(point_pairs | st.builds(lambda a, b: list(zip(a, b, strict=False)), laws, laws))
def test_norms_of_values_follow_their_definitions(pairs):
    u = {x: pair[0] for x, pair in enumerate(pairs)}
    v = {x: pairs[x][1] for x in reversed(u)}
    gaps = [abs(a - b) for a, b in pairs]

    assert fraction(rl.sup_norm(u, v)) == fraction(rl.norm(math.inf)(u, v)) == max(gaps)
    for p in (1, 3):
        assert is_root(rl.norm(p)(u, v), p, sum(gap**p for gap in gaps))


@settings(max_examples=25)
@given(st.lists(numbers, min_size=1, max_size=4), small, fractional)
def test_a_fractional_norm_measures_a_list_against_one_value_for_all(values, level, p):
    assert agrees(rl.norm(p)(values, level), p_norm([(x - level, 1) for x in values], p))


def test_weights_follow_their_atoms_when_these_are_sorted():
    assert distance(rl.wasserstein(1), {3: "1/4", 0: "3/4"}, {1: 1}) == Fraction(5, 4)


def test_integer_arrays_are_not_divided_as_integers():
    mu, nu = rl.empirical(np.array([0, 1])), rl.empirical(np.array([2, 5]))

    assert rl.wasserstein(1)(mu, nu) == 3
