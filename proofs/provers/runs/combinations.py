"""Looking for products of facts that add up to zero and yet are positive (Handelman's method).

A linear program proposes which products to use, and exact linear algebra finds their weights.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from operator import add, le
from time import monotonic
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from exactrl.numbers import ANY_SIGN, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from proofs.kernel.algebra.auxiliaries import Condition
from proofs.kernel.algebra.inferences import Sum
from proofs.kernel.algebra.polynomials import Monomial, Polynomial, constant, variable

# The degree in each family of variables.
Degree = tuple[int, ...]

_MOST_SQUARES, _FEW_FACTS, _USUAL_TERMS, _MOST_DEGREES = 60, 30, 25, 100


class Product(NamedTuple):
    factors: tuple[Polynomial, ...]
    value: Polynomial
    signs: Signs


def combination(
    facts: Sequence[Condition], target: Condition, slack: int, most: int, deadline: float
) -> Sum | None:
    """Return a sum that contradicts the facts and the target, from at most `most` products.

    With no slack, no product has a higher degree than the target in any family of variables.
    """
    if not slack and len(facts) > _FEW_FACTS:
        facts = _akin(facts, target)  # The others could only contradict each other.
    products = _products([target, *facts], slack, most, deadline)
    return _vanishing(products, deadline) if products else None


def _akin(facts: Sequence[Condition], target: Condition) -> list[Condition]:
    """Return the facts that have no family of variables but the target's."""
    family = families([target, *facts])
    wanted = {family[name] for name in target[0].variables}
    names = {name for name, number in family.items() if number in wanted}
    return [condition for condition in facts if condition[0].variables <= names]


def families(conditions: Sequence[Condition]) -> dict[str, int]:
    """Number the groups of variables that linear facts tie together."""
    groups = {name: {name} for p, _ in conditions for name in sorted(p.variables)}
    for p, _ in conditions:
        if len(p.variables) > 1 and max(map(len, p.terms)) == 1:
            merged = set().union(*(groups[name] for name in p.variables))
            groups.update(dict.fromkeys(merged, merged))
    numbers: dict[int, int] = {}
    return {name: numbers.setdefault(id(group), len(numbers)) for name, group in groups.items()}


def _highest(degrees: set[Degree]) -> frozenset[Degree]:
    kept: list[Degree] = []
    for d in sorted(degrees, key=sum, reverse=True):
        if not any(all(map(le, d, e)) for e in kept):
            kept.append(d)
    return frozenset(kept)


def _products(
    conditions: Sequence[Condition], slack: int, most: int, deadline: float
) -> list[Product] | None:
    family = families(conditions)
    places = range(max(family.values(), default=-1) + 1)

    def degrees(p: Polynomial) -> frozenset[Degree]:
        kinds = {tuple(sorted(family[name] for name in monomial)) for monomial in p.terms}
        return _highest({tuple(map(kind.count, places)) for kind in kinds})

    target = conditions[0][0]
    if len(target.terms) > most or len(degrees(target)) > _MOST_DEGREES:
        return None
    tops = set(degrees(target)).union(*(degrees(p) for p, _ in conditions if slack))

    @cache
    def times(first: frozenset[Degree], second: frozenset[Degree]) -> frozenset[Degree] | None:
        sums = {tuple(map(add, d, e)) for d in first for e in second}
        for d in sums:
            excesses = (sum(x - y for x, y in zip(d, top, strict=True) if x > y) for top in tops)
            if sum(d) > 1 and not any(excess <= max(slack - 1, 0) for excess in excesses):
                return None
        return _highest(sums)

    # Equations come first, as only they may be multiplied by variables of unknown sign.
    seeds = [Product((p,), p, s) for p, s in conditions if s == ZERO]
    free = [Product((x,), x, ANY_SIGN) for x in map(variable, family) if seeds]
    equations = len(seeds)
    seeds += [Product((p,), p, s) for p, s in conditions if s in (POSITIVE, NONNEGATIVE)]
    seeds += [Product((p, p), p * p, POSITIVE) for p, s in conditions if s == NONZERO and slack]
    seeds += [Product((p, p), p * p, NONNEGATIVE) for p in _roots_of_squares(target)]
    one = Product((), constant(1), POSITIVE)
    pool = [(seed, degrees(seed.value)) for seed in [*seeds, *free]]
    found, waiting = [one], [(one, degrees(one.value), range(len(seeds)))]
    room = most * _USUAL_TERMS
    while waiting:
        if monotonic() > deadline:
            return None
        partial, degree, choices = waiting.pop()
        for i in choices:
            seed, more = pool[i]
            if (total := times(degree, more)) is None:
                continue
            signs = ZERO if i < equations or partial.signs == ZERO else partial.signs | seed.signs
            found.append(Product(partial.factors + seed.factors, partial.value * seed.value, signs))
            room -= len(found[-1].value.terms)
            if len(found) > most or room < 0:
                return None
            rest = range(max(i, len(seeds)), len(pool)) if signs == ZERO else range(i, len(seeds))
            waiting.append((found[-1], total, rest))
    return found


