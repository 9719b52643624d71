"""Operators on value functions: exercises 4.1 to 4.3."""

from typing import Any

import exactrl as rl
from exactrl.numbers import NONNEGATIVE, NONPOSITIVE, NOUGHT, ONE, Scalar, certainly, substituted
from exactrl.numbers.text import Evaluation
from proofs.exercises.answers.algebra import equal
from proofs.exercises.answers.models import Example
from proofs.exercises.answers.sizes import Modest
from proofs.exercises.answers.symbols import COUNT, Symbols
from proofs.exercises.chapter.common import LOOP, NO_PROSE, exponent_fault, fails_to_contract
from proofs.exercises.checkers.formulas import Bound
from proofs.exercises.checkers.witnesses import Counterexample
from proofs.exercises.marks import Mark, Unreadable
from proofs.exercises.questions import Exercise


class _OverStates(Modest):
    """Reads max and min of one formula as over the states, whose chance of staying is p_x."""

    def call(self, name: str, arguments: list[Any]) -> Scalar:
        if name.lower() not in ("max", "min") or len(arguments) != 1:
            return super().call(name, arguments)
        body, stay = self.value(arguments[0]), _STAYING["p_x"]
        start = substituted(body, stay, NOUGHT)
        slope = substituted(body, stay, ONE) - start
        rises = certainly(slope, NONNEGATIVE)
        is_linear = equal(body, start + slope * _STAYING.value("p_x"))
        if not is_linear or not (rises or certainly(slope, NONPOSITIVE)):
            raise Unreadable(
                f"{name} over the states takes only a formula that is linear in P(x, x)"
            )
        return start + slope * _STAYING.value(
            "p_max" if rises == (name.lower() == "max") else "p_min"
        )


class _Staying(Symbols):
    def evaluation(self) -> Evaluation:
        return _OverStates(self.__getitem__)


_CHANCE = r"Pr?\s*(?:[\^_]\(?(?:π|pi)\)?)?\s*"
_GIVEN = r"\s*(?:\|\s*(?:X\s*=\s*)?x\s*)?\)"
_STAYING = _Staying(
    γ="[0, 1)",
    p_min="[0, 1]",
    p_max="[0, 1]",
    p_x="[0, 1]",
    aliases={"p_min": "pmin", "p_max": "pmax"},
    ordered=("p_min", "p_max"),
    notation=[
        (rf"{_CHANCE}\(\s*X'\s*!=\s*x{_GIVEN}", "(1 - p_x)"),
        (rf"{_CHANCE}\(\s*X'\s*=\s*x{_GIVEN}", "(p_x)"),
        (rf"{_CHANCE}(?:[(\[]\s*x\s*[,|]\s*x\s*[)\]]|_xx)", "(p_x)"),
        (r"(?<![_p])(max|min)\s*_\s*(?:x|\(x\s*(?:∈\s*X\s*)?\))", r" \1"),
        (r"(?<= )(max|min) *[\[{](.*)[\]}]", r"\1(\2)"),
        # A factor before the bracket is inside the maximum: max_x γ(1 - P(x,x)).
        (r"(?<= )(max|min) +([^-+()]+\((?:[^()]|\([^()]*\))*\))", r"\1(\2)"),
    ],
)


def _does_not_contract(example: Example) -> Mark:
    advice = "A backup grows this norm only where many states lead to one, and γ is large enough."
    if (fault := exponent_fault(example.p)) is not None:
        return fault
    return fails_to_contract(rl.norm(example.p), example, advice)


