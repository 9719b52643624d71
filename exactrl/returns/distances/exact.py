"""Exact distances from a return of infinitely many values to a finite law, where they close."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise, product
from math import comb

from exactrl.distributions.finite.masses import Masses
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.numbers import NOUGHT, ONE, Scalar, total
from exactrl.returns.exact.moments import moment, moment_about
from exactrl.returns.exact.support import number
from exactrl.returns.exact.thresholds import Open, Thresholds
from exactrl.returns.process import Process
from exactrl.returns.risk import Risk


def _stairs(law: Masses) -> tuple[list[Scalar], list[Scalar]]:
    return law.atoms.values(), law.weights.running_mass.values()


def area_between(risk: Risk, law: Masses, effort: int) -> Scalar:
    """Return w_1, which is l_1. The integral of the CDF up to z is the shortfall S(z)."""
    atoms, levels = _stairs(law)
    chains = [risk.chain(y, effort) for y in atoms]
    cdfs, areas = [c.cdf() for c in chains], [c.shortfall(1) for c in chains]
    terms = [areas[0], areas[-1] + moment(risk.process, risk.node, 1) - atoms[-1]]
    for i, level in enumerate(levels[:-1]):
        # S(z) - level * z falls until the CDF reaches the level, and then rises.
        left, right = (areas[j] - level * atoms[j] for j in (i, i + 1))
        if cdfs[i] >= level:
            least = left
        elif cdfs[i + 1] <= level:
            least = right
        else:
            q = number(risk.exact_quantile(level, effort))
            least = risk.chain(q, effort).shortfall(1) - level * q
        terms.append(left + right - 2 * least)
    return total(terms)


def transport_cost(risk: Risk, law: Masses, p: int, effort: int) -> Scalar:
    """Return w_p^p for a whole p, from the partial moments of G at its quantiles."""
    atoms, levels = _stairs(law)
    ends = [NOUGHT, *levels]

    @cache
    def shortfalls(place: int) -> tuple[Scalar, list[Scalar]]:
        q = number(risk.exact_quantile(ends[place], effort))
        chain = risk.chain(q, effort)
        return q, [ends[place], *(chain.shortfall(k) for k in range(1, p + 1))]

    def integral(place: int, y: Scalar) -> Scalar:
        """Integrate (y - quantile(u))^p over u up to ends[place]."""
        if place == 0:
            return NOUGHT
        if place == len(atoms):
            return moment_about(risk.generic, risk.node, y, p)
        q, parts = shortfalls(place)
        return total([comb(p, k) * (y - q) ** (p - k) * part for k, part in enumerate(parts)])

    terms = []
    for i, y in enumerate(atoms):
        left, right = integral(i, y), integral(i + 1, y)
        most = right
        if p % 2:  # The integrand changes sign where the quantile passes y.
            crossing = (chain := risk.chain(y, effort)).cdf()
            if crossing < ends[i + 1]:
                most = left if crossing <= ends[i] else chain.shortfall(p)
        terms.append(2 * most - left - right)
    return total(terms)


def squared_cramer(risk: Risk, law: Masses, effort: int) -> Scalar:
    """Return E|G - Y| - E|G - G'| / 2 - E|Y - Y'| / 2, for independent copies."""
    # This is the likeliest not to close, so it comes first.
    apart = Thresholds(_difference(risk.process, risk.node, effort), 0, NOUGHT, effort)
    atoms, levels = _stairs(law)
    mean = moment(risk.process, risk.node, 1)
    across = [
        weight * (2 * risk.chain(y, effort).shortfall(1) + mean - y)
        for y, weight in zip(atoms, law.weights.values(), strict=True)
    ]
    within = [c * (1 - c) * (b - a) for (a, b), c in zip(pairwise(atoms), levels, strict=False)]
    return total(across) - apart.shortfall(1) - total(within)


def _difference(process: Process, node: int, effort: int) -> Process:
    """Return the process of two independent runs, whose node 0 returns G - G'."""
    nodes = [*process.reached([node]), ENDED]
    if sum(len(process.steps[x]) for x in nodes) ** 2 > effort:
        raise Open
    pairs = {pair: place for place, pair in enumerate(product(nodes, nodes))}
    pairs[ENDED, ENDED] = ENDED
    steps = {
        place: [
            Outcome(p * q, pairs[y, w], r - s)
            for (p, y, r), (q, w, s) in product(process.steps[x], process.steps[v])
        ]
        for (x, v), place in pairs.items()
        if place != ENDED
    }
    return Process(steps, process.gamma, process.states)


def unshared_mass(law: Masses, mass: Callable[[Scalar], Scalar]) -> Scalar:
    """Return the total variation, given the other law's mass at each atom."""
    atoms, weights = (column.values() for column in law)
    return ONE - total([min(p, mass(y)) for y, p in zip(atoms, weights, strict=True)])
