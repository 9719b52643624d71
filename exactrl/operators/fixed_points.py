"""Exact fixed points."""

from collections.abc import Callable, Sequence
from typing import Any

from exactrl.distributions import Distribution
from exactrl.errors import NoClosedForm, Undefined
from exactrl.mdp import MDP
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import Scalar, Table
from exactrl.operators.application import finite_depth
from exactrl.operators.dynamics import Dynamics, ModelReading
from exactrl.operators.interpreter import Field, interpret
from exactrl.operators.on_laws import LawReading
from exactrl.operators.on_values import ValueReading
from exactrl.operators.terms import Operator, require_operator


def fixed_point(
    operator: Operator, mdp: MDP, policy: PolicyLike = None, *, by_action: bool = False
) -> Table:
    """Return the only estimate that the operator leaves as it is, or raise `Undefined`.

    It is a value function, unless the operator takes a mean, as `one_step` does. Then it is a
    distribution for each state. With `by_action`, the estimate is by (state, action).

    Examples:
        >>> from exactrl import bellman, no_loop, one_step
        >>> coin = MDP({"x": [("1/2", "x", 0), ("1/2", "x", 1)]}, gamma="1/2")
        >>> fixed_point(bellman, coin), fixed_point(no_loop, coin)
        ({'x': 1}, {'x': 1/2})
        >>> fixed_point(one_step, coin)
        {'x': Distribution({1/2: 1/2, 3/2: 1/2})}
    """
    require_operator(operator)
    dynamics = Dynamics(mdp, policy, by_action)
    reading = _NotingMeans(dynamics)
    with finite_depth():
        try:
            solution = reading.fix(lambda values: interpret(operator, reading, values))
        except Undefined:
            raise Undefined(
                f"{operator!r} has no fixed point on this MDP, or more than one"
            ) from None
        results: list[Any] = reading.entries(solution, dynamics.places)
        if reading.took_a_mean:
            results = _laws_with_means(operator, dynamics, results)
    return mdp.by_action(results) if by_action else mdp.by_state(results)


def _laws_with_means(
    operator: Operator, dynamics: Dynamics, means: list[Scalar]
) -> list[Distribution]:
    shape = _BeyondTheMean(dynamics)
    needs_more = interpret(operator, shape, shape.field_of([True] * len(means)))
    if any(map(needs_more, dynamics.places)):
        raise NoClosedForm(
            f"{operator!r} reads both the mean of its estimate and the rest of it, so its fixed "
            "point need not have finitely many atoms. For the means, pass operator.mean()."
        )
    # The operator sees only means, so any estimate with the right ones goes to the fixed point.
    reading = LawReading(dynamics)
    image = interpret(operator, reading, reading.field_of(list(map(reading.constant, means))))
    return [Distribution.of(x.law) for x in reading.entries(image, dynamics.places)]


class _NotingMeans(ValueReading):
    took_a_mean = False

    def mean(self, x: Any) -> Any:
        self.took_a_mean = True
        return x


class _BeyondTheMean(ModelReading[bool]):
    """Whether a term's result may depend on more of the estimate than its means."""

    def constant(self, value: Scalar) -> bool:
        return False

    def affine(self, shift: Scalar, scale: Scalar, x: bool) -> bool:
        return x

    def mix(self, parts: Sequence[tuple[Scalar, bool]]) -> bool:
        return any(x for _, x in parts)

    def mean(self, x: bool) -> bool:
        return False

    def fix(
        self, body: Callable[[Field[bool]], Field[bool]], guess: Field[bool] | None = None
    ) -> Field[bool]:
        return self.field_of([True] * len(self.dynamics.places))
