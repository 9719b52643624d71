"""Signed measures as sums of shifted shapes, and their algebra."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar, cast

from flint import fmpq

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.masses import Masses
from exactrl.distributions.infinite.shapes import (
    POINT,
    Gaussian,
    Ladder,
    PowerTail,
    Profile,
    Ramp,
    Shape,
)
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, form, is_constant, vanishes
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.size_limits import require_within

Kind = TypeVar("Kind")

# Copies of a shape share a column, but each shape is a few Python objects.
ATOMS_PER_SHAPE = 100

_FAMILIES = {
    Ramp: "a piecewise polynomial",
    Gaussian: "a normal law",
    PowerTail: "a Pareto law",
    Ladder: "a geometric law",
}


class Term(NamedTuple):
    """A copy of the shape at each atom of `copies`, with that atom's weight."""

    shape: Shape
    copies: Masses


# No two terms have one shape, and none is empty.
Terms: TypeAlias = tuple[Term, ...]


def term(shape: Shape, shifts: Sequence[Scalar], weights: Sequence[Scalar]) -> Term:
    return Term(shape, Masses(Column.of(shifts), Column.of(weights)))


def of_kind(terms: Iterable[Term], kind: Callable[..., Kind]) -> list[tuple[Kind, Masses]]:
    """Return the terms whose shape is of a class, which may be an abstract one."""
    return [(cast(Kind, s), copies) for s, copies in terms if isinstance(s, cast(type, kind))]


def each_copy(
    terms: Iterable[Term], kind: Callable[..., Kind]
) -> Iterator[tuple[Kind, Scalar, Scalar]]:
    """Yield the shape, shift and weight of each copy of a kind of shape."""
    for shape, (shifts, weights) in of_kind(terms, kind):
        for shift, weight in zip(shifts.values(), weights.values(), strict=True):
            yield shape, shift, weight


def size(terms: Iterable[Term]) -> int:
    return sum(len(copies.atoms) for _, copies in terms)


def bulk(terms: Terms) -> int:
    """Return the number of atoms that would take as much work and room."""
    return size(terms) + ATOMS_PER_SHAPE * (len(terms) - 1)


def is_finite(terms: Terms) -> bool:
    return all(shape == POINT for shape, _ in terms)


def atoms_alone(terms: Terms) -> Masses | None:
    """Return the atoms of a law if they hold all its mass, as the rest may have a weight of 0."""
    for shape, copies in settled(terms):
        if shape == POINT and not 1 - copies.weights.total():
            return copies
    return None


def scalars_of(terms: Terms) -> Iterator[Scalar]:
    """Yield the parameters, and every shift and weight that may be irrational."""
    for shape, copies in terms:
        if isinstance(shape, Profile):
            yield from shape.parameters
        for column in copies:
            if not column.is_rational:
                yield from column.values()


def collected(terms: Iterable[Term]) -> Terms:
    """Return the sum in canonical form. No comparison is made that depends on a symbol."""
    groups: dict[Hashable, tuple[Shape, list[Masses]]] = {}
    irrational: list[Hashable] = []
    for shape, copies in terms:
        if isinstance(shape, Profile) and any(map(vanishes, shape.vanishing)):
            shape = POINT
        key: Hashable = shape
        if isinstance(shape, Profile):
            key = (type(shape), *map(form, shape.parameters))
            if key not in groups:
                # Equal irrationals may be spelled differently.
                is_odd = any(is_constant(x) and not isinstance(x, fmpq) for x in shape.parameters)
                rivals = groups if is_odd else irrational
                key = next((k for k in rivals if _is_same(groups[k][0], shape, vanishes)), key)
                if is_odd and key not in groups:
                    irrational.append(key)
        groups.setdefault(key, (shape, []))[1].append(copies)
    summed = (Term(shape, _summed(parts)) for shape, parts in groups.values())
    return tuple(each for each in summed if len(each.copies.atoms))


def _is_same(first: Shape, second: Shape, is_zero: Callable[[Scalar], bool]) -> bool:
    return (
        isinstance(first, Profile)
        and type(first) is type(second)
        and isinstance(second, Profile)
        and all(is_zero(a - b) for a, b in zip(first.parameters, second.parameters, strict=True))
    )


