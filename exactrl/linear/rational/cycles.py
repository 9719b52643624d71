"""Lowest terms for the solution of a system that is one cycle, perhaps with self-loops.

Each unknown is a short multiple of the next, plus a constant. So one long gcd serves them all.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exactrl.linear.rational.fractions import Fractions
from exactrl.linear.rational.integer_rows import Rows
from exactrl.numbers import NOUGHT
from exactrl.numbers.deferred import SHORT_BITS, in_lowest_terms, times


def around_cycle(
    rows: Rows, scale: fmpq, side: Sequence[fmpq], solution: Fractions
) -> list[Any] | None:
    """Find all unknowns from the first; or give up, unless the numbers are short and in a cycle."""
    if max(map(len, rows)) > 2 or max(map(fmpq.height_bits, side)) > SHORT_BITS:
        return None
    links = [(j, i) for i, row in enumerate(rows) for j in row if j != i]
    before, j = dict(links), 0
    if len(links) != len(rows) or len(set(before.values())) != len(rows):
        return None
    found = {j: in_lowest_terms(solution[0][:1], solution[1])[0]}
    while (i := before[j]) not in found:
        if not (pivot := 1 - scale * rows[i].get(i, NOUGHT)):
            return None
        found[i] = times(found[j], scale * rows[i][j] / pivot, side[i] / pivot)
        j = i
    return [found[i] for i in range(len(rows))] if len(found) == len(rows) else None
