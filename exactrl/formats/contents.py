"""What a file says, and the arguments of `load` that choose among its rewards and labels."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from flint import fmpq

from exactrl.errors import ModelError
from exactrl.numbers import Scalar, listed, quoted


class Contents(NamedTuple):
    """What a file says, in the form that `MDP` takes. None stands for what it does not say."""

    transitions: dict[Any, Any]
    gamma: Scalar | None
    start: Any


class Request(NamedTuple):
    """The arguments of `load` that say what is paid, and when episodes end."""

    reward: str | None
    until: str | None
    reach: str | None

    def chosen(self, names: Collection[str]) -> str | None:
        """Return the name of the reward model that is paid, if one is."""
        if self.reach is not None or (self.reward is None and not names):
            return None
        if self.reward is None and len(names) == 1:
            return next(iter(names))
        known = listed(list(names), quoted, "names")
        if self.reward is None:
            raise ModelError(f"there are several reward models: {known}. Choose one with reward=.")
        if self.reward not in names:
            others = f"the reward models are {known}" if names else "the model has no rewards"
            raise ModelError(f"there is no reward model {quoted(self.reward)}; {others}")
        return self.reward

    def applied(
        self, transitions: dict[int, Any], labels: Mapping[str, Collection[int]]
    ) -> Contents:
        """End the episodes at the labelled states, and start evenly in those labelled init."""
        for label, paid in ((self.until, 0), (self.reach, 1)):
            if label is not None and label not in labels:
                known = listed(list(labels), quoted, "labels")
                others = f"the labels are {known}" if labels else "the model has no labels"
                raise ModelError(f"there is no label {quoted(label)}; {others}")
            for state in () if label is None else labels[label]:
                transitions[state] = {action: [(1, None, paid)] for action in transitions[state]}
        initial = set(labels.get("init") or [0])
        return Contents(transitions, None, dict.fromkeys(initial, fmpq(1, len(initial))))
