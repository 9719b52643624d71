"""Exact fixed points."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exactrl.control import optimal
from exactrl.distributions import dirac
from exactrl.distributions.finite.projections import Categorical, Clip, Projection
from exactrl.distributions.mixtures import Explicit
from exactrl.errors import NoClosedForm, Undecided, Undefined
from exactrl.linear.refusals import singular
from exactrl.mdp import MDP
from exactrl.mdp.model import require_mdp
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import NOUGHT, Table, by_cases, reciprocal, total
from exactrl.operators.equations import Value
from exactrl.operators.equations.systems import System
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_atoms import AtomReading
from exactrl.operators.readings.on_laws import LawReading, held, released
from exactrl.operators.readings.on_masses import MassReading
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.readings.pieces import PieceReading
from exactrl.operators.readings.surveys import Reach, Survey, survey
from exactrl.operators.standard import Optimality
from exactrl.operators.terms import HERE, Here, Mix, Operator, require_operator
from exactrl.operators.terms.extensions import Extension, needs_actions


@by_cases
def fixed_point(
    operator: Operator, mdp: MDP, policy: PolicyLike = None, *, by_action: bool = False
) -> Table:
    """Return the only estimate that the operator leaves as it is.

    It is a value function, unless the operator takes a mean, as `one_step` does, or has a
    categorical or quantile projection. Then it is a distribution for each state. With
    `by_action`, the estimate is by (state, action).

    Raises `Undefined` unless there is exactly one, and `Undecided` where that cannot be told.

    Examples:
        >>> from exactrl.operators import bellman, categorical, no_loop, quantile
        >>> coin = MDP({"x": [("1/2", "x", 0), ("1/2", "x", 1)]}, gamma="1/2")
        >>> fixed_point(bellman, coin), fixed_point(no_loop, coin)
        ({'x': 1}, {'x': 1/2})
        >>> fixed_point(categorical([0, 1, 2]) @ bellman, coin)
        {'x': Distribution({0: 1/4, 1: 1/2, 2: 1/4})}
        >>> fixed_point(quantile(2) @ bellman, coin)
        {'x': Distribution({0: 1/2, 1: 1/2})}
    """
    operator = _undamped(require_operator(operator))
    require_mdp(mdp)
    by_action = by_action or needs_actions(operator, mdp)
    dynamics = Dynamics(mdp, policy, by_action)
    # This makes a case of gamma = 1, where a cancelled pole could hide other fixed points.
    is_discounted = mdp.discount < 1
    found = survey(operator, dynamics)
    is_optimality = isinstance(operator, Optimality)
    try:
        if found.takes_means or found.projections.keys() - {Clip}:
            results: Sequence[Any] = _laws(operator, found)
        elif is_optimality and is_discounted and isinstance(mdp.discount, fmpq):
            # The same equations, which policy iteration solves ten times as fast.
            return optimal(mdp).action_value if by_action else optimal(mdp).value
        else:
            results = _fixed_values(operator, found)
    except Undefined as error:
        hint = ". For the best total reward, call optimal(mdp)." if is_optimality else ""
        if error.args != singular().args:
            hint = f": {error}"
        raise Undefined(
            f"{operator!r} has no fixed point on this MDP, or more than one{hint}"
        ) from None
    except (Undecided, NoClosedForm) as error:
        raise error.at(f"the fixed point of {operator!r}") from None
    return mdp.by_action(results) if by_action else mdp.by_state(results)


def _undamped(operator: Operator) -> Operator:
    """Mixing in the estimate itself, as a step size above 0 does, changes no fixed point."""
    if isinstance(operator, Mix):
        rest = [(weight, part) for weight, part in operator.parts if not isinstance(part, Here)]
        if 0 < len(rest) < len(operator.parts):
            if not (step_size := total([weight for weight, _ in rest])):
                return HERE
            unit = reciprocal(step_size)
            return Mix(tuple((weight * unit, part) for weight, part in rest))
    return operator


def _values(operator: Operator, reading: ValueReading) -> list[Any]:
    count = len(reading.dynamics.places)
    return list(reading.solved(count, lambda values: reading.applied(operator, values)))


def _fixed_values(operator: Operator, found: Survey) -> Sequence[Any]:
    dynamics = found.dynamics
    try:
        own = operator.solution(dynamics) if isinstance(operator, Extension) else None
        return own or _values(operator, ValueReading(dynamics))
    except NoClosedForm:
        if (repeated := _until_forgotten(operator, found)) is None:
            raise
    return ValueReading(dynamics).applied(repeated, [NOUGHT] * len(dynamics.places))


def _laws(operator: Operator, found: Survey) -> list[Explicit]:
    try:
        return _solved(operator, found)
    except (Undecided, NoClosedForm):
        if (repeated := _until_forgotten(operator, found)) is None:
            raise
    return _applied(repeated, found.dynamics, [dirac(0)] * len(found.reach))


def _until_forgotten(operator: Operator, found: Survey) -> Operator | None:
    """Where episodes are short, a few backups leave nothing of the first estimate."""
    reach, before, times = found.reach, None, 1
    while any(reach) and reach != before:
        reach, before, times = found.applied(operator, reach), reach, times + 1
    return None if any(reach) else operator._repeated(times)


def _solved(operator: Operator, found: Survey) -> list[Explicit]:
    dynamics = found.dynamics
    if Reach.ATOMS in found.reach:
        raise NoClosedForm(
            "part of the estimate passes through with no mean or projection, so there need not be "
            "finitely many atoms. For the means, pass operator.mean()."
        )
    if not found.projections:
        # The operator sees only means, so any estimate with the right ones goes to the fixed point.
        means = _values(operator, ValueReading(dynamics))
        return _applied(operator, dynamics, list(map(dirac, means)))
    start = [NOUGHT] * len(dynamics.places)
    if found.projections.keys() - {Clip} == {Categorical} and not found.takes_means:
        means = _unprojected_means(operator, dynamics) if found.chooses else start
        return _in_pieces(operator, MassReading(dynamics, found.chooses), means)
    # Some of these laws may have only their means right, which is all that the operator reads.
    return _applied(operator, dynamics, _in_pieces(operator, AtomReading(dynamics), start))


def _in_pieces(operator: Operator, reading: PieceReading, start: Sequence[Any]) -> list[Explicit]:
    """Back up until the result is the estimate, in the same unknowns. Then solve for them."""
    laws = list(map(reading.constant, start))
    # One backup finds the form of the result, and the next the numbers of its unknowns.
    for _ in range(4):
        reading.system, estimate = System(), laws
        laws = reading.applied(operator, estimate)
        if laws == estimate:
            solution = reading.system.solution()
            return [reading.law(x, solution) for x in laws]
    raise NoClosedForm("the number of its atoms depends on the estimate")


def _unprojected_means(operator: Operator, dynamics: Dynamics) -> list[Any]:
    try:
        return _values(operator, _Unprojected(dynamics))
    except Undefined:
        raise Undecided("the Bellman equation does not settle which actions are greedy") from None


def _applied(operator: Operator, dynamics: Dynamics, laws: Sequence[Explicit]) -> list[Explicit]:
    return list(map(released, LawReading(dynamics).applied(operator, list(map(held, laws)))))


class _Unprojected(ValueReading):
    """The means, as long as no mass falls outside a categorical projection's support."""

    def project(self, projection: Projection, x: Value) -> Value:
        return x
