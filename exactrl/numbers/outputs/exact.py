"""Numbers on their way out: SymPy's for users, and `Exact` for the functions that users write."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import sympy
from flint import fmpq, fmpz

from exactrl.errors import NumberError, Undecided
from exactrl.numbers.algebra import powers
from exactrl.numbers.algebra.forms import expression_of, show, tree_of
from exactrl.numbers.algebra.formula import Formula, Scalar, reciprocal
from exactrl.numbers.algebra.trees import rational
from exactrl.numbers.algebra.whole_parts import fingerprint, floor
from exactrl.numbers.inputs.holders import Wrapper
from exactrl.numbers.inputs.reading import NumberLike, read_extended, read_number
from exactrl.numbers.signs.balls import ball
from exactrl.numbers.signs.deciding import is_constant, require_no_draw
from exactrl.numbers.signs.observers import (
    current_observer,
    in_callback,
    report_escape,
    trusts_symbols,
    wants_exact,
)

# A SymPy expression, or an `Exact` inside a claim or a callback.
Result: TypeAlias = Any

_NUMBER_TYPES = (Wrapper, int, float, str, fmpq, Formula, sympy.Expr, fmpz, Decimal, np.bool_, Real)


def is_operand(value: object) -> bool:
    """Return whether the value is of a type that stands for a number in arithmetic."""
    kind: type = type(value)
    return _is_number_type(kind)


@lru_cache(maxsize=256)
def _is_number_type(kind: type) -> bool:
    return issubclass(kind, _NUMBER_TYPES)


_TO_SYMPY = "a traced number given to SymPy"


def _operand(other: NumberLike) -> NumberLike:
    """SymPy hands an operator back when a traced number refuses it, and that is no escape."""
    if isinstance(other, sympy.Expr) and (observer := current_observer()):
        while observer.escapes[-1:] == [_TO_SYMPY]:
            observer.escapes.pop()
    return other


def _method(operate: Callable[[Scalar, Any], Any], read: Callable[[NumberLike], Any]) -> Any:
    def method(self: Exact, other: NumberLike) -> Any:
        if type(other) is Exact:
            return operate(self.scalar, other.scalar)
        if type(other) is int:
            return operate(self.scalar, fmpq(other))
        if is_operand(other):
            return operate(self.scalar, read(_operand(other)))
        if isinstance(other, np.ndarray):
            return np.reshape([method(self, entry) for entry in other.flat], other.shape)
        return NotImplemented

    return method


def _arithmetic(combine: Callable[[Scalar, Scalar], Scalar]) -> tuple[Any, Any]:
    return (
        _method(lambda a, b: Exact(combine(a, b)), read_number),
        _method(lambda b, a: Exact(combine(a, b)), read_number),
    )


def _comparison(compare: Callable[[Any, Any], bool]) -> Any:
    def decide(x: Scalar, other: Scalar | float) -> bool:
        if isinstance(other, float):
            return compare(0, other)
        gap = x - other
        return compare(gap.p if type(gap) is fmpq else gap, 0)

    return _method(decide, read_extended)


def _floor_quotient(a: Scalar, b: Scalar) -> Scalar:
    return fmpq(floor(a * reciprocal(b)))


class Exact(Wrapper):
    """A number as a claim, a step or a cost sees it.

    It works with Python's operators, `abs`, `min`, `max` and `sum`. A float that meets it is
    read by the float rule, and every comparison is exact.

    Examples:
        >>> x = Exact(fmpq(3))
        >>> 0.1 * x == 0.3, x ** 0.5
        (True, sqrt(3))
    """

    __slots__ = ()
    __array_priority__ = 1  # NumPy would widen a float32 before the float rule could read it.

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(lambda a, b: a * reciprocal(b))
    __floordiv__, __rfloordiv__ = _arithmetic(_floor_quotient)
    __mod__, __rmod__ = _arithmetic(lambda a, b: a - b * _floor_quotient(a, b))
    __pow__, __rpow__ = _arithmetic(powers.power)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __neg__(self) -> Exact:
        return Exact(-self.scalar)

    def __pos__(self) -> Exact:
        return self

    def __abs__(self) -> Exact:
        return Exact(abs(self.scalar))

    def __bool__(self) -> bool:
        return bool(self.scalar)

    def __floor__(self) -> Exact:
        return Exact(fmpq(floor(self.scalar)))

    def __ceil__(self) -> Exact:
        return -(-self).__floor__()

    def __trunc__(self) -> Exact:
        return Exact(fmpq(int(self)))

    def __divmod__(self, divisor: NumberLike) -> tuple[Exact, Exact]:
        return self // divisor, self % divisor

    def __round__(self, digits: int = 0) -> Exact:
        """Round to the nearest, and a half to the even neighbour, as Python does."""
        unit = Exact(fmpq(10) ** digits)
        raised = self * unit + fmpq(1, 2)
        nearest = raised.__floor__()
        result: Exact = (nearest - nearest % 2 if nearest == raised else nearest) / unit
        return result

    def __int__(self) -> int:
        return floor(self.scalar) if self >= 0 else -floor(-self.scalar)

    def __index__(self) -> int:
        whole = floor(self.scalar)
        if self != whole:
            raise TypeError(f"{self!r} is not a whole number")
        return whole

    def __float__(self) -> float:
        report_escape("float() of an exact number")
        if wants_exact() and not current_observer():
            raise NumberError("a float would round this number; use exactrl.sqrt, exp and log")
        if not is_constant(self.scalar):
            raise NumberError(f"{self!r} has symbols, so it is not a float")
        return float(ball(tree_of(self.scalar), 256))

    def __hash__(self) -> int:
        x = self.scalar
        if isinstance(x, fmpq):
            return hash(x)
        if x.symbols and in_callback() and trusts_symbols():
            raise Undecided(
                f"a set or a dict cannot tell which of its keys equals {x!r}. "
                "Use ==, a tuple, or a list of pairs."
            )
        # It may be a rational in disguise, which a dict would then fail to find.
        report_escape("the hash of an irrational or symbolic number")
        return fingerprint(x)

    def __repr__(self) -> str:
        return show(self.scalar)

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self.scalar,)

    def _sympy_(self) -> sympy.Expr:
        if observer := current_observer():
            observer.saw_sympy = True
            if not is_constant(self.scalar):
                observer.escapes.append(_TO_SYMPY)
                raise sympy.SympifyError(f"{_TO_SYMPY}; use exactrl.sqrt, exp, log, abs and max")
        return expression_of(self.scalar)


def publish(x: Scalar | float, factored: bool = True) -> Result:
    """Return a number in the form that the caller is to get."""
    if isinstance(x, fmpq):
        return Exact(x) if wants_exact() else rational(x)
    if isinstance(x, float):
        return sympy.oo if x > 0 else -sympy.oo
    if not in_callback():
        require_no_draw(x, "the result")
    if wants_exact():
        return Exact(x)
    return x.factored if factored else x.expression
