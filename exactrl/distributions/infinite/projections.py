"""The projections of an infinite law."""

from itertools import pairwise

from exactrl.distributions.finite import Distribution
from exactrl.distributions.finite.masses import merged
from exactrl.distributions.finite.projections import Categorical, Clip, Projection
from exactrl.distributions.infinite.law import InfiniteLaw, law_of, terms_of
from exactrl.distributions.infinite.queries import Quantiles, atom_at, shortfall
from exactrl.distributions.infinite.shapes import POINT
from exactrl.distributions.infinite.terms import Terms, settled, term
from exactrl.distributions.infinite.windows import moment_within, restricted
from exactrl.distributions.mixtures import Explicit
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Column, Scalar, reciprocal


def projection_of(projection: Projection, law: InfiniteLaw) -> Explicit:
    terms = settled(terms_of(law))
    try:
        if isinstance(projection, Clip):
            return _clipped(projection, terms)
        if isinstance(projection, Categorical):
            weights = Column.of([NOUGHT, *cell_means(projection, terms), ONE]).steps()
            return Distribution.of(merged(projection.grid, weights))
        atoms = list(map(Quantiles(terms).exact, projection.levels.values()))
        return Distribution.of(merged(Column.of(atoms), projection.weights))
    except NoClosedForm as error:
        raise error.at(repr(projection)) from None


def cell_means(projection: Categorical, terms: Terms) -> list[Scalar]:
    """Return the mean of the CDF over each cell, which is the CDF of the projection there."""
    means = []
    for low, high in pairwise(projection.support):
        mass, moment = (moment_within(terms, order, low, high) for order in (0, 1))
        means.append(shortfall(terms, 0, low) + (high * mass - moment) * reciprocal(high - low))
    return means


def _clipped(projection: Clip, terms: Terms) -> Explicit:
    low, high = projection.ends
    if low is not None and high is not None and not high - low:
        return law_of([term(POINT, [low], [ONE])])
    parts = list(restricted(terms, low, high))
    if low is not None:
        parts.append(term(POINT, [low], [shortfall(terms, 0, low)]))
    if high is not None:
        parts.append(term(POINT, [high], [1 - shortfall(terms, 0, high) + atom_at(terms, high)]))
    return law_of(parts)
