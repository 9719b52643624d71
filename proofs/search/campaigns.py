"""A long search: on several workers, with a checkpoint, a line of progress, and Ctrl-C."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any

import sympy

from proofs.search.checkpoints import Checkpoint
from proofs.search.probes import closeness
from proofs.search.refuter import Search
from proofs.search.rounds import start_of
from proofs.search.workers import Report, local_pool, packed, play

INTERRUPTED = "it was interrupted"

_TURN_SECONDS = 0.1
# A short search starts no processes, and prints nothing.
_QUIET_SECONDS = 1
_MOST_FAILURES = 8
_TRIALS_BEFORE_SOLVING, _SECONDS_BEFORE_SOLVING = 1500, 3


_IS_A_PART = ContextVar("is_a_part", default=False)


@contextmanager
def as_parts() -> Iterator[None]:
    """Within the block, searches are parts of a larger job, and Ctrl-C ends the whole of it."""
    token = _IS_A_PART.set(True)
    try:
        yield
    finally:
        _IS_A_PART.reset(token)


class Campaign:
    """Plays the rounds in order, or takes them in order from workers, with the same result.

    Attributes:
        is_interrupted: Whether it was ended by Ctrl-C.
        notes: What the verdict should tell of how it went.
    """

    def __init__(self, search: Search, seconds: float, evaluations: float) -> None:
        self._search, self._evaluations, self._start = search, evaluations, monotonic()
        self._deadline = self._start + seconds
        self.is_interrupted = False
        self.notes: list[str] = []
        self._resources = ExitStack()
        self._checkpoint: Checkpoint | None = None
        self._solve: Callable[[], None] | None = None
        self._futures: dict[int, Future[Report]] = {}
        self._failures = 0
        self._status: Any = None

    def run(
        self,
        workers: int = 1,
        executor: Executor | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        solve: Callable[[], None] | None = None,
    ) -> None:
        """`solve` gives a solver its one turn."""
        search, self._solve = self._search, solve

        def work() -> None:
            if checkpoint is not None:
                self._checkpoint = Checkpoint(checkpoint, search)
                self._checkpoint.resume()
            try:
                with self._resources:
                    self._play(workers, executor)
            except KeyboardInterrupt:
                self.is_interrupted = True

        try:
            search.conduct(work, self._deadline)
        except KeyboardInterrupt:
            self.is_interrupted = True
        if self.is_interrupted and _IS_A_PART.get():
            raise KeyboardInterrupt
        if self.is_interrupted:
            self.notes.append(INTERRUPTED)

    @property
    def _goes_on(self) -> bool:
        search = self._search
        has_time = monotonic() < self._deadline or not search.drawn
        return has_time and not search.is_over and search.drawn < self._evaluations

    def _play(self, workers: int, executor: Executor | None) -> None:
        search = self._search
        while executor is None and self._goes_on:
            if workers > 1 and monotonic() > self._start + _QUIET_SECONDS:
                executor = self._resources.enter_context(local_pool(workers))
            self._take_a_turn()
        if executor is None:
            return
        self._resources.callback(self._take_what_is_ready)
        package, sent = packed(search), search.round
        while self._goes_on:
            # The round in hand is finished here, and so is one that a worker has lost.
            sent = max([sent, *self._futures])
            self._send(executor, package, max(sent + 1, search.round), workers)
            if (future := self._futures.get(search.round)) is None:
                self._take_a_turn()
            elif future.done():
                self._take(self._futures.pop(search.round))
            else:
                wait(self._running(), _TURN_SECONDS, FIRST_COMPLETED)
                self._attend()

    def _running(self) -> list[Future[Report]]:
        return [future for future in self._futures.values() if not future.done()]

    def _send(self, executor: Executor, package: bytes, first: int, workers: int) -> None:
        reports = filter(None, map(_report, self._futures.values()))
        if self._failures >= _MOST_FAILURES or any(report.has_witness for report in reports):
            return
        for round in range(first, first + workers - len(self._running())):
            if start_of(round) >= self._evaluations:
                return
            seconds = self._deadline - monotonic()
            try:
                self._futures[round] = executor.submit(
                    play, package, round, self._evaluations, seconds
                )
            except Exception as error:
                return self._lose(repr(error))

    def _lose(self, cause: str) -> None:
        self._failures += 1
        self.notes[:] = [f"the executor failed, and those rounds were played here: {cause}"]

    def _take(self, future: Future[Report]) -> None:
        search, report = self._search, _report(future)
        if report is None:
            return self._lose("cancelled" if future.cancelled() else repr(future.exception()))
        self._failures = 0
        self._absorb(report)
        if report.drawn == start_of(search.round + 1) and not report.has_witness:
            search.skip_to(search.round + 1)
            self._save()
        elif not search.is_over:
            self._evaluations = search.drawn = report.drawn

    def _absorb(self, report: Report) -> None:
        trials = self._search.trials
        trials.count += report.endings.total()
        trials.endings += report.endings
        trials.fault = trials.fault or report.fault
        if report.best is not None:
            self._search.recall(report.best)  # A worker's witness counts once it fails here too.

    def _take_what_is_ready(self) -> None:
        """When the time is up, a witness of a later round is better than none."""
        for future in self._futures.values():
            if not future.cancel() and (report := _report(future)) and not self._search.is_over:
                self._absorb(report)

    def _take_a_turn(self) -> None:
        search, round = self._search, self._search.round
        most = min(self._evaluations, start_of(round + 1))
        search.draw(min(self._deadline, monotonic() + _TURN_SECONDS), most)
        if search.round > round and not search.is_over:
            self._save()
        self._attend()

    def _save(self) -> None:
        if self._checkpoint:
            self._checkpoint.save()

    def _attend(self) -> None:
        search, elapsed = self._search, monotonic() - self._start
        # Another display may have taken over the stream.
        is_free = sys.stderr is sys.__stderr__ and sys.stderr is not None and sys.stderr.isatty()
        if self._status or (elapsed > _QUIET_SECONDS and is_free):
            self._show(elapsed)
        is_due = search.drawn >= _TRIALS_BEFORE_SOLVING or elapsed > _SECONDS_BEFORE_SOLVING
        if self._solve and is_due and self._goes_on:
            solve, self._solve = self._solve, None
            solve()

    def _show(self, elapsed: float) -> None:
        from rich.console import Console

        if self._status is None:
            console = Console(file=sys.stderr)
            self._status = self._resources.enter_context(console.status(""))
        search, limit = self._search, self._deadline - self._start
        text = f"{search.trials.count:,} trials in {elapsed:.0f}"
        text += " s" if math.isinf(limit) else f" of {limit:g} s"
        if search.nearest:
            height = search.nearest.rank(search.yardstick)[1]
            name = "nearest margin" if search.yardstick is closeness else "highest ratio"
            text += f"; {name} {sympy.Rational(int(height.p), int(height.q)).evalf(6)}"
        self._status.update(f"{text}. Ctrl-C ends the search.")


def _report(future: Future[Report]) -> Report | None:
    has_result = future.done() and not future.cancelled() and future.exception() is None
    return future.result() if has_result else None
