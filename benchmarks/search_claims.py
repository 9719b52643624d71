"""The claims of the search's benchmark: false ones with a needle in them, and true, tight ones."""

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

GAMMA, LINE, UNIT = reals("[0, 1)"), reals(), reals("[0, 1]")
ON_VALUES = {"mdp": mdps(), "pi": policies(), "u": value_functions(), "v": value_functions()}
ON_LAWS = {"mdp": mdps(), "pi": policies(), "u": return_functions(), "v": return_functions()}


def distances(metric, mdp, pi, u, v):
    return metric(rl.bellman.apply(mdp, u, pi), rl.bellman.apply(mdp, v, pi)), metric(u, v)


def needles(margin):
    """Return claims that fail by this margin at most. With 0 they are true and tight."""

    @claim(gamma=GAMMA)
    def peak(gamma):
        return le(1 - (3 * gamma**2 - 1) ** 2 + margin, 1)

    @claim(gamma=GAMMA, lam=UNIT)
    def ridge(gamma, lam):
        return ge((3 * gamma**2 - 1) ** 2 + 10**6 * (lam - gamma**3) ** 2, margin)

    @claim(x=LINE, y=LINE)
    def kink(x, y):
        return ge(abs(x * x - 2) + 50 * abs(x * y - 3), margin)

    @claim(x=UNIT, y=UNIT)
    def kinked_ridge(x, y):
        return ge(30 * abs(y - x**3) + (5 * x * x - 2) ** 2, margin)

    @claim(x=LINE, y=LINE)
    def flat_peak(x, y):
        return ge((x**3 - 5) ** 4 + (y * y - x) ** 2, margin)

    @claim(x=vectors(5))
    def chain(x):
        return ge(
            (x[0] ** 2 - 2) ** 2 + sum((x[i + 1] * x[i] - i - 3) ** 2 for i in range(4)), margin
        )

    @claim(x=reals("(0, oo)"))
    def logarithm(x):
        return le(rl.log(x) / x + margin, rl.exp(-1))

    @claim(x=LINE, y=LINE)
    def exponential_ridge(x, y):
        return ge((rl.exp(x) - 3) ** 2 + 100 * (y - rl.exp(-x * x)) ** 2, margin)

    @claim(**ON_VALUES)
    def modulus(mdp, **others):
        after, before = distances(rl.sup_norm, mdp, **others)
        return le(after, (mdp.gamma + (3 * mdp.gamma**2 - 1) ** 2 - margin) * before)

    @claim(**ON_LAWS)
    def cramer_modulus(mdp, **others):
        after, before = distances(rl.cramer, mdp, **others)
        return le(after, (rl.sqrt(mdp.gamma) + (2 * mdp.gamma**3 - 1) ** 2 - margin) * before)

    @claim(law=distributions(atoms=3, values="[0, 1]"))
    def skew(law):
        third = (law - law.mean()).moment(3)
        return le(108 * third**2 + margin, 1)

    found = [peak, ridge, kink, kinked_ridge, flat_peak, chain, logarithm, exponential_ridge]
    return {c.function.__name__: c for c in [*found, modulus, cramer_modulus, skew]}


@claim(**ON_VALUES)
def near_one(mdp, **others):
    after, before = distances(rl.sup_norm, mdp, **others)
    return le(after, (1 - Fraction(1, 10**60)) * before)


@claim(x=UNIT, y=UNIT)
def window(x, y):
    return not (0 < 7 * x - 3 < Fraction(1, 10**40) and 0 < y * y - x < Fraction(1, 10**40))


@claim(x=reals("(0, oo)"))
def algebraic_tie(x):
    return lt(rl.log(2 * x * x), 2 * x * x - 1)


@claim(a=distributions(), b=distributions())
def thin_hypothesis(a, b):
    assume(all_of(eq(a.mean(), 7 * b.mean() + Fraction(3, 11)), gt(b.variance(), 1)))
    return le(a.variance(), 100 * b.variance())


@claim(n=integers(0, 10**9), x=UNIT)
def large_integer(n, x):
    return gt((n - 123456789) ** 2 + x, 0)


@claim(
    beta=reals("(0, oo)"),
    mdp=mdps(states=1, actions=2, rewards="(-oo, oo)", episodic=True),
    u=LINE,
    v=LINE,
)
def second_crossing(beta, mdp, u, v):
    """Under a Boltzmann backup, TV - V never passes from below 0 to above."""
    low, high = sorted((u, v))
    backup = rl.soft_optimality(rl.boltzmann(beta))
    return any_of(ge(backup.apply(mdp, low), low), le(backup.apply(mdp, high), high))


NEEDLES = {
    **{f"{name}/1e-100": c for name, c in needles(Fraction(1, 10**100)).items()},
    **{
        c.function.__name__: c
        for c in (near_one, window, algebraic_tie, thin_hypothesis, large_integer, second_crossing)
    },
}
TIGHT = {f"{name}/0": stated for name, stated in needles(0).items()}
