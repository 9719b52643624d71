"""Runs on numbers of a statement that may have symbols. They can refute it, and prove nothing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, product
from time import monotonic
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    ZERO,
    Comparison,
    Formula,
    Observer,
    Parameter,
    Scalar,
    generator,
    holds,
    observed,
    possible_signs,
    read_number,
    replaced,
    report_escape,
    symbols_in,
)
from proofs.claims.domains import Domain, one_of
from proofs.claims.relations import Compareds, Relation, as_relation
from proofs.claims.runs import Ending
from proofs.claims.verdicts import assignments
from proofs.kernel.axioms import NoRule
from proofs.search.refuter import search
from proofs.search.trials import Trials

Instance = Callable[..., Any]
Values = Mapping[sympy.Symbol, Scalar]

UNGUARDED = "no run on numbers could be decided, so nothing has cross-checked the derivation"
_TRIALS, _SECONDS, _ATOMS, _MOST_POINTS = 40, 0.4, 2000, 64
_SIMPLE = [fmpq(1, 2), fmpq(2), fmpq(1), fmpq(3), fmpq(3, 2), fmpq(1, 4), fmpq(3, 4), fmpq(-1)]


def simple_values(symbol: sympy.Symbol) -> list[fmpq]:
    if isinstance(symbol, Parameter):
        return [x for x in (*_SIMPLE, symbol.range.inside) if x in symbol.range]
    allowed = (x for x in _SIMPLE if possible_signs(generator(symbol) - x) >= ZERO)
    return [x for x in allowed if x.q == 1 or not symbol.is_integer]


def free_symbols(*owners: Any) -> set[sympy.Symbol] | None:
    """Return the symbols of operators and MDPs, or None if a role confines one of them."""
    numbers = [x for owner in owners if owner is not None for x in owner.scalars()]
    is_confined = any(isinstance(x, Formula) and x.ring.roles for x in numbers)
    return None if is_confined else symbols_in(numbers)


def symbols_in_metric(metric: rl.Metric) -> set[sympy.Symbol]:
    """Return the symbols that show in one distance, as a user's function cannot be read."""
    pair = (rl.dirac(0), rl.empirical([0, 2])) if isinstance(metric, ProbabilityMetric) else (0, 2)
    try:
        return symbols_in([metric.root, metric.powered(*pair)])
    except Exception:
        return symbols_in([metric.root])  # A trial will report the error.


def at_simple_values(x: Scalar, given: Values) -> Scalar:
    return replaced(x, {s: given.get(s, simple_values(s)[0]) for s in symbols_in(x)})


class AtAPoint(Observer):
    """Decides comparisons at given values of the symbols, or without those at simple values."""

    def __init__(self, values: Values | None = None) -> None:
        super().__init__()
        self._values = values

    def decide(self, comparison: Comparison) -> bool:
        x = comparison.difference
        if self._values is not None and not x.symbols <= self._values.keys():
            raise rl.Undecided(f"{comparison} depends on the values of the symbols")
        return holds(at_simple_values(x, self._values or {}), comparison.signs)


@dataclass(frozen=True, eq=False)
class _Decided(Relation):
    why: Callable[[], str] | None

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        return self.why


def tolerant(instance: Instance) -> Instance:
    """A result with no closed form, such as a lambda-return's law, is no fault of a statement."""

    def run(**arguments: Any) -> Any:
        try:
            return instance(**arguments)
        except rl.NoClosedForm as error:
            raise rl.Undecided(str(error)) from None

    return run


def _at_a_point(instance: Instance) -> Instance:
    def run(symbols: Mapping[sympy.Symbol, Any] | None = None, **arguments: Any) -> Relation:
        observer = AtAPoint(symbols and {s: read_number(x) for s, x in symbols.items()})
        try:
            with observed(observer):
                return _Decided(as_relation(tolerant(instance)(**arguments)).failure([]))
        finally:
            for escape in observer.escapes:
                report_escape(escape)

    return run


def over_symbols(
    instance: Instance, domains: Mapping[str, Domain], symbols: Iterable[sympy.Symbol]
) -> tuple[Instance, Mapping[str, Domain]]:
    """Add an argument that gives simple values to symbols, which may take any in their ranges."""
    if not (ordered := sorted(symbols, key=str)):
        return tolerant(instance), domains
    points = islice(product(*map(simple_values, ordered)), _MOST_POINTS)
    values = one_of(dict(zip(ordered, point, strict=True)) for point in points)
    return _at_a_point(instance), {**domains, "symbols": values}


def guard(instance: Instance, domains: Mapping[str, Domain], derived: str) -> str:
    """Raise `NoRule` if runs on numbers contradict what was derived. Return any caveat.

    The runs catch code that treats symbols and numbers differently.
    """
    trials = Trials(_at_a_point(instance))
    with rl.limits(atoms=_ATOMS):
        search(trials, domains, monotonic() + _SECONDS, 0, _TRIALS)
    if trials.witness is not None:
        place = "; ".join(assignments(trials.witness))
        raise NoRule(f"the rules give {derived}, yet {trials.failure} in a run on numbers: {place}")
    if trials.endings[Ending.HELD]:
        return ""
    if trials.endings[Ending.FAULT]:
        raise NoRule(f"the rules give {derived}, yet on numbers {trials.fault}")
    return UNGUARDED
