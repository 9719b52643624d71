"""Counting the atoms of later backups, so that hopeless work is refused before it is done.

Atoms may merge, so their number cannot be told from the MDP's size. But atoms that differ
modulo a prime do differ, and residues take a small part of the time that the atoms would.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from zlib import crc32

import numpy as np
from flint import fmpq

from exactrl.distributions import InfiniteLaw, Masses
from exactrl.distributions.draws import Draw
from exactrl.distributions.finite.projections import Projection
from exactrl.numbers import Column, Formula, Scalar
from exactrl.numbers.column import Array
from exactrl.operators.interpreter import Field, interpret
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.terms import Operator
from exactrl.operators.terms.ties import Ties
from exactrl.size_limits import require_within

_PRIME = 2**31 - 1


class _Uncountable(Exception):
    """A number has no residue, or a term no count."""


def refuse_if_too_many_atoms(
    dynamics: Dynamics, stages: Sequence[Operator], done: int, estimate: Field[Masses]
) -> None:
    census = _Census(dynamics)
    with suppress(_Uncountable):
        current = census.field_of([_residues(estimate(x).atoms) for x in dynamics.places])
        for number in range(done, len(stages)):
            census.job = f"backup {number + 1:,} of {len(stages):,}"
            following = interpret(stages[number], census, current)
            atoms = 0
            for place in dynamics.places:
                atoms += len(following(place))
                require_within("atoms", atoms, census.job)
            current = census.as_estimate(following)


class _Census(ModelReading[Array]):
    job = "a backup"

    def constant(self, value: Scalar) -> Array:
        return np.array([_residue(value)], np.int64)

    def affine(self, shift: Scalar, scale: Scalar, x: Array) -> Array:
        factor = _residue(scale)
        return (_residue(shift) + factor * x) % _PRIME if factor else self.constant(shift)

    def mix(self, parts: Sequence[tuple[Scalar, Array]]) -> Array:
        require_within("atoms", sum(len(x) for _, x in parts), self.job)
        residues: Array = np.sort(np.concatenate([x for _, x in parts]))
        return residues.compress(np.append(True, residues[1:] != residues[:-1]))

    def noisy(self, law: InfiniteLaw, x: Array) -> Array:
        raise _Uncountable

    def averaged(self, draw: Draw, x: Array) -> Array:
        raise _Uncountable

    def mean(self, x: Array) -> Array:
        raise _Uncountable

    def project(self, projection: Projection, x: Array) -> Array:
        raise _Uncountable

    def choose(self, state: int, options: Sequence[Array], ties: Ties) -> Array:
        raise _Uncountable

    def fix(
        self, body: Callable[[Field[Array]], Field[Array]], guess: Field[Array] | None = None
    ) -> Field[Array]:
        raise _Uncountable


def _residues(atoms: Column) -> Array:
    if not atoms.is_rational:
        return np.array([_residue(x) for x in atoms.values()], np.int64)
    unit = _residue(fmpq(1, atoms.denominator))
    return (atoms.numerators % _PRIME).astype(np.int64) * unit % _PRIME


def _residue(x: Scalar) -> int:
    if isinstance(x, Formula):
        if not x.ring.only_symbols:
            raise _Uncountable
        point = [fmpq(crc32(symbol.name.encode())) for symbol in x.ring.generators]
        above, below = _residue(x.numerator(*point)), _residue(x.denominator(*point))
    else:
        above, below = int(x.p % _PRIME), int(x.q % _PRIME)
    if not below:
        raise _Uncountable
    return above * pow(below, -1, _PRIME) % _PRIME