def _summed(parts: list[Masses]) -> Masses:
    shifts, weights = parts[0] if len(parts) == 1 else map(Column.joined, zip(*parts, strict=True))
    if not len(shifts):
        return parts[0]
    # Merging needs partial sums within [-1, 1], and the weight of a ramp may be of any size.
    room = fmpq((weights.bound or 0) * len(weights) // weights.denominator + 1)
    if room == 1:
        return masses.merged(shifts, weights)
    shifts, weights = masses.merged(shifts, weights.affine(NOUGHT, 1 / room))
    return Masses(shifts, weights.affine(NOUGHT, room).reduced())


def settled(terms: Terms) -> Terms:
    """Compare symbols until no shape is a point in disguise, or another shape, or has no weight."""
    if all(map(is_constant, scalars_of(terms))):
        return terms
    shapes = [
        POINT if isinstance(shape, Profile) and not all(shape.vanishing) else shape
        for shape, _ in terms
    ]
    for i, j in combinations(range(len(shapes)), 2):
        if _is_same(shapes[i], shapes[j], lambda x: not x):
            shapes[j] = shapes[i]
    joined = collected(
        Term(shape, copies) for shape, (_, copies) in zip(shapes, terms, strict=True)
    )
    apart = (
        Term(shape, copies if isinstance(shape, Ramp) and shape.order else masses.separated(copies))
        for shape, copies in joined
    )
    return tuple(each for each in apart if len(each.copies.atoms))


def image(terms: Terms, shift: Scalar, scale: Scalar, weight: Scalar = ONE) -> list[Term]:
    """Return the weighted image under z -> shift + scale * z, not yet collected."""
    has_ramps = any(shape.order for shape, _ in of_kind(terms, Ramp))
    if has_ramps and not scale:
        return [term(POINT, [shift], [weight])]
    result = []
    for shape, (shifts, weights) in terms:
        factor = weight
        if isinstance(shape, Profile):
            shape = shape.scaled(scale)
        elif shape.order:
            # This holds for a negative scale too, since the ramps cancel beyond the last shift.
            factor *= inverse_of_nonzero(scale) ** shape.order
        moved = Masses(shifts.affine(shift, scale), weights.affine(NOUGHT, factor))
        result.append(Term(shape, moved))
    return result


def mirrored(terms: Terms) -> Terms:
    return collected(image(terms, NOUGHT, -ONE))


def difference(first: Terms, second: Terms) -> Terms:
    return collected([*first, *image(second, NOUGHT, ONE, -ONE)])


def paired(first: Masses, second: Masses) -> Masses:
    """Return the convolution of two sets of copies, not yet merged."""
    x, y, weights = masses.pairs(first, second, "an independent sum")
    return Masses(x + y, weights)


def convolved(first: Terms, second: Terms) -> Terms:
    require_within("atoms", size(first) * size(second), "an independent sum")
    return collected(Term(_sum_of(a, b), paired(x, y)) for a, x in first for b, y in second)


def _sum_of(first: Shape, second: Shape) -> Shape:
    if POINT in (first, second):
        return second if first == POINT else first
    if isinstance(first, Ramp) and isinstance(second, Ramp):
        return Ramp(first.order + second.order)
    if isinstance(first, Gaussian) and isinstance(second, Gaussian):
        return Gaussian(first.variance + second.variance)
    raise NoClosedForm(
        f"the independent sum of {_FAMILIES[type(first)]} and {_FAMILIES[type(second)]} has no "
        "closed form. There is one with a finite law, between normal laws, between piecewise "
        "polynomials, and for mixtures that pair off in those ways"
    )


def weighted_moment(terms: Iterable[Term], order: int) -> Scalar:
    """Return the integral of z^order, which must be finite."""
    result: Scalar = NOUGHT
    for shape, (shifts, weights) in terms:
        if isinstance(shape, Ramp):
            # Integration by parts, as many times as the ramp's order.
            factor = fmpq((-1) ** shape.order, math.perm(order + shape.order, shape.order))
            result += factor * (shifts ** fmpq(order + shape.order)).dot(weights)
            continue
        for k, moment in enumerate(shape.moments(order)):
            if not vanishes(moment):
                result += math.comb(order, k) * moment * (shifts ** fmpq(order - k)).dot(weights)
    return result


def centre(terms: Terms) -> Scalar:
    """Return the mean, with each power tail put at its pole so that the mean is finite."""
    return weighted_moment((Term(POINT if isinstance(s, PowerTail) else s, c) for s, c in terms), 1)
