"""Placing the boxes of a graph so that linked ones are near, and none overlap."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from exactrl.plot.canvas import Floats

_SWEEPS, _NUDGES, _PUSHES = 150, 40, 300
_CLEARANCE = 0.3
# Several starts are tried while their boxes, squared and added up, stay below this.
_EFFORT, _MOST_STARTS = 60_000, 12


def arranged(sizes: Floats, links: NDArray[np.intp], gap: float) -> Floats:
    """Return the centres of boxes of these widths and heights, with `gap` between linked ones.

    Distances in the plane are fitted to those along the links by stress majorisation. Of a few
    seeded starts, the one with the fewest crossings is kept.
    """
    from scipy.sparse.csgraph import shortest_path

    count, radii = len(sizes), np.hypot(*sizes.T) / 2.4
    lengths = np.zeros((count, count))
    lengths[tuple(links.T)] = radii[links].sum(axis=1) + gap
    wanted = shortest_path(lengths, directed=False)
    apart = np.isinf(wanted)
    wanted[apart] = wanted[~apart].max() / 2 + radii.max() + gap
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, 1e-10, hermitian=True)
    # Classical scaling unfolds a large graph, which a random start leaves twisted.
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    unfolded = vectors[:, -2:] * np.sqrt(abs(values[-2:]))
    random, found = np.random.default_rng(0), []
    for start in range(np.clip(_EFFORT // count**2, 1, _MOST_STARTS)):
        centres = unfolded + random.normal(size=(count, 2)) * (wanted.max() * start / 10 + gap / 10)
        for _ in range(_SWEEPS):
            plane = centres @ [1, 1j]
            pulls = weights * wanted / np.maximum(abs(plane[:, None] - plane), 1e-9)
            centres = inverse @ (pulls.sum(axis=1)[:, None] * centres - pulls @ centres)
        found.append(_separated(_cleared(_levelled(centres), radii, links), sizes + gap / 2))
    return found[0] if len(found) == 1 else min(found, key=lambda c: _faults(c, sizes, links))


def _levelled(centres: Floats) -> Floats:
    """Turn the long axis level, with the first box on the left."""
    turned: Floats = centres @ np.linalg.eigh(centres.T @ centres)[1][:, ::-1]
    return -turned if turned[0, 0] > 0 else turned


def _cleared(centres: Floats, radii: Floats, links: NDArray[np.intp]) -> Floats:
    """Push boxes off the links that pass under them, unless the graph is too dense to clear."""
    plane = centres @ [1, 1j]
    for _ in range(_NUDGES if len(links) * len(centres) < _EFFORT / 2 else 0):
        a, b = plane[links.T, None]
        share = ((plane - a) / (b - a)).real
        away = plane - (a + share * (b - a))
        room = np.minimum(radii, _CLEARANCE) + _CLEARANCE / 3
        is_under = (abs(share - 0.5) < 0.49) & (abs(away) < room)
        pushes = is_under * np.exp(1j * np.angle(away)) * (room - abs(away)) / 4
        plane = plane + pushes.sum(axis=0)
        np.subtract.at(plane, links, pushes.sum(axis=1)[:, None] / 2)
    return np.column_stack([plane.real, plane.imag])


def _separated(centres: Floats, sizes: Floats) -> Floats:
    """Push overlapping boxes apart, each pair along the axis on which that is shorter."""
    first, second = np.triu_indices(len(sizes), 1)
    needed = (sizes[first] + sizes[second]) / 2
    for _ in range(_PUSHES):
        heights = centres[:, 1]
        near = np.flatnonzero(abs(heights[first] - heights[second]) < needed[:, 1])
        offsets = centres[first[near]] - centres[second[near]]
        overlaps = needed[near] - abs(offsets)
        if not (clash := overlaps[:, :1] > 0).any():
            break
        is_shorter = overlaps == overlaps.min(axis=1, keepdims=True)
        pushes = np.sign(offsets) * (overlaps / 2 + 0.01) * is_shorter * clash / 2
        np.add.at(centres, first[near], pushes)
        np.subtract.at(centres, second[near], pushes)
        centres = centres * 1.003
    return centres


def _faults(centres: Floats, sizes: Floats, links: NDArray[np.intp]) -> int:
    """Count the crossings of links, and the links that run through another box."""
    a, b = (centres @ [1, 1j])[links.T]

    def side(points: NDArray[np.complex128]) -> Floats:
        return np.asarray(((points - a[:, None]) * (b - a).conj()[:, None]).imag)

    straddles = side(a) * side(b) < -1e-9
    shares = np.linspace(0, 1, 9)[:, None, None]
    along = centres[links[:, 0]] * shares + centres[links[:, 1]] * (1 - shares)
    inside = (abs(along[:, :, None] - centres) < sizes / 2).all(axis=3).any(axis=0)
    return int((straddles & straddles.T).sum() // 2 + 2 * (inside.sum() - links.size))
