"""Results as a person would write them."""

import pickle

import pytest
import sympy
from sympy import Eq, Piecewise, Rational, sqrt

import exactrl as rl
from tests.support.results import refused

A, B, P, Q = sympy.symbols("a b p q")
w1, U, dirac, gamma = rl.wasserstein(1), rl.empirical, rl.dirac, rl.gamma
COIN = rl.Distribution({0: P, 1: 1 - P})


def after(times, start, reward=0, discount=gamma):
    return rl.bellman.apply(rl.MDP({0: [(1, 0, reward)]}, discount), dirac(start), times=times)[0]


def test_equal_neighbours_merge():
    assert w1(U([0, A]), U([1, 2])) == Piecewise(((3 - A) / 2, A <= 2), ((A - 1) / 2, True))


def test_an_exceptional_point_comes_first():
    assert rl.total_variation(dirac(A), dirac(0)) == Piecewise((0, Eq(A, 0)), (1, True))


def test_a_jump_keeps_its_side():
    assert COIN.cdf(A) == Piecewise((0, A < 0), (P, A < 1), (1, True))


def test_an_order_that_does_not_matter_leaves_no_case():
    assert w1(U([A, B]), U([A + 1, B + 1])) == 1


def test_conditions_on_several_symbols_are_short():
    below, above, *_ = w1(U([A, B]), dirac(P)).args

    assert below.cond == (A < P) & (B < P)
    assert above.cond == (A >= P) & (B >= P)


@pytest.mark.parametrize("discount", [gamma, A])
@pytest.mark.parametrize("k", range(1, 6))
def test_cramer_on_the_loop_is_a_power_of_the_discount(k, discount):
    assert rl.cramer(after(k, 1, discount=discount), dirac(0)) == discount ** Rational(k, 2)


def test_one_case_is_factored():
    assert w1(after(2, 1), after(3, 1)) == gamma**2 * (1 - gamma)


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        (rl.parameter("a", "[-1, 1]"), lambda a: 1 - a),
        (sympy.Symbol("a", negative=True), lambda a: 1 - a),
        (sympy.Symbol("a", integer=True, positive=True), lambda a: a - 1),
    ],
)
def test_ranges_and_assumptions_count(symbol, expected):
    assert w1(dirac(symbol), dirac(1)) == expected(symbol)


def test_a_case_with_no_integer_is_left_out():
    k = sympy.Symbol("k", integer=True)

    assert len(w1(dirac(k), U(["1/2", "3/4"])).args) == 2


def test_a_probability_lies_between_0_and_1():
    assert w1(COIN, dirac(0)) == 1 - P
    assert w1(pickle.loads(pickle.dumps(COIN + 1)), dirac(1)) == 1 - P


def test_probabilities_confine_each_other():
    law = rl.Distribution({0: P, 1: Q, 2: 1 - P - Q})

    assert w1(law, dirac(0)) == 2 - 2 * P - Q


def test_a_role_in_one_argument_holds_for_the_other():
    assert w1(COIN, dirac(P + 1)) == 2 * P


def test_the_golden_ratio_merges_two_atoms():
    golden = (sqrt(5) - 1) / 2
    for law in (after(3, 0, U([0, 1]), golden), after(3, 0, U([0, 1])).subs(gamma, golden)):
        assert len(law) == 7
        assert [p for _, p in law.items()].count(Rational(1, 4)) == 1


@pytest.mark.parametrize(
    ("atom", "other", "boundary"),
    [
        ("sqrt(gamma)", "1/2", Rational(1, 4)),
        ("exp(a)", 2, sympy.log(2)),
        ("a", "pi", sympy.pi),
        ("a^3", 2, sympy.cbrt(2)),
        ("a^5 - a", 1, sympy.CRootOf(A**5 - A - 1, 0)),
        ("gamma^2 sqrt(2)", 1, 2 ** Rational(3, 4) / 2),
    ],
)
def test_boundaries_are_exact(atom, other, boundary):
    [(_, condition), _] = w1(dirac(atom), dirac(other)).args

    assert rl.sign(condition.rhs - boundary) == 0


def test_boundaries_that_floats_cannot_tell_apart():
    tiny = Rational(1, 10**60)
    result = U([sqrt(2), sqrt(2) + tiny]).cdf(gamma + 1)

    assert [value for value, _ in result.args] == [0, Rational(1, 2), 1]


def test_the_exponent_may_be_a_symbol():
    assert rl.wasserstein(P)(U([0, 1]), dirac(0)) == 2 ** (-1 / P)
    assert rl.wasserstein(P)(after(2, 1), dirac(0)) == gamma**2
    assert rl.wasserstein(P)(dirac(A), dirac(0)) == Piecewise((-A, A <= 0), (A, True))


