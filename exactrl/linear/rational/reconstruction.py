"""Guessing fractions from their binary expansions. The caller must check every guess."""

from collections.abc import Iterable

from flint import fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions

# A fraction counts as found if it is this many bits shorter than chance would give.
_SURPRISE_BITS = 32


def likely_denominator(approximation: int | fmpz, precision: int) -> fmpz | None:
    """Return q if approximation / 2^precision is within a few units of a short fraction p/q.

    Then (q, q * approximation - p * 2^precision) is the shortest vector of a plane lattice.

    Examples:
        >>> likely_denominator(2**100 * 22 // 7, 100)
        7
    """
    unit = fmpz(1) << precision
    denominator, miss, *_ = fmpz_mat([[1, approximation % unit], [0, unit]]).lll().entries()
    length = max(abs(denominator), abs(miss)).bit_length()
    return abs(denominator) if denominator and 2 * length + _SURPRISE_BITS < precision else None


def over_one_denominator(
    approximations: Iterable[int], precision: int, denominator: fmpz, trusted: int
) -> Fractions | None:
    """Round each approximation / 2^precision to a fraction; return numerators and denominator.

    The given denominator may lack small factors. They show in the first `trusted` bits after
    the point of an approximation times the denominator.
    """
    numerators: list[fmpz] = []
    half, mask = fmpz(1) << trusted - 1, (fmpz(1) << trusted) - 1
    for approximation in approximations:
        scaled = (denominator * approximation >> precision - trusted) + half
        if abs((scaled & mask) - half) > 1:
            if (missing := likely_denominator(scaled - half, trusted)) is None:
                return None
            denominator *= missing
            numerators = [x * missing for x in numerators]
            scaled = (scaled - half) * missing + half
        numerators.append(scaled >> trusted)
    return numerators, denominator
