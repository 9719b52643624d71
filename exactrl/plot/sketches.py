"""Laws in floats, thinned to the points that a picture can show."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from flint import fmpq
from numpy.polynomial.polynomial import polyder, polyval

from exactrl.distributions import Distribution, InfiniteLaw, Law, Masses
from exactrl.distributions.infinite import terms_of
from exactrl.distributions.infinite.knots import knots_of
from exactrl.distributions.infinite.shapes import POINT, Gaussian, Ladder, PowerTail, Ramp
from exactrl.distributions.infinite.terms import Terms, of_kind
from exactrl.errors import LimitExceeded, ModelError
from exactrl.numbers import quoted
from exactrl.plot.canvas import Floats, floats, require_numbers, to_float
from exactrl.returns import ReturnDistribution
from exactrl.returns.enclosures.brackets import Bracket
from exactrl.returns.enclosures.narrowing import Narrowing
from exactrl.returns.enclosures.polylines import WHOLE, Polyline

POINTS = 1000
# A window leaves out about this much of a light tail, and of a power tail.
_LIGHT, _HEAVY = 1e-3, 0.03
_MOST_SCALES = 50
_STAIRS = 200_000
_MOST_RUNGS = 10**6
_MOST_ATOMS_FOUND = 100_000
# The share of the picture that a return's band is to cover. Each so much work adds as much again,
# up to the share at which the band no longer tells the law's shape.
_THIN, _WORK, ROUGH = 1 / 400, 10**9, 1 / 50

Curve = Callable[[Floats], Floats]


@dataclass
class Sketch:
    """Atoms in order, and smooth parts. `marks` are the places where something happens."""

    atoms: Floats = field(default_factory=lambda: np.zeros(0))
    masses: Floats = field(default_factory=lambda: np.zeros(0))
    cdfs: list[Curve] = field(default_factory=list)
    densities: list[Curve] = field(default_factory=list)
    marks: list[Floats] = field(default_factory=list)

    @staticmethod
    def of(law: Masses) -> Sketch:
        sketch = Sketch()
        sketch.add_atoms(floats(law.atoms), floats(law.weights))
        sketch.marks.append(sketch.atoms[[0, -1]])
        return sketch

    def add_atoms(self, atoms: Floats, masses: Floats) -> None:
        self.atoms, places = np.unique(np.append(self.atoms, atoms), return_inverse=True)
        self.masses = np.bincount(places, np.append(self.masses, masses)).astype(float)

    @property
    def window(self) -> tuple[float, float]:
        marks = np.concatenate(self.marks)
        return float(marks.min()), float(marks.max())

    def cdf(self, z: Floats) -> Floats:
        passed = np.append(0, self.masses.cumsum())[self.atoms.searchsorted(z, "right")]
        return sum((cdf(z) for cdf in self.cdfs), passed)

    def density(self, z: Floats) -> Floats:
        return sum((density(z) for density in self.densities), np.zeros(len(z)))

    def points(self, low: float, high: float) -> Floats:
        """Return places between which the curves are straight, to within about a thousandth."""
        atoms = self.atoms
        if len(atoms) > POINTS:
            # An atom with more than a thousandth of the mass holds one of these levels.
            running = self.masses.cumsum()
            atoms = atoms[running.searchsorted(np.linspace(0, running[-1], POINTS))]
        marks = np.unique(np.concatenate(self.marks))
        corners = np.append(atoms, marks[:: -(-len(marks) // (2 * POINTS))])
        is_dense = self.cdfs or len(self.atoms) > POINTS
        even = np.linspace(low, high, POINTS if is_dense else 2)
        z = np.unique(np.concatenate([even, corners, np.nextafter(corners, -np.inf)]))
        return np.asarray(z[(low <= z) & (z <= high)])


def padded(*sketches: Sketch) -> tuple[float, float]:
    """Return a window that holds all of theirs, with a margin."""
    lows, highs = zip(*(sketch.window for sketch in sketches), strict=True)
    low, high = min(lows), max(highs)
    margin = max((high - low) / 16, abs(high) * 1e-12) if high > low else max(abs(high) / 4, 1)
    return low - margin, high + margin


def bin_edges(atoms: Floats, window: tuple[float, float], count: int) -> Floats:
    """Return about so many bins. On a lattice each holds as many places, lest they form a comb."""
    low, high = window
    size, inside = (high - low) / count, atoms[(low <= atoms) & (atoms <= high)]
    gaps = np.diff(inside)
    if len(gaps) and size < 100 * (step := gaps.min()):
        multiples = gaps / step
        if np.allclose(multiples, multiples.round(), rtol=0, atol=1e-6):
            size = step * math.ceil(size / step) if step < size else size
            low = inside[0] - min(step, size) / 2
    return low + size * np.arange(math.ceil((high - low) / size) + 1)


@dataclass
class Band:
    """Two laws whose CDFs hold a law's between them. They are one object if it is known exactly."""

    lower: Sketch
    upper: Sketch

    @property
    def is_exact(self) -> bool:
        return self.lower is self.upper

    @property
    def area(self) -> float:
        """The area of the band within its window, which is the gap between the two means."""
        window = padded(self.lower, self.upper)
        high, low = (s.atoms.clip(*window) @ s.masses for s in (self.lower, self.upper))
        return float(high - low)

    @property
    def share(self) -> float:
        low, high = padded(self.lower, self.upper)
        return self.area / (high - low)

    @property
    def thickness(self) -> float:
        """The greatest height of the band."""
        z = self.upper.atoms
        return float((self.upper.cdf(z) - self.lower.cdf(z)).max())


