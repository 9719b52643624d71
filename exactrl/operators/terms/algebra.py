"""Operators as terms. A term says what an operator is; `interpret` says what it does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from exactrl.distributions import InfiniteLaw, Law
from exactrl.distributions.finite import read_weighted
from exactrl.distributions.finite.projections import Projection
from exactrl.distributions.mixtures import explicit
from exactrl.errors import ModelError
from exactrl.numbers import (
    NOUGHT,
    ONE,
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
    require_function,
    show,
    vanishes,
)
from exactrl.operators.terms.ties import Ties, read_ties
from exactrl.size_limits import require_within

if TYPE_CHECKING:
    from exactrl.mdp import MDP
    from exactrl.mdp.policies import PolicyLike
    from exactrl.operators.terms.transitions import Transition

Callback = Callable[["Transition", "Operator"], Any]


class Operator(HoldsNumbers):
    """A map from one estimate to the next, for values and for distributions alike.

    An operator can be shifted and scaled by numbers, composed with `@`, and repeated with `**`.
    """

    __array_ufunc__ = None  # A NumPy scalar on the left then leaves the operator to this class.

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

        return apply(self._repeated(read_steps(times, "times")), mdp, estimate, policy, by_action)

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
        if takes_no_step(self):
            self._refuse()
        return self._repeated(read_steps(times, "the power of an operator"))

    def _repeated(self, count: int) -> Operator:
        require_within("steps", count * len(_stages(self)), "a repeated operator")
        return Then(_stages(self) * count) if count else HERE

    def __eq__(self, other: object) -> bool:
        """Return whether two terms are written alike."""
        if takes_no_step(self) and (is_operand(other) or isinstance(other, Law)):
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
    if isinstance(value, Operator):
        raise ModelError(_NOT_AFFINE)
    return read_number(value, "a coefficient of the estimate")


def _stages(operator: Operator) -> tuple[Operator, ...]:
    return operator.stages if isinstance(operator, Then) else (operator,)


@dataclass(frozen=True, eq=False)
class Here(Operator):
    """The estimate itself, at the current state."""

    def __repr__(self) -> str:
        return "G"


@dataclass(frozen=True, eq=False)
class Again(Operator):
    """The result of the nearest enclosing `Fix`, at the current state."""


@dataclass(frozen=True, eq=False)
class Const(Operator):
    value: Scalar

    def __repr__(self) -> str:
        return show(self.value)


@dataclass(frozen=True, eq=False)
class Affine(Operator):
    shift: Scalar
    scale: Scalar
    inner: Operator

    def _affine(self, shift: Scalar, scale: Scalar) -> Operator:
        return Affine(shift + scale * self.shift, scale * self.scale, self.inner)

    def __repr__(self) -> str:
        return f"({show(self.shift)} + ({show(self.scale)})*{self.inner!r})"


@dataclass(frozen=True, eq=False)
class Noisy(Operator):
    """The inner term's result plus an independent draw from an infinite law."""

    law: InfiniteLaw
    inner: Operator

    def __repr__(self) -> str:
        return f"({self.law!r} + {self.inner!r})"


@dataclass(frozen=True, eq=False)
class Mix(Operator):
    """One of the parts, chosen at random with its weight."""

    parts: tuple[tuple[Scalar, Operator], ...]

    def __repr__(self) -> str:
        return f"mix([{listed(self.parts, lambda p: f'({show(p[0])}, {p[1]!r})', 'parts')}])"


@dataclass(frozen=True, eq=False)
class Mean(Operator):
    inner: Operator

    def __repr__(self) -> str:
        return f"{self.inner!r}.mean()"


@dataclass(frozen=True, eq=False)
class Map(Operator):
    """A projection of the inner term's result."""

    projection: Projection
    inner: Operator

    def __call__(self, given: Any) -> Any:
        """Project a distribution, each one in a mapping or a list, or a term such as G."""
        from exactrl.operators.projected import projected

        if isinstance(given, Operator):
            return self @ given
        return projected(self, given)

    def _after(self, first: Operator) -> Operator:
        # A projection acts where it stands: after a given action, or on a last transition.
        if isinstance(self.inner, Here):
            return Map(self.projection, first)
        if isinstance(self.inner, Map) and takes_no_step(self):
            return Map(self.projection, self.inner @ first)
        return super()._after(first)

    def __repr__(self) -> str:
        if isinstance(self.inner, Here):
            return repr(self.projection)
        return f"({self.projection!r} @ {self.inner!r})"


