"""What a modeller meant by the decimals that a model checker printed.

Storm prints a double to 10 significant digits (older versions to 6), and PRISM to 16. Both drop
trailing zeros, so a decimal of fewer than 6 digits is taken to be exact.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from operator import attrgetter

from flint import fmpq, fmpz

from exactrl.formats.numerals import DECIMAL
from exactrl.numbers import NOUGHT, Scalar, simplest_between

_FEWEST_DIGITS = 6
_TRUSTED_DIGITS = 15  # The rest of a double's digits are the noise of its arithmetic.
_MOST_DIGITS = 17
# Fractions with denominators up to q explain a share of the decimals that is below q^2 times the
# last place. A guess is taken if that share is under 1 in 1000, or 1 in 10 if it mends a row's sum.
_ODDS_ALONE, _ODDS_WITH_SUM = 1000, 10


class _Printed:
    """A decimal, with the count of its significant digits and the power of ten of the first."""

    __slots__ = ("digits", "magnitude", "may_be_rounded", "value")

    def __init__(self, text: str, value: Scalar) -> None:
        assert isinstance(value, fmpq)
        self.value, self.magnitude = value, Decimal(text).adjusted()
        self.digits = len(text.lower().partition("e")[0].replace(".", "").lstrip("+-0"))
        self.may_be_rounded = _FEWEST_DIGITS <= self.digits <= _MOST_DIGITS

    def last_place(self, digits: int) -> int:
        """Return the power of ten of the last digit, in a printing to this many digits."""
        return self.magnitude + 1 - min(digits, _TRUSTED_DIGITS)

    def guess(self, place: int, odds: int) -> fmpq | None:
        """Return the simple fraction that rounds to this number at that power of ten, if any."""
        if not self.may_be_rounded:
            return self.value
        half = _half_unit(place)
        found = simplest_between(self.value - half, self.value + half)
        is_telling = found.q <= _largest_denominator(place, odds) or found == self.value
        return found if is_telling else None


@cache
def _half_unit(place: int) -> fmpq:
    return fmpq(10) ** place / 2


@cache
def _largest_denominator(place: int, odds: int) -> fmpz:
    return (1 / (2 * odds * _half_unit(place))).floor().isqrt()


def meant_number(text: str, value: Scalar) -> Scalar:
    """Return the simple fraction that `text` rounds, or else `value`, which is its exact value.

    Examples:
        >>> meant_number("-1.666666667", fmpq(-1666666667, 10**9))
        -5/3
    """
    if "." not in text or not DECIMAL.fullmatch(text):
        return value
    printed = _Printed(text, value)
    return printed.guess(printed.last_place(printed.digits), _ODDS_ALONE) or value


def meant_probabilities(texts: Sequence[str], values: Sequence[Scalar]) -> Sequence[Scalar]:
    """Undo the rounding of one row. A row that rounding does not explain is left as it is."""
    if not texts or not all(map(DECIMAL.fullmatch, texts)):
        return values
    row = list(map(_Printed, texts, values))
    gap = 1 - sum([printed.value for printed in row], NOUGHT)
    longest = max(row, key=attrgetter("digits"))
    digits = max(longest.digits, _FEWEST_DIGITS)
    # A shorter number lost trailing zeros, or the row was printed to a fixed decimal place.
    finest = longest.last_place(digits)
    places = [max(printed.last_place(digits), finest) for printed in row]
    guesses, odds = [], _ODDS_WITH_SUM if gap else _ODDS_ALONE
    for printed, place in zip(row, places, strict=True):
        own_place = min(place, printed.last_place(printed.digits))
        if (guess := printed.guess(own_place, odds)) is None:
            break
        guesses.append(guess)
    if len(guesses) == len(row) and sum(guesses, NOUGHT) == 1:
        return guesses
    if not gap or digits > _MOST_DIGITS:
        return values
    # A number below 1 that prints as 1 has the last place of 0.9999999999.
    coarsest = -min(digits, _TRUSTED_DIGITS)
    if abs(gap) >= sum([_half_unit(min(place, coarsest)) for place in places], NOUGHT):
        return values
    # The gap goes to the largest number that was rounded, unless it would swamp that number.
    swamped = abs(gap) * 10 ** (_FEWEST_DIGITS - 1)
    mended = max(row, key=lambda x: (x.may_be_rounded and x.value > swamped, x.value))
    return [x.value + gap if x is mended else x.value for x in row]
