"""The projections, as operators that can also be called on a distribution."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from exactrl.distributions import Distribution, InfiniteLaw, Law, Masses, dirac
from exactrl.distributions.arguments import read_list
from exactrl.distributions.finite import require_distribution
from exactrl.distributions.finite.masses import merged
from exactrl.distributions.finite.projections import Categorical, Clip, Projection, Quantile
from exactrl.distributions.infinite.projections import projection_of
from exactrl.distributions.mixtures import explicit
from exactrl.errors import ModelError
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    POSITIVE,
    Column,
    NumberLike,
    Reader,
    Scalar,
    Table,
    by_cases,
    in_role,
    is_constant,
    is_operand,
    permitted,
    quoted,
    read_count,
    read_extended,
    read_number,
    show,
)
from exactrl.operators.terms import HERE, Here, Map
from exactrl.size_limits import require_within


def categorical(support: Iterable[NumberLike]) -> Map:
    """Return the projection that splits each atom between its two neighbours in the support.

    The nearer neighbour gets more, so that the mean is kept. Mass outside the support goes to
    the nearer end. A support with symbols must be given in increasing order.

    Examples:
        >>> from exactrl import dirac
        >>> categorical([0, 1, 2])(dirac("1/4"))
        Distribution({0: 3/4, 1: 1/4})
    """
    given = read_list(support, "a support is a list of numbers")
    if not given:
        raise ModelError("a support needs at least one atom")
    read = Reader(given)
    atoms = [read(x, "an atom of the support") for x in given]
    if all(map(is_constant, atoms)):
        atoms = [atoms[i] for i in Column.of(atoms).order()]
    for place, (low, high) in enumerate(pairwise(list(atoms))):
        if not permitted(high - low, POSITIVE):
            raise ModelError(
                f"the atoms of a support must increase, and {show(high)} follows {show(low)}"
            )
        for i in (place, place + 1):
            atoms[i] = in_role(atoms[i], high - low, "a support", is_strict=True)
    return Map(Categorical(tuple(atoms)), HERE)


def quantile(m: NumberLike) -> Map:
    """Return the projection on m atoms of equal weight: the quantiles at levels (2i - 1)/2m.

    Examples:
        >>> from exactrl import empirical
        >>> quantile(2)(empirical([1, 2, 3, 4]))
        Distribution({1: 1/2, 3: 1/2})
    """
    count = read_count(m, "the number of quantiles", least=1)
    require_within("atoms", count, "a quantile projection")
    return Map(Quantile(count), HERE)


def clip(low: NumberLike = -math.inf, high: NumberLike = math.inf) -> Map:
    """Return the projection that moves mass outside [low, high] to the nearer end.

    Examples:
        >>> from exactrl import empirical
        >>> clip(high=2)(empirical([1, 2, 3, 4]))
        Distribution({1: 1/4, 2: 3/4})
    """
    a, b = (read_extended(end, "an end of the interval", low, high) for end in (low, high))
    if isinstance(a, float) or isinstance(b, float):
        is_empty = (isinstance(a, float) and a > 0) or (isinstance(b, float) and b < 0)
    else:
        is_empty = not permitted(b - a, NONNEGATIVE)
        if not is_empty:
            a, b = (in_role(end, b - a, "an interval") for end in (a, b))
    if is_empty:
        raise ModelError(f"cannot clip to [{show(a)}, {show(b)}], which holds no number")
    ends = (None if isinstance(a, float) else a), (None if isinstance(b, float) else b)
    return Map(Clip(ends), HERE)


@by_cases
def projected(term: Map, given: Any) -> Any:
    """Project a distribution, or each one in a mapping or a list. A number is a point mass."""
    projection = term.projection
    if isinstance(term.inner, Map):
        given = projected(term.inner, given)
    elif not isinstance(term.inner, Here):
        raise ModelError(f"{term!r} needs an MDP: call .apply(mdp, estimate, policy)")

    def one(law: Any, place: str) -> Law:
        if isinstance(projection, Clip) and isinstance(law, Law):
            law = explicit(law, Reader(), "clipping")
        if isinstance(law, InfiniteLaw):
            return projection_of(projection, law)
        if isinstance(law, Law) and not isinstance(law, Distribution):
            return Distribution.of(_from_queries(projection, law))
        # To write a symbolic grid is a step that no observer can follow, so it waits for an error.
        prefix = "" if isinstance(law, Distribution) else f"{projection!r}: "
        return Distribution.of(projection(require_distribution(law, prefix + place)))

    if isinstance(given, Mapping):
        laws = [one(law, f"the entry for {quoted(key)}") for key, law in given.items()]
        return Table({key: place for place, key in enumerate(given)}, laws)
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given[()]
    if isinstance(given, list | tuple | np.ndarray) and not any(map(is_operand, given)):
        return [one(law, f"entry {place}") for place, law in enumerate(given)]
    return one(dirac(given) if is_operand(given) else given, "the argument")


def _from_queries(projection: Projection, law: Law) -> Masses:
    """Project a law that has no list of atoms."""
    if isinstance(projection, Quantile):
        atoms = [read_number(law.quantile(level)) for level in projection.levels.values()]
        return merged(Column.of(atoms), projection.weights)
    assert isinstance(projection, Categorical)

    def shortfall(z: Scalar) -> Scalar:
        """Return E max(z - Z, 0), which is the integral of the CDF up to z."""
        level = read_number(law.cdf(z))
        return level * (z - read_number(law.cvar(level))) if level else NOUGHT

    areas = pairwise((z, shortfall(z)) for z in projection.support)
    cdf = [(after - before) / (high - low) for (low, before), (high, after) in areas]
    return merged(projection.grid, Column.of([NOUGHT, *cdf, ONE]).steps())
