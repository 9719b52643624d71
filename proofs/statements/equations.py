"""Ready-made equations: an estimate is a fixed point, and two operators are equal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy

import exactrl as rl
from exactrl.distributions import InfiniteLaw
from exactrl.numbers import (
    POSITIVE,
    NumberLike,
    Observer,
    certainly,
    observed,
    read_count,
)
from proofs.claims.domains import Domain, return_functions, value_functions
from proofs.claims.relations import Relation, all_of, eq
from proofs.claims.verdicts import ClaimError, Step, Verdict, text_of
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.operators.invariants import keeps_values
from proofs.kernel.operators.trajectories import agree
from proofs.kernel.runs.footprints import watched
from proofs.provers.bounds import ALL_MDPS, models, require_operator, scope_of
from proofs.provers.guards import free_symbols
from proofs.statements.derived import Check

_BY_TRAJECTORIES = frozenset(
    {Axiom.INDUCTION, Axiom.MARKOV, Axiom.PURE_CALLBACKS, Axiom.EVALUATION}
)


def _same(a: Mapping[Any, Any], b: Mapping[Any, Any]) -> Relation:
    """Two laws that are not both finite are equal if their CDFs are."""
    if any(isinstance(x, InfiniteLaw) for x in (*a.values(), *b.values())):
        return eq(rl.kolmogorov(a, b), 0)
    return eq(a, b)


class _OnMdps(Check):
    def __init__(
        self,
        operators: Sequence[rl.Operator],
        on: rl.MDP | None,
        policy: Any,
        size: NumberLike | None,
    ) -> None:
        for operator in operators:
            require_operator(operator, on, policy)
        self._operators, self._on, self._policy = operators, on, policy
        self.size = None if size is None else read_count(size, "size", least=1)

    def symbols(self) -> Iterable[sympy.Symbol]:
        return free_symbols(*self._operators, self._on) or ()

    def _models(self, size: int) -> dict[str, Domain]:
        return models(self._on, self._policy, states=size)


class FixedPoint(_OnMdps):
    def __init__(
        self,
        operator: rl.Operator,
        candidate: Any,
        on: rl.MDP | None,
        policy: Any,
        size: NumberLike | None,
    ) -> None:
        super().__init__([operator], on, policy, size)
        self._operator, self._candidate = operator, candidate
        name = getattr(candidate, "__name__", None) or text_of(candidate)
        self.text = f"{name} is a fixed point of {operator!r}"
        if on is not None and not callable(candidate):
            operator.apply(on, candidate, policy, times=0)  # This only checks the estimate.

    def derive(self) -> Verdict:
        conclusion = Step(f"So {self.text}.", "conclusion")
        if self._on is not None:
            steps = [*self._by_one_backup(self._on), conclusion]
            axioms = frozenset({Axiom.PURE_CALLBACKS, Axiom.EVALUATION})
            return self.proved("the given MDP and policy", axioms, steps, general=False)
        if self._candidate is not rl.value:
            raise NoRule("the rules for all MDPs cover only the candidate exactrl.value")
        axioms, lines = keeps_values(self._operator)
        return self.proved(ALL_MDPS, axioms, [*lines, conclusion])

    def _by_one_backup(self, mdp: rl.MDP) -> list[Step]:
        observer = Observer()
        try:
            with observed(observer):
                before, after = watched(self._sides)(mdp, self._policy)
                why = _same(after, before).failure([])
        except NoRule:
            raise
        except Exception as error:
            raise NoRule(f"one backup raises {type(error).__name__}: {error}") from None
        if why or observer.escapes:
            raise NoRule(why() if why else f"one backup depends on {observer.escapes[0]}")
        return [Step(f"One exact backup gives {text_of(after)}, as before.", "evaluation")]

    def _sides(self, mdp: rl.MDP, pi: Any) -> tuple[Any, Any]:
        given = self._candidate(mdp, pi) if callable(self._candidate) else self._candidate
        before, after = (self._operator.apply(mdp, given, pi, times=k) for k in (0, 1))
        return before, after

    def instance(self, mdp: rl.MDP, pi: Any) -> Relation:
        before, after = self._sides(mdp, pi)
        return _same(after, before)

    def domains(self, size: int) -> Mapping[str, Domain]:
        return self._models(size)

    def shapes_suffice(self) -> bool:
        return self._on is not None or super().shapes_suffice()


class Equality(_OnMdps):
    def __init__(
        self,
        operators: tuple[rl.Operator, rl.Operator],
        on: rl.MDP | None,
        policy: Any,
        values_only: bool,
        size: NumberLike | None,
    ) -> None:
        super().__init__(operators, on, policy, size)
        if not isinstance(values_only, bool):
            raise ClaimError(f"values_only must be True or False, not {text_of(values_only)}")
        self._values_only = values_only
        kinds = "values" if values_only else "values and on laws"
        self.text = f"{operators[0]!r} equals {operators[1]!r} on {kinds}"

    def derive(self) -> Verdict:
        if self._on is not None and not certainly(1 - self._on.discount, POSITIVE):
            raise NoRule("the rule is for gamma < 1")
        first, second = self._operators
        steps = [*agree(first, second, self._values_only), Step(f"So {self.text}.", "markov")]
        scope = scope_of(self._on) if self._on else f"{ALL_MDPS}, estimates by state"
        return self.proved(scope, _BY_TRAJECTORIES, steps, general=self._on is None)

    def domains(self, size: int) -> Mapping[str, Domain]:
        laws = {} if self._values_only else {"eta": return_functions(atoms=size)}
        return {**self._models(size), "v": value_functions(), **laws}

    def instance(self, mdp: rl.MDP, pi: Any, v: Any, eta: Any = None) -> Relation:
        def on(estimate: Any) -> Relation:
            return _same(*(operator.apply(mdp, estimate, pi) for operator in self._operators))

        # Values come first, as a law may have no closed form.
        on_values = on(v)
        return on_values if eta is None or not on_values else all_of(on_values, on(eta))

    def shapes_suffice(self) -> bool:
        return (self._on is not None and self._values_only) or super().shapes_suffice()


def fixed_point(
    operator: rl.Operator,
    candidate: Any,
    on: rl.MDP | None = None,
    policy: Any = None,
    *,
    size: NumberLike | None = None,
) -> FixedPoint:
    """State that the operator leaves the candidate unchanged, on all finite MDPs or `on` one.

    The candidate is an estimate, or a function that makes one from an MDP and a policy. With
    `size`, the statement is only about MDPs of up to that many states and 2 actions.

    Examples:
        >>> fixed_point(rl.lambda_return("1/2"), rl.value).check().status
        'proved'
        >>> fixed_point(rl.no_loop, rl.value).check().status
        'refuted'
    """
    return FixedPoint(operator, candidate, on, policy, size)


def equality(
    first: rl.Operator,
    second: rl.Operator,
    on: rl.MDP | None = None,
    policy: Any = None,
    *,
    values_only: bool = False,
    size: NumberLike | None = None,
) -> Equality:
    """State that two operators agree on every estimate by state, on all finite MDPs or `on` one.

    With `size`, the statement is only about up to that many states and atoms, and 2 actions.

    Examples:
        >>> equality(rl.continuing, rl.bellman, values_only=True).check().status
        'proved'
        >>> equality(rl.continuing, rl.bellman).check().status
        'refuted'
    """
    return Equality((first, second), on, policy, values_only, size)
