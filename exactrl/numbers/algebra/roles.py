"""Handing on to a formula what is known about the uses of its symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec

from exactrl.numbers.algebra.quotients import Quotient
from exactrl.numbers.algebra.rings import Role, ring_of

if TYPE_CHECKING:
    from exactrl.numbers.algebra.formula import Scalar

Arguments = ParamSpec("Arguments")


def with_roles(x: Scalar, roles: Iterable[Role]) -> Scalar:
    """Return x, knowing these roles as well as its own."""
    if not isinstance(x, Quotient) or not x.ring.symbols:
        return x
    if (wider := x.ring.roles.union(roles)) == x.ring.roles:
        return x
    return type(x)(ring_of(x.ring.generators, wider), x.numerator, x.denominator)


def roles_of(*numbers: object) -> frozenset[Role]:
    return frozenset().union(*{x.ring.roles for x in numbers if isinstance(x, Quotient)})


def keeping_roles(function: Callable[Arguments, Scalar]) -> Callable[Arguments, Scalar]:
    """A new generator starts a new ring, which has not heard of its arguments' roles."""

    @wraps(function)
    def kept(*numbers: Arguments.args, **named: Arguments.kwargs) -> Scalar:
        result = function(*numbers, **named)
        return with_roles(result, roles_of(*numbers))

    return kept
