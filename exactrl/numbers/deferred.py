"""Long rationals that become `fmpq` only if more arithmetic is done on them.

FLINT runs a gcd for each rational that it makes, and for a large chain those cost more than the
solve. One gcd can serve all the entries of a solution, and SymPy accepts its word.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, overload

import sympy
from flint import fmpq, fmpz

from exactrl.numbers.formula import Scalar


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
    def __getitem__(self, place: slice) -> list[Scalar]: ...
    def __getitem__(self, place: int | slice) -> Any:
        if isinstance(place, slice):
            return [self[i] for i in range(len(self))[place]]
        if type(self.held[place]) is Coprime:
            self.held[place] = fmpq(*self.held[place])
        return self.held[place]
