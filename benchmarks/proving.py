"""The time to a proof. No peer derives these from code."""

import subprocess
import sys
from functools import partial

import exactrl as rl
import proofs
from proofs import assume, distributions, le, mdps, policies, reals, value_functions

w1 = rl.wasserstein(1)


def contraction(operator, steps, mdp, u, v, pi=None):
    Tu, Tv = (operator.apply(mdp, w, pi) for w in (u, v))
    return le(rl.sup_norm(Tu, Tv), mdp.gamma**steps * rl.sup_norm(u, v))


def bellman(mdp, pi, u, v):
    return contraction(rl.bellman, 1, mdp, u, v, pi)


def two_steps(mdp, pi, u, v):
    return contraction(rl.n_step(2), 2, mdp, u, v, pi)


def optimality(mdp, u, v):
    return contraction(rl.optimality, 1, mdp, u, v)


def lambda_return(lam, mdp, pi, u, v):
    return contraction(rl.lambda_return(lam), 1, mdp, u, v, pi)


def residual(mdp, pi, u):
    bound = rl.sup_norm(u, rl.bellman.apply(mdp, u, pi)) / (1 - mdp.gamma)
    return le(rl.sup_norm(u, rl.value(mdp, pi)), bound)


def improvement(mdp, pi, mu):
    V = rl.value(mdp, pi)
    assume(le(V, rl.bellman.apply(mdp, V, mu)))
    return le(V, rl.value(mdp, mu))


def dominance(mdp, pi):
    return le(rl.value(mdp, pi), rl.optimal(mdp).value)


def triangle(a, b, c):
    return le(w1(a, c), w1(a, b) + w1(b, c))


def largest_gap(a, b):
    return le(rl.kolmogorov(a, b), rl.total_variation(a, b))


def proving(function, **domains):
    """Return a row, whose target is the default budget of a check."""
    return lambda: proofs.claim(**domains)(function).check(60).require("proved"), 10


def on_mdps(function, states, actions=2, **domains):
    return proving(function, mdp=mdps(states, actions), **domains)


_PAIR = {"u": value_functions(), "v": value_functions()}
_CHECK = [sys.executable, "-m", "proofs", "check"]

TIMED = {
    "Proof: `proofs check`": (partial(subprocess.run, _CHECK, capture_output=True, check=True), 60),
    "Proof: the slowest built-in modulus, T² in the energy MMD": (
        partial(proofs.modulus, rl.n_step(2), rl.energy(rl.parameter("a", "(0, 2)"))),
        1,
    ),
    "Proof: T contracts, 5 states": on_mdps(bellman, 5, pi=policies(), **_PAIR),
    "Proof: T contracts, 5 states, 3 actions": on_mdps(bellman, 5, 3, pi=policies(), **_PAIR),
    "Proof: T² contracts, 5 states": on_mdps(two_steps, 5, pi=policies(), **_PAIR),
    "Proof: T* contracts, 4 states": on_mdps(optimality, 4, **_PAIR),
    "Proof: every λ-return contracts, 2 states": on_mdps(
        lambda_return, 2, lam=reals("[0, 1)"), pi=policies(), **_PAIR
    ),
    "Proof: the residual bound, 2 states": on_mdps(residual, 2, pi=policies(), u=_PAIR["u"]),
    "Proof: the residual bound, 3 states": on_mdps(residual, 3, pi=policies(), u=_PAIR["u"]),
    "Proof: policy improvement, 2 states": on_mdps(improvement, 2, pi=policies(), mu=policies()),
    "Proof: V* dominates, 2 states": on_mdps(dominance, 2, pi=policies()),
    "Proof: the triangle inequality of w₁, 2 atoms": proving(
        triangle, **dict.fromkeys("abc", distributions(2))
    ),
    "Proof: Kolmogorov is at most total variation, 3 atoms": proving(
        largest_gap, **dict.fromkeys("ab", distributions(3))
    ),
}
