"""The named laws with infinite support."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from exactrl.distributions.arguments import read_list
from exactrl.distributions.infinite.law import law_of
from exactrl.distributions.infinite.polynomials import (
    Polynomial,
    antiderivative,
    crossings,
    derivative,
    shifted,
    value_at,
)
from exactrl.distributions.infinite.shapes import Gaussian, Ladder, PowerTail, Ramp
from exactrl.distributions.infinite.terms import Term, term
from exactrl.errors import ModelError, NumberError
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    POSITIVE,
    NumberLike,
    Range,
    Reader,
    Scalar,
    in_role,
    is_constant,
    permitted,
    quoted,
    read_within,
    show,
    total,
    vanishes,
)
from exactrl.numbers.algebra.formula import inverse_of_nonzero


def Normal(mean: NumberLike = 0, deviation: NumberLike = 1) -> Any:
    """Return the normal law with this mean and standard deviation.

    Examples:
        >>> Normal(0, 3) + Normal(1, 4)
        Normal(1, 5)
    """
    read = Reader(mean, deviation)
    centre = read(mean, "the mean")
    spread = read_within(deviation, "the standard deviation", read, Range(NOUGHT, low_closed=True))
    return law_of([term(Gaussian(spread**2), [centre], [ONE])])


def Uniform(low: NumberLike = 0, high: NumberLike = 1) -> Any:
    """Return the uniform law on the interval from `low` to `high`.

    Examples:
        >>> Uniform(0, 2).variance()
        1/3
    """
    a, b = _read_interval(low, high, Reader(low, high), "a uniform law")
    return law_of(_ramps(a, b, [inverse_of_nonzero(b - a)]))


def Pareto(alpha: NumberLike) -> Any:
    """Return the law with P(Z > z) = z^-alpha for z >= 1.

    Examples:
        >>> Pareto(2).mean(), Pareto(2).variance()
        (2, oo)
    """
    index = read_within(alpha, "the tail index", Reader(), Range(NOUGHT))
    return law_of([term(PowerTail(index, ONE), [NOUGHT], [ONE])])


def Geometric(p: NumberLike) -> Any:
    """Return the number of trials up to the first success: j >= 1, with mass p (1 - p)^(j - 1).

    Examples:
        >>> Geometric("1 - gamma").mean()
        1/(1 - gamma)
    """
    chance = read_within(p, "the chance of success", Reader(), Range(NOUGHT, ONE, high_closed=True))
    return law_of([term(Ladder(1 - chance, ONE), [ONE], [ONE])])


def PiecewisePolynomial(
    pieces: Iterable[tuple[NumberLike, NumberLike, Iterable[NumberLike]]],
) -> Any:
    """Return the law whose density is c0 + c1 z + c2 z^2 + ... on each (low, high, [c0, c1, ...]).

    Examples:
        >>> PiecewisePolynomial([(0, 1, [0, 1]), (1, 2, [2, -1])]) == Uniform() + Uniform()
        True
    """
    rule = "a piecewise polynomial is a list of (low, high, coefficients)"
    entries = read_list(pieces, rule)
    read, spans, ramps, masses = Reader(entries), [], [], []
    for entry in entries:
        if not isinstance(entry, tuple | list | np.ndarray) or len(entry) != 3:
            raise ModelError(f"{rule}, and {quoted(entry)} is not one")
        low, high = _read_interval(entry[0], entry[1], read, "a piece")
        place = f"the piece from {show(low)} to {show(high)}"
        given = read_list(entry[2], f"{place}: the coefficients are a list from the constant up")
        density = [read(c, place) for c in given] or [NOUGHT]
        local = shifted(density, low)
        _require_nonnegative(local, low, high, place)
        spans.append((low, high))
        ramps += _ramps(low, high, density)
        masses.append(value_at(antiderivative(local), high - low))
    _require_disjoint(spans)
    if not vanishes((mass := total(masses)) - 1):
        raise ModelError(f"the density integrates to {show(mass)}, not to 1")
    return law_of(ramps)


def _read_interval(
    low: NumberLike, high: NumberLike, read: Reader, what: str
) -> tuple[Scalar, Scalar]:
    a, b = (read(end, f"an end of {what}") for end in (low, high))
    if not permitted(b - a, POSITIVE):
        raise NumberError(f"{what} needs low < high, and it has {show(a)} and {show(b)}")
    use = f"the length of {what}"
    return in_role(a, b - a, use, is_strict=True), in_role(b, b - a, use, is_strict=True)


def _ramps(low: Scalar, high: Scalar, density: Polynomial) -> list[Term]:
    """Switch each derivative of the density on at one end, and off at the other."""
    return [
        term(Ramp(k + 1), [low, high], [on * math.factorial(k), -off * math.factorial(k)])
        for k, (on, off) in enumerate(
            zip(shifted(density, low), shifted(density, high), strict=True)
        )
    ]


def _require_nonnegative(density: Polynomial, low: Scalar, high: Scalar, place: str) -> None:
    """The least value is at an end or where the slope changes sign."""
    points = [NOUGHT, high - low]
    if all(map(is_constant, [*density, high - low])):
        points += crossings(derivative(density), high - low)
    for t in points:
        if not permitted(value_at(density, t), NONNEGATIVE):
            raise ModelError(f"{place}: the density is negative at {show(low + t)}")


def _require_disjoint(spans: list[tuple[Scalar, Scalar]]) -> None:
    known = sorted(span for span in spans if all(map(is_constant, span)))
    for (_, end), (start, _) in pairwise(known):
        if start < end:
            raise ModelError(f"two pieces overlap just above {show(start)}")
