"""Choosing the points from which to climb."""

from collections import Counter, defaultdict, deque
from random import Random

from flint import fmpq

from proofs.search.probes import MEASURED, OUTSIDE, Gauge, Probe, Rank, closeness

_RECENT_SAMPLES, _RECENT_SUMMITS = 200, 8
_RIVALS = (6, 30, _RECENT_SAMPLES, _RECENT_SAMPLES)
_PLAIN_BITS = 12
_SAME_HEIGHT = fmpq(1, 100)


class Starts:
    """Remembers a round's latest samples, and where its ascents ended.

    Attributes:
        promising: The samples that are higher, by some gauge, than half of its ascents have got.
    """

    def __init__(self, random: Random) -> None:
        self._random = random
        self.samples: deque[Probe] = deque(maxlen=_RECENT_SAMPLES)
        self._summits: dict[Gauge, list[Probe]] = defaultdict(list)
        self.promising: list[tuple[Probe, Gauge]] = []
        self._usual_summit: dict[Gauge, Rank] = {}
        self._last_summit: Probe | None = None

    @property
    def are_flat(self) -> bool:
        """Whether there are only ties, or no margins at all."""
        return all(probe.rank(closeness)[0] != MEASURED for probe in self.samples)

    def add(self, probe: Probe) -> None:
        if probe.relation is None or not probe.movable or not probe.is_rational:
            return
        if probe not in self.samples:
            self.samples.append(probe)
            self.promising += [
                (probe, gauge)
                for gauge, rank in self._usual_summit.items()
                if probe.rank(gauge) > rank
            ]

    def latest(self) -> Probe | None:
        """Return the latest sample, or now and then the latest summit."""
        if self._random.random() < 0.2 or not self.samples:
            return self._last_summit
        return self.samples[-1]

    def take(self, gauge: Gauge) -> Probe | None:
        """Return the best of a few points or of many. That of many is often a tight case."""
        random, samples, summits = self._random, self.samples, self._summits[gauge]
        rivals = random.sample(samples, min(len(samples), random.choice(_RIVALS)))
        if random.random() < 0.5:  # A tiny number is enough to make a near tie.
            rivals = [probe for probe in rivals if probe.bits <= _PLAIN_BITS] or rivals
        if summits and random.random() < 0.45:
            highest = max(summits, key=lambda probe: probe.rank(gauge))
            rivals.append(random.choice((highest, random.choice(summits[-_RECENT_SUMMITS:]))))
        rivals = [probe for probe in rivals if probe.rank(gauge)[0] in (OUTSIDE, MEASURED)]
        if random.random() < 0.8:  # Points of exactly one height lie on a plateau.
            heights = Counter(str(probe.rank(gauge)) for probe in rivals)
            rivals = [probe for probe in rivals if heights[str(probe.rank(gauge))] == 1] or rivals
        start = max(rivals, key=lambda probe: probe.rank(gauge), default=None)
        if start is not None and start in samples:
            samples.remove(start)
        return start

    def add_summit(self, summit: Probe, gauge: Gauge) -> bool:
        """Note where an ascent ended, and return whether that is at a new height."""
        tier, height = summit.rank(gauge)
        ranks = [probe.rank(gauge) for probe in self._summits[gauge]]
        known = [other for level, other in ranks if level == tier]
        self._summits[gauge].append(summit)
        self._last_summit = summit
        if tier == MEASURED:
            self._usual_summit[gauge] = tier, sorted([*known, height])[len(known) // 2]
        return all(abs(other - height) > _SAME_HEIGHT for other in known)
