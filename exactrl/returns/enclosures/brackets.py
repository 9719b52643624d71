"""Two finite laws that hold a law between them, and the bounds on its risk that follow."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from flint import arb, ctx, fmpq

from exactrl.distributions import Distribution
from exactrl.distributions.finite.masses import Masses
from exactrl.errors import NoClosedForm
from exactrl.numbers import NOUGHT, ONE, Column, Enclosure, Scalar, ball, show
from exactrl.numbers.algebra.forms import tree_of
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array
from exactrl.numbers.signs.balls import ends
from exactrl.returns.enclosures.grid import Grid, Side, Staircase
from exactrl.returns.exact.moments import moment_about
from exactrl.returns.exact.support import End, highest, is_below

# Masses are whole numbers out of this.
WHOLE = 2**52
_BITS = 128
_FINER, _MOST_ROUNDINGS = 16, 12


def rounded_out(low: End, high: End, width: fmpq) -> Enclosure:
    """Return rational bounds around exact ones, wider by a small part of `width`."""
    return Enclosure(Enclosure.around(low, width / 64).low, Enclosure.around(high, width / 64).high)


def count_below(ordered: Column, z: End) -> int:
    return bisect_left(range(len(ordered)), True, key=lambda i: not is_below(ordered[i], z))


def floors(column: Column) -> Array:
    if column.is_rational:
        is_short = column.denominator < 2**63
        quotients: Array = (
            column.numerators.astype(column.numerators.dtype if is_short else object)
            // column.denominator
        )
        return quotients
    return np.array([floor(x) for x in column.values()], object)


def _whole(heights: Array) -> Array:
    """Round down to numerators over `WHOLE`. A power of two multiplies a float exactly."""
    return (heights * WHOLE).astype(np.int64)


def heights_at(side: Side, node: int, points: Column, is_strict: bool) -> Column:
    """Return lower bounds on P(G <= z), or strictly on P(G < z), at each point."""
    start, heights = side.cdf(node) or Staircase(0, np.zeros(1))
    cells = points.affine(fmpq(1 - start), 1 / side.step)
    places = -floors(-cells) - 1 if is_strict else floors(cells)
    places = places.clip(0, len(heights)).astype(np.int64)
    return Column(_whole(heights[places - 1]) * (places > 0), WHOLE, WHOLE)


@dataclass(frozen=True)
class Bracket:
    """Laws with below <= G <= above in stochastic order, once G is clipped to their span.

    Only an unbounded return is clipped. Then `clipped` bounds the mass moved from each side,
    and `spread(z, k)` is E[(z - G)^k] for an even k, which bounds how far it was moved.
    """

    below: Masses
    above: Masses
    clipped: tuple[fmpq, fmpq] = (NOUGHT, NOUGHT)
    spread: Callable[[Scalar, int], End] | None = None

    @staticmethod
    def of(grid: Grid, node: int) -> Bracket:
        process = grid.up.process
        sides = grid.down, grid.up
        stairs = [side.cdf(node) or Staircase(0, np.zeros(1)) for side in sides]
        laws, clipped = [], []
        for side, (start, heights), other in zip(sides, stairs, stairs[::-1], strict=True):
            weights = np.diff(_whole(heights), prepend=0, append=WHOLE)
            high = highest(side.process, node)
            # The mass that was never placed goes to the end of the support, if there is one.
            reach = [-other.start] if isinstance(high, float) else [-floor(-high / grid.step)]
            last = max(start + len(heights) - 1, *reach)
            clipped.append(fmpq(int(weights[-1]), WHOLE) if isinstance(high, float) else NOUGHT)
            [places] = weights[:-1].nonzero()
            cells = Column.joined(
                [Column(places, 1, len(heights)), Column.of([fmpq(last - start)])]
            )
            atoms = cells.affine(start * grid.step, grid.step)
            laws.append(Masses(atoms, Column(weights[np.append(places, -1)], WHOLE, WHOLE)))
        spread = partial(moment_about, process, node)
        return Bracket(reflected(laws[0]), laws[1], (clipped[0], clipped[1]), spread)

    @staticmethod
    def around(law: Masses, step: fmpq) -> Bracket:
        """Round a finite law both ways, so that its numbers are as short as a grid's."""
        return Bracket(reflected(rounded_up(reflected(law), step)), rounded_up(law, step))

    def mirror(self) -> Bracket:
        """Return the bracket of -G, for its CDF and quantiles."""
        return Bracket(reflected(self.above), reflected(self.below), self.clipped[::-1])

    @cached_property
    def means(self) -> tuple[fmpq, fmpq]:
        low, high = (rational(law.atoms.dot(law.weights)) for law in (self.below, self.above))
        return low, high

    @property
    def area(self) -> fmpq:
        """The area between the two CDFs."""
        return self.means[1] - self.means[0]

    def clipping_error(self, p: Scalar) -> fmpq:
        """Bound the p-norm of what clipping moved, by Hölder's inequality and a higher moment."""
        mass = sum(self.clipped, NOUGHT)
        if not mass:
            return NOUGHT
        assert self.spread
        centre = _quantile(self.above, fmpq(1, 2))
        for order in range(4 * -floor(-p) + 4, floor(p), -2):
            if not isinstance(moment := self.spread(centre, order), float):
                size, share = Enclosure.around(moment, mass).high, fmpq(1, order)
                assert isinstance(size, fmpq)
                return power_bounds(size, share)[1] * power_bounds(mass, 1 / p - share)[1]
        raise NoClosedForm(f"an enclosure needs a finite moment of an even order above {show(p)}")

    def cdf_error(self, p: Scalar) -> fmpq:
        """Clipping changes the CDF by at most the mass moved, and its integral by w_1."""
        mass = sum(self.clipped, NOUGHT)
        return mass and mass * power_bounds(self.clipping_error(ONE) / mass, 1 / p)[1]

    def cdf(self, z: Scalar) -> Enclosure:
        low, high = (
            rational(Distribution.of(law)._cdf(z, None)) for law in (self.above, self.below)
        )
        return Enclosure(low - self.clipped[1], high + self.clipped[0])

    def quantile(self, level: Scalar) -> Enclosure:
        return Enclosure(
            -math.inf if level <= self.clipped[0] else _quantile(self.below, level),
            math.inf if level > 1 - self.clipped[1] else _quantile(self.above, level),
        )

    def cvar(self, level: Scalar, mean: Scalar, width: fmpq) -> Enclosure:
        """It is also the mean less the upper part, which a rare great loss does not blur."""
        error = self.clipping_error(ONE) / level
        least, most = (Distribution.of(x)._cvar(level, None) for x in (self.below, self.above))
        low = max(least, most - (self.means[1] - mean) / level)
        high = min(most, least + (mean - self.means[0]) / level)
        return rounded_out(low - error, high + error, width)


