"""The contraction modulus of an operator: an upper bound by rules, a lower one by example."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from typing import Any, NamedTuple

import sympy

import exactrl as rl
from exactrl.notebook import Displayed
from exactrl.numbers import (
    NOUGHT,
    POSITIVE,
    Range,
    Result,
    Scalar,
    brief,
    certainly,
    expression_of,
    quoted,
    show,
    substituted,
    vanishes,
)
from proofs.claims.verdicts import ClaimError, Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.laws import Declared, Laws, laws_at_a_state
from proofs.kernel.operators.gains import Bound
from proofs.kernel.operators.matrices import matrix_of
from proofs.provers.bounds import DISCOUNTS, Setting, caveat_of, premises, steps_of
from proofs.provers.chains import approaching
from proofs.provers.extremal import most_stretched
from proofs.provers.witnesses import POSITIVE_DISCOUNTS, Example, candidates, typical

_STATES_IN_ALL_EXAMPLES = 2000


@dataclass(frozen=True, repr=False)
class Modulus(Displayed):
    """Bounds on the least b such that d(Tu, Tv) <= b d(u, v) for all estimates u and v.

    Attributes:
        upper: A bound that the kernel derived, or None where no rule applies.
        lower: A ratio that `witness` reaches. Where gamma is a symbol, it holds for 0 < gamma < 1.
        tight: Whether the two are shown to be equal.
        reason: Why there is no upper bound, or a caveat on it.
        attained: False where `lower` is the limit of a family, of which `witness` is a member.
        steps: The derivation of both bounds, line by line.
    """

    _layouts = "proofs.statements.layouts"

    upper: Result | None
    lower: Result
    tight: bool
    scope: str
    axioms: tuple[str, ...]
    witness: Mapping[str, Any] | None
    reason: str = field(default="", compare=False)
    attained: bool = True
    steps: tuple[Step, ...] = field(default=(), compare=False)

    def __hash__(self) -> int:
        return hash((self.upper, self.lower))

    @property
    def scope_of_both(self) -> str:
        """The scope of the lower bound too, which leaves out gamma = 0."""
        return self.scope.replace("0 <= gamma", "0 < gamma")

    def __repr__(self) -> str:
        if self.upper is None:
            return f"modulus >= {brief(self.lower)}; no upper bound, as {self.reason}"
        lower = "modulus =" if self.tight else f"{brief(self.lower)} <= modulus <="
        scope = self.scope_of_both
        return f"{lower} {brief(self.upper)} ({scope}){self.reason and '; '}{self.reason}"


class _Lower(NamedTuple):
    ratio: Scalar
    example: Example | None
    is_attained: bool = True

    def step(self) -> Step:
        at = self.example.described if self.example else "any input"
        if self.is_attained:
            text = f"At {at}, distances are multiplied by {show(self.ratio)} or more."
            return Step(text, "witness", 0, expression_of(self.ratio))
        text = f"On ever longer chains such as {at}, the ratio tends to {show(self.ratio)}."
        return Step(text, "chains", 0, expression_of(self.ratio))


def declared_laws(assuming: Any, metric: rl.Metric) -> list[Declared]:
    """Read the statements that a user vouches for."""
    stated = list(assuming) if isinstance(assuming, Iterable) else [assuming]
    for law in stated:
        if not hasattr(law, "declared"):
            raise ClaimError(
                "only proofs.regularity, proofs.homogeneity and proofs.convexity can be assumed, "
                f"and not {quoted(law)}"
            )
    return [law.declared(metric) for law in stated]


def modulus(
    operator: rl.Operator,
    metric: rl.Metric,
    on: rl.MDP | None = None,
    policy: Any = None,
    *,
    assuming: Any = (),
) -> Modulus:
    """Bound the operator's modulus in the metric, over all finite MDPs or `on` a given one.

    `assuming` lists laws of the metric, such as `regularity(metric)`, to take on trust where
    they cannot be derived. Those that are used appear in the scope and among the axioms.

    Examples:
        >>> m = modulus(rl.bellman, rl.cramer)
        >>> m.upper, m.lower, m.tight
        (sqrt(gamma), sqrt(gamma), True)
    """
    setting = Setting(operator, metric, on, policy, declared_laws(assuming, metric))
    try:
        stretches = setting.bounds()
        reason = caveat_of(stretches)
    except NoRule as error:
        stretches, reason = [], str(error)
    spans = [stretch.discounts for stretch in stretches] or [DISCOUNTS]
    uppers = [stretch.bound.factor for stretch in stretches]
    lowers = [_lower(setting, span, bound) for span, bound, _ in stretches]
    lowers = lowers or [_lower(setting, DISCOUNTS, None)]
    example = lowers[-1].example
    return Modulus(
        upper=_by_discount(spans, uppers) if stretches else None,
        lower=_by_discount(spans, [lower.ratio for lower in lowers]),
        tight=bool(stretches) and all(map(_meet, spans, uppers, (x.ratio for x in lowers))),
        scope=setting.scope(stretches),
        axioms=premises(stretches),
        witness=example.arguments if example else None,
        reason=reason,
        attained=all(lower.is_attained for lower in lowers),
        steps=(*steps_of(stretches), lowers[-1].step()),
    )


def _meet(discounts: Range, upper: Scalar, lower: Scalar) -> bool:
    gap = upper - lower
    is_point = discounts.low == discounts.high
    return vanishes(substituted(gap, rl.gamma, discounts.inside) if is_point else gap)


def _by_discount(spans: Sequence[Range], values: Sequence[Scalar]) -> Result:
    pieces = []
    for value, run in groupby(zip(map(expression_of, values), spans, strict=True), lambda x: x[0]):
        span = list(run)[-1][1]
        relation = sympy.Le if span.high_closed else sympy.Lt
        pieces.append((value, span.high == 1 or relation(rl.gamma, expression_of(span.ends[1]))))
    return pieces[0][0] if len(pieces) == 1 else sympy.Piecewise(*pieces)


def known_laws(metric: rl.Metric) -> Laws | None:
    try:
        return laws_at_a_state(metric)
    except NoRule:
        return None


def _lower(setting: Setting, discounts: Range, bound: Bound | None) -> _Lower:
    laws, best = known_laws(setting.metric), _Lower(NOUGHT, None)
    if bound and laws and (chain := approaching(setting, laws, bound.factor)):
        return _Lower(bound.factor, chain, is_attained=False)
    for example, ratio in _ratios(setting, discounts & POSITIVE_DISCOUNTS, bound, laws):
        if ratio is not None and (not best.example or _is_better(ratio, best.ratio, discounts)):
            best = _Lower(ratio, example)
            if bound and _meet(discounts, bound.factor, ratio):
                break
    return best


def _ratios(
    setting: Setting, discounts: Range, bound: Bound | None, laws: Laws | None
) -> Iterator[tuple[Example, Scalar | None]]:
    operator, metric, on, policy = setting.operator, setting.metric, setting.on, setting.policy
    if on is not None and bound and Axiom.MATRIX_NORMS in bound.axioms:
        vector = most_stretched(matrix_of(operator, on, policy), metric)
        example = Example(on, policy, on.by_state([NOUGHT] * len(vector)), on.by_state(vector))
        # An eigenvector's ratio is its eigenvalue, and a run would only reach it the long way.
        if metric == rl.norm(2):
            yield replace(example, name="u = 0 and a top singular vector v of A"), bound.factor
        else:
            yield example, example.ratio(setting, discounts, True)
    most = None if on is None else max(2, _STATES_IN_ALL_EXAMPLES // len(on.states))
    for example in islice(candidates(setting, laws, bound), most):
        yield example, example.ratio(setting, discounts, laws is not None)


def _is_better(ratio: Scalar, best: Scalar, discounts: Range) -> bool:
    """Any ratio is a true lower bound, so where two cross, either may be kept."""
    try:
        return certainly(typical(ratio, discounts) - typical(best, discounts), POSITIVE)
    except rl.ExactRLError:
        return False
