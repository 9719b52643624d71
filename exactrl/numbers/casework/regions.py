"""Sets of values of the symbols, cut out by comparisons, and known not to be empty."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Any

import sympy
from flint import fmpq

from exactrl.errors import ExactRLError, Undecided
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar, absorb, generator, quotient
from exactrl.numbers.algebra.ranges import symbol_range
from exactrl.numbers.algebra.rings import Role
from exactrl.numbers.casework.charts import chart_of
from exactrl.numbers.casework.points import BOTTOM, TOP, Point, Span, Spans, common
from exactrl.numbers.casework.solver import SECONDS, Solver
from exactrl.numbers.inputs.expressions import Values, replaced
from exactrl.numbers.signs.comparisons import ANY_SIGN, ZERO, Comparison, Signs
from exactrl.numbers.signs.deciding import possible_signs
from exactrl.numbers.signs.observers import Observer, observed

_SAMPLES = 24


class Workshop:
    """What the regions of one computation share."""

    def __init__(self) -> None:
        self._lines: dict[sympy.Symbol, Spans] = {}
        self._samples: dict[sympy.Symbol, list[fmpq]] = {}

    @cached_property
    def solver(self) -> Solver:
        return Solver()

    def line(self, symbol: sympy.Symbol) -> Spans:
        """Return the values that a symbol's own range and assumptions allow."""
        if symbol not in self._lines:
            spans: Spans = (Span.of(symbol_range(symbol)),)
            if symbol.is_zero is False:
                zero = Point.of(NOUGHT)
                spans = tuple(common(spans, (Span.between(BOTTOM, zero), Span.between(zero, TOP))))
            self._lines[symbol] = spans
        return self._lines[symbol]

    def sample(self, symbol: sympy.Symbol, number: int) -> fmpq:
        if symbol not in self._samples:
            random, span = Random(len(self._samples)), symbol_range(symbol)
            low = span.inside - 4 if span.low is None else span.low
            high = low + 8 if span.high is None else span.high
            drawn = [
                low + (high - low) * fmpq(random.randrange(1, 997), 997) for _ in range(_SAMPLES)
            ]
            whole = [fmpq(x.floor() or (1 if x > 0 else -1)) for x in drawn]
            self._samples[symbol] = whole if symbol.is_integer else drawn
        return self._samples[symbol][number]


class Sample(dict[sympy.Symbol, Scalar]):
    """A point of a region. A symbol that no condition has mentioned takes any allowed value."""

    def __init__(self, workshop: Workshop, number: int, values: Values) -> None:
        super().__init__(values)
        self._workshop, self._number = workshop, number

    def value(self, x: Scalar) -> Scalar | None:
        """Return x at this point, or None if it has no value there."""
        if not isinstance(x, Formula):
            return x
        if not x.ring.symbols <= self.keys():
            for symbol in sorted(x.ring.symbols - self.keys(), key=str):
                self[symbol] = self._workshop.sample(symbol, self._number)
        point: list[Any] = [self.get(g) for g in x.ring.generators]
        if all(type(coordinate) is fmpq for coordinate in point):
            return x.numerator(*point) / below if (below := x.denominator(*point)) else None
        try:
            with observed(Observer()):
                return replaced(x, self)
        except ExactRLError:
            return None

    def signs(self, x: Scalar) -> Signs:
        """Return the one sign of x at this point, or all three if that is not found."""
        try:
            return ANY_SIGN if (value := self.value(x)) is None else possible_signs(value)
        except Undecided:
            return ANY_SIGN

    def meets(self, conditions: Iterable[Comparison]) -> bool:
        return all(self.signs(c.difference) <= c.signs for c in conditions)


