"""Bounds by moments: exercises 4.6 and 4.11."""

from contextlib import suppress
from typing import Any

import exactrl as rl
from exactrl.numbers import (
    NOUGHT,
    POSITIVE,
    Scalar,
    expression_of,
    is_real_everywhere,
    read_number,
    replaced,
    substituted,
    symbols_in,
)
from exactrl.numbers.text import collection
from proofs.exercises.answers.algebra import equal, evidently
from proofs.exercises.answers.models import EXPONENT
from proofs.exercises.answers.symbols import Symbols, at
from proofs.exercises.chapter.common import NO_PROSE
from proofs.exercises.checkers.checker import Checker
from proofs.exercises.checkers.formulas import Bound
from proofs.exercises.checkers.witnesses import Pair
from proofs.exercises.marks import Mark, Unreadable, correct, incorrect, shown, undecided
from proofs.exercises.questions import Exercise


def _moment(variable: str, order: str) -> str:
    """Return a pattern for E|Z|^p, with or without brackets."""
    inside = rf"\s*(?:\|\s*{variable}\s*\||abs\({variable}\))\s*\^\s*(?:{order}|\({order}\))"
    return rf"E\s*(?:{inside}|\[{inside}\s*\]|\({inside}\s*\))"


def _norm(variable: str, order: str) -> str:
    return rf"\|\|\s*{variable}\s*\|\|(?:\s*_{order})?"


_MAX = r"(?:(?:max|sup)\s*(?:_\s*(?:[a-z]|\([a-z, ]*\)))?\s*)?"
_G = r"G(?:\([a-z]\))?"
_SIZE, _ORDER, _DISCOUNT = "[0, oo)", "[1, oo)", "[0, 1)"

_NORMS = Symbols(
    A=_SIZE,
    B=_SIZE,
    p=_ORDER,
    notation=[
        *((_norm(z, "p"), f"({name})") for z, name in (("Z", "A"), ("Z'", "B"))),
        *((_moment(z, "p"), f"({name}^p)") for z, name in (("Z", "A"), ("Z'", "B"))),
    ],
)
_REWARDS = [
    *((_MAX + _moment(z, "p"), f"({name})") for z, name in (("R", "M"), (_G, "K"))),
    *((rf"{_MAX}\|{z}\|", f"({name})") for z, name in (("R", "M"), (_G, "K"))),
]
# A bound may follow what it bounds. Any other left side, such as a norm, would change its meaning.
_MOMENT_BOUNDED = (rf"^{_MAX}{_moment('[^|]*', 'p')}\s*<=", "")
_SIZE_BOUNDED = (rf"^{_MAX}\|[^|]*\|\s*<=", "")
_FINITE_P = Symbols(
    γ=_DISCOUNT, p=_ORDER, M="(0, oo)", K="(0, oo)", notation=[_MOMENT_BOUNDED, *_REWARDS]
)
_BOUNDED = Symbols(γ=_DISCOUNT, M="(0, oo)", K="(0, oo)", notation=[_SIZE_BOUNDED, *_REWARDS])


def _are_infinitely_far(first: Any, second: Any) -> Mark:
    p = EXPONENT["p"]
    if not symbols_in([first, second]):
        distance = rl.wasserstein(1)(first, second, width="1/1000")
        if distance.lower.is_infinite:
            return correct("w₁ is infinite, and w_p is never less than w₁.")
        return incorrect(f"At p = 1 the distance is finite: {_finite_distance(first, second)}.")
    if _are_infinitely_far(first.subs(p, 1), second.subs(p, 1)).score == 0:
        return incorrect("At p = 1 the distance is finite.")
    for order in (2, 9):
        if all(law.subs(p, order).has_moment(order) for law in (first, second)):
            return incorrect(f"At p = {order} both have a p-th moment, so the distance is finite.")
    if first.has_moment(p) in (True, False) and first.has_moment(p) != second.has_moment(p):
        return correct("For each p, exactly one of them has a p-th moment.")
    return undecided("It works at p = 1, but no argument was found for every p.")


