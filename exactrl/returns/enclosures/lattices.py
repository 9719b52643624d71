"""Enclosures from two laws on a lattice, between which a return lies in the stochastic order."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from exactrl.numbers import ONE, Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.returns.enclosures.convolutions import Lattice, Sweeps, centred, reward_size
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.enclosures.polylines import Polyline
from exactrl.returns.enclosures.refinement import TooFine
from exactrl.returns.enclosures.rounding import power_of_two_above
from exactrl.returns.exact.support import End
from exactrl.returns.process import Process
from exactrl.size_limits import current_limit

_FIRST_POINTS = 256
_LEAST_RISK = fmpq(1, 2**40)
# The work allowed, in points backed up along a transition, for each atom of the limit.
_WORK_PER_ATOM = 8


def lattice_lines(
    process: Process,
    node: int,
    image: tuple[Scalar, Scalar],
    support: tuple[End, End],
    search: Narrowing,
) -> Iterator[tuple[Polyline, Polyline]]:
    """Yield bounds for Z = shift + scale * G and for -Z, on lattices that grow finer and wider."""
    (shift, scale), allowed, spent = image, _WORK_PER_ATOM * current_limit("atoms"), 0
    process, centre = centred(process, node)
    shift += scale * centre

    def spend(work: int) -> None:
        nonlocal spent
        if (spent := spent + work) > allowed:
            raise TooFine

    sweeps = Sweeps(process, node, spend)
    lattice = Lattice(power_of_two_above(reward_size(process, node) or ONE) / 128, _FIRST_POINTS)
    risk, hoped = max(min(search.width, ONE) / 1024, _LEAST_RISK), None

    def line(side: int, top: End) -> Polyline:
        levels = sweeps.cdf(side if scale > 0 else -side, lattice, risk)
        places = np.append(0, np.diff(levels).nonzero()[0] + 1)
        points, step = places + 1 - lattice.points, abs(scale) * lattice.step
        return Polyline.of_stairs(side * shift, step, points, levels[places], top)

    while True:
        yield (lines := (line(1, support[1]), line(-1, -support[0])))
        (step, points), gap = lattice, search.gap
        if max(side.lost for side in lines) > fmpq(1, 16) and points < 16 * _FIRST_POINTS:
            lattice, hoped = Lattice(step * 3 / 2, points * 3 // 2), None
        elif gap is None or (hoped is not None and gap > hoped):
            # A finer step did not help as it should, so the lattice is too short.
            lattice, hoped, risk = Lattice(step, 2 * points), None, risk / 4
        elif search.is_hopeless(spent / allowed, allowed / spent):
            return
        else:
            factor = min(floor(gap / search.width * 9 / 8) + 1, 8)
            lattice = Lattice(step / factor, points * factor)
            hoped = gap * (1 + fmpq(1, factor)) / 2
