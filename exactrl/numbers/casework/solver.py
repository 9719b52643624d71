"""Asking z3 whether conditions on several symbols can hold together."""

from __future__ import annotations

import operator
from collections.abc import Hashable
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly

from exactrl.errors import Undecided
from exactrl.numbers.algebra.formula import Formula, Scalar, absorb
from exactrl.numbers.algebra.rings import Ring, ring_of
from exactrl.numbers.signs.comparisons import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Comparison,
)
from exactrl.numbers.signs.polynomials import generator_range

# For an answer that the work needs, and for one that would only shorten it.
SECONDS, SECONDS_IF_OPTIONAL = 2, 0.25

# z3 does not look at its clock while it works with algebraic numbers of high degree.
_HIGHEST_DEGREE = 256

_TESTS = {
    NEGATIVE: operator.lt,
    NONPOSITIVE: operator.le,
    ZERO: operator.eq,
    NONZERO: operator.ne,
    NONNEGATIVE: operator.ge,
    POSITIVE: operator.gt,
}


class Solver:
    """Symbols and roots are translated exactly. Any other generator is a free variable in its
    range, so "no" is always right, and "yes" is right for algebraic conditions."""

    def __init__(self) -> None:
        import z3

        self.z3, self._context = z3, z3.Context()
        self._variables: dict[sympy.Expr, Any] = {}
        self._translated: dict[Hashable, Any] = {}
        self._definitions: list[Any] = []
        self._is_linear, self._has_integers = True, False
        self._nonlinear = z3.Tactic("qfnra-nlsat", self._context)
        self._degree = self._root_indices = 1
        self._incremental = z3.SimpleSolver(ctx=self._context)

    def all_of(self, facts: list[Any]) -> Any:
        return self.z3.And(*facts, self._context)

    def any_of(self, facts: list[Any]) -> Any:
        return self.z3.Or(*facts, self._context)

    def fact(self, comparison: Comparison) -> Any:
        """Translate a comparison. It is false wherever its formula is not a real number."""
        key = comparison.difference.key, comparison.signs
        if key not in self._translated:
            x = comparison.difference.trimmed
            signed = self._polynomial(x.numerator * x.denominator, x.ring)
            self._translated[key] = self.all_of([_TESTS[comparison.signs](signed, 0), self.real(x)])
        return self._translated[key]

    def real(self, x: Scalar) -> Any:
        """Translate the condition that x has no pole, and no root or logarithm that is not real."""
        if not isinstance(x, Formula):
            return self.all_of([])
        x = x.trimmed
        facts = [] if x.denominator.is_one() else [self._polynomial(x.denominator, x.ring) != 0]
        for g in x.ring.generators:
            # Any other power of a negative number is real where its exponent is whole.
            is_root = g.is_Pow and g.exp.is_Rational
            if is_root and isinstance(base := absorb(g.base), Formula) and base.symbols:
                facts.append(self.fact(Comparison(base, NONNEGATIVE)))
            elif g.free_symbols and isinstance(g, sympy.Pow | sympy.exp | sympy.erf | sympy.log):
                arguments = [absorb(argument) for argument in g.args]
                facts += map(self.real, arguments)
                if isinstance(g, sympy.log) and isinstance(inner := arguments[0], Formula):
                    facts.append(self.fact(Comparison(inner, POSITIVE)))
        return self.all_of(facts)

    def _number(self, x: fmpq) -> Any:
        return self.z3.RealVal(str(x), self._context)

    def _polynomial(self, polynomial: fmpq_mpoly, ring: Ring) -> Any:
        self._is_linear &= polynomial.total_degree() <= 1
        self._degree = max(self._degree, int(polynomial.total_degree()))
        variables = [self._variable(g) for g in ring.generators]
        terms = []
        for exponents, coefficient in polynomial.terms():
            factors = [v for v, n in zip(variables, exponents, strict=True) for _ in range(n)]
            terms.append(self.z3.Product(self._number(coefficient), *factors))
        return self.z3.Sum(terms)

    def _variable(self, g: sympy.Expr) -> Any:
        if g in self._variables:
            return self._variables[g]
        z3, name = self.z3, f"x{len(self._variables)}"
        is_whole = bool(g.is_Symbol and g.is_integer)
        self._has_integers |= is_whole
        v = z3.ToReal(z3.Int(name, self._context)) if is_whole else z3.Real(name, self._context)
        self._variables[g] = v
        span = generator_range(g, {})
        facts = [v != 0] if g.is_Symbol and g.is_zero is False else []
        if span.low is not None:
            facts.append(
                _TESTS[NONNEGATIVE if span.low_closed else POSITIVE](v, self._number(span.low))
            )
        if span.high is not None:
            facts.append(
                _TESTS[NONPOSITIVE if span.high_closed else NEGATIVE](v, self._number(span.high))
            )
        facts += self._equation(g, v)
        self._definitions += facts
        self._incremental.add(facts)
        return v

    def _equation(self, g: sympy.Expr, v: Any) -> list[Any]:
        ring = ring_of([g])
        if ring.minimal_polynomials:
            return [self._polynomial(ring.minimal_polynomials[0], ring) == 0]
        if not ring.roots:
            return []
        self._is_linear, self._root_indices = False, self._root_indices * ring.roots[0]
        full, base = self.z3.Product([v] * ring.roots[0]), absorb(g.base)
        if not isinstance(base, Formula):
            return [full == self._number(base)]
        above, below = (self._polynomial(p, base.ring) for p in (base.numerator, base.denominator))
        # A root that one formula holds must not confine the symbols for all the others.
        is_real = self.fact(Comparison(base, NONNEGATIVE))
        return [self.z3.Implies(is_real, self.all_of([v >= 0, full * below == above]))]

    def example(
        self, facts: list[Any], seconds: float = SECONDS
    ) -> dict[sympy.Symbol, Scalar] | None:
        """Return None if the facts cannot all hold; else the rational values in a solution."""
        if max(self._degree, self._root_indices) > _HIGHEST_DEGREE:
            raise Undecided(f"its degree is above {_HIGHEST_DEGREE}, too high for the solver")
        z3, solver = self.z3, self._incremental
        if self._is_linear:
            solver.set("timeout", int(seconds * 1000))
            outcome = solver.check(facts)
        else:
            # Only a fresh solver uses the complete method.
            solver = (
                z3.Solver(ctx=self._context) if self._has_integers else self._nonlinear.solver()
            )
            solver.set("timeout", int(seconds * 1000))
            solver.add(*self._definitions, *facts)
            outcome = solver.check()
        if outcome == z3.unknown:
            raise Undecided(f"the solver gave no answer within {seconds} s")
        if outcome == z3.unsat:
            return None
        model = solver.model()
        values = {g: model.eval(v, True) for g, v in self._variables.items() if g.is_Symbol}
        return {g: fmpq(x.as_string()) for g, x in values.items() if z3.is_rational_value(x)}
