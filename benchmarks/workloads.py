"""Each workload gives our run and its peers' runs. All must give the same answer.

A run is timed, and reads its results. The function beside it, which is not timed, puts the
answer in a form that can be compared.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise
from random import Random

import flint
import icepool
import numpy as np
import scipy.stats
import sympy
from sympy.polys.matrices import DomainMatrix

import exactrl as rl
from benchmarks import models


def fraction(x):
    return Fraction(int(x.numerator), int(x.denominator))


def pairs(values):
    return [(int(x.numerator), int(x.denominator)) for x in values]


def values(table, gamma=Fraction(99, 100)):
    """Neither side is timed on building its model."""
    mdp, size = rl.MDP(table, gamma), len(table)
    matrix, rewards = flint.fmpq_mat(size, size), flint.fmpq_mat(size, 1)
    for x, outcomes in table.items():
        matrix[x, x] = 1
        for p, y, reward in outcomes:
            matrix[x, y] -= flint.fmpq(*(gamma * p).as_integer_ratio())
            rewards[x, 0] += flint.fmpq(*p.as_integer_ratio()) * reward
    return {
        "exactrl": (lambda: list(rl.value(mdp).values()), pairs),
        "FLINT, dense": (lambda: matrix.solve(rewards).entries(), pairs),
    }


def values_in_gamma(table):
    mdp, size, ring = rl.MDP(table, rl.gamma), len(table), sympy.ZZ[rl.gamma]
    matrix, rewards = sympy.eye(size) * 10, sympy.zeros(size, 1)
    for x, outcomes in table.items():
        for p, y, reward in outcomes:
            matrix[x, y] -= rl.gamma * int(10 * p)
            rewards[x] += int(10 * p) * reward
    left, right = (DomainMatrix.from_Matrix(m).convert_to(ring) for m in (matrix, rewards))

    def by_sympy():
        numerators, denominator = left.solve_den(right)
        return ring.to_sympy(numerators[0, 0].element) / ring.to_sympy(denominator)

    def at_a_point(formula):
        return formula.subs(rl.gamma, sympy.Rational(5, 7))

    return {
        "exactrl": (lambda: rl.value(mdp)[0], at_a_point),
        "SymPy solve_den": (by_sympy, at_a_point),
    }


def _dict_backup(law, outcomes, gamma):
    result = defaultdict(int)
    for p, _, reward in outcomes:
        for atom, weight in law.items():
            result[reward + gamma * atom] += p * weight
    return result


def backups(times, gamma):
    """The answer that is read is the mean, which depends on every atom."""
    table = models.coin_loop()
    mdp = rl.MDP(table, gamma)

    def by_dict():
        law = {Fraction(0): Fraction(1)}
        for _ in range(times):
            law = _dict_backup(law, table[0], gamma)
        return sum(atom * weight for atom, weight in law.items())

    def by_icepool():
        die, scale = icepool.Die([0]), 1
        for _ in range(times):
            scale *= gamma.denominator
            die = icepool.Die([0, scale]) + die * gamma.numerator
        return die.mean() / scale

    return {
        "exactrl": (lambda: rl.bellman.apply(mdp, rl.dirac(0), times=times)[0].mean(), fraction),
        "icepool, scaled to integers": (by_icepool, fraction),
        "dict of Fraction": (by_dict, fraction),
    }


def _merge_in_fractions(first, second):
    steps = sorted([*first, *((atom, -weight) for atom, weight in second)])
    area = gap = 0
    for (atom, weight), (following, _) in pairwise(steps):
        gap += weight
        area += abs(gap) * (following - atom)
    return area


def small_wasserstein(repeats=2000):
    random = Random(13)
    lists = [
        [(Fraction(random.randrange(99), 7), Fraction(weight, 15)) for weight in range(1, 6)]
        for _ in range(2)
    ]
    laws, distance = [rl.Distribution(atoms) for atoms in lists], rl.wasserstein(1)
    return {
        "exactrl": (lambda: [distance(*laws) for _ in range(repeats)], pairs),
        "merge of Fractions": (
            lambda: [_merge_in_fractions(*lists) for _ in range(repeats)],
            pairs,
        ),
    }


def large_wasserstein(size=10**6):
    """SciPy works in floats, so the answers are compared to nine digits."""
    random = np.random.default_rng(14)
    samples = [np.sort(random.integers(0, 2**40, size)) for _ in range(2)]
    laws, floats = [rl.empirical(x) for x in samples], [x.astype(float) for x in samples]

    def rounded(x):
        return f"{float(x):.9g}"

    return {
        "exactrl": (lambda: rl.wasserstein(1)(*laws), rounded),
        "SciPy, in floats": (lambda: scipy.stats.wasserstein_distance(*floats), rounded),
    }


WORKLOADS = {
    "V, grid of 900": lambda: values(models.grid(30)),
    "V, grid of 2,500": lambda: values(models.grid(50)),
    "V, random sparse, 1,000": lambda: values(models.scattered(1000, 3)),
    "V, dense, 300": lambda: values(models.scattered(300, 300)),
    "V(γ), grid of 16": lambda: values_in_gamma(models.grid(4)),
    "V(γ), grid of 64": lambda: values_in_gamma(models.grid(8)),
    "Backups to 65,536 atoms": lambda: backups(16, Fraction(9, 10)),
    "Backups to 8 atoms, 1,000 times": lambda: repeated(backups(3, Fraction(9, 10)), 1000),
    "w₁, 5 atoms, 2,000 times": small_wasserstein,
    "w₁, 10⁶ atoms": large_wasserstein,
}


def repeated(runs, count):
    return {
        name: (lambda run=run: [run() for _ in range(count)][-1], form)
        for name, (run, form) in runs.items()
    }
