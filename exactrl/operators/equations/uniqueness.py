"""Counting the solutions of x = F(x), where F selects among affine forms."""

from collections.abc import Callable, Sequence

from exactrl.numbers import NOUGHT, ONE, ZERO, Column, Scalar, holds, total, vanishes
from exactrl.operators.equations.forms import Combination, Selection

_MOST_POWERS = 32


def contracts(selections: Sequence[Selection]) -> bool:
    """Return whether a low power of F is shown to contract in the supremum norm.

    A quantile moves no further than the form that moves furthest.
    """
    gains: list[Scalar] = [ONE] * sum(len(selection.levels) for selection in selections)

    def gain(form: Combination) -> Scalar:
        return sum([abs(c) * gains[j] for j, c in form.coefficients.items()], NOUGHT)

    for _ in range(_MOST_POWERS):
        before = gains
        gains = [
            g
            for s in selections
            for g in [Column.of(list(map(gain, s.forms))).largest()] * len(s.levels)
        ]
        if all(g < 1 for g in gains):
            return True
        if all(vanishes(g - h) for g, h in zip(gains, before, strict=True)):
            break
    return False


def is_monotone(selections: Sequence[Selection]) -> bool:
    """Return whether F keeps order, and does not increase distances in the supremum norm."""
    return all(
        all(c >= 0 for c in form.coefficients.values()) and form.mass <= 1
        for selection in selections
        for form in selection.forms
    )


def is_isolated(selections: Sequence[Selection], solution: Sequence[Scalar]) -> bool:
    """Return whether a solution is the only one, where `is_monotone` holds.

    The solutions of such an F are connected, so any other gives one nearby. The unknowns that
    differ most there form a set that, if all are nudged one way, F nudges as far. Conversely,
    from such a nudge the iterates go on that way, to another solution.
    """
    return not any(_can_move(selections, solution, side, _on_a_tie) for side in (1, -1))


def drifts(selections: Sequence[Selection], point: Sequence[Scalar]) -> bool:
    """Return whether a point shows that there is no solution, where `is_monotone` holds.

    It does if F raises, or lowers, every unknown of some set by forms that read only that set.
    F would then move any point too, at the unknown of the set where it lags most.
    """
    return any(_can_move(selections, point, side, _beyond) for side in (1, -1))


# Given how far a form leads its unknown: whether it moves the unknown that way, or None if that
# is so just when all that the form reads is moving.
Pull = Callable[[Scalar], bool | None]


def _on_a_tie(lead: Scalar) -> bool | None:
    return None if holds(lead, ZERO) else bool(lead > 0)


def _beyond(lead: Scalar) -> bool | None:
    return None if lead > 0 else False


def _can_move(
    selections: Sequence[Selection], point: Sequence[Scalar], side: int, pull: Pull
) -> bool:
    """Return whether some set of unknowns keeps itself moving up (side 1) or down (side -1)."""
    # For each unknown: its level, the weight that surely pulls it, and the forms that may.
    rules: list[tuple[Scalar, Scalar, list[tuple[Scalar, Combination]]]] = []
    for forms, weights, levels, _ in selections:
        values, here = [form.at(point) for form in forms], None
        for level in levels.values():
            if here is None or not vanishes(here - point[len(rules)]):
                here = point[len(rules)]
                pulls = [pull(side * (x - here)) for x in values]
                rows = list(zip(pulls, weights.values(), forms, strict=True))
                sure = total([w for does, w, _ in rows if does])
                doubtful = [(w, form) for does, w, form in rows if does is None]
            rules.append((level, sure, doubtful))
    moving = set(range(len(rules)))

    def follows(form: Combination) -> bool:
        return holds(total([c for j, c in form.coefficients.items() if j in moving]) - 1, ZERO)

    def moves(unknown: int) -> bool:
        level, sure, doubtful = rules[unknown]
        pulling = sure + total([w for w, form in doubtful if follows(form)])
        return bool(1 - pulling < level if side > 0 else pulling >= level)

    readers: list[list[int]] = [[] for _ in rules]
    for unknown, (_, _, doubtful) in enumerate(rules):
        for j in {j for _, form in doubtful for j in form.coefficients}:
            readers[j].append(unknown)
    unchecked = set(moving)
    while unchecked:
        if (unknown := unchecked.pop()) in moving and not moves(unknown):
            moving.remove(unknown)
            unchecked.update(readers[unknown])
    return bool(moving)
