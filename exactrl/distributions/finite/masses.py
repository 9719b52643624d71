"""The algorithms on point masses. They add, multiply and compare, and nothing else."""

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.lattices import lattice_sum
from exactrl.numbers import NOUGHT, ONE, Column, Scalar
from exactrl.numbers.column import FEW, Array
from exactrl.size_limits import require_within

_ZERO, _UNIT = Column.of([NOUGHT]), Column.of([ONE])


class Masses(NamedTuple):
    """Distinct atoms with non-zero weights. Constant atoms are in increasing order.

    Symbolic atoms are in no order, and for some values of the symbols two of them may
    coincide or a weight may vanish. `ordered` and `separated` settle that by comparing.
    """

    atoms: Column
    weights: Column


ORIGIN = Masses(_ZERO, _UNIT)


def point(x: Scalar) -> Masses:
    atom = Column.of_list([int(x.p)], int(x.q)) if type(x) is fmpq else Column.of([x])
    return Masses(atom, _UNIT)


def merged(atoms: Column, weights: Column) -> Masses:
    """Add up the weights of equal atoms, and drop those that come to nothing."""
    if atoms.size <= FEW and atoms.is_rational and weights.is_rational:
        pooled: dict[int, int] = {}
        for x, p in zip(atoms.listed(), weights.listed(), strict=True):
            pooled[x] = pooled.get(x, 0) + p
        return _of_pool(pooled, atoms.denominator, weights.denominator)
    order, starts = atoms.runs()
    weights = weights.take(order)
    if len(starts) < len(order):
        weights, order = weights.mass_of_runs(starts), order[starts]
    kept = weights.not_identically_zero()
    if not kept.all():
        weights, order = weights.take(kept), order[kept]
    return Masses(atoms.take(order).reduced(is_sorted=True), weights.reduced())


class Image(NamedTuple):
    """The law of shift + scale * Z, before any atom is moved."""

    law: Masses
    shift: Scalar = NOUGHT
    scale: Scalar = ONE


# The weight of one part of a mixture, and the shift and the scale of its atoms.
Move = tuple[Scalar, Scalar, Scalar]
# The numerator and the denominator of each of those, for each part.
WholeMoves = list[tuple[int, int, int, int, int, int]]


def in_integers(moves: Sequence[Move]) -> WholeMoves | None:
    """Take rational moves apart, which costs as much as mixing a few atoms does."""
    rows = []
    for w, shift, scale in moves:
        if not (type(w) is fmpq and type(shift) is fmpq and type(scale) is fmpq):
            return None
        rows.append((int(w.p), int(w.q), int(shift.p), int(shift.q), int(scale.p), int(scale.q)))
    return rows


def mixed_if_few(moves: WholeMoves, laws: Sequence[Masses]) -> Masses | None:
    """Mix a law for each move in a dict of integers, unless the atoms are many or not rational."""
    size, atom_unit, weight_unit = 0, 1, 1
    for i, (atoms, weights) in enumerate(laws):
        size += atoms.size
        if size > FEW or not (atoms.is_rational and weights.is_rational):
            return None
        _, below_share, _, below_offset, _, below_slope = moves[i]
        atom_unit = lcm(atom_unit, below_offset, below_slope * atoms.denominator)
        weight_unit = lcm(weight_unit, below_share * weights.denominator)
    require_within("atoms", size, "a mixture")
    pooled: dict[int, int] = {}
    for i, (atoms, weights) in enumerate(laws):
        share, below_share, offset, below_offset, slope, below_slope = moves[i]
        share *= weight_unit // (below_share * weights.denominator)
        offset *= atom_unit // below_offset
        slope *= atom_unit // (below_slope * atoms.denominator)
        masses = weights.listed()
        for j, x in enumerate(atoms.listed()):
            atom = offset + slope * x
            pooled[atom] = pooled.get(atom, 0) + share * masses[j]
    return _of_pool(pooled, atom_unit, weight_unit)


