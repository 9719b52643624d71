"""The sign and the limit of a formula, for all large values of an index."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import TypeVar

import sympy

from exactrl.errors import ModelError, NumberError, Undecided
from exactrl.numbers import (
    ONE,
    Comparison,
    Formula,
    Observer,
    Scalar,
    absorb,
    brief,
    current_observer,
    holds,
    implied,
    observed,
    read_number,
    replaced,
    ring_of,
    trusts_symbols,
)
from exactrl.numbers.algebra.forms import tree_of
from exactrl.numbers.algebra.rings import Role
from exactrl.numbers.algebra.roles import with_roles
from exactrl.numbers.signs.observers import undecided
from exactrl.stochastic.growth import LOGARITHMIC, STEADY, Growth, sign_of
from exactrl.stochastic.series import OutOfReach, Series, TooFewTerms

Value = TypeVar("Value")

_LENGTHS = (2, 6, 16)


class Tail(Observer):
    """Answers each comparison as it comes out for all large whole k of one parity.

    A comparison without k is left to the observer that was there before.
    """

    def __init__(self, index: sympy.Symbol, parity: int) -> None:
        super().__init__()
        self.index, self._parity = index, parity
        self.used_parity = False
        self._outer = current_observer()
        if self._outer:
            self.escapes = self._outer.escapes
        self.splits = trusts_symbols()
        self._roles: frozenset[Role] = frozenset()
        self._known: dict[tuple[sympy.Expr, int], Series] = {}

    def has_index(self, x: Scalar) -> bool:
        if not isinstance(x, Formula):
            return False
        if any(s.name == self.index.name and s != self.index for s in x.symbols):
            raise NumberError(
                f"the index and another symbol are both named {self.index.name!r}. "
                "Give the symbol that the sequence uses as the index."
            )
        if (span := x.ring.narrowed.get(self.index)) and span.high is not None:
            raise ModelError(
                f"the probabilities or discounts that {self.index} appears in confine it to "
                f"{span}, so it cannot tend to infinity"
            )
        return self.index in x.symbols

    def decide(self, comparison: Comparison) -> bool:
        if self.has_index(comparison.difference):
            return self.sign(comparison.difference) in comparison.signs
        if self._outer is None:
            raise undecided(comparison)
        with observed(self._outer):
            return holds(self._freed(comparison.difference), comparison.signs)

    def implies(self, comparison: Comparison) -> bool:
        if self.has_index(comparison.difference) or self._outer is None:
            return False
        with observed(self._outer):
            return implied(self._freed(comparison.difference), comparison.signs)

    def simplified(self, x: Formula) -> Scalar:
        freed = self._freed(x)
        return self._outer.simplified(freed) if self._outer else freed

    def _freed(self, x: Formula) -> Formula:
        """Drop the roles that involve the index: they say nothing of the other symbols alone."""
        x = x.trimmed
        self._roles |= {role for role in x.ring.roles if not role.expression.has(self.index)}
        ring = ring_of(x.ring.generators, self._roles)
        return Formula(ring, *x.parts_in(ring))

    def _plain(self, x: Scalar) -> Scalar:
        """Return x with each `Piecewise` in it replaced by the piece that applies in the end."""
        if not isinstance(x, Formula):
            return x
        return replaced(self._freed(x), {}) if x.ring.has_branches else self._freed(x)

    def sign(self, x: Scalar) -> int:
        x = self._plain(x)
        if not isinstance(x, Formula):
            return sign_of(x)
        # Dividing would turn two finite sums into an endless series.
        parts = [x.ring.tree(part) for part in (x.numerator, x.denominator)]
        return math.prod(self._asked(Series.sign, part, "sign", x) for part in parts)

    def limit(self, x: Scalar) -> Scalar | float:
        if not self.has_index(x):
            return self.result(x)
        x = self._plain(x)
        return self.result(self._asked(Series.limit, tree_of(x), "limit", x))

    def result(self, x: Scalar | float) -> Scalar | float:
        """Return x as simple as the present case makes it."""
        x = x if isinstance(x, float) else self._plain(x)
        return self.simplified(x) if isinstance(x, Formula) else x

    def _asked(
        self, question: Callable[[Series], Value], tree: sympy.Expr, noun: str, x: Scalar
    ) -> Value:
        try:
            for length in _LENGTHS:
                with suppress(TooFewTerms):
                    return question(self._series(tree, length))
            cause = f"the first {_LENGTHS[-1]} terms of its expansion do not settle it"
        except OutOfReach:
            cause = f"it is not made of powers, exponentials and logarithms of {self.index} alone"
        raise Undecided(f"cannot find the {noun} of {x!r} for large {self.index}: {cause}")

    def _series(self, tree: sympy.Expr, length: int) -> Series:
        if (tree, length) not in self._known:
            self._known[tree, length] = self._expanded(tree, length)
        return self._known[tree, length]

    def _expanded(self, tree: sympy.Expr, length: int) -> Series:
        zero = Series([], None, length)
        if self.index not in tree.free_symbols:
            return zero.single(self._coefficient(tree))
        if tree.is_Symbol:
            return zero.single(ONE, Growth({LOGARITHMIC: ONE}))
        if not isinstance(tree, _KNOWN):
            raise OutOfReach
        first, *others = (self._series(argument, length) for argument in tree.args)
        match tree:
            case sympy.Add():
                return first.plus(*others)
            case sympy.Mul():
                return reduce(Series.__mul__, others, first)
            case sympy.Pow() if self.index not in tree.exp.free_symbols:
                return first ** self._coefficient(tree.exp)
            case sympy.Pow():
                return self._power(first, others[0], tree)
            case sympy.exp():
                return first.exp()
            case sympy.log():
                return first.log()
            case sympy.Abs():
                return -first if first.terms and first.sign() < 0 else first
            case sympy.Max():
                return reduce(lambda a, b: b if b.plus(-a).sign() > 0 else a, others, first)
            case sympy.floor() | sympy.ceiling():
                return first.plus(zero.bounded_by(STEADY))
            case sympy.cos() if (turns := self._parity_of(tree.args[0] / sympy.pi)) is not None:
                return zero.single((-ONE) ** turns)
        return zero.bounded_by(STEADY)  # A sine or a cosine.

    def _coefficient(self, tree: sympy.Expr) -> Scalar:
        return with_roles(absorb(tree), self._roles)

    def _power(self, base: Series, exponent: Series, tree: sympy.Pow) -> Series:
        side = base.sign()
        if side == 0:
            return base ** (ONE * exponent.sign())
        size = (exponent * (base if side > 0 else -base).log()).exp()
        if side > 0:
            return size
        if (turns := self._parity_of(tree.exp)) is None:
            raise NumberError(f"{brief(tree)} is not real for every whole {self.index}")
        return -size if turns else size

    def _parity_of(self, exponent: sympy.Expr) -> int | None:
        """Return the parity of a polynomial in the index with whole coefficients."""
        x = read_number(exponent)
        if not isinstance(x, Formula) or x.trimmed.ring.generators != (self.index,):
            return None
        x = x.trimmed
        if not x.denominator.is_one() or any(c.q != 1 for c in x.numerator.coeffs()):
            return None
        self.used_parity = True
        return int(x.numerator(self._parity).p % 2)


_KNOWN = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.Abs, sympy.Max),
    *(sympy.floor, sympy.ceiling, sympy.sin, sympy.cos),
)


def along_tails(index: sympy.Symbol, compute: Callable[[Tail], Value]) -> list[Value]:
    """Return the result for large k: one, or those for even and odd k if the parity came up."""
    results = []
    for parity in (0, 1):
        tail = Tail(index, parity)
        with observed(tail):
            results.append(compute(tail))
        if not tail.used_parity:
            break
    return results