@dataclass(frozen=True)
class Region:
    """The values that meet the `givens`, which roles require, and the `conditions` of a case.

    A condition on one symbol narrows its line by exact real roots. A symbol that some condition
    ties to another is `linked`, and there a sample or the solver shows that values are left.
    """

    workshop: Workshop = field(default_factory=Workshop)
    roles: frozenset[Role] = frozenset()
    givens: tuple[Comparison, ...] = ()
    conditions: tuple[Comparison, ...] = ()
    lines: dict[sympy.Symbol, Spans] = field(default_factory=dict)
    linked: frozenset[sympy.Symbol] = frozenset()
    found: tuple[Sample, ...] | None = None

    def line(self, symbol: sympy.Symbol) -> Spans:
        return self.lines.get(symbol) or self.workshop.line(symbol)

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        if self.found is not None:
            return self.found
        drawn = (Sample(self.workshop, number, {}) for number in range(_SAMPLES))
        return tuple(x for x in drawn if x.meets(self.givens + self.conditions))

    def signs(self, x: Formula) -> Signs:
        """Return a set that holds every sign of x here, and for one symbol no other."""
        if not x.ring.only_symbols or len(x.ring.symbols) > 1:
            return x.signs
        return chart_of(x).signs_on(self.line(*x.ring.symbols))

    def some_point(self) -> Sample:
        """Return a point that lies in the region, unless its points are hard to find."""
        if self.linked and self.samples:
            return self.samples[0]
        return Sample(self.workshop, 0, {s: spans[0].inside for s, spans in self.lines.items()})

    def given(self, roles: frozenset[Role]) -> Region | None:
        """Return the part where the roles are met, or None if there is none."""
        region = self
        for role in sorted(roles - self.roles, key=str):
            x = absorb(role.expression)
            assert isinstance(x, Formula)
            if x.ring.has_branches:
                continue
            try:
                part = region.where(Comparison(x, role.signs))
            except Undecided:
                continue  # Without it there may be cases that no valid value reaches.
            if part is None:
                return None
            region = replace(
                part, givens=(*region.givens, part.conditions[-1]), conditions=self.conditions
            )
        return replace(region, roles=self.roles | roles)

    def where(self, comparison: Comparison, seconds: float = SECONDS) -> Region | None:
        """Return the part where the comparison holds, or None if there is none."""
        symbols, lines = comparison.difference.symbols, self.lines
        if len(symbols) == 1:
            [symbol] = symbols
            spans = common(
                self.line(symbol), chart_of(comparison.difference).where(comparison.signs)
            )
            if symbol.is_integer:
                spans = (s for s in map(Span.whole_numbers, spans) if s.start < s.end)
            if not (left := tuple(spans)):
                return None
            lines = lines | {symbol: left}
        conditions, linked, samples = (*self.conditions, comparison), self.linked, None
        if len(symbols) > 1 or not linked.isdisjoint(symbols):
            linked |= symbols
            samples = tuple(x for x in self.samples if x.meets([comparison]))
            if not samples and (samples := self._solved(self.givens + conditions, seconds)) is None:
                return None
        return Region(self.workshop, self.roles, self.givens, conditions, lines, linked, samples)

    def _solved(
        self, conditions: tuple[Comparison, ...], seconds: float
    ) -> tuple[Sample, ...] | None:
        solver = self.workshop.solver
        values = solver.example([solver.fact(c) for c in conditions], seconds)
        if values is None:
            return None
        sample = Sample(self.workshop, 0, values)
        if sample.meets(conditions):
            return (sample,)
        for c in conditions:
            ring = c.difference.trimmed.ring
            for place, g in enumerate(ring.generators):
                if len(ring.symbols) > 1 and g.free_symbols and g.args and place not in ring.roots:
                    raise Undecided(f"the solver cannot reason about {g}")
        return ()

    @cached_property
    def pinned(self) -> Values:
        """Values for the symbols that the conditions fix, in terms of the others."""
        values: dict[sympy.Symbol, Scalar] = {
            symbol: spans[0].inside
            for symbol, spans in self.lines.items()
            if len(spans) == 1 and spans[0].is_point
        }
        with observed(Observer()):
            for equation in self._equations():
                if found := _solved_for_a_symbol(replaced(equation, values)):
                    values = {s: replaced(x, found) for s, x in values.items()} | found
        return values

    def _equations(self) -> Iterator[Formula]:
        """Yield the linear forms that are zero, by one condition or by two opposite ones."""
        known: dict[Hashable, Signs] = {}
        for condition in self.givens + self.conditions if self.linked else ():
            x, signs = condition.difference.trimmed, condition.signs
            if x.ring.only_symbols and x.denominator.is_one():
                lead = x.numerator.leading_coefficient()
                key = x.ring.generators, str(x.numerator / lead)
                known[key] = known.get(key, ANY_SIGN) & {s if lead > 0 else -s for s in signs}
                if known[key] == ZERO:
                    yield x


def _solved_for_a_symbol(x: Scalar) -> dict[sympy.Symbol, Scalar]:
    if isinstance(x, Formula) and x.ring.only_symbols:
        for place, symbol in reversed(list(enumerate(x.ring.generators))):
            slope = x.numerator.derivative(place)
            if slope.is_constant() and not slope.is_zero():
                return {symbol: generator(symbol) - quotient(x.ring, x.numerator, slope)}
    return {}
