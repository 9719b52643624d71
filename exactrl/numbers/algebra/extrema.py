"""Maxima, minima and absolute values."""

from collections.abc import Iterable
from functools import reduce

import sympy
from flint import fmpq

from exactrl.numbers.algebra.forms import tree_of
from exactrl.numbers.algebra.formula import Scalar, generator
from exactrl.numbers.algebra.roles import keeping_roles, roles_of, with_roles
from exactrl.numbers.signs.comparisons import NONNEGATIVE, NONPOSITIVE
from exactrl.numbers.signs.deciding import certainly, draws_in, holds, implied
from exactrl.numbers.signs.observers import current_observer, is_splitting


def precedes(a: Scalar, b: Scalar) -> bool:
    """Order two numbers, where a tie may go either way. So 0 precedes gamma, with no cases."""
    difference = a - b
    if implied(difference, NONNEGATIVE):
        return False
    return holds(difference, NONPOSITIVE)


def largest(values: Iterable[Scalar]) -> Scalar:
    """Return the maximum, asking no comparison that the answer does not depend on."""
    rivals = _undominated(values)
    if len(rivals) == 1:
        return rivals[0]
    observer = current_observer() if not any(map(draws_in, rivals)) else None
    if observer and (named := observer.largest(rivals)) is not None:
        return named
    return reduce(lambda a, b: b if precedes(a, b) else a, rivals)


def maximum(values: Iterable[Scalar]) -> Scalar:
    """Return the maximum, as a formula with Max in it where the order depends on symbols."""
    rivals = _undominated(values)
    if len(rivals) == 1 or is_splitting() or any(map(draws_in, rivals)):
        return largest(rivals)
    return with_roles(
        generator(sympy.Max(*map(tree_of, rivals), evaluate=False)), roles_of(*rivals)
    )


def minimum(values: Iterable[Scalar]) -> Scalar:
    return -maximum(-x for x in values)


@keeping_roles
def magnitude(x: Scalar) -> Scalar:
    """Return |x|, as a formula with Abs in it where the sign depends on symbols."""
    if is_splitting() or draws_in(x) or len(_undominated([x, -x])) == 1:
        return abs(x)
    return generator(sympy.Abs(tree_of(x), evaluate=False))


def _undominated(values: Iterable[Scalar]) -> list[Scalar]:
    """Drop each value that is shown never to exceed another."""
    values = list(values)
    if set(map(type, values)) == {fmpq}:
        return [max(values)]
    kept: list[Scalar] = []
    for x in values:
        if not any(certainly(x - other, NONPOSITIVE) for other in kept):
            kept = [other for other in kept if not certainly(other - x, NONPOSITIVE)] + [x]
    return kept
