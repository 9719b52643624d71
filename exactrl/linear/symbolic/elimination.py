"""Fraction-free elimination on a sparse matrix of polynomials."""

from flint import fmpq_mpoly

from exactrl.linear.refusals import singular
from exactrl.numbers.algebra.rings import Ring

Row = dict[int, fmpq_mpoly]


def eliminate(matrix: list[Row], ring: Ring) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """Return the solution times the determinant, and the determinant, up to one sign.

    This is Bareiss's elimination on sparse rows; the last column is the right side. A row that
    a step does not touch would only be rescaled, so it is left over the pivot that last met it.
    """
    size = len(matrix)
    waiting = {i: {j: x for j, x in row.items() if not x.is_zero()} for i, row in enumerate(matrix)}
    last_pivot = dict.fromkeys(waiting, ring.one)
    previous, done = ring.one, []
    while waiting:
        chosen, column = _sparsest_pivot(waiting, size)
        pivot_row = waiting.pop(chosen)
        if last_pivot[chosen] is not previous:
            pivot_row = {j: x * previous / last_pivot[chosen] for j, x in pivot_row.items()}
        pivot = pivot_row.pop(column)
        for i, row in waiting.items():
            if (factor := row.pop(column, None)) is not None:
                mixed = {j: x * pivot for j, x in row.items()}
                for j, x in pivot_row.items():
                    mixed[j] = mixed[j] - factor * x if j in mixed else -factor * x
                waiting[i] = {j: x / last_pivot[i] for j, x in mixed.items() if not x.is_zero()}
                last_pivot[i] = pivot
        done.append((column, pivot, pivot_row))
        previous = pivot
    solution = {size: -previous}
    for column, pivot, row in reversed(done):
        solution[column] = -sum((x * solution[j] for j, x in row.items()), ring.one * 0) / pivot
    return [solution[j] for j in range(size)], previous


def _sparsest_pivot(rows: dict[int, Row], size: int) -> tuple[int, int]:
    """Markowitz's rule: the entry whose elimination can fill in the fewest others."""
    heights = [0] * (size + 1)
    for row in rows.values():
        for j in row:
            heights[j] += 1
    candidates = [
        ((len(row) - 1) * (heights[j] - 1), len(entry), i, j)
        for i, row in rows.items()
        for j, entry in row.items()
        if j < size
    ]
    if not candidates:
        raise singular()
    return min(candidates)[2:]
