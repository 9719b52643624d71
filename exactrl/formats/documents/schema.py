"""The library's own schema for a model, which TOML and JSON share."""

from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from flint import fmpq

from exactrl.distributions.draws import law_drawn
from exactrl.errors import ExactRLError, ModelError
from exactrl.formats.contents import Contents
from exactrl.formats.documents.parameters import declaration, keyed, read_parameters
from exactrl.formats.documents.reward_laws import law_table, read_law
from exactrl.formats.documents.tables import by_name, require_keys, require_rows, require_table
from exactrl.formats.names import name_text, read_name
from exactrl.formats.numerals import Numerals, Speller, symbols_by_name
from exactrl.formats.text import within
from exactrl.mdp import MDP
from exactrl.mdp.outcomes import ENDED, Choice, where
from exactrl.numbers import NOUGHT, NumberLike, Scalar, quoted, read_count, vanishes
from exactrl.numbers.algebra.ranges import gamma

VERSION = 1
END = "(end)"

_LARGEST_BARE_INTEGER = 2**53  # Many readers of JSON hold every number as a double.


def read_document(document: Any) -> Contents:
    _require_version(require_table(document, "a model"))
    require_keys(document, ["version", "states"], ["description", "gamma", "start", "parameters"])
    declared = read_parameters(document.get("parameters", {}))
    read = _Reading(Numerals(declared if "γ" in declared else {"gamma": gamma} | declared))
    states = by_name(require_table(document["states"], "states"))
    transitions = {state: read.actions(state, entry) for state, entry in states.items()}
    with within("gamma"):
        discount = read.number(document["gamma"]) if "gamma" in document else None
    with within("start"):
        start = read.start(document["start"]) if "start" in document else None
    return Contents(transitions, discount, start)


def _require_version(document: dict[str, Any]) -> None:
    if "version" not in document:
        raise ModelError(f"the key version is missing. A model begins with version = {VERSION}.")
    version = read_count(document["version"], "the version", 1)
    if version > VERSION:
        raise ModelError(
            f"the file has format version {quoted(version)}, and this exactrl reads version "
            f"{VERSION}. Upgrade exactrl."
        )


class _Reading:
    def __init__(self, numerals: Numerals) -> None:
        self._numerals, self._integers = numerals, cache(fmpq)  # The MDP reads each object once.

    def number(self, given: Any) -> Scalar:
        if type(given) is int:
            return self._integers(given)
        if not isinstance(given, str | Decimal):
            raise ModelError(f"{quoted(given)} is not a number")
        return self._numerals(str(given))

    def probabilities(self, given: Sequence[Any]) -> Sequence[NumberLike]:
        exact = list(map(self.number, given))
        decimals = [x for x in given if isinstance(x, Decimal)]
        if not decimals or vanishes(sum(exact, NOUGHT) - 1):
            return exact
        # A program that wrote floats could not make them sum to 1, so the float rule applies.
        if any(Decimal(repr(float(x))) != x for x in decimals):
            return exact
        return [
            float(x) if isinstance(x, Decimal) else p for x, p in zip(given, exact, strict=True)
        ]

    def start(self, given: Any) -> Any:
        if not isinstance(given, dict):
            return read_name(given)
        return dict(zip(by_name(given), self.probabilities(list(given.values())), strict=True))

    def actions(self, state: Hashable, given: Any) -> dict[Hashable, Any]:
        action, table = None, {}
        try:
            for action, rows in (
                by_name(given) if isinstance(given, dict) else {None: given}
            ).items():
                table[action] = self._outcomes(rows)
        except ExactRLError as error:
            raise error.at(where(state, action)) from None
        return table

    def _outcomes(self, given: Any) -> list[tuple[Any, Any, Any]]:
        rows = require_rows(given, "probability", "next state", "reward")
        probabilities = self.probabilities([row[0] for row in rows])
        return [
            (p, None if successor in (END, None) else read_name(successor), self._reward(reward))
            for p, (_, successor, reward) in zip(probabilities, rows, strict=True)
        ]

    def _reward(self, given: Any) -> Any:
        return read_law(given, self.number, self.probabilities)


def document_of(mdp: MDP) -> dict[str, Any]:
    symbols = keyed(symbols_by_name(mdp))
    spell = Speller(symbols)
    keys = list(map(name_text, mdp.states))
    names = [
        x if type(x) is int and abs(x) < _LARGEST_BARE_INTEGER else key
        for x, key in zip(mdp.states, keys, strict=True)
    ]

    def number(x: Scalar) -> int | str:
        if isinstance(x, fmpq) and x.q == 1 and abs(x.p) < _LARGEST_BARE_INTEGER:
            return int(x.p)
        return spell(x)

    def reward(r: Scalar) -> Any:
        return law_table(law, number) if (law := law_drawn(r)) else number(r)

    def rows(choice: Choice) -> list[list[Any]]:
        return [
            [number(p), END if y == ENDED else names[y], reward(r)] for p, y, r in choice.outcomes
        ]

    def actions(choices: Sequence[Choice]) -> Any:
        if len(choices) == 1 and choices[0].action is None:
            return rows(choices[0])
        return {name_text(choice.action): rows(choice) for choice in choices}

    law = {place: p for place, p in enumerate(mdp.start_weights) if not vanishes(p)}
    start = {keys[x]: number(p) for x, p in law.items()} if len(law) > 1 else names[min(law)]
    document = {"version": VERSION, "gamma": number(mdp.discount), "start": start}
    if symbols:
        document["parameters"] = {key: declaration(key, x) for key, x in symbols.items()}
    document["states"] = dict(zip(keys, map(actions, mdp.choices), strict=True))
    return document
