"""Projections and repeated backups, beside the loops over fractions that one would write."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate

import numpy as np

import exactrl as rl
from benchmarks import models
from benchmarks.answers import fraction

GAMMA = Fraction(9, 10)
SUPPORT = [Fraction(2 * i) for i in range(51)]
QUANTILES = 51


def on_support(pairs):
    law = defaultdict(Fraction)
    for atom, mass in pairs:
        x = min(max(atom, SUPPORT[0]), SUPPORT[-1])
        i = min(bisect_right(SUPPORT, x), len(SUPPORT) - 1)
        share = mass * (x - SUPPORT[i - 1]) / (SUPPORT[i] - SUPPORT[i - 1])
        law[SUPPORT[i - 1]] += mass - share
        law[SUPPORT[i]] += share
    return {x: mass for x, mass in law.items() if mass}


def on_quantiles(pairs):
    atoms, masses = zip(*sorted(pairs), strict=True)
    levels, law = list(accumulate(masses)), defaultdict(Fraction)
    for i in range(QUANTILES):
        level = Fraction(2 * i + 1, 2 * QUANTILES)
        law[atoms[bisect_left(levels, level)]] += Fraction(1, QUANTILES)
    return dict(law)


def as_dict(law):
    return {fraction(x): fraction(p) for x, p in law.items()}


def projection(project, by_hand, size):
    samples = np.random.default_rng(0).integers(0, 10**9, size)
    law = rl.empirical(samples) / 10**7
    pairs = [(Fraction(int(x), 10**7), Fraction(1, size)) for x in samples]
    return {
        "exactrl": lambda: (lambda: project(law).items(), lambda items: as_dict(dict(items))),
        "list of Fraction": lambda: (lambda: by_hand(pairs), dict),
    }


def backups(project, by_hand, table, times):
    def loop():
        laws = {x: {Fraction(0): Fraction(1)} for x in table}
        for _ in range(times):
            laws = {
                x: by_hand([(r + GAMMA * z, p * q) for p, y, r in rows for z, q in laws[y].items()])
                for x, rows in table.items()
            }
        return laws

    def run():
        laws = (project @ rl.bellman).apply(mdp, rl.dirac(0), times=times)
        return {x: dict(law.items()) for x, law in laws.items()}

    mdp = rl.MDP(table, GAMMA)
    return {
        "exactrl": lambda: (run, lambda laws: {x: as_dict(law) for x, law in laws.items()}),
        "dict of Fraction": lambda: (loop, dict),
    }


def value_backups(table, times):
    def loop():
        values = dict.fromkeys(table, Fraction(0))
        for _ in range(times):
            values = {
                x: sum(p * (r + GAMMA * values[y]) for p, y, r in rows) for x, rows in table.items()
            }
        return values

    def run():
        return dict(rl.bellman.apply(mdp, 0, times=times))

    mdp = rl.MDP(table, GAMMA)
    return {
        "exactrl": lambda: (run, lambda values: {x: fraction(v) for x, v in values.items()}),
        "dict of Fraction": lambda: (loop, dict),
    }


_CATEGORICAL = rl.categorical(SUPPORT), on_support
_QUANTILE = rl.quantile(QUANTILES), on_quantiles

WORKLOADS = {
    "Categorical projection, 10⁵ atoms": lambda: projection(*_CATEGORICAL, 10**5),
    "Quantile projection, 10⁵ atoms": lambda: projection(*_QUANTILE, 10**5),
    "300 value backups, grid of 100": lambda: value_backups(models.grid(10), 300),
    "50 categorical backups, grid of 25": lambda: backups(*_CATEGORICAL, models.grid(5), 50),
    "50 quantile backups, grid of 25": lambda: backups(*_QUANTILE, models.grid(5), 50),
}
