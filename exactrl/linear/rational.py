"""Solving x = b + s A x in rational numbers."""

from collections.abc import Mapping, Sequence

from flint import fmpq, fmpq_mat

from exactrl.errors import Undefined


def singular() -> Undefined:
    return Undefined("the linear equations have no solution, or more than one")


def solve_rational(
    rows: Sequence[Mapping[int, fmpq]], scale: fmpq, constants: Sequence[fmpq]
) -> list[fmpq]:
    """Return the only x with x = constants + scale * rows x, or raise `Undefined`."""
    size = len(rows)
    matrix = fmpq_mat(size, size)
    for i, row in enumerate(rows):
        for j, entry in row.items():
            matrix[i, j] = -scale * entry
        matrix[i, i] += 1
    try:
        return matrix.solve(fmpq_mat(size, 1, constants)).entries()
    except ZeroDivisionError:
        raise singular() from None