def _finite_distance(first: Any, second: Any) -> str:
    with suppress(rl.NoClosedForm):
        return shown(rl.wasserstein(1)(first, second))
    return repr(rl.wasserstein(1)(first, second, width="1/1000"))


class _Jensen(Checker):
    """An inequality between two moments, in which A and B stand for the q-norm and the p-norm."""

    form = "an inequality with `<=`, in `E|Z|^q`, `E|Z|^p`, `q` and `p`"
    _symbols = Symbols(
        q=_ORDER,
        p="(1, oo)",
        A="(0, oo)",
        B="(0, oo)",
        ordered=("q", "p"),
        notation=[
            *((_moment("Z", x), f"({name}^{x})") for x, name in (("q", "A"), ("p", "B"))),
            *(
                (_norm("Z", x).removesuffix("?"), f"({name})")
                for x, name in (("q", "A"), ("p", "B"))
            ),
        ],
    )

    def read(self, answer: Any) -> tuple[Scalar, Scalar]:
        if not isinstance(answer, str):
            raise Unreadable("it is not text")
        head, entries = collection(self._symbols.prepared(f"+{answer}"))
        if head or len(entries) != 1 or entries[0].relation not in ("<=", ">="):
            raise Unreadable("it is not one inequality with <= or >=")
        [(left, relation, right)] = entries
        small, large = (left, right) if relation == "<=" else (right, left)
        return self._symbols.finite(small), self._symbols.finite(large)

    def describe(self, value: tuple[Scalar, Scalar]) -> str:
        return f"{shown(value[0])} ≤ {shown(value[1])}, where A^q = E|Z|^q and B^p = E|Z|^p"

    def judge(self, value: tuple[Scalar, Scalar]) -> Mark:
        (small, large), (q, p, a, b) = value, map(self._symbols.value, "qpAB")
        if self._has_sign_of_gap(large - small):
            return correct()
        loose = None
        for point in self._symbols.points(q, p, a, b):
            # For q < p, some variable has the two norms exactly when 0 < A ≤ B.
            with suppress(rl.ExactRLError):
                is_possible, is_allowed = (replaced(x, point) >= 0 for x in (b - a, large - small))
                if replaced(p - q, point) > 0 and is_possible != is_allowed:
                    if is_possible:
                        return incorrect(f"{at(point)} it is false. {self._advice(value)}".strip())
                    loose = loose or point
        if loose:
            return incorrect(f"It is not the sharpest. {at(loose)} it holds, yet no Z has those.")
        return undecided("No case tells it from the sharpest bound, but no algebra equates them.")

    def _has_sign_of_gap(self, slack: Scalar) -> bool:
        """Return whether it is 0 at A = B and rises with B, and so has the sign of B - A."""
        b = self._symbols["B"]
        with suppress(rl.ExactRLError):
            return (
                is_real_everywhere(slack)
                and equal(substituted(slack, b, self._symbols.value("A")), NOUGHT)
                and evidently(read_number(expression_of(slack).diff(b)), POSITIVE)
            )
        return False

    def _advice(self, value: tuple[Scalar, Scalar]) -> str:
        if self._symbols["B"] in rl.number(value[0]).free_symbols:
            return "It would reverse the inclusion, yet Pareto(2) has a mean and no second moment."
        return ""


_RETURN = "the return $G$ from any state"
_BACKUP = "$R + γG(X')$, where $G$ is independent of the transition"

