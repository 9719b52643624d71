"""Drawing numbers where counterexamples are: at corners, at ties, and next to both."""

from random import Random

from flint import fmpq

from exactrl.numbers import NOUGHT, ONE, Range
from proofs.claims.choices import Key, Role, Slot

_LANDMARKS = (NOUGHT, ONE, -ONE, fmpq(1, 2), fmpq(2))
_DRAWS_PER_SIZE = 20


class Sampler:
    """Picks the numbers of one trial. Later trials may have longer lists."""

    def __init__(self, random: Random, trial: int) -> None:
        self._random = random
        self._longest = 1 + random.randint(0, trial // _DRAWS_PER_SIZE + 1)
        self._drawn: list[fmpq] = []
        self._habits = [self._corner, self._tie, self._near_tie, self._near_end, self._far]
        self._habits.append(self._simple)
        # Each trial has habits of its own, so that some are all corners and some have none.
        self._weights = [random.choice((0, 1, 1, 4)) for _ in self._habits]
        self._weights[-1] += 1

    def __call__(self, key: Key, slot: Slot) -> fmpq:
        if slot.role is not Role.REAL:
            return self._whole(slot)
        [habit] = self._random.choices(self._habits, self._weights)
        x = habit(slot.span)
        if x not in slot.span:
            x = self._simple(slot.span)
        self._drawn.append(x if x in slot.span else slot.span.inside)
        return self._drawn[-1]

    def _whole(self, slot: Slot) -> fmpq:
        assert slot.span.low is not None
        assert slot.span.high is not None
        low, high = int(slot.span.low.p), int(slot.span.high.p)
        if slot.role is Role.LENGTH:
            high = min(high, self._longest)
        elif high - low > 16 and self._random.random() < 0.5:
            x = self._random.choice((low, high, 0)) + self._random.randint(-3, 3)
            return fmpq(min(max(x, low), high))
        return fmpq(self._random.randint(low, high))

    def _corner(self, span: Range) -> fmpq:
        return self._random.choice([*span.ends, *_LANDMARKS])

    def _tie(self, span: Range) -> fmpq:
        return self._random.choice(self._drawn or _LANDMARKS)

    def _tiny(self) -> fmpq:
        digits = self._random.choice((1, 1, 2, 3, 4, 6, 12, 40))
        return fmpq(self._random.randint(1, 9), 10**digits)

    def _near_tie(self, span: Range) -> fmpq:
        return self._tie(span) + self._random.choice((1, -1)) * self._tiny()

    def _near_end(self, span: Range) -> fmpq:
        end = self._random.choice(span.ends or [NOUGHT])
        return end + self._tiny() * (span.inside - end or self._random.choice((1, -1)))

    def _spread(self, span: Range, reach: int, denominator: int) -> fmpq:
        """Return a point of a grid on the span, which is cut off `reach` from its end or 0."""
        if span.low is not None and span.high is not None:
            share = fmpq(self._random.randint(0, denominator), denominator)
            return span.low + (span.high - span.low) * share
        offset = fmpq(self._random.randint(-reach * denominator, reach * denominator), denominator)
        ends = span.ends
        return ends[0] + (span.inside - ends[0]) * abs(offset) if ends else offset

    def _simple(self, span: Range) -> fmpq:
        return self._spread(span, 4, self._random.choice((1, 2, 3, 4, 5, 8, 10)))

    def _far(self, span: Range) -> fmpq:
        reach = 10 ** self._random.choice((0, 1, 1, 2, 3, 6, 12))
        return self._spread(span, reach, self._random.randint(1, 1000))
