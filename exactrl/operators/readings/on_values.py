"""Terms read on value functions."""

from collections.abc import Callable, Sequence

from exactrl.distributions import InfiniteLaw
from exactrl.distributions.draws import Cut, Draw
from exactrl.distributions.finite.projections import Projection, clipped
from exactrl.distributions.mixtures import finite_mean
from exactrl.errors import NoClosedForm
from exactrl.numbers import ONE, Scalar, draws_in, largest
from exactrl.operators.equations import Combination, Value, as_combination, weighted_sum
from exactrl.operators.equations.systems import System
from exactrl.operators.interpreter import Field
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_models import ModelReading
from exactrl.operators.terms.ties import Ties

_EQUATION_WITH_DRAW = "a maximum, projection or recursion depends on a reward with an infinite law"


class ValueReading(ModelReading[Value]):
    """Every term is piecewise affine in the values, so a fixed point is one system to solve."""

    def __init__(self, dynamics: Dynamics) -> None:
        super().__init__(dynamics)
        self._system = System()

    def constant(self, value: Scalar) -> Value:
        return value

    def affine(self, shift: Scalar, scale: Scalar, x: Value) -> Value:
        if isinstance(x, Combination):
            coefficients = {unknown: scale * c for unknown, c in x.coefficients.items()}
            return Combination(shift + scale * x.constant, coefficients)
        return shift + scale * x

    def mix(self, parts: Sequence[tuple[Scalar, Value]]) -> Value:
        return weighted_sum(parts)

    def noisy(self, law: InfiniteLaw, x: Value) -> Value:
        return self.affine(finite_mean(law, "a term on values"), ONE, x)

    def averaged(self, draw: Draw, x: Value) -> Value:
        if not isinstance(x, Combination):
            return draw.expected(x)
        coefficients = {unknown: draw.expected(c) for unknown, c in x.coefficients.items()}
        return Combination(draw.expected(x.constant), coefficients)

    def _require_no_draw(self, values: Sequence[Value]) -> None:
        """An unknown is one number, so it cannot depend on a reward still to be averaged over."""
        for form in map(as_combination, values if self.open_draws else []):
            if any(map(draws_in, [form.constant, *form.coefficients.values()])):
                raise NoClosedForm(_EQUATION_WITH_DRAW)

    def mean(self, x: Value) -> Value:
        return x

    def project(self, projection: Projection, x: Value) -> Value:
        if isinstance(x, Combination):
            self._require_no_draw([x])
            return self._system.clipped(x, projection.ends)
        return clipped(x, projection.ends)

    def choose(self, state: int, options: Sequence[Value], ties: Ties) -> Value:
        if all(x is options[0] for x in options):
            return options[0]
        numbers = [x for x in options if not isinstance(x, Combination)]
        if len(numbers) == len(options):
            return largest(numbers)
        self._require_no_draw(options)
        return self._system.largest(options)

    def fix(
        self, body: Callable[[Field[Value]], Field[Value]], guess: Field[Value] | None = None
    ) -> Field[Value]:
        """Give each place an unknown."""
        places = self.dynamics.places
        return self.field_of(
            self.solved(
                len(places), lambda values: self.entries(body(self.field_of(values)), places)
            )
        )

    def solved(
        self, count: int, update: Callable[[Sequence[Value]], Sequence[Value]]
    ) -> Sequence[Value]:
        """Return the values that the update keeps. One solve inside another joins the outer."""
        system = self._system
        first = system.size
        unknowns = system.reserved(count)
        try:
            forms = update(unknowns)
        except Cut:
            raise NoClosedForm(_EQUATION_WITH_DRAW) from None
        self._require_no_draw(forms)
        system.define(first, forms)
        if first:
            return unknowns
        self._system = System()
        return system.solution()[:count]