def band_of(law: object, width: fmpq | None = None) -> Band:
    if not isinstance(law, Law):
        raise ModelError(f"this plot takes a distribution, not {quoted(law)}")
    require_numbers("the distribution", law)
    if isinstance(law, ReturnDistribution):
        if (finite := law._risk.law(_MOST_ATOMS_FOUND)) is None:
            return _bracketed(law, width)
        law = finite
    assert isinstance(law, Distribution | InfiniteLaw)
    sketch = _sketch(terms_of(law))
    return Band(sketch, sketch)


def _bracketed(law: ReturnDistribution, width: fmpq | None) -> Band:
    """Refine the grid until the area between the two CDFs is at most the width."""
    risk, band = law._risk, None
    # No number is being narrowed, so the grids go on until the loop leaves or a limit is met.
    for grid in Narrowing(fmpq(0)).cdfs(risk.process, risk.node):
        band = _band(grid.bracket(risk.node))
        if width is None:
            is_narrow = band.share <= min(_THIN * (1 + grid.work / _WORK), ROUGH)
        else:
            is_narrow = band.area <= to_float(width)
        if is_narrow:
            break
    if band is None:
        raise LimitExceeded(
            f"a grid for {law!r} would pass the limit; call exactrl.limits(atoms=...)"
        )
    return band


