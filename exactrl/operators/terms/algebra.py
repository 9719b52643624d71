"""What every operator can do, and the terms that arithmetic on operators makes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from exactrl.distributions import InfiniteLaw, Law
from exactrl.distributions.arguments import read_weighted
from exactrl.distributions.mixtures import explicit
from exactrl.errors import ModelError
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Exact,
    HoldsNumbers,
    NumberLike,
    Reader,
    Scalar,
    Table,
    current_observer,
    is_constant,
    is_operand,
    listed,
    quoted,
    read_number,
    read_steps,
    reciprocal,
    report_escape,
    report_hash,
    show,
    vanishes,
)
from exactrl.size_limits import require_within

if TYPE_CHECKING:
    from exactrl.mdp import MDP
    from exactrl.mdp.policies import PolicyLike


class Operator(HoldsNumbers):
    """A map from one estimate to the next, for values and for distributions alike.

    An operator can be shifted and scaled by numbers, composed with `@`, and repeated with `**`.
    """

    __array_ufunc__ = None  # A NumPy scalar on the left then leaves the operator to this class.

    @property
    def _takes_no_step(self) -> bool:
        """Whether it is like G in a callback: a term with no function left in it to call."""
        return False

    def apply(
        self,
        mdp: MDP,
        estimate: Any,
        policy: PolicyLike = None,
        times: NumberLike = 1,
        *,
        by_action: bool = False,
    ) -> Table:
        """Apply the operator to an estimate, `times` times.

        The estimate holds numbers or distributions: by state, by (state, action), or one for
        all. The result is keyed in the same way, or by (state, action) if `by_action` is set.

        Examples:
            >>> from exactrl import MDP, bellman, dirac
            >>> coin = MDP({"x": [("1/2", "x", 0), ("1/2", "x", 1)]}, gamma="1/2")
            >>> bellman.apply(coin, 0, times=2)
            {'x': 3/4}
            >>> bellman.apply(coin, dirac(0), times=2)
            {'x': Distribution({0: 1/4, 1/2: 1/4, 1: 1/4, 3/2: 1/4})}
        """
        from exactrl.operators.application import apply

        return apply(self, read_steps(times, "times"), mdp, estimate, policy, by_action)

    def scalars(self) -> Iterator[Scalar]:
        from exactrl.operators.terms.parameters import numbers_in

        return numbers_in(self)

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        from exactrl.operators.terms.parameters import with_numbers

        return with_numbers(self, function)

    def mean(self) -> Operator:
        """Return the operator whose result is the mean of this one's."""
        return Mean(self)

    def _affine(self, shift: Scalar, scale: Scalar) -> Operator:
        return Affine(shift, scale, self)

    def __add__(self, other: NumberLike | Law) -> Operator:
        if isinstance(other, Law):
            return _drawn(other, lambda x: self._affine(x, ONE))
        return self._affine(_coefficient(other), ONE)

    def __mul__(self, factor: NumberLike) -> Operator:
        return self._affine(NOUGHT, _coefficient(factor))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Operator:
        return self._affine(NOUGHT, -ONE)

    def __sub__(self, other: NumberLike | Law) -> Operator:
        return self + -(other if isinstance(other, Law) else _coefficient(other))

    def __rsub__(self, other: NumberLike | Law) -> Operator:
        return -self + other

    def __truediv__(self, divisor: NumberLike) -> Operator:
        return self * reciprocal(_coefficient(divisor))

    def __matmul__(self, first: Operator) -> Operator:
        """Return the operator that applies `first`, and then this one."""
        return self._after(require_operator(first))

    def _after(self, first: Operator) -> Operator:
        return Then(_stages(first) + _stages(self))

    def __pow__(self, times: NumberLike) -> Operator:
        if self._takes_no_step:
            self._refuse()
        return self._repeated(read_steps(times, "the power of an operator"))

    def _repeated(self, count: int) -> Operator:
        stages = _stages(self)
        require_within("steps", count * len(stages), "a repeated operator")
        return Then(stages * count) if count else HERE

    def __eq__(self, other: object) -> bool:
        """Return whether two terms are written alike."""
        if self._takes_no_step and (is_operand(other) or isinstance(other, Law)):
            self._refuse()
        if type(self) is type(other) and vars(self) == vars(other):
            return True
        # For some values of the symbols a part may drop out, and leave the two alike.
        if (
            current_observer()
            and isinstance(other, Operator)
            and not all(map(is_constant, (*self.scalars(), *other.scalars())))
        ):
            report_escape("== on operators with symbols")
        return False

    def __hash__(self) -> int:
        report_hash(self.scalars())
        return hash((type(self), getattr(self, "name", None)))

    def _refuse(self, *_: object) -> NoReturn:
        raise ModelError(_NOT_AFFINE)

    __bool__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = __rtruediv__ = __rpow__ = _refuse


