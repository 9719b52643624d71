"""Exact draws from finite laws, many at a time."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from flint import fmpq

from exactrl.numbers import Scalar
from exactrl.numbers.algebra.whole_parts import floor
from exactrl.numbers.column import Array


class Draws:
    """Draws from several laws by inverting their CDFs. Their outcomes are numbered in one run.

    The leading bits of a uniform number nearly always tell where it falls. Where they do not,
    more are drawn until they do, so each outcome has exactly its probability.
    """

    def __init__(self, laws: Sequence[Sequence[Scalar]], seed: int, bits: int = 32) -> None:
        # NumPy keeps the raw stream of a bit generator the same across versions.
        self._words = np.random.PCG64(seed).random_raw
        self._bits = bits
        self._levels: list[Scalar] = []
        keys = []
        for number, law in enumerate(laws):
            levels = list(accumulate(law))
            self._levels += levels
            keys += [(number << (bits + 1)) + floor(level * 2**bits) for level in levels]
        self._keys = np.array(keys, np.int64)

    def _leading_bits(self, count: int) -> Array:
        return (self._words(count) >> np.uint64(64 - self._bits)).astype(np.int64)

    def __call__(self, laws: Array) -> Array:
        """Return one outcome from each of these laws."""
        leading = self._leading_bits(len(laws))
        keys = (laws << (self._bits + 1)) + leading
        drawn: Array = self._keys.searchsorted(keys)
        for i in (self._keys[drawn] == keys).nonzero()[0].tolist():
            drawn[i] = self._settled(int(drawn[i]), int(leading[i]))
        return drawn

    def _settled(self, outcome: int, numerator: int) -> int:
        """Return the first outcome, from this one on, whose level lies above the uniform number."""
        scale = 2**self._bits
        while self._levels[outcome] < fmpq(numerator + 1, scale):
            if self._levels[outcome] <= fmpq(numerator, scale):
                outcome += 1
            else:
                numerator = (numerator << self._bits) + int(self._leading_bits(1)[0])
                scale <<= self._bits
        return outcome