def mixed(parts: Sequence[tuple[Scalar, Image]]) -> Masses:
    """Return the sum of weight * image over the parts."""
    moves, laws, size = [], [], 0
    for weight, (law, shift, scale) in parts:
        moves.append((weight, shift, scale))
        laws.append(law)
        size += law.atoms.size
    if size <= FEW and (whole := in_integers(moves)) and (pooled := mixed_if_few(whole, laws)):
        return pooled
    require_within("atoms", size, "a mixture")
    atoms = Column.joined([law.atoms.affine(shift, scale) for _, (law, shift, scale) in parts])
    return merged(atoms, Column.joined([image.law.weights.affine(NOUGHT, w) for w, image in parts]))


def _of_pool(pooled: dict[int, int], atom_unit: int, weight_unit: int) -> Masses:
    atoms = sorted(filter(pooled.get, pooled))  # Only those whose weight is not zero.
    weights = [pooled[x] for x in atoms]
    return Masses(Column.over(atoms, atom_unit), Column.over(weights, weight_unit))


def difference(first: Masses, second: Masses) -> Masses:
    """Return the signed measure first - second."""
    atoms = Column.joined([first.atoms, second.atoms])
    return merged(atoms, Column.joined([first.weights, -second.weights]))


def pairs(first: Masses, second: Masses, job: str) -> tuple[Column, Column, Column]:
    """Return every pair of atoms, with the product of their weights."""
    rows, columns = len(first.atoms), len(second.atoms)
    require_within("atoms", rows * columns, job)
    i, j = np.divmod(np.arange(rows * columns), columns)
    weights = first.weights.take(i) * second.weights.take(j)
    return first.atoms.take(i), second.atoms.take(j), weights


def convolved(first: Masses, second: Masses) -> Masses:
    """Return the law of the sum of independent draws."""
    if found := lattice_sum(first, second):
        return Masses(*found)
    x, y, weights = pairs(first, second, "an independent sum")
    return merged(x + y, weights)


def ordered(law: Masses) -> Masses:
    """Return the atoms in non-decreasing order."""
    if law.atoms.is_constant:
        return law
    order = law.atoms.order()
    return Masses(law.atoms.take(order), law.weights.take(order))


def distinct(law: Masses) -> Masses:
    """Return the atoms in increasing order. A symbolic weight may still vanish."""
    if law.atoms.is_constant:
        return law
    atoms, weights = ordered(law)
    starts = np.append(True, atoms.steps().nonzero()).nonzero()[0]
    return Masses(atoms.take(starts), weights.mass_of_runs(starts))


def separated(law: Masses) -> Masses:
    """Return the atoms in increasing order, with no weight zero."""
    if not len(law.atoms) or (law.atoms.is_constant and law.weights.is_constant):
        return law
    atoms, weights = distinct(law)
    kept = weights.nonzero()
    return Masses(atoms.take(kept), weights.take(kept))


def quantile_coupling(first: Masses, second: Masses) -> tuple[Column, Column, Column]:
    """Return the atoms x and y, and the mass moved between them, that share each level u.

    Where both CDFs jump to the same level, one of the masses is zero.
    """
    first, second = ordered(first), ordered(second)
    inner = slice(None, -1)
    count = len(first.atoms) - 1
    levels = Column.joined(
        [first.weights.running_mass.take(inner), second.weights.running_mass.take(inner)]
    )
    order = levels.order()
    moved = Column.joined([_ZERO, levels.take(order), _UNIT]).steps()
    # Below each level, each law has used up as many atoms as it has levels there.
    i: Array = np.zeros(len(order) + 1, np.intp)
    (order < count).cumsum(out=i[1:])
    return first.atoms.take(i), second.atoms.take(np.arange(len(i)) - i), moved


def cdf_gaps(first: Masses, second: Masses) -> tuple[Column, Column]:
    """Return F - F' between each atom and the next, and the width of that stretch."""
    atoms = Column.joined([first.atoms, second.atoms])
    order = atoms.order()
    gaps = Column.joined([first.weights, -second.weights]).take(order).running_mass
    return gaps.take(slice(None, -1)), atoms.take(order).steps()