EXERCISES = [
    Exercise(
        "4.6.i",
        "Finite moments, finite distance",
        "Two laws have the finite $p$-norms $A = ‖Z‖_p$ and $B = ‖Z'‖_p$. Give the least bound on "
        "$w_p$ between them in $A$ and $B$, which makes $w_p$ a metric on such laws." + NO_PROSE,
        Bound(
            "A + B",
            _NORMS,
            "δ(A) and δ(-B) are at distance",
            dict.fromkeys(
                ["A - B", "B - A", "|A - B|"],
                "The difference bounds it from below: U{-1, 1} and δ(1) have equal norms.",
            ),
            noun="bound",
        ),
        ["What is the distance from a law to δ(0)?"],
        "$w_p$ to $δ(0)$ is the $p$-norm, so the triangle inequality gives `A + B`.",
    ),
    Exercise(
        "4.6.ii",
        "An infinite distance",
        "On all laws, $w_p$ has every property of a metric but one. Find two laws with "
        "$w_p = ∞$ for every $p ≥ 1$. They may depend on $p$." + NO_PROSE,
        Pair(_are_infinitely_far, EXPONENT),
        ["Pareto(α) has P(Z > z) = z^(-α) for z ≥ 1. Which moments does it have?"],
        "`δ(0), Pareto(1)`. Here $w_1$ is the mean, which is infinite, and $w_p ≥ w_1$.",
    ),
    Exercise(
        "4.6.iii",
        "Higher moments bound lower ones",
        "Let $1 ≤ q < p$. Write the sharpest inequality between $E|Z|^q$ and $E|Z|^p$, which "
        "shows that one of them is finite whenever the other is." + NO_PROSE,
        _Jensen(),
        ["Raising to the power p/q is convex."],
        "Jensen's inequality for $|Z|^q$ gives `(E|Z|^q)^(p/q) <= E|Z|^p`.",
    ),
    Exercise(
        "4.11.i.a",
        "The moments of the return",
        f"Every reward has $E|R|^p ≤ M$. What is the least $C$, in $γ$ and $p$, with "
        f"$E|G|^p ≤ C M$ for {_RETURN}?{NO_PROSE}",
        Bound(
            "(1 - γ)^(-p)",
            _FINITE_P,
            "one looping state that pays 1 needs",
            {"1/(1 - γ)": "That bounds the p-norm. The moment is its p-th power."},
            noun="constant",
            times=("M", "M"),
        ),
        ["The weights (1 - γ) γ^t sum to 1, so (1 - γ) G is an average of the rewards."],
        "Jensen's inequality for that average gives $(1 - γ)^p E|G|^p ≤ M$: `(1 - γ)^(-p)`.",
    ),
    Exercise(
        "4.11.i.b",
        "The size of the return",
        f"Every reward has $|R| ≤ M$. What is the least $C$ with $|G| ≤ C M$ for {_RETURN}?",
        Bound(
            "1/(1 - γ)", _BOUNDED, "one looping state that pays 1 needs", {}, "constant", ("M", "M")
        ),
        ["Bound each term of the discounted sum."],
        "The geometric series gives `1/(1 - γ)`.",
    ),
    Exercise(
        "4.11.ii.a",
        "The moments of a backup",
        f"Let $E|R|^p ≤ M$ and $E|G(y)|^p ≤ K$ for all $y$. What is the least $C$, in $p$, that "
        f"bounds by $C(M + γ^p K)$ the $p$-th absolute moment of {_BACKUP}?{NO_PROSE}",
        Bound(
            "2^(p - 1)",
            _FINITE_P,
            "constants with R = γG need",
            {"1": "The p-th power of a sum can exceed the sum of the p-th powers."},
            noun="constant",
            times=("M", "M + γ^p K"),
        ),
        ["Apply convexity to the average of two numbers."],
        "Convexity gives $|a + b|^p ≤ 2^{p-1}(|a|^p + |b|^p)$, sharp at $a = b$: `2^(p - 1)`. "
        "So backups keep finite moments, and the iterates converge in $w_p$.",
    ),
    Exercise(
        "4.11.ii.b",
        "The size of a backup",
        f"Let $|R| ≤ M$ and $|G(y)| ≤ K$ for all $y$. Give the least bound on the size "
        f"of {_BACKUP}.",
        Bound("M + γK", _BOUNDED, "the constants R = M and G = K give", noun="bound"),
        ["Use the triangle inequality."],
        "`M + γK`. Convergence in $w_∞$ then follows from its own contraction bound, since $w_∞$ "
        "is not $p$-convex for any $p$.",
    ),
]
