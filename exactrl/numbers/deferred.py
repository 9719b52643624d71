"""Long rationals that become `fmpq` only if more arithmetic is done on them.

FLINT runs a gcd for each rational that it makes, and for a large chain those cost more than the
solve. One gcd can serve all the entries of a solution, and SymPy accepts its word.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, overload

import sympy
from flint import fmpq, fmpz

from exactrl.numbers.algebra.formula import NOUGHT, Scalar, total

# Past this length, a gcd costs more than the calls that it takes to avoid one.
SHORT_BITS = 1000
# A value that cancels a lot makes the gcds of its batch long, so a batch is not all of them.
_BATCH = 128


class Coprime(NamedTuple):
    p: fmpz
    q: fmpz

    def expression(self) -> sympy.Rational:
        return sympy.Rational.from_coprime_ints(int(self.p), int(self.q))


RATIONALS = (fmpq, Coprime)


def leading_bits(x: fmpq | Coprime, places: int) -> int:
    """Return x * 2^places, rounded down. This runs no gcd."""
    return int((x.p << places) // x.q)


def in_lowest_terms(numerators: Sequence[fmpz], denominator: fmpz) -> list[Coprime]:
    """Reduce each numerator/denominator, at the cost of a product where a gcd costs four."""
    if denominator < 0:
        numerators, denominator = [-n for n in numerators], -denominator
    fractions = []
    for start in range(0, len(numerators), _BATCH):
        batch, product = numerators[start : start + _BATCH], fmpz(1)
        rests = [n % denominator for n in batch]
        for rest in filter(None, rests):
            product = product * rest % denominator
        # Whatever one numerator shares with the denominator, their product shares too.
        shared = product.gcd(denominator)
        for n, rest in zip(batch, rests, strict=True):
            divisor = shared.gcd(rest) if rest else denominator
            parts = (n, denominator) if divisor == 1 else (n // divisor, denominator // divisor)
            fractions.append(Coprime(*parts))
    return fractions


def reduced(numerator: fmpz, denominator: fmpz, suspects: fmpz) -> Coprime:
    """Return a fraction in lowest terms, given that each prime that cancels divides `suspects`.

    The denominator is positive. While `suspects` is short, this takes linear time.

    Examples:
        >>> reduced(fmpz(7 * 2**40), fmpz(3 * 2**41), fmpz(10))
        Coprime(p=7, q=6)
    """
    if not numerator:
        return Coprime(numerator, fmpz(1))
    divisor = suspects.gcd(numerator)
    while divisor != 1 and (divisor := divisor.gcd(denominator)) != 1:
        numerator, denominator = numerator // divisor, denominator // divisor
        divisor = (divisor * divisor).gcd(numerator)
    return Coprime(numerator, denominator)


def times(x: Any, factor: Any, plus: fmpq = NOUGHT) -> Any:
    """Return x * factor + plus, for a value as it is held. Short numbers need no long gcd."""
    if type(x) is not Coprime or type(factor) is not fmpq:
        product = (fmpq(*x) if type(x) is Coprime else x) * factor
        return product + plus if plus else product
    if not factor:
        return Coprime(plus.p, plus.q)
    above, below = factor.p * plus.q, factor.q * plus.q
    return reduced(x.p * above + x.q * (plus.p * factor.q), x.q * below, above * factor.q)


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
        products.append(fmpq(*unreduced_sum(long)))
    return total(products)


def unreduced_sum(fractions: list[tuple[fmpz, fmpz]]) -> tuple[fmpz, fmpz]:
    """Return the sum of one or more fractions, over the least multiple of their denominators.

    One denominator often divides the next longer one, and a division shows that far sooner than
    a gcd does.
    """
    (above, below), *others = sorted(fractions, key=itemgetter(1))
    for p, q in others:
        extra, rest = divmod(q, below)
        if rest:
            shared = below.gcd(rest)
            p, extra = p * (below // shared), q // shared
            q = below * extra
        above, below = above * extra + p, q
    return above, below


class Deferred(Sequence[Scalar]):
    """A list of numbers, some of which are still `Coprime` pairs. `held` may be `OnDemand`."""

    def __init__(self, held: Any) -> None:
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
        if type(value := self.held[place]) is Coprime:
            value = fmpq(*value)
            if not is_on_demand(self):
                self.held[place] = value
        return value


class OnDemand(Sequence[Any]):
    """Finite numbers that are too long to hold all at once, or to find before they are read."""

    def __init__(self, size: int, find: Callable[[int], Any]) -> None:
        self._size, self._find = size, find

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, place: Any) -> Any:
        places = range(self._size)[place]
        return self._find(places) if isinstance(places, int) else list(map(self._find, places))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


def is_on_demand(values: Sequence[Any]) -> bool:
    return type(as_held(values)) is OnDemand


def derived(source: Sequence[Any], size: int, find: Callable[[int], Any]) -> Deferred:
    """Return numbers that are found from those of `source`: now, unless those are on demand."""
    return Deferred(OnDemand(size, find) if is_on_demand(source) else list(map(find, range(size))))


def has_infinity(values: Sequence[Any]) -> bool:
    return not is_on_demand(values) and float in map(type, as_held(values))


def as_held(values: Sequence[Any]) -> Sequence[Any]:
    """Return the values, with each `Coprime` left as it is. Like an `fmpq`, it has p and q."""
    return values.held if type(values) is Deferred else values
