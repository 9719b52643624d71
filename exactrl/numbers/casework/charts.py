"""Where on the line a formula in one symbol is negative, zero and positive."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import groupby, pairwise

import sympy
from flint import fmpq

from exactrl.errors import NumberError, Undecided
from exactrl.numbers.algebra.formula import (
    NOUGHT,
    ONE,
    Formula,
    Scalar,
    absorb,
    generator,
    quotient,
    total,
)
from exactrl.numbers.algebra.powers import exp, log, power
from exactrl.numbers.algebra.rings import joined
from exactrl.numbers.casework.points import BOTTOM, TOP, Point, Span, Spans, roots_of, united
from exactrl.numbers.inputs.expressions import replaced
from exactrl.numbers.memory import remembered
from exactrl.numbers.signs.comparisons import NONNEGATIVE, ZERO, Signs
from exactrl.numbers.signs.deciding import certainly, is_constant, possible_signs
from exactrl.numbers.signs.observers import Observer, observed
from exactrl.numbers.signs.polynomials import in_one_variable

Monomial = tuple[tuple[sympy.Expr, int], ...]


class Chart:
    """The sign on each stretch of the line. It is None where the formula is not a real number."""

    def __init__(self, points: list[Point], between: list[int | None], at: list[int | None]):
        stretches = [Span.between(*pair) for pair in pairwise([BOTTOM, *points, TOP])]
        self.cells = [(stretches[0], between[0])]
        for point, here, stretch, after in zip(points, at, stretches[1:], between[1:], strict=True):
            self.cells += [(Span.at(point), here), (stretch, after)]
        self._sets: dict[Signs, Spans] = {}

    def signs_on(self, spans: Spans) -> Signs:
        cells = (sign for cell, sign in self.cells if any(map(cell.overlaps, spans)))
        return frozenset(sign for sign in cells if sign is not None)

    def where(self, signs: Signs) -> Spans:
        if signs not in self._sets:
            self._sets[signs] = united(span for span, sign in self.cells if sign in signs)
        return self._sets[signs]


@remembered
def chart_of(x: Formula) -> Chart:
    """Chart a formula in one symbol, or raise `Undecided`.

    Examples:
        >>> from exactrl.numbers import POSITIVE, read_number
        >>> [span] = chart_of(read_number("1 - x - x^2")).where(POSITIVE)
        >>> span.start.point.expression, span.end.point.expression
        (-sqrt(5)/2 - 1/2, -1/2 + sqrt(5)/2)
    """
    x = x.trimmed
    if x.ring.only_symbols:
        return _rational_chart(x)
    [symbol] = x.symbols
    with observed(Observer()):  # The answer is kept, so it must not depend on a case.
        points = [point for point, _ in groupby(sorted(_critical_points(x, symbol)))]
        samples = [Span.between(*pair).inside for pair in pairwise([BOTTOM, *points, TOP])]
        between = [_sign_at(x, symbol, sample) for sample in samples]
        at = [
            _sign_at(x, symbol, point.value, is_crossing={*sides} == {-1, 1})
            for point, sides in zip(points, pairwise(between), strict=True)
        ]
    return Chart(points, between, at)


def _rational_chart(x: Formula) -> Chart:
    found = [
        (root, int(count), at)
        for polynomial, at in ((x.numerator, 0), (x.denominator, None))
        for factor, count in in_one_variable(polynomial, 0).factor()[1]
        for root in roots_of(factor)
    ]
    found.sort(key=lambda entry: entry[0])
    signs = [1 if x.numerator.leading_coefficient() > 0 else -1]
    for _, count, _ in reversed(found):
        signs.append(signs[-1] * (-1) ** count)
    return Chart([root for root, _, _ in found], [*signs[::-1]], [at for _, _, at in found])


def _sign_at(
    x: Formula, symbol: sympy.Symbol, value: Scalar, is_crossing: bool = False
) -> int | None:
    """These formulas are continuous where they are real, so they cross at a zero or a pole."""
    try:
        there = replaced(x, {symbol: value})
    except NumberError:
        return None
    [sign] = ZERO if is_crossing else possible_signs(there)
    return sign


def _critical_points(x: Scalar, symbol: sympy.Symbol) -> Iterator[Point]:
    """Yield points between which x is continuous and is not zero, or is nowhere real."""
    if not isinstance(x, Formula) or is_constant(x):
        return
    x = x.trimmed
    for g in x.ring.generators:
        if g.free_symbols and not isinstance(g, sympy.Symbol | sympy.Pow | sympy.exp | sympy.log):
            raise _no_method(g)
        if g.free_symbols and _may_alternate(g):
            raise _no_method(x.expression)
        for argument in g.args if g.free_symbols else ():
            yield from _critical_points(absorb(argument), symbol)
    for factor, _ in x.factors():
        if isinstance(factor, Formula) and factor.symbols:
            yield from _zeros(factor.trimmed, symbol)


def _may_alternate(g: sympy.Expr) -> bool:
    """A power such as (-1)^k is real at whole numbers alone, and changes sign with no zero."""
    if not g.is_Pow or g.exp.is_Rational:
        return False
    base = absorb(g.base)
    return (is_constant(base) or g.exp.is_integer) and not certainly(base, NONNEGATIVE)


def _zeros(x: Formula, symbol: sympy.Symbol) -> Iterator[Point]:
    """Yield at least the zeros of an irreducible polynomial in generators."""
    ring = x.ring
    if ring.only_symbols:
        yield from roots_of(in_one_variable(x.numerator, 0))
        return
    terms = _by_varying_part(x)
    algebraic = [ring.generators[place] for place in (*ring.roots, *ring.minimal_polynomials)]
    if (roots := _by_radicals(terms, symbol)) is not None:
        yield from map(Point.of, roots)
    elif len(terms) == 2 and all(terms.values()) and (logarithm := _logarithmic(terms)) is not None:
        yield from _critical_points(logarithm, symbol)
    elif algebraic:
        # An inner root is eliminated after those that contain it.
        yield from _critical_points(_norm(x, max(algebraic, key=sympy.count_ops)), symbol)
    elif isinstance(x.tree, sympy.log):
        yield from _critical_points(absorb(x.tree.args[0]) - 1, symbol)
    elif not isinstance(x.tree, sympy.exp | sympy.Pow):  # A power is 0 only where its base is.
        raise _no_method(x.expression)


def _by_varying_part(x: Formula) -> dict[Monomial, Scalar]:
    """Return the constant coefficient of each product of the generators that have symbols."""
    terms: dict[Monomial, Scalar] = {}
    for exponents, coefficient in x.numerator.terms():
        powers = [(g, int(n)) for g, n in zip(x.ring.generators, exponents, strict=True) if n]
        constants = (generator(g) ** n for g, n in powers if not g.free_symbols)
        key = tuple((g, n) for g, n in powers if g.free_symbols)
        terms[key] = terms.get(key, NOUGHT) + math.prod(constants, start=coefficient)
    return terms


def _by_radicals(terms: dict[Monomial, Scalar], symbol: sympy.Symbol) -> list[Scalar] | None:
    """Return at least the real roots of a binomial or a quadratic with any constants in it."""
    if any(g != symbol for powers in terms for g, _ in powers):
        return None
    by_degree = {sum(n for _, n in powers): c for powers, c in terms.items() if c != 0}
    degree = max(by_degree, default=0)
    if degree and by_degree.keys() == {0, degree}:
        ratio = -by_degree[0] / by_degree[degree]
        size = power(abs(ratio), fmpq(1, degree))
        return [size if ratio > 0 else -size] if degree % 2 else [-size, size] * (ratio > 0)
    if degree != 2:
        return None
    c, b, a = (by_degree.get(n, NOUGHT) for n in range(3))
    if (square := b * b - 4 * a * c) < 0:
        return []
    return [(side * power(square, fmpq(1, 2)) - b) / (2 * a) for side in (-1, 1)]


def _logarithmic(terms: dict[Monomial, Scalar]) -> Scalar | None:
    """Restate an equation between two products of exponentials, or in one logarithm."""
    (first, a), (second, b) = terms.items()
    powers = [*first, *((g, -n) for g, n in second)]
    (g, n), ratio = powers[0], -b / a
    if len(powers) == 1 and n == 1 and isinstance(g, sympy.log):
        return absorb(g.args[0]) - exp(ratio)
    if not all(isinstance(g, sympy.exp) or (g.is_Pow and not g.exp.is_Rational) for g, _ in powers):
        return None
    rates = (
        n * absorb(g.exp) * (ONE if g.base is sympy.E else log(absorb(g.base))) for g, n in powers
    )
    return total(list(rates)) - log(ratio) if ratio > 0 else ONE


def _norm(x: Formula, root: sympy.Expr) -> Scalar:
    """Multiply x by its conjugates in a root, which removes the root and keeps the zeros."""
    radicand = absorb(root.base) if root.is_Pow else None
    ring = joined(x.ring, radicand.ring) if isinstance(radicand, Formula) else x.ring
    place = ring.generators.index(root)
    if radicand is None:
        equation = ring.minimal_polynomials[place]
    else:
        above, below = radicand.parts_in(ring) if isinstance(radicand, Formula) else (radicand, 1)
        equation = ring.context.gen(place) ** ring.roots[place] * below - above
    norm = quotient(ring, x.parts_in(ring)[0].resultant(equation, place), ring.one)
    if is_constant(norm) and norm == 0:
        raise _no_method(x.expression)
    return norm


def _no_method(expression: sympy.Expr) -> Undecided:
    return Undecided(f"there is no exact method for the zeros of {expression}")
