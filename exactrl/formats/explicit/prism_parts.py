"""Finding the parts of a PRISM model: files side by side, or the sections of one file."""

import glob
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from exactrl.errors import ExactRLError, ModelError
from exactrl.formats.explicit.values import is_index
from exactrl.formats.text import at_line, read_text
from exactrl.numbers import quoted

_TRANSITIONS, LABELS = "Transitions", "Labels"
STATE_REWARDS, TRANSITION_REWARDS = "State rewards", "Transition rewards"
_KINDS = {
    "lab": LABELS,
    **dict.fromkeys(["srew", "rews", "state.rew"], STATE_REWARDS),
    **dict.fromkeys(["trew", "rewt", "trans.rew"], TRANSITION_REWARDS),
}
_HEADING = re.compile(
    r"# (?:Reward structure(?: \"(?P<name>[^\"]*)\")?|Transitions \((?P<type>\w+)\)"
    r"|(?P<kind>Transitions|States|Observations|Labels|State rewards|Transition rewards))"
)

Words = list[str]


@dataclass
class Part:
    """A file, or a section of a combined one: the words of each line, by its number."""

    path: Path
    kind: str
    name: str
    lines: dict[int, Words] = field(default_factory=dict)

    def take_header(self) -> tuple[str, Words]:
        if not self.lines:
            raise ModelError(f"{self.path}: the {self.kind.lower()} have no header line")
        number = next(iter(self.lines))
        return at_line(self.path, number), self.lines.pop(number)

    def each(self, take: Callable[[int, Words], None]) -> None:
        for number, words in self.lines.items():
            try:
                take(number, words)
            except ExactRLError as error:
                raise error.at(at_line(self.path, number)) from None


def parts_of(path: Path) -> list[Part]:
    """Return the transitions, and then every other part of the model."""
    parts = _parts(path, _TRANSITIONS, "")
    return parts + _companions(path) if path.suffix.lower() == ".tra" else parts


def _companions(path: Path) -> list[Part]:
    """PRISM writes several reward structures as NAME1.srew, NAME2.srew and so on."""
    parts = []
    for other in sorted(path.parent.glob(f"{glob.escape(path.stem)}*")):
        number, _, ending = other.name.removeprefix(path.stem).partition(".")
        kind = _KINDS.get(ending.lower())
        is_numbered = is_index(number) and kind != LABELS
        if kind and (
            not number or (is_numbered and not path.with_stem(path.stem + number).exists())
        ):
            parts += _parts(other, kind, number)
    return parts


def _parts(path: Path, kind: str, name: str) -> list[Part]:
    parts = [Part(path, kind, name)]
    for number, line in enumerate(read_text(path).split("\n"), 1):
        text, comment, _ = line.partition("#")
        if words := text.split():
            parts[-1].lines[number] = words
        elif comment and line.strip() == "#END":
            parts[-1].lines[number] = ["#END"]
        elif heading := _HEADING.fullmatch(" ".join(line.split())):
            if heading["type"] not in (None, "DTMC", "MDP"):
                raise unread_type(heading["type"]).at(at_line(path, number))
            if parts[-1].lines:
                parts.append(Part(path, kind, ""))
            if heading["kind"] and (len(parts) > 1 or heading["kind"] == kind):
                parts[-1].kind = heading["kind"]
            elif heading["kind"]:
                raise ModelError(
                    f"{at_line(path, number)}: {kind.lower()} belong here, not {quoted(line)}"
                )
            elif not heading["type"]:
                unnamed = len({part.name for part in parts if part.kind == TRANSITION_REWARDS})
                parts[-1].name = heading["name"] or name or (str(unnamed + 1) if unnamed else "")
    if repeated := [part for part in parts[1:] if part.kind == _TRANSITIONS]:
        raise ModelError(f"{repeated[0].path}: a later section has no kind, or repeats transitions")
    return parts


def unread_type(name: str) -> ModelError:
    return ModelError(f"the model type is {quoted(name)}, and only a DTMC or an MDP can be read")
