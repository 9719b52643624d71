"""What one backup of a return function is, and what several are."""

from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.chapter.contractions import value_is_the_fixed_point
from proofs.catalog.definitions import BELLMAN, CDF, ONE_STEP
from proofs.catalog.derivations import Parts, at, by, hence, lemma
from proofs.catalog.entries import Entries
from proofs.catalog.fixtures import (
    COIN,
    DISCOUNTS,
    HALF,
    LINE,
    UNIT_INTERVAL,
    ZERO,
    backed_up,
    transitions,
)
from proofs.claims.domains import (
    distributions,
    integers,
    mdps,
    one_of,
    policies,
    reals,
    return_functions,
)
from proofs.claims.relations import Relation, eq, ge
from proofs.claims.verdicts import Verdict
from proofs.kernel.axioms import Axiom
from proofs.kernel.operators.draws import moves_draws
from proofs.kernel.operators.unrolling import unrolls
from proofs.provers.bounds import ALL_MDPS
from proofs.statements.claims import claim

ENTRIES = Entries()


def backup_of_a_draw() -> Verdict:
    axioms = moves_draws(rl.bellman, lambda t, G, V: t.reward + t.gamma * G)
    return by("draws", "Given any transition, T eta is the law of R + gamma G.", axioms)


@lemma(r=LINE, gamma="(0, 1)", w=LINE, z=LINE)
def _threshold_moves(r: Any, gamma: Any, w: Any, z: Any) -> Relation:
    """The backup of a mass at w has, at z, the CDF that the mass has at (z - r)/gamma."""
    point = rl.dirac(w)
    return eq(backed_up(loop(r, gamma), point).cdf(z), point.cdf((z - r) / gamma))


@ENTRIES.theorem("eq-cdf", ALL_MDPS.replace("0 <= gamma", "0 < gamma"), BELLMAN, CDF)
def _cdf_of_a_backup() -> Parts:
    """For gamma > 0, (T eta)(x) has the CDF z -> E F_X'((z - R)/gamma)."""
    yield backup_of_a_draw()
    yield _threshold_moves
    yield hence("Average over the draw w, and then over the transition.", Axiom.INTEGRALS)


@ENTRIES.statement("eq-cdf/twin")
@claim(gamma=reals("(0, 1)"), r=reals(), law=distributions(atoms=2), z=reals())
def _cdf_without_dividing(gamma: Any, r: Any, law: Any, z: Any) -> Relation:
    """The CDF is E F_X'(z - R)."""
    return eq(backed_up(loop(r, gamma), law).cdf(z), law.cdf(z - r))


def _convolution(gamma: Any, z: Any, low: Any, high: Any) -> Any:
    """Integrate p_R(r) p((z - r)/gamma), for R uniform on [0, 1] and p on [low, high]."""
    return max(min(1, z - gamma * low) - max(0, z - gamma * high), 0) / (high - low)


@claim(gamma=one_of(["1/2", "9/10"]), z=reals())
def _density_on_a_fork(gamma: Any, z: Any) -> Relation:
    """It holds where x pays Uniform[0, 1] and moves to estimates uniform on [0, 1] or [1, 3]."""
    noise = rl.Uniform(0, 1)
    mdp = rl.MDP({"x": [("1/3", "x", noise), ("2/3", "y", noise)], "y": [(1, "y", 0)]}, gamma)
    law = rl.bellman.apply(mdp, {"x": noise, "y": rl.Uniform(1, 3)})["x"]
    integral = _convolution(gamma, z, 0, 1) / 3 + 2 * _convolution(gamma, z, 1, 3) / 3
    return eq(law.density(z), integral / gamma)


@ENTRIES.theorem(
    "eq-4.9", "one MDP of 2 states with uniform rewards and estimates, gamma 1/2 or 9/10, every z"
)
def _density_of_a_backup() -> Parts:
    """For gamma > 0, (T eta)(x) has the density z -> E p_X'((z - R)/gamma)/gamma."""
    yield _density_on_a_fork


@ENTRIES.statement("eq-4.9/twin")
@at(gamma=HALF, z=HALF)
def _density_without_dividing(gamma: Any, z: Any) -> Relation:
    """The density is E p_X'((z - R)/gamma), here with R and eta uniform on [0, 1]."""
    noise = rl.Uniform(0, 1)
    return eq(backed_up(loop(noise, gamma), noise).density(z), _convolution(gamma, z, 0, 1))


@claim(mdp=mdps(states=2, actions=2), pi=policies(), eta=return_functions(atoms=2))
def _mixes_actions(mdp: rl.MDP, pi: Any, eta: Any) -> Relation:
    """The backup by state is the policy's mixture of the backups by action."""
    by_action = rl.bellman.apply(mdp, eta, by_action=True)
    mixed = {x: rl.mixture([(w, by_action[x, a]) for a, w in pi[x].items()]) for x in mdp.states}
    return eq(rl.bellman.apply(mdp, eta, pi), mixed)


@ENTRIES.theorem("eq-action-mix", _mixes_actions.scope)
def _actions_mix() -> Parts:
    """(T eta)(x) is the mixture of the (T eta)(x, a), with weights pi(a | x)."""
    yield _mixes_actions


