"""CPU time and memory of one run, in a process of its own."""

import gc
import multiprocessing
import resource
import signal
import sys
from time import process_time
from typing import Any, NamedTuple

import sympy
from sympy.core.intfunc import igcd

from exactrl.numbers.memory import FORGETTERS

_ENOUGH_SECONDS = 1
_MOST_RUNS = 7
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Measured(NamedTuple):
    seconds: float
    megabytes: float | None
    answer: Any


def children_seconds():
    spent = resource.getrusage(resource.RUSAGE_CHILDREN)
    return spent.ru_utime + spent.ru_stime


def cpu_seconds():
    return process_time() + children_seconds()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE


def fastest(run, limit=0):
    """Measure the least of a few runs. One that passes the limit ends the process."""
    times, before = [], peak_megabytes()
    while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_SECONDS:
        for forget in (sympy.core.cache.clear_cache, igcd.cache_clear, *FORGETTERS):
            forget()
        answer = None  # The last answer must not add to this run's memory.
        # A timer of CPU time would make Linux count that time in ticks of 4 ms.
        signal.setitimer(signal.ITIMER_REAL, limit)
        start = cpu_seconds()
        answer = run()
        times.append(cpu_seconds() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
    # The memory of a child process is not seen here.
    return Measured(min(times), None if children_seconds() else peak_megabytes() - before, answer)


def apart(function, *arguments):
    """Call the function in a fork of this process. Return None if it passes its limit."""
    gc.freeze()  # Else the child's collector would copy every page of this process.
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function(*arguments)))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode != -signal.SIGALRM:
            sys.exit(f"a run failed with exit code {child.exitcode}")
        return None
    finally:
        child.join()
