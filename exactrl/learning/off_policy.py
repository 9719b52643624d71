"""Evaluating a target policy pi from the trajectories of a behaviour policy mu.

    (R Q)(x, a) = Q(x, a) + E_mu[sum over t of gamma^t c_1 ... c_t e_t]
    e_t = R_t + gamma E_pi Q(X_(t+1), .) - Q(X_t, A_t)

The operators differ in the trace c. Each leaves the action values of pi as they are.

References:
    Munos, Stepleton, Harutyunyan and Bellemare, Safe and efficient off-policy reinforcement
    learning, 2016.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exactrl.errors import ExactRLError, Undefined
from exactrl.learning.readings import on_values, pooled
from exactrl.linear import solve
from exactrl.mdp import MDP, read_policy
from exactrl.mdp.columns import Weights
from exactrl.mdp.outcomes import ENDED, where
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Exact,
    NumberLike,
    Range,
    Reader,
    Scalar,
    as_callback,
    is_list,
    precedes,
    quoted,
    read_probabilities,
    read_within,
    require_function,
    show,
    total,
    vanishes,
)
from exactrl.operators import Field, Operator, Reading, Survey, bellman, interpret
from exactrl.operators.equations import Value
from exactrl.operators.terms import HERE
from exactrl.operators.terms.extensions import Extension, Follow

# An action's probability under mu times its trace at lambda = 1, from those under pi and mu.
Carry = Callable[[Scalar, Scalar], Scalar]


@dataclass(frozen=True, eq=False, repr=False)
class _Traces(Extension):
    name: str
    carry: Carry
    behaviour: PolicyLike
    decay: Scalar

    def is_by_action(self, mdp: MDP) -> bool:
        return True

    def meaning(self, reading: Reading[Any], follow: Follow) -> Field[Any]:
        values, estimate = on_values(self, reading, by_action=True), follow(HERE)
        mdp, target = values.dynamics.mdp, values.dynamics.policy
        carried = self._carried(mdp, target)

        if isinstance(values, Survey):
            values.recurs = True
            return pooled(values, estimate)

        def backup(ahead: Sequence[Value]) -> Field[Value]:
            return interpret(bellman, values, lambda y: NOUGHT if y == ENDED else ahead[y])

        # The sum telescopes to R Q = r + gamma P W, with W = (pi - mu c) Q + mu c R Q by state.
        def update(ahead: Sequence[Value]) -> list[Value]:
            result, entries = backup(ahead), []
            for y, weights in enumerate(target):
                parts = [(w, estimate((y, a))) for a, w in weights]
                for a, w in carried[y]:
                    parts += [(-w, estimate((y, a))), (w, result((y, a)))]
                entries.append(values.mix(parts))
            return entries

        try:
            return values.as_estimate(backup(values.solved(len(target), update)))
        except Undefined:
            raise self._divergence() from None

    def _carried(self, mdp: MDP, target: list[Weights]) -> list[Weights]:
        """Return mu c for the actions of each state."""
        try:
            behaviour = read_policy(mdp, self.behaviour)
        except ExactRLError as error:
            raise error.at("the behaviour policy") from None
        carried: list[Weights] = []
        for x, (pi, mu) in enumerate(zip(map(dict, target), behaviour, strict=True)):
            carried.append([])
            for a, chance in mu:
                try:
                    weight = self.decay * self.carry(pi.get(a, NOUGHT), chance)
                except ExactRLError as error:
                    raise error.at(where(mdp.states[x], mdp.choices[x][a].action)) from None
                if not vanishes(weight):
                    carried[x].append((a, weight))
        if isinstance(self.carry, _OwnTrace) and not _is_summable(mdp, carried):
            raise self._divergence()
        return carried

    def _divergence(self) -> Undefined:
        return Undefined(f"the discounted traces of {self!r} have no finite sum on this MDP")

    def scalars(self) -> Iterator[Scalar]:
        found = [self.decay]

        def noted(row: list[Scalar], state: Any) -> list[Scalar]:
            found.extend(row)
            return row

        _with_probabilities(self.behaviour, noted)
        return iter(found)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        behaviour = _with_probabilities(self.behaviour, lambda row, _: list(map(function, row)))
        return _traces(self.name, self.carry, behaviour, function(self.decay))

    def __repr__(self) -> str:
        behaviour = quoted(self.behaviour) if isinstance(self.behaviour, str | None) else "..."
        return f"{self.name}({behaviour}, lam={show(self.decay)})"


def _is_summable(mdp: MDP, carried: list[Weights]) -> bool:
    """The powers of M >= 0 have a sum just when x = 1 + M x has a positive solution."""
    if all(mdp.discount * total([w for _, w in weights]) < 1 for weights in carried):
        return True
    rows: list[dict[int, Scalar]] = [{} for _ in carried]
    for x, weights in enumerate(carried):
        for a, weight in weights:
            for p, y, _ in mdp.choices[x][a].outcomes:
                if y != ENDED:
                    rows[x][y] = rows[x].get(y, NOUGHT) + weight * p
    try:
        return all(x > 0 for x in solve(rows, mdp.discount, [ONE] * len(rows)))
    except Undefined:
        return False


def _with_probabilities(policy: PolicyLike, change: Callable[[list[Any], Any], list[Any]]) -> Any:
    """Copy a policy whose MDP is not yet known, changing each state's list of probabilities."""

    def entry(state: Any, given: Any) -> Any:
        if isinstance(given, Mapping):
            return dict(zip(given, change(list(given.values()), state), strict=True))
        # A tuple may be an action.
        is_row = is_list(given) and not isinstance(given, tuple)
        return change(list(given), state) if is_row else given

    if isinstance(policy, Mapping):
        return {state: entry(state, given) for state, given in policy.items()}
    if is_list(policy):
        return [entry(*pair) for pair in enumerate(policy)]
    return policy


