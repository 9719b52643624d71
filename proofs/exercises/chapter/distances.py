"""Distances between two laws: exercises 4.7, 4.9, 4.13 and 4.14."""

from functools import partial
from typing import Any

import exactrl as rl
from exactrl.numbers import ONE, ZERO, Scalar, symbols_in
from proofs.exercises.answers.algebra import always
from proofs.exercises.answers.shapes import parts_of
from proofs.exercises.answers.symbols import Symbols
from proofs.exercises.chapter.common import NO_PROSE
from proofs.exercises.checkers.checker import Several
from proofs.exercises.checkers.choices import Choice, Option
from proofs.exercises.checkers.formulas import Expression
from proofs.exercises.checkers.witnesses import Pair
from proofs.exercises.marks import Mark, correct, incorrect, shown, undecided
from proofs.exercises.questions import Exercise

_SMALL = Symbols(ε="(0, 1]")
_NORMALS = Symbols(
    **{"μ": "(-oo, oo)", "μ'": "(-oo, oo)", "σ": "(0, oo)", "σ'": "(0, oo)"},  # type: ignore[arg-type]
    aliases={
        "μ": "m m1 m_1 mu1 mu_1 μ1 μ_1",
        "μ'": "m' mu' m2 m_2 mu2 mu_2 μ2 μ_2 m_prime mu_prime",
        "σ": "s s1 s_1 sigma1 sigma_1 σ1 σ_1",
        "σ'": "s' sigma' s2 s_2 sigma2 sigma_2 σ2 σ_2 s_prime sigma_prime",
    },
)
_W2 = "sqrt((μ - μ')^2 + (σ - σ')^2)"


def _axioms(is_finite: bool) -> Choice:
    inherited = "An axiom that holds at each state passes to the maximum over them."
    return Choice(
        Option(
            "It is finite.",
            is_finite,
            "Compare each law with δ(0), and recall that the states are finitely many."
            if is_finite
            else "On all laws it can be infinite: w₁ between δ(0) and Pareto(1) is.",
            "finite|finiteness|always finite",
        ),
        Option("It is never negative.", True, inherited, "nonnegative|nonnegativity|positivity"),
        Option(
            "It is 0 exactly between equal functions.",
            True,
            inherited,
            "identity|identity of indiscernibles|definiteness|separation|zero",
        ),
        Option("It is symmetric.", True, inherited, "symmetric|symmetry"),
        Option(
            "It obeys the triangle inequality.", True, inherited, "triangle|triangle inequality"
        ),
        Option(
            "",
            False,
            "The minimum over the states is 0 as soon as a single state agrees.",
            "min|minimum|min over x|min over x will do",
        ),
        every=True,
    )


def _compare_with_cramer(side: int, first: Any, second: Any) -> Mark:
    """`side` is the sign that the first distance less the second must have."""
    metrics = (rl.wasserstein(2), rl.cramer)
    try:
        w, c = (metric(first, second) for metric in metrics)
    except rl.NoClosedForm:
        a, b = (metric(first, second, width="1/10000") for metric in metrics)
        found, sign = f"w₂ is in {a!r} and ℓ₂ in {b!r}", _sign(a.lower, b.upper)
        if sign != _sign(a.upper, b.lower) or sign == 0:
            return undecided(f"{found}, which does not tell them apart.")
    else:
        found, sign = f"w₂ = {shown(w)} and ℓ₂ = {shown(c)}", _sign(w, c)
    if sign == side:
        return correct(f"{found}.")
    return incorrect(f"{found}: {'they are the wrong way round' if sign else 'that is a tie'}.")


def _sign(a: Any, b: Any) -> int:
    if a.is_infinite or b.is_infinite:
        return bool(a.is_infinite) - bool(b.is_infinite)
    return rl.sign(a - b)


class _Sized(Pair):
    """Two laws, and perhaps the ε that they are for."""

    def read(self, answer: Any) -> Any:
        parts = parts_of(answer)
        given = [*parts.listed, *(x for _, x in sorted(parts.keyed, key=_names_a_size))]
        is_table = bool(parts.keyed) and all(map(_SMALL.reads, given))
        if len(given) != 3 or is_table or not _SMALL.reads(given[2]):
            return super().read(answer)
        size = _SMALL.finite(given[2])
        return *(law.subs(_SMALL["ε"], size) for law in super().read(given[:2])), size

    def describe(self, value: Any) -> str:
        return super().describe(value[:2]) + "".join(f", for ε = {shown(x)}" for x in value[2:])


def _names_a_size(item: tuple[Any, Any]) -> bool:
    return _SMALL.reads(item[1])


def _has_sizes(is_shift_small: bool, first: Any, second: Any, size: Scalar | None = None) -> Mark:
    shift, gap = (_SMALL.extended(d(first, second)) for d in (rl.wasserstein("oo"), rl.kolmogorov))
    found = f"w_∞ = {shown(shift)} and ℓ_∞ = {shown(gap)}."
    if isinstance(shift, float) or isinstance(gap, float):
        return incorrect(found)
    is_family = bool(symbols_in([first, second]))

    def fits(small: Scalar, unit: Scalar) -> bool:
        if size is not None and not always(small - size, ZERO, _SMALL):
            return False
        if not is_family:
            return bool(unit == ONE and small > 0 and small < 1)
        return all(always(x, ZERO, _SMALL) for x in (unit - 1, small - _SMALL.value("ε")))

    small, unit = (shift, gap) if is_shift_small else (gap, shift)
    if fits(small, unit):
        return correct(found)
    if fits(unit, small):
        return incorrect(f"{found} The two are exchanged: your pair answers the other part.")
    wanted = "w_∞ = ε and ℓ_∞ = 1" if is_shift_small else "w_∞ = 1 and ℓ_∞ = ε"
    return incorrect(f"{found} The question asks for {wanted}{'' if is_family else ', ε < 1'}.")


