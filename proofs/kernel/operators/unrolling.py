"""The rule that identifies an operator's iterates with a sum along paths."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import sympy

from exactrl.numbers import (
    NOUGHT,
    NumberLike,
    Scalar,
    generator,
    read_number,
    show,
    total,
    vanishes,
)
from exactrl.operators import (
    Callback,
    Field,
    Operator,
    Projection,
    Reading,
    Ties,
    Transition,
    branch,
    interpret,
)
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.operators.transitions import Kind, cases_of_transition

_BEFORE, _AFTER = (generator(sympy.Dummy(name, real=True)) for name in ("V(x)", "V(y)"))


def unrolls(operator: Operator, carry: Callable[[Transition], NumberLike]) -> frozenset[Axiom]:
    """Show that on every finite MDP, and for every k,

        (T^k 0)(x) = E[sum over t < k of c_0 ... c_(t-1) R_t | X_0 = x],

    where c_t is `carry` of the t-th transition. By induction on k it is enough that each
    transition contributes R + c V(y). Return the axioms, or raise `NoRule`.
    """

    def excess(t: Transition) -> Scalar:
        ahead = NOUGHT if t.terminal else _AFTER
        value = interpret(operator, OneTransition(t), lambda moved: ahead if moved else _BEFORE)
        return value(False) - read_number(t.reward + carry(t) * ahead)

    require_no_excess(excess)
    return frozenset({Axiom.INDUCTION, Axiom.MARKOV, Axiom.PURE_CALLBACKS})


def require_no_excess(excess: Callable[[Transition], Scalar]) -> None:
    """Show that the function is zero on every transition, or raise `NoRule`."""
    for kind in Kind:
        for case in cases_of_transition(kind, excess)[0]:
            if not vanishes(gap := case.result):
                raise NoRule(f"a transition of kind {kind.name.lower()} is off by {show(gap)}")


class OneTransition(Reading[Scalar]):
    """A term's value along one transition. A place says whether the transition has been made."""

    def __init__(self, transition: Transition) -> None:
        self._transition = transition

    def constant(self, value: Scalar) -> Scalar:
        return value

    def affine(self, shift: Scalar, scale: Scalar, x: Scalar) -> Scalar:
        return shift + scale * x

    def mix(self, parts: Sequence[tuple[Scalar, Scalar]]) -> Scalar:
        return total([weight * x for weight, x in parts])

    def mean(self, x: Scalar) -> Scalar:
        return x

    def project(self, projection: Projection, x: Scalar) -> Scalar:
        raise NoRule("a projection is not a sum along paths")

    def best(self, field: Field[Scalar], ties: Ties) -> Field[Scalar]:
        raise NoRule("a maximum over actions is not a sum along paths")

    def step(
        self, callback: Callback, follow: Callable[[Operator], Field[Scalar]]
    ) -> Field[Scalar]:
        return lambda moved: (
            _refuse() if moved else follow(branch(callback, self._transition))(True)
        )

    def as_estimate(self, field: Field[Scalar]) -> Field[Scalar]:
        _refuse()

    def fix(
        self, body: Callable[[Field[Scalar]], Field[Scalar]], guess: Field[Scalar] | None = None
    ) -> Field[Scalar]:
        _refuse()


def _refuse() -> NoReturn:
    raise NoRule("the operator looks more than one transition ahead")
