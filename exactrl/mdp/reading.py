"""Reading a user's table of transitions.

The table is read a column at a time. A model repeats a few numbers and a few lists of
probabilities, and each of those is read and checked once.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress, count
from operator import itemgetter, ne
from typing import Any, TypeVar

from exactrl.distributions import InfiniteLaw, Law
from exactrl.distributions.arguments import read_list
from exactrl.distributions.draws import Draw
from exactrl.distributions.mixtures import explicit
from exactrl.errors import ExactRLError, ModelError
from exactrl.mdp.columns import Columns, Names
from exactrl.mdp.outcomes import ENDED, Outcome, merged_outcomes, place_among
from exactrl.numbers import HoldsNumbers, Reader, Scalar, checked_probabilities, quoted, vanishes

Value = TypeVar("Value")
# A number, or each value of a finite law with its weight.
Reward = Scalar | list[tuple[Scalar, Scalar]]

_RULE = "the outcomes are a list of (probability, next state, reward)"
_HOW_TO_END = "To end the episode there, write [(1, None, 0)]."
_NO_CHOICE = (None,)


def read_columns(table: Mapping[Any, Any], places: dict[Hashable, int], read: Reader) -> Columns:
    names, lists = _by_pair(table)
    outcomes = _Outcomes(names, lists)
    probabilities, with_zeros = outcomes.probabilities(read)
    successors = outcomes.successors(places)
    rewards, with_laws = outcomes.rewards(read)
    with_repeats = compress(count(), map(ne, map(len, map(set, successors)), map(len, successors)))
    for k in sorted({*with_zeros, *with_laws, *with_repeats}):
        tidied = _tidied(zip(probabilities[k], successors[k], rewards[k], strict=True))
        probabilities[k], successors[k], rewards[k] = zip(*tidied, strict=True)
    return Columns(names, probabilities, successors, rewards, bool(read.draws))


def _by_pair(table: Mapping[Any, Any]) -> tuple[Names, list[Any]]:
    """Return the states and actions, and what is given as the outcomes of each pair."""
    actions: list[tuple[Hashable, ...]] = []
    lists = []
    for state, given in table.items():
        if type(given) is list or not isinstance(given, (dict, Mapping)):
            actions.append(_NO_CHOICE)
            lists.append(given)
        elif given:
            actions.append(tuple(given))
            lists += given.values()
        else:
            raise ModelError(f"state {quoted(state)} has no action. {_HOW_TO_END}")
    return Names(tuple(table), actions), lists


class _Outcomes:
    """The outcomes of all pairs, in one list. An error names the pair that it arose in."""

    def __init__(self, names: Names, lists: list[Any]) -> None:
        self._names = names
        if set(map(type, lists)) != {list} or not all(lists):
            lists = _each(_listed, lists, names.where)
        self._starts = list(accumulate(map(len, lists), initial=0))
        self._spans = list(map(slice, self._starts, self._starts[1:]))
        self._triples = triples = list(chain.from_iterable(lists))
        if not set(map(type, triples)) <= {tuple, list} or set(map(len, triples)) != {3}:
            _each(_require_triple, triples, self._where)

    def probabilities(self, read: Reader) -> tuple[list[tuple[Scalar, ...]], Iterable[int]]:
        """Return those of each pair, and the pairs that have a zero among them."""
        given = self._column(0)
        read.prepare(given)
        numbers = self._read_each(read, given)
        # Floats and exact numbers are checked by different rules, but never read as one object.
        keys = self._by_pair(map(id, numbers))
        checked = _once_each(
            lambda span: tuple(checked_probabilities(numbers[span], given[span], "", read)),
            keys,
            self._spans,
            self._names.where,
        )
        zeros = {key for key, row in checked.items() if any(map(vanishes, row))}
        with_zeros = compress(count(), map(zeros.__contains__, keys)) if zeros else ()
        return list(map(checked.__getitem__, keys)), with_zeros

    def successors(self, places: dict[Hashable, int]) -> list[tuple[int, ...]]:
        given, known = self._column(1), places | {None: ENDED}
        try:
            return self._by_pair(map(known.__getitem__, given))
        except (KeyError, TypeError):
            _each(
                lambda y: y is None or place_among(places, y, "the next state"), given, self._where
            )
            raise

    def rewards(self, read: Reader) -> tuple[list[tuple[Any, ...]], Iterable[int]]:
        """Return those of each pair, and the pairs that have a finite law among them."""
        read.prepare(column := self._column(2))
        rewards = self._read_each(lambda given: _reward(given, read), column)
        with_laws = []
        if list in set(map(type, rewards)):
            with_laws = [self._pair(i) for i, reward in enumerate(rewards) if type(reward) is list]
        return self._by_pair(rewards), with_laws

    def _read_each(self, function: Callable[[Any], Value], column: list[Any]) -> list[Value]:
        keys = list(map(id, column))
        return list(map(_once_each(function, keys, column, self._where).__getitem__, keys))

    def _column(self, place: int) -> list[Any]:
        return list(map(itemgetter(place), self._triples))

    def _by_pair(self, column: Iterable[Value]) -> list[tuple[Value, ...]]:
        whole = tuple(column)
        return [whole[span] for span in self._spans]

    def _pair(self, outcome: int) -> int:
        return bisect_right(self._starts, outcome) - 1

    def _where(self, outcome: int) -> str:
        return self._names.where(self._pair(outcome))


def _once_each(
    function: Callable[[Any], Value],
    keys: Sequence[Hashable],
    items: Sequence[Any],
    where: Callable[[int], str],
) -> dict[Hashable, Value]:
    """Apply the function to one item for each key. An error begins with the item's place."""
    found = dict(zip(keys, items, strict=True))
    try:
        for key, item in found.items():
            found[key] = function(item)
    except ExactRLError as error:
        raise error.at(where(keys.index(key))) from None
    return found


