"""How far the empirical CDF of independent samples can be from the true one.

References:
    Dvoretzky, Kiefer and Wolfowitz's inequality with Massart's constant, as in Bellemare, Dabney
    and Rowland, Distributional Reinforcement Learning, remark 4.3.
"""

from flint import fmpq

from exactrl.errors import NumberError
from exactrl.numbers import (
    NOUGHT,
    ONE,
    NumberLike,
    Range,
    Reader,
    Result,
    Scalar,
    exp,
    is_constant,
    power,
    publish,
    read_count,
    read_within,
    reciprocal,
    show,
)
from exactrl.numbers.algebra.powers import log
from exactrl.numbers.algebra.whole_parts import floor

_POSITIVE = Range(NOUGHT)
_RISKS = Range(NOUGHT, ONE, high_closed=True)


def _read_samples(samples: NumberLike, read: Reader) -> Scalar:
    place = "the number of samples"
    count = read_within(samples, place, read, Range(ONE, low_closed=True))
    return fmpq(read_count(count, place, 1)) if is_constant(count) else count


def dkw_bound(samples: NumberLike, epsilon: NumberLike) -> Result:
    """Return 2 exp(-2 K epsilon^2), a bound on the chance of a Kolmogorov distance above epsilon.

    Examples:
        >>> dkw_bound(185, "1/10")
        2*exp(-37/10)
    """
    read = Reader(samples, epsilon)
    radius = read_within(epsilon, "epsilon", read, _POSITIVE)
    return publish(2 * exp(-2 * _read_samples(samples, read) * radius**2))


def dkw_radius(samples: NumberLike, delta: NumberLike) -> Result:
    """Return the epsilon at which `dkw_bound` is delta.

    Examples:
        >>> dkw_radius(50, "1/20")
        sqrt(log(40))/10
    """
    read = Reader(samples, delta)
    risk = read_within(delta, "delta", read, _RISKS)
    square = log(2 * reciprocal(risk)) * reciprocal(2 * _read_samples(samples, read))
    return publish(power(square, fmpq(1, 2)))


def dkw_sample_size(epsilon: NumberLike, delta: NumberLike) -> Result:
    """Return the least number of samples at which `dkw_bound` is at most delta.

    Examples:
        >>> dkw_sample_size("1/10", "1/20")
        185
    """
    read = Reader(epsilon, delta)
    radius = read_within(epsilon, "epsilon", read, _POSITIVE)
    risk = read_within(delta, "delta", read, _RISKS)
    least = log(2 * reciprocal(risk)) * reciprocal(2 * radius**2)
    if not is_constant(least):
        raise NumberError(f"the sample size is {show(least)} rounded up, which needs numbers")
    return publish(fmpq(-floor(-least)))
