"""Reading Storm's DRN format."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import sympy

from exactrl.errors import ExactRLError, ModelError
from exactrl.formats.contents import Contents, Request
from exactrl.formats.explicit.values import Values, action_names, read_index, require_count
from exactrl.formats.numerals import Numerals
from exactrl.formats.text import at_line, read_text, within
from exactrl.numbers import NOUGHT, Scalar, quoted
from exactrl.numbers.algebra.ranges import gamma

NO_LABEL = "__NOLABEL__"
DISCOUNT_NOTE = "// exactrl discount:"

_SECTIONS = "type value_type parameters placeholders reward_models nr_states nr_choices model"
_SECTION = re.compile(r"\s*@(\w*)\s*:?(.*)")
_ENTRY = re.compile(r"(state|action)\s+([^\s\[]+)\s*(?:\[([^\]]*)\])?\s*(.*)")
_LABEL = re.compile(r'"([^"]+)"|([^\s"]+)')
_VALUE_TYPES = ("double", "rational", "parametric")


class _Section(NamedTuple):
    place: str
    lines: dict[int, str]

    @property
    def words(self) -> list[str]:
        return " ".join(self.lines.values()).split()

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(slots=True)
class _Action:
    line: int
    label: str | None
    rewards: list[Scalar]
    successors: list[int] = field(default_factory=list)
    probabilities: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _State:
    line: int
    rewards: list[Scalar]
    actions: list[_Action] = field(default_factory=list)


def read_drn(path: Path, request: Request, symbols: dict[str, sympy.Symbol]) -> Contents:
    """A parameter that is named like one of `symbols` is that symbol."""
    lines = read_text(path).split("\n")
    header, first = _header(path, lines)
    is_chain = _one_of(header["type"], ("dtmc", "mdp"), "model type") == "dtmc"
    kind = (
        _one_of(header["value_type"], _VALUE_TYPES, "value type") if "value_type" in header else ""
    )
    absent = _Section(str(path), {})
    names = header.get("parameters", absent).words
    parameters = {name: symbols.get(name, sympy.Symbol(name)) for name in names}
    values = Values(parameters, is_rounded=kind in ("", "double"))
    for number, line in header.get("placeholders", absent).lines.items():
        with within(at_line(path, number)):
            placeholder, colon, text = (part.strip() for part in line.partition(":"))
            if not colon or not placeholder.startswith("$"):
                raise ModelError(f"a placeholder is written '$name : value', not {quoted(line)}")
            values.define(placeholder, text)
    with within(header["nr_states"].place):
        count = read_index(header["nr_states"].text, "the number of states")
        if not 0 < count <= len(lines):
            raise ModelError(f"the header claims {count:,} states, in {len(lines):,} lines")

    body = _Body(path, values, count, is_chain)
    body.read(lines, first)
    with within(header["nr_states"].place):
        require_count(count, len(body.states), "states")
    if section := header.get("nr_choices"):
        with within(section.place):
            claimed = read_index(section.text, "the number of choices")
            require_count(claimed, sum(len(state.actions) for state in body.states), "choices")
    section = header.get("reward_models", absent)
    with within(section.place):
        names = _reward_names(section, body.reward_count)
        paid = request.chosen(names)
    transitions = body.transitions(None if paid is None else names.index(paid))
    with within(path):
        contents = request.applied(transitions, body.labels)
    return contents._replace(gamma=_noted_discount(path, lines[:first], parameters))


def _header(path: Path, lines: list[str]) -> tuple[dict[str, _Section], int]:
    """Return the sections, and the number of lines up to and including @model."""
    header: dict[str, _Section] = {}
    section = None
    for number, whole in enumerate(lines, 1):
        line, place = whole.partition("//")[0], at_line(path, number)
        if opening := _SECTION.match(line):
            name, line = opening.groups()
            if name not in _SECTIONS.split():
                known = _SECTIONS.replace(" ", ", @")
                raise ModelError(f"{place}: {quoted('@' + name)} is not one of @{known}")
            if name in header:
                raise ModelError(f"{place}: @{name} occurs twice")
            if name == "model":
                if line.strip():
                    raise _misplaced(line.strip()).at(place)
                if missing := [x for x in ("type", "nr_states") if x not in header]:
                    raise ModelError(f"{place}: @{missing[0]} must come before @model")
                return header, number
            section = header[name] = _Section(place, {})
        if line.strip():
            if section is None:
                raise ModelError(f"{place}: DRN begins with '@type: ...', not {quoted(line)}")
            section.lines[number] = line
    raise ModelError(f"{path}: there is no @model section")


def _one_of(section: _Section, known: tuple[str, ...], noun: str) -> str:
    if section.text.lower() not in known:
        raise ModelError(
            f"{section.place}: the {noun} is {quoted(section.text)}, and those that can be read "
            f"are {', '.join(known)}"
        )
    return section.text.lower()


def _reward_names(section: _Section, count: int | None) -> list[str]:
    names = section.words
    if len(set(names)) < len(names):
        raise ModelError(f"a name occurs twice among the reward models {quoted(section.text)}")
    if count is None or count == len(names):
        return names
    if not names:
        return [""] if count == 1 else [f"rew{place}" for place in range(count)]
    # Storm ends each name with a space, and one name may be empty.
    spaced = next(iter(section.lines.values())).split(" ")[:count]
    if len(spaced) == count == len(names) + 1 and [name for name in spaced if name] == names:
        return spaced
    raise ModelError(f"{len(names)} reward models are named, and the model gives {count} rewards")


def _noted_discount(
    path: Path, header: list[str], parameters: dict[str, sympy.Symbol]
) -> Scalar | None:
    for number, line in enumerate(header, 1):
        if line.strip().startswith(DISCOUNT_NOTE):
            with within(at_line(path, number)):
                return Numerals({"gamma": gamma, **parameters})(line.partition(":")[2].strip())
    return None


class _Body:
    """The lines after @model."""

    def __init__(self, path: Path, values: Values, count: int, is_chain: bool) -> None:
        self._path, self._values, self._count, self._is_chain = path, values, count, is_chain
        self._vectors: dict[str, list[Scalar]] = {}
        self.states: list[_State] = []
        self.labels: dict[str, list[int]] = {}
        self.reward_count: int | None = None

    def read(self, lines: list[str], first: int) -> None:
        action = None
        for number, whole in enumerate(lines[first:], first + 1):
            line = whole.partition("//")[0].strip()
            try:
                if line[:1].isdigit():
                    successor, colon, probability = map(str.strip, line.partition(":"))
                    if not colon or action is None:
                        raise _misplaced(line)
                    action.successors.append(read_index(successor, "the next state", self._count))
                    action.probabilities.append(probability)
                    self._values.exact(probability)  # A bad number is reported at its own line.
                elif line:
                    action = self._entry(number, line)
            except ExactRLError as error:
                raise error.at(at_line(self._path, number)) from None

    def _entry(self, number: int, line: str) -> _Action | None:
        if not (entry := _ENTRY.fullmatch(line)):
            raise _misplaced(line)
        keyword, name, vector, rest = entry.groups()
        rewards = self._rewards(vector)
        if keyword == "state":
            if read_index(name, "the state", self._count) != len(self.states):
                raise ModelError(f"state {len(self.states)} comes next, not state {name}")
            if "[" in rest.partition('"')[0]:
                raise ModelError(
                    f"rewards go in one pair of brackets before the labels: {quoted(line)}"
                )
            for in_quotes, bare in _LABEL.findall(rest) if rest else ():
                self.labels.setdefault(in_quotes or bare, []).append(len(self.states))
            self.states.append(_State(number, rewards))
            return None
        if rest or not self.states:
            raise _misplaced(line)
        actions = self.states[-1].actions
        if self._is_chain and actions:
            raise ModelError("a state of a DTMC has one action, and this is a second")
        is_unlabelled = name == NO_LABEL or (self._is_chain and name == "0")
        actions.append(_Action(number, None if is_unlabelled else name, rewards))
        return actions[-1]

    def _rewards(self, vector: str | None) -> list[Scalar]:
        if not vector:
            return []
        if vector in self._vectors:
            return self._vectors[vector]
        rewards = self._vectors[vector] = [
            self._values.reward(x.strip()) for x in vector.split(",")
        ]
        self.reward_count = self.reward_count or len(rewards)
        if len(rewards) != self.reward_count:
            raise ModelError(
                f"this line has {len(rewards)} rewards, and earlier lines have {self.reward_count}"
            )
        return rewards

    def transitions(self, paid: int | None) -> dict[int, Any]:
        """Return the table in which a step pays the state's reward plus the action's."""

        def part(rewards: list[Scalar]) -> Scalar:
            return rewards[paid] if rewards and paid is not None else NOUGHT

        def outcomes(state: _State, action: _Action) -> list[tuple[Scalar, int, Scalar]]:
            reward = part(state.rewards) + part(action.rewards)
            try:
                row = self._values.probabilities(tuple(action.probabilities))
            except ExactRLError as error:
                raise error.at(at_line(self._path, action.line)) from None
            return [(p, y, reward) for p, y in zip(row, action.successors, strict=True)]

        table = {}
        for index, state in enumerate(self.states):
            if not state.actions:
                raise ModelError(f"{at_line(self._path, state.line)}: state {index} has no action")
            names = action_names([action.label for action in state.actions])
            table[index] = {
                name: outcomes(state, action)
                for name, action in zip(names, state.actions, strict=True)
            }
        return table


def _misplaced(line: str) -> ModelError:
    return ModelError(
        f"{quoted(line)} is not expected here. Each 'state N [rewards] labels' is followed by "
        "'action NAME [rewards]', and that by lines 'N : probability'."
    )
