"""True claims about operators on values, each with a false twin of ours.

A row that is proved for small MDPs is also searched on larger ones, as its guard.
"""

from typing import Any

import sympy

import exactrl as rl
from proofs.catalog.derivations import Parts, by, hence
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import LINE, POSITIVE
from proofs.catalog.literature.settings import (
    EPISODIC_MDPS,
    MDPS,
    TWO_VECTORS,
    add_unproved,
    expands_by_at_most,
    on,
)
from proofs.claims.domains import (
    action_value_functions,
    mdps,
    one_of,
    policies,
    reals,
    value_functions,
    vectors,
)
from proofs.claims.relations import Relation, all_of, assume, eq, gt, le, lt
from proofs.claims.verdicts import Verdict
from proofs.kernel.axioms import Axiom, NoRule
from proofs.statements.claims import claim
from proofs.statements.contractions import contraction

ENTRIES = Entries()

_MOST_ARGUMENTS = 4
_ONE_STATE = mdps(states=1, actions=3, rewards=LINE)
_TWO_STATES = mdps(states=2, actions=2, rewards=LINE)


@claim(omega=reals(POSITIVE), **TWO_VECTORS)
def mellowmax_never_expands(omega: Any, n: int, x: Any, y: Any) -> Relation:
    """Mellowmax is a non-expansion."""
    soft = rl.mellowmax(omega)
    return le(abs(soft(x[:n]) - soft(y[:n])), rl.sup_norm(x[:n], y[:n]))


def _gradient_is_a_probability_vector(n: int) -> Verdict:
    x = [rl.parameter(f"x{i}") for i in range(n)]
    formula = rl.mellowmax(rl.parameter("omega", POSITIVE))(x)
    slopes = [sympy.diff(formula, entry) for entry in x]
    try:
        if rl.sign(sum(slopes) - 1) or any(rl.sign(slope) < 0 for slope in slopes):
            raise NoRule("the gradient is not a probability vector")
    except rl.Undecided as error:
        raise NoRule(str(error)) from None
    text = f"For n = {n}, the library's formula has slopes of at least 0 that sum to 1."
    return by("derivatives", text, [Axiom.MEAN_VALUE, Axiom.SYMBOLIC_RUNS])


@ENTRIES.theorem(
    "T08", f"up to {_MOST_ARGUMENTS} numbers, omega > 0", mellowmax_never_expands, family=True
)
def _mellowmax() -> Parts:
    """Mellowmax is a non-expansion in the maximum norm (Asadi and Littman 2017)."""
    yield from map(_gradient_is_a_probability_vector, range(1, _MOST_ARGUMENTS + 1))
    yield hence("So a change in it is an average of those in its arguments.", Axiom.MEAN_VALUE)


@ENTRIES.statement("T08/twin")
@claim(omega=reals(POSITIVE), **TWO_VECTORS)
def _mellowmax_contracts(omega: Any, n: int, x: Any, y: Any) -> Relation:
    """It brings different vectors strictly closer."""
    soft, distance = rl.mellowmax(omega), rl.sup_norm(x[:n], y[:n])
    assume(gt(distance, 0))
    return lt(abs(soft(x[:n]) - soft(y[:n])), distance)


_OFF_POLICY = {
    "lam": reals("[0, 1]"),
    "mdp": EPISODIC_MDPS,
    "pi": policies(),
    "mu": policies(),
    "error": action_value_functions(),
}


def _error_shrinks(
    factor: Any, operator: rl.Operator, mdp: rl.MDP, pi: Any, error: Any
) -> Relation:
    """The estimate is written as the true action values plus an error."""
    truth = rl.action_value(mdp, pi)
    image = operator.apply(mdp, {pair: truth[pair] + error[pair] for pair in truth}, pi)
    return le(rl.sup_norm(image, truth), factor * rl.sup_norm(error, 0))


@claim(method=one_of(["retrace", "tree_backup"]), **_OFF_POLICY)
def safe_traces_contract(method: str, lam: Any, mdp: rl.MDP, mu: Any, **setting: Any) -> Relation:
    """Retrace and tree backup shrink the error by gamma (Munos et al. 2016)."""
    return _error_shrinks(mdp.gamma, getattr(rl, method)(mu, lam), mdp, **setting)


ENTRIES.statement("T09", safe_traces_contract)(on(safe_traces_contract, mdp=_ONE_STATE))


@ENTRIES.statement("T09/twin")
@claim(c=reals("[0, 1]"), **_OFF_POLICY)
def _any_trace(c: Any, lam: Any, mdp: rl.MDP, mu: Any, **setting: Any) -> Relation:
    """So does any trace between 0 and 1, even above pi/mu."""
    return _error_shrinks(mdp.gamma, rl.traces(mu, lambda pi, mu: c, lam), mdp, **setting)


@claim(**_OFF_POLICY)
def q_lambda_is_bounded(lam: Any, mdp: rl.MDP, pi: Any, mu: Any, error: Any) -> Relation:
    """Q(lambda) has modulus gamma(1 - lam + lam eps)/(1 - lam gamma) (see Harutyunyan et al. 2016).

    Here eps is the greatest L_1 distance between the two policies.
    """
    eps = max(rl.norm(1)(pi[x], mu[x]) for x in mdp.states)
    factor = mdp.gamma * (1 - lam + lam * eps) / (1 - lam * mdp.gamma)
    return _error_shrinks(factor, rl.q_lambda(mu, lam), mdp, pi, error)


ENTRIES.statement("T10", q_lambda_is_bounded)(on(q_lambda_is_bounded, mdp=_ONE_STATE))


