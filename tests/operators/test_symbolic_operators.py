"""A result in symbols, with numbers put in, is the result for those numbers."""

from fractions import Fraction

import pytest
import sympy

import exactrl as rl
import proofs
from tests.support.models import loop
from tests.support.results import refused

a, p, lam = sympy.Symbol("a"), rl.parameter("p", "[0, 1]"), rl.parameter("lam", "[0, 1)")
REALS = [Fraction(n, 2) for n in range(-3, 10)]
SHARES = [Fraction(n, 12) for n in range(12)]
coin = rl.empirical([0, 1])
grid, halves = rl.categorical([0, 1, 2]), rl.quantile(2)
capped = rl.step(lambda t, G: min(t.reward, 1) + t.gamma * G)


def gamble(prize=2, chance="1/2", gamma="1/2"):
    bet = [(chance, "x", prize), (1 - rl.number(chance), None, 0)]
    return rl.MDP({"x": {"keep": [(1, "x", "1/2")], "bet": bet}}, gamma)


IN_A_REAL = {
    "categorical": lambda a: grid(rl.empirical([a, "1/2"])),
    "quantile": lambda a: halves(rl.empirical([a, 0, 1])),
    "clip": lambda a: rl.clip(a)({"x": coin}),
    "a step that compares": lambda a: capped.apply(loop(a), 0, times=2),
    "its fixed point": lambda a: rl.fixed_point(capped, loop(a)),
    "projected backups": lambda a: (grid @ rl.bellman).apply(loop(a), coin, times=2),
    "greedy values": lambda a: rl.optimality.apply(gamble(a), 0, times=2),
    "greedy laws": lambda a: rl.optimality("uniform").apply(gamble(a), rl.dirac(0)),
    "optimal values": lambda a: rl.fixed_point(rl.optimality, gamble(a), by_action=True),
    "categorical fixed point": lambda a: rl.fixed_point(grid @ rl.bellman, loop(a)),
    "quantile fixed point": lambda a: rl.fixed_point(halves @ rl.bellman, gamble(a), "uniform"),
}
IN_A_SHARE = {
    "quantile": (p, lambda p: halves(rl.Distribution({0: p, 1: 1 - p}))),
    "quantile fixed point": (
        p,
        lambda p: rl.fixed_point(halves @ rl.bellman, gamble(chance=p), {"x": "bet"}),
    ),
    "categorical in gamma": (rl.gamma, lambda g: rl.fixed_point(grid @ rl.bellman, loop(coin, g))),
    "quantile in gamma": (
        rl.gamma,
        lambda g: rl.fixed_point(rl.quantile(3) @ rl.bellman, loop(coin, g)),
    ),
    "optimality in gamma": (rl.gamma, lambda g: rl.fixed_point(rl.optimality, gamble(gamma=g))),
    "lambda": (lam, lambda lam: (rl.clip(0, "3/2") @ rl.lambda_return(lam)).apply(loop(), 0)),
}


@pytest.mark.parametrize("name", IN_A_REAL)
def test_a_symbolic_atom_or_reward(name):
    general = IN_A_REAL[name](a)

    for x in REALS:
        assert general.subs(a, x) == IN_A_REAL[name](x), x


@pytest.mark.parametrize("name", IN_A_SHARE)
def test_a_symbolic_probability_or_discount(name):
    symbol, compute = IN_A_SHARE[name]
    general = compute(symbol)

    for x in SHARES:
        assert general.subs(symbol, x) == compute(x), x


def test_a_discount_that_may_be_one_claims_no_uniqueness_there():
    for T, zero in [(rl.bellman, 0), (grid @ rl.bellman, rl.dirac(0))]:
        general = rl.fixed_point(T, loop(0, "g"))

        assert general.subs("g", "1/2") == {"x": zero}
        with refused():
            general.subs("g", 1)


def test_a_support_confines_its_symbols():
    general = rl.categorical([0, a])(rl.dirac(1))

    assert general.subs(a, 4) == rl.Distribution({0: "3/4", 4: "1/4"})
    assert general.subs(a, "1/2") == rl.dirac("1/2")
    with refused("support"):
        general.subs(a, -1)


SCALED = rl.step(lambda t, G: t.reward * G)
SWAP = rl.MDP({"x": [(1, "y", a)], "y": [(1, "x", a - 1)]}, gamma="1/2")


@pytest.mark.parametrize(
    ("operator", "mdp", "symbol", "singular", "regular"),
    [
        (SCALED, loop(a), a, 1, 2),
        (SCALED, SWAP, a, (1 - sympy.sqrt(5)) / 2, 1),
        (rl.step(lambda t, G: 1 - t.reward + t.reward * G), loop(a), a, 1, -1),
        (rl.mix([(1 - p, rl.bellman**0), (p, rl.bellman)]), loop(1), p, 0, Fraction(1, 3)),
    ],
)
def test_a_pole_that_cancels_is_still_no_fixed_point(operator, mdp, symbol, singular, regular):
    def at(value):
        if symbol is a:
            return rl.fixed_point(operator, mdp.subs(a, value))["x"]
        return rl.fixed_point(operator.subs(p, value), mdp)["x"]

    general = rl.fixed_point(operator, mdp)["x"]

    assert general.subs(symbol, regular) == at(regular)
    assert general.subs(symbol, singular).simplify() is sympy.nan
    with pytest.raises(rl.Undefined):
        at(singular)


def test_an_error_bound_by_cases():
    bound = proofs.error_bound(rl.bellman, rl.sup_norm, loop(a), 0)

    assert [bound.upper.subs(a, x) for x in (-3, 0, 2)] == [6, 0, 4]


def test_operators_take_numbers_for_their_symbols():
    def make(a, p, lam):
        return rl.categorical([0, a]) @ rl.mix(
            [(p, rl.lambda_return(lam)), (1 - p, rl.bellman + a)]
        )

    half = sympy.Rational(1, 2)

    assert make(a, p, lam).subs({a: 3, p: half, "lam": half}) == make(3, half, half)
    with refused("inside step"):
        (capped + a).subs(a, 1)


def test_operators_that_differ_only_for_most_values_are_not_proved_unequal():
    @proofs.claim(x=proofs.reals("[0, 1]"))
    def differ(x):
        share = (x - Fraction(617, 1999)) ** 2
        return rl.mix([(share, rl.bellman), (1 - share, rl.no_loop)]) != rl.mix([(1, rl.no_loop)])

    assert differ.check(seconds=1).status != "proved"
