"""Geometric tails on a common footing. One law can be a sum of ladders in many ways."""

import math

from flint import fmpq

from exactrl.distributions.infinite.shapes import POINT, Ladder
from exactrl.distributions.infinite.terms import (
    Term,
    Terms,
    centre,
    collected,
    each_copy,
    of_kind,
    term,
)
from exactrl.errors import Undecided
from exactrl.numbers import ONE, Scalar, largest, vanishes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.size_limits import require_within


def cancels(gap: Terms) -> bool:
    """Return whether a signed measure is shown to be zero, whatever its symbols are."""
    if not of_kind(gap, Ladder):
        return not gap
    try:
        return vanishes(centre(gap)) and not unrolled(gap)
    except Undecided:
        return False


def unrolled(terms: Terms, *beyond: Scalar) -> Terms:
    """Return the same measure with the first rungs of each ladder as atoms.

    Ladders whose steps have a positive rational ratio get one step, and all start within that
    step past the furthest of their old starts and of `beyond`. So equal tails cancel.
    """
    result = [each for each in terms if not isinstance(each.shape, Ladder)]
    left = of_kind(terms, Ladder)
    while left:
        unit = left[0][0].step
        ratios = [shape.step * inverse_of_nonzero(unit) for shape, _ in left]
        kin = {i: r for i, r in enumerate(ratios) if isinstance(r, fmpq) and r > 0}
        step = unit * math.lcm(*(int(r.p) for r in kin.values()))
        copies = list(each_copy([Term(*left[i]) for i in kin], Ladder))
        per_step = inverse_of_nonzero(step)
        edge = largest(x * per_step for x in [*beyond, *(shift for _, shift, _ in copies)])
        for shape, shift, weight in copies:
            stride = floor(step * inverse_of_nonzero(shape.step))
            count = floor((edge - shift * per_step) * stride) + 1
            result += _split(shape, shift, weight, count, stride)
        left = [each for i, each in enumerate(left) if i not in kin]
    return collected(result)


def _split(shape: Ladder, shift: Scalar, weight: Scalar, count: int, stride: int) -> list[Term]:
    """Take off `count` atoms, and deal the other rungs in turn to `stride` longer ladders."""
    ratio, rungs = shape.ratio, range(count + stride)
    require_within("digits", len(rungs) ** 2 // 8, "lining up geometric tails")
    places = [shift + shape.step * j for j in rungs]
    sizes = [weight * (1 - ratio) * ratio**j for j in rungs]
    rest = inverse_of_nonzero(ONE - ratio**stride)
    longer = Ladder(ratio**stride, shape.step * stride)
    return [
        term(POINT, places[:count], sizes[:count]),
        term(longer, places[count:], [x * rest for x in sizes[count:]]),
    ]
