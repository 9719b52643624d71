"""The rules for contraction moduli: one more reading of an operator's term.

The gain of a term e at a state x is a number b such that, for all estimates U and U',

    N(e[U](x), e[U'](x)) <= b * sup over y of N(U(y), U'(y)),

where N is the lowest power of the distance that is known to be convex: D^(1/norm_power).
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import sympy

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    POSITIVE,
    Comparison,
    Scalar,
    Signs,
    certainly,
    expression_of,
    is_real_everywhere,
    magnitude,
    maximum,
    power,
    read_number,
    show,
    total,
    vanishes,
)
from exactrl.operators import (
    Categorical,
    Clip,
    Draw,
    Field,
    Projection,
    Quantile,
    Reading,
    Ties,
)
from proofs.claims.journals import Journal, legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.laws import Laws, Mixing
from proofs.kernel.operators.transitions import DISCOUNT

_LEMMAS = {Categorical: Axiom.CATEGORICAL, Quantile: Axiom.QUANTILE, Clip: Axiom.CLIPPING}


@dataclass(frozen=True)
class Bound:
    """A theorem: the operator multiplies distances by at most `factor`.

    Attributes:
        assumptions: The laws of the metric that were only declared.
        asked: The comparisons that the steps made on an arbitrary transition.
    """

    factor: Scalar
    axioms: frozenset[Axiom]
    steps: tuple[Step, ...] = field(default=(), compare=False)
    assumptions: tuple[str, ...] = ()
    asked: tuple[Comparison, ...] = field(default=(), compare=False)


class Rules(Reading[Scalar]):
    """The gain of each kind of term, from the laws of the metric."""

    def __init__(self, laws: Laws) -> None:
        self.laws = laws
        self.axioms = laws.axioms | {Axiom.INDUCTION, Axiom.PURE_CALLBACKS, Axiom.EVALUATION}
        self.journal = Journal()
        self.asked: list[Comparison] = []

    def _by(self, rule: str, gain: Scalar, text: str, *numbers: object) -> Scalar:
        self.journal.note(rule, text + " has gain {}.", *numbers, gain)
        return gain

    def constant(self, value: Scalar) -> Scalar:
        return NOUGHT

    def affine(self, shift: Scalar, scale: Scalar, x: Scalar) -> Scalar:
        if vanishes(scale) or vanishes(x):
            return NOUGHT
        if vanishes(scale - 1):
            return x
        laws, size = self.laws, magnitude(scale)
        powers = [] if certainly(size - 1, NONNEGATIVE) else [laws.degree]
        powers += [] if certainly(1 - size, NONNEGATIVE) else [laws.growth]
        known = [p for p in powers if p is not None]
        if len(known) < len(powers) or not (laws.is_even or certainly(scale, NONNEGATIVE)):
            raise NoRule(f"the metric has no law for scaling by {legible(scale)}")
        gain = maximum([power(size, p / laws.norm_power) for p in known] or [ONE]) * x
        return self._by("scale", gain, "A term of gain {}, scaled by {} and shifted,", x, scale)

    def mix(self, parts: Sequence[tuple[Scalar, Scalar]]) -> Scalar:
        for weight, _ in parts:
            if not certainly(weight, NONNEGATIVE):
                raise NoRule(f"the weight {show(weight)} may be negative; give its symbols ranges")
        live = [(weight, gain) for weight, gain in parts if not vanishes(gain)]
        if not live:
            return NOUGHT
        text, (weights, gains) = "With weights {}, a mixture of gains {}", zip(*parts, strict=True)
        if self.laws.mixing is Mixing.MAXIMUM:
            return self._by("mix-maximum", maximum(gains), text, weights, gains)
        average = total([weight * gain for weight, gain in live])
        if len(live) < len(parts):
            # The constant parts cancel from the signed measure, and Jensen applies to the rest.
            average *= power(total([weight for weight, _ in live]), self.laws.dilution - 1)
        return self._by("mix-convex", average, text, weights, gains)

    def noisy(self, law: Any, x: Scalar) -> Scalar:
        return self._over_a_law(x, "A term of gain {}, plus an independent draw from {},", law)

    def averaged(self, draw: Draw, x: Scalar) -> Scalar:
        if draw.is_in(x):
            raise NoRule("the weight of the estimate depends on a reward with an infinite law")
        return self._over_a_law(x, "A mixture of terms of gain {} over the reward {}", draw.law)

    def _over_a_law(self, x: Scalar, text: str, law: object) -> Scalar:
        # Laws that were assumed are only those of finite mixtures.
        if self.laws.finite_only or Axiom.INTEGRALS not in self.laws.axioms:
            raise NoRule("the metric has no law for mixtures of infinitely many parts")
        self.axioms |= {Axiom.MIXTURES}
        return self._by("mixtures", x, text, x, repr(law))

    def mean(self, x: Scalar) -> Scalar:
        if not self.laws.mean_is_closer and not vanishes(x):
            raise NoRule("taking means is not known to bring laws closer in this metric")
        return self._by("mean", x, "By Jensen's inequality, the mean of a term of gain {}", x)

    def project(self, projection: Projection, x: Scalar) -> Scalar:
        kind = type(projection)
        if kind not in _LEMMAS or not _is_in_order(projection):
            raise NoRule("a projection's points are not shown to increase; give its symbols ranges")
        if vanishes(x):
            return NOUGHT
        if not self.laws.on_values and kind not in self.laws.projections:
            name = kind.__name__.lower()
            raise NoRule(f"the {name} projection may move laws apart in this metric")
        # On values, every projection clips.
        lemma = Axiom.CLIPPING if self.laws.on_values else _LEMMAS[kind]
        self.axioms |= {lemma}
        return self._by(lemma.label, x, "A term of gain {}, projected by {},", x, projection)

    def choose(self, state: object, options: Sequence[Scalar], ties: Ties) -> Scalar:
        """Two maxima differ by no more than their terms do. Two greedy laws may, near a tie."""
        if not self.laws.on_values and not all(map(vanishes, options)):
            raise NoRule("a greedy choice among distributions is not continuous")
        return self._by("best", maximum(options), "The best of actions with gains {}", options)

    def uniform(self, gain: Scalar) -> Field[Scalar]:
        """Return the estimate that has this gain at every state."""
        return self.as_estimate(lambda place: gain)

    @abstractmethod
    def largest(self, field: Field[Scalar]) -> Scalar:
        """Return a gain that holds at every state."""

    def fix(
        self, body: Callable[[Field[Scalar]], Field[Scalar]], guess: Field[Scalar] | None = None
    ) -> Field[Scalar]:
        """A gain that the body does not increase holds for all iterates, and for their limit."""

        def after(gain: Scalar) -> Scalar:
            return self.largest(body(self.uniform(gain)))

        if self.laws.finite_only:
            raise NoRule("a recursion can give infinitely many atoms, and so an infinite distance")
        start = self.journal.count
        at_one = after(ONE)
        slope = after(2 * ONE) - at_one
        candidates = [after(NOUGHT)]
        if _surely(1 - slope, POSITIVE):
            candidates.append((at_one - slope) / (1 - slope))
        for b in candidates:
            self.journal.rewind(start)
            is_kept = _surely(b, NONNEGATIVE) and _surely(b - after(b), NONNEGATIVE)
            # A gain that the body strictly lowers shows that it contracts, so the limit exists.
            if is_kept and _surely(b + 1 - after(b + 1), POSITIVE):
                self.axioms |= {Axiom.BANACH}
                self.journal.rewind(start)
                with self.journal.inside(
                    "banach", "Suppose that Y, the result of the recursion, has gain {}.", b
                ):
                    kept = after(b)
                text = "One more round gives {}, which is no more, and rounds contract. So Y"
                self._by("banach", b, text, kept)
                return self.uniform(b)
        raise NoRule("the operator's recursion is not shown to contract")


def loosened(x: Scalar) -> Scalar:
    """Put a new symbol in [0, 1) for each positive symbolic power of the discount."""
    expression = expression_of(x)
    powers = [g for g in expression.atoms(sympy.Pow) if g.base == DISCOUNT and g.exp.free_symbols]
    names = {
        g: rl.parameter(f"t.gamma.{i}", "[0, 1)")
        for i, g in enumerate(powers)
        if certainly(e := read_number(g.exp), POSITIVE) and is_real_everywhere(e)
    }
    return read_number(expression.xreplace(names)) if names else x


def _surely(x: Scalar, signs: Signs) -> bool:
    return certainly(x, signs) or certainly(loosened(x), signs)


def _is_in_order(projection: Projection) -> bool:
    if isinstance(projection, Categorical):
        points, signs = list(projection.support), POSITIVE
    else:
        points, signs = [end for end in projection.ends if end is not None], NONNEGATIVE
    is_real = all(map(is_real_everywhere, points))
    return is_real and all(certainly(high - low, signs) for low, high in pairwise(points))
