"""Terms read on laws whose weights are known and whose atoms are not: quantile fixed points."""

from collections.abc import Sequence

from exactrl.distributions import Distribution
from exactrl.distributions.finite.masses import merged
from exactrl.distributions.finite.projections import Categorical, Projection, Quantile
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Column, Scalar
from exactrl.operators.equations import Combination, Value, weighted_sum
from exactrl.operators.readings.pieces import Block, Piece, PieceReading, Pieces
from exactrl.operators.terms.ties import Ties


def _atoms(x: Pieces) -> list[tuple[Scalar, Value]]:
    def moved(atom: Value, shift: Scalar, scale: Scalar) -> Value:
        if isinstance(atom, Combination):
            [unknown] = atom.coefficients
            return Combination(shift, {unknown: scale})
        return shift + scale * atom

    return [
        (weight * w, moved(atom, shift, scale))
        for weight, shift, scale, block, _ in x
        for atom, w in zip(block.atoms, block.weights, strict=True)
    ]


class AtomReading(PieceReading):
    """Each atom of a block is one unknown."""

    def mean(self, x: Pieces) -> Pieces:
        return [Piece(ONE, NOUGHT, ONE, Block([self.system.named(weighted_sum(_atoms(x)))], [ONE]))]

    def project(self, projection: Projection, x: Pieces) -> Pieces:
        if any(piece.block.is_blurred for piece in x):
            raise NoClosedForm("both the atoms and the weights of a projected law are unknown")
        weights, atoms = zip(*_atoms(x), strict=True)
        if isinstance(projection, Quantile):
            chosen = self.system.quantiles(atoms, Column.of(weights), projection.levels)
            block = Block(chosen, projection.weights.values())
        elif projection.ends == (None, None):
            return x
        else:
            ends = [self.system.clipped(atom, projection.ends) for atom in atoms]
            block = Block(ends, weights, is_blurred=isinstance(projection, Categorical))
        return [Piece(ONE, NOUGHT, ONE, block)]

    def choose(self, state: int, options: Sequence[Pieces], ties: Ties) -> Pieces:
        if all(x is options[0] for x in options):
            return options[0]
        top = self.system.largest([weighted_sum(_atoms(x)) for x in options])
        return [Piece(ONE, NOUGHT, ONE, Block([top], [ONE], is_blurred=True))]

    @staticmethod
    def law(x: Pieces, solution: Sequence[Scalar]) -> Distribution:
        weights, atoms = zip(*_atoms(x), strict=True)
        values = [atom.at(solution) if isinstance(atom, Combination) else atom for atom in atoms]
        return Distribution.of(merged(Column.of(values), Column.of(weights)))