def finite_brackets(law: Masses, width: fmpq) -> Iterator[Bracket]:
    step = fmpq(2) ** (width.p.bit_length() - width.q.bit_length())
    return (Bracket.around(law, step / _FINER**k) for k in range(1, _MOST_ROUNDINGS))


def rational(x: Scalar) -> fmpq:
    assert isinstance(x, fmpq)
    return x


def _quantile(law: Masses, level: Scalar) -> fmpq:
    return rational(Distribution.of(law)._quantile(level, None))


def reflected(law: Masses) -> Masses:
    """Return the law of -Z, from one whose atoms are in order."""
    back = slice(None, None, -1)
    return Masses(-law.atoms.take(back), law.weights.take(back))


def rounded_up(law: Masses, step: fmpq) -> Masses:
    cells = Column.of_integers(-floors(law.atoms.affine(NOUGHT, -1 / step)))
    levels = floors(law.weights.running_mass.affine(NOUGHT, fmpq(WHOLE))).astype(np.int64)
    return Masses(cells.affine(NOUGHT, step), Column(np.diff(levels, prepend=0), WHOLE, WHOLE))


def power_bounds(x: fmpq, exponent: Scalar) -> tuple[fmpq, fmpq]:
    """Bound a positive power of a number that is not negative."""
    if not x:
        return NOUGHT, NOUGHT
    with ctx.workprec(_BITS):
        return ends(arb(x) ** ball(tree_of(exponent), _BITS))
