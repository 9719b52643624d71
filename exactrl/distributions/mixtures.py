"""Mixtures and independent sums of laws of every kind."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from exactrl.distributions.arguments import read_weighted
from exactrl.distributions.finite import Distribution, dirac, masses
from exactrl.distributions.infinite import InfiniteLaw, law_of, terms, terms_of
from exactrl.distributions.law import Law
from exactrl.errors import NoClosedForm, Undefined
from exactrl.numbers import NOUGHT, ONE, NumberLike, Reader, Scalar, by_cases, show
from exactrl.size_limits import require_within

# A law that is known in closed form.
Explicit = Distribution | InfiniteLaw


def mixed_images(parts: Sequence[tuple[Scalar, Explicit, Scalar, Scalar]]) -> Explicit:
    """Mix the laws of shift + scale * Z, from (weight, law of Z, shift, scale). Nothing is read."""
    if len(parts) == 1 and parts[0][0] is parts[0][3] is ONE and parts[0][2] is NOUGHT:
        return parts[0][1]
    finite = [
        (weight, masses.Image(law.masses, shift, scale))
        for weight, law, shift, scale in parts
        if isinstance(law, Distribution)
    ]
    if len(finite) == len(parts):
        return Distribution.of(masses.mixed(finite))
    require_within("atoms", sum(terms.bulk(terms_of(part[1])) for part in parts), "a mixture")
    return law_of(
        each
        for weight, law, shift, scale in parts
        for each in terms.image(terms_of(law), shift, scale, weight)
    )


def independent_sum(first: Explicit, second: Explicit) -> Explicit:
    """Return the law of the sum of independent draws, or raise `NoClosedForm`."""
    return law_of(terms.convolved(terms_of(first), terms_of(second)))


def mixture(parts: Iterable[tuple[NumberLike, Law | NumberLike]]) -> Any:
    """Return the law that picks each law with its weight. A number is a point mass.

    Examples:
        >>> from exactrl.distributions import Uniform, empirical
        >>> mixture([("1/3", empirical([0, 1])), ("2/3", 5)])
        Distribution({0: 1/6, 1: 1/6, 5: 2/3})
        >>> mixture([("1/2", Uniform(0, 1)), ("1/2", Uniform(1, 2))])
        Uniform(0, 2)
    """
    return _mixture(read_weighted(parts, "a mixture", "distribution"))


@by_cases
def _mixture(weighted: list[tuple[Scalar, Any]]) -> Explicit:
    read = Reader(weighted)
    return mixed_images(
        [(w, explicit(law, read, "a part of a mixture"), NOUGHT, ONE) for w, law in weighted]
    )


def explicit(law: Law | NumberLike, read: Reader, place: str = "") -> Explicit:
    """Read a law that must be known in closed form. A number is a point mass."""
    if isinstance(law, Explicit):
        return law
    if not isinstance(law, Law):
        return dirac(read(law, place))
    try:
        return cast(Explicit, law._closed_form())
    except NoClosedForm as error:
        raise error.at(place) from None


def finite_mean(law: Explicit, role: str) -> Scalar:
    if isinstance(mean := law._moment(1), float):
        raise Undefined(f"{role} needs a finite mean, and that of {law!r} is {show(mean)}")
    return mean
