"""The state of one ascent, and the steps that all its methods share."""

from collections.abc import Mapping, Sequence
from random import Random

from flint import fmpq

from exactrl.numbers import NOUGHT, ONE, Range
from proofs.claims.choices import Choices, Key
from proofs.claims.runs import Ending
from proofs.search.edits import replaying
from proofs.search.methods.repairs import is_equation, repaired
from proofs.search.probes import OUTSIDE, Gauge, Probe, Values, Walk, ratio

Step = Mapping[Key, fmpq]

_FIRST_BITS, _FINER_BITS = 48, 32
# An ascent ends when its steps are this short. A smooth peak is then known to 10^-240 or better.
_DEEPEST = 400
_LARGEST = fmpq(2**_DEEPEST)


def depth_of(x: fmpq) -> int:
    """Return about -log2 |x|."""
    return int(x.q.bit_length() - x.p.bit_length())


def to_bits(x: fmpq, bits: int) -> fmpq:
    """Round to so many significant bits, so that fractions do not grow with each step."""
    unit = fmpq(2) ** (-bits - depth_of(x))
    return _to_unit(x, unit)


def _to_unit(x: fmpq, unit: fmpq) -> fmpq:
    return (x / unit + fmpq(1, 2)).floor() * unit


class Climber:
    """Keeps the highest point so far, and works at a precision that grows as its steps shrink.

    Attributes:
        depth: The latest step that gained was about 2^-depth long.
        is_hemmed_in: Whether a step has broken an inequality that the claim assumes.
    """

    def __init__(self, start: Probe, gauge: Gauge, random: Random) -> None:
        self.best, self.gauge, self._random = start, gauge, random
        self.rank = start.rank(gauge)
        self.depth, self.count = 0, 0
        self.is_hemmed_in = False
        self._pivots: list[Key] = []

    @property
    def height(self) -> fmpq:
        return self.rank[1]

    @property
    def bits(self) -> int:
        return _FIRST_BITS + 2 * self.depth

    @property
    def aims_at_zero(self) -> bool:
        """Whether the goal is to pass 0. A ratio has no such level."""
        return self.gauge is not ratio or self.rank[0] == OUTSIDE

    @property
    def has_converged(self) -> bool:
        return self.depth >= _DEEPEST

    def _try(self, choices: Choices, mends_any: bool = False) -> Walk[Probe]:
        """A step off an equation is undone by one number, so the others climb along it."""
        probe = yield choices
        self.count += 1
        has_left = probe.ending is Ending.EXCLUDED and self.rank[0] > OUTSIDE
        self.is_hemmed_in |= has_left and not is_equation(probe.relation)
        if has_left and (mends_any or is_equation(probe.relation)):
            return (yield from repaired(probe, self._random, self._pivots))
        return probe

    def visit(self, choices: Choices, may_tie: bool = False) -> Walk[bool]:
        """Move there if it is higher, and return whether it is."""
        probe = yield from self._try(choices, mends_any=self._random.random() < 0.3)
        rank, before = probe.rank(self.gauge), self.rank
        if rank > before or (may_tie and rank == before):
            self.best, self.rank = probe, rank
        return rank > before

    def mend(self) -> Walk[None]:
        """Meet a hypothesis exactly. Rounded steps only ever come close to an equation."""
        probe = yield from repaired(self.best, self._random)
        if (rank := probe.rank(self.gauge)) > self.rank:
            self.best, self.rank, self.depth = probe, rank, 0

    def measure(self, values: Values) -> Walk[fmpq | None]:
        """Return the height at a point without moving there. It is None on another tier."""
        probe = yield from self._try(replaying(values))
        tier, height = rank = probe.rank(self.gauge)
        is_comparable = tier == self.rank[0]
        if tier > self.rank[0]:
            self.best, self.rank = probe, rank
        return height if is_comparable else None

    def leap(
        self, origin: Values, step: Step, mends_any: bool = False
    ) -> Walk[tuple[Values, fmpq | None]]:
        """Try a step, keep the point if it is the highest, and return it with its height."""
        bits = max(
            self.bits, min(depth_of(max(map(abs, step.values()))), 2 * _DEEPEST) + _FIRST_BITS
        )
        values = {**origin, **{k: self._moved(k, origin[k], d, bits) for k, d in step.items()}}
        probe = yield from self._try(replaying(values), mends_any)
        rank, tier = probe.rank(self.gauge), self.rank[0]
        if rank > self.rank:
            self.best, self.rank = probe, rank
            length = max(abs(values[key] - origin[key]) for key in step)
            self.depth = min(max(depth_of(length), self.depth // 2), _DEEPEST)
        return values, rank[1] if rank[0] == tier else None

    def stretch(self, origin: Values, step: Step, factors: Sequence[fmpq | int]) -> Walk[None]:
        """Try these multiples of a step for as long as each gains."""
        for factor in factors:
            before = self.rank
            yield from self.leap(origin, {key: d * factor for key, d in step.items()})
            if self.rank == before:
                return

    def nudge(self, key: Key, x: fmpq) -> fmpq:
        """Return a step for differences, which stays inside the span."""
        span = self.best.slots[key].span
        h = _scale(x, span) / (1 << self.bits + _FINER_BITS)
        return h if x + 2 * h in span else -h

    def slopes(self, values: Values, height: fmpq, keys: Sequence[Key]) -> Walk[Step]:
        """Return the gradient, less the numbers that do not matter or are held by an end."""
        found = {}
        for key in keys:
            x, span = values[key], self.best.slots[key].span
            h = self.nudge(key, x)
            there = yield from self.measure({**values, key: x + h})
            if there is not None and there != height:
                slope = (there - height) / h
                end = span.high if slope > 0 else span.low
                if end is None or x != end:
                    found[key] = slope
        # Irrational heights are rounded, which gives a faint slope to what does not matter.
        faint = max(map(abs, found.values()), default=NOUGHT) / 2 ** (2 * self.bits)
        return {key: slope for key, slope in found.items() if abs(slope) > faint}

    def _moved(self, key: Key, x: fmpq, step: fmpq, bits: int) -> fmpq:
        span, y = self.best.slots[key].span, x + step
        if abs(y) > _LARGEST:
            return x
        if y in span:
            unit = _scale(x, span) / 2**bits
            if abs(step) < unit:
                return x
            near = _to_unit(y, unit)
            return near if y.q * unit > 1 and near in span else y
        end = span.high if step > 0 else span.low
        assert end is not None
        return towards(x, end, span)


def towards(x: fmpq, end: fmpq, span: Range) -> fmpq:
    """Return a closed end, or a point with twice as many digits in common with an open one."""
    if end in span:
        return end
    digits = min(2 * max(depth_of(x - end), 0) + 4, _DEEPEST) * 3 // 10 + 1
    y = end + fmpq(1 if x > end else -1, 10**digits)
    return y if abs(y - end) < abs(x - end) else x


def _scale(x: fmpq, span: Range) -> fmpq:
    """Return a power of two that is at most 1, and near the distance to 0 or the closest end."""
    distance = min([ONE, *(abs(x - mark) for mark in (NOUGHT, *span.ends) if mark != x)])
    return fmpq(1, 2 ** min(depth_of(distance), _DEEPEST))