_SUPREMUM = (
    "Let $d$ be an extended metric on laws. Measure two return functions on finitely many states "
    "by the largest $d(η(x), η'(x))$. Which of these always hold, "
)
_SIZES = (
    "Find two laws with {}, where $ℓ_∞$ is the Kolmogorov–Smirnov distance. Use the symbol $ε$, "
    "for all $0 < ε ≤ 1$, or a number of your own below 1."
)
_POINTS = "Work out both distances between δ(0) and δ(z)."

EXERCISES = [
    Exercise(
        "4.7.i",
        "The supremum distance",
        f"{_SUPREMUM}on all return functions?{NO_PROSE}",
        _axioms(is_finite=False),
        ["Check each axiom state by state. Which one may d itself lack?"],
        "`b, c, d, e`. Each passes to the maximum; but $d$ may be infinite.",
    ),
    Exercise(
        "4.7.ii",
        "The supremum distance on the finite domain",
        f"{_SUPREMUM}on those whose laws are all at a finite distance from $δ(0)$?{NO_PROSE}",
        _axioms(is_finite=True),
        ["Use the triangle inequality, with δ(0) in the middle."],
        "`all`. Each state's distance is finite, by way of $δ(0)$, and so is their maximum.",
    ),
    Exercise(
        "4.9.a",
        "Normal laws of one variance",
        "Two normal laws have the means $μ$ and $μ'$, and the same standard deviation $σ$. What "
        "is $w_∞$ between them?",
        Expression(
            "|μ - μ'|",
            _NORMALS,
            {
                "inf": "Both laws are unbounded, but w_∞ looks at the gap between their quantiles.",
                "μ - μ'": "A distance is never negative.",
                _W2: "That is the formula for w₂ with two deviations, and here there is no σ'.",
            },
        ),
        ["Write each quantile function by that of the standard normal law."],
        "The quantiles differ by $μ - μ'$ at every level, so it is `|μ - μ'|`. Bounded support "
        "is thus enough for a finite distance, but not needed.",
    ),
    Exercise(
        "4.9.b",
        "Normal laws of two variances",
        "Now their standard deviations $σ$ and $σ'$ differ. What is $w_∞$ between them?",
        Expression(
            "inf",
            _NORMALS,
            {
                _W2: "That is w₂, which averages the gap. Here its supremum is wanted.",
                "|μ - μ'|": "That is the gap at the median. See what it does in the tails.",
            },
        ),
        ["The standard normal quantile function is unbounded."],
        "The gap is $μ - μ' + (σ - σ') Φ^{-1}(u)$, which is unbounded: `inf`.",
    ),
    Exercise(
        "4.13",
        "A finite distance without a mean",
        "The Pareto law has $P(Z > z) = 1/z$ for $z ≥ 1$. What is its Cramér distance $ℓ_2$ "
        "from $δ(0)$, and what is its mean?",
        Several(
            {
                "distance|l2|cramer|cramér": Expression(
                    "sqrt(2)",
                    mistakes={
                        2: "That is the square of the distance.",
                        1: "The CDFs also differ between 0 and 1.",
                    },
                ),
                "mean|expectation|E[Z]|E(Z)": Expression("inf"),
            }
        ),
        ["Both are integrals of the tail P(Z > z) from 0, one of them of its square."],
        "The squared tail integrates to $1 + 1$, and the tail itself diverges: `sqrt(2), inf`. So "
        "a finite domain has to ask for a finite mean separately.",
    ),
    Exercise(
        "4.14.i",
        "Wasserstein below Cramér",
        "Find two laws with $w_2 < ℓ_2$, where $ℓ_2$ is the Cramér distance.",
        Pair(partial(_compare_with_cramer, -1)),
        [_POINTS],
        "Between $δ(0)$ and $δ(z)$, $w_2 = z$ and $ℓ_2 = z^{1/2}$. So take `δ(0), δ(1/4)`.",
    ),
    Exercise(
        "4.14.ii",
        "Wasserstein above Cramér",
        "Find two laws with $w_2 > ℓ_2$, where $ℓ_2$ is the Cramér distance.",
        Pair(partial(_compare_with_cramer, 1)),
        [_POINTS],
        "Between $δ(0)$ and $δ(z)$, $w_2 = z$ and $ℓ_2 = z^{1/2}$. So take `δ(0), δ(4)`.",
    ),
    Exercise(
        "4.14.iii",
        "All the mass, a short way",
        _SIZES.format("$w_∞ = ε$ and $ℓ_∞ = 1$"),
        _Sized(partial(_has_sizes, True), _SMALL),
        ["One distance is the widest gap between the CDFs, and the other the tallest."],
        "Move all the mass by $ε$: `δ(0), δ(ε)`.",
    ),
    Exercise(
        "4.14.iv",
        "A little mass, a long way",
        _SIZES.format("$w_∞ = 1$ and $ℓ_∞ = ε$"),
        _Sized(partial(_has_sizes, False), _SMALL),
        ["One distance is the widest gap between the CDFs, and the other the tallest."],
        "Move a mass of $ε$ by 1: `δ(0), (1 - ε) δ(0) + ε δ(1)`. No CDFs differ by more than 1.",
    ),
]
