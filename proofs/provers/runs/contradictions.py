"""Looking for steps that show a branch to be empty, with no solver.

One fact is the target: the condition that is hoped to be impossible. Each tactic replaces it by
simpler targets, until products of the facts contradict it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic

from exactrl import ExactRLError
from exactrl.numbers import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    possible_signs,
)
from proofs.kernel.algebra.auxiliaries import Condition, Point
from proofs.kernel.algebra.inferences import Attained, Branch, Contradiction, Inference, Split, Sum
from proofs.kernel.algebra.polynomials import Polynomial, constant, product, variable
from proofs.kernel.axioms import NoRule
from proofs.kernel.runs.covers import Block
from proofs.provers.runs.combinations import combination, families
from proofs.provers.runs.corners import Expansion, Simplex
from proofs.provers.runs.elimination import (
    Fact,
    Knowledge,
    Steps,
    above,
    connected,
    coordinates,
    degree,
    fact,
    factors,
)
from proofs.provers.runs.linear_cases import Inputs, LinearProver

# Steps that once refuted a target. They are used again wherever the kernel takes them.
Memory = dict[Condition, Steps]

_HIGHEST_ROOT_RAISED = 6
_DEEPEST, _SHARE_OF_A_FACTOR = 80, 8
_SLACKS = (0, 1, 2, 3)


def closes(branch: Branch, steps: Iterable[Inference]) -> bool:
    pending = [branch]
    try:
        for step in steps:
            pending[-1:] = reversed(step.after(pending[-1]))
    except NoRule:
        return False
    return not pending


def _beside(branch: Branch, target: Condition) -> Knowledge:
    """Return the other facts that bear on the target."""
    normal = target[0].normal[1]
    others = (c for c in connected(branch, normal.variables) if c[0] != normal)
    return Knowledge().plus([fact(*c) for c in others])


@dataclass
class Attempt:
    """`hint` is a point near the branch, which tells what is not worth trying.

    The attempt is given up at the deadline, or after `patience` linear programs have failed.
    """

    memory: Memory
    simplices: Mapping[str, Simplex]
    hint: Point
    is_thorough: bool
    most_products: int
    deadline: float
    patience: float
    _depth: int = 0

    @property
    def is_spent(self) -> bool:
        return self.patience <= 0 or monotonic() > self.deadline

    def empty(self, branch: Branch, target: Condition) -> Steps | None:
        """Return steps that close the branch, of which the target is one fact."""
        return self._refute(branch, _beside(branch, target), fact(*target))

    def linearly(
        self, branch: Branch, target: Condition, blocks: Sequence[Block]
    ) -> Steps | Inputs | None:
        """Return steps that close the branch by its linear facts, or a point that may lie on it."""
        known, goal = _beside(branch, target), fact(*target)
        # Corners need no linear program, and settle most of what is about weights alone.
        if (
            goal.signs in (POSITIVE, NONNEGATIVE)
            and goal.polynomial.variables <= self.simplices.keys()
            and (steps := self._by_corners(branch, known, goal))
        ):
            return steps
        brief = replace(self, most_products=self.most_products // _SHARE_OF_A_FACTOR)
        prover = LinearProver(
            blocks, self.hint, lambda *given: replace(brief)._exclude(*given), lambda: self.is_spent
        )
        found = prover.examine(branch, known, known.reduce(goal))
        return None if isinstance(found, list) and not closes(branch, found) else found

    def _refute(self, branch: Branch, known: Knowledge, target: Fact) -> Steps | None:
        if branch.is_empty:
            return [Contradiction()]
        target = known.reduce(target)
        for count, lemma in enumerate(target.lemmas, 1):
            [branch] = lemma.after(branch)
            if branch.is_empty:
                return [*target.lemmas[:count], Contradiction()]
        if self.is_spent or self._depth > _DEEPEST:
            return None
        key = target.polynomial, target.signs
        steps = self.memory.get(key)
        if steps is None or not closes(branch, steps):
            self._depth += 1
            steps = self._tactics(branch, known, Fact(*key))
            self._depth -= 1
        if steps is None:
            return None
        self.memory[key] = steps
        return [*target.lemmas, *steps]

    def _tactics(self, branch: Branch, known: Knowledge, target: Fact) -> Steps | None:
        p = target.polynomial
        if target.signs == NONZERO:
            above_zero = self._exclude(branch, known, p, POSITIVE)
            rest = branch.given((p, NEGATIVE))
            below_zero = above_zero and self._refute(rest, known, fact(p, NEGATIVE))
            return above_zero + below_zero if above_zero and below_zero else None
        if target.signs == ZERO:
            return self._by_one_side(branch, known, p)
        present = [name for name in reversed([*branch.definitions]) if name in p.variables]
        maxima = [name for name in present if branch.definitions[name].function == "max"]
        growing = next((name for name in maxima if self._may_grow_with(p, name)), None)
        if not growing and (
            steps := self._by_a_bound(branch, known, target, maxima)
            or self._by_corners(branch, known, target)
        ):
            return steps
        if p.variables and (pair := factors(p)):
            steps = self._by_factors(branch, known, target, *pair)
            if steps or not self.is_thorough:
                return steps
        if growing:
            return self._by_cases(branch, known, target, growing)
        steps = self._by_products(known, target, _SLACKS[:1])
        steps = steps or self._by_axes(branch, known, target)
        for name in present:
            if not steps and branch.definitions[name].function == "root":
                steps = self._by_raising(branch, known, target, name)
        if steps or not self.is_thorough:
            return steps
        if maxima:
            return self._by_cases(branch, known, target, maxima[0])
        return self._by_products(known, target, _SLACKS[1:])

    def _at_hint(self, p: Polynomial) -> Signs:
        try:
            return possible_signs(p.at(self.hint))
        except (ExactRLError, ZeroDivisionError):
            return ANY_SIGN

    def _may_grow_with(self, p: Polynomial, name: str) -> bool:
        """If not, the lower bounds on a maximum say all that matters about it."""
        slope = above(p, name, 1)
        return degree(p, name) > 1 or self._at_hint(slope) != NEGATIVE

    def _exclude(
        self, branch: Branch, known: Knowledge, p: Polynomial, signs: Signs
    ) -> Steps | None:
        """Return steps after which the branch goes on, knowing that p has none of these signs."""
        if branch.signs(p).isdisjoint(signs):
            return []
        if found := known.lookup(p, ANY_SIGN - signs):
            return list(found.lemmas)
        steps = self._refute(branch.given((p, signs)), known, fact(p, signs))
        return steps and [Split(p, signs), *steps]

    def _by_one_side(self, branch: Branch, known: Knowledge, p: Polynomial) -> Steps | None:
        for side in (p, -p):
            if self._at_hint(side) != POSITIVE and (
                steps := self._refute(branch, known, fact(side, NONNEGATIVE))
            ):
                return steps
        if not self.is_thorough:
            return None
        solved = known.plus([Fact(p, ZERO)])
        for changed in [f for f in solved.facts if f.lemmas and f.signs != ZERO][-3:]:
            if steps := self._refute(branch, solved, changed):
                return steps
        return self._by_products(known, Fact(p, ZERO), _SLACKS)

    def _by_factors(
        self, branch: Branch, known: Knowledge, target: Fact, f: Polynomial, g: Polynomial
    ) -> Steps | None:
        """Where f is positive g has the target's sign, and so has -g where f is negative."""
        p, signs, _ = target
        clash: Steps = [Sum(((1, (p,)), (-1, (f, g)))), Contradiction()]
        if closes(branch, clash):
            return clash
        steps: Steps = []
        for side, cofactor in ((f, g), (-f, -g)):
            is_unlikely = self._at_hint(side) != POSITIVE
            found = self._exclude(branch, known, side, POSITIVE) if is_unlikely else None
            if found is None:
                inner = branch.given((side, POSITIVE), (cofactor, signs))
                rest = self._refute(
                    inner, known.plus([fact(side, POSITIVE)]), fact(cofactor, signs)
                )
                if rest is None:
                    return None
                found = [Split(side, POSITIVE), Split(cofactor, ANY_SIGN - signs), *clash, *rest]
            steps += found
            branch = branch.given((side, ANY_SIGN - POSITIVE))
        last = clash if signs == POSITIVE else self._refute(branch, known, fact(f, ZERO))
        return last and steps + last

    def _by_cases(self, branch: Branch, known: Knowledge, target: Fact, name: str) -> Steps | None:
        steps: Steps = [Attained(name)]
        for case, gap in zip(
            steps[0].after(branch), branch.definitions[name].gaps(name), strict=True
        ):
            found = self._refute(case, known.plus([fact(gap, ZERO)], name), target)
            if found is None:
                return None
            steps += found
        return steps

    def _by_raising(
        self, branch: Branch, known: Knowledge, target: Fact, name: str
    ) -> Steps | None:
        """From big > small >= 0, where one of them holds the root, get big^k > small^k."""
        p, signs, _ = target
        equations = (known.equation(f, name) for f in known.facts if f.signs == ZERO)
        equation = next((e for e in equations if e and e.power > degree(p, name)), None)
        if equation is None or equation.power > _HIGHEST_ROOT_RAISED:
            return None
        with_root, k = above(p, name, 1) * variable(name), equation.power
        for small in (-with_root, with_root - p) if degree(p, name) == 1 else ():
            if self._at_hint(small) == NEGATIVE:
                continue
            if (steps := self._exclude(branch, known, small, NEGATIVE)) is None:
                continue
            big = p + small
            lemmas = [
                Sum(((1, (p,)), (1, (small,)))),
                Sum(tuple((1, (p, *[big] * i, *[small] * (k - 1 - i))) for i in range(k))),
            ]
            raised = equation.reduce(fact(product([big] * k) - product([small] * k), signs, lemmas))
            for zero in known.facts:
                for other in branch.definitions if zero.signs == ZERO else ():
                    if (found := known.equation(zero, other)) and found.power > 1:
                        raised = found.reduce(raised)
            more = known.plus([fact(small, NONNEGATIVE)])
            rest = self._refute(branch.given((small, NONNEGATIVE)), more, raised)
            return rest and steps + rest
        return None

    def _by_a_bound(
        self, branch: Branch, known: Knowledge, target: Fact, maxima: Sequence[str]
    ) -> Steps | None:
        """Put one of its lower bounds in place of a maximum, where that cancels other terms."""
        p, options = target.polynomial, []
        for name in maxima if not self.simplices.keys().isdisjoint(p.variables) else ():
            if (slope := p.terms.get((name,), 0)) >= 0:
                continue
            for bound in known.facts:
                lead = bound.polynomial.terms.get((name,), 0)
                if lead > 0 and bound.signs == NONNEGATIVE:
                    step = Sum(((lead, (p,)), (-slope, (bound.polynomial,))))
                    if name not in step.total.variables and len(step.total.terms) < len(p.terms):
                        options.append(fact(step.total, target.signs, (*bound.lemmas, step)))
        best = min(options, key=lambda f: len(f.polynomial.terms), default=None)
        if best is None or self._at_hint(best.polynomial) == POSITIVE:
            return None
        return self._refute(branch, known, best)

    def _by_corners(self, branch: Branch, known: Knowledge, target: Fact) -> Steps | None:
        def may_hold(p: Polynomial) -> bool:
            is_leaf = self.simplices.keys().isdisjoint(p.variables)
            is_affordable = len(expansion.steps) < self.most_products and not self.is_spent
            return is_affordable and not (is_leaf and self._at_hint(p) == NEGATIVE)

        expansion, p = Expansion(self.simplices, may_hold), target.polynomial
        if self.simplices.keys().isdisjoint(p.variables) or not expansion.expand(-p):
            return None
        steps: Steps = []
        for leaf in expansion.leaves:
            if (found := self._exclude(branch, known, leaf, NEGATIVE)) is None:
                return None
            steps += found
        steps += [*expansion.steps, Contradiction()]
        return steps if closes(branch, steps) else None

    def _by_axes(self, branch: Branch, known: Knowledge, target: Fact) -> Steps | None:
        """Write the target in the gaps between ordered variables, and bound each gap's weight."""
        p, hint = target.polynomial, self.hint
        if target.signs != POSITIVE:
            return None
        facts = {f.polynomial: f for f in known.facts if f.signs in (POSITIVE, NONNEGATIVE)}
        family = families([target[:2], *(f[:2] for f in facts.values())])
        for number in sorted({family[name] for name in p.variables}):
            names = {name for name in family if family[name] == number}
            if p.variables <= names or any(sum(x in names for x in m) > 1 for m in p.terms):
                continue
            axes = [
                q for q in facts if q.variables <= names and max(map(len, q.terms), default=0) == 1
            ]
            # The least gaps are those between neighbours.
            with suppress(ExactRLError, ZeroDivisionError):
                axes.sort(key=lambda q: q.at(hint))
            scale, weights = coordinates(p, names, [*axes, constant(1)]) or (0, {})
            if not scale or any(self._at_hint(w) == POSITIVE for w in weights.values()):
                continue
            steps: Steps = []
            for axis, weight in weights.items():
                if (found := self._exclude(branch, known, weight, POSITIVE)) is None:
                    break
                steps += [*found, *(facts[axis].lemmas if axis in facts else ())]
            else:
                terms = ((scale, (p,)), *((-1, pair) for pair in weights.items()))
                return [*steps, Sum(terms), Contradiction()]
        return None

    def _by_products(self, known: Knowledge, target: Fact, slacks: Sequence[int]) -> Steps | None:
        facts = {p: f for p, f in known.by_polynomial.items() if p.terms or f.signs != ZERO}
        for f in facts.values():
            if not f.polynomial.variables and f.polynomial.normal[0] not in f.signs:
                return [*f.lemmas, Contradiction()]
        facts.pop(target.polynomial, None)
        conditions = [(p, f.signs) for p, f in facts.items() if p.variables]
        for slack in slacks:
            if self.is_spent:
                break
            if step := combination(
                conditions, target[:2], slack, self.most_products, self.deadline
            ):
                used = (facts[p] for _, term in step.terms for p in term if p in facts)
                lemmas = dict.fromkeys(lemma for f in used for lemma in f.lemmas)
                return [*lemmas, step, Contradiction()]
            self.patience -= 1
        return None
