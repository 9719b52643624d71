"""Terms read on laws whose atoms are known and whose weights are not: categorical fixed points.

The unknowns are the CDF at each point of a grid but the last. Unlike the masses, they need no
equation for their total, and their equations are as sparse as a chain's.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from exactrl.distributions import Distribution, InfiniteLaw, Masses
from exactrl.distributions.draws import Draw
from exactrl.distributions.finite.masses import ORIGIN as POINT
from exactrl.distributions.finite.masses import merged
from exactrl.distributions.finite.projections import Categorical, Ends, Projection, clipped
from exactrl.distributions.infinite import law_of, terms_of
from exactrl.distributions.infinite.projections import cell_means
from exactrl.distributions.infinite.terms import image, settled
from exactrl.distributions.mixtures import Explicit, finite_mean, independent_sum, mixed_images
from exactrl.errors import NoClosedForm, Undecided
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    Formula,
    Scalar,
    draws_in,
    form,
    show,
    total,
    vanishes,
)
from exactrl.operators.equations import Combination
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.pieces import ORIGIN, Piece, PieceReading, Pieces
from exactrl.operators.terms.ties import Ties, greedy_weights

_MOST_CONSTANTS = 16


class Grid(NamedTuple):
    """A law on known atoms. Its CDF there is the unknowns from `first` on, and then 1."""

    atoms: Sequence[Scalar]
    first: int
    mean: Scalar


class MassReading(PieceReading):
    """Where the operator `chooses` among actions, the estimate must have the right means."""

    def __init__(self, dynamics: Dynamics, chooses: bool) -> None:
        super().__init__(dynamics)
        self._chooses = chooses
        self._kernels: dict[Hashable, tuple[Any, list[Combination]]] = {}

    def noisy(self, law: InfiniteLaw, x: Pieces) -> Pieces:
        if any(map(draws_in, law.scalars())):
            raise NoClosedForm("an infinite law in the operator depends on a reward that has one")
        return [_with_noise(piece, law) for piece in x]

    def averaged(self, draw: Draw, x: Pieces) -> Pieces:
        pieces = []
        for piece in x:
            if draw.is_in(piece.weight) or draw.is_in(piece.scale):
                raise NoClosedForm("a weight or a scale depends on a reward with an infinite law")
            shift, slope = draw.line(piece.shift)
            if not vanishes(slope):
                piece = _with_noise(piece._replace(shift=shift), law_of(draw.image(slope)))
            pieces.append(piece)
        return pieces

    def mean(self, x: Pieces) -> NoReturn:
        raise NoClosedForm("both the atoms and the weights of a projected law are unknown")

    def project(self, projection: Projection, x: Pieces) -> Pieces:
        if self.open_draws and any(draws_in(number) for piece in x for number in piece[:3]):
            raise NoClosedForm("it projects before it averages over a reward with an infinite law")
        if not isinstance(projection, Categorical):
            if self._chooses:
                raise Undecided("clipping may change which action is greedy")
            return [_clipped(piece, projection.ends) for piece in x]
        size = len(projection.support) - 1
        constants: list[Scalar] = [NOUGHT] * size
        rows: list[dict[int, Scalar]] = [{} for _ in range(size)]
        for piece in x:
            weight, first = piece.weight, 0 if piece.block is ORIGIN else piece.block.first
            for i, (constant, coefficients) in enumerate(self._kernel(projection, piece)):
                constants[i] += weight * constant
                row = rows[i]
                for j, coefficient in coefficients.items():
                    row[first + j] = row.get(first + j, NOUGHT) + weight * coefficient
        grid = Grid(projection.support, self.system.size, _mean(x) if self._chooses else NOUGHT)
        self.system.define(grid.first, list(map(Combination, constants, rows)))
        return [Piece(ONE, NOUGHT, ONE, grid)]

    def _kernel(self, projection: Categorical, piece: Piece) -> list[Combination]:
        """Return the CDF of the piece's projection, in terms of the CDF of its block."""
        _, shift, scale, block, noise = piece
        key = id(projection.support), id(block.atoms), form(shift), form(scale), id(noise)
        if key not in self._kernels:
            atoms = Column.of(block.atoms).affine(shift, scale)
            if self._chooses:
                _require_inside(projection, atoms, noise)
            forms = (
                _projected_cdf(projection, atoms)
                if noise is None
                else _noisy_cdf(projection, atoms, noise)
            )
            # The objects are kept, so that their ids are not used again.
            self._kernels[key] = (projection, block, noise), forms
        return self._kernels[key][1]

    def choose(self, state: int, options: Sequence[Pieces], ties: Ties) -> Pieces:
        if all(x is options[0] for x in options):
            return options[0]
        means = list(map(_mean, options))
        weights = dict(greedy_weights(self.dynamics.mdp, state, means, ties, _no_law))
        # The other actions stay, with no weight, since they too must keep within the support.
        return self.mix([(weights.get(a, NOUGHT), x) for a, x in enumerate(options)])

    @staticmethod
    def law(x: Pieces, solution: Sequence[Scalar]) -> Explicit:
        def masses(block: Any) -> Masses:
            if block is ORIGIN:
                return POINT
            inner = Column.of(solution[block.first : block.first + len(block.atoms) - 1])
            cdf = Column.joined([Column.of([NOUGHT]), inner, Column.of([ONE])])
            return merged(Column.of(block.atoms), cdf.steps())

        def whole(piece: Piece) -> Explicit:
            law = mixed_images([(ONE, Distribution.of(masses(piece.block)), *piece[1:3])])
            return law if piece.noise is None else independent_sum(law, piece.noise)

        return mixed_images([(piece.weight, whole(piece), NOUGHT, ONE) for piece in x])


