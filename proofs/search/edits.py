"""Making new choices from old ones."""

from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpq

from exactrl.numbers import Range, simplest_between
from proofs.claims.choices import Choices, Key, Slot
from proofs.search.probes import Values

SIMPLE = tuple(fmpq(*ratio) for ratio in [(0,), (1,), (-1,), (2,), (1, 2), (-2,), (1, 3), (2, 3)])


def simplest(span: Range) -> fmpq:
    for x in SIMPLE:
        if x in span:
            return x
    ends = span.ends
    halfway = [(end + span.inside) / 2 for end in ends] + [span.inside]
    candidates = [*ends, *(fmpq(end.floor() + step) for end in ends for step in (-1, 0, 1))]
    candidates.append(simplest_between(min(halfway), max(halfway)))
    return min((x for x in candidates if x in span), key=complexity)


def replaying(values: Values, otherwise: Callable[[Key, Slot], fmpq] | None = None) -> Choices:
    """Return choices that repeat the values, and by default are simplest where those do not fit."""

    def pick(key: Key, slot: Slot) -> Any:
        if key in values and values[key] in slot.span:
            return values[key]
        return otherwise(key, slot) if otherwise else simplest(slot.span)

    return Choices(pick)


def without(given: Values, slots: Mapping[Key, Slot], listing: Key, item: int) -> Values:
    """Drop one item of a list, by moving the last item into its place."""
    last, depth = int(given[listing].p) - 1, len(listing)
    values = {}
    for key, x in given.items():
        index = key[depth] if key[:depth] == listing and len(key) > depth else None
        if index != item:
            moved = (*listing, item, *key[depth + 1 :]) if index == last else key
            points_at_last = slots[key].points_into == listing and x == last
            values[moved] = fmpq(item) if points_at_last else x
    return {**values, listing: fmpq(last)}


def complexity(x: Any) -> tuple[float, int, bool]:
    """Order numbers from the simplest. Irrational ones come last."""
    return (int(x.q), abs(int(x.p)), x < 0) if type(x) is fmpq else (float("inf"), 0, False)
