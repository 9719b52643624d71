"""The optimal coupling of two finite laws."""

from exactrl.distributions.finite import masses
from exactrl.distributions.finite.distribution import Distribution, published, require_distribution
from exactrl.numbers import Result, by_cases, is_splitting, listed, quoted, trusts_symbols

Triple = tuple[Result, Result, Result]


class _Triples(list[Triple]):
    """A list that prints within a screen."""

    def __repr__(self) -> str:
        return f"[{listed(self, quoted, 'triples')}]"


@by_cases
def optimal_coupling(first: Distribution, second: Distribution) -> list[Triple]:
    """Return (x, y, probability) for the joint law of the two quantiles at one uniform level.

    It is optimal for every convex cost of x - y, and so for every Wasserstein distance.

    References:
        Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, equation 4.11.

    Examples:
        >>> from exactrl import empirical
        >>> optimal_coupling(empirical([0, 1]), empirical([1, 2, 2]))
        [(0, 1, 1/3), (0, 2, 1/6), (1, 2, 1/2)]
    """
    laws = (require_distribution(law, "each side of a coupling") for law in (first, second))
    # A claim may count the triples, so there they must be those that numbers would give.
    is_traced = not trusts_symbols()
    x, y, moved = masses.quantile_coupling(*(map(masses.separated, laws) if is_traced else laws))
    kept = moved.nonzero() if is_traced else moved.not_identically_zero()
    triples = zip(*(published(column.take(kept)) for column in (x, y, moved)), strict=True)
    # Cases are put together from plain lists, and shorten their own text.
    return list(triples) if is_splitting() else _Triples(triples)
