"""The distributional Bellman operator in each metric: exercises 4.8, 4.15, 4.16 and 4.19."""

from dataclasses import replace
from functools import partial
from typing import Any

import exactrl as rl
from exactrl.numbers import ZERO, Scalar, is_constant, power, publish, read_number, symbols_in
from proofs.exercises.answers.algebra import always, equal
from proofs.exercises.answers.models import EXPONENT, Example
from proofs.exercises.answers.shapes import parts_of
from proofs.exercises.answers.symbols import Symbols
from proofs.exercises.chapter.common import (
    LOOP,
    NO_PROSE,
    ONE_LOOP,
    distances,
    exponent_fault,
    fails_to_contract,
)
from proofs.exercises.checkers.checker import Checker, Several
from proofs.exercises.checkers.choices import Choice, Option
from proofs.exercises.checkers.formulas import Bound, Expression, Satisfying
from proofs.exercises.checkers.witnesses import DISCOUNT, Counterexample, Pair
from proofs.exercises.marks import Mark, Unreadable, correct, incorrect, shown, undecided
from proofs.exercises.questions import Exercise

_ENERGY = Symbols(γ="[0, 1)", α="(0, 2)")
_FAMILY = Symbols(γ="[0, 1)", z="(0, oo)")
_MIXING = "Random rewards let the two backups overlap, which brings them closer."


def _attains_the_bound(example: Example) -> Mark:
    if (fault := exponent_fault(example.p)) is not None:
        return fault
    if not is_constant(example.p):
        at_two = _attains_the_bound(replace(example, p=read_number(2)))
        if at_two.score == 0:
            return incorrect(f"Take p = 2. {at_two.text}")
    before, after = distances(rl.lp(example.p), example)
    if before == 0 or before.is_infinite or example.mdp.gamma == 0:
        return incorrect("It needs γ > 0, and estimates at a positive, finite distance.")
    bound = publish(power(example.mdp.discount, 1 / example.p))
    found = f"A backup takes the distance from {shown(before)} to {shown(after)}, a ratio of"
    if always(read_number(after - bound * before), ZERO, EXPONENT):
        return correct(f"{found} {shown(bound)}, which is the bound.")
    return incorrect(f"{found} {shown(after / before)}, and the bound is {shown(bound)}. {_MIXING}")


def _is_an_order_of_convexity(p: Any) -> Mark:
    if (fault := exponent_fault(float(p) if p.is_infinite else read_number(p))) is not None:
        return fault
    return correct("The MMD is a norm of the difference of the laws, so it is convex.")


class _Halving(Checker):
    """Pairs of laws whose Gaussian MMD shrinks by different factors when they are halved."""

    form = "two pairs, as in `(δ(a), U{b, c}), (δ(d), δ(f))`; or one pair that depends on z > 0"
    _pair = Pair(lambda *_: correct(), Symbols(z="(0, oo)"))

    def read(self, answer: Any) -> list[tuple[Any, Any]]:
        try:
            pairs = [self._pair.read(answer)]
        except rl.ExactRLError:
            if len(listed := parts_of(answer).listed) < 2:
                raise
            if len(listed) == 4 and not any(parts_of(x).head in ("(", "[") for x in listed):
                listed = [listed[:2], listed[2:]]
            pairs = list(map(self._pair.read, listed))
        if not all(isinstance(law, rl.Distribution) for pair in pairs for law in pair):
            raise Unreadable("the laws here must have finitely many atoms")
        return pairs

    def describe(self, value: list[tuple[Any, Any]]) -> str:
        return "; ".join(map(self._pair.describe, value))

    def judge(self, value: list[tuple[Any, Any]]) -> Mark:
        families = [pair for pair in value if symbols_in(pair)]
        pairs = [pair for pair in value if not symbols_in(pair)]
        pairs += [(a.subs("z", z), b.subs("z", z)) for a, b in families for z in (1, 2, 5)]
        if not (factors := [_factor(a, b) for a, b in pairs if a != b]):
            return incorrect("Equal laws give no factor.")
        found = f"Halving multiplies the squared MMD by {', '.join(map(shown, factors))}."
        if any(x != factors[0] or x >= 1 for x in factors):
            return correct(f"{found} No c > 0 explains that.")
        if not all(equal(_factor(*pair), factors[0]) for pair in families):
            return undecided(f"{found} That is one factor, but only z = 1, 2 and 5 were tried.")
        return incorrect(f"{found} A single factor below 1 is explained by some c > 0.")


def _factor(first: Any, second: Any) -> Scalar:
    """Return what halving the atoms multiplies the squared MMD by."""
    return read_number(_square(first / 2, second / 2)) / read_number(_square(first, second))


def _square(first: Any, second: Any) -> Any:
    return rl.gaussian_mmd(1)(first, second) ** 2


def _escapes_the_gaussian(example: Example) -> Mark:
    advice = "Point masses on one loop always come closer, though by less as they start further."
    laws = [law for estimate in example.estimates for law in estimate.values()]
    if not symbols_in([example.mdp, *laws]):
        return fails_to_contract(rl.gaussian_mmd(1), example, advice)
    before, after = (
        rl.limit_of(partial(_square, *pair), _FAMILY["z"])
        for pair in (example.estimates, example.backups())
    )
    found = f"As z grows, the squared MMD tends to {shown(before)} before a backup"
    if before == 0:
        raise rl.Undecided(f"{found}, which gives no ratio")
    if rl.sign(after - before) >= 0:
        return correct(f"{found} and to {shown(after)} after it, so no modulus below 1 holds.")
    return incorrect(f"{found} and to only {shown(after)} after it.")


