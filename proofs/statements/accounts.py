"""A claim's proof as people read it: its shapes, its steps and its axioms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy

from exactrl.numbers import ANY_SIGN, ZERO, Signs, listed
from proofs.claims.runs import Ending
from proofs.claims.verdicts import Step
from proofs.kernel.algebra.auxiliaries import Condition, Definition
from proofs.kernel.algebra.inferences import Attained, Define, Solver, Split, Sum
from proofs.kernel.algebra.polynomials import Polynomial, constant
from proofs.kernel.axioms import Axiom
from proofs.kernel.runs.shapes import described
from proofs.kernel.runs.trees import Holds, Line, Proof
from proofs.statements.certificates import RELATIONS, rule_of
from proofs.statements.notation import Notation

_MOST_FACTS, _MOST_CHARACTERS = 8, 200_000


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
    return tuple(step for shape in proof.finished for step in _Account(*shape).steps())


class _Account:
    """The steps for one shape."""

    def __init__(self, sizes: dict[str, int], lines: list[Line]) -> None:
        self._sizes, self._lines = sizes, lines
        self._notation = Notation(lines[0].branch.variables)

    def steps(self) -> Iterator[Step]:
        yield Step(self._opening(), "shape")
        cases: list[tuple[int, Inequality | None]] = [(1, None)]
        characters = 0
        for count, line in enumerate(self._lines):
            if characters > _MOST_CHARACTERS:
                left = _counted(len(self._lines) - count, "more step")
                yield Step(f"The certificate has {left} for this shape.", "", 1)
                return
            depth, case = cases.pop()
            if case:
                yield Step(f"Suppose that {case}.", "split", depth - 1, case)
            is_idle = isinstance(line.step, Sum) and line.step.signs(line.branch) not in RELATIONS
            if not isinstance(line.step, Split) and not is_idle:
                statement, formula = self._statement(line)
                characters += len(statement)
                yield Step(statement, rule_of(line.step), depth, formula)
            cases += reversed(self._cases(line, depth))

    def _shown(self, p: Polynomial, signs: Signs) -> Inequality:
        return Inequality(self._notation(p), signs)

    def _listed(self, conditions: Iterable[Condition]) -> str:
        return ", ".join(repr(self._shown(*condition)) for condition in conditions)

    def _opening(self) -> str:
        root = self._lines[0].branch
        if len(root.facts) > _MOST_FACTS:
            facts = f"its {len(root.variables):,} variables in their ranges"
        else:
            facts = self._listed(root.facts.items())
        return f"Take {described(self._sizes)}{facts and ', with '}{facts}.{self._notation.legend}"

    def _cases(self, line: Line, depth: int) -> list[tuple[int, Inequality | None]]:
        match line.step:
            case Split(p, signs):
                return [(depth + 1, self._shown(p, side)) for side in (signs, ANY_SIGN - signs)]
            case Attained(name):
                gaps = line.branch.definitions[name].gaps(name)
                return [(depth + 1, self._shown(gap, ZERO)) for gap in gaps]
            case Sum() | Define():
                return [(depth, None)]
        return []

    def _call(self, definition: Definition) -> str:
        pairs = (map(self._notation, pair) for pair in definition.arguments)
        quotients = (f"{n}" if d == constant(1) else f"({n})/({d})" for n, d in pairs)
        return f"{definition.function}({', '.join(quotients)})"

    def _term(self, weight: int, factors: tuple[Polynomial, ...]) -> str:
        every = (constant(abs(weight)), *map(self._notation, factors))
        parts = [f"({p})" for p in every if p != constant(1)]
        return f"{'+' if weight > 0 else '-'} {'*'.join(parts) or 1}"

    def _statement(self, line: Line) -> tuple[str, Inequality | None]:
        match line.step:
            case Sum(terms) as step:
                shown = self._shown(step.total, step.signs(line.branch))
                parts = " ".join(self._term(*term) for term in terms).removeprefix("+ ")
                return f"{shown}, since its left side is {parts}.", shown
            case Define(name, definition):
                return f"Let {name} = {self._call(definition)}.", None
            case Attained(name):
                return f"{name} equals one of its arguments.", None
            case Solver(conditions, _):
                return f"According to z3, no point has {self._listed(conditions)}.", None
            case Holds():
                holds = line.ending is Ending.HELD
                return f"Here {'the claim holds' if holds else 'a hypothesis fails'}.", None
        return "That is impossible.", None
