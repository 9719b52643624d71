"""Induction on the horizon, and its limit, for a chain with any number of states.

A *sequence* is a letter that stands for x_k, where x_0 and the map from x_k to x_(k+1) are
given. Every hypothesis holds for all whole k >= 0.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum
from functools import reduce
from types import SimpleNamespace
from typing import Any

import exactrl as rl
from exactrl.numbers import NOUGHT, ONE, Exact, Scalar, generator, read_number, substituted
from proofs.claims.verdicts import Step
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.identities.chains import AbstractChain, Finder
from proofs.kernel.identities.words import COLUMN, ROW, Letter, ShapeError, Words, check_vanishes

_K = rl.parameter("k", "[0, oo)")
_MEAN_LENGTH = rl.parameter("E H", "[1, oo)")

Update = Callable[[Words], Words]


class Setting(Enum):
    DISCOUNTED = "0 <= gamma < 1"
    ABSORBING = "gamma = 1, every episode ends"
    FIXED_HORIZON = "gamma = 1, every horizon, no episode ends"
    ANY_HORIZON = "0 <= gamma <= 1, every horizon"


class Timeline(AbstractChain):
    """An abstract chain, with the time k.

    Attributes:
        truncated: Stands in for the library's chain with horizon k.
        shown: What has been shown so far, with the sums that were multiplied out.
    """

    def __init__(self, setting: Setting, find: Finder) -> None:
        super().__init__(setting is not Setting.FIXED_HORIZON, find)
        if setting is not Setting.DISCOUNTED:
            is_free = setting is Setting.ANY_HORIZON
            self.gamma = Exact(read_number(rl.parameter("g", "[0, 1]") if is_free else 1))
        self.k = Exact(generator(_K))
        self.shown: list[Step] = []
        parts = {name: getattr(self, name) for name in ("P", "h", "r", "ones", "gamma")}
        self.truncated: Any = SimpleNamespace(**parts, settle=self._repeat)
        self._setting = setting
        self._firsts: dict[Letter, Words] = {}
        self._nexts: dict[Letter, Words] = {}

    def settle(self, update: Update) -> Words:
        self._require_transient()
        unknown = super().settle(update)
        self._require_timeless(update(unknown))
        return unknown

    def mean_length(self) -> Exact:
        """Name E H, the expected total of a reward of 1 a step. An episode has a first step."""
        if self._setting is not Setting.ABSORBING:
            raise NoRule("only a chain whose episodes all end has a mean length")
        lengths = self.settle(lambda length: self.ones + self.P @ length)
        self.hypotheses.append(self.h @ lengths - generator(_MEAN_LENGTH))
        self.axioms |= {Axiom.MARKOV}
        return Exact(generator(_MEAN_LENGTH))

    def sequence(self, label: str, first: Words, update: Update) -> Words:
        """Return x_k, where x_0 = first and x_(k+1) = update(x_k)."""
        self._require_timeless(first)
        letter = Letter(f"s{len(self._nexts)}", first.shape, label)
        following = update(Words.of(letter))
        if following.shape != first.shape:
            raise ShapeError("the update changes the shape")
        self._firsts[letter], self._nexts[letter] = first, following
        return Words.of(letter)

    def _repeat(self, update: Update) -> Words:
        self.axioms |= {Axiom.EVALUATION}
        for shape, label in ((COLUMN, "v_k"), (ROW, "n_k")):
            with suppress(ShapeError):
                return self.sequence(label, Words(shape, {}), update)
        raise NoRule("the update fits neither a row nor a column")

    def next(self, words: Words) -> Words:
        """Return the same expression at time k + 1."""
        return _replaced(words, self._nexts, generator(_K) + 1)

    def first(self, words: Words) -> Words:
        """Return the same expression at time 0."""
        return _replaced(words, self._firsts, NOUGHT)

    def show(self, text: str, *goals: Words) -> None:
        """Show that each goal is zero, as a combination of what is known."""
        self.shown += [Step(text, "words"), *_expand("", goals, self.hypotheses, self._find)]

    def induct(self, text: str, *goals: Words) -> None:
        """Show that the goals are zero at every k, together, and keep them as hypotheses."""
        known, find = self.hypotheses, self._find
        base = _expand("At k = 0: ", map(self.first, goals), known, find)
        step = _expand("At k + 1: ", map(self.next, goals), [*known, *goals], find)
        known += goals
        self.axioms |= {Axiom.INDUCTION}
        self.shown += [Step(text, "induction on k"), *base, *step]

    def tends_to(self, text: str, sequence: Words, limit: Words) -> None:
        """Show that what is left after k steps is the limit moved by (gamma P)^k.

        No entry of P^k is above 1, so with a discount that vanishes as gamma^k does.
        """
        self._require_transient()
        step, is_row = self.gamma * self.P, limit.shape == ROW
        rest = self.sequence("rest_k", limit, lambda x: x @ step if is_row else step @ x)
        self.induct(text, limit - sequence - rest)
        self.axioms |= {Axiom.LIMITS}

    def _require_transient(self) -> None:
        if self._setting is Setting.ABSORBING:
            self.axioms |= {Axiom.ABSORPTION}
        elif self._setting is not Setting.DISCOUNTED:
            raise NoRule("without a discount or an ending, a sum over all time may diverge")

    def _require_timeless(self, words: Words) -> None:
        if (self.next(words) - words).terms:
            raise NoRule("a constant may not depend on the time")


def _expand(when: str, goals: Iterable[Words], known: Sequence[Words], find: Finder) -> list[Step]:
    steps = []
    for goal in goals:
        check_vanishes(goal, known, multiples := find(goal, known))
        parts = " + ".join(multiple.described(known) for multiple in multiples)
        why = f"{goal} = {parts} = 0." if parts else "The two sides are the same sum."
        steps.append(Step(when + why, "expand", 1))
    return steps


def _replaced(words: Words, letters: dict[Letter, Words], time: Scalar) -> Words:
    result = Words(words.shape, {})
    for word, coefficient in words.terms.items():
        factors = [letters.get(letter, Words.of(letter)) for letter in word]
        product = reduce(Words.__matmul__, factors) if word else Words(words.shape, {(): ONE})
        result += product * substituted(coefficient, _K, time)
    return result
