"""A step that rests on a solver, as an SMT-LIB script. The step is right if that is unsat."""

import json

from flint import fmpz

from exactrl.numbers import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from proofs.kernel.algebra.inferences import Solver
from proofs.kernel.algebra.polynomials import Polynomial

_OPERATORS = {
    NEGATIVE: "<",
    NONPOSITIVE: "<=",
    ZERO: "=",
    NONZERO: "distinct",
    NONNEGATIVE: ">=",
    POSITIVE: ">",
}


def symbols_of(step: Solver) -> dict[str, str]:
    """Return the script's symbol for each variable."""
    polynomials = [p for p, _ in step.conditions] + [p for one in step.alternatives for p in one]
    names = sorted({name for p in polynomials for name in p.variables})
    return {name: f"x{place}" for place, name in enumerate(names)}


def script(step: Solver) -> str:
    symbols = symbols_of(step)

    def applied(operator: str, operands: list[str], neutral: str) -> str:
        return f"({operator} {' '.join(operands)})" if operands[1:] else (operands or [neutral])[0]

    def term(monomial: tuple[str, ...], c: int) -> str:
        number = f"{fmpz(c)}" if c > 0 else f"(- {fmpz(-c)})"
        return applied("*", [number] * (c != 1) + [symbols[name] for name in monomial], "1")

    def relation(operator: str, p: Polynomial) -> str:
        return f"({operator} {applied('+', [term(*item) for item in p.terms.items()], '0')} 0)"

    lines = ["(set-logic QF_NRA)"]
    lines += [f"(declare-const {x} Real) ; {json.dumps(name)}" for name, x in symbols.items()]
    lines += [f"(assert {relation(_OPERATORS[signs], p)})" for p, signs in step.conditions]
    for zeros in step.alternatives:
        lines.append(f"(assert {applied('or', [relation('=', p) for p in zeros], 'false')})")
    return "\n".join([*lines, "(check-sat)", ""])
