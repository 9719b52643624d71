"""Guessing fractions from their binary expansions. The caller must check every guess."""

from collections.abc import Iterable, Sequence

from flint import fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions

# A fraction counts as found if it is this many bits shorter than chance would give.
_SURPRISE_BITS = 32


def likely_denominator(approximations: Sequence[int | fmpz], precision: int) -> fmpz | None:
    """Return q if each approximation / 2^precision is within a few units of a short fraction p/q.

    Then q, with each q * approximation - p * 2^precision, is the shortest vector of a lattice.
    For k unrelated fractions, a precision of 1 + 1/k times the length of q is enough.

    Examples:
        >>> likely_denominator([2**100 * 22 // 7], 100)
        7
    """
    unit, count = fmpz(1) << precision, len(approximations)
    wraps = [[unit * (j == i) for j in range(-1, count)] for i in range(count)]
    lattice = fmpz_mat([[1, *(x % unit for x in approximations)], *wraps])
    shortest = [abs(x) for x in lattice.lll().entries()[: count + 1]]
    is_found = (count + 1) * max(shortest).bit_length() < count * (precision - _SURPRISE_BITS)
    return shortest[0] if shortest[0] and is_found else None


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
            if (missing := likely_denominator([scaled - half], trusted)) is None:
                return None
            denominator *= missing
            numerators = [x * missing for x in numerators]
            scaled = (scaled - half) * missing + half
        numerators.append(scaled >> trusted)
    return numerators, denominator