@ENTRIES.statement("eq-action-mix/twin")
@at(
    mdp=rl.MDP({"x": {"a": [(1, "x", 0)], "b": [(1, "y", 1)]}, "y": [(1, "y", 0)]}, HALF),
    pi={"x": {"a": HALF, "b": HALF}, "y": {None: 1}},
    eta={"x": rl.dirac(2), "y": ZERO},
)
def _independent_without_the_action(mdp: rl.MDP, pi: Any, eta: Any) -> Relation:
    """R and X' may be drawn independently, as they are given the action."""
    steps = list(transitions(mdp, pi, "x"))
    reward = rl.Distribution([(r, p) for p, _, r in steps])
    later = rl.mixture([(p, eta[y]) for p, y, _ in steps])
    return eq(rl.bellman.apply(mdp, eta, pi)["x"], reward + mdp.gamma * later)


@ENTRIES.theorem("prop-4.11", ALL_MDPS, BELLMAN)
def instantiations() -> Parts:
    """If G has the laws eta and is independent of the transition, R + gamma G(X') has law T eta."""
    yield backup_of_a_draw()
    yield hence("Given the transition, G(X') still has the law eta(X').", Axiom.INDEPENDENCE)


@ENTRIES.statement("prop-4.11/twin")
@claim(reward=distributions(atoms=2), gamma=reals(DISCOUNTS))
def _dependent_instantiation(reward: Any, gamma: Any) -> Relation:
    """G need not be independent of the transition: here it is R itself, on a loop."""
    return eq(reward.pushforward(lambda r: r + gamma * r), backed_up(loop(reward, gamma), reward))


@lemma(total=LINE, weight=UNIT_INTERVAL, r=LINE, gamma=DISCOUNTS, z=LINE)
def _one_more_reward(total: Any, weight: Any, r: Any, gamma: Any, z: Any) -> Relation:
    """A backup under the weight gamma^k adds a term to the sum, and leaves gamma^(k+1) G."""
    backed = total + weight * backed_up(loop(r, gamma), rl.dirac(z))
    return eq(backed, rl.dirac(total + weight * r + weight * gamma * z))


@ENTRIES.theorem("lemma-4.33", f"{ALL_MDPS}, every k", BELLMAN)
def iterates_along_paths() -> Parts:
    """(T^k eta)(x) is the law of the first k rewards, discounted, plus gamma^k G(X_k)."""
    yield instantiations
    yield _one_more_reward
    yield hence(
        "Apply the case k to T eta, with X_k as the start of one more transition.",
        Axiom.INDUCTION,
        Axiom.MARKOV,
    )


@ENTRIES.statement("lemma-4.33/twin")
@claim(r=reals(), gamma=reals("(0, 1)"), k=integers(1, 3))
def _one_reward_too_many(r: Any, gamma: Any, k: Any) -> Relation:
    """The rewards run up to t = k, here on a loop and from G = 0."""
    total = sum(gamma**t * r for t in range(k + 1))
    return eq(backed_up(loop(r, gamma), ZERO, k), rl.dirac(total))


@claim(mdp=mdps(states=2, actions=1), eta=return_functions(atoms=1), k=integers(1, 2))
def _fresh_marginals(mdp: rl.MDP, eta: Any, k: Any) -> Relation:
    """The marginals of the fresh-noise iterates are the iterates of T."""
    joint = rl.fresh_noise.apply(mdp, eta, times=k)
    return eq(joint.marginals, rl.bellman.apply(mdp, eta, times=k))


@ENTRIES.theorem("rv-consistent", _fresh_marginals.scope)
def _fresh_noise_has_the_right_law() -> Parts:
    """The fresh-noise iterate G_k has the law T^k eta_0."""
    yield _fresh_marginals


def squared_change(mdp: rl.MDP, estimate: Any) -> Any:
    """Return E (G_1 - G_0)^2 at the state x, under fresh noise."""
    both = rl.fresh_noise.iterates(mdp, estimate, times=1)
    return both.expectation(lambda G: (G[1, "x"] - G[0, "x"]) ** 2)


@lemma(z=LINE)
def _keeps_moving(z: Any) -> Relation:
    """Whatever the value z of G_k, the next iterate is 1/4 or more from it in mean square."""
    return ge(squared_change(loop(COIN), z), HALF**2)


@ENTRIES.refutation("rv-consistent/twin", {"mdp": loop(COIN), "G_0": 0})
def _converges_in_mean_square() -> Parts:
    """G_k converges in mean square."""
    yield _keeps_moving
    yield hence("E (G_(k+1) - G_k)^2 >= 1/4 for every k", Axiom.INDEPENDENCE)


@ENTRIES.theorem("remark-4.2", f"{ALL_MDPS}, estimates with means", BELLMAN, ONE_STEP)
def _one_step_laws() -> Parts:
    """The laws of R + gamma V(X') have mean V, and are the one-step operator's fixed point."""
    axioms = moves_draws(rl.one_step, lambda t, G, V: t.reward + t.gamma * V)
    yield by("draws", "O eta is the law of R + gamma m(X'), where m is the mean of eta.", axioms)
    axioms = unrolls(rl.one_step, lambda t: t.gamma)
    yield by("unrolling", "So the mean of O eta is T m.", axioms)
    yield value_is_the_fixed_point
    yield hence("So eta = O eta exactly if m = V and eta is the law of R + gamma V(X').")


@ENTRIES.statement("remark-4.2/twin")
@at(mdp=loop(COIN))
def _one_step_laws_are_returns(mdp: rl.MDP) -> Relation:
    """They are the laws of the return, and so have its variance."""
    return eq(rl.fixed_point(rl.one_step, mdp)["x"].variance(), rl.returns(mdp)["x"].variance())
