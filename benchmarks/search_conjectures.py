"""False conjectures as users would phrase them, each hard for a reason of its own."""

from fractions import Fraction

import exactrl as rl
from proofs import (
    all_of,
    any_of,
    assume,
    claim,
    distributions,
    eq,
    ge,
    gt,
    integers,
    le,
    lt,
    mdps,
    policies,
    reals,
    return_functions,
    value_functions,
    vectors,
)
from proofs.statements.claims import Claim

TINY = Fraction(1, 10**100)
w1, w2 = rl.wasserstein(1), rl.wasserstein(2)


@claim(mdp=mdps(), pi=policies(), u=value_functions(), v=value_functions())
def needs_three_states(mdp, pi, u, v):
    Tu, Tv = (rl.bellman.apply(mdp, w, pi) for w in (u, v))
    return le(rl.norm(1)(Tu, Tv), Fraction(299, 100) * rl.norm(1)(u, v))


@claim(mdp=mdps(), v=value_functions())
def greedy_loss(mdp, v):
    """The true factor is 2 gamma/(1 - gamma)."""
    best, reached = rl.optimal(mdp).value, rl.value(mdp, rl.greedy(mdp, v))
    factor = Fraction(19, 10) * mdp.gamma / (1 - mdp.gamma)
    return le(rl.sup_norm(best, reached), factor * rl.sup_norm(best, v))


@claim(mdp=mdps(), pi=policies(deterministic=True), mu=policies(deterministic=True))
def mixed_policy(mdp, pi, mu):
    """Tossing a coin between two policies at each step gives at least a third of the worse."""
    mixed = {x: {a: ((pi[x] == a) + (mu[x] == a)) / 2 for a in mdp.actions(x)} for x in mdp.states}
    worse = min(rl.value(mdp, pi)[0], rl.value(mdp, mu)[0])
    return ge(rl.value(mdp, mixed)[0], worse / 3)


@claim(mdp=mdps(), later=reals("[0, 1)"))
def patient_enough(mdp, later):
    """Beyond gamma = 0.999 the optimal policy no longer changes."""
    assume(all_of(gt(mdp.gamma, 0.999), gt(later, mdp.gamma)))
    patient = mdp.with_gamma(later)
    return eq(rl.value(patient, rl.optimal(mdp).policy), rl.optimal(patient).value)


@claim(mdp=mdps())
def ten_sweeps(mdp):
    """Ten sweeps of value iteration find an optimal policy, if gamma is at most 0.6."""
    assume(le(mdp.gamma, 0.6))
    policy = rl.greedy(mdp, rl.optimality.apply(mdp, 0, times=10))
    return eq(rl.value(mdp, policy), rl.optimal(mdp).value)


@claim(mdp=mdps(), pi=policies(), mu=policies())
def occupancy_shift(mdp, pi, mu):
    """The true factor is gamma/(1 - gamma)."""
    apart = max(rl.norm(1)(pi[x], mu[x]) for x in mdp.states)
    d, e = (rl.on_policy_distribution(mdp, policy) for policy in (pi, mu))
    return le(rl.norm(1)(d, e), Fraction(99, 100) * mdp.gamma / (1 - mdp.gamma) * apart)


@claim(mdp=mdps(), pi=policies())
def variance_of_returns(mdp, pi):
    """The supremum is 1/4."""
    return le(rl.returns(mdp, pi)[0].variance() * (1 - mdp.gamma) ** 2, 0.249)


@claim(mdp=mdps(states=2), pi=policies(), u=return_functions(), v=return_functions())
def median_backup(mdp, pi, u, v):
    backup = rl.quantile(2) @ rl.bellman
    return le(w1(backup.apply(mdp, u, pi), backup.apply(mdp, v, pi)), 1.9 * w1(u, v))


@claim(a=distributions(), b=distributions())
def three_moments(a, b):
    assume(all_of(eq(a.mean(), b.mean()), eq(a.variance(), b.variance())))
    return eq(a.moment(3), b.moment(3))


