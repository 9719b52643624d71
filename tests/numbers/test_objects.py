"""Everything that holds numbers is immutable, hashable, picklable and short in print."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings

import exactrl as rl
from tests.support.models import loop, shop
from tests.support.strategies import laws, wide

HUGE = Fraction(10**5000 + 1, 3**11000)
P = rl.parameter("p", "(0, 1)")
BUILDERS = {
    "law": lambda: rl.empirical([0, 1, 1]),
    "long law": lambda: rl.empirical(range(400)),
    "huge law": lambda: rl.Distribution({HUGE: HUGE, 1 / HUGE: 1 - HUGE}),
    "irrational law": lambda: rl.empirical(["sqrt(2)", "exp(1)", "log(3)"]),
    "symbolic law": lambda: rl.Distribution({rl.gamma: P, "x": 1 - P}),
    "mdp": shop,
    "long mdp": lambda: rl.MDP({k: [(1, k // 2, k)] for k in range(500)}, gamma=0.5),
    "huge mdp": lambda: loop(HUGE, gamma=HUGE),
    "symbolic mdp": lambda: shop(rl.gamma),
    "values": lambda: rl.action_value(shop(), "uniform"),
    "long values": lambda: rl.value(BUILDERS["long mdp"]()),
    "huge values": lambda: rl.value(loop(HUGE)),
    "symbolic values": lambda: rl.value(shop(rl.gamma), "uniform"),
    "infinite values": lambda: rl.value(loop(gamma=1)),
    "return function": lambda: rl.bellman.apply(shop(), rl.dirac(HUGE), "uniform", times=9),
    "parameter": lambda: rl.parameter("p", "[0, 1)"),
    "w_2": lambda: rl.wasserstein(2),
    "w_3": lambda: rl.wasserstein(3),
    "l_2": lambda: rl.lp(2),
    "total variation": lambda: rl.total_variation,
    "energy": lambda: rl.energy("1/2"),
    "huge gaussian": lambda: rl.gaussian_mmd(HUGE),
    "norm": lambda: rl.norm(2),
    "transport": lambda: rl.Transport(abs),
    "bellman": lambda: rl.bellman,
    "n_step": lambda: rl.n_step(500),
    "power": lambda: rl.bellman**400,
    "huge lambda": lambda: rl.lambda_return(HUGE),
    "mix": lambda: rl.mix([(P, rl.no_loop), (1 - P, rl.one_step @ rl.continuing)]),
}
EACH = pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)


@EACH
def test_copies_are_equal_and_hash_alike(build):
    original = build()

    for other in (build(), pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
        assert other == original
        assert hash(other) == hash(original)
        assert repr(other) == repr(original)


@EACH
def test_a_printed_object_fits_on_a_screen(build):
    text = repr(build())

    assert len(text) < 2000
    assert " at 0x" not in text


def test_different_objects_are_unequal():
    objects = [build() for build in BUILDERS.values()]

    assert [sum(a == b for b in objects) for a in objects] == [1] * len(objects)


@settings(max_examples=30)
@given(laws, wide)
def test_a_law_equals_itself_after_a_round_trip_through_large_numbers(law, x):
    original = rl.Distribution(law)
    returned = (rl.Distribution(list(law.items())[::-1]) * x + x) / x - 1

    assert returned == original
    assert hash(returned) == hash(original)
    assert original + Fraction(1, 2**200) != original


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("sqrt(2) + sqrt(3)", "sqrt(5 + 2 sqrt(6))"),
        ("sqrt(3 + 2 sqrt(2)) - sqrt(2)", 1),
        ("log(6)", "log(2) + log(3)"),
        ("(1 - gamma^2)/(1 - gamma)", 1 + rl.gamma),
    ],
)
@pytest.mark.parametrize("build", [rl.dirac, loop, lambda x: rl.value(loop(x))])
def test_equal_numbers_make_equal_objects_however_they_are_written(build, a, b):
    assert build(a) == build(b)
    assert hash(build(a)) == hash(build(b))


def test_the_order_and_the_splitting_of_a_table_do_not_change_an_mdp():
    rewritten = rl.MDP(
        {
            "y": [(0.25, "y", 0), (0.75, "y", 0), (0, "x", 5)],
            "x": {"quit": [(0.5, None, 1), (0.5, None, 0)], "stay": [(0.5, "y", 0), (0.5, "x", 1)]},
        },
        gamma=0.9,
        start="x",
    )

    assert rewritten == shop()
    assert hash(rewritten) == hash(shop())


def test_mdps_differ_if_only_the_pairing_of_rewards_and_states_or_the_start_does():
    def mdp(stay, end, start="x"):
        return rl.MDP({"x": [(0.5, "x", stay), (0.5, None, end)], "y": [(1, "x", 0)]}, 1, start)

    assert mdp(0, 1) != mdp(1, 0)
    assert mdp(0, 1) != mdp(0, 1, start="y")


def test_a_metric_is_the_same_under_each_of_its_names():
    assert len({rl.cramer, rl.lp(2), rl.lp(2.0)}) == 1
    assert len({rl.kolmogorov, rl.lp(sympy.oo)}) == 1
    assert len({rl.sup_norm, rl.norm("inf")}) == 1


def test_a_result_equals_a_dict_of_the_same_numbers():
    assert rl.value(loop("1/3")) == {"x": Fraction(2, 3)}
    assert rl.value(loop("1/3")) != {"x": 1}
    assert rl.value(loop("1/3")) != {"y": Fraction(2, 3)}


@pytest.mark.parametrize(
    ("name", "attribute"),
    [("law", "mean"), ("mdp", "gamma"), ("mdp", "states"), ("w_2", "root"), ("bellman", "name")],
)
def test_attributes_cannot_be_set(name, attribute):
    with pytest.raises(AttributeError):
        setattr(BUILDERS[name](), attribute, 0)


def test_the_range_of_a_parameter_cannot_be_set():
    with pytest.raises(AttributeError):
        rl.parameter("q", "[0, 1]").range = P.range


def test_results_are_read_only():
    with pytest.raises(TypeError):
        rl.value(loop())["x"] = 0


def test_an_object_shares_nothing_with_what_went_in_or_came_out():
    samples, rows = np.array([0, 1]), [[1, "x", 1]]
    law, mdp = rl.empirical(samples), rl.MDP({"x": rows}, gamma="1/2")
    samples[0] = rows[0][2] = 7
    law.items().clear()
    mdp.outcomes("x").clear()
    mdp.with_gamma(0)

    assert law == rl.empirical([0, 1])
    assert mdp == loop()


def test_a_long_radicand_in_a_product_can_be_printed():
    assert "<5001 digits>" in repr(rl.dirac("pi * (10^5000 + 1)^(1/3)"))
