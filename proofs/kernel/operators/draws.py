"""The rule that reads an operator on laws as a map of one draw from the estimate."""

from collections.abc import Callable, Sequence

import sympy

from exactrl.numbers import (
    NOUGHT,
    Exact,
    NumberLike,
    Scalar,
    generator,
    read_number,
    substituted,
)
from exactrl.operators import Callback, Field, Operator, Transition, interpret
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.operators.unrolling import OneTransition, require_no_excess

_HERE, _DRAW, _MEAN = (sympy.Dummy(name, real=True) for name in ("G(x)", "G(y)", "V(y)"))

Target = Callable[[Transition, Exact, Exact], NumberLike]


def moves_draws(operator: Operator, target: Target) -> frozenset[Axiom]:
    """Show that on every finite MDP, (T eta)(x) is the law of target(t, G, V).

    Here t is a transition from x, G is an independent draw from eta at its next state, and V is
    the mean of G. Both are 0 once the episode has ended. Return the axioms, or raise `NoRule`.
    """

    def excess(t: Transition) -> Scalar:
        draw, mean = (NOUGHT if t.terminal else generator(x) for x in (_DRAW, _MEAN))
        value = interpret(operator, _OneDraw(t), lambda moved: draw if moved else generator(_HERE))
        return value(False) - read_number(target(t, Exact(draw), Exact(mean)))

    require_no_excess(excess)
    return frozenset({Axiom.EVALUATION, Axiom.INDEPENDENCE, Axiom.PURE_CALLBACKS})


class _OneDraw(OneTransition):
    """A term's result along one transition. It is affine in the draw, so its mean is too."""

    _is_inside_step = False

    def mix(self, parts: Sequence[tuple[Scalar, Scalar]]) -> Scalar:
        raise NoRule("a mixture is not a function of one draw")

    def mean(self, x: Scalar) -> Scalar:
        if not self._is_inside_step:
            raise NoRule("a mean over transitions is not a function of one of them")
        return substituted(x, _DRAW, generator(_MEAN))

    def step(
        self, callback: Callback, follow: Callable[[Operator], Field[Scalar]]
    ) -> Field[Scalar]:
        field = super().step(callback, follow)

        def at(moved: bool) -> Scalar:
            self._is_inside_step = True
            value = field(moved)
            self._is_inside_step = False
            return value

        return at
