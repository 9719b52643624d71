"""Points that show a region not to be empty, at a small part of the cost of asking a solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from random import Random
from typing import Any

import sympy
from flint import fmpq

from exactrl.errors import ExactRLError, Undecided
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar
from exactrl.numbers.algebra.ranges import symbol_range
from exactrl.numbers.casework.points import BOTTOM, TOP, Point, Span, Spans, common
from exactrl.numbers.casework.solver import Solver
from exactrl.numbers.inputs.expressions import Values, replaced
from exactrl.numbers.inputs.floats import simplest_between
from exactrl.numbers.signs.comparisons import ANY_SIGN, Comparison, Signs
from exactrl.numbers.signs.deciding import possible_signs
from exactrl.numbers.signs.observers import Observer, observed

SAMPLES = 24
_STEP = fmpq(1, 1024)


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
                low + (high - low) * fmpq(random.randrange(1, 997), 997) for _ in range(SAMPLES)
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

    def moved(self, x: Formula) -> Iterator[Sample]:
        """Propose points at a zero of x and just past it, each by changing one symbol."""
        if not isinstance(here := self.value(x), fmpq):
            return
        for symbol in sorted(x.symbols, key=str):
            start: Any = self[symbol]
            near = self._with(symbol, start + _STEP).value(x)
            if symbol.is_integer or not isinstance(near, fmpq) or near == here:
                continue
            root = start - here * _STEP / (near - here)
            margins = [(root - start) / 32] if here else [_STEP, -_STEP]
            past = [simplest_between(*sorted([root + d, root + 2 * d])) for d in margins]
            for value in (*past, root):
                if value in symbol_range(symbol) and (value or symbol.is_zero is not False):
                    yield self._with(symbol, value)

    def _with(self, symbol: sympy.Symbol, value: Scalar) -> Sample:
        return Sample(self._workshop, self._number, self | {symbol: value})
