"""The statement that an operator multiplies distances by at most a given factor."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any

import sympy

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    NumberLike,
    is_real_everywhere,
    show,
    substituted,
    symbols_in,
)
from proofs.claims.verdicts import Status, Step, Verdict
from proofs.kernel.axioms import NoRule
from proofs.kernel.metrics.curves import Narrowed, crossings
from proofs.kernel.metrics.laws import laws_of
from proofs.kernel.operators.moduli import bound_on_all_mdps
from proofs.kernel.operators.transitions import DISCOUNT
from proofs.provers.bounds import Setting, caveat_of, premises, steps_of
from proofs.provers.guards import free_symbols, over_symbols, symbols_in_metric
from proofs.provers.moduli import declared_laws, known_laws
from proofs.provers.witnesses import candidates
from proofs.statements.claims import Claim
from proofs.statements.derived import Derived, read_exactly
from proofs.statements.statement import DEFAULT_SECONDS, Statement, read_seconds
from proofs.statements.turns import FIRST_TRIALS

_NEAR_ONE = 99 * ONE / 100


class Contraction(Derived):
    def __init__(self, setting: Setting, factor: NumberLike) -> None:
        self._setting, self._factor = setting, read_exactly(factor, "the factor", setting.on)
        if setting.on is not None:
            self._factor = substituted(self._factor, rl.gamma, setting.on.discount)
        self.text = self._wording(show(self._factor))

    def _wording(self, factor: str) -> str:
        return (
            f"{self._setting.operator!r} has modulus at most {factor} in {self._setting.metric!r}"
        )

    def derive(self) -> Verdict:
        setting, stretches = self._setting, self._setting.bounds()
        factors = (
            show(bound.factor) + f" for gamma in {discounts}" * (len(stretches) > 1)
            for discounts, bound, _ in stretches
        )
        derived = self._wording(", ".join(factors))
        if not is_real_everywhere(self._factor):
            raise NoRule("the factor is not shown to be real")
        for discounts, bound, _ in stretches:
            if not Narrowed(rl.gamma, discounts).signs(self._factor - bound.factor) <= NONNEGATIVE:
                raise NoRule(f"the rules show only that {derived}")
        return Verdict(
            Status.PROVED,
            setting.scope(stretches),
            setting.on is None,
            premises(stretches),
            reason="\n".join(filter(None, [derived, caveat_of(stretches)])),
            steps=(*steps_of(stretches), Step(f"That is at most {show(self._factor)}.", "signs")),
        )

    def as_claim(self) -> Claim:
        instance = partial(self._setting.contracts, self._factor)
        return Claim(*over_symbols(instance, self._setting.domains(), self._symbols()))

    def search(
        self, seconds: float = DEFAULT_SECONDS, seed: int = 0, evaluations: int | None = None
    ) -> Verdict:
        deadline = monotonic() + read_seconds(seconds) / 2
        stated = self.as_claim()
        if evaluations is not None:
            return stated.search(seconds, seed, evaluations)
        verdict = stated.search(seconds / 4, seed, FIRST_TRIALS)
        if verdict.status == Status.REFUTED:
            return verdict
        hinted = self.refuted_at(stated, self._hints(), deadline)
        left = max(deadline + seconds / 2 - monotonic(), seconds / 4)
        return stated.search(left, seed) if hinted is None else hinted

    def _hints(self) -> Iterator[Mapping[str, Any]]:
        """Yield the examples of a lower bound, also at the discounts where a step branches."""
        setting, laws, bound = self._setting, known_laws(self._setting.metric), None
        with suppress(NoRule):
            bound = (
                None if setting.on else bound_on_all_mdps(setting.operator, laws_of(rl.sup_norm))
            )
        cuts = [x for x in crossings(bound.asked if bound else (), DISCOUNT) if 0 <= x < 1]
        between = [(low + high) / 2 for low, high in pairwise([NOUGHT, *cuts, ONE])]
        for gamma in [*between, *cuts, _NEAR_ONE][: 1 if setting.on else None]:
            yield from (example.arguments for example in candidates(setting, laws, bound, gamma))

    def _symbols(self) -> set[sympy.Symbol]:
        """Return the symbols, unless one is confined by its role more than by its range."""
        setting = self._setting
        others, of_metric = (
            free_symbols(setting.operator, setting.on),
            symbols_in_metric(setting.metric),
        )
        if others is None or (of_metric and known_laws(setting.metric) is None):
            return set()
        symbols = symbols_in(self._factor) | others | of_metric
        return symbols if setting.on else symbols - {rl.gamma}


def contraction(
    operator: rl.Operator,
    metric: rl.Metric,
    factor: NumberLike = rl.gamma,
    on: rl.MDP | None = None,
    policy: Any = None,
    *,
    assuming: Any = (),
) -> Statement:
    """State that d(Tu, Tv) <= factor * d(u, v), on all finite MDPs or `on` a given one.

    In the factor, gamma is the MDP's discount. `assuming` is as for `modulus`.

    Examples:
        >>> contraction(rl.bellman, rl.cramer, "sqrt(gamma)").check().status
        'proved'
        >>> contraction(rl.bellman, rl.cramer, "gamma").check().status
        'refuted'
    """
    return Contraction(
        Setting(operator, metric, on, policy, declared_laws(assuming, metric)), factor
    )
