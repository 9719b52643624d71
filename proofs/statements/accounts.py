"""A claim's proof as people read it: its shapes, its steps and its axioms."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from exactrl.numbers import ANY_SIGN, ZERO, Signs, listed
from proofs.claims.runs import Ending
from proofs.claims.verdicts import Step
from proofs.kernel.algebra.auxiliaries import Definition
from proofs.kernel.algebra.inferences import Attained, Define, Solver, Split, Sum
from proofs.kernel.algebra.polynomials import Polynomial, constant
from proofs.kernel.axioms import Axiom
from proofs.kernel.runs.shapes import described
from proofs.kernel.runs.trees import Holds, Line, Proof
from proofs.statements.certificates import RELATIONS, rule_of


@dataclass(frozen=True)
class Inequality:
    """A polynomial compared with zero. SymPy's form is made only for those who ask."""

    polynomial: Polynomial
    signs: Signs

    def __repr__(self) -> str:
        return f"{self.polynomial} {RELATIONS[self.signs]} 0"

    def _sympy_(self) -> sympy.Basic:
        terms = self.polynomial.terms.items()
        side = sympy.Add(*(sympy.Mul(c, *map(sympy.Symbol, monomial)) for monomial, c in terms))
        relation = "==" if self.signs == ZERO else RELATIONS[self.signs]
        return sympy.Rel(side, 0, relation, evaluate=False)


def _lines(proof: Proof) -> Iterator[Line]:
    return (line for _, lines in proof.finished for line in lines)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shapes_of(proof: Proof) -> tuple[str, ...]:
    return tuple(described(sizes) for sizes, _ in proof.finished)


def progress(proof: Proof) -> str:
    names = listed(shapes_of(proof), str, "shapes", 4, "; ")
    return f"it is proved for {_counted(proof.count, 'shape')}{names and ': '}{names}"


def solver_steps(proof: Proof) -> int:
    return sum(isinstance(line.step, Solver) for line in _lines(proof))


def axioms_of(proof: Proof) -> frozenset[Axiom]:
    functions = {x.step.definition.function for x in _lines(proof) if isinstance(x.step, Define)}
    uses = {
        Axiom.PURE_CALLBACKS: True,
        Axiom.SYMBOLIC_RUNS: bool(proof.finished),
        Axiom.TANGENTS: bool(functions & {"exp", "log"}),
        Axiom.SOLVER: bool(solver_steps(proof)),
    }
    return frozenset(axiom for axiom, is_used in uses.items() if is_used)


def summary(proof: Proof) -> str:
    if not proof.finished:
        return f"it holds, exactly, in each of the {proof.count:,} cases"
    runs = [line.step for line in _lines(proof) if isinstance(line.step, Holds)]
    text = f"it holds on every path: {len(runs):,} in {_counted(proof.count, 'shape')}"
    if unguarded := sum(not step.points for step in runs):
        text += f"; no rational point was found to try on {_counted(unguarded, 'path')}"
    if count := solver_steps(proof):
        text += f"\nit trusts the solver z3 for {_counted(count, 'step')}, unchecked by the kernel"
    return text


def steps_of(proof: Proof) -> tuple[Step, ...]:
    if not proof.finished:
        return (Step(summary(proof), "exhaustion"),)
    steps = []
    for sizes, lines in proof.finished:
        facts = ", ".join(repr(Inequality(*fact)) for fact in lines[0].branch.facts.items())
        steps.append(Step(f"Take {described(sizes)}{facts and ', with '}{facts}.", "shape"))
        cases: list[tuple[int, Inequality | None]] = [(1, None)]
        for line in lines:
            depth, case = cases.pop()
            if case:
                steps.append(Step(f"Suppose that {case}.", "split", depth - 1, case))
            is_idle = isinstance(line.step, Sum) and line.step.signs(line.branch) not in RELATIONS
            if not isinstance(line.step, Split) and not is_idle:
                statement, formula = _statement(line)
                steps.append(Step(statement, rule_of(line.step), depth, formula))
            cases += reversed(_cases(line, depth))
    return tuple(steps)


def _cases(line: Line, depth: int) -> list[tuple[int, Inequality | None]]:
    match line.step:
        case Split(p, signs):
            return [(depth + 1, Inequality(p, side)) for side in (signs, ANY_SIGN - signs)]
        case Attained(name):
            gaps = line.branch.definitions[name].gaps(name)
            return [(depth + 1, Inequality(gap, ZERO)) for gap in gaps]
        case Sum() | Define():
            return [(depth, None)]
    return []


def _call(definition: Definition) -> str:
    quotients = (f"{n}" if d == constant(1) else f"({n})/({d})" for n, d in definition.arguments)
    return f"{definition.function}({', '.join(quotients)})"


def _term(weight: int, factors: tuple[Polynomial, ...]) -> str:
    parts = [f"({p})" for p in (constant(abs(weight)), *factors) if p != constant(1)]
    return f"{'+' if weight > 0 else '-'} {'*'.join(parts) or 1}"


def _statement(line: Line) -> tuple[str, Inequality | None]:
    match line.step:
        case Sum(terms) as step:
            shown = Inequality(step.total, step.signs(line.branch))
            parts = " ".join(_term(*term) for term in terms).removeprefix("+ ")
            return f"{shown}, since its left side is {parts}.", shown
        case Define(name, definition):
            return f"Let {name} = {_call(definition)}.", None
        case Attained(name):
            return f"{name} equals one of its arguments.", None
        case Solver(conditions, _):
            facts = ", ".join(repr(Inequality(*condition)) for condition in conditions)
            return f"According to z3, no point has {facts}.", None
        case Holds():
            holds = line.ending is Ending.HELD
            return f"Here {'the claim holds' if holds else 'a hypothesis fails'}.", None
    return "That is impossible.", None
