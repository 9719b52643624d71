"""What the pieces of a cost or a kernel show: convexity, definiteness and powers of scaling."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.numbers import (
    NONNEGATIVE,
    NONPOSITIVE,
    NOUGHT,
    ONE,
    POSITIVE,
    Exact,
    Scalar,
    certainly,
    expression_of,
    generator,
    maximum,
    power,
    read_number,
    vanishes,
)
from proofs.claims.journals import legible
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics.curves import (
    Piece,
    X,
    derivative,
    kinks,
    limit,
    mentions,
    pieces_of,
    unit_of,
)

_ORIGIN = sympy.Dummy("a", real=True)
_DEGREES = [fmpq(n, 12) for n in range(12, 12 * 32)]


@dataclass(frozen=True)
class Profile:
    """What is shown of a function f with f(0) = 0, or of the MMD that it gives.

    Attributes:
        degree: f(kx) <= k^degree f(x) for 0 <= k <= 1. None where no such law is shown.
        growth: The same for k >= 1.
        is_definite: Nothing but 0 costs nothing.
        is_power: It is a multiple of |x|^degree.
    """

    degree: Scalar | None
    growth: Scalar | None
    is_even: bool
    is_definite: bool
    steps: tuple[Step, ...]
    axioms: frozenset[Axiom]
    is_power: bool = False


def _elasticity(value: Scalar) -> Scalar:
    """Propose x f'(x) / f(x). Whoever uses it checks the result."""
    f = expression_of(value)
    return read_number(sympy.powsimp(sympy.cancel(X * f.diff(X) / f)))


def _exponent(value: Scalar) -> Scalar | None:
    """Return p if the value is c x^p with c > 0 and p > 0."""
    if vanishes(value) or mentions(p := _elasticity(value), X) or not certainly(p, POSITIVE):
        return None
    factor = value / power(generator(X), p)
    return p if not mentions(factor, X) and certainly(factor, POSITIVE) else None


def _are_alike(first: list[Piece], second: list[Piece]) -> bool:
    overlaps = ((a, b) for a in first for b in second if (both := a.span & b.span).inside in both)
    return all(vanishes(a.value - b.value) for a, b in overlaps)


def convex_cost(cost: Callable[[Any], Any], reach: fmpq | None = None) -> Profile:
    """Show that a cost is convex for |x| <= reach, with its least value 0 at 0."""
    if isinstance(unit := unit_of(cost, reach), fmpq):
        return _convex_cost(cost, reach)
    found = _convex_cost(lambda x: cost(x * Exact(unit)), None)
    text = f"Measure x in units of {legible(unit)}, which changes none of the laws below."
    return replace(found, steps=(Step(text, "calculus"), *found.steps))


def _convex_cost(cost: Callable[[Any], Any], reach: fmpq | None) -> Profile:
    right, left = pieces_of(cost, reach), pieces_of(lambda x: cost(-x), reach)
    is_even = _are_alike(right, left)
    sides = {"f(x)": right} if is_even else {"f(x)": right, "f(-x)": left}
    steps = [piece.described(name) for name, side in sides.items() for piece in side]
    steps.append(Step(f"f(0) = 0{', and f(-x) = f(x)' if is_even else ''}.", "symbolic-runs"))
    p = _exponent(right[0].value) if is_even and len(right) == 1 else None
    if p is not None and certainly(p - 1, NONNEGATIVE):
        steps.append(
            Step(f"f is convex, as its power {legible(p)} is at least 1.", "convex-powers")
        )
        return Profile(p, p, True, True, tuple(steps), frozenset({Axiom.CONVEX_POWERS}), True)
    for name, side in sides.items():
        steps += _convexity(name, side)
    pieces = [piece for side in sides.values() for piece in side]

    def is_elasticity(signs: frozenset[int], d: fmpq) -> bool:
        return all(c.has(generator(X) * c.slope - d * c.value, signs) for c in pieces)

    # The degree 1 follows from convexity. Any other is confirmed after the bisection.
    low = _DEGREES[
        bisect_left(_DEGREES, True, 1, key=lambda d: not is_elasticity(NONNEGATIVE, d)) - 1
    ]
    degree = low if is_elasticity(NONNEGATIVE, low) else ONE
    at = bisect_left(
        _DEGREES, True, hi=len(_DEGREES) - 1, key=lambda d: is_elasticity(NONPOSITIVE, d)
    )
    growth = _DEGREES[at] if is_elasticity(NONPOSITIVE, _DEGREES[at]) else None
    for d, order, ks in ((degree, ">=", "0 <= k <= 1"), (growth, "<=", "k >= 1")):
        if d is not None:
            text = f"x f'(x) {order} {d} f(x), so f(kx) <= k^({d}) f(x) for {ks}."
            steps.append(Step(text, "calculus"))
    is_definite = all(
        any(first.has(x, POSITIVE) for x in (first.value, first.slope, first.bend))
        for first in (right[0], left[0])
    )
    axioms = frozenset({Axiom.CONVEX_POWERS, Axiom.CALCULUS})
    return Profile(degree, growth, is_even, is_definite, tuple(steps), axioms)


