"""How the optimal actions depend on the discount."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_poly, fmpz_poly

from exactrl.control.methods.iteration import best_of, iterate
from exactrl.control.problems import Problem, Ties
from exactrl.control.solutions import Optimal, solution
from exactrl.errors import ModelError
from exactrl.mdp import MDP
from exactrl.mdp.rules import Rule
from exactrl.numbers import (
    NOUGHT,
    ONE,
    ZERO,
    Formula,
    Scalar,
    brief,
    denominator_of,
    generator,
    listed,
    quoted,
    vanishes,
)
from exactrl.numbers.algebra.ranges import gamma
from exactrl.numbers.casework.charts import chart_of
from exactrl.numbers.casework.points import Point, rational_between
from exactrl.numbers.signs.balls import ends
from exactrl.numbers.signs.polynomials import in_one_variable

_DIGITS_SHOWN = 8
_MOST_BISECTIONS = 6
_WINDOW_GRID = 2**24


class Breakpoint(sympy.Interval):  # type: ignore[misc]
    """The closed interval of one point, which `sympy.Interval` would turn into a `FiniteSet`."""

    def __new__(cls, start: Any, *_: Any) -> Any:
        return sympy.Basic.__new__(cls, start, start, sympy.false, sympy.false)


class _Regions(list[tuple[sympy.Interval, Optimal]]):
    """A list that prints within a screen: each interval, and the actions that are new there."""

    def __repr__(self) -> str:
        lines = listed(range(len(self)), self._line, "regions", separator="\n  ")
        return f"<discount regions, and where the optimal actions change:\n  {lines}>"

    def _line(self, place: int) -> str:
        span, best = self[place]
        before = self[place - 1][1].actions if place else Rule({})
        changed = [x for x, tied in best.actions.items() if x not in before or before[x] != tied]
        actions = listed(changed, lambda x: f"{quoted(x)}: {quoted(best.actions[x])}", "states", 3)
        opening, closing = "(" if span.left_open else "[", ")" if span.right_open else "]"
        return f"{opening}{_end_text(span.start)}, {_end_text(span.end)}{closing}: {{{actions}}}"


def _end_text(end: sympy.Expr) -> str:
    return brief(end) if end.is_Rational else f"≈{end.evalf(_DIGITS_SHOWN)}"


class _Piece(NamedTuple):
    """An open interval on which one policy is optimal, and the ties in it and at its high end."""

    low: Point
    high: Point
    values: Sequence[Scalar]
    ties: Ties
    high_ties: Ties


def discount_regions(mdp: MDP) -> list[tuple[sympy.Interval, Optimal]]:
    """Return the partition of [0, 1) by the sets of optimal actions, with V* on each part.

    Values are formulas in `gamma`; the MDP's own discount is ignored. A discount at which more
    actions tie than on either side is a part of its own, an interval whose start is its end.
    The policy of the last part is Blackwell optimal.

    References:
        Smallwood, Optimum policy regions for Markov processes with discounting, 1966.

    Examples:
        >>> mdp = MDP({"x": {"stay": [(1, "x", 1)], "sell": [(1, None, 2)]}}, gamma=0.9)
        >>> for interval, best in discount_regions(mdp):
        ...     print(interval, best.actions["x"], best.value["x"])
        Interval.Ropen(0, 1/2) ('sell',) 2
        Interval(1/2, 1/2) ('stay', 'sell') 2
        Interval.open(1/2, 1) ('stay',) 1/(1 - gamma)
    """
    problem = replace(Problem.of(mdp), gamma=NOUGHT)
    if symbols := {s for x in problem.scalars() if isinstance(x, Formula) for s in x.symbols}:
        raise ModelError(
            f"discount regions need numbers for {', '.join(sorted(map(str, symbols)))}. "
            "With symbols, call optimal(mdp.with_gamma(exactrl.gamma))."
        )
    problem = replace(problem, gamma=generator(gamma))
    pieces = _pieces(problem)

    def best(piece: _Piece, ties: Ties) -> Optimal:
        return solution(mdp, problem, piece.values, ties, problem.first_of(ties))

    regions = _Regions()
    first, (_, myopic) = pieces[0], best_of(problem, problem.rewards)
    if has_own_zero := myopic != first.ties:
        regions.append((Breakpoint(sympy.S.Zero), best(first, myopic)))
    for piece in pieces:
        is_open = sympy.S(has_own_zero or piece is not first)
        low, high = piece.low.expression, piece.high.expression
        # The constructor would compare the ends again, in floats.
        interval = sympy.Basic.__new__(sympy.Interval, low, high, is_open, sympy.true)
        regions.append((interval, best(piece, piece.ties)))
        if piece is not pieces[-1]:
            regions.append((Breakpoint(high), best(piece, piece.high_ties)))
    return regions


def _pieces(problem: Problem) -> list[_Piece]:
    """Solve at a discount in each gap, and widen that to the piece around it."""
    pieces, plan = [], problem.starts[:-1]
    gaps = [(Point.of(NOUGHT), Point.of(ONE))]
    while gaps:
        low, high = gaps.pop()
        sample = rational_between(low, high)
        plan = problem.first_of(iterate(replace(problem, gamma=sample), plan)[1])
        piece = _around(problem, problem.values(plan), sample, low, high)
        if piece:
            pieces.append(piece)
        left, right = (piece.low, piece.high) if piece else [Point.of(sample)] * 2
        gaps += [(a, b) for a, b in ((right, high), (low, left)) if a != b]
    return sorted(pieces, key=lambda piece: piece.low)


def _around(
    problem: Problem, values: Sequence[Scalar], sample: fmpq, low: Point, high: Point
) -> _Piece | None:
    """Return the piece of a policy that is optimal at the sample, unless that is a breakpoint.

    It reaches to the nearest zeros of the advantages Q - V that are not zero throughout.
    """
    advantages = _advantages(problem, values)
    ties = list(map(vanishes, advantages))
    rivals: dict[Hashable, tuple[Formula, list[int]]] = {}
    for k, x in enumerate(advantages):
        if isinstance(x, Formula) and x.symbols and not ties[k]:
            rivals.setdefault(x.key, (x, []))[1].append(k)
    here, window, met = Point.of(sample), _window(low, high), []
    for x, pairs in rivals.values():
        if x.ring.only_symbols and not _may_vanish(in_one_variable(x.numerator, 0), *window):
            continue
        zeros = [span.start.point for span in chart_of(x).where(ZERO)]
        if here in zeros:
            return None
        low = max([low, *(zero for zero in zeros if zero < here)])
        high = min([high, *(zero for zero in zeros if here < zero)])
        window = _window(low, high)
        met.append((zeros, pairs))
    joining = {k for zeros, pairs in met if high in zeros for k in pairs}
    return _Piece(low, high, values, ties, [tied or k in joining for k, tied in enumerate(ties)])


def _advantages(problem: Problem, values: Sequence[Scalar]) -> list[Scalar]:
    """Return Q - V times a common denominator, which has no zero in [0, 1)."""
    common: Scalar = ONE
    for value in values:
        common *= denominator_of(value * common)
    scaled = [value * common for value in values]
    problem = replace(problem, rewards=[reward * common for reward in problem.rewards])
    return [problem.backed_up(k, scaled) - scaled[x] for k, x in enumerate(problem.owners)]


def _window(low: Point, high: Point) -> tuple[fmpq, fmpq]:
    """Return an open interval with short ends that holds all of [low, high] but 0 and 1."""
    start = (ends(low.interval)[0] * _WINDOW_GRID).floor() - 1
    end = (ends(high.interval)[1] * _WINDOW_GRID).floor() + 1
    return max(NOUGHT, fmpq(start, _WINDOW_GRID)), min(ONE, fmpq(end, _WINDOW_GRID))


def _may_vanish(p: fmpq_poly, start: fmpq, end: fmpq, bisections: int = _MOST_BISECTIONS) -> bool:
    """Return False only if p has no zero between the ends. That spares factoring most of them."""
    # This sends the interval to t > 0, where Descartes's rule of signs counts the zeros.
    on_unit = p(fmpq_poly([start, end - start])).numer()
    signs = [c > 0 for c in fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1])).coeffs() if c]
    changes = sum(a != b for a, b in pairwise(signs))
    if changes % 2 or not changes or not bisections:
        return changes > 0
    middle = (start + end) / 2
    halves = ((start, middle), (middle, end))
    return not p(middle) or any(_may_vanish(p, *half, bisections - 1) for half in halves)
