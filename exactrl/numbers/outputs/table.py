"""The read-only mapping that results come in."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from flint import fmpq
from numpy.typing import NDArray

from exactrl.errors import NumberError, UnknownKey
from exactrl.numbers.algebra.forms import show
from exactrl.numbers.algebra.formula import Formula, Scalar
from exactrl.numbers.algebra.whole_parts import fingerprint
from exactrl.numbers.deferred import RATIONALS, Coprime, as_held
from exactrl.numbers.inputs.holders import HoldsNumbers
from exactrl.numbers.inputs.reading import read_extended
from exactrl.numbers.outputs.display import listed, quoted
from exactrl.numbers.outputs.exact import publish
from exactrl.numbers.signs.observers import wants_exact

_NUMBERS = (fmpq, Formula, float)


class Table(Mapping[Any, Any], HoldsNumbers):
    """Numbers or distributions, by state or by state and action.

    A number becomes a SymPy object when it is read, since that can cost more than finding it.
    """

    def __init__(self, places: Mapping[Hashable, int], entries: Sequence[Any]) -> None:
        self._places, self._entries = places, entries

    def stored(self, key: Hashable) -> Any:
        """Return an entry as the library holds it."""
        return self._entries[self._place(key)]

    def _place(self, key: Hashable) -> int:
        try:
            return self._places[key]
        except (KeyError, TypeError):
            keys = listed(list(self._places), quoted, "keys")
            raise UnknownKey(f"there is no entry for {quoted(key)}; the keys are {keys}") from None

    def stored_entries(self) -> dict[Hashable, Any]:
        """Return all the entries as the library holds them."""
        return {key: self._entries[place] for key, place in self._places.items()}

    def __getitem__(self, key: Hashable) -> Any:
        entries = self._entries if wants_exact() else as_held(self._entries)
        entry = entries[self._place(key)]
        if type(entry) is Coprime:
            return entry.expression()
        return publish(entry) if isinstance(entry, _NUMBERS) else entry

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Give NumPy the values, in order. Left to itself it would take the keys."""
        values = np.fromiter(self.values(), object, len(self))
        return values if dtype is None else values.astype(dtype)

    def scalars(self) -> Iterator[Scalar]:
        for entry in self._entries:
            if isinstance(entry, HoldsNumbers):
                yield from entry.scalars()
            elif not isinstance(entry, float):
                yield entry

    def mapped(self, function: Callable[[Scalar], Scalar]) -> Table:
        return Table(self._places, [mapped(entry, function) for entry in self._entries])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.keys() == other.keys() and all(self._agrees(other, key) for key in self)

    def held(self, key: Hashable) -> Any:
        """Return an entry as `stored` does, but leave a `Coprime` as it is."""
        return as_held(self._entries)[self._place(key)]

    def _agrees(self, other: Mapping[Any, Any], key: Hashable) -> bool:
        mine, theirs = self.held(key), other.held(key) if isinstance(other, Table) else other[key]
        if isinstance(mine, RATIONALS) and isinstance(theirs, (*RATIONALS, sympy.Rational)):
            return bool(mine.p == theirs.p and mine.q == theirs.q)  # Both are in lowest terms.
        mine, theirs = (fmpq(*x) if type(x) is Coprime else x for x in (mine, theirs))
        try:
            if isinstance(mine, _NUMBERS):
                theirs = read_extended(theirs, "", self)
        except NumberError:
            return False
        return bool(mine == theirs)

    def __hash__(self) -> int:
        held = as_held(self._entries)
        hashes = [fingerprint(x) if isinstance(x, (*_NUMBERS, Coprime)) else hash(x) for x in held]
        return hash(frozenset(zip(self._places, hashes, strict=True)))

    def __repr__(self) -> str:
        def text(key: Hashable) -> str:
            entry = self.stored(key)
            return f"{quoted(key)}: {show(entry) if isinstance(entry, _NUMBERS) else repr(entry)}"

        has_laws = any(not isinstance(entry, _NUMBERS) for entry in self._entries[:1])
        return f"{{{listed(list(self._places), text, 'entries', 4 if has_laws else 16)}}}"


def mapped(value: Any, function: Callable[[Scalar], Scalar]) -> Any:
    """Apply the function to each of the library's numbers in a result of any shape."""
    if isinstance(value, HoldsNumbers):
        return value.mapped(function)
    if type(value) in (list, tuple):
        return type(value)(mapped(part, function) for part in value)
    if type(value) is dict:
        return {key: mapped(part, function) for key, part in value.items()}
    return function(value) if isinstance(value, Formula) else value


def stored_entry(mapping: Mapping[Any, Any], key: Hashable) -> Any:
    """Look a key up, without a detour through SymPy where the mapping is a `Table`."""
    return mapping.stored(key) if isinstance(mapping, Table) else mapping[key]
