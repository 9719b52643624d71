"""Closing a branch by multiples of its linear facts, case by case.

A case is the argument that a maximum equals, or the sign of a factor of a multiplier.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from exactrl import ExactRLError
from exactrl.numbers import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Scalar,
    Signs,
)
from proofs.kernel.algebra.auxiliaries import Condition, Point
from proofs.kernel.algebra.inferences import (
    Attained,
    Branch,
    Contradiction,
    Inference,
    Split,
    Sum,
    maxima,
    meets,
)
from proofs.kernel.algebra.polynomials import Polynomial
from proofs.kernel.runs.covers import Block
from proofs.provers.runs.elimination import MOST_FACTORED, Fact, Knowledge, Steps, fact
from proofs.provers.runs.multipliers import LinearForms, Multiple, Sample, unknowns_among
from proofs.provers.runs.orders import without_shortcuts
from proofs.provers.runs.points import degenerate, drawn

Inputs = dict[str, Scalar]

_DRAWS, _SAMPLES, _PROGRAMS_A_CASE = 100, 16, 16


class _Feasible(Exception):
    """No facts of a case clash. The argument holds values that seem to meet them, if any do."""


@dataclass(frozen=True)
class _Case:
    """The samples meet those facts that have no unknown. The first one is the least special."""

    branch: Branch
    facts: list[Fact]
    undecided: list[str]
    samples: list[Sample]


class LinearProver(NamedTuple):
    """`exclude` returns steps after which a polynomial is known to have none of some signs."""

    blocks: Sequence[Block]
    hint: Point
    exclude: Callable[[Branch, Knowledge, Polynomial, Signs], Steps | None]
    is_spent: Callable[[], bool]

    def examine(self, branch: Branch, known: Knowledge, target: Fact) -> Steps | Inputs | None:
        """Propose steps that close the branch, or a point on it. Neither has been checked."""
        facts = [f for f in (target, *known.facts) if f.polynomial.variables and f.signs != NONZERO]
        names = frozenset().union(*(f.polynomial.variables for f in facts))
        defined = [name for name in reversed([*branch.definitions]) if name in names]
        if (
            len(names) > MOST_FACTORED
            or target not in facts
            or not maxima(branch).keys() >= set(defined)
        ):
            return None
        # Numbers of a state, such as its rewards, come before those of the whole, such as gamma.
        spanned = (x for block in self.blocks if block.span for x in block.names if x in names)
        candidates = [*defined, *sorted(spanned, key=lambda name: -name.count("."))]
        unknowns = unknowns_among(candidates, [f.polynomial for f in facts])
        if unknowns.isdisjoint(target.polynomial.variables) or not unknowns.issuperset(defined):
            return None
        forms = LinearForms(unknowns, names - unknowns)
        conditions = [f[:2] for f in facts if not forms.has_unknown(f)]
        points = self._points(forms.ring.names, conditions)
        samples: list[Any] = (
            [tuple(x[name] for name in forms.ring.names) for x in points]
            if names - unknowns
            else [()]
        )
        gaps = {
            name: [known.reduce(fact(gap, NONNEGATIVE)) for gap in maxima(branch)[name]]
            for name in defined
        }
        facts = [target, *without_shortcuts(facts[1:], gaps.values())]
        try:
            return _Search(self, forms, gaps).refute(_Case(branch, facts, defined, samples))
        except _Feasible as feasible:
            [values] = feasible.args
            return values and self._completed(values, branch, known)

    def _points(self, names: Sequence[str], conditions: list[Condition]) -> Iterator[Inputs]:
        random, hint = Random(0), self.hint
        blocks = [block for block in self.blocks if not set(names).isdisjoint(block.names)]
        ordinary = (drawn(blocks, random, is_ordinary=True) for _ in range(_DRAWS))
        yield from islice((x for x in ordinary if meets(x, conditions)), _SAMPLES)
        rational = [hint] if all(type(hint[name]) is fmpq for name in names) else []
        special = [*rational, *(degenerate(blocks, random) for _ in range(_SAMPLES))]
        yield from (x for x in special if meets(x, conditions))

    def _completed(self, values: Inputs, branch: Branch, known: Knowledge) -> Inputs:
        """Add the variables that equations had removed, and those of the hint that no fact has."""
        point = Point({**self.hint.inputs, **values}, branch.definitions)
        for zero, name, _, lead in reversed(known.solved):
            with suppress(ExactRLError, ZeroDivisionError):
                point[name] -= zero.polynomial.at(point) / lead.polynomial.at(point)
        return {name: point[name] for name in self.hint.inputs}


@dataclass(frozen=True)
class _Search:
    """`gaps` holds, for each maximum, the facts that it is at least each of its arguments."""

    prover: LinearProver
    forms: LinearForms
    gaps: Mapping[str, list[Fact]]

    def refute(self, case: _Case) -> Steps | None:
        if case.branch.is_empty:
            return [Contradiction()]
        if not case.samples or self.prover.is_spent():
            return None
        pulls = {name: self._pulls(name, case) for name in case.undecided}
        raised = [name for name in case.undecided if True in pulls[name]]
        # A maximum that nothing holds down can grow until no fact with it clashes.
        unbounded = [name for name in raised if False not in pulls[name]]
        if unbounded and unbounded[0] in case.facts[0].polynomial.variables:
            return self._by_arguments(case, unbounded[0], keeps_gaps=False)
        found = self._by_multiples(case, 1 if raised else _PROGRAMS_A_CASE)
        if isinstance(found, list):
            return found
        if raised:
            return self._by_arguments(case, (unbounded or raised)[0], keeps_gaps=not unbounded)
        if found is None:
            raise _Feasible(self._point(case))
        return self._by_regions(case, found)

    def _pulls(self, name: str, case: _Case) -> set[bool]:
        """Return whether each other fact would have the maximum large."""
        return {
            slope * side > 0
            for f in case.facts
            if name in f.polynomial.variables and f not in self.gaps[name]
            if (slope := self.forms.at(f.polynomial, case.samples[0]).get(name))
            for side in ((1, -1) if f.signs == ZERO else (1,))
        }

    def _point(self, case: _Case) -> Inputs | None:
        gaps = {f.polynomial.normal[1] for some in self.gaps.values() for f in some}
        facts = list(filter(self.forms.has_unknown, case.facts))
        loose = [f for f in facts if f.polynomial.normal[1] in gaps]
        return self.forms.inside([f for f in facts if f not in loose], loose, case.samples[0])

    def _each(self, step: Inference, case: _Case, parts: Sequence[_Case]) -> Steps | None:
        steps = [step]
        for branch, part in zip(step.after(case.branch), parts, strict=True):
            if (found := self.refute(replace(part, branch=branch))) is None:
                return None
            steps += found
        return steps

    def _by_arguments(self, case: _Case, name: str, keeps_gaps: bool) -> Steps | None:
        """Where its gaps can only tell the cases apart, they are left out."""
        facts = [f for f in case.facts if keeps_gaps or f not in self.gaps[name]]
        rest = replace(case, undecided=[other for other in case.undecided if other != name])
        attained = (gap._replace(polynomial=-gap.polynomial) for gap in self.gaps[name])
        return self._each(
            Attained(name), case, [replace(rest, facts=[*facts, f]) for f in attained]
        )

    def _by_regions(self, case: _Case, p: Polynomial) -> Steps | None:
        value = self.forms.ring.of(p.terms.items())
        parts = [
            replace(
                case,
                facts=[*case.facts, fact(p, signs)],
                samples=[x for x in case.samples if (value(*x) > 0) == (signs == POSITIVE)],
            )
            for signs in (POSITIVE, NONPOSITIVE)
        ]
        is_divided = all(part.samples for part in parts)
        return self._each(Split(p, POSITIVE), case, parts) if is_divided else None

    def _by_multiples(self, case: _Case, tries: int) -> Steps | Polynomial | None:
        """Return steps, or else a factor whose sign was in the way, or None if no facts clash.

        Many sets of facts may clash at one sample. So some are left out in turn, in the hope of a
        set that clashes everywhere. A plain bound or order is never the trouble.
        """
        facts, obstacle = list(filter(self.forms.has_unknown, case.facts)), None
        optional = {f for f in facts[1:] if max(map(len, f.polynomial.terms)) > 1}
        waiting: list[set[Fact]] = [set()]
        needed: list[set[Fact]] = []
        for left_out in islice((x for x in waiting if not any(y <= x for y in needed)), tries):
            multiples = self.forms.clash([f for f in facts if f not in left_out], case.samples)
            if not multiples:
                needed.append(left_out)
                continue
            found = self._with_signs(case, multiples)
            if isinstance(found, list):
                return found
            obstacle = obstacle or found
            further = (left_out | {m.fact} for m in multiples if m.fact in optional)
            waiting += [x for x in further if x not in waiting]
        return obstacle

    def _with_signs(self, case: _Case, multiples: list[Multiple]) -> Steps | Polynomial:
        """Return the steps that add the multiples up, or a factor whose sign is not known."""
        if varying := [p for m in multiples for p in m.varying]:
            return varying[0]
        wrong_signs = {
            p: NONPOSITIVE if m.is_strict else NEGATIVE
            for m in sorted(multiples, key=lambda m: m.is_strict)
            for p in m.signed
        }
        steps: Steps = [*dict.fromkeys(lemma for m in multiples for lemma in m.fact.lemmas)]
        known = Knowledge(tuple(f for f in case.facts if not self.forms.has_unknown(f)))
        for p, signs in wrong_signs.items():
            if (found := self.prover.exclude(case.branch, known, p, signs)) is None:
                return p
            steps += found
        scale = math.lcm(*(int(m.weight.q) for m in multiples))
        terms = ((int((m.weight * scale).p), (m.fact.polynomial, *m.factors)) for m in multiples)
        return [*steps, Sum(tuple(terms)), Contradiction()]
