"""A sum of shapes, as a mixture of the named laws."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.polynomials import Polynomial, derivative, shifted
from exactrl.distributions.infinite.shapes import POINT, Gaussian, Ladder, PowerTail, Profile, Ramp
from exactrl.distributions.infinite.terms import Terms, each_copy
from exactrl.numbers import NONNEGATIVE, NOUGHT, ONE, POSITIVE, Scalar, absorb, certainly, total
from exactrl.numbers.algebra.formula import inverse_of_nonzero
from exactrl.numbers.algebra.roles import roles_of


class Named(NamedTuple):
    """The law of shift + scale * Z, where Z is of a family with these parameters."""

    family: str
    parameters: tuple[Scalar, ...]
    shift: Scalar = NOUGHT
    scale: Scalar = ONE


class Spline(NamedTuple):
    """A piecewise polynomial law: the ends and the density of each piece."""

    pieces: list[tuple[Scalar, Scalar, Polynomial]]


Part = tuple[Scalar, Scalar | Named | Spline]


def ramp_free_parts(terms: Terms) -> list[Part]:
    """Return the atoms and the unbounded laws, each with its weight."""
    parts: list[Part] = [(w, atom) for shape, atom, w in each_copy(terms, Ramp) if shape == POINT]
    return parts + [(w, _named(shape, shift)) for shape, shift, w in each_copy(terms, Profile)]


def _named(shape: Profile, shift: Scalar) -> Named:
    if isinstance(shape, Gaussian):
        return Named("Normal", (shift, shape.deviation))
    if isinstance(shape, PowerTail):
        return Named("Pareto", (shape.index,), shift, shape.scale)
    assert isinstance(shape, Ladder)
    return Named("Geometric", (1 - shape.ratio,), shift - shape.step, shape.step)


def ramp_parts(terms: Terms, others: list[Part]) -> Iterator[Part]:
    """Yield the rest of the mixture. That raises `Undecided` if its knots are in no known order."""
    spline = tuple(each for each in terms if isinstance(each.shape, Ramp) and each.shape != POINT)
    ramps, mass = list(each_copy(spline, Ramp)), 1 - total([weight for weight, _ in others])
    if len(ramps) == 2:
        yield mass, _uniform_between(*(shift for _, shift, _ in ramps))
        return
    knots = knots_of(spline)
    spans = [(knot, following.at) for knot, following in pairwise(knots) if len(knot.cdf) > 1]
    if any(len(knot.cdf) > 2 for knot in knots):
        unit = inverse_of_nonzero(mass)
        densities = ([c * unit for c in shifted(derivative(k.cdf), -k.at)] for k, _ in spans)
        yield mass, Spline([(k.at, end, f) for (k, end), f in zip(spans, densities, strict=True)])
        return
    for knot, end in spans:
        yield knot.cdf[1] * (end - knot.at), Named("Uniform", (knot.at, end))


def _uniform_between(a: Scalar, b: Scalar) -> Named:
    """`Uniform(a, b)` says that a < b, so ends in no known order give an image of Uniform(0, 1)."""
    # The length of a uniform law with symbols is positive by its role.
    lengths = [ONE, *(absorb(role.expression) for role in roles_of(a, b) if role.signs == POSITIVE)]
    for low, high in ((a, b), (b, a)):
        if any(certainly((high - low) * inverse_of_nonzero(x), NONNEGATIVE) for x in lengths):
            return Named("Uniform", (low, high))
    return Named("Uniform", (NOUGHT, ONE), a, b - a)
