"""The order of the trials. They come in rounds, each fixed by the seed and its number alone."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, cycle
from random import Random
from typing import Any, NoReturn

from proofs.claims.choices import Choices
from proofs.claims.domains import Domain
from proofs.claims.runs import Ending
from proofs.search.edits import replaying
from proofs.search.methods.ascent import Ascent
from proofs.search.methods.halving import halved
from proofs.search.methods.lines import Lines
from proofs.search.methods.repairs import repaired
from proofs.search.methods.sampling import Sampler, pairs_in
from proofs.search.probes import Gauge, Probe, Walk, relative
from proofs.search.starts import Starts

_ROUND = 4000
_FIRST_SAMPLES, _SAMPLES_PER_LENGTH = 32, 10
_LINES_FOR_AN_ASCENT = 4
# An ascent that ends where another did is charged this much again, so other methods get more.
_PENALTY = 1.5

_Climb = Callable[[Ascent], Walk[None]]


def start_of(round: int) -> int:
    """Return the number of trials before a round. The first is half as long as the others."""
    return max(round * _ROUND - _ROUND // 2, 0)


class Round:
    """Runs all the methods side by side, each with a fixed share of the work.

    So a method that is lured to a tie, or to costly points, holds up none of the others.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        domains: Mapping[str, Domain],
        seed: int,
        number: int,
        gauges: Sequence[Gauge],
    ) -> None:
        self._number, self._random = number, Random(f"{seed}/{number}")
        self._pairs = pairs_in(domains)
        self._lines = Lines(function, domains, self._random, self._charge)
        first = number % len(gauges)
        self._gauges = [*gauges[first:], *gauges[:first]]
        self._drawn = count(start_of(number))
        self._starts = Starts(self._random)
        self._owed = 0.0

    def walk(self) -> Walk[NoReturn]:
        if not self._number:
            yield replaying({})
        for _ in range(_FIRST_SAMPLES):
            yield from self._sample()
        has_shapes = any(probe.has_lists for probe in self._starts.samples)
        shares = {
            self._sampling(2, states=1): 1.5 * has_shapes,
            self._seizing(): 3 if has_shapes else 0.5,
            self._sampling(): 1.5,
            self._halving(): 1.5 * bool(self._pairs),
            self._following_lines(): 1.5,
            self._climbing(Ascent.wander): 3 if has_shapes else 2.5,
            self._climbing(Ascent.climb): 3 if has_shapes else 5,
        }
        spent = {method: 0.0 for method, share in shares.items() if share}
        last: dict[Walk[None], Any] = dict.fromkeys(shares)
        while True:
            method = min(spent, key=spent.__getitem__)
            last[method] = probe = yield method.send(last[method])
            spent[method] += (probe.cost + self._owed) / shares[method]
            self._owed = 0

    def _charge(self, cost: float) -> None:
        """Add to the account of the method that is running."""
        self._owed += cost

    def _sample(self, longest: int | None = None, states: int | None = None) -> Walk[None]:
        """Draw a point, with so many states if it has an MDP. Later ones may have longer lists."""
        random = self._random
        reach = 2 + next(self._drawn) // _SAMPLES_PER_LENGTH
        longest = longest or min(reach, random.choice((3, 3, 4, random.randint(2, reach))))
        probe = yield Choices(Sampler(random, longest, self._pairs, states))
        if probe.ending is Ending.EXCLUDED and random.random() < 0.3:
            probe = yield from repaired(probe, random)
        self._starts.add(probe)

    def _sampling(self, longest: int | None = None, states: int | None = None) -> Walk[None]:
        while True:
            yield from self._sample(longest, states)

    def _seizing(self) -> Walk[None]:
        """Sample, but drop that as soon as some sample is higher than most ascents have got."""
        while True:
            yield from self._sample(2)
            if self._starts.promising:
                start, gauge = self._starts.promising.pop()
                yield from self._ascend(Ascent.wander, start, gauge)

    def _halving(self) -> Walk[None]:
        while True:
            yield from self._sample(2, states=self._random.randint(1, 2))
            if (start := self._starts.latest()) is not None:
                self._starts.add((yield from halved(start, self._pairs, relative)))

    def _following_lines(self) -> Walk[None]:
        while True:
            yield from self._follow_lines()

    def _follow_lines(self) -> Walk[None]:
        yield from self._sample()
        if (start := self._starts.latest()) is not None:
            self._starts.add((yield from self._lines.follow(start)))

    def _ascend(self, method: _Climb, start: Probe, gauge: Gauge) -> Walk[None]:
        ascent = Ascent(start, gauge, self._random, self._pairs)
        yield from method(ascent)
        if not self._starts.add_summit(ascent.climber.best, gauge):
            self._charge(_PENALTY * ascent.climber.count * start.cost)

    def _climbing(self, method: _Climb) -> Walk[None]:
        for gauge in cycle(self._gauges):
            yield from self._sample()
            if (start := self._starts.take(gauge)) is not None:
                yield from self._ascend(method, start, gauge)
            if self._starts.are_flat:  # Lines need no margin.
                for _ in range(_LINES_FOR_AN_ASCENT):
                    yield from self._follow_lines()
