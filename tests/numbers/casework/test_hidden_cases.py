"""Places where one case, or no case, could pass for the whole answer."""

import pickle

import pytest
import sympy
from sympy import Eq, Le, Lt, Piecewise, pi, sqrt

import exactrl as rl
from exactrl.numbers.casework import covers
from tests.support.cases import pieces, value_at

A, B, P = sympy.symbols("a b p")
N = sympy.Symbol("n", integer=True)
HALF = sympy.S.Half
COIN, UNIT = rl.empirical([0, 1]), rl.Uniform(0, 1)
VALUES = sympy.S(["1/4", "1/2", "3/4", 1, "3/2", 2, 3])


@pytest.mark.parametrize(
    "query",
    [
        lambda a: COIN.cvar(UNIT.cdf(a)),
        lambda a: UNIT.quantile(rl.Uniform(0, 2).cdf(a)),
        lambda a: rl.categorical([0, 1])(rl.Uniform(0, a)).cdf(0),
        lambda a: rl.categorical([0, 1, 2])(a**2 + (1 - a) * UNIT).variance(),
    ],
)
def test_a_level_that_one_case_uses_does_not_confine_the_others(query):
    result = query(A)

    assert [value_at(result, {A: a}) for a in VALUES] == list(map(query, VALUES))


def test_a_role_from_one_case_does_not_stay_on_the_result():
    def chance(x):
        return rl.Distribution([(0, 1 - x), (1, x)]).mean() if x < 2 else -x

    law = rl.dirac(A).pushforward(chance)

    assert (law.subs(A, HALF), law.subs(A, 3)) == (rl.dirac(HALF), rl.dirac(-3))


def test_a_role_that_every_case_meets_late_confines_them_all():
    def chance(x):
        return rl.Distribution([(1 if x < HALF else 2, x), (0, 1 - x)]).mean()

    law = rl.dirac(P).pushforward(chance)

    assert law.mean() == Piecewise((P, P < HALF), (2 * P, True))
    with pytest.raises(rl.NumberError, match="a probability"):
        law.subs(P, 2)


@pytest.mark.parametrize("fallback", [7, "not a number!"])
def test_catching_an_open_comparison_does_not_hide_it(fallback):
    def is_positive(x):
        try:
            return int(x > 0)
        except Exception:
            return fallback

    assert rl.dirac(A).pushforward(is_positive).mean() == Piecewise((0, A <= 0), (1, True))


def test_items_are_in_order_within_a_function():
    least = rl.dirac(A).pushforward(lambda x: rl.empirical([x, 1]).items()[0][0])

    assert least.mean() == Piecewise((A, A <= 1), (1, True))


@pytest.mark.parametrize("function", [lambda x: x in {1, 2}, lambda x: {1: 5}.get(x, 0)])
def test_a_lookup_by_hash_is_refused(function):
    with pytest.raises(rl.Undecided, match="which of its keys equals a"):
        rl.dirac(A).pushforward(function)


@pytest.mark.parametrize("atom", [(-1) ** N, (-2) ** N - 1, (-1) ** A])
def test_an_alternating_power_has_no_intervals(atom):
    with pytest.raises(rl.Undecided, match="no exact method"):
        rl.dirac(atom).cdf(0)


def test_a_whole_power_may_have_a_negative_base():
    """Nothing is sampled below -10, so the solver is asked, and must not rule it out."""
    with pytest.raises(rl.Undecided, match="cannot reason about"):
        rl.dirac(A).pushforward(lambda x: int(x < -10 and x**N > 10**6 and x**N < 10**6 + 1))


def test_boundaries_with_transcendental_constants():
    inside = Piecewise((0, Lt(A, -sqrt(pi))), (1, Le(A, sqrt(pi))), (0, True))

    assert rl.dirac(A**2).cdf(pi) == inside
    assert rl.dirac(A**3).cdf(-pi) == Piecewise((1, Le(A, -sympy.cbrt(pi))), (0, True))
    assert rl.dirac(A**4).cdf(-pi) == 0
    assert rl.dirac(A**2 - 2 * pi * A).cdf(-(pi**2)) == Piecewise((1, Eq(A, pi)), (0, True))


@pytest.mark.parametrize("gap", [2 * A - B, A * B + B - A, 3 - 2 * A * B - A, A + B])
def test_sympy_leaves_the_conditions_as_they_are(gap):
    result = rl.dirac(gap).cdf(0)

    assert pickle.loads(pickle.dumps(result)) == result


def test_no_alternative_is_needless(monkeypatch):
    monkeypatch.setattr(covers, "SECONDS_IF_OPTIONAL", 20)  # The machine may be busy.

    result = rl.total_variation(rl.empirical([A * B, 1]), rl.empirical([A, B]))

    assert max(len(sympy.Or.make_args(condition)) for _, condition in pieces(result)) == 2


def test_the_end_of_a_range_is_an_equation():
    discount = rl.parameter("g", "[0, 1]")

    value = rl.value(rl.MDP({0: [(1, 0, A)]}, discount))[0]

    assert Eq(discount, 1) in value.atoms(sympy.Rel)
    assert not value.has(discount >= 1)


def test_cases_with_one_error_merge_and_survive_a_pickle():
    mdp = rl.MDP({0: [(1, 0, A)]}, gamma=1)

    is_finite = rl.returns(mdp)[0].is_finite()
    law = rl.dirac(A).pushforward(lambda x: "!" if x > 1 or x > 0 else x)

    assert pickle.loads(pickle.dumps(is_finite)) == is_finite
    assert len(law.pieces) == 2


def test_the_error_function_lies_between_its_limits():
    assert rl.sign(1 - sympy.erf(A * B)) == rl.sign(1 + sympy.erf(A * B)) == 1


@pytest.mark.parametrize("part", [lambda a: 1 / (a - 1), lambda a: rl.log(a - 1)])
def test_a_formula_takes_in_no_point_at_which_it_has_no_value(part):
    def function(a):
        p = rl.number(P)
        return 1 if p == 0 else 1 + p * part(a) if a > 1 else 5

    result = rl.dirac(A).pushforward(function).mean()

    assert value_at(result, {A: sympy.S.One, P: sympy.S.Zero}) == 1
