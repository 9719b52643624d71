"""Refining bounds until they are as narrow as was asked, or plainly will not be."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from flint import fmpq

from exactrl.numbers import Enclosure, WidthNotReached, show
from exactrl.numbers.outputs.enclosures import is_below
from exactrl.returns.enclosures.cdfs import Cdfs
from exactrl.returns.enclosures.envelopes import Envelopes
from exactrl.returns.enclosures.refinement import Refinable, TooFine
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

ANY_NUMBER = Enclosure(-math.inf, math.inf)

_MOST_CELLS_KEPT = 2_000_000
# A width that is this many times beyond the headroom is given up: but only past a share of the
# limit, and past so many atoms, since bounds can close suddenly while they are coarse.
_HOPELESS, _PATIENCE, _LEAST_PATIENCE = 4, 1 / 64, 50_000
# Bounds within so many times the rounding error are as close as envelopes get.
_NOISE = 16

_Bounds = TypeVar("_Bounds", bound=Refinable)


class Narrowing:
    """The best bounds so far on one number, starting from a `span` that it must lie in."""

    def __init__(self, width: fmpq, span: Enclosure = ANY_NUMBER) -> None:
        self.width, self._span, self.best = width, span, span

    def add(self, bounds: Enclosure) -> None:
        self.best = _common(self.best, bounds)

    @property
    def gap(self) -> fmpq | None:
        low, high = self.best.low, self.best.high
        return high - low if isinstance(low, fmpq) and isinstance(high, fmpq) else None

    @property
    def is_done(self) -> bool:
        return (gap := self.gap) is not None and gap <= self.width

    def cdfs(self, process: Process, node: int) -> Iterator[Cdfs]:
        """Yield ever closer CDFs for a node, until the bounds are done or a limit is met."""
        return self._refined(Cdfs.first, process, process.reached(process.successors(node)))

    def envelopes(self, process: Process, node: int) -> Iterator[Envelopes]:
        """Yield envelopes in the same way, if there is a discount and while they help."""
        if process.is_discounted:
            for envelopes in self._refined(Envelopes.first, process, process.reached([node])):
                yield envelopes
                if self.gap and self.gap < _NOISE * envelopes.slack * envelopes.frame.scale:
                    return

    def _refined(
        self,
        first: Callable[[Process, list[int], int], _Bounds],
        process: Process,
        nodes: list[int],
    ) -> Iterator[_Bounds]:
        # The latest is kept, for the next query on any state that leads to the same ones.
        atoms = current_limit("atoms")
        kept, key = process.memo[first], (frozenset(nodes), atoms)
        with suppress(TooFine):
            bounds = kept.get(key) or first(process, nodes, atoms)
            while True:
                if bounds.cells <= _MOST_CELLS_KEPT:
                    process.memo[first] = {key: bounds}
                yield bounds
                if self.is_done or self.is_hopeless(bounds.used, bounds.headroom):
                    return
                bounds = bounds.finer()

    def is_hopeless(self, used: float, headroom: float) -> bool:
        """Judge a method by the share of its limit that it has used, and how far it can narrow."""
        patience = max(_PATIENCE, _LEAST_PATIENCE / current_limit("atoms"))
        if used < patience or (gap := self.gap) is None or headroom == math.inf:
            return False
        return gap > self.width * math.ceil(_HOPELESS * headroom)

    def over(self, bounds: Iterable[Enclosure], what: str) -> Enclosure:
        """Take in bounds until they are narrow enough, or raise `WidthNotReached`."""
        with suppress(TooFine):
            for more in () if self.is_done else bounds:
                self.add(more)
                if self.is_done:
                    break
        gap = self.gap
        room = (
            self.width if gap is None else min(self.width, 2 * gap) if self.is_done else gap * 9 / 8
        )
        result = _common(self._span, self.best.simplified(room))
        if not self.is_done:
            raise WidthNotReached(
                f"{what} was narrowed to {result!r}, which is wider than {show(self.width)}. "
                "Ask for less, take .best from this error, or call exactrl.limits(atoms=...).",
                result,
            )
        return result


def _common(a: Enclosure, b: Enclosure) -> Enclosure:
    return Enclosure(
        b.low if is_below(a.low, b.low) else a.low, b.high if is_below(b.high, a.high) else a.high
    )
