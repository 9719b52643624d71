"""The book's definitions, written out naively, to compare the library with.

A derivation reads an operator's term and a metric's cost. That the library evaluates those as
the book defines them is an axiom, and every run of the catalogue tests it here on numbers.
The tests prove nothing, but one failure withdraws the theorems that rest on it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import exactrl as rl
from proofs.claims.domains import integers, mdps, policies, return_functions, value_functions
from proofs.claims.relations import Relation, all_of, eq
from proofs.statements.claims import Claim, claim

Atoms = list[tuple[Any, Any]]

_MDPS = mdps(rewards="(-oo, oo)", episodic=True)
_PAIRS_OF_LAWS = {"mdp": mdps(actions=1), "u": return_functions(atoms=4), "v": return_functions()}


def _steps(mdp: rl.MDP, pi: Any, x: Any) -> Iterator[tuple[Any, Any, Any]]:
    for action, weight in pi[x].items():
        for p, y, reward in mdp.outcomes(x, action):
            yield weight * p, y, reward


def _operator(text: str, name: str, target: Callable[[Any, Any, Any, bool], Atoms]) -> Claim:
    """`target` takes the reward, gamma, a draw from the next estimate, and whether it loops."""

    def follows(mdp: rl.MDP, pi: Any, eta: Any) -> Relation:
        laws = {
            x: rl.Distribution(
                (atom, p * q * w)
                for p, y, reward in _steps(mdp, pi, x)
                for z, q in ([(0, 1)] if y is None else eta[y].items())
                for atom, w in target(reward, mdp.gamma, z, y == x)
            )
            for x in mdp.states
        }
        apply = getattr(rl, name).apply
        on_means = apply(mdp, {x: law.mean() for x, law in eta.items()}, pi)
        means = {x: law.mean() for x, law in laws.items()}
        return all_of(eq(apply(mdp, eta, pi), laws), eq(on_means, means))

    follows.__doc__ = text
    return Claim(follows, {"mdp": _MDPS, "pi": policies(), "eta": return_functions()})


BELLMAN = _operator("T gives R + gamma G.", "bellman", lambda r, g, z, _: [(r + g * z, 1)])
NO_LOOP = _operator(
    "The no-loop operator gives R after a loop, and R + gamma G otherwise.",
    "no_loop",
    lambda r, g, z, loops: [(r if loops else r + g * z, 1)],
)
CONTINUING = _operator(
    "With probability gamma the result is R + G, and otherwise R.",
    "continuing",
    lambda r, g, z, _: [(r, 1 - g), (r + z, g)],
)


@claim(mdp=_MDPS, pi=policies())
def CHAIN(mdp: rl.MDP, pi: Any) -> Relation:
    """Values and visitations solve their equations, written from the MDP's own outcomes."""
    V, n = rl.value(mdp, pi), rl.visitations(mdp, pi)
    values, visits = dict.fromkeys(mdp.states, 0), dict(mdp.start)
    for x in mdp.states:
        for p, y, reward in _steps(mdp, pi, x):
            values[x] += p * (reward + (0 if y is None else mdp.gamma * V[y]))
            if y is not None:
                visits[y] += mdp.gamma * n[x] * p
    return all_of(eq(V, values), eq(n, visits))


@claim(mdp=mdps(actions=1), u=value_functions(), v=value_functions())
def SUP_NORM(mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """The maximum norm is the largest |u(x) - v(x)|."""
    return eq(rl.sup_norm(u, v), max(abs(u[x] - v[x]) for x in mdp.states))


def _cdf(law: Atoms, z: Any) -> Any:
    return sum(p for atom, p in law if atom <= z)


def _quantile_gaps(a: Atoms, b: Atoms) -> Atoms:
    levels = sorted({0} | {_cdf(law, z) for law in (a, b) for z, _ in law})
    quantiles = [[min(z for z, _ in law if _cdf(law, z) >= u) for law in (a, b)] for u in levels]
    masses = [high - low for low, high in pairwise(levels)]
    return [(abs(x - y), mass) for (x, y), mass in zip(quantiles[1:], masses, strict=True)]


def _cdf_gaps(a: Atoms, b: Atoms) -> Atoms:
    points = sorted({z for z, _ in a + b})
    return [(abs(_cdf(a, z) - _cdf(b, z)), after - z) for z, after in pairwise(points)]


def _family(text: str, name: str, gaps_of: Callable[[Atoms, Atoms], Atoms]) -> Claim:
    def follows(p: int, mdp: rl.MDP, u: Any, v: Any) -> Relation:
        metric = getattr(rl, name)
        by_state = [gaps_of(u[x].items(), v[x].items()) for x in mdp.states]
        integral = max(sum(gap**p * length for gap, length in gaps) for gaps in by_state)
        supremum = max((gap for gaps in by_state for gap, _ in gaps), default=0)
        return all_of(eq(metric(p)(u, v) ** p, integral), eq(metric("oo")(u, v), supremum))

    follows.__doc__ = text
    return Claim(follows, {"p": integers(1, 3), **_PAIRS_OF_LAWS})


WASSERSTEIN = _family("w_p is the L_p distance between quantiles.", "wasserstein", _quantile_gaps)
LP = _family("l_p is the L_p distance between CDFs.", "lp", _cdf_gaps)


@claim(**_PAIRS_OF_LAWS)
def TOTAL_VARIATION(mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """Total variation is the most by which one law outweighs the other on any set."""
    excesses = []
    for x in mdp.states:
        other = dict(v[x].items())
        excesses.append(sum(max(p - other.get(z, 0), 0) for z, p in u[x].items()))
    return eq(rl.total_variation(u, v), max(excesses))
