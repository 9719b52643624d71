"""Solving a large sparse rational system by iterative refinement.

Floats only propose. An answer is returned if it satisfies the equations exactly and the matrix
is proved invertible; in every other case the result is None, which says nothing about the system.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq

from exactrl.linear.rational.digits import DIGIT_BITS, Digits, Expansions, assembled, weighted_sum
from exactrl.linear.rational.floats import Factors, factored, wrapped_product
from exactrl.linear.rational.fractions import Fractions
from exactrl.linear.rational.matrix import IntegerMatrix
from exactrl.linear.rational.peeling import Peeling
from exactrl.linear.rational.reconstruction import likely_denominator, over_one_denominator
from exactrl.linear.refusals import require_room

_FEWEST_BITS_A_STEP = 8
_LARGEST_CORRECTION = 2.0 ** (DIGIT_BITS - _FEWEST_BITS_A_STEP)
_LARGEST_WEIGHT = 2**12
# The last bits of a weighted sum of the unknowns, which later steps would still correct.
_UNSETTLED_BITS = 96
# Bits found beyond those that the denominator calls for. Half of them are relied on.
_SPARE_BITS = 320
# A solution may be far shorter than the determinant, so this much is tried before it is refused.
_MOST_BITS_TRIED = 2000
# With this many entries in the factors for each bit of the determinant, the steps that several
# combinations save outweigh their larger lattice.
_LEAST_FILL_FOR_SEVERAL, _SEVERAL = 25, 4


@np.errstate(all="ignore")
def refine(peeling: Peeling, sides: Sequence[Sequence[fmpq]]) -> list[Fractions] | None:
    """Return, for each side b, the only x with x = b + scale * rows x; or give up."""
    matrix = peeling.matrix
    if (factors := factored(matrix)) is None:
        return None
    growth = np.abs(factors.solve(np.ones(matrix.size)))
    if not growth.max() < _LARGEST_CORRECTION:
        return None
    solutions = []
    for side in sides:
        if (solution := _checked_solution(peeling, factors, side)) is None:
            return None
        solutions.append(solution)
    # For a chain that is discounted or ends, M^-1 1 is positive and M maps it to a positive vector.
    weights = np.ldexp(growth, _FEWEST_BITS_A_STEP).astype(np.int64)
    is_invertible = (
        matrix.is_dominant(weights)
        or matrix.is_dominant(np.ones_like(weights))
        or matrix.is_invertible_modulo_prime()
    )
    return solutions if is_invertible else None


def _checked_solution(peeling: Peeling, factors: Factors, side: Sequence[fmpq]) -> Fractions | None:
    right, common = peeling.matrix.right_side(side)
    for seeds in _candidates(peeling, factors, Expansions(list(map(int, right)))):
        if found := peeling.completed(seeds, right):
            return found[0], found[1] * common
    return None


def _candidates(peeling: Peeling, factors: Factors, right: Expansions) -> Iterator[Fractions]:
    """Yield guesses at the seeds of M^-1 right, at doubling precision.

    The denominator divides det M. Finding it takes 1 + 1/k times its length in bits, but of k
    numbers only, random combinations of the unknowns. The numerators then take its length.
    """
    matrix, seeds = peeling.matrix, np.array(peeling.seeds)
    # Rows of norm 1 have a determinant of at most 1, whatever the floats say.
    length = matrix.most_determinant_bits() + min(0, factors.determinant_bits())
    longest = math.ceil(max(0, length)) + _SPARE_BITS
    count = _SEVERAL if factors.size > _LEAST_FILL_FOR_SEVERAL * longest else 1
    goals = [longest + longest // count >> k for k in range((longest // _SPARE_BITS).bit_length())]
    if count > 1:  # Combinations that are related do no better than one.
        goals.insert(0, 2 * longest)
    weights = np.random.default_rng(0).integers(1, _LARGEST_WEIGHT, (count, matrix.size))
    steps: list[tuple[int, Digits]] = []
    combinations, previous = [0] * count, 0
    for position, digits in _steps(matrix, factors, right):
        if previous - right.length < longest:
            steps.append((position, digits[seeds]))
        for k, row in enumerate(weights):
            combinations[k] = (combinations[k] << position - previous) + weighted_sum(digits, row)
        previous, precision = position, position - right.length
        if precision < goals[-1]:
            continue
        denominator = likely_denominator(
            [x >> _UNSETTLED_BITS for x in combinations], precision - _UNSETTLED_BITS
        )
        if denominator is not None:
            enough = right.length + denominator.bit_length() + _SPARE_BITS
            needed = [step for step in steps if step[0] < enough + DIGIT_BITS]
            known = needed[-1][0] - right.length
            guess = over_one_denominator(assembled(needed), known, denominator, _SPARE_BITS // 2)
            if guess is not None:
                yield guess
        goals.pop()
        if precision > _MOST_BITS_TRIED:
            require_room(matrix.size, longest, "this solve")
        if not goals:
            return


def _steps(
    matrix: IntegerMatrix, factors: Factors, right: Expansions
) -> Iterator[tuple[int, Digits]]:
    """Yield signed digits of M^-1 right with their positions after the point, while floats serve.

    This is long division. If X gathers the digits so far, the residual is the integer vector
    floor(2^position right) - M X. It stays about as small as M, however long the right side is,
    so any overflow on the way to it cancels.
    """
    residual = right.floors.astype(matrix.norms.dtype)
    digit_weights = (1 / matrix.norms).astype(float) * 2.0**-DIGIT_BITS
    times_matrix, position = wrapped_product(matrix), 0
    while True:
        remainder = (residual / matrix.norms).astype(float, copy=False)
        upcoming = right.after(position) if position < right.length else None
        if upcoming is not None:
            remainder += upcoming * digit_weights
        correction = factors.solve(remainder)
        # A true correction is no smaller than the remainder, but unstable factors may give one.
        largest = max(np.abs(correction).max(), np.abs(remainder).max())
        if not largest < _LARGEST_CORRECTION:
            return
        # The worse the conditioning, the larger the correction and the shorter the step.
        gain = DIGIT_BITS - max(0, math.frexp(largest)[1])
        digits = np.rint(correction * 2.0**gain).astype(np.int64)
        residual = (residual << gain) - times_matrix(digits)
        if upcoming is not None:
            residual += upcoming >> DIGIT_BITS - gain
        position += gain
        yield position, digits
