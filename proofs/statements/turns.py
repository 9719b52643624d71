"""Sharing the time of one check between the search and the prover."""

import math
from time import monotonic

from proofs.provers.runs.attempts import Attempts
from proofs.provers.runs.solver import Z3
from proofs.search.refuter import Search

# No proof is begun before this many trials, and none is accepted without some.
FIRST_TRIALS, _FEWEST_TRIALS = 100, 20
_FIRST_SECONDS, _TURN_SECONDS = 0.25, 0.05
# Early on the search has as much time as the prover, as most counterexamples come soon.
_EARLY_SECONDS, _EARLY_PART = 2.5, 0.25
# After that it has this share of the prover's time.
_LATER_SHARE = 0.1
# An early step of the prover may last so long, and so many times all the steps before it.
_STEP_SECONDS, _STEP_GROWTH = 1, 2
_KEPT_PART, _MOST_KEPT = 0.3, 10


class Turns:
    """Lets the two work in turns, until one succeeds, the prover gives up, or the time is up.

    A step of the prover cannot be paused, and on a false claim it may take many seconds. So an
    early step that is far longer than those before is cut short. If that spoils the proof, the
    search has the rest of its early time at once, and the proof begins again.
    """

    def __init__(self, search: Search, seconds: float, expects_proof: bool) -> None:
        self._search, self._deadline = search, monotonic() + seconds
        self._early = 0 if expects_proof else min(_EARLY_SECONDS, seconds * _EARLY_PART)
        self._end_of_step = math.inf
        self.attempts = self._new_attempts()

    def _new_attempts(self) -> Attempts:
        return Attempts(self._search.trials.function, self._search.domains, self._search.offer)

    def take(self, z3: Z3) -> None:
        search, deadline = self._search, self._deadline
        search.draw(deadline, _FEWEST_TRIALS)
        search.draw(min(deadline, monotonic() + _FIRST_SECONDS), FIRST_TRIALS)
        if search.drawn < FIRST_TRIALS:  # The claim is slow, so one step may take all the time.
            deadline -= min((deadline - monotonic()) * _KEPT_PART, _MOST_KEPT)
        if not self._alternate(z3, deadline):
            self._draw_for(self._early)
            self.attempts = self._new_attempts()
            self._alternate(z3, deadline)

    def _alternate(self, z3: Z3, deadline: float) -> bool:
        """Return False if the proof was spoilt by cutting a step short."""
        search, attempts = self._search, self.attempts
        steps = attempts.work(z3, lambda: min(deadline, self._end_of_step))
        proved_for = unpaid = 0.0
        goes_on = True
        while goes_on and not (search.is_over or search.trials.fault or monotonic() > deadline):
            start, obstacles = monotonic(), len(attempts.obstacles)
            longest = _STEP_SECONDS + _STEP_GROWTH * proved_for
            self._end_of_step = start + longest if self._early > 0 else math.inf
            goes_on = next(steps, False) is None
            now = monotonic()
            if self._end_of_step < now < deadline and len(attempts.obstacles) > obstacles:
                return False
            proved_for, unpaid = proved_for + now - start, unpaid + now - start
            if goes_on and unpaid > _TURN_SECONDS and not self._is_proved:
                self._draw_for(max(min(unpaid, self._early), unpaid * _LATER_SHARE))
                unpaid = 0
        return True

    @property
    def _is_proved(self) -> bool:
        return any(proof.is_complete for proof in self.attempts.proofs)

    def _draw_for(self, seconds: float) -> None:
        self._early = max(self._early - seconds, 0)
        self._search.draw(min(self._deadline, monotonic() + seconds))
