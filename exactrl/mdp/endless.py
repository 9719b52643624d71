"""Where an undiscounted episode goes on for ever.

That depends on which transitions can happen, so a symbolic probability is compared with zero,
but only where the answer matters.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from exactrl.linear import components, is_rational
from exactrl.numbers import (
    NONNEGATIVE,
    ONE,
    POSITIVE,
    Formula,
    Scalar,
    absorb,
    certainly,
    holds,
    implied,
    total,
    vanishes,
)

Rows = Sequence[Mapping[int, Scalar]]


def is_undiscounted(gamma: Scalar) -> bool:
    """A symbol is taken to be below 1, unless its own range ends there."""
    if isinstance(gamma, Formula) and not certainly(1 - absorb(gamma.tree), NONNEGATIVE):
        return False
    return not holds(1 - gamma, POSITIVE)


def endless_classes(rows: Rows) -> list[list[int]]:
    """Return the sets of states that are never left, and whose states all lead to each other."""
    end = len(rows)
    graph = [{**row, end: 1 - total(list(row.values()))} for row in rows] + [{}]
    graph = [{y: p for y, p in row.items() if not vanishes(p)} for row in graph]
    while True:
        closed = [members for members in components(graph) if _is_closed(graph, members)]
        if not (idle := _idle(graph, [x for members in closed for x in members])):
            return [members for members in closed if members != [end]]
        for x, y in idle:
            del graph[x][y]


def _idle(graph: Rows, recurrent: list[int]) -> list[tuple[int, int]]:
    """Return the transitions that matter to the classes, and whose probability is now zero."""
    if is_rational(graph, ONE, ()):
        return []
    leading = reaching(graph, recurrent)
    # Each of these transitions is compared with zero, or was on the way here.
    doubtful = [*recurrent, *(x for x in range(len(graph)) if x not in leading)]
    return [
        (x, y)
        for x in doubtful
        for y, p in graph[x].items()
        if y in leading and isinstance(p, Formula) and not p
    ]


def _is_closed(graph: Rows, members: list[int]) -> bool:
    return all(map(set(members).issuperset, map(graph.__getitem__, members)))


def reaching(rows: Rows, targets: Iterable[int]) -> set[int]:
    """Return the states from which a target is reached with positive probability."""
    sources: list[list[tuple[int, Scalar]]] = [[] for _ in rows]
    for x, row in enumerate(rows):
        for y, p in row.items():
            sources[y].append((x, p))
    found = set(targets)
    # Transitions that are certain to be possible go first, and may leave the others unasked.
    waiting: deque[tuple[int, Scalar]] = deque()
    arrivals = list(found)
    while arrivals or waiting:
        if arrivals:
            for x, p in sources[arrivals.pop()]:
                (waiting.appendleft if implied(p, POSITIVE) else waiting.append)((x, p))
        else:
            x, p = waiting.popleft()
            if x not in found and p:
                found.add(x)
                arrivals.append(x)
    return found
