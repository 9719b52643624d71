"""Upper bounds on a modulus: the kernel's, once runs on numbers have failed to contradict them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import exactrl as rl
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import NOUGHT, ONE, Exact, Range, Scalar, quoted, show, substituted
from exactrl.operators import Dynamics, survey
from proofs.claims import domains
from proofs.claims.domains import Domain
from proofs.claims.relations import Relation, le
from proofs.claims.verdicts import ClaimError, Step
from proofs.kernel.axioms import NoRule, labels
from proofs.kernel.metrics.curves import crossings
from proofs.kernel.metrics.laws import Declared, laws_given
from proofs.kernel.operators.gains import Bound
from proofs.kernel.operators.matrices import NORMS, matrix_norm, matrix_of
from proofs.kernel.operators.moduli import bound_on_all_mdps, bound_on_mdp
from proofs.kernel.operators.transitions import DISCOUNT
from proofs.provers.guards import guard

ALL_MDPS = "all finite MDPs with finite reward laws, any policy, 0 <= gamma < 1"
DISCOUNTS = Range(NOUGHT, ONE, low_closed=True)


class Stretch(NamedTuple):
    """A bound for the discounts in a range, and any caveat of its guard."""

    discounts: Range
    bound: Bound
    caveat: str


def require_operator(operator: object, on: object, policy: Any) -> None:
    if not isinstance(operator, rl.Operator):
        raise ClaimError(f"expected an operator such as exactrl.bellman, not {quoted(operator)}")
    if on is None and policy is not None:
        raise ClaimError("a policy belongs to one MDP, so pass that as on=")
    if on is not None:
        if not isinstance(on, rl.MDP):
            raise ClaimError(f"expected an MDP for on=, not {quoted(on)}")
        with suppress(rl.Undecided):  # This only checks the policy, if the operator needs one.
            survey(operator, Dynamics(on, policy))


def require_metric(metric: object) -> None:
    if not isinstance(metric, rl.Metric):
        raise ClaimError(f"expected a metric such as exactrl.wasserstein(1), not {quoted(metric)}")


def scope_of(on: rl.MDP | None) -> str:
    return ALL_MDPS if on is None else "the given MDP and policy, estimates by state"


def models(
    on: rl.MDP | None, policy: Any, discounts: Range = DISCOUNTS, states: int = 3
) -> dict[str, Domain]:
    if on is not None:
        return {"mdp": domains.one_of([on]), "pi": domains.one_of([policy])}
    drawn = domains.mdps(states, rewards="(-oo, oo)", gamma=str(discounts), episodic=True)
    return {"mdp": drawn, "pi": domains.policies()}


def distances(
    operator: rl.Operator, metric: rl.Metric, mdp: rl.MDP, pi: Any, u: Any, v: Any
) -> tuple[Any, Any]:
    """Return the distance between two estimates after a backup, and before it."""
    return metric(operator.apply(mdp, u, pi), operator.apply(mdp, v, pi)), metric(u, v)


@dataclass(frozen=True)
class Setting:
    """An operator and a metric, over all MDPs or `on` one."""

    operator: rl.Operator
    metric: rl.Metric
    on: rl.MDP | None = None
    policy: Any = None
    declared: Sequence[Declared] = ()

    def __post_init__(self) -> None:
        require_operator(self.operator, self.on, self.policy)
        require_metric(self.metric)

    @property
    def on_laws(self) -> bool:
        return isinstance(self.metric, ProbabilityMetric)

    def domains(self, discounts: Range = DISCOUNTS) -> dict[str, Domain]:
        """Return the domains in which to look for a counterexample to `contracts`."""
        estimates = domains.return_functions() if self.on_laws else domains.value_functions()
        return {**models(self.on, self.policy, discounts), "u": estimates, "v": estimates}

    def contracts(self, factor: Scalar, mdp: rl.MDP, **others: Any) -> Relation:
        after, before = distances(self.operator, self.metric, mdp, **others)
        if self.on is None:
            factor = substituted(factor, rl.gamma, mdp.discount)
        return le(after, Exact(factor) * before)

    def bound_on_mdp(self, by_action: bool = False) -> Bound:
        assert self.on is not None
        if self.metric in NORMS:
            try:
                matrix = matrix_of(self.operator, self.on, self.policy, by_action)
                return matrix_norm(matrix, self.metric)
            except NoRule:
                if self.metric != rl.sup_norm:
                    raise
        laws = laws_given(self.metric, self.declared)
        return bound_on_mdp(self.operator, laws, self.on, self.policy, by_action)

    def bounds(self) -> list[Stretch]:
        """Return a bound for each range of discounts in which the steps branch alike."""
        if self.on is not None:
            return [self._guarded(DISCOUNTS, self.bound_on_mdp())]
        laws = laws_given(self.metric, self.declared)
        whole = bound_on_all_mdps(self.operator, laws)
        if not (cuts := [x for x in crossings(whole.asked, DISCOUNT) if 0 < x < 1]):
            return [self._guarded(DISCOUNTS, whole)]
        spans = [
            span
            for low, high in pairwise([NOUGHT, *cuts, ONE])
            for span in (Range(low, high, low_closed=low == 0), Range(high, high, True, True))
        ]
        return [self._guarded(s, bound_on_all_mdps(self.operator, laws, s)) for s in spans[:-1]]

    def _guarded(self, discounts: Range, bound: Bound) -> Stretch:
        instance, derived = partial(self.contracts, bound.factor), show(bound.factor)
        derived += " from the assumed laws" if bound.assumptions else ""
        return Stretch(discounts, bound, guard(instance, self.domains(discounts), derived))

    def scope(self, stretches: Sequence[Stretch]) -> str:
        assumed = "; ".join(stretches[0].bound.assumptions) if stretches else ""
        return scope_of(self.on) + (assumed and f", assuming that {assumed}")


def premises(stretches: Sequence[Stretch]) -> tuple[str, ...]:
    """Return the axioms, and then the laws that were only declared."""
    axioms = frozenset().union(*(stretch.bound.axioms for stretch in stretches))
    assumed = dict.fromkeys(text for stretch in stretches for text in stretch.bound.assumptions)
    return (*labels(axioms), *(f"assumed: {text}" for text in assumed))


def caveat_of(stretches: Sequence[Stretch]) -> str:
    return max((stretch.caveat for stretch in stretches), default="")


def steps_of(stretches: Sequence[Stretch]) -> tuple[Step, ...]:
    if len(stretches) == 1:
        return stretches[0].bound.steps
    return tuple(
        step
        for discounts, bound, _ in stretches
        for step in (
            Step(f"Suppose that gamma is in {discounts}.", "split"),
            *(line._replace(depth=line.depth + 1) for line in bound.steps),
        )
    )
