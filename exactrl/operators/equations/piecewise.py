"""Solving x = F(x) exactly, where each entry of F selects one of several affine forms.

Newton's method solves the linear equations of the forms that are selected at one point, to get
the next. It may cycle, so where F contracts the equations are solved as a game instead, by
Hoffman and Karp's strategy iteration.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from exactrl.errors import Undecided
from exactrl.linear.refusals import singular
from exactrl.numbers import NOUGHT, Scalar, is_constant
from exactrl.numbers.column import Array
from exactrl.operators.equations.arithmetics import Arithmetic, InFloats, InScalars
from exactrl.operators.equations.forms import Combination, Selection
from exactrl.operators.equations.uniqueness import contracts, drifts, is_isolated, is_monotone

_FEWEST_FORMS_FOR_FLOATS = 100
_MOST_FLOAT_ROUNDS = 200
# With symbols, each iterate is a longer formula than the last.
_ROUNDS_WITHOUT_CONTRACTION, _ROUNDS_WITH_SYMBOLS = 6, 3

# Each point that a method stops at, and whether it is fixed.
Attempts = Iterator[tuple[Array, bool]]


def solve_selections(selections: Sequence[Selection]) -> Sequence[Scalar]:
    """Return the only solution, with one unknown for each level of each selection."""
    size = sum(len(selection.levels) for selection in selections)
    if contracts(selections):
        exact = InScalars(_without_negative_coefficients(selections, size))
        attempts = _play(exact, _start(exact, is_contraction=True))
        return list(next(point for point, is_fixed in attempts if is_fixed)[:size])
    if not is_monotone(selections):
        raise Undecided("it is not shown to contract")
    exact = InScalars(selections)
    numbers = (x for form in exact.forms for x in (form.constant, *form.coefficients.values()))
    rounds = _ROUNDS_WITHOUT_CONTRACTION if all(map(is_constant, numbers)) else _ROUNDS_WITH_SYMBOLS
    for point, is_fixed in _iterate(exact, _start(exact, is_contraction=False), rounds):
        if is_fixed and is_isolated(selections, list(point)):
            return list(point)
        if is_fixed or drifts(selections, list(point)):
            raise singular()
    raise Undecided("it does not contract, and its iterates did not settle")


def _without_negative_coefficients(
    selections: Sequence[Selection], size: int
) -> Sequence[Selection]:
    """Give each x a partner that stands for -x, if needed. That contracts as much as before."""
    if all(c >= 0 for s in selections for form in s.forms for c in form.coefficients.values()):
        return selections

    def times(sign: int, form: Combination) -> Combination:
        terms = ((j, sign * c) for j, c in form.coefficients.items())
        positive = dict((j, c) if c >= 0 else (j + size, -c) for j, c in terms)
        return Combination(sign * form.constant, positive)

    return [
        s._replace(forms=[times(sign, form) for form in s.forms], from_the_top=sign < 0)
        for sign in (1, -1)
        for s in selections
    ]


def _play(arithmetic: Arithmetic, point: Array) -> Attempts:
    """Solve a monotone contraction in finitely many rounds, however slowly it contracts.

    A quantile is the least, over sets of forms with enough weight, of the largest in the set. A
    round fixes the sets that are best now, and solves for those maxima by policy iteration. After
    the first round the point only falls, so no choice of sets comes twice.
    """
    started: set[bytes] = set()
    while True:
        order, values = arithmetic.ordered(point)
        ends = arithmetic.places(order)
        chosen = order[ends]
        yield point, arithmetic.agree(point, values[chosen], chosen.tobytes() in started)
        started.add(chosen.tobytes())
        tried = set()
        while chosen.tobytes() not in tried:
            tried.add(chosen.tobytes())
            if (solution := arithmetic.solved(chosen, point)) is None:
                return  # Only floats find these equations singular.
            point = solution
            ranking, values = arithmetic.ordered(point)
            # Each set is the start of its selection's stretch of the old order.
            chosen = ranking[np.maximum.accumulate(ranking.argsort()[order])[ends]]
            if arithmetic.agree(point, values[chosen], False) or arithmetic.gives_up(len(tried)):
                break


def _iterate(
    arithmetic: Arithmetic, start: Array, rounds: int = _ROUNDS_WITHOUT_CONTRACTION
) -> Attempts:
    """Try Newton's method from later and later iterates."""
    for effort in (2**number for number in range(rounds)):
        point, tried = start, set()
        for _ in range(16 * effort):
            chosen, image = arithmetic.selected(point)
            is_repeat = chosen.tobytes() in tried
            if arithmetic.agree(point, image, is_repeat):
                yield point, True
            if is_repeat or (solution := arithmetic.solved(chosen, image)) is None:
                break
            tried.add(chosen.tobytes())
            point = solution
        start = arithmetic.advanced(start, effort)
        yield start, False


@np.errstate(all="ignore")
def _start(exact: InScalars, is_contraction: bool) -> Array:
    """Return the exact solution for the forms that floats select, or else zero."""
    zero = np.full(exact.size, NOUGHT, object)
    if len(exact.forms) < _FEWEST_FORMS_FOR_FLOATS or not exact.is_rational:
        return zero
    with suppress(OverflowError):
        floats = InFloats(exact)
        guess = floats.advanced(np.zeros(exact.size), 1)
        attempts = _iterate(floats, guess)
        if is_contraction:  # Newton's method takes fewer solves, where it works.
            attempts = chain(islice(attempts, 1), _play(floats, guess))
        for point, is_fixed in islice(attempts, _MOST_FLOAT_ROUNDS):
            guess = point
            if is_fixed:
                break
        if (solution := exact.solved(floats.selected(guess)[0], zero)) is not None:
            return solution
    return zero
