"""The contraction modulus of an operator: an upper bound by rules, a lower one by example."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    POSITIVE,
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
from proofs.claims.verdicts import ClaimError
from proofs.kernel.axioms import NoRule, labels
from proofs.kernel.gains import Bound, bound_on_all_mdps, bound_on_mdp
from proofs.kernel.laws import laws_of
from proofs.provers.witnesses import Example, examples, signs_for_positive_gamma, small_mdps

ALL_MDPS = "all finite MDPs and policies, 0 <= gamma < 1"
_TRIAL_GAMMA = fmpq(2, 3)


@dataclass(frozen=True, repr=False)
class Modulus:
    """Bounds on the least b such that d(Tu, Tv) <= b d(u, v) for all estimates u and v.

    Attributes:
        upper: A bound that the kernel derived, or None where no rule applies.
        lower: The ratio at `witness`. If it depends on gamma, it holds for 0 < gamma < 1.
        tight: Whether the two are shown to be equal.
        reason: Why there is no upper bound, if there is none.
    """

    upper: Result | None
    lower: Result
    tight: bool
    scope: str
    axioms: tuple[str, ...]
    witness: Mapping[str, Any] | None
    reason: str = ""

    def __hash__(self) -> int:
        return hash((self.upper, self.lower))

    def __repr__(self) -> str:
        if self.upper is None:
            return f"modulus >= {brief(self.lower)}; no upper bound, as {self.reason}"
        lower = "modulus =" if self.tight else f"{brief(self.lower)} <= modulus <="
        return f"{lower} {brief(self.upper)} ({self.scope})"


def modulus(
    operator: rl.Operator, metric: rl.Metric, on: rl.MDP | None = None, policy: Any = None
) -> Modulus:
    """Bound the operator's modulus in the metric, over all finite MDPs or `on` a given one.

    Examples:
        >>> m = modulus(rl.bellman, rl.cramer)
        >>> m.upper, m.lower, m.tight
        (sqrt(gamma), sqrt(gamma), True)
    """
    require_setting(operator, metric, on, policy)
    bound, reason = None, ""
    try:
        bound = upper_bound(operator, metric, on, policy)
    except NoRule as error:
        reason = str(error)
    lower: Scalar = NOUGHT
    best = None
    for example in _examples(metric, on, policy, rl.gamma):
        ratio = example.ratio(operator, metric)
        if ratio is not None and (best is None or _is_better(ratio, lower)):
            lower, best = ratio, example
            if bound and vanishes(bound.factor - lower):
                break
    return Modulus(
        upper=expression_of(bound.factor) if bound else None,
        lower=expression_of(lower),
        tight=bound is not None and vanishes(bound.factor - lower),
        scope=scope_of(on),
        axioms=labels(bound.axioms) if bound else (),
        witness={"mdp": best.mdp, "pi": best.policy, "u": best.u, "v": best.v} if best else None,
        reason=reason,
    )


def scope_of(on: rl.MDP | None) -> str:
    return ALL_MDPS if on is None else "the given MDP and policy"


def require_setting(operator: object, metric: object, on: rl.MDP | None, policy: Any) -> None:
    if not isinstance(operator, rl.Operator):
        raise ClaimError(f"expected an operator such as exactrl.bellman, not {quoted(operator)}")
    if not isinstance(metric, rl.Metric):
        raise ClaimError(f"expected a metric such as exactrl.wasserstein(1), not {quoted(metric)}")
    if on is None and policy is not None:
        raise ClaimError("a policy belongs to one MDP, so pass that as on=")
    if on is not None:
        rl.visitations(on, policy, horizon=0)  # This reports a bad MDP or policy.


def upper_bound(operator: rl.Operator, metric: rl.Metric, on: rl.MDP | None, policy: Any) -> Bound:
    """Return the kernel's bound, once plain runs on numbers have failed to contradict it.

    The runs prove nothing. They catch code that treats symbols and numbers differently.
    """
    laws = laws_of(metric)
    if on is None:
        bound = bound_on_all_mdps(operator, laws)
    else:
        bound = bound_on_mdp(operator, laws, on, policy)
    for example in _examples(metric, on, policy, _TRIAL_GAMMA):
        ratio = example.ratio(operator, metric)
        if ratio is not None and certainly(_at_trial_gamma(ratio - bound.factor), POSITIVE):
            raise NoRule(
                f"the rules give {show(bound.factor)}, yet a run on numbers has the ratio "
                f"{show(ratio)}, so the code does not treat symbols as it treats numbers"
            )
    return bound


def _examples(metric: rl.Metric, on: rl.MDP | None, policy: Any, gamma: Any) -> Iterable[Example]:
    for mdp in small_mdps(gamma) if on is None else [on]:
        yield from examples(mdp, policy, metric)


def _at_trial_gamma(x: Scalar) -> Scalar:
    try:
        return substituted(x, rl.gamma, _TRIAL_GAMMA)
    except rl.NumberError as error:
        raise NoRule(f"the bound is not defined at gamma = {_TRIAL_GAMMA}") from error


def _is_better(ratio: Scalar, best: Scalar) -> bool:
    """Any ratio is a true lower bound, so where two cross, either may be kept."""
    try:
        gain = ratio - best
        is_above = signs_for_positive_gamma(gain) <= NONNEGATIVE and not vanishes(gain)
        return is_above or certainly(_at_trial_gamma(gain), POSITIVE)
    except (NoRule, rl.Undecided):
        return False
