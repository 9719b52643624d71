"""Summing the two series of exercise 4.18."""

from contextlib import suppress
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Scalar,
    certainly,
    expression_of,
    is_constant,
    magnitude,
    power,
    publish,
    read_number,
    reciprocal,
    substituted,
    total,
)
from proofs.exercises.answers.algebra import always, equal
from proofs.exercises.answers.shapes import parts_of
from proofs.exercises.answers.symbols import COUNT, Symbols
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.marks import Mark, Unreadable, correct, incorrect, shown

_INDEX = Symbols(j=COUNT, aliases={"j": "n k"})
_FIRST_TERMS, _TERMS_TRIED = 12, 100


class Branches(Checker):
    """Probabilities and rewards by j, whose mean must diverge."""

    form = "two formulas in j, the probability and then the reward, as in `p_j = …, r_j = …`"

    def read(self, answer: Any) -> tuple[Scalar, Scalar]:
        parts = parts_of(answer)
        by_key = sorted(parts.keyed, key=lambda item: str(item[0]).lower().startswith("r"))
        given = [*parts.listed, *(x for _, x in by_key)]
        if not parts.is_collection or len(given) != 2:
            raise Unreadable("it is not two formulas")
        return _INDEX.finite(given[0]), _INDEX.finite(given[1])

    def describe(self, value: tuple[Scalar, Scalar]) -> str:
        return f"p_j = {shown(value[0])} and r_j = {shown(value[1])}"

    def judge(self, value: tuple[Scalar, Scalar]) -> Mark:
        p, reward = value
        for x in value:
            if (j := _first_without_value(x)) is not None:
                return incorrect(f"At j = {j}, {shown(x)} has no real value.")
        if not always(p, NONNEGATIVE, _INDEX):
            return incorrect("A probability is negative.")
        if total([_term(p, j) for j in range(1, _FIRST_TERMS)]) > 1:
            return incorrect("The probabilities sum to more than 1.")
        if (mass := _sum(p)) != 1:
            return incorrect(f"The probabilities sum to {shown(mass)}, not to 1.")
        if _diverges(p * magnitude(reward)):
            return correct("The probabilities sum to 1, and the sum of p_j |r_j| diverges.")
        return incorrect("The sum of p_j |r_j| converges, so the mean is finite.")


def _term(x: Scalar, j: Any) -> Scalar:
    return substituted(x, _INDEX["j"], read_number(j))


def _exists(x: sympy.Expr) -> bool:
    """Return whether a power or a logarithm is shown to have a real value at every j."""
    base = read_number(x.args[0])
    if is_constant(base):
        return True  # A negative one is read only with a whole exponent.
    if x.is_Pow and x.exp.is_Integer:
        return x.exp.p > 0 or certainly(base, NONZERO)
    return certainly(base, NONNEGATIVE if x.is_Pow and x.exp.is_positive else POSITIVE)


def _first_without_value(x: Scalar) -> int | None:
    if all(map(_exists, expression_of(x).atoms(sympy.Pow, sympy.log))):
        return None
    for j in range(1, _TERMS_TRIED):
        try:
            _term(x, j)
        except (rl.NumberError, rl.DivisionByZero):
            return j
    raise rl.Undecided(f"{shown(x)} is not shown to have a value at every j")


def _limit(x: Scalar) -> Any:
    return rl.limit_of(publish(x), _INDEX["j"])


def _sum(p: Scalar) -> Scalar:
    """Sum over j ≥ 1: a multiple of 1/j² or 1/j⁴, or a series whose tail is (a j + b) p_j."""
    j = _INDEX.value("j")
    for order in (2, 4):
        if is_constant(multiple := p * j**order):
            return multiple * read_number(sympy.zeta(order))
    with suppress(rl.DivisionByZero):
        # The first two terms propose a and b. Algebra then shows that the series telescopes.
        p1, p2, p3 = (_term(p, n) for n in (1, 2, 3))
        (a1, b1), (a2, b2) = (p1 - 2 * p2, p1 - p2), (2 * p2 - 3 * p3, p2 - p3)
        tail = p * ((p1 * b2 - p2 * b1) * j + a1 * p2 - a2 * p1) * reciprocal(a1 * b2 - a2 * b1)
        if equal(tail - _term(tail, j + 1), p) and _limit(tail) == 0:
            return _term(tail, 1)
    raise rl.Undecided("the probabilities are not a geometric, telescoping or 1/j² series")


def _diverges(terms: Scalar) -> bool:
    """Compare terms that are not negative with 1/j, and with a slightly faster decay."""
    j = _INDEX.value("j")
    if _limit(terms * j) != 0:
        return True
    if _limit(terms * power(j, fmpq(11, 10))).is_finite:
        return False
    raise rl.Undecided("the terms are too near to 1/j for the comparison test")