def _stairs(line: Polyline, end: float, sign: int) -> Sketch:
    """Return short steps under the line, which is that of sign * G. What it loses goes to `end`."""
    corners = np.arange(len(line.points))
    # The line's error falls with the square of its corners, and the steps are to keep up.
    pieces = min(len(corners), 1 + _STAIRS // len(corners))
    between = np.linspace(0, corners[-1], pieces * corners[-1] + 1)
    points, levels = (np.interp(between, corners, x) for x in (line.points, line.levels / WHOLE))
    atoms = np.append(sign * (to_float(line.origin) + to_float(line.unit) * points), end)
    masses, sketch = np.diff(levels, prepend=0, append=1), Sketch()
    sketch.add_atoms(atoms[masses > 0], masses[masses > 0])
    return sketch


def _band(bracket: Bracket) -> Band:
    low, high = map(to_float, bracket.ends)
    lower, upper = _stairs(bracket.up, high, 1), _stairs(bracket.down, low, -1)
    # What was clipped from an unbounded return may lie anywhere beyond the grid.
    before, beyond = map(to_float, bracket.clipped)
    lower.cdfs += [lambda z: np.full(len(z), -beyond)] * bool(beyond)
    upper.cdfs += [lambda z: np.full(len(z), before)] * bool(before)
    for sketch in (lower, upper):
        places = sketch.masses.cumsum().searchsorted([_LIGHT / 10, 1 - _LIGHT / 10])
        sketch.marks = [sketch.atoms[places]]
    return Band(lower, upper)


def _sketch(terms: Terms) -> Sketch:
    sketch = next((Sketch.of(copies) for shape, copies in terms if shape == POINT), Sketch())
    for gaussian, copies in of_kind(terms, Gaussian):
        _add_bells(sketch, to_float(gaussian.deviation), *map(floats, copies))
    for tail, copies in of_kind(terms, PowerTail):
        _add_tails(sketch, to_float(tail.index), to_float(tail.scale), *map(floats, copies))
    for ladder, copies in of_kind(terms, Ladder):
        _add_rungs(sketch, to_float(1 - ladder.ratio), to_float(ladder.step), *map(floats, copies))
    if spline := tuple(t for t in terms if isinstance(t.shape, Ramp) and t.shape.order):
        _add_spline(sketch, spline)
    return sketch


def _summed(curve: Curve, shifts: Floats, weights: Floats, z: Floats) -> Floats:
    """Add up weighted copies of a curve, a block at a time."""
    blocks = (slice(i, i + 256) for i in range(0, len(shifts), 256))
    return sum((curve(z[:, None] - shifts[b]) @ weights[b] for b in blocks), np.zeros(len(z)))


def _add_bells(sketch: Sketch, deviation: float, shifts: Floats, weights: Floats) -> None:
    from scipy.special import ndtr

    def density(x: Floats) -> Floats:
        return np.exp(-((x / deviation) ** 2) / 2) / (deviation * math.sqrt(math.tau))

    sketch.cdfs.append(partial(_summed, lambda x: ndtr(x / deviation), shifts, weights))
    sketch.densities.append(partial(_summed, density, shifts, weights))
    sketch.marks.append(np.add.outer(shifts, deviation * np.linspace(-4.2, 4.2, 43)).ravel())


def _add_tails(sketch: Sketch, index: float, scale: float, shifts: Floats, weights: Floats) -> None:
    def cdf(x: Floats) -> Floats:
        beyond = np.maximum(x / scale, 1) ** -index
        return 1 - beyond if scale > 0 else beyond

    def density(x: Floats) -> Floats:
        return (x / scale >= 1) * index / abs(scale) * np.maximum(x / scale, 1) ** (-index - 1)

    sketch.cdfs.append(partial(_summed, cdf, shifts, weights))
    sketch.densities.append(partial(_summed, density, shifts, weights))
    reach = min(-math.log(_HEAVY) / index, math.log(_MOST_SCALES))
    sketch.marks.append(np.add.outer(shifts, scale * np.exp(np.linspace(0, reach, 40))).ravel())


def _add_rungs(sketch: Sketch, chance: float, step: float, shifts: Floats, weights: Floats) -> None:
    """Rungs too close together to see are taken in blocks."""
    decay = -math.log1p(-min(chance, 1 - 1e-16))
    seen = math.ceil(-math.log(_LIGHT) / decay)
    block = math.ceil(3 * seen / max(_MOST_RUNGS // len(shifts), POINTS))
    rungs = np.arange(3 * seen // block + 1) * float(block)
    masses = np.exp(-decay * rungs) * -math.expm1(-decay * block)
    sketch.add_atoms(np.add.outer(shifts, step * rungs).ravel(), np.outer(weights, masses).ravel())
    sketch.marks += [shifts, shifts + step * seen]


def _add_spline(sketch: Sketch, spline: Terms) -> None:
    knots = knots_of(spline)
    starts = np.array([to_float(knot.at) for knot in knots])
    # Row i + 1 is the CDF from knot i on, in the distance from that knot.
    cdf = np.zeros((len(knots) + 1, max(len(knot.cdf) for knot in knots)))
    for row, knot in zip(cdf[1:], knots, strict=True):
        row[: len(knot.cdf)] = [to_float(c) for c in knot.cdf]

    def value(rows: Floats, z: Floats) -> Floats:
        piece = starts.searchsorted(z, "right")
        return np.asarray(polyval(z - starts[piece - 1], rows[piece].T, tensor=False))

    sketch.cdfs.append(partial(value, cdf))
    sketch.densities.append(partial(value, np.asarray(polyder(cdf, axis=1), float)))
    sketch.marks.append(starts)
