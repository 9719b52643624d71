"""Weighted least-squares projection onto linear features."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exactrl.errors import ModelError
from exactrl.learning.bases import Basis, Row
from exactrl.learning.readings import on_values, pooled
from exactrl.mdp import MDP
from exactrl.mdp.estimates import estimate_entries
from exactrl.numbers import (
    NOUGHT,
    Range,
    Reader,
    Scalar,
    Table,
    by_cases,
    is_list,
    listed,
    publish,
    quoted,
    read_within,
    stored_entry,
    vanishes,
)
from exactrl.operators import Dynamics, Field, Operator, Reading, Survey, interpret
from exactrl.operators.equations import Value
from exactrl.operators.readings.dynamics import Place
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.terms import HERE, Here
from exactrl.operators.terms.extensions import Extension, Follow, needs_actions


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquares(Extension):
    """The projection of the inner term's result. Call it on a mapping or a list of values."""

    basis: Basis
    inner: Operator = HERE

    def __call__(self, given: Any) -> Any:
        return self @ given if isinstance(given, Operator) else _projected(self, given)

    def coefficients(self, values: Any) -> tuple[Any, ...]:
        """Return the weight of each feature in the projection of the values."""
        return _coefficients(self, values)

    def _fit(self, values: Any) -> list[Any]:
        if not isinstance(self.inner, Here):
            raise ModelError(f"{self!r} needs an MDP: call .apply(mdp, estimate, policy)")
        read = Reader(self, values)
        entries = _in_order(values, self.basis.keys, len(self.basis.rows), "the values")
        return self.basis.fitted([read(x, "a value to project") for x in entries])

    def _after(self, first: Operator) -> Operator:
        return replace(self, inner=first) if isinstance(self.inner, Here) else super()._after(first)

    def is_by_action(self, mdp: MDP) -> bool:
        keys = self.basis.keys
        has_pairs = keys is not None and keys[0] in mdp.pairs and keys[0] not in mdp.states
        return has_pairs or needs_actions(self.inner, mdp)

    def _places(self, dynamics: Dynamics) -> list[Place]:
        """Return the place of each row of the features."""
        keys = self.basis.keys
        numbers = range(len(self.basis.rows))
        if keys is None and len(numbers) == len(dynamics.places):
            return list(dynamics.places)
        try:
            given = list(numbers) if keys is None else dict(zip(keys, numbers, strict=True))
            order, are_pairs = estimate_entries(dynamics.mdp, given)
        except ModelError as error:
            raise error.at("the features") from None
        if are_pairs != dynamics.keyed_by_action:
            mine, theirs = ("state", "(state, action)")[:: -1 if are_pairs else 1]
            raise ModelError(f"the features are by {mine}, and the estimate is by {theirs}")
        places = dict(zip(order.values(), dynamics.places, strict=True))
        return [places[number] for number in numbers]

    def meaning(self, reading: Reading[Any], follow: Follow) -> Field[Any]:
        values, inner = on_values(self, reading), follow(self.inner)
        places = self._places(values.dynamics)
        if isinstance(values, Survey):
            return pooled(values, inner)
        entries = values.entries(inner, places)
        image = dict(zip(places, self.basis.spanned(self.basis.fitted(entries)), strict=True))
        return values.as_estimate(image.__getitem__)

    def solution(self, dynamics: Dynamics) -> Sequence[Any]:
        """A fixed point is Phi w, so the equations need only one unknown for each feature."""
        reading, places = ValueReading(dynamics), self._places(dynamics)

        def field(coefficients: Sequence[Value]) -> Field[Any]:
            entries = dict(zip(places, self.basis.spanned(coefficients), strict=True))
            return reading.as_estimate(entries.__getitem__)

        def refitted(coefficients: Sequence[Value]) -> list[Value]:
            image = interpret(self.inner, reading, field(coefficients))
            return self.basis.fitted(reading.entries(image, places))

        return reading.entries(field(reading.solved(self.basis.size, refitted)), dynamics.places)

    def scalars(self) -> Iterator[Scalar]:
        yield from self.basis.weights
        for row in self.basis.rows:
            yield from row.values()
        yield from self.inner.scalars()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Operator:
        rows = tuple(_sparse({j: function(x) for j, x in row.items()}) for row in self.basis.rows)
        weights = tuple(_weight(function(w), Reader()) for w in self.basis.weights)
        basis = replace(self.basis, rows=rows, weights=weights)
        return LeastSquares(basis, self.inner.mapped(function))

    def __repr__(self) -> str:
        text = f"least_squares(<{len(self.basis.rows):,} by {self.basis.size:,} features>)"
        return text if isinstance(self.inner, Here) else f"({text} @ {self.inner!r})"


@by_cases
def _projected(projection: LeastSquares, values: Any) -> Table:
    keys = projection.basis.keys or range(len(projection.basis.rows))
    entries = projection.basis.spanned(projection._fit(values))
    return Table({key: place for place, key in enumerate(keys)}, entries)


@by_cases
def _coefficients(projection: LeastSquares, values: Any) -> tuple[Any, ...]:
    return tuple(map(publish, projection._fit(values)))


def _in_order(given: Any, keys: Sequence[Hashable] | None, count: int, what: str) -> list[Any]:
    """Return an entry for each row of the features. Lists are matched by position."""
    if not isinstance(given, Mapping) and not is_list(given):
        return [given] * count
    if len(given) != count:
        raise ModelError(f"{what} have {len(given):,} entries, and the features {count:,}")
    if not isinstance(given, Mapping):
        return list(given)
    if keys is None:
        # The library's own results are in the MDP's order, as a list is. A dict may not be.
        if not isinstance(given, Table):
            raise ModelError(f"the features are a list, so {what} must be too; or key them both")
        keys = list(given)
    if missing := [key for key in keys if key not in given]:
        raise ModelError(f"{what} have no entry for {listed(missing, quoted, 'keys')}")
    return [stored_entry(given, key) for key in keys]


def _sparse(row: Row) -> Row:
    return {j: x for j, x in row.items() if not vanishes(x)}


def _weight(given: Any, read: Reader) -> Scalar:
    return read_within(given, "a weight", read, Range(NOUGHT, low_closed=True))


def least_squares(features: Any, weights: Any = 1) -> LeastSquares:
    """Return the projection onto the span of the features, in the norm with these weights.

    `features` has a list of numbers, or one number, for each state or each (state, action). The
    weights are keyed alike, and need not sum to 1.

    Examples:
        >>> project = least_squares({"x": 1, "y": 2})
        >>> project({"x": 5, "y": 0}), project.coefficients({"x": 5, "y": 0})
        ({'x': 1, 'y': 2}, (1,))
    """
    if not (isinstance(features, Mapping) or is_list(features)) or not len(features):
        raise ModelError(
            f"the features must be a mapping or a list by state, not {quoted(features)}"
        )
    keys = tuple(features) if isinstance(features, Mapping) else None
    read, count = Reader(features, weights), len(features)
    given = [x if is_list(x) else [x] for x in _in_order(features, keys, count, "the features")]
    rows = []
    for key, row in zip(keys or range(count), given, strict=True):
        place = f"the features of {quoted(key)}"
        if not len(row) or len(row) != len(given[0]):
            raise ModelError(f"{place} number {len(row)}; each row needs as many, and at least one")
        rows.append(_sparse({j: read(x, place) for j, x in enumerate(row)}))
    shares = tuple(_weight(w, read) for w in _in_order(weights, keys, count, "the weights"))
    return LeastSquares(Basis(keys, tuple(rows), shares, len(given[0])))
