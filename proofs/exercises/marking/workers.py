"""Running tasks in other processes, so that one that stalls or crashes costs only itself."""

import gc
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from time import monotonic
from typing import Any

MOST_EXTRA_BYTES = 2**30


@dataclass(frozen=True)
class Failure:
    cause: str


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm", encoding="ascii") as status:
            wanted = int(status.read().split()[0]) * resource.getpagesize() + MOST_EXTRA_BYTES
        allowed, most = resource.getrlimit(resource.RLIMIT_AS)
        if allowed == resource.RLIM_INFINITY or wanted < allowed:
            resource.setrlimit(resource.RLIMIT_AS, (wanted, most))


def _serve(pipe: Any, function: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears of it, and ends this process.
    _limit_memory()
    gc.freeze()  # Else the collector would visit, and so copy, all that a fork has inherited.
    pipe.send(None)
    parent: Any = multiprocessing.parent_process()
    while parent.sentinel not in wait([pipe, parent.sentinel]):
        task = pipe.recv()
        try:
            pipe.send(function(task))
        except Exception as error:
            pipe.send(Failure(f"it raised {type(error).__name__}: {str(error)[:200]}"))


class _Worker:
    """It has no task, and no deadline, until it reports that it has started."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.Process(target=_serve, args=(theirs, function), daemon=True)
        self._process.start()
        theirs.close()
        self.task: int | None = None
        self.deadline = float("inf")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def run_apart(
    function: Callable[[Any], Any], tasks: Sequence[Any], seconds: float, jobs: int
) -> list[Any]:
    """Return the function's result for each task, or a `Failure`."""
    results: list[Any] = [None] * len(tasks)
    waiting = deque(range(len(tasks)))
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while len(workers) < min(jobs, len(waiting)):
                workers.append(_Worker(function))
            patience = min(1.0, *(worker.deadline - monotonic() for worker in workers))
            ready = wait([worker.pipe for worker in workers], max(patience, 0))
            for worker in list(workers):
                if worker.pipe in ready:
                    try:
                        result, is_alive = worker.pipe.recv(), True
                    except (EOFError, OSError):
                        if worker.task is None:
                            raise ChildProcessError("a marking process did not start") from None
                        result, is_alive = Failure("it crashed the checker"), False
                elif monotonic() > worker.deadline:
                    result, is_alive = Failure(f"it took more than {seconds:g} s"), False
                else:
                    continue
                if worker.task is not None:
                    results[worker.task] = result
                if is_alive and waiting:
                    worker.task, worker.deadline = waiting.popleft(), monotonic() + seconds
                    worker.pipe.send(tasks[worker.task])
                else:
                    worker.stop()
                    workers.remove(worker)
    finally:
        for worker in workers:
            worker.stop()
    return results