EXERCISES = [
    Exercise(
        "4.1",
        "The no-loop operator",
        "The no-loop operator is the Bellman operator with the future cut off after a step that "
        "stays put: $(TV)(x) = E[R + γ V(X') 1(X' ≠ x)]$. What is its least contraction modulus "
        "in the maximum norm, on a given MDP? Write `P(x,x)` for the chance of staying at $x$, "
        "inside `max_x(…)` or `min_x(…)`; or write `p_min` and `p_max` for its extremes."
        + NO_PROSE,
        Bound(
            "γ(1 - p_min)",
            _STAYING,
            "an MDP with those chances of staying, and the constant estimates 0 and 1, has ratio",
            {
                "γ p_max": "It is the steps that move on which pass a difference along: two "
                "states that swap never stay, yet have ratio γ.",
                "γ": "On one looping state, the operator ignores its estimate altogether.",
                "γ(1 - p_max)": "The worst state is the one that is least likely to stay.",
                "γ(1 - p_x)": "That is the factor at one state. A modulus must serve for all.",
            },
        ),
        ["Subtract the backups of V and V'. Which transitions leave anything?"],
        "The rewards cancel, so $|TV - TV'|(x) ≤ γ P(X' ≠ x) ‖V - V'‖$, with equality if "
        "$V - V'$ is constant. The modulus is `γ max_x(1 - P(x,x))`.",
    ),
    Exercise(
        "4.2",
        "No contraction in a p-norm",
        "Show that the Bellman operator need not contract the norm $(Σ_x |V(x)|^p)^{1/p}$ for a "
        "finite $p ≥ 1$, which you may choose; it is 1 otherwise. Find an MDP and two different "
        "value functions that a backup brings no closer.",
        Counterexample(_does_not_contract, of_laws=False, p=1),
        ["Let the two value functions differ at one state only.", "Let every state lead there."],
        "If $m$ states all lead to $y$, a difference of 1 at $y$ becomes $γ$ at all of them, and "
        "the ratio is $γ m^{1/p}$. So this has ratio 9/5: "
        "`MDP({x: [(1, y, 0)], y: [(1, y, 0)]}, gamma=9/10), {x: 0, y: 1}, 0, p = 1`.",
    ),
    Exercise(
        "4.3.i",
        "Operators of several steps",
        "The $n$-step operator adds up $n$ discounted rewards and then uses the estimate: "
        "$(T_n V)(x) = E[R_0 + … + γ^{n-1} R_{n-1} + γ^n V(X_n)]$. It fixes the value function. "
        "What is its least modulus in the maximum norm over all MDPs, in $γ$ and $n$?" + NO_PROSE,
        Bound(
            "γ^n",
            Symbols(γ="[0, 1)", n=COUNT),
            LOOP,
            {
                "γ^(n + 1)": "Count the discounts that stand before the estimate.",
                "γ": "That is what a single step gives.",
                "γ^(n - 1)": "The last reward's discount is not the estimate's.",
            },
        ),
        ["By the Markov property, n steps at once are one step taken n times."],
        "$T_n = T^n$, so it fixes the value function and its modulus is `γ^n`, which one looping "
        "state attains. A contraction's iterates converge to its fixed point.",
    ),
    Exercise(
        "4.3.ii",
        "The λ-return operator",
        "For $0 ≤ λ < 1$, mix the $n$-step operators: $T_λ = (1 - λ) Σ_{n ≥ 1} λ^{n-1} T_n$. "
        "What is its least modulus in the maximum norm over all MDPs, in $γ$ and $λ$?" + NO_PROSE,
        Bound(
            "γ(1 - λ)/(1 - γλ)",
            Symbols(γ="[0, 1)", λ="[0, 1)"),
            LOOP,
            {
                "γλ": "That is the ratio between the terms of the series, not their sum.",
                "γ(1 - λ)": "That is only the term for n = 1.",
                "(1 - λ)/(1 - γλ)": "The series starts at n = 1, where one discount is due.",
            },
        ),
        ["A mixture's modulus is at most the mixture of the moduli.", "The series is geometric."],
        "Each $T_n$ fixes the value function, and the weights sum to 1. The moduli mix to "
        "$(1 - λ) Σ λ^{n-1} γ^n$, which is `γ(1 - λ)/(1 - γλ)`. One looping state attains it.",
    ),
]
