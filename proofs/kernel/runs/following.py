"""Running a claim on symbols, with every comparison answered by the facts of a branch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import sympy

from exactrl.numbers import (
    ANY_SIGN,
    NONNEGATIVE,
    NOUGHT,
    POSITIVE,
    Comparison,
    Formula,
    Observer,
    Range,
    Scalar,
    Signs,
    certainly,
    generator,
    settled,
)
from proofs.kernel.algebra.auxiliaries import Condition, Definition, applied, structure
from proofs.kernel.algebra.inferences import Branch
from proofs.kernel.algebra.polynomials import Polynomial
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.shapes import symbol_for

# Called with a condition or a definition that the branch lacks. It may take further steps.
Adviser = Callable[[Condition | Definition], None]


class Follower(Observer):
    """Remembers all that the run relied on, for the kernel to check against its last branch.

    Attributes:
        answers: The signs that the run was told.
        definitions: The variables that it was given for maxima, roots and the like.
        stuck: Why a question of the run got no answer, if one did not.
        doubts: Reasons why numbers might go another way, from `footprints.py`.
    """

    def __init__(
        self, symbols: Mapping[sympy.Symbol, str], branch: Callable[[], Branch], advise: Adviser
    ) -> None:
        super().__init__()
        self._names: dict[sympy.Expr, str] = dict(symbols)
        self._branch, self._advise = branch, advise
        self.answers: set[Condition] = set()
        self.definitions: dict[str, Definition] = {}
        self.stuck = ""
        self.doubts: list[str] = []

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.stuck = self.stuck or str(error) or repr(error)  # The claim may swallow the error.
            raise

    def decide(self, comparison: Comparison) -> bool:
        with self._noting_errors():
            return self._ask(self._quotient(comparison.difference)[0], comparison.signs)

    def largest(self, rivals: Sequence[Scalar]) -> Scalar:
        with self._noting_errors():
            name = self._define("max", rivals)
        is_nonnegative = any(certainly(x, NONNEGATIVE) for x in rivals) or (
            len(rivals) == 2 and certainly(rivals[0] + rivals[1], NONNEGATIVE)
        )
        symbol = symbol_for(name, Range(NOUGHT, low_closed=True) if is_nonnegative else Range())
        self._names[symbol] = name
        return generator(symbol)

    def _ask(self, polynomial: Polynomial, signs: Signs) -> bool:
        if settled(self._branch().signs(polynomial), signs) is None:
            self._advise((polynomial, signs))
        if (answer := settled(self._branch().signs(polynomial), signs)) is None:
            raise NoRule(f"the claim asks for the sign of {polynomial}, which no step settles")
        self.answers.add((polynomial, signs if answer else ANY_SIGN - signs))
        return answer

    def _quotient(self, x: Scalar) -> tuple[Polynomial, Polynomial]:
        """Return a numerator, and a denominator that is positive on the branch."""
        if not isinstance(x, Formula):
            return Polynomial([((), int(x.p))]), Polynomial([((), int(x.q))])
        x = x.trimmed
        names = [self._name(g) for g in x.ring.generators]
        scale = math.lcm(
            *(int(c.q) for part in (x.numerator, x.denominator) for c in part.coeffs())
        )
        top, bottom = (
            Polynomial(
                (
                    tuple(sorted(v for v, n in zip(names, ns, strict=True) if n for _ in range(n))),
                    int((c * scale).p),
                )
                for ns, c in part.terms()
            )
            for part in (x.numerator, x.denominator)
        )
        for side in (1, -1):
            if self._ask(bottom * side, POSITIVE):
                return top * side, bottom * side
        raise NoRule(f"the divisor {bottom} may be zero")

    def _name(self, expression: sympy.Expr) -> str:
        if expression not in self._names:
            self._names[expression] = self._define(*structure(expression))
        return self._names[expression]

    def _define(self, function: str, arguments: Sequence[Scalar]) -> str:
        quotients = list(map(self._quotient, arguments))
        ordered = sorted(quotients, key=repr) if function == "max" else quotients
        definition = Definition(function, tuple(ordered))
        if not all(self._ask(*condition) for condition in definition.requirements()):
            raise NoRule(
                f"no rule covers a {function} of {quotients[0][0]} where that is not positive"
            )
        if definition not in self._branch().definitions.values():
            self._advise(definition)
        for name, known in self._branch().definitions.items():
            if known == definition:
                self.definitions[name] = definition
                return name
        raise NoRule(f"the claim takes a {function} that no step defines")

    def value(self, x: Scalar, point: Mapping[str, Scalar]) -> Scalar:
        """Return what a number of the run comes to at a point."""
        if not isinstance(x, Formula) or not x.symbols:
            return x
        x = x.trimmed
        values = [self._generator_value(g, point) for g in x.ring.generators]

        def total(terms: Sequence[tuple[Sequence[int], Scalar]]) -> Scalar:
            powers = (
                ([v ** int(n) for v, n in zip(values, ns, strict=True) if n], c) for ns, c in terms
            )
            return sum((math.prod(factors, start=c) for factors, c in powers), NOUGHT)

        return total(list(x.numerator.terms())) / total(list(x.denominator.terms()))

    def _generator_value(self, g: sympy.Expr, point: Mapping[str, Scalar]) -> Scalar:
        if g in self._names:
            return point[self._names[g]]
        if g.is_Symbol or not g.free_symbols:
            return generator(g)
        function, arguments = structure(g)
        return applied(function, [self.value(x, point) for x in arguments])
