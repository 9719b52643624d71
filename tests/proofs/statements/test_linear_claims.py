"""Claims that are linear in rewards, values and atoms, each beside a false twin."""

from functools import partial

import pytest
from flint import fmpq

import exactrl as rl
import proofs
from exactrl.numbers import NONNEGATIVE, POSITIVE
from proofs import assume, claim, distributions, ge, le, mdps, policies, reals, value_functions
from proofs.kernel.algebra.inferences import Sum
from proofs.kernel.algebra.polynomials import constant, variable
from proofs.provers.runs.elimination import Fact
from proofs.provers.runs.multipliers import LinearForms
from proofs.provers.runs.orders import without_shortcuts
from tests.support.claims import is_accepted

ALMOST = rl.number(1) - rl.number(10) ** -30
MODEL = {"mdp": mdps(2, 1), "pi": policies()}
ESTIMATE = {**MODEL, "u": value_functions()}
backed_up, distance = rl.bellman.apply, rl.sup_norm


def residual_bounds_the_error(c, mdp, pi, u):
    residual = distance(u, backed_up(mdp, u, pi))
    return le(distance(u, rl.value(mdp, pi)), c * residual / (1 - mdp.gamma))


def subsolutions_lie_below(c, mdp, pi, u):
    assume(le(u, backed_up(mdp, u, pi)))
    return le(u, {x: c * v for x, v in rl.value(mdp, pi).items()})


def truncation_loses_the_tail(c, mdp, pi):
    lost = distance(rl.value(mdp, pi), rl.value(mdp, pi, horizon=2))
    return le(lost, c * mdp.gamma**2 / (1 - mdp.gamma))


def values_follow_the_discount(c, mdp, pi, g):
    gap = distance(rl.value(mdp, pi), rl.value(mdp.with_gamma(g), pi))
    return le(gap, c * abs(g - mdp.gamma) / ((1 - g) * (1 - mdp.gamma)))


def lambda_return_contracts(c, mdp, pi, u, lam):
    Tu, T0 = (rl.lambda_return(lam).apply(mdp, w, pi) for w in (u, 0))
    return le(distance(Tu, T0), c * mdp.gamma * (1 - lam) / (1 - mdp.gamma * lam) * distance(u, 0))


def optimal_values_dominate(c, mdp, pi):
    return ge({x: c * v for x, v in rl.optimal(mdp).value.items()}, rl.value(mdp, pi))


def masses_bound_the_cdf(c, a, b):
    return le(rl.kolmogorov(a, b), c * rl.total_variation(a, b))


CLAIMS = [
    (residual_bounds_the_error, {**ESTIMATE, "mdp": mdps(2, 2)}),
    (subsolutions_lie_below, ESTIMATE),
    (truncation_loses_the_tail, MODEL),
    (values_follow_the_discount, {**MODEL, "g": reals("[0, 1)")}),
    (lambda_return_contracts, {**ESTIMATE, "lam": reals("[0, 1)")}),
    (optimal_values_dominate, {**MODEL, "mdp": mdps(1, 3)}),
    (masses_bound_the_cdf, {"a": distributions(2), "b": distributions(2)}),
]


@pytest.mark.parametrize(("function", "domains"), CLAIMS)
def test_a_tight_bound_is_proved_with_no_solver_and_replays(function, domains):
    stated = claim(**domains)(partial(function, 1))
    verdict = stated.prove(60).require("proved")

    assert "solver" not in verdict.axioms
    assert proofs.replay(stated, verdict.certificate) == verdict


@pytest.mark.parametrize(("function", "domains"), CLAIMS)
def test_a_bound_that_is_too_tight_for_floats_to_tell_has_no_proof(function, domains):
    stated = claim(**domains)(partial(function, ALMOST))

    assert not is_accepted(stated)
    assert stated.check(60).status == "refuted"


def test_multipliers_hold_for_every_value_of_the_parameters():
    g, x, y = map(variable, "gxy")
    facts = [Fact(x, POSITIVE), Fact(g * y - x, NONNEGATIVE), Fact(g * x - y, NONNEGATIVE)]

    multiples = LinearForms({"x", "y"}, "g").clash(facts, [(fmpq(1, 2),), (fmpq(2),)])

    terms = tuple((int(m.weight), (m.fact.polynomial, *m.factors)) for m in multiples)
    assert len(terms) == 3
    assert not Sum(terms).total.terms
    assert [p for m in multiples for p in m.varying] == [constant(1) - g]


def test_a_fact_is_dropped_only_if_the_order_of_the_variables_implies_it():
    m, x, y, z = map(variable, "mxyz")
    chain = [Fact(y - x, NONNEGATIVE), Fact(z - y, NONNEGATIVE)]
    weak, strict = Fact(z - x, NONNEGATIVE), Fact(z - x, POSITIVE)
    wide, narrow = Fact(m - x + z, NONNEGATIVE), Fact(m + x - z, NONNEGATIVE)

    assert without_shortcuts([*chain, weak, wide, narrow], [[wide, narrow]]) == [*chain, narrow]
    assert without_shortcuts([*chain, strict], []) == [*chain, strict]
    assert without_shortcuts([wide, narrow], [[wide, narrow]]) == [wide, narrow]
