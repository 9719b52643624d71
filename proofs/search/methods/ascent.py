"""Climbing from a point towards a violation, or towards a greater ratio."""

from random import Random

from flint import fmpq

from exactrl.numbers import ONE
from proofs.claims.choices import Key
from proofs.search.edits import replaying
from proofs.search.methods.climbers import Climber, Step
from proofs.search.methods.mutations import Mutator
from proofs.search.methods.polishing import along_the_edge, along_the_slope, bundle, newton
from proofs.search.methods.recognition import recognised
from proofs.search.methods.sampling import Pairs
from proofs.search.probes import MEASURED, OUTSIDE, UNMEASURED, Gauge, Probe, Walk

_MOST_SLOPES, _MOST_CURVATURES, _MOST_MUTATIONS = 64, 6, 20
_RECOGNISABLE_DEPTH, _MOST_IRRATIONAL = 60, 2
_PATIENCES = (40, 40, 120, 600)
_MOST_STALLS = 2
_CHANGES, _CLOSE = (10, 16, 40), fmpq(1, 10**6)


class Ascent:
    """Takes turns between random changes, which cross cliffs, and steps that follow slopes."""

    def __init__(self, start: Probe, gauge: Gauge, random: Random, pairs: Pairs) -> None:
        self.climber, self._random = Climber(start, gauge, random), random
        self._mutator = Mutator(self.climber, random, pairs)
        self._patience = random.choice(_PATIENCES) + len(start.reals)
        self._unrecognised, self._rest = _RECOGNISABLE_DEPTH, 0
        # A ratio has no level to reach, so it aims as far again as it last gained.
        self._reach = max(abs(self.climber.height), ONE) / 4

    def wander(self) -> Walk[None]:
        """Make random changes, which are cheap, until they stop gaining. Then take one leap."""
        climber = self.climber
        yield from self._mutate_while_it_gains()
        if self._mutator.release() and self._random.random() < 0.5:
            yield from self._mutate_while_it_gains()
        if climber.rank[0] == OUTSIDE:
            yield from climber.mend()
        elif climber.rank[0] == MEASURED and climber.height:
            keys, values = self._some(climber.best.reals, _MOST_SLOPES), climber.best.values
            if slopes := (yield from climber.slopes(values, climber.height, keys)):
                yield from along_the_slope(climber, slopes, self._goal())

    def _mutate_while_it_gains(self) -> Walk[None]:
        climber = self.climber
        changes = self._random.choice(_CHANGES) + len(climber.best.movable)
        while climber.rank[0] != UNMEASURED:
            tier, height = climber.rank
            for _ in range(changes):
                yield from self._mutator.mutate()
            # Random changes do not finish what is this close: it is a tie, or needs polishing.
            if abs(climber.height) < _CLOSE or climber.depth >= _RECOGNISABLE_DEPTH:
                return
            if climber.rank[0] == tier and (climber.height - height) * 8 <= abs(height):
                return

    def climb(self) -> Walk[None]:
        climber, stalls = self.climber, 0
        while stalls < _MOST_STALLS and self._is_worthwhile:
            before = climber.rank
            yield from self._polish()
            if climber.depth < _RECOGNISABLE_DEPTH or climber.rank == before:
                for _ in range(min(4 + len(climber.best.movable), _MOST_MUTATIONS)):
                    yield from self._mutator.mutate()
            gain = climber.height - before[1]
            stalls = 0 if climber.rank[0] > before[0] or self._is_much(gain) else stalls + 1
            if stalls == _MOST_STALLS and self._mutator.release():
                stalls -= 1
            if not stalls:
                self._patience = max(self._patience, climber.count + _PATIENCES[0])
            if climber.rank[0] == OUTSIDE:
                yield from climber.mend()

    @property
    def _is_worthwhile(self) -> bool:
        """Many short ascents find more peaks than a few long ones. Closing in earns more trials."""
        climber = self.climber
        return (
            climber.rank[0] != UNMEASURED
            and not climber.has_converged
            and climber.count < self._patience + 8 * climber.depth
        )

    def _is_much(self, gain: fmpq) -> bool:
        if self.climber.aims_at_zero:
            return gain * 4 > abs(self.climber.height)
        # Gains that fall fast are converging, and gains that grow are diverging.
        is_much = gain > 0 and not self._reach / 2 < gain < self._reach * 2
        self._reach = gain or self._reach / 2**8
        return is_much

    def _goal(self) -> fmpq:
        height = self.climber.height
        if not self.climber.aims_at_zero:
            return height + self._reach
        # Aiming just past zero crosses it, yet stays below a peak that is barely above it.
        return abs(height) / (1 << self.climber.bits // 2)

    def _polish(self) -> Walk[None]:
        climber = self.climber
        keys = self._some(self._mutator.free(climber.best.reals), _MOST_SLOPES)
        while keys and climber.rank[0] in (OUTSIDE, MEASURED) and self._is_worthwhile:
            tier, height = climber.rank
            if self.climber.aims_at_zero and not height:
                return
            slopes: Step = yield from climber.slopes(climber.best.values, height, keys)
            if not slopes or climber.rank[0] != tier:
                return
            keys, goal = list(slopes), self._goal()
            if climber.is_hemmed_in and climber.aims_at_zero and len(keys) > 1:
                yield from along_the_edge(climber, slopes, goal)
                if climber.rank != (tier, height):
                    continue
            yield from bundle(climber, slopes, goal)
            is_close = self.climber.aims_at_zero and (goal - climber.height) * 2**8 < goal - height
            if climber.rank[0] == tier and not is_close:
                yield from self._follow_curvature(keys, goal)
            if climber.depth >= self._unrecognised:
                self._unrecognised = 2 * climber.depth
                yield from self._recognise()
            if climber.rank[0] != tier or not self._is_much(climber.height - height):
                return

    def _follow_curvature(self, keys: list[Key], goal: fmpq) -> Walk[None]:
        """Take Newton's steps. They are dear, and useless at a kink, so a failure earns a rest."""
        if self._rest:
            self._rest -= 1
            return
        climber, before = self.climber, self.climber.height
        yield from newton(climber, self._some(keys, _MOST_CURVATURES))
        # Where scale does not matter, Newton's step only rescales. So one number is held.
        if len(keys) > 1 and (climber.height - before) * 8 < goal - before:
            yield from newton(climber, self._some(keys, min(len(keys), _MOST_CURVATURES) - 1))
        if climber.height == before:
            self._rest = len(keys) // 2

    def _some(self, keys: list[Key], most: int) -> list[Key]:
        return keys if len(keys) <= most else self._random.sample(keys, most)

    def _recognise(self) -> Walk[None]:
        """A strict claim may fail only at the limit of the ascent."""
        best, bits = self.climber.best, min(self.climber.depth - 4, 300)
        long = [key for key in best.reals if best.values[key].height_bits() > bits // 2]
        guesses = {key: recognised(best.values[key], bits) for key in long[:_MOST_CURVATURES]}
        known = {key: x for key, x in guesses.items() if x is not None}
        if known and sum(type(x) is not fmpq for x in known.values()) <= _MOST_IRRATIONAL:
            yield replaying({**best.values, **known})
