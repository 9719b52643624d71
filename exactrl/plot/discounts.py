"""The optimal value against the discount."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exactrl.control import Optimal, discount_regions
from exactrl.mdp import MDP
from exactrl.mdp.model import require_mdp
from exactrl.numbers import Scalar, read_number, substituted
from exactrl.numbers.algebra.ranges import gamma
from exactrl.plot.canvas import (
    FAINT,
    INK,
    Floats,
    axes,
    name_text,
    require_numbers,
    short_text,
    to_float,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS, _LEAST_POINTS = 200, 8
_LEAST_END = 0.95
# Labels of breakpoints need this share of the axis. Regions beyond so many get no legend.
_LABEL_ROOM, _MOST_NAMED = 0.03, 8


def optimal_value(
    mdp: MDP, state: Hashable = None, *, normalised: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw V* at a state, by default the first, against gamma, with the exact breakpoints.

    Each policy is solid where it is optimal, and dotted elsewhere. The axis stops short of 1, where
    V* may have a pole; with `normalised`, the plot is of (1 - gamma) V* and goes all the way.
    """
    require_mdp(mdp)
    state = mdp.states[0 if state is None else mdp.place(state)]
    require_numbers("the MDP", mdp.with_gamma(0))
    regions = [(span, best) for span, best in discount_regions(mdp) if span.start != span.end]
    starts = [to_float(read_number(span.start)) for span, _ in regions]
    last = 1 - 1e-6 if normalised else max(_LEAST_END, (1 + starts[-1]) / 2)

    def curve(best: Optimal, low: float, high: float) -> tuple[Floats, Floats]:
        discounts = np.linspace(low, high, max(round(_POINTS * (high - low)), _LEAST_POINTS))
        values = _values(best.value.stored(state), discounts)
        return discounts, values * (1 - discounts) if normalised else values

    ax, lines, solutions = axes(ax), [], [best for _, best in regions]
    for place, ends in enumerate(pairwise([*starts, last])):
        words = _policy_text(mdp, solutions, place) if len(regions) <= _MOST_NAMED else None
        lines += ax.plot(*curve(solutions[place], *ends), linewidth=2.2, label=words)
    ax.set(xlim=(0, 1), ylim=ax.get_ylim(), xlabel="γ")
    ax.set_ylabel(f"{'(1 − γ) ' * normalised}V*({name_text(state)})")
    if 1 < len(regions) <= _MOST_NAMED:
        for best, line in zip(solutions, lines, strict=True):
            ax.plot(*curve(best, 0, last), ":", color=line.get_color(), linewidth=1, zorder=1)

    labelled: dict[float, str] = {}
    for (span, _), line, x in zip(regions[1:], lines[1:], starts[1:], strict=True):
        ax.axvline(x, color=FAINT, linewidth=0.6, zorder=0)
        ax.plot(x, np.asarray(line.get_ydata())[0], "o", color=INK, markersize=4)
        if x - max(labelled, default=-1) >= _LABEL_ROOM:
            labelled[x] = short_text(span.start, 16)
    if labelled:
        top = ax.secondary_xaxis("top")
        is_crowded = (np.diff(list(labelled)) < 0.2).any()
        top.set_xticks(list(labelled), labelled.values(), rotation=90 * is_crowded, size="small")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(edgecolor="none", fontsize="small")
    return ax


def _values(formula: Scalar, discounts: Floats) -> Floats:
    """Work exactly, since a polynomial of high degree cancels badly in floats."""
    points = (fmpq(*x.as_integer_ratio()) for x in discounts.tolist())
    return np.array([to_float(substituted(formula, gamma, x)) for x in points])


def _policy_text(mdp: MDP, solutions: list[Optimal], place: int) -> str | None:
    """Name a region's actions where they differ from those before it, or else those after it."""
    if len(solutions) == 1:
        return None
    best, other = solutions[place], solutions[place - 1 if place else 1]
    changed = [x for x in mdp.states if best.actions[x] != other.actions[x]]

    def choice(x: Hashable) -> str:
        new = next((a for a in best.actions[x] if a not in other.actions[x]), best.policy[x])
        return (
            f"{'' if isinstance(new, str) else 'action '}{name_text(new, 14)} at {name_text(x, 14)}"
        )

    more = [f"and {len(changed) - 2:,} more"] * (len(changed) > 2)
    words = ", ".join([*map(choice, changed[:2]), *more]) or "the same actions"
    return f"{'then' if place else 'first'} {words}"
