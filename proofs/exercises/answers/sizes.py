"""Refusing formulas that no answer needs, and that would take minutes to compare."""

from typing import Any

from flint import fmpq

from exactrl.numbers import Formula, Scalar
from exactrl.numbers.text import Evaluation
from proofs.exercises.marks import Unreadable

MOST_DIGITS = 120
MOST_EXPONENT = 32
MOST_NESTED_POWERS = 6

_MOST_BITS = MOST_DIGITS * 10 // 3
_NESTING = ("power", "root", "call", "magnitude")


class Modest(Evaluation):
    """Looks at the size of each value before anything is built on it."""

    _depth = 0

    def value(self, node: Any) -> Scalar:
        return _sized(super().value(node))

    def operand(self, node: Any) -> Scalar:
        # Square brackets may group a sum, as in γ[1 - λ]; but [3][0] is code.
        inside = self.entries(node.children[0]) if node.data == "list" else []
        if [part.data for part in inside] in (["add"], ["subtract"]):
            return self.value(*inside)
        self._depth += node.data in _NESTING
        if self._depth > MOST_NESTED_POWERS:
            raise Unreadable(f"powers and functions may be nested {MOST_NESTED_POWERS} deep")
        x = super().operand(node)
        self._depth -= node.data in _NESTING
        return _sized(x)

    def call(self, name: str, arguments: list[Any]) -> Scalar:
        if name.lower() in ("pow", "power") and len(arguments) == 2:
            return self.power(*map(self.value, arguments))
        return super().call(name, arguments)

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        # A number to a whole power, or e to any number, is cheap to judge by its size.
        is_cheap = isinstance(exponent, fmpq) and (exponent.q == 1 or repr(base) == "E")
        if not is_cheap:
            require_small(exponent)
        return super().power(base, exponent)


def _sized(x: Scalar) -> Scalar:
    if any(c.height_bits() > _MOST_BITS for c in _coefficients(x)):
        raise Unreadable(f"a number in an answer may have {MOST_DIGITS} digits")
    if isinstance(x, Formula):
        require_small(fmpq(max(x.numerator.total_degree(), x.denominator.total_degree())))
    return x


def require_small(exponent: Scalar) -> None:
    if any(max(abs(c.p), c.q) > MOST_EXPONENT for c in _coefficients(exponent)):
        raise Unreadable(f"an exponent may be made of whole numbers up to {MOST_EXPONENT}")


def _coefficients(x: Scalar) -> list[fmpq]:
    return [*x.numerator.coeffs(), *x.denominator.coeffs()] if isinstance(x, Formula) else [x]
