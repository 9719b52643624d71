"""The questions that can be asked about the sign of a number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy
from flint import fmpq

from exactrl.errors import NoClosedForm, Undecided
from exactrl.numbers.algebra.quotients import Quotient
from exactrl.numbers.algebra.ranges import Drawn, Range
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Comparison,
    Signs,
    product_signs,
    settled,
)
from exactrl.numbers.signs.constants import constant_sign
from exactrl.numbers.signs.observers import current_observer, trusts_symbols, undecided
from exactrl.numbers.signs.polynomials import polynomial_signs
from exactrl.numbers.signs.probes import is_seen_nonzero

if TYPE_CHECKING:
    from exactrl.numbers.algebra.formula import Operand


def possible_signs(x: Operand, narrowed: Mapping[sympy.Symbol, Range] | None = None) -> Signs:
    """Return a set that holds every sign of `x` over the ranges of its symbols, or `narrowed`."""
    if not isinstance(x, Quotient):
        top = x.p if type(x) is fmpq else x  # FLINT compares integers three times as fast.
        return POSITIVE if top > 0 else NEGATIVE if top else ZERO
    if narrowed is None:
        return x.signs
    x = x if x.ring.only_symbols else x.trimmed
    if is_constant(x):
        sign = constant_sign(x.ring.tree(x.numerator))
        return frozenset({sign * constant_sign(x.ring.tree(x.denominator))})
    # Generators are not independent: exp(2x) is the square of exp(x).
    if not x.ring.only_symbols and not is_seen_nonzero(x) and sympy.expand(x.expression) == 0:
        return ZERO
    ranges = {**x.ring.narrowed, **narrowed}
    above = polynomial_signs(x.numerator, x.ring, ranges)
    if x.denominator.is_one():
        return above
    return product_signs(above, polynomial_signs(x.denominator, x.ring, ranges) - ZERO or NONZERO)


def implied(x: Operand, signs: Signs) -> bool:
    """Return whether `x` is shown to have one of these signs throughout the present case."""
    if (answer := settled(possible_signs(x), signs)) is not None:
        return answer
    assert isinstance(x, Quotient)
    observer = current_observer()
    return observer is not None and not draws_in(x) and observer.implies(Comparison(x, signs))


def certainly(x: Operand, signs: Signs) -> bool:
    """Return whether `x` is shown to have one of these signs everywhere. No observer is asked."""
    return possible_signs(x) <= signs


def holds(x: Operand, signs: Signs) -> bool:
    """Return whether `x` has one of these signs. Every comparison ends here."""
    if (answer := settled(possible_signs(x), signs)) is not None:
        return answer
    assert isinstance(x, Quotient)
    if draws_in(x):
        return holds(x.trimmed.without_draws(), signs)
    if observer := current_observer():
        return observer.decide(Comparison(x, signs))
    raise undecided(Comparison(x, signs))


def permitted(x: Operand, signs: Signs) -> bool:
    """Check an input. A symbol is trusted to take only the values that its role allows."""
    if not isinstance(x, Quotient) or is_constant(x) or draws_in(x):
        return holds(x, signs)
    if not trusts_symbols():
        with suppress(Undecided):
            return holds(x, signs)
    elif observer := current_observer():
        x = observer.simplified(x)
    if signs == NONZERO and isinstance(x, Quotient) and x.ring.has_interior:
        # It is not zero throughout, and finding its roots can cost more than a solve.
        return True
    return certainly(x, signs) or bool(possible_signs(x) & signs - ZERO)


def is_constant(x: Operand) -> bool:
    return not isinstance(x, Quotient) or not (x.ring.only_symbols or x.symbols)


def vanishes(x: Operand) -> bool:
    """Return whether `x` is zero whatever its symbols are, so that it can be left out."""
    if isinstance(x, Quotient):
        return not x.ring.only_symbols and x.signs == ZERO
    return not x


def draws_in(x: Operand | float) -> Sequence[Drawn]:
    if not isinstance(x, Quotient) or not x.ring.draws:
        return ()
    return [draw for draw in x.ring.draws if draw in x.symbols]


def require_no_draw(x: Operand | float, what: str) -> None:
    for draw in draws_in(x):
        raise NoClosedForm(f"{what} depends on a draw from {draw.source.law!r}")
