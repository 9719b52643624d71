"""Dropping the facts that follow from the order of the variables.

A linear program would spread its weight over them, and the multipliers would have no plain signs.
"""

from collections.abc import Iterable, Sequence

from exactrl.numbers import POSITIVE, ZERO
from proofs.kernel.algebra.polynomials import Polynomial
from proofs.provers.runs.elimination import Fact

# For a lower and a higher variable, the fact that says so.
Order = dict[tuple[str, str], Fact]


def _ends(p: Polynomial) -> tuple[str, str] | None:
    """Return x and y if p is a positive multiple of y - x."""
    names = {c: m[0] for m, c in p.primitive.terms.items() if len(m) == 1}
    return (names[-1], names[1]) if len(p.terms) == 2 and names.keys() == {-1, 1} else None


def _follows(order: Order, low: str, high: str, is_strict: bool) -> bool:
    """Look for a chain from low to high. Each variable is reached weakly, strictly or both."""
    reached = [(low, False)]
    for name, is_above in reached:
        links = ((y, is_above or f.signs == POSITIVE) for (x, y), f in order.items() if x == name)
        reached += [link for link in links if link not in reached]
    return (high, True) in reached or (not is_strict and (high, False) in reached)


def without_shortcuts(facts: Sequence[Fact], gaps: Iterable[Sequence[Fact]]) -> list[Fact]:
    """Drop x <= z beside x <= y <= z, and the gap of |x - y| above the lower of its arguments."""
    order = {ends: f for f in facts if f.signs != ZERO and (ends := _ends(f.polynomial))}
    dropped = set()
    for ends, f in list(order.items()):
        del order[ends]
        if _follows(order, *ends, f.signs == POSITIVE):
            dropped.add(f)
        else:
            order[ends] = f
    for pair in (some for some in gaps if len(some) == 2):
        for wide, narrow in (pair, pair[::-1]):
            excess = _ends(wide.polynomial - narrow.polynomial)
            if excess and _follows(order, *excess, is_strict=False):
                dropped.add(wide)
                break
    return [f for f in facts if f not in dropped]