def _convexity(name: str, side: list[Piece]) -> list[Step]:
    steps = []
    for piece in side:
        bend = legible(piece.bend)
        text = f"on {piece.span} the second derivative of {name} is {bend}"
        if not piece.has(piece.bend, NONNEGATIVE):
            raise NoRule(f"the cost is not shown to be convex: {text}")
        steps.append(Step(f"O{text[1:]}, which is not negative.", "calculus", 0, bend))
    rises = [limit(side[0].slope, NOUGHT), *kinks(side)]
    listing = ", ".join(f"{legible(x)} at {c.span.low}" for x, c in zip(rises, side, strict=True))
    if not all(certainly(rise, NONNEGATIVE) for rise in rises):
        raise NoRule(
            f"the cost is not shown to be convex and least at 0: its slope jumps {listing}"
        )
    return [*steps, Step(f"The slope jumps by {listing}, so {name} is convex.", "calculus")]


def definite_kernel(kernel: Callable[[Any, Any], Any]) -> Profile:
    """Show that a kernel is conditionally positive definite, and blind to translation.

    Terms in one argument alone cancel from an MMD. What is left of the kernel is -f(x - y).
    """
    a = Exact(generator(_ORIGIN))

    def distance(x: Any) -> Any:
        across = kernel(a + x, a)
        if not vanishes(read_number(across - kernel(a, a + x))):
            raise rl.ModelError("the kernel is not shown to be symmetric")
        return (a * 0 + kernel(a, a) + kernel(a + x, a + x)) / 2 - across

    pieces = pieces_of(distance)
    if any(mentions(piece.value, _ORIGIN) for piece in pieces):
        raise NoRule("the kernel is not shown to depend on x - y alone")
    name = "f(x) = (k(a, a) + k(a + x, a + x))/2 - k(a + x, a)"
    steps = [piece.described(name) for piece in pieces]
    whole = expression_of(pieces[0].value)
    terms = [read_number(t) for t in sympy.Add.make_args(sympy.expand(whole)) if t.has(X)]
    parts = [pieces] if len(pieces) > 1 else [[Piece(pieces[0].span, t)] for t in terms]
    kinds = [_negative_type(part) for part in parts]
    if not kinds or None in kinds:
        parts, kinds = [pieces], [_negative_type(pieces)]
    known = [kind for kind in kinds if kind is not None]
    if not known:
        raise NoRule("the kernel is not shown to be conditionally positive definite")
    steps += [step for kind in known for step in kind.steps]
    powers = [kind.degree for kind in known if kind.degree is not None]
    scales = len(powers) == len(known)
    return Profile(
        -maximum(-p for p in powers) if scales else None,
        maximum(powers) if scales else None,
        True,
        any(kind.is_definite for kind in known),
        tuple(steps),
        frozenset().union(*(kind.axioms for kind in known)),
        scales and len(known) == 1,
    )


def _negative_type(pieces: list[Piece]) -> Profile | None:
    """Recognise an f for which -f(x - y) is conditionally positive definite."""
    first = pieces[0]

    def found(text: str, axiom: Axiom, is_definite: bool, p: Scalar | None = None) -> Profile:
        value = legible(first.value)
        step = Step(f"{value if len(pieces) == 1 else 'f'} {text}.", axiom.label, 0, value)
        axioms = {axiom} if axiom is Axiom.KERNELS else {axiom, Axiom.CALCULUS}
        return Profile(p, p, True, is_definite, (step,), frozenset(axioms))

    if len(pieces) == 1 and not vanishes(first.slope):
        if (p := _exponent(first.value)) is not None and certainly(2 - p, NONNEGATIVE):
            text = f"is a positive multiple of the power {legible(p)}"
            return found(text, Axiom.KERNELS, certainly(2 - p, POSITIVE), p)
        # g = f'/x solves g'/g = -x/(c + d x^2): a Gaussian if d = 0, and else a mixture of them.
        g = first.slope / generator(X)
        if first.has(g, POSITIVE) and not vanishes(derivative(g)):
            width = read_number(sympy.cancel(-X * expression_of(g) / expression_of(g).diff(X)))
            d = derivative(width) / (2 * generator(X))
            c = width - d * generator(X) ** 2
            is_solved = vanishes(derivative(g) * width + generator(X) * g)
            is_fixed = not mentions(c, X) and not mentions(d, X)
            if is_solved and is_fixed and certainly(c, POSITIVE) and certainly(d, NONNEGATIVE):
                return found("is a mixture of terms 1 - exp(-r x^2)", Axiom.MIXED_KERNELS, True)
    is_concave = all(c.has(c.slope, NONNEGATIVE) and c.has(c.bend, NONPOSITIVE) for c in pieces)
    if is_concave and all(certainly(rise, NONPOSITIVE) for rise in kinks(pieces)):
        is_definite = first.has(first.slope, POSITIVE)
        return found("is concave for x > 0, and never falls", Axiom.MIXED_KERNELS, is_definite)
    return None
