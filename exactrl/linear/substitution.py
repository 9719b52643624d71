"""Finding the components of a rational system in turn, within the limit on memory.

Along a discounted chain each value is a little longer than the next, so together they grow with
the square of its length. But they may also stay short, so their growth is measured on the way.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from exactrl.linear.refusals import require_room, share_of_room
from exactrl.numbers.deferred import Deferred, OnDemand

# Writes the values of one component into the solution, in which they are blank until then.
Find = Callable[[list[int], Any], None]

# Components are measured, dropped and found again in batches of this many.
_BATCH = 256
# Once the values take this share of the limit, their growth is expected to go on.
_SHARE_MEASURED = 1 / 64
# If they are expected to take more than this share, most are found again when they are read.
_SHARE_KEPT = 1 / 8
# So many of the batches that were last found again stay at hand.
_RECENT_BATCHES = 4
# A batch that is found again this often is not being read in order, so it is kept for good.
_MOST_FINDS = 12


def substitute(
    groups: list[list[int]], rows: Sequence[Iterable[int]], find: Find, blank: Any
) -> Deferred:
    """Return the solution. Each group is a component, and comes after those that it leads to."""
    solution, bits = _Solution(groups, rows, find, blank), 0
    values, is_whole = solution.values, True
    for number, batch in enumerate(solution.batches):
        for members in batch:
            find(members, values)
        if batch is solution.batches[-1]:
            break
        bits += sum([values[i].q.bit_length() for members in batch for i in members])
        if share_of_room(bits) > _SHARE_MEASURED:
            expected = bits * solution.depths[-1] / solution.depths[number]
            require_room(1, expected, "this solve")
            # A component of several unknowns is too slow to find twice.
            if share_of_room(expected) > _SHARE_KEPT and max(map(len, batch)) == 1:
                solution.drop(batch)
                is_whole = False
    return Deferred(values if is_whole else OnDemand(len(rows), solution.read))


class _Solution:
    """A value that has been dropped is None in `values`. Reading it finds its batch again."""

    def __init__(
        self, groups: list[list[int]], rows: Sequence[Iterable[int]], find: Find, blank: Any
    ) -> None:
        self._rows, self._find, self._blank = rows, find, blank
        self.batches = [groups[start : start + _BATCH] for start in range(0, len(groups), _BATCH)]
        self.values = [blank] * len(rows)
        self._finds: Counter[int] = Counter()
        self._recent = lru_cache(_RECENT_BATCHES)(self._find_again)

    @cached_property
    def depths(self) -> list[int]:
        """The sum, up to each batch, of the most unknowns on a path from each unknown."""
        rows, longest = self._rows, [0] * len(self.values)
        for batch in self.batches:
            for members in batch:
                after = max([longest[j] for i in members for j in rows[i]], default=0)
                for i in members:
                    longest[i] = len(members) + after
        sums = (sum([longest[i] for members in batch for i in members]) for batch in self.batches)
        return list(accumulate(sums))

    @cached_property
    def _batch_of(self) -> dict[int, int]:
        return {i: n for n, batch in enumerate(self.batches) for members in batch for i in members}

    @cached_property
    def _needed_later(self) -> set[int]:
        batch_of = self._batch_of
        return {j for i, row in enumerate(self._rows) for j in row if batch_of[j] != batch_of[i]}

    def drop(self, batch: list[list[int]]) -> None:
        for [i] in batch:
            if i not in self._needed_later:
                self.values[i] = None

    def read(self, place: int) -> Any:
        value = self.values[place]
        return self._recent(self._batch_of[place])[place] if value is None else value

    def _find_again(self, number: int) -> dict[int, Any]:
        """Work on a copy, so that another thread never reads a blank."""
        batch = self.batches[number]
        own = {i for [i] in batch}
        earlier = {j: self.values[j] for i in own for j in self._rows[i] if j not in own}
        found = defaultdict(lambda: self._blank, earlier)
        for members in batch:
            self._find(members, found)
        self._finds[number] += 1
        if self._finds[number] >= _MOST_FINDS:
            for i in own:
                self.values[i] = found[i]
        return found