def _each(
    function: Callable[[Any], Value], items: Sequence[Any], where: Callable[[int], str]
) -> list[Value]:
    return list(_once_each(function, range(len(items)), items, where).values())


def _listed(given: Any) -> list[Any]:
    if not (outcomes := read_list(given, _RULE)):
        raise ModelError(f"there is no outcome. {_HOW_TO_END}")
    return outcomes


def _require_triple(outcome: Any) -> None:
    if not isinstance(outcome, (tuple, list)) or len(outcome) != 3:
        raise ModelError(f"{_RULE}, and {quoted(outcome)} is not one")


def _reward(given: Any, read: Reader) -> Reward:
    # Asking the abstract class about each reward would take as long as reading it.
    if not (isinstance(given, HoldsNumbers) and isinstance(given, Law)):
        return read(given, "the reward")
    law = explicit(given, read, "the reward")
    if isinstance(law, InfiniteLaw):
        return _drawn(law, read)
    return list(zip(*(column.values() for column in law.masses), strict=True))


def _drawn(law: InfiniteLaw, read: Reader) -> Scalar:
    if id(law) not in read.draws:
        for x in law.scalars():
            read(x, "the reward")  # Its symbols must not clash with the model's.
        read.draws[id(law)] = Draw(law).value
    return read.draws[id(law)]


def _tidied(given: Iterable[tuple[Scalar, int, Reward]]) -> list[Outcome]:
    """Give each value of a law an outcome, merge those that agree, and drop the impossible."""
    outcomes = []
    for p, y, reward in given:
        if isinstance(reward, list):
            outcomes += [Outcome(p * weight, y, value) for value, weight in reward]
        else:
            outcomes.append(Outcome(p, y, reward))
    if len({outcome.successor for outcome in outcomes}) < len(outcomes):
        outcomes = merged_outcomes(outcomes)
    return [outcome for outcome in outcomes if not vanishes(outcome.probability)]
