"""Ready-made statements about a metric: its axioms, and the three laws of theorem 4.25.

References:
    Bellemare, Dabney and Rowland, Distributional Reinforcement Learning, 4.2 and 4.22 to 4.24.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from flint import fmpq

import exactrl as rl
from exactrl.metrics import ProbabilityMetric
from exactrl.numbers import (
    NONNEGATIVE,
    NOUGHT,
    ONE,
    POSITIVE,
    Exact,
    NumberLike,
    Result,
    Scalar,
    certainly,
    expression_of,
    power,
    read_count,
    read_number,
    show,
    symbols_in,
    vanishes,
)
from proofs.claims.domains import Domain, distributions, reals, vectors
from proofs.claims.relations import (
    Compareds,
    Join,
    Measure,
    Relation,
    all_of,
    any_of,
    eq,
    ge,
    gt,
    le,
    lt,
)
from proofs.claims.verdicts import ClaimError, Status, Step, Verdict
from proofs.kernel.axioms import Axiom, NoRule
from proofs.kernel.metrics import properties
from proofs.kernel.metrics.laws import Declared, Laws, laws_at_a_state
from proofs.provers.bounds import require_metric
from proofs.provers.guards import symbols_in_metric
from proofs.provers.moduli import known_laws
from proofs.statements.derived import Check, read_exactly

_TRIALS_OF_AN_ASSUMPTION, _SECONDS_OF_AN_ASSUMPTION = 100, 0.5
_LIKELY_DEGREES = sorted({fmpq(n, d) for d in range(1, 9) for n in range(1, 8 * d + 1)})


@dataclass(frozen=True, eq=False)
class _Named(Relation):
    name: str
    relation: Relation

    def failure(self, made: Compareds) -> Callable[[], str] | None:
        why = self.relation.failure(made)
        return None if why is None else lambda: f"{self.name} fails: {why()}"

    def margin(self, measure: Measure, join: Join = min) -> fmpq | None:
        return self.relation.margin(measure, join)


class _OfAMetric(Check):
    def __init__(self, metric: rl.Metric, atoms: NumberLike | None, wording: str) -> None:
        require_metric(metric)
        self.metric, self.text = metric, f"{metric!r} {wording}"
        self.size = None if atoms is None else read_count(atoms, "atoms", least=1)
        self._numbers: list[Scalar] = []

    @cached_property
    def laws(self) -> Laws | None:
        return known_laws(self.metric)

    def symbols(self) -> Iterable[sympy.Symbol]:
        """The derivation of the laws shows that the metric suits all values of its symbols."""
        of_metric = symbols_in_metric(self.metric)
        return set() if of_metric and not self.laws else of_metric | symbols_in(self._numbers)

    def can_prove_shapes(self) -> bool:
        return not symbols_in_metric(self.metric) and not symbols_in(self._numbers)

    def _require_no_infinities(self) -> None:
        if self.laws and self.laws.finite_only and self.size is None:
            raise NoRule("the distance is infinite from any law that is not finite")

    def _by(self, rule: Callable[..., list[Step]], *numbers: Scalar) -> Verdict:
        laws = self.laws or laws_at_a_state(self.metric)
        scope = (
            "all value functions on finitely many states" if laws.on_values else "all finite laws"
        )
        steps = [*laws.steps, *rule(laws, *numbers), Step(f"So {self.text}.", "conclusion")]
        return self.proved(scope, laws.axioms | {Axiom.INDUCTION}, steps)


class MetricAxioms(_OfAMetric):
    def derive(self) -> Verdict:
        self._require_no_infinities()
        return self._by(properties.metric_axioms)

    def hints(self) -> Iterable[Mapping[str, Any]]:
        """Yield laws that share their first moments, or that a flat cost may not tell apart."""
        if isinstance(self.metric, ProbabilityMetric):
            zero, near, wide = rl.dirac(0), rl.dirac("1/1000"), rl.empirical([-1, 1])
            spiked = rl.Distribution({-2: "1/8", 0: "3/4", 2: "1/8"})
            pairs = [(zero, wide), (wide, spiked), (zero, near), (rl.Uniform(0, 1), zero)]
            yield from ({"a": a, "b": b, "c": zero} for a, b in pairs)

    def domains(self, size: int) -> Mapping[str, Domain]:
        on_laws = isinstance(self.metric, ProbabilityMetric)
        return dict.fromkeys("abc", distributions(size) if on_laws else vectors(size))

    def instance(self, a: Any, b: Any, c: Any) -> Relation:
        d = self.metric
        if not (is_zero := _Named("d(a, a) = 0", eq(d(a, a), 0))):
            return is_zero
        for pair in ((a, b), (b, a), (a, c), (b, c)):
            # A negative number has no root, so this comes first.
            if not (is_real := _Named("d >= 0", ge(d.powered(*pair), 0))):
                return is_real
        return all_of(
            is_zero,
            _Named("d(a, b) > 0 unless a = b", any_of(gt(d(a, b), 0), eq(a, b))),
            _Named("d(a, b) = d(b, a)", eq(d(a, b), d(b, a))),
            _Named("d(a, c) <= d(a, b) + d(b, c)", le(d(a, c), d(a, b) + d(b, c))),
        )


class _Law(_OfAMetric):
    """A law of theorem 4.25, which a modulus may take on trust."""

    def __init__(self, metric: rl.Metric, atoms: NumberLike | None, wording: str) -> None:
        super().__init__(metric, atoms, wording)
        if not isinstance(metric, ProbabilityMetric):
            raise ClaimError(f"this is a law of distances between laws, which {metric!r} is not")

    @abstractmethod
    def _declaration(self) -> Declared: ...

    def declared(self, metric: rl.Metric) -> Declared:
        """Return the law as an assumption, unless a short search refutes it."""
        if metric != self.metric or self.size is not None:
            raise ClaimError(f"an assumption must be about {metric!r}, and for laws of every size")
        declaration = self._declaration()
        verdict = self.search(_SECONDS_OF_AN_ASSUMPTION, evaluations=_TRIALS_OF_AN_ASSUMPTION)
        if verdict.status == Status.REFUTED:
            raise ClaimError(f"it cannot be assumed that {self.text}, as that is {verdict!r}")
        return declaration


class Regularity(_Law):
    def derive(self) -> Verdict:
        self._require_no_infinities()
        return self._by(properties.regularity)

    def hints(self) -> Iterable[Mapping[str, Any]]:
        yield {"a": rl.dirac(0), "b": rl.dirac(1), "w": rl.Uniform(0, 1)}

    def _declaration(self) -> Declared:
        return Declared("regular", NOUGHT, self.text)

    def domains(self, size: int) -> Mapping[str, Domain]:
        return dict.fromkeys("abw", distributions(size))

    def instance(self, a: Any, b: Any, w: Any) -> Relation:
        return le(self.metric(w + a, w + b), self.metric(a, b))


class Convexity(_Law):
    def __init__(self, metric: rl.Metric, p: NumberLike, atoms: NumberLike | None) -> None:
        self._p = _read(p, "p", metric)
        if not certainly(self._p - 1, NONNEGATIVE):
            raise ClaimError(f"p must be finite and at least 1, and {show(self._p)} may not be")
        super().__init__(metric, atoms, f"is {_prefix(self._p)}-convex")
        self._numbers = [self._p]

    def derive(self) -> Verdict:
        return self._by(properties.convexity, self._p)

    def _declaration(self) -> Declared:
        return Declared("convex", self._p, self.text)

    def domains(self, size: int) -> Mapping[str, Domain]:
        laws = distributions(size)
        return {"t": reals("(0, 1)"), "a1": laws, "b1": laws, "a2": laws, "b2": laws}

    def instance(self, t: Any, a1: Any, b1: Any, a2: Any, b2: Any) -> Relation:
        def powered(a: Any, b: Any) -> Exact:
            return Exact(power(self.metric.powered(a, b), self._p / self.metric.root))

        a, b = (rl.mixture([(t, x), (1 - t, y)]) for x, y in ((a1, a2), (b1, b2)))
        return le(powered(a, b), t * powered(a1, b1) + (1 - t) * powered(a2, b2))


class Homogeneity(_Law):
    def __init__(self, metric: rl.Metric, c: NumberLike | None, atoms: NumberLike | None) -> None:
        super().__init__(metric, atoms, "is homogeneous")
        self._c = self._forced_degree() if c is None else _read(c, "c", metric)
        if self._c is not None:
            if not certainly(self._c, POSITIVE):
                raise ClaimError(f"c must be positive, and {show(self._c)} may not be")
            self.text, self._numbers = f"{metric!r} is {_prefix(self._c)}-homogeneous", [self._c]

    @property
    def c(self) -> Result | None:
        """The c that was given, or the only one that could hold. `check` says whether it does."""
        return None if self._c is None else expression_of(self._c)

    def _unit(self, length: Any) -> Scalar:
        return self.metric.powered(rl.dirac(0), rl.dirac(length))

    def _forced_degree(self) -> Scalar | None:
        if self.laws and self.laws.is_homogeneous and self.laws.degree is not None:
            return None if vanishes(self.laws.degree) else self.laws.degree / self.laws.root
        one, two = self._unit(1), self._unit(2)
        if not isinstance(one, fmpq) or not one:
            return None
        found = (k for k in _LIKELY_DEGREES if vanishes(one * power(2 * ONE, k) - two))
        return next((k / self.metric.root for k in found), None)

    def derive(self) -> Verdict:
        if self._c is None:
            raise NoRule("no c was found that fits two pairs of point masses")
        return self._by(properties.homogeneity, self._c)

    def _declaration(self) -> Declared:
        if self._c is None:
            raise ClaimError(f"give the c to assume, as none was found for {self.metric!r}")
        return Declared("homogeneous", self._c, self.text)

    def can_prove_shapes(self) -> bool:
        return self._c is not None and super().can_prove_shapes()

    def domains(self, size: int) -> Mapping[str, Domain]:
        return {"k": reals("[0, 1)"), "a": distributions(size), "b": distributions(size)}

    def instance(self, k: Any, a: Any, b: Any) -> Relation:
        after, before = (Exact(self.metric.powered(*pair)) for pair in ((k * a, k * b), (a, b)))
        if self._c is not None:
            factor = Exact(power(read_number(k), self._c * self.metric.root))
            return _Named("D(ka, kb) = k^(c root) D(a, b)", eq(after, factor * before))
        # Both of these follow from homogeneity, whatever c is.
        alike = eq(after * Exact(self._unit(1)), before * Exact(self._unit(k)))
        return all_of(
            _Named("d(ka, kb) < d(a, b)", any_of(lt(after, before), eq(before, 0))),
            _Named("scaling (a, b) and the points (0, 1) by one factor", alike),
        )


def _read(number: NumberLike, place: str, metric: rl.Metric) -> Scalar:
    """Text may name the symbols of the metric."""
    require_metric(metric)
    return read_exactly(number, place, list(symbols_in_metric(metric)))


def _prefix(x: Scalar) -> str:
    return text if (text := show(x)).isalnum() else f"({text})"


def metric_axioms(metric: rl.Metric, *, atoms: NumberLike | None = None) -> MetricAxioms:
    """State that a distance is 0 only between equals, is symmetric, and obeys the triangle law.

    With `atoms`, this and the other laws are only about laws of up to that many atoms.

    Examples:
        >>> metric_axioms(rl.cramer).check().status
        'proved'
        >>> metric_axioms(rl.Transport(lambda x: x**2)).check().status
        'refuted'
    """
    return MetricAxioms(metric, atoms, "is a metric")


def regularity(metric: rl.Metric, *, atoms: NumberLike | None = None) -> Regularity:
    """State that d(W + Z, W + Z') <= d(Z, Z') for every independent W."""
    return Regularity(metric, atoms, "is regular")


def convexity(
    metric: rl.Metric, p: NumberLike = 1, *, atoms: NumberLike | None = None
) -> Convexity:
    """State that d^p of two mixtures is at most the mixture of the d^p of their parts."""
    return Convexity(metric, p, atoms)


def homogeneity(
    metric: rl.Metric, c: NumberLike | None = None, *, atoms: NumberLike | None = None
) -> Homogeneity:
    """State that d(kZ, kZ') = k^c d(Z, Z') for 0 <= k < 1. Without c, that holds for some c > 0.

    Examples:
        >>> stated = homogeneity(rl.lp(3))
        >>> stated.c, stated.check().status
        (1/3, 'proved')
    """
    return Homogeneity(metric, c, atoms)
