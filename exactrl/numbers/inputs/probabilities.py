"""Reading probabilities, and other numbers that must lie between 0 and 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exactrl.errors import ModelError, NumberError
from exactrl.numbers.algebra.forms import show
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar
from exactrl.numbers.algebra.ranges import UNIT_INTERVAL, Range
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.column import Column
from exactrl.numbers.inputs.floats import ULPS, epsilon
from exactrl.numbers.inputs.reading import NumberLike, Reader
from exactrl.numbers.inputs.roles import in_role, roles_for
from exactrl.numbers.outputs.display import quoted
from exactrl.numbers.signs.comparisons import NONNEGATIVE, NONZERO
from exactrl.numbers.signs.deciding import permitted, vanishes

A_PROBABILITY = "a probability"

_FEW = 64


def read_within(value: NumberLike, place: str, read: Reader, span: Range = UNIT_INTERVAL) -> Scalar:
    """Read a number that must lie in `span`."""
    x = read(value, place)
    if type(x) is fmpq and x in span:
        return x
    for end, side, is_closed in ((span.low, 1, span.low_closed), (span.high, -1, span.high_closed)):
        if end is not None:
            inward = (x - end) * side
            if not permitted(inward, NONNEGATIVE) or not (is_closed or permitted(inward, NONZERO)):
                raise NumberError(f"{place} must lie in {span}, and it is {show(x)}")
            if isinstance(x, Formula):
                x = in_role(x, inward, f"{place} in {span}", not is_closed)
    return x


def read_probabilities(given: Sequence[NumberLike], place: str, read: Reader) -> list[Scalar]:
    """Read non-negative numbers that sum to 1. Floats that miss it by rounding are rescaled."""
    return checked_probabilities([read(value, place) for value in given], given, place, read)


def read_weights(given: Sequence[NumberLike], place: str, read: Reader) -> Column:
    """Do as `read_probabilities`, but check a long list of rationals as a whole."""
    if len(given) < _FEW:
        return Column.of(read_probabilities(given, place, read))
    weights = read.column(given, place)
    if weights.is_rational and weights.numerators.min() >= 0:
        mass: Any = weights.total()
        if mass == 1:
            return weights
        if _is_rounding(mass - 1, given):
            return weights.affine(NOUGHT, 1 / mass).reduced()
    return Column.of(checked_probabilities(weights.values(), given, place, read))


def checked_probabilities(
    probabilities: list[Scalar], given: Sequence[NumberLike], place: str, read: Reader
) -> list[Scalar]:
    """Do as `read_probabilities`, where `read` has already made these numbers from `given`."""
    if Formula not in map(type, probabilities):
        return _checked(probabilities, given, place)
    row = tuple(p.key if isinstance(p, Formula) else str(p) for p in probabilities)
    if row not in read.checked_rows:
        _checked(probabilities, given, place)
        roles = [role for p in probabilities for role in roles_for(p, False, A_PROBABILITY)]
        read.checked_rows[row] = [with_roles(p, roles) for p in probabilities]
    return read.checked_rows[row]


def _checked(probabilities: list[Scalar], given: Sequence[NumberLike], place: str) -> list[Scalar]:
    prefix = place and f"{place}: "
    for p in probabilities:
        if p.p < 0 if type(p) is fmpq else not permitted(p, NONNEGATIVE):
            raise ModelError(f"{prefix}the probability {show(p)} is negative")
    mass = sum(probabilities, NOUGHT) if len(given) < _FEW else Column.of(probabilities).total()
    gap = mass - 1
    if vanishes(gap):
        return probabilities
    if isinstance(gap, fmpq) and _is_rounding(gap, given):
        return [p / mass for p in probabilities]
    raise ModelError(f"{prefix}the probabilities sum to {show(mass)}{_miss(gap, given)}")


def _is_rounding(gap: fmpq, given: Sequence[NumberLike]) -> bool:
    floats = [value for value in given if isinstance(value, (float, np.floating))]
    coarsest = max(map(epsilon, {type(x): x for x in floats}.values()), default=NOUGHT)
    # Reading moves each float by up to ULPS units, and a sum adds a few for each doubling.
    return abs(gap) <= coarsest * (2 * ULPS + len(floats).bit_length())


def _miss(gap: Scalar, given: Sequence[NumberLike]) -> str:
    if not isinstance(gap, fmpq):
        return ", which is not identically 1"
    text = f", which is {show(abs(gap))} {'short of' if gap < 0 else 'more than'} 1."
    for value in given:
        if str(quoted(value)).strip("'").startswith(("0.33", "0.66")) and abs(gap) < fmpq(1, 20):
            return f'{text} If {quoted(value)} stands for thirds, write "1/3" or "2/3".'
    return text