def _traces(name: str, carry: Carry, behaviour: PolicyLike, lam: NumberLike) -> Operator:
    read = Reader(behaviour, lam)

    def probabilities(row: list[Any], state: Any) -> list[Scalar]:
        return read_probabilities(row, f"the behaviour policy in state {quoted(state)}", read)

    decay = read_within(lam, "lambda", read)
    return _Traces(name, carry, _with_probabilities(behaviour, probabilities), decay)


def _truncated(pi: Scalar, mu: Scalar) -> Scalar:
    return pi if precedes(pi, mu) else mu


def _by_target(pi: Scalar, mu: Scalar) -> Scalar:
    return mu * pi


def _uncorrected(pi: Scalar, mu: Scalar) -> Scalar:
    return mu


def _corrected(pi: Scalar, mu: Scalar) -> Scalar:
    return pi if mu else NOUGHT


@dataclass(frozen=True)
class _OwnTrace:
    trace: Callable[[Any, Any], NumberLike]

    def __call__(self, pi: Scalar, mu: Scalar) -> Scalar:
        if not mu:
            return NOUGHT
        with as_callback():
            c = self.trace(Exact(pi), Exact(mu))
        return mu * read_within(c, "the trace", Reader(pi, mu), Range(NOUGHT, low_closed=True))


def retrace(behaviour: PolicyLike, lam: NumberLike = 1) -> Operator:
    """Return Retrace, whose trace is lambda min(1, pi/mu). The target pi is `apply`'s policy.

    Examples:
        >>> bandit = MDP({"x": {"a": [(1, "x", 0)], "b": [(1, "x", 0)]}}, gamma="1/2")
        >>> retrace("uniform").apply(bandit, {("x", "a"): 1, ("x", "b"): 1}, {"x": "a"})
        {('x', 'a'): 1/3, ('x', 'b'): 1/3}
    """
    return _traces("retrace", _truncated, behaviour, lam)


def tree_backup(behaviour: PolicyLike, lam: NumberLike = 1) -> Operator:
    """Return tree backup, whose trace is lambda pi."""
    return _traces("tree_backup", _by_target, behaviour, lam)


def q_lambda(behaviour: PolicyLike, lam: NumberLike = 1) -> Operator:
    """Return Q(lambda), whose trace is lambda. Far from the behaviour policy it may diverge."""
    return _traces("q_lambda", _uncorrected, behaviour, lam)


def importance_sampling(behaviour: PolicyLike, lam: NumberLike = 1) -> Operator:
    """Return per-decision importance sampling, whose trace is lambda pi/mu."""
    return _traces("importance_sampling", _corrected, behaviour, lam)


def traces(
    behaviour: PolicyLike, trace: Callable[[Any, Any], NumberLike], lam: NumberLike = 1
) -> Operator:
    """Return the operator whose trace is lambda trace(pi, mu), which must not be negative.

    `trace` is given an action's probabilities under the two policies, where mu > 0.
    """
    require_function(trace, "a trace", "pi", "mu")
    return _traces("traces", _OwnTrace(trace), behaviour, lam)
