"""Finding all the unknowns of a sparse system from a few of them, the seeds.

An equation with one unknown left gives that unknown, by short products and one short division.
On a grid one line of seeds gives all the rest. Rounding errors would explode along the way, but
there are none.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import compress
from typing import Any

from flint import fmpq_poly, fmpz, fmpz_mat

from exactrl.linear.rational.fractions import Fractions
from exactrl.linear.rational.matrix import IntegerMatrix
from exactrl.linear.refusals import require_room, singular

# A right guess at a denominator lacks a few small factors, and a wrong one lacks one at each step.
_MOST_MISSING_FACTORS = 64


class Peeling:
    """`steps` are (equation, the unknown that it gives, its coefficient), in order.

    The equations in `unused` are as many as the `seeds`, and decide them.
    """

    def __init__(self, matrix: IntegerMatrix) -> None:
        self.matrix = matrix
        self.seeds: list[int] = []
        self.steps: list[tuple[int, int, int]] = []
        rows = zip(matrix.columns, matrix.entries, strict=True)
        for i, j in _order([list(compress(*row)) for row in rows]):
            if i is None:
                self.seeds.append(j)
            else:
                self.steps.append((i, j, matrix.entries[i][matrix.columns[i].index(j)]))
        self.unused = set(range(matrix.size)).difference([step[0] for step in self.steps])

    def completed(self, seeds: Fractions, right: Sequence[fmpz]) -> Fractions | None:
        """Return an x with M x = right and these seeds, or None if none was found.

        Each step makes its equation hold exactly, and the unused equations are checked.
        """
        (numerators, denominator), row_times = seeds, self.matrix.row_times
        x = [fmpz(0)] * len(right)
        for j, numerator in zip(self.seeds, numerators, strict=True):
            x[j] = numerator
        missed = 0
        for i, j, pivot in self.steps:
            rest = denominator * right[i] - row_times(i, x)
            x[j], remainder = divmod(rest, pivot)
            if remainder:
                if (missed := missed + 1) > _MOST_MISSING_FACTORS:
                    return None
                factor = abs(pivot) // remainder.gcd(pivot)
                x, denominator = [n * factor for n in x], denominator * factor
                x[j] = rest * factor // pivot
        if any(row_times(i, x) != denominator * right[i] for i in self.unused):
            return None
        return x, denominator

    def solved(self, right: Sequence[fmpz]) -> Fractions | None:
        """Solve M x = right with no floats, by peeling with the seeds as symbols.

        Each unknown is an affine form in the seeds, held as a polynomial whose constant term is
        the form's. The unused equations then make a small dense system.
        """
        require_room(len(right), self.matrix.most_determinant_bits(), "this solve")
        forms: list[Any] = [fmpq_poly()] * len(right)
        for power, j in enumerate(self.seeds, 1):
            forms[j] = fmpq_poly(1).left_shift(power)
        for i, j, pivot in self.steps:
            forms[j] = (right[i] - self.matrix.row_times(i, forms)) / pivot
        equations = [(self.matrix.row_times(i, forms) - right[i]).numer() for i in self.unused]
        left = fmpz_mat([[e[k + 1] for k in range(len(self.seeds))] for e in equations])
        try:
            seeds: Any = left.solve(fmpz_mat([[-e[0]] for e in equations]))
        except ZeroDivisionError:
            raise singular() from None
        numerators, denominator = seeds.numer_denom()
        return self.completed((numerators.entries(), denominator), right)


def _order(equations: list[list[int]]) -> list[tuple[int | None, int]]:
    """Return each unknown with the equation that gives it, or with None if it is a seed."""
    uses: list[list[int]] = [[] for _ in equations]
    for i, unknowns in enumerate(equations):
        for j in unknowns:
            uses[j].append(i)
    left, is_open = list(map(len, equations)), [True] * len(equations)
    anywhere = compress(range(len(equations)), is_open)
    ready: list[int] = []  # Equations that have come down to one unknown,
    near: deque[int] = deque()  # and to two. A seed in one of those frees another unknown.
    order: list[tuple[int | None, int]] = []
    for _ in equations:
        while ready and not left[ready[-1]]:
            ready.pop()
        while not ready and near and left[near[0]] != 2:
            near.popleft()
        if ready or near:
            i = ready[-1] if ready else near[0]
            j = next(filter(is_open.__getitem__, equations[i]))
        else:
            j = next(anywhere)
        order.append((i if ready else None, j))
        is_open[j] = False
        for user in uses[j]:
            left[user] -= 1
            if left[user] == 1:
                ready.append(user)
            elif left[user] == 2:
                near.append(user)
    return order
