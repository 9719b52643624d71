"""Polynomials in matrices that do not commute, and the check of an identity between them.

An identity that follows from hypotheses by adding and multiplying holds at every number of
states. Nothing is ever inverted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, NoReturn

import sympy

from exactrl.numbers import (
    NONZERO,
    NOUGHT,
    ONE,
    Scalar,
    certainly,
    denominator_of,
    expression_of,
    read_number,
    reciprocal,
    report_escape,
    vanishes,
)
from proofs.kernel.axioms import NoRule

# Each side of a matrix is either 1 long, or as long as there are states.
Shape = tuple[str, str]
NUMBER, ROW, COLUMN, SQUARE = ("1", "1"), ("1", "S"), ("S", "1"), ("S", "S")


class Letter(NamedTuple):
    name: str
    shape: Shape
    label: str = ""  # What a reader sees, where that is not the name.


Word = tuple[Letter, ...]


# Dividing by a product of matrices needs hypotheses; whoever holds them supplies its value.
DIVISORS: ContextVar[Callable[[Words], Scalar]] = ContextVar("divisors")


class ShapeError(NoRule):
    """Two operands do not fit together."""


@dataclass(frozen=True, eq=False)
class Words:
    """A sum of coefficient * word. The empty word is the number 1."""

    shape: Shape
    terms: dict[Word, Scalar]

    __array_ufunc__ = None

    @staticmethod
    def of(value: Any) -> Words:
        if isinstance(value, Letter):
            return Words(value.shape, {(value,): ONE})
        return value if isinstance(value, Words) else _sum(NUMBER, [((), read_number(value))])

    def __add__(self, other: Any) -> Words:
        addend = Words.of(other)
        if not self.terms:
            return addend if addend.terms else self
        if addend.terms and addend.shape != self.shape:
            raise ShapeError(f"cannot add {_NAMES[self.shape]} and {_NAMES[addend.shape]}")
        return _sum(self.shape, [*self.terms.items(), *addend.terms.items()])

    def __matmul__(self, other: Words) -> Words:
        if self.shape[1] != other.shape[0]:
            raise ShapeError(f"cannot multiply {_NAMES[self.shape]} by {_NAMES[other.shape]}")
        products = [(u + v, a * b) for u, a in self.terms.items() for v, b in other.terms.items()]
        return _sum((self.shape[0], other.shape[1]), products)

    def __mul__(self, other: Any) -> Words:
        if not isinstance(other, Words):
            factor = read_number(other)
            return _sum(self.shape, [(word, factor * a) for word, a in self.terms.items()])
        if NUMBER not in (self.shape, other.shape):
            raise ShapeError("* needs a number on one side; write a product of matrices with @")
        return self @ other if self.shape[1] == other.shape[0] else other @ self

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Words:
        if self.shape != NUMBER or not isinstance(exponent, int) or exponent < 1:
            raise ShapeError("** needs a number and a positive int; multiply matrices with @")
        return reduce(Words.__matmul__, [self] * exponent)

    def __neg__(self) -> Words:
        return self * -1

    def __sub__(self, other: Any) -> Words:
        return self + -Words.of(other)

    def __rsub__(self, other: Any) -> Words:
        return Words.of(other) - self

    def __truediv__(self, divisor: Any) -> Words:
        is_product = isinstance(divisor, Words)
        return self * reciprocal(DIVISORS.get()(divisor) if is_product else read_number(divisor))

    def __rtruediv__(self, dividend: Any) -> Words:
        return Words.of(dividend) / self

    def __str__(self) -> str:
        def term(word: Word, coefficient: Scalar) -> sympy.Expr:
            letters = " ".join(letter.label or letter.name for letter in word)
            return expression_of(coefficient) * (
                sympy.Symbol(letters, commutative=False) if word else 1
            )

        return str(sympy.Add(*(term(*item) for item in self.terms.items())))

    def _refuse(self, *_: object) -> NoReturn:
        report_escape("a comparison of abstract matrices")
        raise NoRule("abstract matrices cannot be compared; return proofs.eq(a, b)")

    def __iter__(self) -> NoReturn:
        raise ShapeError("an abstract vector has no entries; its sum is row @ c.ones")

    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __abs__ = _refuse


_NAMES = {NUMBER: "a number", ROW: "a row", COLUMN: "a column", SQUARE: "a matrix"}


def _sum(shape: Shape, terms: Iterable[tuple[Word, Scalar]]) -> Words:
    collected: dict[Word, Scalar] = {}
    for word, coefficient in terms:
        collected[word] = collected.get(word, NOUGHT) + coefficient
    return Words(shape, {word: c for word, c in collected.items() if not vanishes(c)})


class Multiple(NamedTuple):
    """coefficient * left * (the hypothesis at this index) * right."""

    coefficient: Scalar
    left: Word
    hypothesis: int
    right: Word

    def described(self, hypotheses: Sequence[Words]) -> str:
        left, right = ([x.label or x.name for x in word] for word in (self.left, self.right))
        product = " ".join([*left, f"({hypotheses[self.hypothesis]})", *right])
        return f"({expression_of(self.coefficient)}) {product}"

    def expanded(self, hypotheses: Sequence[Words]) -> Words:
        product = hypotheses[self.hypothesis] * self.coefficient
        for letter in reversed(self.left):
            product = Words.of(letter) @ product
        for letter in self.right:
            product = product @ Words.of(letter)
        return product


def check_vanishes(goal: Words, hypotheses: Sequence[Words], proof: Sequence[Multiple]) -> None:
    """Confirm that the goal is zero wherever the hypotheses are, or raise `NoRule`."""
    for multiple in proof:
        if not certainly(denominator_of(multiple.coefficient), NONZERO):
            raise NoRule(f"the cofactor {multiple.coefficient!r} may divide by zero")
        goal -= multiple.expanded(hypotheses)
    if goal.terms:
        raise NoRule("the cofactors do not add up to the identity")