def test_a_result_can_go_into_another_call():
    size = w1(dirac(A), dirac(0))

    assert dirac(size).cdf(1) == Piecewise((0, A < -1), (1, A <= 1), (0, True))


def test_too_many_cases_name_the_comparison_and_the_way_out():
    with rl.limits(cases=20), refused("20 cases", "x", "limits(cases=", kind=rl.LimitExceeded):
        w1(U(sympy.symbols("x:6")), U(range(6)))


def test_a_comparison_with_no_method_is_not_guessed():
    with refused("exp(a)", "ranges that settle it", kind=rl.Undecided):
        w1(dirac("exp(a)"), dirac("a + 2"))


def test_results_that_are_not_numbers_can_go_into_another_call():
    mdp = rl.MDP({"x": {"sell": [(1, None, A)], "keep": [(1, "x", 1)]}}, gamma="1/2")
    best = rl.optimal(mdp)

    assert best.value["x"] == Piecewise((2, A <= 2), (A, True))
    assert rl.value(mdp, best.policy)["x"] == rl.value(mdp, {"x": best.policy["x"]})["x"]
    assert rl.value(mdp, best.policy)["x"] == best.value["x"]


def test_roots_of_too_high_a_degree_do_not_reach_the_solver():
    with refused("degree", kind=rl.Undecided):
        w1(dirac("(1 + gamma^(1/31))^(1/29) - 1"), dirac(-rl.parameter("b", "[0, 1]")) + "gamma/99")


class TestSubs:
    def test_values_go_in_all_at_once(self):
        assert U([A, 2 * B]).subs({A: B, B: A}) == U([B, 2 * A])

    def test_atoms_merge_and_vanish(self):
        law = rl.Distribution({A: P, 1: (1 - P) / 2, 1 / (P - 1): (1 - P) / 2})

        assert law.subs([("a", 0), ("p", 1)]) == dirac(0)

    def test_an_mdp_may_reach_the_open_end_of_a_range(self):
        table = {"x": [(P, "x", A), (1 - P, None, 0)]}
        numeric = rl.MDP({"x": [("1/4", "x", 2), ("3/4", None, 0)]}, 1)

        assert rl.MDP(table, gamma).subs({gamma: 1, P: 0.25, A: 2}) == numeric

    def test_a_table_may_become_infinite(self):
        assert rl.value(rl.MDP({0: [(1, 0, A)]}, 1)).subs(A, -2)[0] == -sympy.oo

    def test_a_role_passes_to_the_new_symbol(self):
        assert w1(COIN.subs(P, Q / 2), dirac(0)) == 1 - Q / 2

    def test_an_integer_may_become_another(self):
        k, n = sympy.symbols("k n", integer=True)

        assert dirac(k).subs(k, 2 * n + 1) == dirac(2 * n + 1)

    def test_other_results_pick_their_case(self):
        plan = rl.optimal_coupling(U([A, 1]), U([0, 2]))

        assert isinstance(plan, rl.Cases)
        assert plan.subs(A, 5) == rl.optimal_coupling(U([5, 1]), U([0, 2]))
        assert plan[0][0] == Piecewise((A, A <= 1), (1, True))
        with refused(".pieces", kind=rl.Undecided):
            list(plan)

    @pytest.mark.parametrize(
        ("call", "mention"),
        [
            (lambda: COIN.subs(P, 2), "a probability"),
            (lambda: after(2, 1).subs(gamma, 1), "[0, 1)"),
            (lambda: after(2, 1, discount=A).subs(A, -1), "gamma in [0, 1]"),
            (lambda: dirac(1 / A).subs(A, 0), "at a = 0"),
            (lambda: COIN.subs(P + 1, 0), "only a symbol"),
            (lambda: COIN.subs(P), "subs(symbol, value)"),
            (lambda: dirac(sympy.Symbol("k", integer=True)).subs("k", 0.5), "integer"),
            (lambda: dirac(sympy.Symbol("k", integer=True)).subs("k", A), "may not be"),
            (lambda: dirac(sympy.Symbol("k", nonzero=True)).subs("k", A), "cannot be 0"),
        ],
    )
    def test_bad_values_are_refused(self, call, mention):
        with refused(mention, kind=rl.NumberError):
            call()


@pytest.mark.parametrize(
    "call",
    [
        lambda other: U([A, other]),
        lambda other: rl.mixture([("1/2", dirac(A)), ("1/2", dirac(other))]),
        lambda other: w1(dirac(A), dirac(other)),
        lambda other: rl.MDP({0: [(1, 1, A)], 1: [(1, None, other)]}, 0),
        lambda other: dirac(A).subs(other, 1),
    ],
)
def test_two_symbols_with_one_name_are_refused(call):
    with refused("two different symbols are named 'a'", kind=rl.NumberError):
        call(sympy.Symbol("a", positive=True))
