"""Solving x = b + s A x in rational numbers, by the method that suits the size of A."""

from collections.abc import Sequence
from functools import reduce
from operator import truediv
from typing import Any

from flint import fmpq, fmpz

from exactrl.linear.rational.balancing import column_units, in_units
from exactrl.linear.rational.cycles import around_cycle
from exactrl.linear.rational.dense import Sides, solve_dense
from exactrl.linear.rational.floats import most_recurrent
from exactrl.linear.rational.fractions import Fractions
from exactrl.linear.rational.integer_rows import Rows
from exactrl.linear.rational.matrix import IntegerMatrix
from exactrl.linear.rational.peeling import Peeling
from exactrl.linear.rational.refinement import refine
from exactrl.linear.refusals import singular
from exactrl.numbers import NOUGHT
from exactrl.numbers.deferred import Deferred, as_held, in_lowest_terms, times

# FLINT's dense solver is the faster up to this size, and where more of the matrix is filled.
_MOST_DENSE_UNKNOWNS = 128
_LEAST_DENSE_SHARE = 0.1
# Solving for the seeds pays while their dense system has at most this many entries an unknown.
_MOST_SEED_ENTRIES = 4


def solve_rational(rows: Rows, scale: fmpq, sides: Sides) -> list[Sequence[Any]]:
    """Return, for each side b, the only x with x = b + scale * rows x. The scale is not zero."""
    if (units := column_units(rows)) is None:
        return _solve_by_size(rows, scale, sides)
    scaled = [list(map(truediv, side, units)) for side in sides]
    solutions = _solve_by_size(in_units(rows, units), scale, scaled)
    return [Deferred(list(map(times, as_held(y), map(fmpq, units)))) for y in solutions]


def _solve_by_size(rows: Rows, scale: fmpq, sides: Sides) -> list[Sequence[Any]]:
    size = len(rows)
    is_sparse = size > _MOST_DENSE_UNKNOWNS and sum(map(len, rows)) < _LEAST_DENSE_SHARE * size**2
    if is_sparse and (found := _solve_sparse(rows, scale, sides)):
        return [
            Deferred(around_cycle(rows, scale, side, x) or in_lowest_terms(*x))
            for side, x in zip(sides, found, strict=True)
        ]
    return solve_dense(rows, scale, sides)


def _solve_sparse(rows: Rows, scale: fmpq, sides: Sides) -> list[Fractions] | None:
    peeling = Peeling(IntegerMatrix(rows, scale))
    has_few_seeds = len(peeling.seeds) ** 2 <= _MOST_SEED_ENTRIES * len(rows)
    # Refinement is several times slower once its residuals pass a machine word.
    is_refined_first = peeling.matrix.fits_machine or not has_few_seeds
    return (
        (refine(peeling, sides) if is_refined_first else None)
        or (_solve_for_seeds(peeling, sides) if has_few_seeds else None)
        or (None if is_refined_first else refine(peeling, sides))
        or _refine_all_but_one(rows, scale, sides, most_recurrent(peeling.matrix))
    )


def _solve_for_seeds(peeling: Peeling, sides: Sides) -> list[Fractions] | None:
    solutions = []
    for right, common in map(peeling.matrix.right_side, sides):
        if (found := peeling.solved(right)) is None:
            return None
        solutions.append((found[0], found[1] * common))
    return solutions


def _refine_all_but_one(rows: Rows, scale: fmpq, sides: Sides, k: int) -> list[Fractions] | None:
    """Solve a system that is singular to floats, such as a recurrent class with gamma near 1.

    Stopping the chain at one state k makes it well conditioned. Then x = u + x_k v, where u is
    the value until k is reached and v the discount on reaching it, and equation k gives x_k.
    """
    stopped = [{j: x for j, x in row.items() if j != k} for row in rows]
    arrivals = [scale * row.get(k, NOUGHT) for row in rows]
    if (found := refine(Peeling(IntegerMatrix(stopped, scale)), [arrivals, *sides])) is None:
        return None
    (discounts, unit), *values = found
    pivot = unit - discounts[k]  # x_k = u_k / (1 - v_k)
    if not pivot:
        raise singular()
    solutions = []
    for until, below in values:
        numerators = [u * pivot + until[k] * v for u, v in zip(until, discounts, strict=True)]
        # The stopped chain's determinant cancels, and it is cheaper to do that once for all.
        common = reduce(fmpz.gcd, numerators, below * pivot)
        solutions.append(([x // common for x in numerators], below * pivot // common))
    return solutions
