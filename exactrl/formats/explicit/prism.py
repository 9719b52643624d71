"""Reading PRISM's explicit files, and Storm's dialect of them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from exactrl.errors import ExactRLError, ModelError
from exactrl.formats.contents import Contents, Request
from exactrl.formats.explicit.prism_parts import (
    LABELS,
    STATE_REWARDS,
    TRANSITION_REWARDS,
    Part,
    Words,
    parts_of,
    unread_type,
)
from exactrl.formats.explicit.values import (
    Values,
    action_names,
    is_index,
    read_index,
    require_count,
)
from exactrl.formats.text import at_line, within
from exactrl.numbers import NOUGHT, Scalar, quoted

_DECLARED_LABEL = re.compile(r'([0-9]+)\s*=\s*"([^"]+)"')


@dataclass(slots=True)
class _Choice:
    line: int
    label: str | None
    successors: list[int] = field(default_factory=list)
    probabilities: list[str] = field(default_factory=list)


def read_prism(path: Path, request: Request) -> Contents:
    """Read a .tra file with the labels and rewards beside it, or a combined .pexp file."""
    first, *others = parts_of(path)
    found: dict[tuple[str, str], Part] = {}
    for part in others:
        if (earlier := found.setdefault((part.kind, part.name), part)) is not part:
            raise ModelError(f"{part.path} repeats the {part.kind.lower()} of {earlier.path}")
    model = _Model(first)
    names = dict.fromkeys(name for kind, name in found if kind.endswith("rewards"))
    with within(path):
        paid = request.chosen(names)
    rewards: dict[tuple[int, ...], Scalar] = {}
    for (kind, name), part in found.items():
        if kind.endswith("rewards") and name == paid:
            rewards |= model.rewards(part)
    labels = model.labels(found[LABELS, ""]) if (LABELS, "") in found else {}
    transitions = model.transitions(rewards)
    with within(path):
        return request.applied(transitions, labels)


class _Model:
    """The transitions, and the reading of the other parts against them."""

    def __init__(self, part: Part) -> None:
        self._path, self._values = part.path, Values({}, is_rounded=True)
        self._choices: dict[int, dict[int, _Choice]] = {}
        place, header = part.take_header()
        self._is_storms = len(header) == 1 and header[0].isalpha()
        with within(place):
            if self._is_storms and header[0].lower() not in ("dtmc", "mdp"):
                raise unread_type(header[0])
            if not self._is_storms and (
                len(header) not in (2, 3) or not all(map(is_index, header))
            ):
                raise ModelError(
                    "the header is 'states transitions' for a DTMC, or 'states choices transitions'"
                    f" for an MDP, not {quoted(' '.join(header))}"
                )
            self._is_chain = len(header) == 2 or header[0].lower() == "dtmc"
            # A state with no line of its own loops, so a count alone could fill the memory.
            most = 2 * len(part.lines) + 1
            self._count = None if self._is_storms else int(header[0])
            if self._count is not None:
                require_count(int(header[-1]), len(part.lines), "transitions")
                _require_plausible(self._count, most)
        part.each(self._add)
        choices = [choice for row in self._choices.values() for choice in row.values()]
        with within(place):
            if len(header) == 3:
                require_count(int(header[1]), len(choices), "choices")
            named = (*self._choices, *(max(choice.successors) for choice in choices))
            self._size = self._count = self._count or max(named, default=-1) + 1
            _require_plausible(self._size, most)

    def _step(self, words: Words, value: str, optional: int = 0) -> tuple[int, int, int, Words]:
        """Return the state, the choice, the next state, and the words after them."""
        indices = 2 if self._is_chain else 3
        if not 0 <= len(words) - indices - 1 <= optional:
            form = f"state {'' if self._is_chain else 'choice '}next-state {value}"
            raise ModelError(f"a line is '{form}', not {quoted(' '.join(words))}")
        return (
            read_index(words[0], "the state", self._count),
            0 if self._is_chain else read_index(words[1], "the choice"),
            read_index(words[indices - 1], "the next state", self._count),
            words[indices:],
        )

    def _add(self, number: int, words: Words) -> None:
        state, index, successor, (probability, *action) = self._step(words, "probability", 1)
        self._values.exact(probability)  # A bad number is reported at its own line.
        # The actions of a chain belong to single transitions, and are no choice.
        label = None if self._is_chain else action[0] if action else str(index)
        row = self._choices.setdefault(state, {})
        choice = row.get(index) or row.setdefault(index, _Choice(number, label))
        if label != choice.label:
            raise ModelError(f"line {choice.line} names the same choice {quoted(choice.label)}")
        choice.successors.append(successor)
        choice.probabilities.append(probability)

    def rewards(self, part: Part) -> dict[tuple[int, ...], Scalar]:
        """Key the rewards by (state,), or by (state, choice, next state)."""
        rewards: dict[tuple[int, ...], Scalar] = {}
        if not self._is_storms:
            place, header = part.take_header()
            with within(place):
                size = 2 if self._is_chain or part.kind == STATE_REWARDS else 3
                if len(header) != size or header[0] != str(self._size):
                    raise ModelError(
                        f"the header must be {size} counts, beginning with the {self._size:,} "
                        f"states of {self._path.name}, and it is {quoted(' '.join(header))}"
                    )
                require_count(read_index(header[-1], "the count"), len(part.lines), "rewards")
        rows = self._choices.items() if part.kind == TRANSITION_REWARDS else ()
        steps = {
            (x, a, y) for x, row in rows for a, choice in row.items() for y in choice.successors
        }

        def add(_: int, words: Words) -> None:
            key: tuple[int, ...]
            if part.kind == TRANSITION_REWARDS:
                key = self._step(words, "reward")[:3]
                if key not in steps:
                    raise ModelError(f"{self._path.name} has no transition {' '.join(words[:-1])}")
            elif len(words) == 2:
                key = (read_index(words[0], "the state", self._count),)
            else:
                raise ModelError(f"a line is 'state reward', not {quoted(' '.join(words))}")
            if key in rewards:
                raise ModelError(f"the reward of {' '.join(words[:-1])} is given twice")
            rewards[key] = self._values.reward(words[-1])

        part.each(add)
        return rewards

    def labels(self, part: Part) -> dict[str, list[int]]:
        if ["#END"] in part.lines.values():
            names: dict[str, str] = {}
            while (words := part.take_header()[1]) != ["#END"]:
                names |= {name: name for name in words}
        else:
            place, words = part.take_header()
            declared = _DECLARED_LABEL.findall(header := " ".join(words))
            names = dict(declared)
            if _DECLARED_LABEL.sub("", header).strip() or len(set(names.values())) < len(declared):
                raise ModelError(
                    f'{place}: the header names each label once, as in 0="init" 1="deadlock", '
                    f"and it is {quoted(header)}"
                )
        labels: dict[str, list[int]] = {name: [] for name in names.values()}

        def add(_: int, words: Words) -> None:
            state, *keys = " ".join(words).replace(":", " ", 1).split() or words
            index = read_index(state, "the state", self._count)
            for key in keys:
                if key not in names:
                    raise ModelError(f"the label {quoted(key)} is not in the header")
                labels[names[key]].append(index)

        part.each(add)
        return labels

    def transitions(self, rewards: dict[tuple[int, ...], Scalar]) -> dict[int, Any]:
        """Return the table in which a step pays the state's reward plus the transition's."""

        def outcomes(x: int, index: int, choice: _Choice) -> list[tuple[Scalar, int, Scalar]]:
            try:
                if index >= len(self._choices[x]):
                    raise ModelError("a state's choices are numbered from 0, with no gap")
                row = self._values.probabilities(tuple(choice.probabilities))
            except ExactRLError as error:
                raise error.at(f"{at_line(self._path, choice.line)}: state {x}") from None
            paid = rewards.get((x,), NOUGHT)
            steps = zip(row, choice.successors, strict=True)
            return [
                (p, y, paid + rewards[x, index, y] if (x, index, y) in rewards else paid)
                for p, y in steps
            ]

        table = {}
        for x in range(self._size):
            if x not in self._choices:
                self._choices[x] = {0: _Choice(0, None if self._is_chain else "0", [x], ["1"])}
            row = sorted(self._choices[x].items())
            names = action_names([choice.label for _, choice in row])
            table[x] = {name: outcomes(x, *entry) for name, entry in zip(names, row, strict=True)}
        return table


def _require_plausible(count: int, most: int) -> None:
    if not 0 < count <= most:
        raise ModelError(f"the file claims {count:,} states, and its lines can name 1 to {most:,}")
