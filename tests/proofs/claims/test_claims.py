"""Claims, their domains, and the search for a small witness."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

import exactrl as rl
import proofs
from proofs import claim, reals

ON_VALUES = {
    "mdp": proofs.mdps(states=3, actions=2),
    "pi": proofs.policies("mdp"),
    "u": proofs.value_functions("mdp"),
    "v": proofs.value_functions("mdp"),
}


def never_expands(metric):
    @claim(**ON_VALUES)
    def stated(mdp, pi, u, v):
        Tu, Tv = (rl.bellman.apply(mdp, w, pi) for w in (u, v))
        return proofs.le(metric(Tu, Tv), metric(u, v))

    return stated


@pytest.mark.parametrize("seed", range(5))
def test_the_witness_against_l1_is_shrunk_to_two_states_and_small_numbers(seed):
    stated = never_expands(rl.norm(1))
    witness = stated.check(seed=seed).require("refuted").witness
    mdp = witness["mdp"]

    assert not stated(**witness)
    assert [len(mdp.actions(x)) for x in mdp.states] == [1, 1]
    assert all(isinstance(x, sympy.Integer) and abs(x) <= 1 for x in witness["u"].values())
    assert mdp.gamma.q <= 4


def test_a_true_and_tight_claim_raises_no_false_alarm_and_is_not_called_proved():
    verdict = never_expands(rl.sup_norm).search(evaluations=300)

    assert (verdict.status, verdict.witness, verdict.general) == ("unknown", None, False)
    assert "300 held" in verdict.reason


def test_the_same_seed_gives_the_same_verdict():
    stated = never_expands(rl.norm(2))

    assert stated.search(seed=3, evaluations=500) == stated.search(seed=3, evaluations=500)


@pytest.mark.parametrize(
    ("interval", "holds", "witness"),
    [
        ("[0, 1)", lambda x: x < 0.999, sympy.Rational(999, 1000)),
        ("[0, 1]", lambda x: x < 1, 1),
        ("(-oo, oo)", lambda x: x < 1000, 1000),
        ("(-oo, oo)", lambda x: x**3 > -30, -4),
        ("(0, oo)", lambda x: rl.sqrt(x) <= x, sympy.Rational(1, 2)),
        ("(0, oo)", lambda x: rl.log(x) < x - 1, 1),
        ("(3/10, 4/10)", lambda x: x > 1, sympy.Rational(1, 3)),
    ],
)
def test_a_real_witness_is_the_simplest_that_fails(interval, holds, witness):
    assert claim(x=reals(interval))(holds).check().witness == {"x": witness}


def test_a_tie_is_found_and_shrunk_as_one():
    @claim(x=reals("(5, 9)"), y=reals("(5, 9)"))
    def never_equal(x, y):
        return x != y

    assert never_equal.check().witness == {"x": 6, "y": 6}


def test_a_distribution_is_shrunk_to_the_atoms_that_matter():
    stated = claim(law=proofs.distributions(atoms=6))(lambda law: proofs.eq(law.variance(), 0))

    assert len(stated.check().witness["law"]) == 2


@pytest.mark.parametrize(
    "holds",
    [
        lambda x, n: proofs.eq(0.1 * x + 0.2 * x, 0.3 * x),
        lambda x, n: proofs.eq(1 / 3 * x * 3, x),
        lambda x, n: proofs.eq(rl.sqrt(x * x), abs(x)),
        lambda x, n: proofs.eq(rl.sqrt(2 * abs(x)), rl.sqrt(2) * abs(x) ** 0.5),
        lambda x, n: 1 / n + 1 / (n + 1) == (2 * n + 1) / (n * (n + 1)),
        lambda x, n: sum(2**-k for k in [n, n]) == 2 ** (1 - n),
        lambda x, n: proofs.lt(1 - 0.5 ** (n + 60), 1),
        lambda x, n: 0.1 * n <= n / 10,
        lambda x, n: proofs.eq((1 - 0.7) * x, np.float32(0.3) * x),
        lambda x, n: proofs.eq(np.array([[0.1, 2]], np.float32) * x, [x / 10, 2 * x]),
        lambda x, n: proofs.eq(Fraction(n // 2, abs(n)) * n, divmod(n, 2)[0]),
        lambda x, n: proofs.eq(Fraction(1, n + 1) * len([x] * (n + 1)), 1),
        lambda x, n: proofs.le(n, 3) == proofs.lt(n, 4),
        lambda x, n: max(x, Fraction(1, 7)) >= sympy.Rational(1, 7),
    ],
)
def test_arithmetic_inside_a_claim_is_exact(holds):
    verdict = claim(x=reals(), n=proofs.integers(1, 50))(holds).search(evaluations=100)

    assert verdict.reason.endswith(": 100 held")


@pytest.mark.parametrize(
    "holds",
    [
        lambda n: proofs.eq(math.sqrt(n) ** 2, n),
        lambda n: proofs.gt((math.sqrt(5) * n) ** 2, 5 * n**2),
        lambda n: proofs.gt(math.exp(-20 * n), 0),
        lambda n: proofs.lt(sum(1 / 2**k for k in range(n)), 2),
        lambda n: proofs.lt(sum(1 / 2**k for k in range(min(n, 52))) * n, 2 * n),
        lambda n: (1 + sympy.sqrt(n)) ** 2 == 1 + 2 * sympy.sqrt(n) + n,
    ],
)
def test_inexact_arithmetic_is_reported_and_decides_nothing(holds):
    verdict = claim(n=proofs.integers(1, 100))(holds).check()

    assert (verdict.status, verdict.faulty) == ("unknown", True)
    assert "not exact" in verdict.reason


def test_listed_values_are_exact_however_they_are_written():
    def status(values, holds):
        return claim(x=proofs.one_of(values))(holds).check().status

    assert status(np.arange(1, 70), lambda x: proofs.le(2**x, 2**62)) == "refuted"
    assert status(["1/2", 0.5], lambda x: proofs.eq(2 * x, 1)) == "proved"
    assert status(["left", "right"], lambda x: x.isalpha()) == "proved"


def test_an_error_is_reported_with_its_input_and_the_search_goes_on():
    true = claim(x=reals())(lambda x: proofs.eq(x / x, 1)).search(evaluations=50)
    false = claim(x=reals())(lambda x: proofs.le(1 / x, 5)).search(evaluations=500)

    assert "division by zero\nx = 0" in true.reason
    assert (true.status, false.status) == ("unknown", "refuted")


def test_a_claim_that_returns_nothing_is_told_so():
    verdict = claim(x=reals())(lambda x: None).check()

    assert (verdict.status, verdict.faulty) == ("unknown", True)
    assert "expected a relation" in verdict.reason


def test_a_finite_domain_is_proved_by_trying_every_case():
    def below(limit):
        return claim(n=proofs.integers(1, 400))(lambda n: proofs.lt(n, limit)).check()

    assert (below(401).status, below(401).general) == ("proved", False)
    assert below(400).witness == {"n": 400}


def test_a_hypothesis_narrows_a_claim_but_a_contradiction_proves_nothing():
    def given(least):
        @claim(n=proofs.integers(1, 9))
        def large_squares(n):
            proofs.assume(n >= least)
            return proofs.gt(n**2, 20)

        return large_squares.check().status

    assert [given(least) for least in (4, 5, 10)] == ["refuted", "proved", "unknown"]


def test_relations_combine_and_compare_entry_by_entry():
    true, false = proofs.le({"x": 1, "y": 2}, 2), proofs.lt([1, 2], [2, 2])

    assert proofs.any_of(false, true)
    assert not proofs.all_of(relation for relation in (true, false))
    assert not proofs.any_of()
    assert not proofs.eq({"x": {"a": 1}}, {"x": {"a": 2}})
    with pytest.raises(rl.ModelError, match="only one of them"):
        bool(proofs.eq(np.arange(6).reshape(2, 3), np.arange(6).reshape(3, 2)))
    assert proofs.lt(10**400, sympy.oo)
    assert proofs.eq(rl.empirical([1, 1]), rl.dirac(1))


def test_every_sample_lies_in_its_domain():
    seen = []

    @claim(
        pi=proofs.policies("m", deterministic=True),
        m=proofs.mdps(states=3, actions=2, rewards="(1, 2]", gamma="(0, 1/2)", episodic=True),
        eta=proofs.return_functions("m", atoms=3, values="[-1, 0)"),
        w=proofs.vectors(2, "(0, oo)"),
    )
    def inside(m, pi, eta, w):
        outcomes = [o for x, a in m.pairs for o in m.outcomes(x, a)]
        seen.append((len(m.states), any(y is None for _, y, _ in outcomes)))
        return proofs.all_of(
            0 < m.gamma < 0.5,
            all(1 < reward <= 2 for _, _, reward in outcomes),
            all(pi[x] in m.actions(x) and len(eta[x]) <= 3 for x in m.states),
            all(-1 <= z < 0 for law in eta.values() for z, _ in law.items()),
            len(w) == 2 and min(w) > 0,
        )

    assert inside.search(evaluations=300).reason.endswith(": 300 held")
    assert set(seen) == {(size, ends) for size in (1, 2, 3) for ends in (False, True)}


def test_a_verdict_is_not_a_truth_value_and_can_be_required():
    verdict = claim(x=reals())(lambda x: x > 0).check()

    assert pickle.loads(pickle.dumps(verdict)) == verdict.require("refuted")
    with pytest.raises(proofs.ClaimError, match="neither true nor false"):
        bool(verdict)
    with pytest.raises(proofs.UnexpectedVerdict, match="expected proved"):
        verdict.require("proved")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: reals("[1, 0]"), "is empty"),
        (lambda: reals("0 to 1"), "must be an interval"),
        (lambda: proofs.integers(5, 1), "in order"),
        (lambda: proofs.mdps(states=0), "states must be"),
        (lambda: proofs.mdps(gamma="[0, 2]"), "within"),
        (lambda: claim(x=reals)(abs), "needs a domain"),
        (lambda: claim(y=reals())(lambda x: True), "do not match"),
        (lambda: claim(pi=proofs.policies("mdp"))(lambda pi: True), "depends on 'mdp'"),
        (lambda: claim()(lambda: True).check(seconds=-1), "seconds"),
    ],
)
def test_a_malformed_claim_is_refused_with_its_cause(make, message):
    with pytest.raises(rl.ExactRLError, match=message):
        make()
