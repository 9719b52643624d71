"""The search for a counterexample."""

import math
from collections.abc import Callable, Mapping, Sequence
from time import monotonic
from typing import NoReturn

from flint import fmpq

from exactrl.numbers import show
from proofs.claims.choices import Choices
from proofs.claims.deadlines import finishes
from proofs.claims.domains import Domain, decode
from proofs.claims.runs import Ending
from proofs.claims.verdicts import assignments
from proofs.search.edits import replaying
from proofs.search.probes import (
    MEASURED,
    Gauge,
    Probe,
    Values,
    Walk,
    absolute,
    are_rational,
    balanced,
    closeness,
    relative,
    untied,
)
from proofs.search.rounds import Round, start_of
from proofs.search.shrinking import Shrinker
from proofs.search.trials import Trials, plain

_FAULTS_BEFORE_GIVING_UP = 200
_MOST_SHRINKING_TRIALS = 5000
_LEAST_SHRINKING_SECONDS = 2
# An absolute margin mostly sinks to small inputs, so it has fewer turns.
_USUAL = (balanced, untied(relative), balanced)
_GAUGES = (*_USUAL, *_USUAL, untied(absolute), *_USUAL, relative, *_USUAL, *_USUAL, absolute)


class Search:
    """A search that can be paused, and that takes others' candidates.

    Attributes:
        round: The round in hand.
        drawn: The number of trials in all rounds so far. Others' candidates are not among them.
        found: The latest choices that refuted the claim.
        nearest: The trial that ranks highest by `yardstick`.
    """

    gauges: Sequence[Gauge] = _GAUGES
    yardstick = staticmethod(closeness)

    def __init__(
        self, trials: Trials, domains: Mapping[str, Domain], seed: int, round: int = 0
    ) -> None:
        self.trials, self.domains, self.seed = trials, domains, seed
        self.round, self.drawn = round, start_of(round)
        self.found: Choices | None = None
        self.nearest: Probe | None = None
        self._highest = fmpq()
        self._walk: Walk[NoReturn] | None = None
        self._last: Probe | None = None

    @property
    def is_over(self) -> bool:
        trials = self.trials
        is_hopeless = trials.endings[Ending.FAULT] == trials.count >= _FAULTS_BEFORE_GIVING_UP
        return self.found is not None or trials.is_erratic or (is_hopeless and not self.round)

    def _probe(self, choices: Choices, is_own: bool = True) -> Probe:
        arguments = decode(self.domains, choices)
        # Sound code may not suit irrational numbers: it may hash them, say.
        is_excused = is_own and not are_rational(choices.values)
        ended = self.trials.attempt(arguments, Ending.UNDECIDED if is_excused else Ending.FAULT)
        probe = Probe(choices.values, choices.slots, ended.ending, ended.relation)
        if self._ends_at(probe):
            self.found = choices
        elif self.found is None:
            self._note(probe)
        return probe

    def _ends_at(self, probe: Probe) -> bool:
        return probe.ending is Ending.FAILED

    def _note(self, probe: Probe) -> None:
        tier, height = probe.rank(self.yardstick)
        if tier == MEASURED and (self.nearest is None or height > self._highest):
            self.nearest, self._highest = probe, height

    def recall(self, values: Values) -> None:
        """Run again a trial that was counted elsewhere."""
        choices, trials = replaying(values), self.trials
        count, endings = trials.count, trials.endings.copy()
        self._probe(choices)
        trials.count, trials.endings = count, endings

    def nearest_miss(self) -> list[str]:
        """Describe the trial that came closest to failing without a tie."""
        if self.nearest is None:
            return []
        small, large = self.nearest.sides(self.yardstick)
        point = assignments(plain(self.arguments(self.nearest.values)))
        return [f"the nearest miss was {show(small)} against {show(large)}, at", *point]

    def skip_to(self, round: int) -> None:
        self.round, self.drawn, self._walk = round, start_of(round), None

    def offer(self, values: Values) -> None:
        """Try the arguments that these choices decode to."""
        self._probe(Choices.of(values), is_own=False)

    def draw(self, deadline: float, evaluations: float = math.inf) -> None:
        """Search until the deadline, or until so many trials have been drawn in all."""
        trials = self.trials
        while not self.is_over and self.drawn < evaluations:
            if self.drawn and monotonic() >= deadline:
                return
            if self._walk is None or self._last is None:
                self._walk = Round(
                    trials.function, self.domains, self.seed, self.round, self.gauges
                ).walk()
                choices = next(self._walk)
            else:
                choices = self._walk.send(self._last)
            self._last = probe = self._probe(choices)
            self.drawn += 1
            if self.drawn == 1 and self.found is None:
                trials.require_repeatable(self.arguments(probe.values), probe.ending)
            if self.drawn == start_of(self.round + 1):
                self.skip_to(self.round + 1)

    def arguments(self, values: Values) -> Mapping[str, object]:
        return decode(self.domains, Choices.of(values))

    def conduct(self, work: Callable[[], object], deadline: float) -> bool:
        """Do the work, shrink any witness, and return whether the work ended by itself."""
        if not (has_ended := finishes(work, deadline)):
            self.trials.note_interruption()
            self._walk = None
        self.conclude(deadline)
        return has_ended

    def conclude(self, deadline: float) -> None:
        """Shrink the witness, if there is one."""
        if self.found is not None:
            deadline = max(deadline, monotonic() + _LEAST_SHRINKING_SECONDS)
            finishes(lambda: self._shrink(deadline), deadline)

    def _shrink(self, deadline: float) -> None:
        trials = self.trials
        assert self.found is not None
        last = trials.count + _MOST_SHRINKING_TRIALS
        Shrinker(
            self.found,
            lambda choices: self._ends_at(self._probe(choices)),
            lambda: trials.count >= last or monotonic() > deadline,
        ).shrink()
        self._confirm(self.found)

    def _confirm(self, found: Choices) -> None:
        self.trials.require_repeatable(self.arguments(found.values), Ending.FAILED)


def search(
    trials: Trials, domains: Mapping[str, Domain], deadline: float, seed: int, evaluations: float
) -> None:
    """Look for a counterexample, and leave the smallest one found in `trials`."""
    hunt = Search(trials, domains, seed)
    hunt.conduct(lambda: hunt.draw(deadline, evaluations), deadline)
