"""Sets of signs, and the statement that a formula has one of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy

if TYPE_CHECKING:
    from exactrl.numbers.algebra.formula import Formula


Signs = frozenset[int]
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | ZERO, NEGATIVE | POSITIVE, ZERO | POSITIVE
ANY_SIGN = NONZERO | ZERO


def product_signs(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def sum_signs(first: Signs, second: Signs) -> Signs:
    if -1 in product_signs(first, second):
        return ANY_SIGN
    return frozenset(a or b for a in first for b in second)


def settled(possible: Signs, wanted: Signs) -> bool | None:
    """Return whether a number with these possible signs has a wanted one, or None if it may."""
    return True if possible <= wanted else False if possible.isdisjoint(wanted) else None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The statement that the sign of `difference` is one of `signs`."""

    difference: Formula
    signs: Signs

    @property
    def relation(self) -> sympy.Rel:
        return sympy.Rel(self.difference.expression, 0, RELATIONS[self.signs], evaluate=False)

    def __str__(self) -> str:
        return f"{self.difference!r} {RELATIONS[self.signs]} 0"


RELATIONS = {
    NEGATIVE: "<",
    NONPOSITIVE: "<=",
    ZERO: "==",
    NONZERO: "!=",
    NONNEGATIVE: ">=",
    POSITIVE: ">",
}