def _half(monomial: Monomial) -> Monomial | None:
    return monomial[::2] if monomial[::2] == monomial[1::2] else None


def _roots_of_squares(target: Polynomial) -> list[Polynomial]:
    """Guess at squares that make up minus the target: completed ones, then binomials."""
    halves = [half for m, c in target.terms.items() if c < 0 and (half := _half(m)) is not None]
    if not any(halves):
        return []
    guesses = [*_completed(-target), *(Polynomial([(half, 1)]) for half in halves if half)]
    for a, b in combinations(halves[:_MOST_SQUARES], 2):
        if middle := target.terms.get(tuple(sorted(a + b))):
            guesses.append(Polynomial([(a, 1), (b, -1 if middle > 0 else 1)]))
    return list(dict.fromkeys(guess.normal[1] for guess in guesses))[:_MOST_SQUARES]


def _completed(rest: Polynomial) -> Iterator[Polynomial]:
    for _ in range(_MOST_SQUARES // 4):
        pivots = [(len(m), m) for m, c in rest.terms.items() if c > 0 and _half(m)]
        if not pivots:
            return
        _, pivot = max(pivots)
        half, weight = Counter(pivot[::2]), rest.terms[pivot]
        root = Polynomial(
            (tuple(sorted((Counter(m) - half).elements())), 2 * c if m == pivot else c)
            for m, c in rest.terms.items()
            if half <= Counter(m)
        )
        if len(root.terms) > _MOST_SQUARES // 4:
            return
        yield root
        side, normal = (rest * (4 * weight) - root * root).normal
        rest = normal * side


def _vanishing(products: Sequence[Product], deadline: float) -> Sum | None:
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    rows: dict[Monomial | None, int] = {None: 0}  # The strict products have total weight 1.
    entries = []
    for column, (_, value, signs) in enumerate(products):
        size = max(map(abs, value.terms.values()), default=1)
        entries += [
            (c / size, rows.setdefault(m, len(rows)), column) for m, c in value.terms.items()
        ]
        if signs == POSITIVE:
            entries.append((1.0, 0, column))
    data, *places = zip(*entries, strict=True)
    solution = linprog(
        [float(p.signs != ZERO) for p in products],
        A_eq=coo_array((data, places), shape=(len(rows), len(products))),  # type: ignore[call-overload]
        b_eq=np.eye(1, len(rows))[0],
        bounds=[(None if p.signs == ZERO else 0, None) for p in products],
        method="highs-ds",
        options={"time_limit": min(max(deadline - monotonic(), 0.01), 1e6)},
    )
    if solution.x is None:
        return None
    used = [p for p, weight in zip(products, solution.x, strict=True) if abs(weight) > 1e-11]
    monomials = {m for p in used for m in p.value.terms} | {()}
    basis, count = fmpz_mat(
        [[p.value.terms.get(m, 0) for p in used] for m in monomials]
    ).nullspace()
    for column in range(count):
        side, weights = Polynomial(
            ((str(i),), int(basis[i, column])) for i in range(len(used))
        ).normal
        for sign in (side, -side):
            terms = [(sign * c, used[int(i)]) for (i,), c in weights.terms.items()]
            if all(c > 0 or p.signs == ZERO for c, p in terms) and any(
                p.signs == POSITIVE for _, p in terms
            ):
                return Sum(tuple((c, p.factors) for c, p in terms))
    return None
