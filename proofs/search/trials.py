"""Running a claim on one set of arguments, and keeping count of what happened."""

import pickle
import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import numpy as np

from exactrl.numbers import Observer
from proofs.claims.arguments import for_witness
from proofs.claims.runs import Ending, Run, run
from proofs.claims.verdicts import assignments

_REPEATS = 16
_SECONDS_OF_REPEATS = 0.2
_TALLIES = {
    Ending.HELD: "held",
    Ending.EXCLUDED: "were outside its hypotheses",
    Ending.UNDECIDED: "could not be decided",
    Ending.FAULT: "went wrong",
}


@dataclass
class Trials:
    """The record of a claim's runs.

    Attributes:
        fault: The first error or inexact step, with its arguments.
        is_erratic: Whether the same arguments gave different results.
    """

    function: Callable[..., Any]
    count: int = 0
    endings: Counter[Ending] = field(default_factory=Counter)
    fault: str = ""
    is_erratic: bool = False
    _refuted: tuple[Mapping[str, Any], Callable[[], str]] | None = None
    _running: tuple[Mapping[str, Any], float] | None = None

    @property
    def refuting(self) -> Mapping[str, Any]:
        """The latest arguments that refuted the claim, as their domains built them."""
        return {} if self._refuted is None else self._refuted[0]

    @property
    def witness(self) -> dict[str, Any] | None:
        return None if self._refuted is None else plain(self.refuting)

    @property
    def failure(self) -> str:
        """The comparison that fails at the witness."""
        return "" if self._refuted is None else self._refuted[1]()

    def refutes(self, arguments: Mapping[str, Any]) -> bool:
        return self.attempt(arguments).ending is Ending.FAILED

    def attempt(self, arguments: Mapping[str, Any], fault: Ending = Ending.FAULT) -> Run:
        """Run the claim and count the run. One that goes wrong counts as `fault`."""
        ended = self._run(arguments)
        ending = fault if ended.ending is Ending.FAULT else ended.ending
        self.count += 1
        self.endings[ending] += 1
        if ending is Ending.FAULT and not self.fault:
            self._blame(ended.why(), arguments)
        if ending is Ending.FAILED:
            self._refuted = arguments, ended.why
        return ended

    def _run(self, arguments: Mapping[str, Any]) -> Run:
        self._running = arguments, monotonic()
        ended = run(self.function, arguments, Observer())
        self._running = None
        return ended

    def require_repeatable(self, arguments: Mapping[str, Any], ending: Ending) -> None:
        """Run the claim again, and withdraw any witness if it is not a function of its input."""
        deadline, seen = monotonic() + _SECONDS_OF_REPEATS, set()
        for _ in range(_REPEATS):
            again, compared, *_ = self._run(arguments)
            # A claim that seeds a global generator leaves it in the same state each time.
            generators = pickle.dumps((random.getstate(), np.random.get_state()))
            seen.add((repr(compared), generators))
            if again is not ending or len(seen) > 1:
                self.is_erratic, self._refuted = True, None
                self._blame("it is not deterministic: runs on the same input differ", arguments)
                return
            if monotonic() > deadline:
                return

    def note_interruption(self) -> None:
        """Blame the trial that was under way when the time ran out, if there was one."""
        if self._running:
            arguments, start = self._running
            self._blame(f"it does not return within {monotonic() - start:.1f} s", arguments)

    def _blame(self, cause: str, arguments: Mapping[str, Any]) -> None:
        self.fault = "\n".join([cause, *assignments(plain(arguments))])

    def summary(self) -> str:
        counts = {what: self.endings[ending] for ending, what in _TALLIES.items()}
        parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return f"no counterexample in {self.count:,} exact trials" + (parts and f": {parts}")


def plain(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: for_witness(x) for name, x in arguments.items()}