def _with_noise(piece: Piece, law: Explicit) -> Piece:
    if isinstance(law, Distribution) and len(law.masses.atoms) == 1:
        return piece._replace(shift=piece.shift + law.masses.atoms[0])
    return piece._replace(noise=law if piece.noise is None else independent_sum(law, piece.noise))


def _clipped(piece: Piece, ends: Ends) -> Piece:
    weight, shift, scale, block, noise = piece
    if noise is not None:
        raise NoClosedForm("it clips a law with infinitely many values and unknown weights")
    atoms = [clipped(shift + scale * x, ends) for x in block.atoms]
    if block is ORIGIN:
        return Piece(weight, atoms[0], NOUGHT, ORIGIN)
    return Piece(weight, NOUGHT, ONE, block._replace(atoms=atoms))


def _mean(x: Pieces) -> Scalar:
    means = [w * (a if block is ORIGIN else a + b * block.mean) for w, a, b, block, _ in x]
    noises = [w * finite_mean(law, "a greedy choice") for w, *_, law in x if law is not None]
    return total(means + noises)


def _no_law(action: int) -> NoReturn:
    raise Undecided("actions tie, and a rule for ties that reads their laws may leave none")


def _require_inside(projection: Categorical, atoms: Column, noise: Explicit | None) -> None:
    reach = [NOUGHT] if noise is None else [noise._support_end(side) for side in (-1, 1)]
    for x in (r if isinstance(r, float) else atoms[i] + r for i in (0, -1) for r in reach):
        if isinstance(x, float) or x < projection.support[0] or x > projection.support[-1]:
            raise Undecided(
                f"a backup can reach {show(x)}, outside the support, and that may change which "
                "action is greedy. Widen the support"
            )


def _noisy_cdf(projection: Categorical, atoms: Column, noise: Explicit) -> list[Combination]:
    """Sum by parts as below, where each atom stands for the noise moved to it."""
    law = settled(terms_of(noise))
    cdfs = [cell_means(projection, tuple(image(law, x, ONE))) for x in atoms.values()]
    rings = {x.ring for cdf in cdfs for x in cdf if isinstance(x, Formula)}
    constants = {g for ring in rings for g in ring.generators if not g.is_Symbol}
    if len(constants) > _MOST_CONSTANTS:
        raise NoClosedForm(
            f"its equations hold {len(constants)} irrational constants from {noise!r}, and at most "
            f"{_MOST_CONSTANTS} are solved for. Project that law on a grid first"
        )
    return [
        Combination(
            row[-1], {j: a - b for j, (a, b) in enumerate(pairwise(row)) if not vanishes(a - b)}
        )
        for row in zip(*cdfs, strict=True)
    ]


def _projected_cdf(projection: Categorical, atoms: Column) -> list[Combination]:
    """Sum by parts: if atom j alone gives the CDF K_j, then F gives K_last + F_j (K_j - K_j+1)."""
    size = len(projection.support) - 1
    if not size:
        return []
    found, shares = projection.shares(atoms)
    cells, kept = found.tolist(), shares.affine(ONE, -ONE).values()

    def cdf(j: int, i: int) -> Scalar:
        return kept[j] if i == cells[j] else ONE if i > cells[j] else NOUGHT

    forms = [Combination(cdf(-1, i), {}) for i in range(size)]
    for j in range(len(cells) - 1):
        for i in range(min(cells[j : j + 2]), max(cells[j : j + 2]) + 1):
            if not vanishes(gap := cdf(j, i) - cdf(j + 1, i)):
                forms[i].coefficients[j] = gap
    return forms
