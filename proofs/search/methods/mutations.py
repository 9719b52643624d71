"""Random changes to the highest point so far. They cross cliffs and plateaus, and change shapes."""

from collections.abc import Callable, Iterable
from random import Random

from flint import fmpq

from exactrl.numbers import NOUGHT, Range
from proofs.claims.choices import Key, Role
from proofs.search.edits import replaying, without
from proofs.search.methods.climbers import Climber, depth_of, towards
from proofs.search.methods.sampling import Pairs, Sampler, any_key, kind_of, mirrored
from proofs.search.probes import Probe, Walk

_LONGEST = 4
_STRETCHES = (2, 4, 16, 256)
_ZOOMS = (NOUGHT, fmpq(1, 2), fmpq(1, 10), fmpq(1, 100), fmpq(2), fmpq(10))
# Distances count as alike if they differ by so many bits at most.
_ALIKE_BITS = 5
_MOST_ZOOMS, _MOST_DRAWS = 5, 4


class Mutator:
    """Changes a climber's point. Numbers of a few kinds are held still at first.

    With all of them free, many claims only lead to a plain tie, as when gamma goes to 0.
    """

    def __init__(self, climber: Climber, random: Random, pairs: Pairs) -> None:
        self._climber, self._random, self._pairs = climber, random, pairs
        self._held = _kinds_to_hold(climber.best, pairs, random)

    def free(self, keys: Iterable[Key]) -> list[Key]:
        return [key for key in keys if kind_of(key) not in self._held]

    def release(self) -> bool:
        """Free every number, and return whether some were held."""
        held, self._held = self._held, set()
        return bool(held)

    def mutate(self) -> Walk[None]:
        """Try one change, and more of the same for as long as it gains."""
        best, random = self._climber.best, self._random
        key = any_key(self.free(best.movable) or list(best.slots), random)
        role, span, _ = best.slots[key]
        moves: dict[Callable[[Key], Walk[object]], float] = {self._redraw: 3}
        if role is Role.LENGTH:
            moves = {self._resize: 1}
        elif role is Role.REAL:
            moves |= {self._to_an_end: 2 * bool(span.ends), self._slide: 4, self._zoom: 3}
        elif role is Role.INTEGER and span.ends[1] - span.ends[0] > _LONGEST:
            moves[self._count_along] = 4
        yield from random.choices(list(moves), list(moves.values()))[0](key)

    def _resize(self, key: Key) -> Walk[bool]:
        """Drop an item or add one. One that is all zeros often changes nothing, and can grow."""
        best, random = self._climber.best, self._random
        length = best.values[key]
        if length + 1 not in best.slots[key].span or (length > 1 and random.random() < 0.5):
            values = without(best.values, best.slots, key, random.randrange(int(length.p)))
        else:
            values = {**best.values, key: length + 1}
        fresh = Sampler(random, 1) if random.random() < 0.5 else None
        return self._climber.visit(replaying(values, fresh), may_tie=True)

    def _redraw(self, key: Key) -> Walk[bool]:
        """Draw a number afresh, at times with another."""
        best, random = self._climber.best, self._random
        sampler = Sampler(random, _LONGEST).near(best.values[k] for k in best.reals)
        values = dict(best.values)
        others = self.free(best.movable) if random.random() < 0.3 else []
        for k in [key, *random.sample(others, min(len(others), 1))]:
            draws = (sampler(k, best.slots[k]) for _ in range(_MOST_DRAWS))
            values[k] = next((y for y in draws if y != values[k]), values[k])
        return self._climber.visit(replaying(values, sampler), may_tie=True)

    def _to_an_end(self, key: Key) -> Walk[bool]:
        best = self._climber.best
        x, span = best.values[key], best.slots[key].span
        end = self._random.choice([end for end in span.ends if end != x] or [x])
        moved = {**best.values, key: towards(x, end, span)}
        return self._climber.visit(replaying(moved), may_tie=True)

    def _slide(self, key: Key) -> Walk[None]:
        """Move a number, at times with others, as on a ridge none may gain alone."""
        climber, random = self._climber, self._random
        origin, reals = climber.best.values, self.free(climber.best.reals)
        depth = random.choice((0, depth_of(origin[key]), climber.depth - 2))
        size = fmpq(2) ** (-depth - random.randint(0, 4)) * random.choice((1, -1))
        paired = [k for k in reals if mirrored(k, self._pairs) == mirrored(key, self._pairs)]
        tied = [k for k in reals if origin[k] == origin[key]]
        groups = [paired, paired, tied, [key, random.choice(reals or [key])]]
        moved = random.choice([[key], *(group for group in groups if len(group) > 1)])
        step = dict.fromkeys([key, *moved], size)
        for direction in (step, {k: -d for k, d in step.items()}):
            before = climber.rank
            yield from climber.leap(origin, direction)
            if climber.rank > before:
                return (yield from climber.stretch(origin, direction, _STRETCHES))

    def _zoom(self, key: Key) -> Walk[None]:
        """Scale a number's distance to its anchor, and all distances like it, by one factor."""
        climber, random = self._climber, self._random
        origin = climber.best.values
        anchors = self._anchors(key)
        gaps = {k: origin[k] - anchor for k, anchor in anchors.items() if origin[k] != anchor}
        if key not in gaps:
            yield from self._redraw(key)
            return
        reach = random.choice((-1, _ALIKE_BITS))
        gaps = {
            k: gap
            for k, gap in gaps.items()
            if k == key or abs(depth_of(gap) - depth_of(gaps[key])) <= reach
        }
        factor = random.choice(_ZOOMS)
        for _ in range(_MOST_ZOOMS):
            moved = {k: anchors[k] + gap * factor for k, gap in gaps.items()}
            if not (yield from climber.visit(replaying({**origin, **moved}))) or not factor:
                return
            factor *= factor

    def _anchors(self, key: Key) -> dict[Key, fmpq]:
        """Anchor one argument to its pair, or else each number to 0 or the nearest end."""
        best, pairs = self._climber.best, self._pairs
        values, reals = best.values, self.free(best.reals) or [key]
        paired = {k: values[m] for k in reals if (m := mirrored(k, pairs)) != k and m in values}
        paired = paired if key in paired else {mirrored(k, pairs): values[k] for k in paired}
        if key in paired and self._random.random() < 0.7:
            return paired
        return {k: _nearest_mark(values[k], best.slots[k].span) for k in [key, *reals]}

    def _count_along(self, key: Key) -> Walk[None]:
        """Move a whole number by steps that grow while they gain, and halve when they do not."""
        climber, size = self._climber, 1
        while size:
            for step in (size, -size):
                values = climber.best.values
                y = values[key] + step
                if y in climber.best.slots[key].span and (
                    yield from climber.visit(replaying({**values, key: y}))
                ):
                    size *= 4
                    break
            size //= 2


def _nearest_mark(x: fmpq, span: Range) -> fmpq:
    return min(span.ends or [NOUGHT], key=lambda mark: abs(x - mark))


def _kinds_to_hold(start: Probe, pairs: Pairs, random: Random) -> set[Key]:
    kinds = {kind_of(key): mirrored(kind_of(key), pairs) for key in start.reals}
    groups = list(dict.fromkeys(kinds.values()))
    if len(groups) < 3 or random.random() < 0.4:
        return set()
    chosen = random.sample(groups, random.randint(1, len(groups) - 1))
    return {kind for kind, group in kinds.items() if group in chosen}
