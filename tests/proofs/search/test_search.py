"""The power of the search, and the best constant."""

import time
from fractions import Fraction

import hypothesis
import pytest
import sympy
from flint import fmpq

import exactrl as rl
import proofs
from benchmarks.search_claims import NEEDLES, ON_VALUES, TIGHT, distances
from benchmarks.search_conjectures import CONJECTURES
from proofs import claim, le, reals
from proofs.catalog.literature import FALSE_CLAIMS
from proofs.claims.choices import Choices
from proofs.search.methods.halving import halved
from proofs.search.probes import relative
from proofs.search.refuter import Search
from proofs.search.trials import Trials
from proofs.statements import turns


@pytest.mark.parametrize("name", NEEDLES)
def test_a_needle_is_found_without_a_solver(name):
    stated = NEEDLES[name]

    assert not stated(**stated.search(600, 0, 8000).require("refuted").witness)


@pytest.mark.parametrize(
    "name", ["needs_three_states", "cvar_is_lipschitz", "means_differ", "on_a_sphere", "four_kinks"]
)
def test_a_conjecture_is_refuted_without_a_solver(name):
    CONJECTURES[name].search(600, 0, 4000).require("refuted")


def test_halving_closes_in_on_a_jump_that_no_line_can_follow():
    @claim(x=reals("[0, 1]"), y=reals("[0, 1]"))
    def is_lipschitz(x, y):
        a, b = (z + (rl.exp(z) > 2) for z in (x, y))
        return le(abs(a - b), 2000 * abs(x - y))

    search = Search(Trials(is_lipschitz.function), is_lipschitz.domains, 0)
    start = search._probe(Choices.of({("x",): fmpq(0), ("y",): fmpq(1)}))
    walk, probe = halved(start, {"y": "x"}, relative), None
    while search.found is None:
        probe = search._probe(walk.send(probe))

    assert search.trials.count < 25


def test_a_check_cuts_short_a_step_of_the_prover_that_runs_away(monkeypatch):
    def runs_away(attempts, z3, deadline):
        yield
        time.sleep(max(deadline() - time.monotonic(), 0) + 0.01)
        attempts.obstacles.append("the time ran out")

    monkeypatch.setattr(turns.Attempts, "work", runs_away)
    monkeypatch.setattr(turns, "_STEP_SECONDS", 0.05)
    start = time.monotonic()

    NEEDLES["kink/1e-100"].check(60).require("refuted")
    assert time.monotonic() - start < 30


@pytest.mark.parametrize("name", TIGHT)
def test_a_tight_claim_raises_no_false_alarm(name):
    verdict = TIGHT[name].search(600, 0, 150)

    assert (verdict.status, verdict.faulty) == ("unknown", False)


def test_a_count_with_no_margin_is_refuted_at_an_algebraic_point():
    stated = FALSE_CLAIMS["F09"]
    three = claim(**stated.domains | {"k": proofs.integers(3, 3)})(stated.function)

    assert sympy.expand(2 * three.search(60, 0, 300).witness["gamma"] + 1) == sympy.sqrt(5)


def test_a_tie_that_cannot_be_decided_is_counted_and_refutes_nothing():
    one = sympy.sin(1) ** 2 + sympy.cos(1) ** 2
    verdict = claim(n=proofs.integers(1, 1))(lambda n: proofs.lt(one, n)).search(60, 0, 3)

    assert verdict.status == "unknown"
    assert "3 could not be decided" in verdict.reason


def test_the_solver_refutes_what_has_neither_margin_nor_line():
    @claim(x=reals(), y=reals())
    def misses(x, y):
        return (7 * x + 3 * y - 100) ** 2 + (x - 11 * y - 50) ** 2 != 0

    assert misses.search(60, 0, 300).status == "unknown"
    assert misses.search(60).witness == {"x": Fraction(125, 8), "y": Fraction(-25, 8)}


def test_a_far_cluster_is_shrunk_towards_zero():
    @claim(x=reals(), y=reals())
    def apart(x, y):
        return not (2 < x - y < 3)

    for seed in range(5):
        assert all(abs(x) < 20 for x in apart.search(60, seed, 5000).witness.values())


def test_ctrl_c_returns_the_nearest_miss():
    calls = []

    @claim(x=reals("[0, 1]"))
    def below(x):
        calls.append(x)
        if len(calls) == 200:
            raise KeyboardInterrupt
        return le(x, 2)

    verdict = below.search(60)

    assert verdict.status == "unknown"
    assert verdict.reason.startswith(
        "it was interrupted\nthe nearest miss was 1 against 2, at\nx = 1"
    )


@pytest.mark.parametrize(
    ("domains", "sides", "constant"),
    [
        ({"x": reals("[0, 1]")}, lambda x: (x - x**3, 1), 2 * sympy.sqrt(3) / 9),
        ({"x": reals("(0, oo)")}, lambda x: (rl.log(x), x), 1 / sympy.E),
        ({"x": reals("(0, 1)")}, lambda x: (x, x * x), sympy.oo),
        ({"x": reals("[0, 1)")}, lambda x: (3 * x, 1 + x), sympy.Rational(3, 2)),
        (
            {"x": reals(), "y": reals()},
            lambda x, y: ((x + y) * x, x * x + y * y),
            (1 + sympy.sqrt(2)) / 2,
        ),
        ({"a": proofs.distributions(3, "[0, 1]")}, lambda a: (a.variance(), 1), Fraction(1, 4)),
        (ON_VALUES, lambda **given: distances(rl.sup_norm, **given), 1),
    ],
)
def test_the_best_constant_is_attained_at_its_witness_and_guessed(domains, sides, constant):
    stated = claim(**domains)(lambda **given: le(*sides(**given)))
    best = stated.best_constant(600, 0, 500)
    at_witness = stated(**best.witness)

    assert proofs.eq(at_witness.lhs, at_witness.rhs * best.lower)
    assert le(best.lower, constant)
    assert proofs.eq(best.conjecture, constant)
    assert "conjecture, not proved" in repr(best)


def test_a_constant_with_no_short_form_gets_no_conjecture():
    stated = claim(x=reals("[0, 2]"))(lambda x: le(x * (2 - x) * rl.exp(x / 7), 1))

    assert stated.best_constant(600, 0, 200).conjecture is None


def test_a_claim_with_no_sides_has_no_best_constant():
    with pytest.raises(proofs.ClaimError, match="gave a ratio"):
        claim(x=reals())(lambda x: x > 0).best_constant(evaluations=30)


@hypothesis.settings(max_examples=25)
@hypothesis.given(
    proofs.strategy(m=proofs.mdps(gamma="(0, 1/2)"), eta=proofs.return_functions("m", 3, "[1, 2)")),
    proofs.strategy(proofs.integers(-3, 3)),
)
def test_a_strategy_stays_in_its_domain(arguments, n):
    m, eta = arguments.values()

    assert n in range(-3, 4)
    assert 0 < m.gamma < Fraction(1, 2)
    assert all(1 <= z < 2 for x in m.states for z, _ in eta[x].items())


def test_a_strategy_needs_the_mdp_that_it_depends_on():
    with pytest.raises(proofs.ClaimError, match="depends on 'mdp'"):
        proofs.strategy(proofs.policies())
