"""Fractions over one denominator."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from flint import fmpq, fmpz

from exactrl.numbers.deferred import SHORT_BITS, Coprime, as_held, is_on_demand

# Numerators over one denominator, not in lowest terms: reducing them costs more than finding them.
Fractions = tuple[list[fmpz], fmpz]


def common_multiple(numbers: Iterable[int | fmpz], most_bits: int) -> fmpz | None:
    """Return the least common multiple, or None if it is longer than this."""
    common = fmpz(1)
    for number in numbers:
        if common % number:
            common = common.lcm(number)
            if common.bit_length() > most_bits:
                return None
    return common


def over_least_denominator(values: Sequence[Any]) -> Fractions:
    held = as_held(values)
    common = reduce(fmpz.lcm, [x.q for x in held])
    return [x.p * (common // x.q) for x in held], common


def alike_and_long(values: Sequence[Any]) -> Fractions | None:
    """Return the values over one denominator, if it is long and most of them need most of it."""
    held = as_held(values)
    if not held or is_on_demand(values) or not set(map(type, held)) <= {fmpq, Coprime}:
        return None
    usual = sorted(x.q.bit_length() for x in held)[len(held) // 4]
    if usual <= SHORT_BITS:
        return None
    are_alike = common_multiple((x.q for x in held), usual + usual // 4)
    return over_least_denominator(held) if are_alike else None
