"""Finding out what an operator does on an MDP, since a step's callback cannot be read."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from exactrl.distributions import InfiniteLaw
from exactrl.distributions.draws import Draw
from exactrl.distributions.finite.projections import Clip, Projection, Quantile
from exactrl.numbers import Scalar, vanishes
from exactrl.operators.interpreter import Field
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.terms import Operator
from exactrl.operators.terms.ties import Ties


class Reach(IntEnum):
    """How much of the estimate may reach a result."""

    NOTHING = 0
    SUMMARY = 1  # Finitely many numbers: means, quantiles, or masses on a grid.
    ATOMS = 2


class Survey(ModelReading[Reach]):
    """Notes the kinds of term that it meets.

    Attributes:
        projections: One projection of each kind that it met.
        reach: For each place, how much of the estimate its result may depend on.
    """

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self.projections: dict[type, Projection] = {}
        self.takes_means = self.chooses = self.recurs = False
        self.reach: list[Reach] = []

    @property
    def is_affine(self) -> bool:
        """Whether all that it met is affine on values, where a quantile changes nothing."""
        return not self.chooses and self.projections.keys() <= {Quantile}

    def constant(self, value: Scalar) -> Reach:
        return Reach.NOTHING

    def affine(self, shift: Scalar, scale: Scalar, x: Reach) -> Reach:
        return Reach.NOTHING if vanishes(scale) else x

    def mix(self, parts: Sequence[tuple[Scalar, Reach]]) -> Reach:
        return max(x for _, x in parts)

    def noisy(self, law: InfiniteLaw, x: Reach) -> Reach:
        return x

    def averaged(self, draw: Draw, x: Reach) -> Reach:
        return x

    def mean(self, x: Reach) -> Reach:
        self.takes_means = True
        return min(x, Reach.SUMMARY)

    def project(self, projection: Projection, x: Reach) -> Reach:
        self.projections[type(projection)] = projection
        return x if isinstance(projection, Clip) else min(x, Reach.SUMMARY)

    def choose(self, state: int, options: Sequence[Reach], ties: Ties) -> Reach:
        self.chooses = True
        return max(options)

    def fix(
        self, body: Callable[[Field[Reach]], Field[Reach]], guess: Field[Reach] | None = None
    ) -> Field[Reach]:
        """Return the least reach that the body keeps."""
        self.recurs, places = True, self.dynamics.places
        before, current = None, [Reach.NOTHING] * len(places)
        while current != before:
            before, current = current, self.entries(body(self.field_of(current)), places)
        return self.field_of(current)


def survey(operator: Operator, dynamics: Dynamics) -> Survey:
    """Follow the operator from every place. That raises an error if it lacks a policy."""
    found = Survey(dynamics)
    found.reach = found.applied(operator, [Reach.ATOMS] * len(dynamics.places))
    return found