_GAUSSIAN = "The Gaussian MMD has the kernel $\\exp(-(x - y)^2/2)$. "

EXERCISES = [
    Exercise(
        "4.8.a",
        "Contraction in w_∞",
        "What is the least modulus of the distributional Bellman operator in $w_∞$, over all MDPs?"
        + NO_PROSE,
        Bound(
            "γ",
            DISCOUNT,
            LOOP,
            {1: "The limit of γ^(1/p) is 1, but that modulus belongs to ℓ_p, not to w_p."},
        ),
        ["See what a backup does to two point masses."],
        "`γ`, which two point masses on one looping state attain.",
    ),
    Exercise(
        "4.8.b",
        "Contraction in w_∞: the argument",
        "Which argument proves that modulus?" + NO_PROSE,
        Choice(
            Option(
                "The theorem for regular, homogeneous and $p$-convex metrics applies to $w_∞$.",
                False,
                "w_∞ is not p-convex for any p. It is 1 between δ(0) and U{0, 1}, although half "
                "of that mixture is at distance 0.",
                "thm 4.25|theorem 4.25",
            ),
            Option(
                "Couple the two estimates by their quantiles, and give both the same transition.",
                True,
                names="coupling|quantile coupling",
            ),
            Option(
                "Couple the two estimates by their quantiles, and draw a transition for each.",
                False,
                "With two transitions the rewards no longer cancel, even for equal estimates.",
            ),
        ),
        ["Any coupling of the two backups bounds their distance."],
        "`b`. The rewards cancel, and what is left is $γ$ times a gap between quantiles.",
    ),
    Exercise(
        "4.15",
        "The modulus in ℓ_p is sharp",
        "A backup multiplies the $ℓ_p$ distance by at most $γ^{1/p}$. Find an MDP with $γ > 0$ "
        "and two return functions that attain this. You may choose $p$, or leave it a symbol; "
        "it is 2 otherwise.",
        Counterexample(_attains_the_bound, p=2),
        ["The bound loses something only where a backup mixes."],
        f"With one transition, a backup just scales the axis by $γ$: {ONE_LOOP}.",
    ),
    Exercise(
        "4.16",
        "No contraction in total variation",
        "Total variation is the largest difference between the chances that two laws give to one "
        "set. Find an MDP and two different return functions that a backup brings no closer in it.",
        Counterexample(lambda example: fails_to_contract(rl.total_variation, example, _MIXING)),
        ["Total variation does not see how far apart two atoms are."],
        f"{ONE_LOOP}. These go to $δ(0)$ and $δ(γ)$, which are still at distance 1.",
    ),
    Exercise(
        "4.19.i",
        "The energy distance",
        "The MMD with the kernel $-|x - y|^α$, for $0 < α < 2$, is regular. For which $c$ is it "
        "$c$-homogeneous? Name a $p$ for which it is $p$-convex. What is then the modulus of the "
        "distributional Bellman operator, in $γ$ and $α$?" + NO_PROSE,
        Several(
            {
                "c": Expression("α/2", _ENERGY, {"α": "That is the degree of the squared MMD."}),
                "p": Satisfying(_is_an_order_of_convexity),
                "modulus": Bound(
                    "γ^(α/2)", _ENERGY, LOOP, {"γ^α": "That is the factor for the squared MMD."}
                ),
            }
        ),
        ["Scale both laws in the formula for the squared MMD, and then take the root."],
        "`α/2, 2, γ^(α/2)`. The square is a convex quadratic form in the difference of the laws, "
        "and any $p ≥ 1$ will do. The laws need finite moments of order $α$.",
    ),
    Exercise(
        "4.19.ii.a",
        "The Gaussian MMD is not homogeneous",
        f"{_GAUSSIAN}If it were $c$-homogeneous, halving the atoms of two laws would always shrink "
        "their distance by one factor below 1. Find pairs that show otherwise.",
        _Halving(),
        ["Work out the MMD between δ(0) and δ(z)."],
        "The square is $2 - 2\\exp(-z^2/2)$ between $δ(0)$ and $δ(z)$. Halving multiplies it by "
        "about 0.30 at $z = 1$ and 0.46 at $z = 2$: `(δ(0), δ(1)), (δ(0), δ(2))`.",
    ),
    Exercise(
        "4.19.ii.b",
        "The Gaussian MMD is not contracted",
        f"{_GAUSSIAN}Find an MDP and two different return functions that a backup brings no "
        "closer. Or let them depend on $z$, with a ratio whose limit is 1 or more as $z$ grows.",
        Counterexample(_escapes_the_gaussian, symbols=_FAMILY),
        ["The kernel hardly tells far from very far.", "A law that is spread out is near to all."],
        "`MDP({x: [(1, x, 0)]}, gamma=1/2), δ(0), U{4, 6}`. The atoms 4 and 6 close up, and the "
        "square rises from about 1.567 to 1.657.",
    ),
]