_NOT_AFFINE = (
    "the estimate G is a placeholder, so it cannot be inspected or combined with itself. "
    "Shift it and scale it by numbers, take G.mean() or best(G), project it as in clip(0, 1)(G), "
    "or weigh alternatives with mix(...)."
)


def _coefficient(value: object) -> Scalar:
    if type(value) is Exact:
        return value.scalar
    if isinstance(value, Operator):
        raise ModelError(_NOT_AFFINE)
    return read_number(value, "a coefficient of the estimate")


def _stages(operator: Operator) -> tuple[Operator, ...]:
    return operator.stages if isinstance(operator, Then) else (operator,)


class Unary(Operator):
    """A term that acts on the result of one other."""

    inner: Operator

    @property
    def _takes_no_step(self) -> bool:
        return self.inner._takes_no_step


@dataclass(frozen=True, eq=False)
class Here(Operator):
    """The estimate itself, at the current state."""

    _takes_no_step = True

    def __repr__(self) -> str:
        return "G"


@dataclass(frozen=True, eq=False)
class Const(Operator):
    value: Scalar
    _takes_no_step = True

    def __repr__(self) -> str:
        return show(self.value)


@dataclass(frozen=True, eq=False)
class Affine(Unary):
    shift: Scalar
    scale: Scalar
    inner: Operator

    def _affine(self, shift: Scalar, scale: Scalar) -> Operator:
        return Affine(shift + scale * self.shift, scale * self.scale, self.inner)

    def __repr__(self) -> str:
        return f"({show(self.shift)} + ({show(self.scale)})*{self.inner!r})"


@dataclass(frozen=True, eq=False)
class Noisy(Unary):
    """The inner term's result plus an independent draw from an infinite law."""

    law: InfiniteLaw
    inner: Operator

    def __repr__(self) -> str:
        return f"({self.law!r} + {self.inner!r})"


@dataclass(frozen=True, eq=False)
class Mix(Operator):
    """One of the parts, chosen at random with its weight."""

    parts: tuple[tuple[Scalar, Operator], ...]

    @property
    def _takes_no_step(self) -> bool:
        return all(part._takes_no_step for _, part in self.parts)

    def __repr__(self) -> str:
        return f"mix([{listed(self.parts, lambda p: f'({show(p[0])}, {p[1]!r})', 'parts')}])"


@dataclass(frozen=True, eq=False)
class Mean(Unary):
    inner: Operator

    def __repr__(self) -> str:
        return f"{self.inner!r}.mean()"


@dataclass(frozen=True, eq=False)
class Then(Operator):
    """The stages in order, each taking the result of the one before as its estimate."""

    stages: tuple[Operator, ...]

    def distinct_stages(self) -> Iterable[Operator]:
        """Return each stage once, though it may be repeated a million times."""
        return dict(zip(map(id, self.stages), self.stages, strict=True)).values()

    def __repr__(self) -> str:
        return f"({listed(self.stages[::-1], repr, 'stages', separator=' @ ')})"


HERE = Here()


def _drawn(given: Law, term: Callable[[Scalar], Operator]) -> Operator:
    if isinstance(law := explicit(given, Reader(), "a part of an operator"), InfiniteLaw):
        return Noisy(law, term(NOUGHT))
    atoms, weights = (column.values() for column in law.masses)
    return Mix(tuple(zip(weights, map(term, atoms), strict=True)))


def as_operator(value: object, place: str) -> Operator:
    """Read a term. A number or a distribution is the operator that always gives it."""
    if isinstance(value, Operator):
        return value
    if isinstance(value, Law):
        return _drawn(value, Const)
    if not is_operand(value):
        raise ModelError(
            f"{place} must be a number, a distribution or a term such as t.reward + t.gamma * G, "
            f"not {quoted(value)}"
        )
    return Const(read_number(value, place))


def require_operator(value: object) -> Operator:
    if not isinstance(value, Operator):
        raise ModelError(f"{quoted(value)} is not an operator; make one of a function with step()")
    return value


def mix(parts: Iterable[tuple[NumberLike, Any]]) -> Operator:
    """Return the operator that follows each part with its probability.

    On values it is the weighted sum, and on distributions the mixture.
    """
    weighted = read_weighted(parts, "a mix", "operator")
    terms = [(weight, as_operator(part, "a part of a mix")) for weight, part in weighted]
    return Mix(tuple(term for term in terms if not vanishes(term[0])))
