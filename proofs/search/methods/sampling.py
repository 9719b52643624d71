"""Drawing numbers where counterexamples are: at corners, at ties, and next to both."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from random import Random

from flint import fmpq

from exactrl.numbers import NOUGHT, ONE, Range
from proofs.claims.choices import Key, Role, Slot
from proofs.claims.domains import Domain

# A way to draw from a span. What it returns may lie outside, and is then drawn again.
Habit = Callable[[Range], fmpq]
# Maps an argument to an earlier one with the same domain.
Pairs = Mapping[str, str]

_LANDMARKS = (NOUGHT, ONE, -ONE, fmpq(1, 2), fmpq(2))
_NUDGES = (fmpq(1, 8), fmpq(1, 4), fmpq(1, 2), fmpq(2))
_TINY_DIGITS = (1, 1, 2, 3, 4, 6, 12, 40)
_FAR_DIGITS = (0, 1, 1, 2, 3, 6, 12)
_UNITS = (ONE, ONE, ONE, ONE, fmpq(1, 10), fmpq(1, 3), fmpq(3), fmpq(10))
_FEW_INTEGERS = 16


@lru_cache(maxsize=4096)
def kind_of(key: Key) -> Key:
    """Return what all rewards have in common, or all atoms of one argument, and so on."""
    return tuple(part for part in key if type(part) is str)


def any_key(keys: Sequence[Key], random: Random) -> Key:
    """Draw a key. Those of a common kind count for less, or rewards would crowd out gamma."""
    counts = Counter(map(kind_of, keys))
    return random.choices(keys, [counts[kind_of(key)] ** -0.5 for key in keys])[0]


def pairs_in(domains: Mapping[str, Domain]) -> Pairs:
    """Map each argument to the first that has a domain of the same description."""
    first: dict[str, str] = {}
    found = {name: first.setdefault(d.description, name) for name, d in domains.items()}
    return {name: other for name, other in found.items() if name != other}


def mirrored(key: Key, pairs: Pairs) -> Key:
    """Return the key of the same number in the first argument of its kind."""
    return tuple(pairs.get(part, part) if type(part) is str else part for part in key)


class Sampler:
    """Picks the numbers of one trial, with lists of at most `longest` items.

    A trial has one style: a coarse grid, the vertices of the domain, or a few odd habits for each
    kind of number. So it may have no rewards, certain transitions and a gamma next to 1 all at
    once, which independent draws never have. The second of two `pairs` may follow the first.
    """

    def __init__(
        self,
        random: Random,
        longest: int = 2,
        pairs: Pairs | None = None,
        states: int | None = None,
    ) -> None:
        self._random, self._longest = random, longest
        self._states = states
        self._drawn: list[fmpq] = []
        self._picked: dict[Key, fmpq] = {}
        self._habits: dict[Key, list[Habit]] = {}
        self._lengths: dict[Key, tuple[int, int]] = {}
        self._style = random.choices((self._coarse, self._vertex, self._odd), (35, 25, 40))[0]
        self._grid = random.choice((1, 1, 2, 4))
        # Small numbers often matter only if they are of one size.
        self._digits = [random.choice(_TINY_DIGITS)] if random.random() < 0.6 else _TINY_DIGITS
        self._pairs = pairs if pairs and random.random() < 0.45 else {}
        self._nudge = random.choice((*_NUDGES, self._tiny(), self._tiny(), None))

    def __call__(self, key: Key, slot: Slot) -> fmpq:
        x = self._following_its_pair(key, slot) if self._pairs else None
        if x is None or x not in slot.span:
            x = self._real(key, slot.span) if slot.role is Role.REAL else self._whole(key, slot)
        self._picked[key] = x
        return x

    def near(self, drawn: Iterable[fmpq]) -> "Sampler":
        """Let ties be with these numbers too."""
        self._drawn += drawn
        return self

    def _following_its_pair(self, key: Key, slot: Slot) -> fmpq | None:
        """Return a number beside the same one of the other argument, or with no nudge opposite."""
        x, ends = self._picked.get(mirrored(key, self._pairs)), slot.span.ends
        if x is None or slot.role is Role.LENGTH:
            return x
        if self._nudge is None:
            return sum(ends, -x)
        if slot.role is Role.INTEGER:
            return x
        steps = (0, 0, 1, -1) if key[-1] == "share" else (0, 1, -1) if len(key) > 1 else (1, -1)
        return x + self._random.choice(steps) * self._nudge

    def _whole(self, key: Key, slot: Slot) -> fmpq:
        random, (low, high) = self._random, (int(end.p) for end in slot.span.ends)
        if slot.role is Role.LENGTH:
            if (kind := kind_of(key)) not in self._lengths:
                self._lengths[kind] = self._new_lengths(kind)
            low, high = (min(end, high) for end in self._lengths[kind])
        elif high - low > _FEW_INTEGERS and random.random() < 0.5:
            x = random.choice((low, high, 0)) + random.randint(-3, 3)
            return fmpq(min(max(x, low), high))
        return fmpq(random.randint(low, high))

    def _new_lengths(self, kind: Key) -> tuple[int, int]:
        """Return the least and the greatest length for the lists of one kind."""
        if kind[-1] == "states" and self._states:
            return self._states, self._states
        # Chance only blurs most counterexamples, and makes a trial dearer.
        if kind[-1] == "outcomes" and self._random.random() < 0.5:
            return 1, 1
        most = self._longest
        return self._random.choice(((1, 1), (2, 2), (1, most), (most, most), (most, most)))

    def _real(self, key: Key, span: Range) -> fmpq:
        random = self._random
        if (kind := kind_of(key)) not in self._habits:
            self._habits[kind] = (self._style if random.random() < 0.8 else self._odd)(span)
        x = random.choice(self._habits[kind])(span)
        if x not in span:
            x = self._simple(span)
        self._drawn.append(x if x in span else span.inside)
        return self._drawn[-1]

    # The styles, each of which returns the habits for one kind of number.

    def _coarse(self, span: Range) -> list[Habit]:
        random = self._random
        if len(span.ends) < 2:
            unit = random.choice(_UNITS)
            return [lambda span: self._spread(span, 3, self._grid, unit)]
        parts = self._grid * 2 if span.low_closed == span.high_closed else 10
        return [lambda span: _between(span, fmpq(random.randint(1, parts - 1), parts))]

    def _vertex(self, span: Range) -> list[Habit]:
        # An open end, such as that of gamma, is where things come apart.
        if len(span.ends) == 2 and len(span.closed_ends) == 1:
            return [self._extreme, *[self._near_open_end] * 3]
        return [self._extreme]

    def _odd(self, span: Range) -> list[Habit]:
        random = self._random
        if random.random() < 0.15:
            same = random.choice((NOUGHT, NOUGHT, span.inside, self._corner(span)))
            return [lambda _: same]
        usual = [self._corner, self._simple, self._simple, self._extreme, self._far, self._far]
        every = [*usual, self._tie, self._near_tie, self._near_end, self._near_end]
        return random.choices(every, k=random.choice((1, 1, 2, 5)))

    # The habits.

    def _extreme(self, span: Range) -> fmpq:
        """Return an end or a point next to an open one; on a line or a ray, a sign."""
        if len(span.ends) < 2:
            return span.inside + self._random.randint(-1, 1)
        end = self._random.choice(span.ends)
        return end if end in span else self._beside(end, span)

    def _corner(self, span: Range) -> fmpq:
        return self._random.choice([*span.ends, *_LANDMARKS])

    def _tie(self, span: Range) -> fmpq:
        return self._random.choice(self._drawn or _LANDMARKS)

    def _near_tie(self, span: Range) -> fmpq:
        return self._tie(span) + self._random.choice((1, -1)) * self._tiny()

    def _near_end(self, span: Range) -> fmpq:
        return self._beside(self._random.choice(span.ends or [NOUGHT]), span)

    def _near_open_end(self, span: Range) -> fmpq:
        return self._beside(span.ends[span.low_closed], span)

    def _simple(self, span: Range) -> fmpq:
        return self._spread(span, 4, self._random.choice((1, 2, 3, 4, 5, 8, 10)))

    def _far(self, span: Range) -> fmpq:
        reach = 10 ** self._random.choice(_FAR_DIGITS)
        return self._spread(span, reach, self._random.randint(1, 1000))

    def _tiny(self) -> fmpq:
        return fmpq(self._random.randint(1, 9), 10 ** self._random.choice(self._digits))

    def _beside(self, end: fmpq, span: Range) -> fmpq:
        return end + self._tiny() * (span.inside - end or self._random.choice((1, -1)))

    def _spread(self, span: Range, reach: int, denominator: int, unit: fmpq = ONE) -> fmpq:
        """Return a point of a grid on the span, cut off `reach` units from its end or from 0."""
        ends, steps = span.ends, reach * denominator
        if len(ends) == 2:
            return _between(span, fmpq(self._random.randint(0, denominator), denominator))
        offset = fmpq(self._random.randint(-steps, steps), denominator) * unit
        return ends[0] + (span.inside - ends[0]) * abs(offset) if ends else offset


def _between(span: Range, share: fmpq) -> fmpq:
    low, high = span.ends
    return low + (high - low) * share
