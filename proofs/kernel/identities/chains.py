"""An arbitrary finite chain, on which the library's own equations become hypotheses."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import exactrl as rl
from exactrl.numbers import (
    NONZERO,
    NOUGHT,
    ONE,
    Exact,
    Observer,
    Scalar,
    certainly,
    generator,
    observed,
    report_escape,
)
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.identities.words import (
    COLUMN,
    DIVISORS,
    NUMBER,
    ROW,
    SQUARE,
    Letter,
    Multiple,
    ShapeError,
    Words,
    check_vanishes,
)

# Untrusted: given a goal and hypotheses, it proposes multiples of them to take from the goal.
Finder = Callable[[Words, Sequence[Words]], list[Multiple]]


class AbstractChain:
    """Stands in for `exactrl.mdp.Chain`, with any number of states and gamma in [0, 1)."""

    def __init__(self, episodic: bool, find: Finder) -> None:
        self.P = Words.of(Letter("P", SQUARE))
        self.h = Words.of(Letter("h", ROW))
        self.r = Words.of(Letter("r", COLUMN))
        self.ones = Words.of(Letter("1", COLUMN, "ones"))
        self.gamma = Exact(generator(rl.gamma))
        self.axioms: frozenset[Axiom] = frozenset()
        self._find = find
        self.checked: list[tuple[Words, list[Multiple]]] = []
        self.hypotheses = [self.h @ self.ones - 1]
        if not episodic:
            self.hypotheses.append(self.P @ self.ones - self.ones)

    def settle(self, update: Callable[[Words], Words]) -> Words:
        """Return a new letter, of which all that is known is that the update leaves it alone."""
        for shape, label in ((COLUMN, "V"), (ROW, "n")):
            seen = {x for h in self.hypotheses for word in h.terms for x in word}
            primes = "'" * sum((x.label or x.name).rstrip("'") == label for x in seen)
            unknown = Words.of(Letter(f"x{len(self.hypotheses)}", shape, label + primes))
            with suppress(ShapeError):
                equation = unknown - update(unknown)
                self._require_solvable(unknown, equation)
                self.hypotheses.append(equation)
                self.axioms |= {Axiom.LINEAR_SOLVE}
                return unknown
        raise NoRule("the update fits neither a row nor a column")

    def _require_solvable(self, unknown: Words, equation: Words) -> None:
        """Contradictory hypotheses would prove anything, so the form must be the axiom's."""
        [(letter,)] = unknown.terms
        moved = unknown @ self.P if unknown.shape == ROW else self.P @ unknown
        rest = equation - (unknown - moved * self.gamma)
        if any(letter in word for word in rest.terms):
            raise NoRule("the library's update is not of the form b + gamma P x")

    def prove(self, differences: Callable[[], Sequence[Words]]) -> frozenset[Axiom]:
        """Show that all the function returns is zero. Return the axioms, or raise `NoRule`."""
        observer, token = Observer(), DIVISORS.set(self._value_of)
        try:
            with observed(observer):
                goals = differences()
        finally:
            DIVISORS.reset(token)
        if observer.escapes:
            raise NoRule(f"the identity depends on {observer.escapes[0]}")
        for goal in goals:
            self._require_zero(goal)
        return self.axioms

    def _require_zero(self, goal: Words) -> None:
        multiples = self._find(goal, self.hypotheses)
        check_vanishes(goal, self.hypotheses, multiples)
        self.checked.append((goal, multiples))

    def _value_of(self, number: Words) -> Scalar:
        """Return the non-zero constant that a product of matrices is shown to equal."""
        rest = number
        for multiple in self._find(number, self.hypotheses):
            rest -= multiple.expanded(self.hypotheses)
        value = rest.terms.get((), NOUGHT)
        if number.shape != NUMBER:
            raise ShapeError("only a number can be a divisor")
        with suppress(NoRule):
            self._require_zero(number - value)
            if certainly(value, NONZERO):
                return value
        # The proof is lost, but the run goes on, so that a later error of shape is still seen.
        report_escape("a divisor that is not shown to be a non-zero constant")
        return ONE
