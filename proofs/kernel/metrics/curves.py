"""A user's function of one variable as smooth pieces, found by running it on a symbol."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.numbers import (
    NONZERO,
    NOUGHT,
    ONE,
    POSITIVE,
    ZERO,
    Comparison,
    Exact,
    Formula,
    Observer,
    Range,
    Scalar,
    Signs,
    absorb,
    certainly,
    expression_of,
    generator,
    is_real_everywhere,
    observed,
    possible_signs,
    read_number,
    settled,
    show,
    substituted,
    vanishes,
)
from proofs.claims.journals import legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.footprints import watched

X = sympy.Dummy("x", positive=True)
_MOST_PIECES = 32


def mentions(x: Scalar, *symbols: sympy.Symbol) -> bool:
    return isinstance(x, Formula) and not x.symbols.isdisjoint(symbols)


class Narrowed(Observer):
    """Decides the comparisons that are settled while one symbol stays in a range."""

    def __init__(self, symbol: sympy.Symbol, span: Range) -> None:
        super().__init__()
        self._ranges = {symbol: span}
        self.open: list[Comparison] = []

    def signs(self, x: Scalar) -> Signs:
        found = possible_signs(x, self._ranges)
        # The square of a root shows that it is not zero.
        is_nonzero = found > ZERO and possible_signs(x * x, self._ranges) == POSITIVE
        return found - ZERO if is_nonzero else found

    def decide(self, comparison: Comparison) -> bool:
        if (answer := settled(self.signs(comparison.difference), comparison.signs)) is not None:
            return answer
        self.open.append(comparison)
        return super().decide(comparison)


def _roots(comparisons: Iterable[Comparison], symbol: sympy.Symbol) -> Iterator[Scalar]:
    """Propose the values of a symbol at which a factor that is linear in it is zero."""
    for comparison in comparisons:
        x = comparison.difference.trimmed
        if not x.ring.only_symbols or symbol not in x.symbols:
            continue
        place = x.ring.generators.index(symbol)
        for factor, _ in x.numerator.factor()[1]:
            if factor.degrees()[place] == 1:
                level, at_one = (
                    substituted(Formula(x.ring, factor, x.ring.one), symbol, t)
                    for t in (NOUGHT, ONE)
                )
                if certainly(level - at_one, NONZERO):
                    yield level / (level - at_one)


def crossings(comparisons: Iterable[Comparison], symbol: sympy.Symbol) -> list[fmpq]:
    """Propose the rational values of a symbol at which comparisons change."""
    return sorted({x for x in _roots(comparisons, symbol) if isinstance(x, fmpq)})


def unit_of(function: Callable[[Any], Any], reach: fmpq | None = None) -> Scalar:
    """Return a positive number, in units of which the function may branch at rational points."""
    observer = Narrowed(X, Range(NOUGHT, reach))
    with suppress(NoRule):
        _run(function, generator(X), observer)
    thresholds = (x for x in _roots(observer.open, X) if isinstance(x, Formula))
    return next((x for x in thresholds if certainly(x, POSITIVE) and is_real_everywhere(x)), ONE)


def derivative(x: Scalar) -> Scalar:
    return read_number(expression_of(x).diff(X))


@dataclass(frozen=True)
class Piece:
    """A formula in `X` that gives the function on an open interval, and is smooth there."""

    span: Range
    value: Scalar

    @cached_property
    def slope(self) -> Scalar:
        return derivative(self.value)

    @cached_property
    def bend(self) -> Scalar:
        return derivative(self.slope)

    def has(self, x: Scalar, signs: Signs) -> bool:
        """Return whether x is shown to have one of these signs throughout the interval."""
        return Narrowed(X, self.span).signs(x) <= signs

    def is_smooth(self, x: Scalar) -> bool:
        generators = x.trimmed.ring.generators if isinstance(x, Formula) else ()
        return all(g == X or not g.has(X) or self._is_smooth_call(g) for g in generators)

    def _is_smooth_call(self, g: sympy.Expr) -> bool:
        if not isinstance(g, sympy.Pow | sympy.exp | sympy.log):
            return False
        first, *exponent = map(absorb, g.args)
        is_inside = isinstance(g, sympy.exp) or self.has(first, POSITIVE)
        return is_inside and self.is_smooth(first) and not any(mentions(e, X) for e in exponent)

    def described(self, name: str) -> Step:
        value = legible(self.value)
        return Step(f"For x in {self.span}, {name} = {value}.", "symbolic-runs", 0, value)


def limit(x: Scalar, end: fmpq) -> Scalar:
    """A smooth formula that has a value at an end of its interval tends to that value."""
    try:
        return substituted(x, X, end)
    except rl.ExactRLError:
        raise NoRule(f"{legible(x)} has no value at x = {end}") from None


def _run(function: Callable[[Any], Any], x: Scalar, observer: Observer) -> Scalar:
    try:
        with observed(observer):
            result = read_number(watched(function)(Exact(x)))
    except Exception as error:
        observer.escapes.append(f"{type(error).__name__}: {error}")
    if observer.escapes:
        raise NoRule(f"the metric's function cannot be followed on symbols: {observer.escapes[0]}")
    return result


def pieces_of(function: Callable[[Any], Any], reach: fmpq | None = None) -> list[Piece]:
    """Show that a function is 0 at 0, and continuous and piecewise smooth from there to `reach`."""
    pieces: list[Piece] = []
    waiting = [Range(NOUGHT, reach)]
    while waiting:
        span = waiting.pop()
        observer = Narrowed(X, span)
        try:
            pieces.append(piece := Piece(span, _run(function, generator(X), observer)))
        except NoRule:
            cuts = [x for x in crossings(observer.open, X) if x in span]
            if not cuts or len(pieces) + len(waiting) + len(cuts) >= _MOST_PIECES:
                raise
            waiting += [Range(*ends) for ends in pairwise([span.low, *cuts, span.high])][::-1]
            continue
        if not piece.is_smooth(piece.value):
            raise NoRule(f"{legible(piece.value)} is not shown to be smooth for x in {span}")
        for end in span.ends:
            if not vanishes(limit(piece.value, end) - _run(function, end, Observer())):
                raise NoRule(f"the metric's function is not shown to be continuous at {end}")
    if not vanishes(at_zero := limit(pieces[0].value, NOUGHT)):
        raise NoRule(f"the metric's function is {show(at_zero)} at 0")
    return pieces


def kinks(pieces: list[Piece]) -> list[Scalar]:
    """Return how much the slope rises at each joint."""
    return [
        limit(after.slope, after.span.ends[0]) - limit(before.slope, after.span.ends[0])
        for before, after in pairwise(pieces)
    ]
