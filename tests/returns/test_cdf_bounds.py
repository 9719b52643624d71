"""Bounds on a CDF from meshes and grids, against exact values."""

from fractions import Fraction
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from flint import fmpq
from sympy import Rational

import exactrl as rl
from exactrl.numbers import Column, read_number
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.grid import Grid
from exactrl.returns.enclosures.mesh import Mesh
from exactrl.returns.enclosures.mesh_backups import Backup, Equations, Knots
from exactrl.returns.risk import Risk
from tests.support.returns import coin


def scattered(seed, gamma, rewards, acyclic):
    random, table = Random(seed), {}
    for x in range(5):
        ahead = [*range(x + 1 if acyclic else 0, 5), None]
        weights = [random.choice([1, 2, 3, 10**6]) for _ in range(3)]
        table[x] = [
            (Fraction(w, sum(weights)), random.choice(ahead), random.choice(rewards))
            for w in weights
        ]
    return rl.returns(rl.MDP(table, gamma))[0]


def brackets(G, rounds, method=Mesh):
    process, node = G._place
    mesh = method.first(process, process.reached(process.successors(node)), 10**6)
    for _ in range(rounds):
        yield Bracket(*(mesh := mesh.finer()).lines(node))


@pytest.mark.parametrize("gamma", ["9/10", "sqrt(1/2)", "1/1000"])
@pytest.mark.parametrize("seed", range(3))
def test_the_bounds_hold_at_and_beside_each_atom(gamma, seed):
    G = scattered(seed, gamma, [0, 1, "-1/3", -(10**9), 10**20], acyclic=True)
    law = G.distribution()
    atoms, levels = law.masses.atoms.values(), law.masses.weights.running_mass.values()
    *_, bracket = brackets(G, 10)
    for atom, before, level in zip(atoms, [0, *levels], levels, strict=False):
        assert bracket.up.mass_up_to(atom, strictly=True) <= before
        assert bracket.cdf(atom)[1] >= level
        for u in (level, (before + level) / 2):
            (low, high), risk = bracket.quantile(u), law._cvar(u, None)
            assert low <= atom <= high
            least, most = bracket.cvar(u, law._moment(1))
            assert least <= risk <= most


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("method", "rounds"), [(Mesh, 6), (Grid, 2)])
def test_the_bounds_hold_where_thresholds_close(method, rounds, seed):
    G = scattered(seed, Fraction(1, 2 + seed % 2), [0, 1, 2, -3], acyclic=False)
    places = [fmpq(k, 12) for k in range(-40, 41, 3)]
    truths = [read_number(G.cdf(z)) for z in places]
    for bracket in brackets(G, rounds, method):
        in_floats = bracket.up.masses_up_to(Column.of(places)).values()
        for z, truth, rough in zip(places, truths, in_floats, strict=True):
            low, high = bracket.cdf(z)
            assert low - fmpq(1, 10**12) <= rough <= low <= truth <= high


def test_a_smooth_law_is_enclosed_to_many_digits():
    """The even and odd steps are two uniform laws, on [0, 2] and [0, sqrt(2)]."""
    G, truth = coin("sqrt(1/2)"), rl.Uniform(0, 2) + rl.Uniform(0, "sqrt(2)")

    assert truth.cdf(1) in G.cdf(1, width="1e-7")
    assert "1/2" in G.quantile(truth.cdf("1/2"), width="1e-6")
    for metric in (rl.wasserstein(2), rl.cramer, rl.kolmogorov):
        found, known = metric(G, rl.Normal(2), width="1e-4"), metric(truth, rl.Normal(2), "1e-9")
        assert known.lower in found


@pytest.mark.parametrize(("loss", "width"), [(10**6, "1e-6"), (10**20, "1e-4")])
def test_a_rare_catastrophe_does_not_blur_the_rest(loss, width):
    """If it comes at step k, what was earned before is any of 2^k points in [0, 2)."""
    p, steps = Fraction(1, 10**6), 150
    table = {"x": [(1 - p, "x", rl.empirical([0, 1])), (p, None, -loss)]}
    below = (min((2**k // 2 + loss) // 2 + 1, 2**k) for k in range(steps))
    truth = sum(p * ((1 - p) / 2) ** k * n for k, n in enumerate(below)) + (1 - p) ** steps / 4

    assert truth in rl.returns(rl.MDP(table, "1/2"))["x"].cdf("1/2", width)
    slow = rl.returns(rl.MDP(table, "9/10"))["x"].cdf(4, width="1/1000")
    assert abs(slow.lower - Rational("0.19664")) < Rational(2, 1000)


def test_a_distance_between_two_returns_to_five_digits():
    G = coin("9/10")
    assert rl.sqrt(G.moment(2)) in rl.wasserstein(2)(G, 2 * G, width="1e-5")


def test_returns_on_one_lattice_keep_their_atoms_together():
    def walk(chance):
        steps = [(chance, "x", "1/3"), (chance, "x", "-1/3"), (1 - 2 * chance, None, 0)]
        return rl.returns(rl.MDP({"x": steps}, 1))["x"]

    # The CDFs are furthest apart across the heaviest atom.
    assert "sqrt(1/3)" in rl.kolmogorov(walk(Fraction(1, 4)), walk(Fraction(1, 4)) + "1/3", "1e-9")


@pytest.mark.parametrize("metric", [rl.wasserstein(2), rl.wasserstein("3/2"), rl.cramer], ids=repr)
def test_heavy_atoms_against_a_uniform_law(metric):
    steps = {"x": [("1/2", "y", 1), ("1/2", None, 0)], "y": [("1/2", None, 1), ("1/2", None, 3)]}
    G, other = rl.returns(rl.MDP(steps, "9/10"))["x"], rl.Uniform(-1, 4)
    truth = metric(G.distribution(), other, "1e-12")

    with patch.object(Risk, "law", return_value=None):
        assert truth.lower in metric(G, other, "1e-6")


def test_a_return_and_a_geometric_law_keep_their_atoms_together():
    """The CDFs are furthest apart at 2, where they are 7/8 and 3/4."""
    table = {"x": [("1/2", "y", 1), ("1/2", None, 1)], "y": [("1/4", "x", 1), ("3/4", None, 1)]}
    G = rl.returns(rl.MDP(table, 1))["x"]

    assert "1/8" in rl.kolmogorov(G, rl.Geometric("1/2"), "1e-9")


@pytest.mark.parametrize("seed", range(3))
def test_a_backup_stays_below_the_line_that_it_reads(seed):
    random = np.random.default_rng(seed)
    old, new = (np.r_[-1, np.sort(random.uniform(-1, 1, size)), 1, 1.5] for size in (60, 20))
    heights = np.r_[0, np.sort(random.uniform(0, 1, 60)), 1, 1]
    equations = Equations(*(np.array([x]) for x in (0, 0, 1.0, 0.1, 0.5)))
    knots, ahead = (Knots(x, np.array([len(x)])).with_mirror() for x in (new, old))
    found = Backup(equations, knots, ahead)(np.r_[heights, 1 - heights[::-1]])[: len(new)]

    z = np.r_[new, corners := 0.1 + old / 2]
    assert (np.interp(z, new, found) <= np.interp(z, corners, heights)).all()
    assert (found[2:] >= np.interp(new[:-2], corners, heights) - 1e-9).all()
