"""Passing between long integers and arrays of their digits, for many integers at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Digits = NDArray[np.int64]

# A digit of this many bits is exact as a float, with room for the error of a float solve.
DIGIT_BITS = 50
_LIMB_BITS = 32


class Expansions:
    """The binary fractions x / 2^length, for integers x, with `length` that of the longest.

    Examples:
        >>> fractions = Expansions([5, -1])  # 5/8 and -1 + 7/8
        >>> fractions.floors.tolist(), (fractions.after(0) >> DIGIT_BITS - 3).tolist()
        ([0, -1], [5, 7])
    """

    def __init__(self, integers: Sequence[int]) -> None:
        self.length = max(map(int.bit_length, integers))
        self.floors = np.array([x >> self.length for x in integers], np.int64)
        # Eight spare bytes below the last bit let every digit be read from one word.
        width = self.length // 8 + 10
        packed = b"".join((x << 64).to_bytes(width, "little", signed=True) for x in integers)
        self._bytes = np.frombuffer(packed, np.uint8).reshape(-1, width)

    def after(self, position: int) -> Digits:
        """Return the `DIGIT_BITS` bits that follow the first `position` bits after the point."""
        start, shift = divmod(self.length + 64 - position - DIGIT_BITS, 8)
        words: Digits = self._bytes[:, start : start + 8].copy().view("<i8").ravel()
        return (words >> shift) & ((1 << DIGIT_BITS) - 1)


def weighted_sum(digits: Digits, weights: Digits) -> int:
    """Sum the high and low halves of the digits apart, so that short weights cannot overflow."""
    half = DIGIT_BITS // 2
    return (int((digits >> half) @ weights) << half) + int((digits & (1 << half) - 1) @ weights)


def assembled(steps: Sequence[tuple[int, Digits]]) -> list[int]:
    """Return the sum of digits * 2^(last - position) over the steps, whose positions rise.

    Examples:
        >>> assembled([(0, np.array([1, -1])), (40, np.array([-3, 2]))]) == [2**40 - 3, 2 - 2**40]
        True
    """
    last, size = steps[-1][0], len(steps[-1][1])
    limbs = np.zeros((last // _LIMB_BITS + 4, size), np.int64)
    for position, digits in steps:
        place, shift = divmod(last - position, _LIMB_BITS)
        limbs[place] += (digits & ((1 << _LIMB_BITS - shift) - 1)) << shift
        limbs[place + 1] += digits >> _LIMB_BITS - shift
    for place in range(len(limbs) - 1):
        limbs[place + 1] += limbs[place] >> _LIMB_BITS
    # The cast drops what was carried, and leaves two's complement.
    return [int.from_bytes(row.tobytes(), "little", signed=True) for row in limbs.astype("<u4").T]
