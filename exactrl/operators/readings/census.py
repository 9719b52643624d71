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
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.shapes import POINT, Gaussian
from exactrl.distributions.infinite.terms import ATOMS_PER_SHAPE
from exactrl.numbers import NOUGHT, Column, Formula, Scalar
from exactrl.numbers.column import Array
from exactrl.numbers.sorting import starts_of_runs
from exactrl.operators.interpreter import Field, interpret
from exactrl.operators.readings.dynamics import Drawing, Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.terms import HERE, Affine, Operator
from exactrl.operators.terms.ties import Ties
from exactrl.size_limits import require_within

_PRIME = 2**31 - 1


class _Uncountable(Exception):
    """A number has no residue, or a term no count."""


def refuse_if_too_many_atoms(
    dynamics: Dynamics, stages: Sequence[Operator], done: int, estimate: Field[Masses | InfiniteLaw]
) -> None:
    laws = list(map(estimate, dynamics.places))
    are_finite = all(isinstance(law, Masses) for law in laws)
    census = _Census(dynamics) if are_finite else _VarianceCensus(dynamics)
    with suppress(_Uncountable):
        current = census.field_of(list(map(census.residues, laws)))
        for number in range(done, len(stages)):
            census.job = f"backup {number + 1:,} of {len(stages):,}"
            following = interpret(stages[number], census, current)
            atoms = 0
            for place in dynamics.places:
                atoms += census.bulk(following(place))
                require_within("atoms", atoms, census.job)
            current = census.as_estimate(following)


class _Census(ModelReading[Array]):
    """A law is the distinct residues of its atoms."""

    job = "a backup"

    def residues(self, law: Masses | InfiniteLaw) -> Array:
        assert isinstance(law, Masses)
        return _residues(law.atoms)

    def bulk(self, x: Array) -> int:
        return len(x)

    def constant(self, value: Scalar) -> Array:
        return np.array([_residue(value)], np.int64)

    def affine(self, shift: Scalar, scale: Scalar, x: Array) -> Array:
        factor = _residue(scale)
        return (_residue(shift) + factor * x) % _PRIME if factor else self.constant(shift)

    def mix(self, parts: Sequence[tuple[Scalar, Array]]) -> Array:
        require_within("atoms", sum(self.bulk(x) for _, x in parts), self.job)
        return _distinct(np.concatenate([x for _, x in parts]))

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


class _VarianceCensus(_Census):
    """A mixture of normal laws and atoms is the distinct residues of its variances."""

    def residues(self, law: Masses | InfiniteLaw) -> Array:
        shapes = [POINT] if isinstance(law, Masses) else [shape for shape, _ in terms_of(law)]
        if not all(isinstance(shape, Gaussian) or shape == POINT for shape in shapes):
            raise _Uncountable
        variances = [shape.variance if isinstance(shape, Gaussian) else NOUGHT for shape in shapes]
        return _distinct(_residues(Column.of(variances)))

    def bulk(self, x: Array) -> int:
        return len(x) + ATOMS_PER_SHAPE * (len(x) - 1)

    def constant(self, value: Scalar) -> Array:
        return super().constant(NOUGHT)

    def affine(self, shift: Scalar, scale: Scalar, x: Array) -> Array:
        factor = _residue(scale) ** 2 % _PRIME
        return factor * x % _PRIME if factor else self.constant(shift)

    def noisy(self, law: InfiniteLaw, x: Array) -> Array:
        return self._plus(self.residues(law), x)

    def drawn(self, drawing: Drawing, follow: Callable[[Operator], Field[Array]]) -> Field[Array]:
        """Count only where the draw shifts the estimate, as in a plain backup."""
        draw, term = drawing.draw, drawing.term
        if not isinstance(term, Affine) or term.inner is not HERE or draw.is_in(term.scale):
            raise _Uncountable
        noise = self.affine(NOUGHT, draw.line(term.shift)[1], self.residues(draw.law))
        moved = follow(term)
        return lambda place: self._plus(noise, moved(place))

    def _plus(self, x: Array, y: Array) -> Array:
        require_within("atoms", len(x) * len(y), self.job)
        return _distinct(np.add.outer(x, y).ravel() % _PRIME)


def _distinct(residues: Array) -> Array:
    ordered: Array = np.sort(residues)
    return ordered.take(starts_of_runs(ordered))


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
