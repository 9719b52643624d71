"""Moving a point onto a hypothesis that is too thin to be met by chance."""

from random import Random

from flint import fmpq

from proofs.claims.choices import Key
from proofs.claims.relations import AllOf, Compared, Relation
from proofs.search.edits import replaying
from proofs.search.methods.sampling import any_key
from proofs.search.probes import OUTSIDE, Probe, Walk, absolute

_MOST_NUMBERS, _LONGEST_BITS = 3, 2000
_NUDGE = fmpq(1, 2**20)


def is_equation(hypothesis: Relation | None) -> bool:
    if isinstance(hypothesis, AllOf):
        return any(map(is_equation, hypothesis.parts))
    return isinstance(hypothesis, Compared) and hypothesis.symbol == "=="


def repaired(probe: Probe, random: Random, pivots: list[Key] | None = None) -> Walk[Probe]:
    """Take secant steps, one number at a time. They solve exactly what is linear in that number.

    `pivots` holds the number that last met an equation, which is tried first.
    """
    pivots = [] if pivots is None else pivots
    is_thin = is_equation(probe.relation)
    for attempt in range(_MOST_NUMBERS):
        tier, height = before = probe.rank(absolute)
        if tier != OUTSIDE or not probe.reals or not probe.is_rational:
            break
        known = [] if attempt else [key for key in pivots if key in probe.reals]
        key = any_key(known or probe.reals, random)
        x, span = probe.values[key], probe.slots[key].span
        h = _NUDGE * random.choice((1, -1)) * (min(abs(height), fmpq(1)) or 1)
        if x + h not in span or h.height_bits() > _LONGEST_BITS:
            continue
        beside = yield replaying({**probe.values, key: x + h})
        tier, there = beside.rank(absolute)
        if tier > OUTSIDE:
            return beside
        # The tangents of a convex set lie outside it, so a later step goes twice as far.
        reach = 2 if attempt and not is_thin else 1
        y = x + reach * h * height / (height - there) if tier == OUTSIDE and there != height else x
        if y != x and y in span and y.height_bits() < _LONGEST_BITS:
            landed = yield replaying({**probe.values, key: y})
            # A miss of 0 is the edge of a strict inequality, which the next nudge may cross.
            if landed.rank(absolute) > before:
                probe = landed
            if is_thin and probe.rank(absolute)[0] > OUTSIDE:
                pivots[:] = [key]
    return probe
