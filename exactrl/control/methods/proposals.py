"""Guessing an optimal policy in floats. Nothing here is trusted."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exactrl.control.methods.integer_form import IntegerForm
from exactrl.control.problems import Plan
from exactrl.linear.rational.floats import Factors, Floats

Pairs = NDArray[np.intp]

_BITS_A_ROUND = 64
# Floats have failed if a round shrinks the error by less than this.
_LEAST_GAIN_BITS = 4
# A round is quiet if it leaves the plan as it was.
_MOST_ROUNDS, _MOST_QUIET_ROUNDS = 256, 12
_WORD_BITS = 60
_MOST_EVALUATIONS = 200
_SWEEPS = 8
# A pair that is this many bits worse than the residual is out of the running, by however much.
_HOPELESS_BITS = 200
_TOLERANCE = 2.0**-46


def proposals(form: IntegerForm, plan: Plan) -> Iterator[Plan]:
    """Yield ever better guesses at an optimal plan, for as long as floats can improve them.

    For any V, the problem whose rewards are the advantages Q - V has the same optimal policies,
    and its value is V* - V. Each round solves that problem in floats, scaled up, and adds its
    value to V in integers. So ties far closer than a float's precision are told apart.
    """
    floats = _FloatProblem(form)
    values = np.zeros(len(plan), object)
    bits, error = int(form.multiples.max()).bit_length(), math.inf
    current, offered, quiet = np.array(plan), None, 0
    for done in range(_MOST_ROUNDS):
        values, bits = values << _BITS_A_ROUND, bits + _BITS_A_ROUND
        gaps = form.advantages(values, 1 << bits) // form.multiples
        length = max(gaps.max(), -gaps[current].min()).bit_length()
        if not length or length - bits > error - _LEAST_GAIN_BITS:
            break
        error = length - bits if done else math.inf
        rewards = np.maximum(gaps, -1 << length + _HOPELESS_BITS) / (1 << length)
        if (found := floats.solved(rewards.astype(float), current)) is None:
            break
        before, (current, correction) = current, found
        quiet = quiet + 1 if done and (before == current).all() else 0
        if quiet == 1:
            yield (offered := current.tolist())
        elif quiet == _MOST_QUIET_ROUNDS:
            return
        exponent = math.frexp(np.abs(correction).max())[1]
        digits = np.ldexp(correction, _WORD_BITS - exponent).astype(np.int64).astype(object)
        shift = length + exponent - _WORD_BITS
        values += digits << shift if shift > 0 else digits >> -shift
    if current.tolist() != offered:
        yield current.tolist()


class _FloatProblem:
    def __init__(self, form: IntegerForm) -> None:
        from scipy.sparse import csr_array, eye_array

        entries = (form.entries / form.multiples.repeat(form.lengths)).astype(float)
        size = len(form.firsts)
        self._starts, self._owners = form.firsts, form.owners
        self._steps = csr_array((entries, form.columns, form.starts), (len(form.owners), size))
        self._equations = eye_array(size, format="csr")[form.owners] - self._steps
        self._factored: tuple[bytes, Factors | None] = (b"", None)

    @np.errstate(all="ignore")
    def solved(self, rewards: Floats, plan: Pairs) -> tuple[Pairs, Floats] | None:
        """Return a plan and its values by policy iteration, or None if floats break down."""
        seen = set()
        while True:
            values = self._values(rewards, plan)
            if not np.isfinite(values).all():
                return None
            seen.add(plan.tobytes())
            # News travels one step in a sweep, so a long way calls for more and more of them.
            better = self._swept(rewards, plan, values, _SWEEPS * len(seen))
            if better.tobytes() in seen or len(seen) == _MOST_EVALUATIONS:
                return plan, values
            plan = better

    def _values(self, rewards: Floats, plan: Pairs) -> Floats:
        if self._factored[0] != plan.tobytes():
            self._factored = plan.tobytes(), Factors.of(self._equations[plan])
        factors = self._factored[1]
        return factors.solve(rewards[plan]) if factors else np.full(len(plan), np.nan)

    def _swept(self, rewards: Floats, plan: Pairs, values: Floats, sweeps: int) -> Pairs:
        """Run value iteration. A state moves only for a clear gain, so no idle loop is closed."""
        plan, margin = plan.copy(), _TOLERANCE * np.abs(values).max()
        for _ in range(sweeps):
            q = rewards + self._steps @ values
            best = np.maximum.reduceat(q, self._starts)
            gains = best > values + margin
            if not gains.any():
                break
            moves = gains & (best > q[plan] + margin)
            taken = np.flatnonzero(q == np.where(moves, best, np.nan)[self._owners])
            plan[self._owners[taken]] = taken
            values = np.where(gains, best, values)
        return plan
