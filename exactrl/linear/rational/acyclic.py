"""Solving x = b + s A x where A has no cycle but self-loops, with no long gcd."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactrl.linear.rational.fractions import common_multiple
from exactrl.linear.rational.integer_rows import IntegerRows, Rows
from exactrl.linear.substitution import substitute
from exactrl.numbers.deferred import SHORT_BITS, Coprime, Deferred, reduced, unreduced_sum

_ONE = fmpz(1)


def solve_acyclic(
    rows: Rows, scale: fmpq, constants: Sequence[fmpq], groups: list[list[int]]
) -> Deferred | None:
    """Find each group's one unknown in turn; or give up, unless the pivots are positive and few.

    A denominator is a product of pivots, so only their primes can cancel.
    """
    form = IntegerRows(rows, scale, constants)
    on_diagonal = form.columns == np.arange(len(rows)).repeat(form.lengths)
    pivots = form.multiples.copy()
    pivots[form.columns[on_diagonal]] -= form.entries[on_diagonal]
    if min(pivots) <= 0 or not (suspects := common_multiple(set(pivots), SHORT_BITS)):
        return None
    starts, columns, entries = (x.tolist() for x in (form.starts, form.columns, form.entries))

    def find(members: list[int], solution: Any) -> None:
        [i] = members
        terms = [(_ONE * form.constants[i], _ONE)]
        for place in range(starts[i], starts[i] + len(rows[i])):
            known = solution[columns[place]]
            terms.append((known.p * entries[place], known.q))
        above, below = unreduced_sum(terms)
        solution[i] = reduced(above, below * pivots[i], suspects)

    # An unknown is zero until it is found, so its own row takes nothing from it.
    return substitute(groups, rows, find, Coprime(fmpz(0), _ONE))
