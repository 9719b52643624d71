"""Showing a polynomial not to be negative from its Bernstein coefficients, with no search.

The weights of a law, or numbers in order within a bounded span, range over a simplex. On it a
polynomial is a sum of products of the simplex's faces, each times a coefficient in the other
variables. The coefficients are expanded in turn, and equal ones only once. Where the polynomial
is linear in each simplex, as an expectation is, they are its values at the corners.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from flint import fmpq_mat

from exactrl.numbers import POSITIVE
from proofs.kernel.algebra.inferences import Sum
from proofs.kernel.algebra.polynomials import Monomial, Polynomial, product
from proofs.kernel.runs.covers import Block, conditions_of

_HIGHEST_DEGREE = 8
# So many parts of a name tell the state to which a variable belongs, as in "mdp.states.0".
_PARTS_OF_A_STATE = 3


class Simplex:
    def __init__(self, block: Block) -> None:
        self.names, conditions = frozenset(block.names), conditions_of(block)
        self.faces = {str(place): face for place, (face, _) in enumerate(conditions)}
        self.is_open = any(signs == POSITIVE for _, signs in conditions)
        parts = block.names[0].split(".")
        self.state = tuple(parts[:_PARTS_OF_A_STATE])
        # A policy comes before the outcomes that it weighs, and those before their rewards.
        self.rank = len(parts), block.span is not None, block.names
        self._images: dict[tuple[Monomial, int], Polynomial] = {}

    @cached_property
    def _in_faces(self) -> dict[Monomial, Polynomial]:
        """One positive multiple of 1 and of each variable, as sums of the faces."""
        monomials = [(), *((name,) for name in sorted(self.names))]
        rows = [[face.terms.get(m, 0) for m in monomials] for face in self.faces.values()]
        inverse, _ = fmpq_mat(rows).inv().numer_denom()
        return {
            m: Polynomial(((face,), int(c)) for face, c in zip(self.faces, row, strict=True))
            for m, row in zip(monomials, inverse.tolist(), strict=True)
        }

    def _image(self, monomial: Monomial, degree: int) -> Polynomial:
        if (monomial, degree) not in self._images:
            factors = [*((name,) for name in monomial), *[()] * (degree - len(monomial))]
            self._images[monomial, degree] = product(self._in_faces[m] for m in factors)
        return self._images[monomial, degree]

    def coefficients(self, p: Polynomial) -> dict[Monomial, Polynomial] | None:
        """Return the coefficient of each product of faces, in a positive multiple of p."""
        names = self.names
        parts = [
            ((), m, c)
            if names.isdisjoint(m)
            else (tuple(x for x in m if x in names), tuple(x for x in m if x not in names), c)
            for m, c in p.terms.items()
        ]
        if (degree := max(len(own) for own, _, _ in parts)) > _HIGHEST_DEGREE:
            return None
        terms: dict[Monomial, list[tuple[Monomial, int]]] = {}
        for own, rest, c in parts:
            for faces, weight in self._image(own, degree).terms.items():
                terms.setdefault(faces, []).append((rest, c * weight))
        return {faces: q for faces, some in terms.items() if (q := Polynomial(some)).terms}


def simplices(blocks: Iterable[Block]) -> dict[str, Simplex]:
    """Return the simplex of each variable that has one."""
    bounded = (b for b in blocks if len(conditions_of(b)) > len(b.names))
    return {name: simplex for simplex in map(Simplex, bounded) for name in simplex.names}


@dataclass
class Expansion:
    """`steps` show that the polynomial is not negative, once the `leaves` are known not to be.

    `may_hold` is asked about each coefficient, and ends the expansion if it is false.
    """

    simplices: Mapping[str, Simplex]
    may_hold: Callable[[Polynomial], bool]
    steps: list[Sum] = field(default_factory=list)
    leaves: list[Polynomial] = field(default_factory=list)
    _seen: set[Polynomial] = field(default_factory=set)

    def expand(self, p: Polynomial, simplex: Simplex | None = None) -> bool:
        if not p.variables:
            return p.normal[0] >= 0
        if p in self._seen:
            return True
        self._seen.add(p)
        if not self.may_hold(p):
            return False
        if (simplex := self._next(p, simplex)) is None:
            self.leaves.append(p)
            return True
        if (coefficients := simplex.coefficients(p)) is None:
            return False
        terms = []
        for faces, q in coefficients.items():
            size, primitive = q.content, q.primitive
            if not self.expand(primitive, simplex):
                return False
            factors = [primitive] * bool(q.variables) + [simplex.faces[face] for face in faces]
            terms.append((size, tuple(factors)))
        self.steps.append(Sum(tuple(terms)))
        return True

    def _next(self, p: Polynomial, last: Simplex | None) -> Simplex | None:
        """Finishing one state before the next leaves few different coefficients."""
        present = {self.simplices[name] for name in p.variables if name in self.simplices}
        if not present:
            return None
        # Only an open face, such as 1 - gamma, can show that the sum is positive.
        chosen = [x for x in present if x.is_open] or [
            x for x in present if last and x.state == last.state
        ]
        if not chosen:
            uses = Counter(chain.from_iterable(p.terms))
            busiest = max(sorted(uses.keys() & self.simplices.keys()), key=uses.__getitem__)
            chosen = [x for x in present if x.state == self.simplices[busiest].state]
        return min(chosen, key=lambda simplex: simplex.rank)
