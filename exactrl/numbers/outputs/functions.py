"""The functions of one number that users call."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from exactrl.numbers.algebra import powers
from exactrl.numbers.algebra.formula import Scalar
from exactrl.numbers.inputs.reading import NumberLike, read_extended, read_number
from exactrl.numbers.outputs.exact import Exact, Result, publish
from exactrl.numbers.signs.comparisons import POSITIVE, ZERO
from exactrl.numbers.signs.deciding import holds


def _applied(function: Callable[[Scalar], Scalar], x: NumberLike) -> Result:
    result = function(read_number(x))
    return Exact(result) if isinstance(x, Exact) else publish(result)


def sqrt(x: NumberLike) -> Result:
    """Return the exact square root.

    Examples:
        >>> sqrt("1/2"), sqrt("(1 - gamma)^2")
        (sqrt(2)/2, 1 - gamma)
    """
    return _applied(lambda value: powers.power(value, fmpq(1, 2)), x)


def exp(x: NumberLike) -> Result:
    """Return e to the power x, exactly."""
    return _applied(powers.exp, x)


def log(x: NumberLike) -> Result:
    """Return the exact natural logarithm."""
    return _applied(powers.log, x)


def number(x: NumberLike) -> Result:
    """Return the exact number that the library takes `x` to be.

    Examples:
        >>> number(0.1 + 0.2), number("2γ(1 − γ)")
        (3/10, 2*gamma*(1 - gamma))
    """
    return publish(read_extended(x))


def sign(x: NumberLike) -> int:
    """Return -1, 0 or 1, or raise `Undecided`. The answer is never a guess.

    Examples:
        >>> sign("sqrt(2) + sqrt(3) - sqrt(5 + 2 sqrt(6))"), sign("log(1 + exp(-100)) - exp(-101)")
        (0, 1)
    """
    value = read_extended(x)
    if isinstance(value, float):
        return 1 if value > 0 else -1
    return 0 if holds(value, ZERO) else 1 if holds(value, POSITIVE) else -1
