"""A rational problem with each pair's equation scaled to integers, for work on whole arrays."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpz

from exactrl.control.problems import Plan, Problem
from exactrl.linear.rational.fractions import common_multiple
from exactrl.linear.rational.integer_rows import IntegerRows, Integers
from exactrl.numbers import Scalar
from exactrl.numbers.deferred import SHORT_BITS, as_held

# Values with no short common denominator are first compared to this many bits.
_SCREENING_BITS = 192


class IntegerForm(IntegerRows):
    """A row for each pair. `firsts` has the first pair of each state, and `owners` the reverse."""

    def __init__(self, problem: Problem) -> None:
        numbers: Any = (problem.rows, problem.gamma, problem.rewards)
        super().__init__(*numbers)
        self.problem = problem
        self.firsts = np.array(problem.starts[:-1])
        self.owners = np.arange(problem.size).repeat(np.diff(problem.starts))

    def advantages(self, numerators: Integers, denominator: int) -> Integers:
        """Return multiple * denominator * (Q - V), for V = numerators/denominator."""
        return self.applied(numerators, denominator) - self.multiples * numerators[self.owners]

    def compared(self, plan: Plan, values: Sequence[Scalar]) -> tuple[Plan, list[bool]]:
        """Return the improved plan, and the pairs with Q = V, given the plan's exact values."""
        held = as_held(values)
        common = common_multiple((v.q for v in held), SHORT_BITS)
        unit = int(common or 1 << _SCREENING_BITS)
        gaps = self.advantages(np.array([int(v.p * unit // v.q) for v in held], object), unit)
        if not common:
            # Rounding V down moved Q - V by less than 1/unit, and so a gap by less than a multiple.
            doubtful = abs(gaps) < self.multiples
            doubtful[plan], gaps[plan] = False, 0
            for k in np.flatnonzero(doubtful).tolist():
                gaps[k] = self._sign_of_advantage(k, held)
        improved, better = list(plan), np.flatnonzero(gaps > 0)
        # The largest gain in a state comes last, and stays.
        for k in better[np.argsort(gaps[better] // self.multiples[better], kind="stable")].tolist():
            improved[self.owners[k]] = k
        return improved, (gaps == 0).tolist()

    def _sign_of_advantage(self, pair: int, values: Sequence[Any]) -> int:
        """Compare Q with V over a common denominator. Reducing fractions would cost far more."""
        span = slice(self.starts[pair], self.starts[pair + 1])
        terms = [values[y] for y in (*self.columns[span].tolist(), self.owners[pair])]
        weights = (*self.entries[span], -self.multiples[pair])
        common = reduce(fmpz.lcm, [v.q for v in terms])
        parts = (w * v.p * (common // v.q) for w, v in zip(weights, terms, strict=True))
        gap = sum(parts, self.constants[pair] * common)
        return int(gap > 0) - int(gap < 0)
