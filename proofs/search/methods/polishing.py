"""Steps that double the correct digits: Newton's at a smooth peak, and a bundle's at a kink."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from flint import fmpq, fmpq_mat

from proofs.claims.choices import Key
from proofs.search.edits import replaying
from proofs.search.methods.climbers import Climber, Step, to_bits
from proofs.search.probes import OUTSIDE, Values, Walk

_MOST_PLANES, _MOST_SETBACKS = 6, 3
_LONGER = (2, 4, 16, 2**8, 2**16, 2**32)
_SHORTER = (4, 16, 256)
_OVERSHOOT, _ROUGH_BITS = fmpq(9, 8), 6
_EDGE_BITS, _EDGE_STEPS = 4, (2, 1, fmpq(1, 4), fmpq(1, 32), fmpq(1, 1024))
_DAMPING = fmpq(1, 2**20)


def bundle(climber: Climber, slopes: Step, goal: fmpq) -> Walk[None]:
    """Take a bundle step, and a few more if it loses: they soon return to a curved ridge."""
    origin, start, keys = climber.best.values, climber.rank, list(slopes)
    values, height, first = origin, climber.height, slopes
    for attempt in range(_MOST_SETBACKS if len(keys) > 1 else 1):
        if attempt:
            slopes = yield from climber.slopes(values, height, keys)
        values, reached = yield from _bundle_step(climber, values, height, slopes, goal)
        if reached is None or (goal - climber.height) * 2 < goal - start[1]:
            break
        height = reached
    reach = (goal - start[1]) / _dot(first, first)
    for divisor in _SHORTER:
        if climber.rank == start:
            yield from climber.leap(origin, {key: g * reach / divisor for key, g in first.items()})


def along_the_slope(climber: Climber, slopes: Step, goal: fmpq) -> Walk[None]:
    """Move each number in turn as far as its slope says that the goal is, and a little further."""
    origin, rise = climber.best.values, (goal - climber.height) * _OVERSHOOT
    for key in sorted(slopes, key=lambda key: -abs(slopes[key]))[:_MOST_PLANES]:
        yield from climber.leap(origin, {key: to_bits(rise / slopes[key], _ROUGH_BITS)})


def along_the_edge(climber: Climber, slopes: Step, goal: fmpq) -> Walk[None]:
    """Where the slope leads straight out of a hypothesis, follow its part along the edge."""
    origin, start, steepest = climber.best.values, climber.rank, max(map(abs, slopes.values()))
    reach = to_bits(1 / steepest, _ROUGH_BITS) / (1 << climber.depth + _EDGE_BITS)
    beyond = {
        **origin,
        **{k: origin[k] + to_bits(g, _ROUGH_BITS) * reach for k, g in slopes.items()},
    }
    tier, miss = (yield replaying(beyond)).rank(climber.gauge)
    if tier != OUTSIDE:
        return
    normal = {}
    for key in slopes:
        h = climber.nudge(key, beyond[key])
        tier, there = (yield replaying({**beyond, key: beyond[key] + h})).rank(climber.gauge)
        normal[key] = to_bits((there - miss) / h, climber.bits) if tier == OUTSIDE else fmpq()
    if not any(normal.values()):
        return
    across = _dot(slopes, normal) / _dot(normal, normal)
    along = {key: to_bits(g - across * normal[key], climber.bits) for key, g in slopes.items()}
    if gain := _dot(along, along):
        for factor in _EDGE_STEPS:
            step = {key: d * factor * (goal - start[1]) / gain for key, d in along.items()}
            yield from climber.leap(origin, step, mends_any=True)
            if climber.rank > start:
                return


def _dot(a: Step, b: Step) -> fmpq:
    return sum((x * b[key] for key, x in a.items()), fmpq())


def _bundle_step(
    climber: Climber, origin: Values, height: fmpq, slopes: Step, goal: fmpq
) -> Walk[tuple[Values, fmpq | None]]:
    """Go to the nearest point at which the tangent planes met so far all reach the goal.

    Each miss adds the plane at that point, which finds the faces of a ridge one by one. This is
    the idea of SuperPolyak (Charisopoulos and Davis).
    """
    keys, values, gap, bits = list(slopes), origin, goal - climber.height, 2 * climber.bits
    planes: list[list[fmpq]] = []
    rises: list[list[fmpq]] = []
    while slopes:
        planes.append([to_bits(slopes.get(key, fmpq()), bits) for key in keys])
        run = sum(slope * (values[key] - origin[key]) for key, slope in slopes.items())
        rises.append([to_bits(goal - height + run, bits)])
        matrix = fmpq_mat(planes)
        try:
            solution = matrix.transpose() * (matrix * matrix.transpose()).solve(fmpq_mat(rises))
        except ZeroDivisionError:
            break
        step, before = dict(zip(keys, solution.entries(), strict=True)), climber.rank
        values, reached = yield from climber.leap(origin, step)
        if climber.rank > before:
            yield from climber.stretch(origin, step, _LONGER)
        is_full = len(planes) == min(len(keys), _MOST_PLANES)
        if reached is None or is_full or (goal - climber.height) * (16 << climber.depth // 2) < gap:
            return values, reached
        height = reached
        slopes = yield from climber.slopes(values, height, keys)
    return values, None


def newton(climber: Climber, keys: Sequence[Key]) -> Walk[None]:
    """Take a full Newton step, and a few more if it loses: they soon return to a curved ridge."""
    values, height, start = climber.best.values, climber.height, climber.rank
    for _ in range(_MOST_SETBACKS):
        step = yield from _newton_step(climber, values, height, keys)
        if not step:
            return
        origin = values
        values, reached = yield from climber.leap(origin, step)
        if climber.rank > start:
            # At a peak of order 2k, Newton's step is short by the factor 2k - 1.
            return (yield from climber.stretch(origin, step, (3, 5, 7)))
        if reached is None:
            return
        height = reached


def _newton_step(
    climber: Climber, values: Values, height: fmpq, keys: Sequence[Key]
) -> Walk[Step | None]:
    slopes = yield from climber.slopes(values, height, keys)
    keys = list(slopes)
    nudges = [climber.nudge(key, values[key]) for key in keys]
    size, bits = len(keys), climber.bits
    sides = [height + slopes[key] * h for key, h in zip(keys, nudges, strict=True)]
    curvature = fmpq_mat(size, size)
    for i, j in combinations_with_replacement(range(size), 2):
        moved = {**values, keys[i]: values[keys[i]] + nudges[i]}
        corner = yield from climber.measure({**moved, keys[j]: moved[keys[j]] + nudges[j]})
        if corner is None:
            return None
        second = (sides[i] + sides[j] - corner - height) / (nudges[i] * nudges[j])
        curvature[i, j] = curvature[j, i] = to_bits(second, bits)
    if not any(curvature.entries()):
        return None
    # Damping keeps the step short along a direction in which nothing changes.
    damping = to_bits(max(map(abs, slopes.values())) * _DAMPING / 2**climber.depth, 4)
    for i in range(size):
        curvature[i, i] += damping
    try:
        step = curvature.solve(
            fmpq_mat(size, 1, [to_bits(g, bits) for g in slopes.values()])
        ).entries()
    except ZeroDivisionError:
        return None
    is_uphill = sum(d * slope for d, slope in zip(step, slopes.values(), strict=True)) > 0
    return {key: d if is_uphill else -d for key, d in zip(keys, step, strict=True)}
