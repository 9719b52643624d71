"""Backups on a lattice, for a return whose rewards have infinite laws.

Every rounding moves mass up: a reward or a discounted point to the next point, and to infinity
whatever passes the top or is lost in rounding a probability down. So the result dominates the
return. The same on the negated rewards bounds it from the other side.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz_poly

from exactrl.distributions import InfiniteLaw
from exactrl.distributions.draws import Draw, law_drawn
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.curves import Curve, bits_for, precision
from exactrl.distributions.infinite.terms import collected, image, mirrored
from exactrl.distributions.infinite.windows import moment_within
from exactrl.errors import NoClosedForm, Undefined
from exactrl.mdp.outcomes import ENDED, Outcome
from exactrl.numbers import NOUGHT, ONE, Enclosure, Scalar, largest
from exactrl.numbers.algebra.powers import log
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.returns.enclosures.law_brackets import corners_below
from exactrl.returns.enclosures.polylines import WHOLE, Polyline
from exactrl.returns.exact.moments import moment
from exactrl.returns.process import Process

_BITS, _GAMMA_BITS = WHOLE.bit_length() - 1, 32
# Rewards are centred if that makes them so many times smaller.
_SMALLER = 4


class Lattice(NamedTuple):
    """The multiples of `step`, up to `points` of them on each side of 0."""

    step: fmpq
    points: int

    @property
    def size(self) -> int:
        return 2 * self.points + 1


def reward_size(process: Process, node: int) -> fmpq | None:
    """Return a bound on E|R| for every outcome, if they are all finite."""
    sizes = [
        abs(r) for x in process.reached([node]) for _, _, r in process.steps[x] if not law_drawn(r)
    ]
    try:
        for terms in map(terms_of, process.laws(node)):
            sizes.append(
                moment_within(terms, 1, NOUGHT, None) - moment_within(terms, 1, None, NOUGHT)
            )
    except Undefined:
        return None
    size = largest(sizes)
    unit = fmpq(2) ** (floor(1 / size).bit_length() + _BITS) if size else ONE
    return (floor(size * unit) + 1) / unit


def centred(process: Process, node: int) -> tuple[Process, Scalar]:
    """Return a process whose return is G - c, and c. A lattice about 0 then needs few points.

    Adding gamma c(Y) - c(x) to each reward subtracts c(x) from each return.
    """
    if (size := reward_size(process, node)) is None:
        return process, NOUGHT
    nodes = process.reached([node])
    means = {x: moment(process, x, 1) for x in (*nodes, ENDED)}
    centres = {x: floor(mean / size * WHOLE) * size / WHOLE for x, mean in means.items()}

    def moved(reward: Scalar, shift: Scalar) -> Scalar:
        if (law := law_drawn(reward)) is None:
            return reward + shift
        return Draw(InfiniteLaw(collected(image(terms_of(law), shift, ONE)))).value

    steps = {
        x: [
            Outcome(p, y, moved(r, process.gamma * centres[y] - centres[x]))
            for p, y, r in process.steps[x]
        ]
        for x in nodes
    }
    other = Process(steps, process.gamma, process.states)
    is_smaller = (reward_size(other, node) or size) * _SMALLER < size
    return (other, centres[node]) if is_smaller else (process, NOUGHT)


class Sweeps:
    """Dominating laws for the return from a node. `spend` hears of work before it is done."""

    def __init__(self, process: Process, node: int, spend: Callable[[int], None]) -> None:
        self._process, self._node, self._spend = process, node, spend
        classes = process.components(process.reached([node]))
        self._nodes = [x for members in classes for x in members]
        self._is_cyclic = any(map(process.is_cyclic, classes))
        self._links = sum(len(set(process.successors(x))) for x in self._nodes)

    def cdf(self, sign: int, lattice: Lattice, risk: fmpq) -> Array:
        """Return lower bounds, out of `WHOLE`, on P(sign * G <= z + step) at each point z."""
        origin = np.zeros(lattice.size, np.int64)
        origin[lattice.points] = WHOLE
        is_truncated = self._is_cyclic and self._process.is_discounted
        rounds = self._horizon(lattice.step, risk) if is_truncated else 1
        self._spend(rounds * self._links * lattice.size)
        # With no discount to rely on, all the mass starts at infinity, and endings bring it in.
        laws = dict.fromkeys(self._nodes, origin if is_truncated else 0 * origin) | {ENDED: origin}
        sweep = self._sweep(sign, lattice, laws)
        for _ in range(rounds):
            gain = sweep()
        while self._is_cyclic and not is_truncated and gain * 64 > risk * WHOLE:
            self._spend(self._links * lattice.size)
            gain = sweep()
        doubt = floor(risk * WHOLE) + 1 if is_truncated else 0
        levels: Array = (laws[self._node].cumsum() - doubt).clip(0)
        return levels

    def _horizon(self, step: fmpq, risk: fmpq) -> int:
        """What follows so many steps is below `step`: surely, or by Markov but for `risk`."""
        gamma = self._process.gamma
        if (size := reward_size(self._process, self._node)) is None:
            raise NoClosedForm("an enclosure of a return on a cycle needs rewards of finite mean")
        ends = [law._support_end(s) for law in self._process.laws(self._node) for s in (-1, 1)]
        finite = [abs(end) for end in ends if not isinstance(end, float)]
        reach = largest([size, *finite]) if len(finite) == len(ends) else size / risk
        return max(floor(log(step * (1 - gamma) / reach) / log(gamma)) + 1, 1)

    def _sweep(self, sign: int, lattice: Lattice, laws: dict[int, Array]) -> Callable[[], int]:
        """Return the function that backs up each node once, and tells the most mass gained."""
        n = lattice.points
        rewards = self._rewards(sign, lattice)
        gamma = Enclosure.around(self._process.gamma * 2**_GAMMA_BITS, fmpq(1))
        assert isinstance(gamma.low, fmpq)
        assert isinstance(gamma.high, fmpq)
        j = np.arange(-n, n + 1)
        factors = np.where(j < 0, floor(gamma.low), min(-floor(-gamma.high), 2**_GAMMA_BITS))
        targets = n - (-j * factors >> _GAMMA_BITS)

        def discounted(law: Array) -> fmpz_poly:
            moved = np.zeros(lattice.size, np.int64)
            np.add.at(moved, targets, law)
            return fmpz_poly(moved.tolist())

        later = {x: discounted(law) for x, law in laws.items()}

        def sweep() -> int:
            gain = 0
            for x in self._nodes:
                product = sum((paid * later[y] for y, paid in rewards[x].items()), fmpz_poly())
                masses = [int(c) >> _BITS for c in product.truncate(3 * n + 1).coeffs()]
                law = np.array(masses[n:] + [0] * (3 * n + 1 - max(len(masses), n)), np.int64)
                law[0] += sum(masses[:n])
                gain = max(gain, int(law.sum() - laws[x].sum()))
                laws[x], later[x] = law, discounted(law)
            return gain

        return sweep

    def _rewards(self, sign: int, lattice: Lattice) -> dict[int, dict[int, fmpz_poly]]:
        """Return the masses of the rewards on the lattice, for each node and each next node."""
        rounded: dict[int, list[int]] = {}
        result = {}
        for x in self._nodes:
            rows: dict[int, Array] = {}
            for p, y, r in self._process.steps[x]:
                row, share = rows.setdefault(y, np.zeros(lattice.size, np.int64)), floor(p * WHOLE)
                if law := law_drawn(r):
                    if id(law) not in rounded:
                        rounded[id(law)] = _rounded_up(law, sign, lattice)
                    row += np.array([mass * share >> _BITS for mass in rounded[id(law)]], np.int64)
                elif (place := lattice.points - floor(-sign * r / lattice.step)) < lattice.size:
                    row[max(place, 0)] += share
            result[x] = {y: fmpz_poly(row.tolist()) for y, row in rows.items()}
        return result


def _rounded_up(law: InfiniteLaw, sign: int, lattice: Lattice) -> list[int]:
    terms = terms_of(law) if sign > 0 else mirrored(terms_of(law))
    step, n = lattice
    with precision(bits_for(step, terms)):
        places, levels = corners_below(Curve(terms), step, (-n, 0, n), n)
    line = Polyline(NOUGHT, step, np.array(places, float), levels, math.inf)
    cdf = line.levels_at(np.arange(-n, n + 1.0))
    masses: list[int] = np.diff(np.maximum.accumulate(cdf), prepend=0).tolist()
    return masses
