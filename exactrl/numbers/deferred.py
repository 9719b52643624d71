"""Long rationals that become `fmpq` only if more arithmetic is done on them.

FLINT runs a gcd for each rational that it makes, and for a large chain those cost more than the
solve. One gcd can serve all the entries of a solution, and SymPy accepts its word.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, overload

import sympy
from flint import fmpq, fmpz

from exactrl.numbers.algebra.formula import Scalar, total

# Past this length, a gcd costs more than the calls that it takes to avoid one.
SHORT_BITS = 1000


class Coprime(NamedTuple):
    p: fmpz
    q: fmpz

    def expression(self) -> sympy.Rational:
        return sympy.Rational.from_coprime_ints(int(self.p), int(self.q))


def in_lowest_terms(numerators: Sequence[fmpz], denominator: fmpz) -> list[Coprime]:
    product = fmpz(1)
    for n in filter(None, numerators):
        product = product * n % denominator
    # Whatever one numerator shares with the denominator, their product shares too.
    shared = product.gcd(denominator)
    divisors = (shared.gcd(n) if n else abs(denominator) for n in numerators)
    signed = (divisor if denominator > 0 else -divisor for divisor in divisors)
    return [Coprime(n // d, denominator // d) for n, d in zip(numerators, signed, strict=True)]


def sum_of_products(terms: Sequence[tuple[Scalar, Any]]) -> Scalar:
    """Return the sum of weight * value, with one long gcd in all. A value may be `Coprime`."""
    products: list[Scalar] = []
    long: list[tuple[fmpz, fmpz]] = []
    for weight, x in terms:
        # A single product needs no long gcd, unless it is still to be made an `fmpq`.
        is_long = type(x) is fmpq and len(terms) > 1 and x.height_bits() > SHORT_BITS
        if type(weight) is fmpq and (is_long or type(x) is Coprime):
            long.append((weight.p * x.p, weight.q * x.q))
        else:
            products.append(weight * (fmpq(*x) if isinstance(x, Coprime) else x))
    if long:
        common = reduce(fmpz.lcm, [below for _, below in long])
        products.append(fmpq(sum([above * (common // below) for above, below in long]), common))
    return total(products)


class Deferred(Sequence[Scalar]):
    """A list of numbers, some of which are still `Coprime` pairs."""

    def __init__(self, held: list[Any]) -> None:
        self.held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __len__(self) -> int:
        return len(self.held)

    @overload
    def __getitem__(self, place: int) -> Scalar: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Scalar]: ...
    def __getitem__(self, place: int | slice) -> Any:
        if isinstance(place, slice):
            return Deferred(self.held[place])
        if type(self.held[place]) is Coprime:
            self.held[place] = fmpq(*self.held[place])
        return self.held[place]