@ENTRIES.statement("T10/twin")
@claim(**_OFF_POLICY)
def _q_lambda_as_on_policy(lam: Any, mdp: rl.MDP, mu: Any, **setting: Any) -> Relation:
    """That holds with 0 in place of eps."""
    factor = mdp.gamma * (1 - lam) / (1 - lam * mdp.gamma)
    return _error_shrinks(factor, rl.q_lambda(mu, lam), mdp, **setting)


def _has_the_residual_of_narrower_gaps(
    operator: rl.Operator, k: Any, mdp: rl.MDP, Q: Any
) -> Relation:
    V = {x: max(Q[x, a] for a in mdp.actions(x)) for x in mdp.states}
    narrow = {(x, a): V[x] - (1 - k[x, a]) * (V[x] - Q[x, a]) for x, a in mdp.pairs}
    image, optimal = operator.apply(mdp, Q), rl.optimality.apply(mdp, narrow)
    return all_of(eq(image[pair] - Q[pair], optimal[pair] - narrow[pair]) for pair in mdp.pairs)


@claim(alpha=reals("[0, 1)"), mdp=EPISODIC_MDPS, Q=action_value_functions())
def advantage_learning_widens_gaps(alpha: Any, mdp: rl.MDP, Q: Any) -> Relation:
    """Advantage learning moves Q as T* moves the Q whose gaps are 1 - alpha times as wide."""
    k = dict.fromkeys(mdp.pairs, alpha)
    return _has_the_residual_of_narrower_gaps(rl.advantage_learning(alpha), k, mdp, Q)


@claim(mdp=EPISODIC_MDPS, Q=action_value_functions())
def consistent_widens_gaps(mdp: rl.MDP, Q: Any) -> Relation:
    """So does the consistent operator, with gamma P(x | x, a) in place of alpha."""
    k = rl.step(lambda t, G: t.gamma if t.self_loop else 0).apply(mdp, 0, by_action=True)
    return _has_the_residual_of_narrower_gaps(rl.consistent, k, mdp, Q)


_GAP_CLAIMS = (advantage_learning_widens_gaps, consistent_widens_gaps)


@ENTRIES.theorem("T11", f"{_TWO_STATES!r}; 0 <= alpha < 1", *_GAP_CLAIMS)
def _gaps_widen() -> Parts:
    """Gap-increasing operators keep V* and widen the gaps of Q* (Bellemare et al. 2016)."""
    yield from (on(stated, mdp=_TWO_STATES) for stated in _GAP_CLAIMS)
    yield contraction(rl.optimality, rl.sup_norm, rl.gamma)
    yield hence("So Q is fixed just when narrowing its gaps gives Q*.", Axiom.BANACH)


_TWO_ESTIMATES = {
    "mdp": EPISODIC_MDPS,
    "u": action_value_functions(),
    "v": action_value_functions(),
}


@claim(**_TWO_ESTIMATES)
def consistent_contracts(mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """The consistent operator contracts the maximum norm by gamma."""
    return expands_by_at_most(mdp.gamma, rl.consistent, rl.sup_norm, mdp, u, v)


ENTRIES.statement("T11/consistent", consistent_contracts)(on(consistent_contracts, mdp=_TWO_STATES))


@ENTRIES.statement("T11/twin")
@claim(alpha=reals("[0, 1)"), **_TWO_ESTIMATES)
def _advantage_learning_never_expands(alpha: Any, mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """Advantage learning never expands the maximum norm."""
    return expands_by_at_most(1, rl.advantage_learning(alpha), rl.sup_norm, mdp, u, v)


def _td_error_is_within(factor: Any, mdp: rl.MDP, pi: Any, feature: Any) -> Relation:
    """Compare squared errors: those of the projected fixed point, and of the best fit."""
    try:
        d = rl.stationary_distribution(mdp, pi)
    except rl.Undefined:
        assume(False)
    assume(all_of(gt(d, 0), gt(rl.sup_norm(feature, 0), 0)))
    project, V = rl.least_squares(feature, d), rl.value(mdp, pi)
    settled, fitted = rl.fixed_point(project @ rl.bellman, mdp, pi), project(V)
    errors = [sum(d[x] * (v[x] - V[x]) ** 2 for x in mdp.states) for v in (settled, fitted)]
    return le(errors[0], factor * errors[1])


_ONE_FEATURE = {"mdp": MDPS, "pi": policies(), "feature": value_functions()}


@claim(**_ONE_FEATURE)
def linear_td_is_near_the_best_fit(mdp: rl.MDP, pi: Any, feature: Any) -> Relation:
    """Linear TD's error is at most the best over sqrt(1 - gamma^2) (after Tsitsiklis, Van Roy)."""
    return _td_error_is_within(1 / (1 - mdp.gamma**2), mdp, pi, feature)


add_unproved(ENTRIES, "T12", linear_td_is_near_the_best_fit, trials=100)


@ENTRIES.statement("T12/swap")
@claim(gamma=reals("[0, 1)"), rewards=vectors(2), feature=vectors(2))
def _on_two_states_that_swap(gamma: Any, rewards: Any, feature: Any) -> Relation:
    """Linear TD's bound holds on two states that swap, where it is tight."""
    mdp = rl.MDP({x: [(1, 1 - x, rewards[x])] for x in (0, 1)}, gamma)
    return _td_error_is_within(1 / (1 - gamma**2), mdp, None, feature)


@ENTRIES.statement("T12/twin")
@claim(**_ONE_FEATURE)
def _td_is_the_best_fit(**setting: Any) -> Relation:
    """Linear TD finds the best fit."""
    return _td_error_is_within(1, **setting)
