"""The joint law of finitely many random variables."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

from exactrl.distributions import Distribution, Law, Masses
from exactrl.distributions.arguments import read_list
from exactrl.distributions.finite import as_masses
from exactrl.distributions.finite.masses import merged
from exactrl.errors import ModelError, UnknownKey
from exactrl.numbers import (
    Column,
    Exact,
    HoldsNumbers,
    NumberLike,
    Reader,
    Result,
    Scalar,
    Table,
    as_callback,
    by_cases,
    listed,
    publish,
    quoted,
    read_probabilities,
    report_escape,
    require_function,
    show,
    stored_entry,
)
from exactrl.stochastic.outcomes import Outcomes, Variable

_FORM = "a joint law is {state: distribution} or a list of ({state: value}, probability)"

OutcomeFunction = Callable[[Mapping[Any, Exact]], NumberLike]


class JointLaw(HoldsNumbers):
    """The law of one random variable for each key, which is usually a state.

    Give {key: distribution or number} for independent variables, or else a list of
    ({key: value}, probability). `law[key]` is a marginal.

    Examples:
        >>> twins = JointLaw([({"x": 0, "y": 0}, "1/2"), ({"x": 1, "y": 2}, "1/2")])
        >>> twins["y"], twins.covariance("x", "y")
        (Distribution({0: 1/2, 2: 1/2}), 1/2)
        >>> JointLaw(twins.marginals).covariance("x", "y")
        0
    """

    __slots__ = ("_variables", "_weights")
    __iter__ = None  # Python would otherwise iterate by asking for the keys 0, 1, 2 and so on.

    def __init__(
        self, law: Mapping[Any, Any] | Iterable[tuple[Mapping[Any, NumberLike], NumberLike]]
    ) -> None:
        outcomes = _independent(law) if isinstance(law, Mapping) else _listed_outcomes(law)
        if not outcomes.variables:
            raise ModelError("a joint law needs at least one variable")
        self._hold(outcomes)

    def _hold(self, outcomes: Outcomes) -> None:
        outcomes.merge()
        self._variables, self._weights = outcomes.variables, outcomes.weights

    @classmethod
    def of(cls, variables: Mapping[Hashable, Variable], weights: Column) -> Self:
        """Wrap outcomes that are already known to make a law."""
        result = object.__new__(cls)
        result._hold(Outcomes(variables, weights))
        return result

    def variable(self, key: Hashable) -> Variable:
        try:
            return self._variables[key]
        except (KeyError, TypeError):
            raise _unknown(key, self.keys()) from None

    @property
    def weights(self) -> Column:
        return self._weights

    def keys(self) -> tuple[Any, ...]:
        return tuple(self._variables)

    def __contains__(self, key: object) -> bool:
        return key in self._variables

    def __getitem__(self, key: Hashable) -> Distribution:
        values, places = self.variable(key)
        alone = Outcomes({key: Variable(values, places)}, self._weights)
        alone.merge()
        return Distribution.of(merged(alone.variables[key].column, alone.weights))

    @property
    def marginals(self) -> Table:
        """The law of each variable alone."""
        return Table(self._places(), [self[key] for key in self._variables])

    def _places(self) -> dict[Hashable, int]:
        return {key: place for place, key in enumerate(self._variables)}

    def restricted(self, keys: Iterable[Hashable]) -> JointLaw:
        """Return the joint law of these variables."""
        chosen = read_some(keys, "the keys")
        return JointLaw.of(
            dict(zip(chosen, list(map(self.variable, chosen)), strict=True)), self._weights
        )

    def _rows(self, wrap: Callable[[Scalar], Any]) -> Iterator[tuple[Any, ...]]:
        columns = [
            map([wrap(x) for x in values.values()].__getitem__, places.tolist())
            for values, places in self._variables.values()
        ]
        return zip(*columns, strict=True)

    def outcomes(self) -> list[tuple[dict[Any, Result], Result]]:
        """Return ({key: value}, probability) for each joint outcome."""
        self._note_if_symbolic()
        keys, weights = self.keys(), Variable.of(self._weights)
        chances = [publish(p) for p in weights.values.values()]
        return [
            (dict(zip(keys, row, strict=True)), chances[place])
            for row, place in zip(
                self._rows(partial(publish, factored=False)), weights.places.tolist(), strict=True
            )
        ]

    def __len__(self) -> int:
        """Return the number of joint outcomes."""
        self._note_if_symbolic()
        return len(self._weights)

    def _note_if_symbolic(self) -> None:
        if not all(column.is_constant for column in self._columns()):
            report_escape("a list of outcomes that may merge or vanish")

    def _applied(self, function: OutcomeFunction, place: str) -> Column:
        require_function(function, place, "G")
        keys = self.keys()
        with as_callback():
            images = [function(_Outcome(zip(keys, row, strict=True))) for row in self._rows(Exact)]
        return Reader(self).column(images, "a value of the function")

    @by_cases
    def expectation(self, function: OutcomeFunction) -> Result:
        """Return E[function(G)], where G maps each key to its value.

        Examples:
            >>> coin = Distribution({0: "1/2", 1: "1/2"})
            >>> JointLaw({"x": coin, "y": coin}).expectation(lambda G: max(G["x"], G["y"]))
            3/4
        """
        return publish(self._applied(function, "an expectation").dot(self._weights))

    @by_cases
    def pushforward(self, function: OutcomeFunction) -> Distribution:
        """Return the law of function(G), where G maps each key to its value."""
        return Distribution.of(merged(self._applied(function, "a pushforward"), self._weights))

    def covariance(self, first: Hashable, second: Hashable) -> Result:
        pair = self.restricted([first, second])
        x, y, weights = pair.variable(first).column, pair.variable(second).column, pair.weights
        return publish((x * y).dot(weights) - x.dot(weights) * y.dot(weights))

    def _columns(self) -> list[Column]:
        return [self._weights, *(values for values, _ in self._variables.values())]

    def scalars(self) -> Iterator[Scalar]:
        for column in self._columns():
            if not column.is_rational:
                yield from column.values()

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Self:
        # A value's formula need not make sense where it has no mass.
        outcomes = Outcomes(self._variables, Column.of(list(map(function, self._weights.values()))))
        outcomes.merge()
        variables = {}
        for key, variable in outcomes.variables.items():
            values, places = Variable.of(*variable)
            variables[key] = Variable.of(Column.of(list(map(function, values.values()))), places)
        return self.of(variables, outcomes.weights)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, JointLaw):
            return NotImplemented
        if self._variables.keys() != other._variables.keys():
            return False
        self._note_if_symbolic()
        other._note_if_symbolic()
        difference = Outcomes(
            {key: mine.followed_by(other.variable(key)) for key, mine in self._variables.items()},
            Column.joined([self._weights, -other._weights]),
        )
        difference.merge()
        return not len(difference)

    def __hash__(self) -> int:
        return hash(self.marginals)

    def __reduce__(self) -> tuple[Any, ...]:
        return JointLaw.of, (self._variables, self._weights)

    def __repr__(self) -> str:
        def text(row: int) -> str:
            def entry(key: Hashable) -> str:
                values, places = self._variables[key]
                return f"{quoted(key)}: {show(values[places[row]])}"

            return f"({{{listed(self.keys(), entry, 'keys', 6)}}}, {show(self._weights[row])})"

        return f"JointLaw([{listed(range(len(self._weights)), text, 'outcomes', 8)}])"


class _Outcome(dict[Hashable, Exact]):
    def __missing__(self, key: Hashable) -> Exact:
        raise _unknown(key, list(self))


def _unknown(key: Hashable, keys: Sequence[Hashable]) -> UnknownKey:
    known = listed(keys, quoted, "keys")
    return UnknownKey(f"there is no variable {quoted(key)}; the keys are {known}")


def read_some(given: Any, what: str) -> Sequence[Any]:
    entries = read_list(given, f"{what} are a list")
    if not entries:
        raise ModelError(f"{what} are an empty list; give at least one")
    return entries


def read_finite_law(law: Any, read: Reader, place: str) -> Masses:
    if isinstance(law, Law) and not isinstance(law, Distribution):
        raise ModelError(f"{place} must have finitely many values, and it is {quoted(law)}")
    return as_masses(law, read, place)


def _independent(laws: Mapping[Any, Any]) -> Outcomes:
    read, outcomes = Reader(laws), Outcomes({})
    for key in laws:
        law = read_finite_law(stored_entry(laws, key), read, f"the variable {quoted(key)}")
        outcomes.draw(key, law, "a joint law")
    return outcomes


def _listed_outcomes(given: Any) -> Outcomes:
    pairs = read_list(given, _FORM)
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Mapping)):
            raise ModelError(f"{_FORM}, and {quoted(pair)} is not such a pair")
        if odd := list(pair[0].keys() ^ pairs[0][0].keys()):
            raise ModelError(f"every outcome needs the same keys, and some lack {quoted(odd[0])}")
    if not pairs:
        raise ModelError("a joint law needs at least one outcome")
    read = Reader(pairs)
    return Outcomes(
        {
            key: Variable.of(read.column([row[key] for row, _ in pairs], f"at {quoted(key)}"))
            for key in pairs[0][0]
        },
        Column.of(read_probabilities([p for _, p in pairs], "a joint law", read)),
    )
