"""Facts that are linear in some variables, and multiples of them in which those cancel.

Most claims are linear in their rewards, values, atoms and maxima: the *unknowns*. The coefficients
are polynomials in the other variables, the *parameters*, such as weights and the discount. At one
value of the parameters, a linear program picks facts that contradict each other (Farkas's lemma).
Elimination then gives their multipliers for every value, be they entries of an inverse matrix.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly

from exactrl.numbers import POSITIVE, ZERO, Scalar
from proofs.kernel.algebra.polynomials import Monomial, Polynomial, constant
from proofs.provers.runs.elimination import Fact, Ring

# The coefficient of each unknown. The rest of the polynomial is under `CONSTANT`.
Row = dict[str, fmpq_mpoly]
# The values of the parameters, in order.
Sample = tuple[fmpq, ...]

CONSTANT = ""
# The program seeks the widest margin, and only then short facts.
_WORTH_OF_MARGIN, _OTHERS_SHARE = 1e5, 1e-2
_NEGLIGIBLE, _GRID = 1e-10, 2**16


class Multiple(NamedTuple):
    """weight * factors * fact. In a clash each is at least 0, and the strict one is positive.

    That rests on the `signed` factors. Those that are `varying` were seen to be negative too.
    """

    fact: Fact
    weight: fmpq
    factors: list[Polynomial]
    is_strict: bool
    signed: list[Polynomial]
    varying: list[Polynomial]


def unknowns_among(candidates: Iterable[str], polynomials: Sequence[Polynomial]) -> set[str]:
    """Take every variable if all is linear, or else each candidate that keeps it so."""
    if all(len(monomial) < 2 for p in polynomials for monomial in p.terms):
        return {name for p in polynomials for name in p.variables}
    monomials: dict[str, list[Monomial]] = defaultdict(list)
    for p in polynomials:
        for monomial in p.terms:
            for name in monomial:
                monomials[name].append(monomial)
    taken: set[str] = set()
    for name in candidates:
        if all(taken.isdisjoint(m) and m.count(name) == 1 for m in monomials[name]):
            taken.add(name)
    return taken


class LinearForms:
    def __init__(self, unknowns: set[str], parameters: Iterable[str]) -> None:
        self.unknowns, self.ring = unknowns, Ring(parameters)
        self._rows: dict[Polynomial, Row] = {}
        self._values: dict[tuple[Polynomial, int], dict[str, float]] = {}

    def has_unknown(self, f: Fact) -> bool:
        return not self.unknowns.isdisjoint(f.polynomial.variables)

    def row(self, p: Polynomial) -> Row:
        if p not in self._rows:
            terms: dict[str, list[tuple[Monomial, int]]] = defaultdict(list)
            for monomial, c in p.terms.items():
                [name] = self.unknowns.intersection(monomial) or [CONSTANT]
                terms[name].append((monomial, c))
            self._rows[p] = {name: self.ring.of(some) for name, some in sorted(terms.items())}
        return self._rows[p]

    def at(self, p: Polynomial, sample: Sample) -> dict[str, float]:
        """Return the coefficients of a positive multiple of p, the largest of size 1."""
        key = p, id(sample)  # To hash the fractions would cost more than all else.
        if key not in self._values:
            exact = {name: c(*sample) for name, c in self.row(p).items()}
            size = max(map(abs, exact.values()), default=1)
            self._values[key] = {name: float(x / size) for name, x in exact.items() if x}
        return self._values[key]

    def _clashing(self, facts: Sequence[Fact], sample: Sample) -> list[Fact]:
        """Return facts that seem to contradict each other at the sample, with none to spare."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        rows = [self.at(f.polynomial, sample) for f in facts] + [{CONSTANT: 1.0}]
        names = sorted(set().union(*rows))
        # The strict facts have a total weight of 1, and any but the first has to be costly.
        is_strict = [
            (f.signs == POSITIVE) * (_OTHERS_SHARE if i else 1) for i, f in enumerate(facts)
        ] + [1]
        costs = [0 if f.signs == ZERO else np.log1p(len(f.polynomial.terms)) for f in facts]
        table = np.array([is_strict, *([row.get(name, 0.0) for row in rows] for name in names)])
        sums = np.eye(1, len(table))[0]
        weights = milp(
            [*costs, -_WORTH_OF_MARGIN],
            constraints=LinearConstraint(table, sums, sums),
            bounds=Bounds([*(-np.inf if f.signs == ZERO else 0 for f in facts), 0]),
        ).x
        if weights is None:
            return []
        return [f for f, weight in zip(facts, weights, strict=False) if abs(weight) > _NEGLIGIBLE]

    def inside(
        self, facts: Sequence[Fact], loose: Sequence[Fact], sample: Sample
    ) -> dict[str, Scalar] | None:
        """Return values that meet the facts at the sample. Only `loose` ones may be just missed."""
        from scipy.optimize import linprog

        every = [*facts, *loose]
        names = sorted(self.unknowns & set().union(*(f.polynomial.variables for f in every)))
        rows = []
        for place, f in enumerate(every):
            values = self.at(f.polynomial, sample)
            row = np.array([values.get(name, 0.0) for name in (*names, CONSTANT)])
            is_equation = f.signs == ZERO
            rows += [[-float(place < len(facts) and not is_equation), *row]]
            rows += [[0.0, *-row]] if is_equation else []
        table = np.array(rows)
        found = linprog(
            -np.eye(1, len(names) + 1)[0],
            A_ub=-table[:, :-1],
            b_ub=table[:, -1],
            bounds=[(0, 1), *[(None, None)] * len(names)],
        ).x
        if found is None:
            return None
        point: dict[str, Any] = dict(zip(self.ring.names, sample, strict=True))
        point |= {x: fmpq(round(y * _GRID), _GRID) for x, y in zip(names, found[1:], strict=True)}
        # Rounding breaks the equations, so each is solved again for one unknown.
        zeros = [self.row(f.polynomial) for f in facts if f.signs == ZERO]
        exact = [[row[x](*sample) if x in row else 0 for x in (*names, CONSTANT)] for row in zeros]
        for *slopes, rest in fmpq_mat(exact).rref()[0].tolist() if exact else ():
            if used := [(x, c) for x, c in zip(names, slopes, strict=True) if c]:
                point[used[0][0]] = -sum((c * point[x] for x, c in used[1:]), rest)
        return point

    def clash(self, facts: Sequence[Fact], samples: Sequence[Sample]) -> list[Multiple] | None:
        """Return multiples that add up to zero, and yet are positive at the first sample."""
        pairs = self._cancelling(self._clashing(facts, samples[0]))
        strict = [(m, f) for m, f in pairs if f.signs == POSITIVE and m(*samples[0])]
        if not strict:
            return None
        firmest, chosen = min(strict, key=lambda pair: sum(not pair[0](*x) for x in samples))
        side = 1 if firmest(*samples[0]) > 0 else -1
        return [self._multiple(m * side, f, f is chosen, samples) for m, f in pairs]

    def _multiple(
        self, multiplier: fmpq_mpoly, f: Fact, is_strict: bool, samples: Sequence[Sample]
    ) -> Multiple:
        weight, parts = multiplier.factor()
        factors, signed, varying = [], [], []
        for part, count in parts:
            signs = [x > 0 for sample in samples if (x := part(*sample))]
            side = -1 if signs and not signs[0] else 1
            p, weight = self.ring.back(part * side), weight * side**count
            factors += [p] * count
            if f.signs != ZERO and (is_strict or count % 2):
                signed.append(p)
                varying += [p] if len(set(signs)) > 1 else []
        return Multiple(f, weight, factors, is_strict, signed, varying)

    def _cancelling(self, facts: Sequence[Fact]) -> list[tuple[fmpq_mpoly, Fact]]:
        """Return multipliers that make the sum of the facts zero, with the help of 1 > 0."""
        zero = self.ring.of([])
        # Beside its coefficients, a row holds how much it has of each fact, under that one's place.
        rows: list[dict[Any, fmpq_mpoly]] = [
            {**self.row(f.polynomial), place: zero + 1} for place, f in enumerate(facts)
        ]
        while uses := Counter(name for row in rows for name in row if name in self.unknowns):
            *_, name, place = min(
                (len(c), uses[name] * len(row), name, place)
                for place, row in enumerate(rows)
                for name, c in row.items()
                if name in uses
            )
            pivot = rows.pop(place)
            rows = [_without(name, row, pivot) if name in row else row for row in rows]
        left = rows[0] if rows else {}
        pairs = [(left[place], f) for place, f in enumerate(facts) if place in left]
        return pairs + (
            [(-left[CONSTANT], Fact(constant(1), POSITIVE))] if CONSTANT in left else []
        )


def _without(
    name: str, row: Mapping[Any, fmpq_mpoly], pivot: Mapping[Any, fmpq_mpoly]
) -> dict[Any, fmpq_mpoly]:
    """Cancel an unknown, and divide by the factor that the whole row then shares."""
    shared = row[name].gcd(pivot[name])
    mine, other = pivot[name] / shared, row[name] / shared
    mixed = {
        key: c
        for key in {**row, **pivot}
        if key != name and (c := mine * row.get(key, 0) - other * pivot.get(key, 0))
    }
    content = reduce(fmpq_mpoly.gcd, sorted(mixed.values(), key=len))
    return {key: c / content for key, c in mixed.items()}
