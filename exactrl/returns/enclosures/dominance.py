"""Enclosures from two laws on a lattice, between which a return lies in the stochastic order."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactrl.distributions.finite.masses import Masses
from exactrl.numbers import NOUGHT, ONE, Column, Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.returns.enclosures.brackets import WHOLE, Bracket, reflected, rounded_up
from exactrl.returns.enclosures.convolutions import Lattice, Sweeps, centred, reward_size
from exactrl.returns.enclosures.grid import TooFine
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.exact.support import End
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

_FIRST_POINTS = 256
_LEAST_RISK = fmpq(1, 2**40)
# The work allowed, in points backed up along a transition, for each atom of the limit.
_WORK_PER_ATOM = 8


class Above(NamedTuple):
    """A law with the CDF running[j] / WHOLE at first + j * step, and the rest at infinity."""

    first: Scalar
    step: Scalar
    running: list[int]

    @property
    def lost(self) -> fmpq:
        return 1 - fmpq(self.running[-1], WHOLE)

    def clipped(self, high: End) -> tuple[Masses, fmpq]:
        """Put what is lost at the last point or the top of the support; return the mass clipped."""
        weights = np.diff(self.running, prepend=0, append=WHOLE)
        [places] = weights[:-1].nonzero()
        last = self.first + (len(self.running) - 1) * self.step
        top = Column.of([last if isinstance(high, float) else max(high, last)])
        atoms = Column.joined([Column(places, 1, len(weights)).affine(self.first, self.step), top])
        law = Masses(atoms, Column(weights[np.append(places, -1)], WHOLE, WHOLE))
        if not atoms.is_rational:
            law = rounded_up(law, fmpq(1, 2) ** floor(16 / self.step).bit_length())
        return law, self.lost if isinstance(high, float) else NOUGHT

    def mass_up_to(self, z: Scalar, *, strictly: bool = False) -> fmpq:
        steps = (z - self.first) / self.step
        last = min(-floor(-steps) - 1 if strictly else floor(steps), len(self.running) - 1)
        return fmpq(self.running[last], WHOLE) if last >= 0 else NOUGHT

    def reaching(self, mass: int) -> End:
        place = bisect_left(self.running, mass)
        return self.first + place * self.step if place < len(self.running) else math.inf

    def area(self, level: Scalar) -> Scalar:
        """Return the integral of the quantiles up to a level that leaves out what is lost."""
        place = bisect_left(self.running, -floor(-level * WHOLE))
        below = fmpq(sum(self.running[:place]), WHOLE)
        return level * (self.first + place * self.step) - below * self.step


class Bounds(NamedTuple):
    """Laws that dominate Z and -Z."""

    upper: Above
    mirror: Above

    def bracket(self, low: End, high: End, spread: Callable[[Scalar, int], End]) -> Bracket:
        (below, under), (above, over) = self.mirror.clipped(-low), self.upper.clipped(high)
        return Bracket(reflected(below), above, (under, over), spread)

    def cdf(self, z: Scalar) -> tuple[End, End]:
        return self.upper.mass_up_to(z), 1 - self.mirror.mass_up_to(-z, strictly=True)

    def quantile(self, level: Scalar) -> tuple[End, End]:
        low = -self.mirror.reaching(floor((1 - level) * WHOLE) + 1)
        return low, self.upper.reaching(-floor(-level * WHOLE))

    def cvar(self, level: Scalar, least_area: Callable[[fmpq], End]) -> tuple[End, End]:
        """`least_area(u)` is at most the integral of the quantiles of Z up to u."""
        lost = self.mirror.lost
        if level <= lost or 1 - level < self.upper.lost:
            return -math.inf, math.inf
        rest, far = self.mirror.area(1 - level) - self.mirror.area(1 - lost), least_area(lost)
        return far if isinstance(far, float) else (far + rest) / level, self.upper.area(
            level
        ) / level


def lattices(
    process: Process, node: int, image: tuple[Scalar, Scalar], search: Narrowing
) -> Iterator[Bounds]:
    """Yield bounds on shift + scale * G, on lattices that grow finer and wider."""
    (shift, scale), allowed = image, _WORK_PER_ATOM * current_limit("atoms")
    process, centre = centred(process, node)
    shift += scale * centre

    def spend(work: int) -> None:
        nonlocal allowed
        if (allowed := allowed - work) < 0:
            raise TooFine

    sweeps = Sweeps(process, node, spend)
    size = reward_size(process, node) or ONE
    lattice = Lattice(fmpq(2) ** (size.p.bit_length() - size.q.bit_length()) / 64, _FIRST_POINTS)
    risk, hoped = max(min(search.width, ONE) / 1024, _LEAST_RISK), None

    def above(side: int) -> Above:
        running = sweeps.cdf(side if scale > 0 else -side, lattice, risk)
        step = abs(scale) * lattice.step
        return Above(side * shift + (1 - lattice.points) * step, step, running)

    while True:
        yield (bounds := Bounds(above(1), above(-1)))
        (step, points), gap = lattice, search.gap
        lost = max(side.lost for side in bounds)
        if lost > fmpq(1, 16) and points < 16 * _FIRST_POINTS:
            lattice, hoped = Lattice(step * 3 / 2, points * 3 // 2), None
        elif gap is None or (hoped is not None and gap > hoped):
            lattice, hoped, risk = Lattice(step, 2 * points), None, risk / 4
        else:
            factor = min(floor(gap / search.width * 9 / 8) + 1, 8)
            lattice = Lattice(step / factor, points * factor)
            hoped = gap * (1 + fmpq(1, factor)) / 2
