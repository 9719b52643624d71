"""Sets of values of the symbols, cut out by comparisons, and known not to be empty."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy

from exactrl.errors import Undecided
from exactrl.numbers.algebra.formula import Formula, Scalar, absorb, generator, quotient
from exactrl.numbers.algebra.rings import Role
from exactrl.numbers.casework.charts import chart_of
from exactrl.numbers.casework.points import Span, Spans, common
from exactrl.numbers.casework.samples import SAMPLES, Sample, Workshop
from exactrl.numbers.casework.solver import SECONDS
from exactrl.numbers.inputs.expressions import Values, replaced
from exactrl.numbers.signs.comparisons import ANY_SIGN, ZERO, Comparison, Signs
from exactrl.numbers.signs.observers import Observer, observed

# How many of a region's points are moved, before the solver is asked.
_STARTS = 3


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
    def samples(self) -> list[Sample]:
        """Points of the region. Any that are found in its parts are added."""
        if self.found is not None:
            return list(self.found)
        drawn = (Sample(self.workshop, number, {}) for number in range(SAMPLES))
        return [x for x in drawn if x.meets(self.givens + self.conditions)]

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
            if not samples:
                if (samples := self._sought(comparison, seconds)) is None:
                    return None
                self.samples.extend(samples)
        return Region(self.workshop, self.roles, self.givens, conditions, lines, linked, samples)

    def _sought(self, comparison: Comparison, seconds: float) -> tuple[Sample, ...] | None:
        """Return None if the comparison holds nowhere here, else any rational point found."""
        conditions = (*self.givens, *self.conditions, comparison)
        for start in self.samples[:_STARTS]:
            for sample in start.moved(comparison.difference):
                if sample.meets(reversed(conditions)):
                    return (sample,)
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
