"""One law that stands for a different law in each case."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import pairwise

from exactrl.distributions.finite.masses import Masses, merged
from exactrl.numbers import NOUGHT, Column, Join, Scalar, form


def of_cases(laws: Sequence[Masses], join: Join) -> Masses:
    """Return the shorter of two ways to write it: with masses that vary, or with atoms that do."""
    atoms = {form(x): x for law in laws for x in law.atoms.values()}
    if all(law.weights.is_rational for law in laws):
        cdfs = [law.weights.running_mass.values() for law in laws]
        levels = sorted({level for cdf in cdfs for level in cdf})
        if len(levels) < len(atoms):
            rows = [_atoms_at(law, cdf, levels) for law, cdf in zip(laws, cdfs, strict=True)]
            varying = [join(column) for column in zip(*rows, strict=True)]
            steps = [high - low for low, high in pairwise([NOUGHT, *levels])]
            return merged(Column.of(varying), Column.of(steps))
    tables: list[dict[Hashable, Scalar]] = [
        dict(zip(map(form, law.atoms.values()), law.weights.values(), strict=True)) for law in laws
    ]
    weights = [join([table.get(key, NOUGHT) for table in tables]) for key in atoms]
    return merged(Column.of(list(atoms.values())), Column.of(weights))


def _atoms_at(law: Masses, cdf: list[Scalar], levels: list[Scalar]) -> list[Scalar]:
    return [law.atoms[bisect_left(cdf, level)] for level in levels]