@dataclass(frozen=True, eq=False)
class Best(Operator):
    """The inner term's result after the action that gives it the greatest mean."""

    inner: Operator
    ties: Ties

    def __repr__(self) -> str:
        return f"best({self.inner!r}{ties_text(self.ties, ', ')})"


def ties_text(ties: Ties, lead: str = "") -> str:
    name = repr(ties) if isinstance(ties, str) else getattr(ties, "__name__", "...")
    return "" if ties == "first" else f"{lead}ties={name}"


@dataclass(frozen=True, eq=False)
class Step(Operator):
    """Take one transition, and go on with the term that the callback gives for it."""

    callback: Callback

    def __repr__(self) -> str:
        return f"step({getattr(self.callback, '__name__', '...')})"


@dataclass(frozen=True, eq=False)
class Then(Operator):
    """The stages in order, each taking the result of the one before as its estimate."""

    stages: tuple[Operator, ...]

    def __repr__(self) -> str:
        return f"({listed(self.stages[::-1], repr, 'stages', separator=' @ ')})"


@dataclass(frozen=True, eq=False)
class Fix(Operator):
    """The only Y that equals the body, where `Again` in the body stands for Y."""

    body: Operator


@dataclass(frozen=True, eq=False)
class Named(Operator):
    name: str
    definition: Operator

    def __repr__(self) -> str:
        return self.name


HERE, AGAIN = Here(), Again()


def takes_no_step(term: Operator) -> bool:
    if isinstance(term, Affine | Noisy | Mean | Map):
        return takes_no_step(term.inner)
    if isinstance(term, Best):
        # A user's rule for ties is called later, as a step's callback is.
        return isinstance(term.ties, str) and takes_no_step(term.inner)
    if isinstance(term, Mix):
        return all(takes_no_step(part) for _, part in term.parts)
    return isinstance(term, Here | Again | Const)


def is_a_return(term: Operator) -> bool:
    """Return whether the term stands for a return still to come, which is 0 after the end."""
    if isinstance(term, Mean | Map | Best):
        return is_a_return(term.inner)
    if isinstance(term, Mix):
        return all(is_a_return(part) for _, part in term.parts)
    if isinstance(term, Then):
        return is_a_return(term.stages[-1])
    return not isinstance(term, Affine | Noisy | Const)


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


def step(callback: Callback) -> Operator:
    """Return the operator that takes one transition `t` and gives `callback(t, G)`.

    `G` stands for the estimate at the next state, which is 0 once the episode has ended. The
    callback must depend on `t` alone.

    Examples:
        >>> from exactrl import MDP
        >>> clipped = step(lambda t, G: min(t.reward, 1) + t.gamma * G)
        >>> clipped.apply(MDP({"x": [(1, "x", 7)]}, gamma="1/2"), 4)
        {'x': 3}
    """
    require_function(callback, "a step", "t", "G")
    return Step(callback)


def best(term: Operator, ties: Ties = "first") -> Operator:
    """Return the operator that gives the term's result for the action with the greatest mean.

    `best(G)` is an estimate by (state, action) at its greedy action, and `best(step(...))` takes
    the best first action. Where the action is already given, there is nothing to choose.

    Ties matter only on distributions. `ties` is "first", "last", "uniform", or a function from the
    state and {tied action: distribution} to an action or {action: probability}.

    Examples:
        >>> from exactrl import MDP
        >>> bandit = MDP({"x": {"low": [(1, "x", 0)], "high": [(1, "x", 2)]}}, gamma="1/2")
        >>> best(step(lambda t, G: min(t.reward, 1) + t.gamma * G)).apply(bandit, 4)
        {'x': 3}
    """
    return Best(require_operator(term), read_ties(ties))


def mix(parts: Iterable[tuple[NumberLike, Any]]) -> Operator:
    """Return the operator that follows each part with its probability.

    On values it is the weighted sum, and on distributions the mixture.
    """
    weighted = read_weighted(parts, "a mix", "operator")
    terms = [(weight, as_operator(part, "a part of a mix")) for weight, part in weighted]
    return Mix(tuple(term for term in terms if not vanishes(term[0])))
