import math
from fractions import Fraction

import pytest
import sympy
from sympy import stats

import exactrl as rl
from exactrl.distributions import Geometric, Normal, Pareto, Uniform
from exactrl.formats import from_sympy_stats, to_numpy, to_sympy_stats

p = rl.parameter("p", "(0, 1)")
die, bell = stats.Die("D", 3), stats.Normal("X", 1, 2)


@pytest.mark.parametrize(
    "law",
    [
        rl.Distribution({"sqrt(2)": "1/3", -1: "2/3"}),
        rl.Distribution({0: 1 - p, 3: p}),
        rl.dirac(4),
        Normal(1, 3),
        Uniform(-1, 2),
        2 - 3 * Pareto(4),
        1 + 2 * Geometric("1/3"),
    ],
    ids=repr,
)
def test_sympy_finds_the_same_mean_and_the_law_comes_back(law):
    variable = to_sympy_stats(law)

    assert sympy.expand(stats.E(variable) - law.mean()) == 0
    assert from_sympy_stats(variable) == law


def test_one_variable_is_one_draw_and_two_are_independent():
    law = rl.empirical([1, 2, 3])

    assert from_sympy_stats(die * die - die) == rl.empirical([0, 2, 6])
    assert from_sympy_stats(die + stats.Die("E", 3)) == law + law
    assert from_sympy_stats(2 * (bell + die) + bell) == Normal(3, 6) + 2 * law
    assert from_sympy_stats(stats.given(die, die > 1)) == rl.empirical([2, 3])


def test_a_float_parameter_is_read_before_sympy_computes_with_it():
    assert from_sympy_stats(stats.Binomial("B", 30, 0.1)).cdf(0) == Fraction(9, 10) ** 30


@pytest.mark.parametrize(
    "variable",
    [
        bell**2,
        bell * die,
        stats.Poisson("N", 1),
        stats.Normal("Y", bell, 1),
        stats.Bernoulli("Y", die / 3),
        stats.Die("Y", sympy.Symbol("n", integer=True, positive=True)),
        stats.given(bell, bell > 0),
    ],
    ids=range(7),
)
def test_a_law_that_the_library_cannot_hold_is_refused(variable):
    with pytest.raises(rl.NoClosedForm):
        from_sympy_stats(variable)


def test_only_independent_terms_are_taken_apart():
    x, y, z = (stats.Die(name, 3) for name in "XYZ")

    for variable in (x * y + y**2 + z + 1, x + z + x * z, stats.given(x + y, x > y)):
        assert from_sympy_stats(variable) == rl.Distribution(dict(stats.density(variable)))
    assert from_sympy_stats(sum(stats.Die(f"D{n}") for n in range(20))).cdf(20) == Fraction(
        1, 6**20
    )
    with pytest.raises(rl.LimitExceeded, match="combinations"):
        from_sympy_stats(stats.Die("D", 10**6))
    with pytest.raises(rl.ModelError, match="one name"):
        from_sympy_stats(stats.given(x, x > y) + y)


def test_a_mixture_has_no_name_in_sympy():
    with pytest.raises(rl.NoClosedForm, match="no named law"):
        to_sympy_stats(rl.mixture([("1/2", Normal()), ("1/2", 0)]))


def test_numpy_gets_the_nearest_doubles_in_order():
    law = rl.empirical(["sqrt(2)", "1/3", "log(1 + exp(-200))"])
    atoms, probabilities = to_numpy(law)

    assert atoms.tolist() == [pytest.approx(math.exp(-200), 1e-15, 0), 1 / 3, math.sqrt(2)]
    assert probabilities.tolist() == [1 / 3] * 3


@pytest.mark.parametrize(
    ("law", "message"),
    [(rl.dirac(p), "has symbols"), (rl.dirac(10**400), "too large"), (Normal(), "a Distribution")],
)
def test_what_numpy_cannot_hold_is_refused(law, message):
    with pytest.raises(rl.ExactRLError, match=message):
        to_numpy(law)


def test_a_conditioned_variable_is_added_to_others_but_not_multiplied():
    first, second = stats.Die("X", 3), stats.Die("Y", 2)
    high = stats.given(first, first > 1)

    assert rl.from_sympy_stats(high + second) == rl.empirical([3, 4, 4, 5])
    with pytest.raises(rl.NoClosedForm, match="Condition the whole"):
        rl.from_sympy_stats(high * second)
    assert rl.from_sympy_stats(stats.given(first * second, first > 1)) == rl.empirical([2, 3, 4, 6])
