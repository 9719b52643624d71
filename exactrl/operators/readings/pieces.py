"""Laws in terms of unknowns, for the fixed points of projected operators."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from exactrl.distributions.mixtures import Explicit, mixed_images
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Scalar, form, vanishes
from exactrl.operators.equations import Value
from exactrl.operators.equations.systems import System
from exactrl.operators.interpreter import Field
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.size_limits import require_within


class Block(NamedTuple):
    """A law in terms of unknowns. If it `is_blurred`, only its mean is right."""

    atoms: Sequence[Value]
    weights: Sequence[Scalar]
    is_blurred: bool = False


class Piece(NamedTuple):
    """The law of shift + scale * Z, where Z has the law of a block; and its weight.

    The `noise` is the law of an independent draw that is added to it.
    """

    weight: Scalar
    shift: Scalar
    scale: Scalar
    block: Any
    noise: Explicit | None = None


Pieces = list[Piece]

ORIGIN = Block([NOUGHT], [ONE])


def _scaled(noise: Explicit | None, scale: Scalar) -> Explicit | None:
    return None if noise is None else mixed_images([(ONE, noise, NOUGHT, scale)])


class PieceReading(ModelReading[Pieces]):
    """A law is a mixture of images of blocks. Each projection makes a block of new unknowns."""

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self.system = System()

    def constant(self, value: Scalar) -> Pieces:
        return [Piece(ONE, value, NOUGHT, ORIGIN)]

    def affine(self, shift: Scalar, scale: Scalar, x: Pieces) -> Pieces:
        if vanishes(scale):
            return self.constant(shift)
        return [
            Piece(w, shift + scale * a, scale * b, block, _scaled(noise, scale))
            for w, a, b, block, noise in x
        ]

    def mix(self, parts: Sequence[tuple[Scalar, Pieces]]) -> Pieces:
        pooled: dict[Hashable, Piece] = {}
        for weight, pieces in parts:
            for w, shift, scale, block, noise in pieces:
                key = form(shift), form(scale), id(block), id(noise)
                earlier = pooled[key].weight if key in pooled else NOUGHT
                pooled[key] = Piece(earlier + weight * w, shift, scale, block, noise)
        require_within("atoms", sum(len(p.block.atoms) for p in pooled.values()), "a fixed point")
        return list(pooled.values())

    def fix(
        self, body: Callable[[Field[Pieces]], Field[Pieces]], guess: Field[Pieces] | None = None
    ) -> Field[Pieces]:
        raise NoClosedForm("it looks unboundedly far ahead before it projects")

    @staticmethod
    @abstractmethod
    def law(x: Pieces, solution: Sequence[Scalar]) -> Explicit:
        """Put the values of the unknowns in."""
