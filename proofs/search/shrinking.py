"""Making a counterexample smaller: fewer states, actions and atoms, then simpler numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from flint import fmpq

from exactrl.numbers import ONE, Range, simplest_between
from proofs.claims.choices import Choices, Key, Role, Slot

Values = Mapping[Key, fmpq]

_SIMPLE = tuple(fmpq(*ratio) for ratio in [(0,), (1,), (-1,), (2,), (1, 2), (-2,), (1, 3), (2, 3)])


def simplest(span: Range) -> fmpq:
    for x in _SIMPLE:
        if x in span:
            return x
    ends = span.ends
    halfway = [(end + span.inside) / 2 for end in ends] + [span.inside]
    candidates = [*ends, *(fmpq(end.floor() + step) for end in ends for step in (-1, 0, 1))]
    candidates.append(simplest_between(min(halfway), max(halfway)))
    return min((x for x in candidates if x in span), key=_cost)


def replaying(values: Values) -> Choices:
    """Return choices that repeat the values, and are simplest where those do not fit."""

    def pick(key: Key, slot: Slot) -> fmpq:
        return values[key] if key in values and values[key] in slot.span else simplest(slot.span)

    return Choices(pick)


def shrink(found: Choices, refutes: Callable[[Choices], bool], spent: Callable[[], bool]) -> None:
    """Offer simpler choices to `refutes`, and go on from each one that it accepts."""
    improved = True
    while improved:
        improved = False
        for key in list(found.slots):
            while key in found.slots and (simpler := _simpler(found, key, refutes, spent)):
                found, improved = simpler, True


def _simpler(
    found: Choices, key: Key, refutes: Callable[[Choices], bool], spent: Callable[[], bool]
) -> Choices | None:
    for values in _changes(found, key):
        if spent():
            return None
        if refutes(candidate := replaying(values)):
            return candidate
    return None


def _changes(found: Choices, key: Key) -> Iterator[Values]:
    """Yield changes that each shorten a list or simplify a number, so that shrinking ends."""
    slot, x = found.slots[key], found.values[key]
    if slot.role is Role.LENGTH:
        length = int(x.p)
        if length > 2:
            yield {**found.values, key: ONE}
        for item in reversed(range(length if length > 1 else 0)):
            yield _without(found, key, item)
        return
    twins = [k for k, y in found.values.items() if y == x and found.slots[k].role is slot.role]
    for y in _simpler_numbers(x, slot):
        yield {**found.values, key: y}
        # A tie may be what makes the claim fail, so equal numbers also move together.
        if len(twins) > 1:
            yield {**found.values, **dict.fromkeys(twins, y)}


def _without(found: Choices, listing: Key, item: int) -> Values:
    """Drop one item of a list, by moving the last item into its place."""
    last, depth = int(found.values[listing].p) - 1, len(listing)
    values = {}
    for key, x in found.values.items():
        index = key[depth] if key[:depth] == listing and len(key) > depth else None
        if index != item:
            moved = (*listing, item, *key[depth + 1 :]) if index == last else key
            points_at_last = found.slots[key].points_into == listing and x == last
            values[moved] = fmpq(item) if points_at_last else x
    return {**values, listing: fmpq(last)}


def _cost(x: fmpq) -> tuple[int, int, bool]:
    return int(x.q), abs(int(x.p)), x < 0


def _simpler_numbers(x: fmpq, slot: Slot) -> list[fmpq]:
    candidates = [*_SIMPLE, simplest(slot.span), -x, *_approximations(x)]
    return sorted({y for y in candidates if y in slot.span and _cost(y) < _cost(x)}, key=_cost)


def _approximations(x: fmpq) -> Iterator[fmpq]:
    """Yield the convergents of x, each with its last quotient lowered by halving steps."""
    side, rest = (1 if x > 0 else -1), abs(x)
    (p0, q0), (p1, q1) = (0, 1), (1, 0)
    while True:
        quotient = int(rest.floor())
        steps = [quotient >> k for k in range(min(quotient.bit_length(), 12))]
        for count in {quotient + 1, quotient, quotient - 1, *steps, *(quotient - s for s in steps)}:
            if count * q1 + q0 > 0:
                yield side * fmpq(count * p1 + p0, count * q1 + q0)
        if rest == quotient:
            return
        (p0, q0), (p1, q1) = (p1, q1), (quotient * p1 + p0, quotient * q1 + q0)
        rest = 1 / (rest - quotient)
