"""Plausible claims that the literature shows to be false. None is told its counterexample.

Each is a plain `Claim`, and its docstring credits the paper that refutes or discusses it.
"""

from collections.abc import Callable
from fractions import Fraction
from math import comb
from typing import Any

import exactrl as rl
from exactrl.examples import loop
from proofs.catalog.fixtures import COIN, LINE, POSITIVE, ZERO, backed_up
from proofs.catalog.literature.settings import (
    EPISODIC_MDPS,
    GRID,
    MDPS,
    TWO_RETURN_FUNCTIONS,
    TWO_VECTORS,
    converges,
    expands_by_at_most,
    grid,
)
from proofs.claims.domains import (
    action_return_functions,
    distributions,
    integers,
    mdps,
    policies,
    reals,
    return_functions,
    value_functions,
)
from proofs.claims.relations import Relation, all_of, assume, eq, gt, le, lt
from proofs.statements.claims import Claim, claim


@claim(mdp=MDPS, u=action_return_functions(atoms=3), v=action_return_functions(atoms=3))
def greedy_backup_never_expands(mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """The distributional optimality operator never expands w_1 (see Bellemare et al. 2017)."""
    return expands_by_at_most(1, rl.optimality, rl.wasserstein(1), mdp, u, v)


@claim(**GRID, a=distributions(), b=distributions())
def categorical_never_expands_w2(low: Any, gaps: Any, a: Any, b: Any) -> Relation:
    """The categorical projection never expands w_2 (see Rowland et al. 2018)."""
    project, w2 = rl.categorical(grid(low, gaps)), rl.wasserstein(2)
    return le(w2(project(a), project(b)), w2(a, b))


@claim(m=integers(1, 4), **TWO_RETURN_FUNCTIONS)
def quantile_backup_never_expands_w1(m: int, **setting: Any) -> Relation:
    """The quantile-projected backup never expands w_1 (see Dabney et al. 2018)."""
    return expands_by_at_most(1, rl.quantile(m) @ rl.bellman, rl.wasserstein(1), **setting)


@claim(m=integers(1, 4), **TWO_RETURN_FUNCTIONS)
def quantile_backup_never_expands_w2(m: int, **setting: Any) -> Relation:
    """The quantile-projected backup never expands w_2 (see Dabney et al. 2018)."""
    return expands_by_at_most(1, rl.quantile(m) @ rl.bellman, rl.wasserstein(2), **setting)


@claim(m=integers(1, 4), mdp=MDPS, pi=policies(), eta=return_functions(atoms=4))
def quantile_td_has_one_equilibrium(m: int, mdp: rl.MDP, pi: Any, eta: Any) -> Relation:
    """Quantile TD has only one equilibrium (see Rowland et al. 2023).

    At an equilibrium each atom is some quantile of the backup, and not always the lower one.
    """
    theta = rl.quantile(m)(eta)
    for x, law in rl.bellman.apply(mdp, theta, pi).items():
        for level in (Fraction(2 * i + 1, 2 * int(m)) for i in range(m)):
            atom = theta[x].quantile(level)
            assume(all_of(le(law.quantile(level), atom), le(atom, -(-law).quantile(1 - level))))
    return eq(theta, rl.fixed_point(rl.quantile(m) @ rl.bellman, mdp, pi))


def sample_gradient_is_unbiased(
    loss: Callable[[Any, Any], Any], n: Any, p: Any, theta: Any, step: Any
) -> Relation:
    """Compare slopes in theta of the loss from Bernoulli(theta), by central differences."""

    def slope(chance: Any) -> Any:
        target, above, below = (
            rl.Distribution({0: 1 - q, 1: q}) for q in (chance, theta + step, theta - step)
        )
        return (loss(target, above) - loss(target, below)) / (2 * step)

    draws = ((k / n, comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1))
    return eq(sum(chance * slope(share) for share, chance in draws), slope(p))


BERNOULLI_PAIRS = {"n": integers(1, 4), "p": reals("[0, 1]"), "theta": reals("(0, 1)")}


@claim(**BERNOULLI_PAIRS)
def wasserstein_gradients_are_unbiased(n: Any, p: Any, theta: Any) -> Relation:
    """Sample gradients of w_1 are unbiased (see Bellemare, Danihelka et al. 2017)."""
    # Each loss is linear in theta up to the nearest kink, so a difference is its derivative.
    room = min(abs(theta - kink) for kink in (p, *(k / n for k in range(n + 1))))
    assume(gt(room, 0))
    return sample_gradient_is_unbiased(rl.wasserstein(1), n, p, theta, room)


@claim(scale=reals(POSITIVE), **TWO_RETURN_FUNCTIONS)
def backup_never_expands_gaussian_mmd(scale: Any, **setting: Any) -> Relation:
    """T never expands the MMD of a Gaussian kernel (see Nguyen-Tang et al. 2021)."""
    return expands_by_at_most(1, rl.bellman, rl.gaussian_mmd(scale), **setting)


@claim(gamma=reals("(0, 1)"), k=integers(1, 6))
def atoms_double(gamma: Any, k: int) -> Relation:
    """With rewards of 0 or 1, k backups of a point mass have 2^k atoms (see Erdős 1939)."""
    return eq(len(backed_up(loop(COIN, gamma), ZERO, k)), 2**k)


@claim(beta=reals(POSITIVE), **TWO_VECTORS)
def boltzmann_never_expands(beta: Any, n: int, x: Any, y: Any) -> Relation:
    """The Boltzmann softmax is a non-expansion (see Asadi and Littman 2017)."""
    soft = rl.boltzmann(beta)
    return le(abs(soft(x[:n]) - soft(y[:n])), rl.sup_norm(x[:n], y[:n]))


@claim(
    beta=reals(POSITIVE),
    mdp=mdps(states=1, actions=2, rewards=LINE, episodic=True),
    u=reals(),
    v=reals(),
)
def boltzmann_has_one_fixed_point(beta: Any, mdp: rl.MDP, u: Any, v: Any) -> Relation:
    """The Boltzmann backup has only one fixed point (see Asadi and Littman 2017).

    With one state, TV - V is continuous and goes from oo to -oo, and adding c to every reward
    adds c to it. So it has one zero for all rewards just when it always falls.
    """
    assume(u != v)
    backup = rl.soft_optimality(rl.boltzmann(beta))
    return lt((backup.apply(mdp, v)[0] - backup.apply(mdp, u)[0]) / (v - u), 1)


@claim(lam=reals("[0, 1]"), mdp=MDPS, pi=policies(), mu=policies())
def q_lambda_converges(lam: Any, mdp: rl.MDP, pi: Any, mu: Any) -> Relation:
    """Q(lambda) converges for any two policies (see Harutyunyan et al. 2016)."""
    return converges(rl.q_lambda(mu, lam), mdp, pi, mdp.pairs)


@claim(mdp=MDPS, pi=policies(), feature=value_functions(), weights=value_functions("mdp", POSITIVE))
def projected_evaluation_converges(mdp: rl.MDP, pi: Any, feature: Any, weights: Any) -> Relation:
    """Projected evaluation converges for any weights (see Tsitsiklis and Van Roy 1996)."""
    assume(gt(rl.sup_norm(feature, 0), 0))
    return converges(rl.least_squares(feature, weights) @ rl.bellman, mdp, pi, mdp.states)


def field_is_a_gradient(mdp: rl.MDP, counted: rl.MDP, p: dict[Any, Any]) -> Relation:
    """State that n(x)(Q(x, 0) - Q(x, 1)) has a symmetric Jacobian in the p(x) = pi(0 | x).

    Q belongs to `mdp`, and the visits n to `counted`.
    """
    choosing = [x for x in mdp.states if len(mdp.actions(x)) == 2]
    assume(len(choosing) > 1)

    def factors(moved: dict[Any, Any]) -> dict[Any, tuple[Any, Any]]:
        pi = {x: {0: q, 1: 1 - q} if x in choosing else 0 for x, q in (p | moved).items()}
        n, Q = rl.visitations(counted, pi), rl.action_value(mdp, pi)
        assume(lt(n, "oo"))
        return {x: (n[x], Q[x, 0] - Q[x, 1]) for x in choosing}

    here, jacobian = factors({}), {}
    for y in choosing:
        h = (1 - p[y]) / 3
        near, far = factors({y: p[y] + h}), factors({y: p[y] + 2 * h})
        for x in choosing:
            dn, dgap = (_derivative(h, *f) for f in zip(here[x], near[x], far[x], strict=True))
            jacobian[x, y] = dn * here[x][1] + here[x][0] * dgap
    return all_of(eq(jacobian[x, y], jacobian[y, x]) for x, y in jacobian if x < y)


def _derivative(h: Any, here: Any, near: Any, far: Any) -> Any:
    """Return f'(0) from f at 0, h and 2h, where f is a quotient of two affine functions.

    Values and visits are such functions of one state's policy, which changes one row of P.
    """
    first, second = (near - here) / h, (far - here) / (2 * h)
    return first * second / (2 * second - first) if first else first


@claim(mdp=EPISODIC_MDPS, p=value_functions("mdp", "(0, 1)"))
def undiscounted_field_is_a_gradient(mdp: rl.MDP, p: Any) -> Relation:
    """The policy gradient without gamma^t is some gradient (see Nota and Thomas 2020)."""
    return field_is_a_gradient(mdp, mdp.with_gamma(1), p)


FALSE_CLAIMS: dict[str, Claim] = {
    "F01": greedy_backup_never_expands,
    "F03": categorical_never_expands_w2,
    "F04": quantile_backup_never_expands_w1,
    "F04/w2": quantile_backup_never_expands_w2,
    "F06": quantile_td_has_one_equilibrium,
    "F07": wasserstein_gradients_are_unbiased,
    "F08": backup_never_expands_gaussian_mmd,
    "F09": atoms_double,
    "F10": boltzmann_never_expands,
    "F10/unique": boltzmann_has_one_fixed_point,
    "F11": q_lambda_converges,
    "F12": projected_evaluation_converges,
    "F13": undiscounted_field_is_a_gradient,
}