@claim(a=distributions(values="[0, 1]"), b=distributions(values="[0, 1]"))
def nearby_laws(a, b):
    assume(lt(w1(a, b), Fraction(1, 10**9)))
    return le(abs(a.quantile("1/3") - b.quantile("1/3")), 0.9)


@claim(a=distributions(), b=distributions(), level=reals("(0, 1)"))
def cvar_is_lipschitz(a, b, level):
    return le(abs(a.cvar(level) - b.cvar(level)), 10**9 * w2(a, b))


@claim(law=distributions(atoms=4))
def cantelli(law):
    """The true bound is 1/10."""
    assume(gt(law.variance(), 0))
    return le(law.cdf(law.mean() - 3 * rl.sqrt(law.variance())), 0.0999)


@claim(p=reals("(0, 1)"), q=reals("(0, 1)"))
def pinsker(p, q):
    divergence = p * rl.log(p / q) + (1 - p) * rl.log((1 - p) / (1 - q))
    return ge(divergence, (2 + Fraction(1, 10**20)) * (p - q) ** 2)


@claim(x=vectors(3), y=vectors(3))
def softmax_constant(x, y):
    """The best constant is about 1.3273."""
    soft = rl.boltzmann(1)
    return le(abs(soft(x) - soft(y)), 1.327 * rl.sup_norm(x, y))


@claim(law=distributions(values="[0, 1]"), t=reals())
def hoeffding(law, t):
    moment = sum(p * rl.exp(t * (z - law.mean())) for z, p in law.items())
    return le(rl.log(moment), t * t / 8.001)


@claim(gamma=reals("[0, 1)"), n=integers(1, 200))
def effective_horizon(gamma, n):
    """The supremum is 1/e."""
    return le(n * gamma**n * (1 - gamma), 0.366)


@claim(x=reals("(0, oo)"), y=reals("(0, oo)"))
def far_scales(x, y):
    return ge((x / 10**25 - 3) ** 2 + (y * 10**18 - 7) ** 2, TINY)


@claim(x=vectors(3, "(0, oo)"))
def means_differ(x):
    """The arithmetic mean of x, 2y and 3z is a little above the geometric one."""
    a, b, c = x[0], 2 * x[1], 3 * x[2]
    assume(eq(x[0] + x[1] + x[2], 1))
    return ge((a + b + c) ** 3, (27 + TINY) * a * b * c)


@claim(gamma=reals("(0, 1)"))
def plastic_tie(gamma):
    rows = {"now": [(1, None, 1)], "later": [(1, 1, 0)]}
    mdp = rl.MDP({0: rows, 1: [(1, 2, 0)], 2: [(1, 3, 1)], 3: [(1, None, 1)]}, gamma)
    return len(rl.optimal(mdp).actions[0]) == 1


@claim(mdp=mdps(rewards="[-1, 1]"), pi=policies())
def value_is_monotone(mdp, pi):
    """As the discount grows, a value never rises, falls and rises again."""
    g = mdp.gamma
    a, b, c, d = (rl.value(mdp.with_gamma(x), pi)[0] for x in (0, g / 2, g, (1 + g) / 2))
    return any_of(le(b, a), ge(c, b), le(d, c))


@claim(x=reals(), y=reals(), z=reals())
def on_a_sphere(x, y, z):
    """The maximum is sqrt(14)."""
    assume(le(x * x + y * y + z * z, 1))
    return le(x + 2 * y + 3 * z, 3.7416573)


@claim(x=vectors(4, "[0, 1]"))
def four_kinks(x):
    return ge(sum(abs(x[i] - x[i - 1] ** 2 - Fraction(i + 1, 17)) for i in range(4)), TINY)


CONJECTURES = {name: x for name, x in list(globals().items()) if isinstance(x, Claim)}
