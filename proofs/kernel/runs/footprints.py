"""Watching a user's code for signs that it would go another way on numbers than on symbols.

Nothing here proves anything. It guards the axioms `symbolic-runs` and `pure-callbacks`.
"""

import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from types import CodeType, FrameType, TracebackType
from typing import Any, TypeVar

from exactrl import ExactRLError, NumberError, UnknownKey
from proofs.claims.deadlines import is_users, package_of
from proofs.kernel.axioms import NoRule

Value = TypeVar("Value")
# The instructions of the user's code that a run went through.
Footprint = set[tuple[CodeType, int]]

# No observer follows into another thread or process, so x == 1 is simply False there.
_SENDERS = {"concurrent", "multiprocessing", "queue"}
_SENT = "the code hands work to another thread or process, where no comparison is seen"
_CHANGED = "a callback changes something outside itself, and symbols call it on weights of 0 too"
_MOST_ITEMS_WATCHED = 100


@contextmanager
def traced(tracer: Any) -> Iterator[None]:
    previous = sys.gettrace()
    # Python 3.12 reports no instructions unless some frame has asked for them before `settrace`.
    sys._getframe().f_trace_opcodes = True
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(previous)


def _raised(kind: type[BaseException], error: BaseException, below: TracebackType) -> str:
    """Describe an error that numbers might not raise.

    Arithmetic and missing keys fail alike on both. Symbols may lack a closed form, or hide a 0.
    """
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(below))
    if any(name.startswith("exactrl.") and ".numbers." not in name for name in modules):
        may_differ = not isinstance(error, StopIteration | UnknownKey)
    else:
        may_differ = isinstance(error, ExactRLError) and not isinstance(
            error, NumberError | UnknownKey
        )
    return f"the library raises {kind.__name__}, and on numbers it may not" if may_differ else ""


def _surroundings(frame: FrameType) -> list[object]:
    """Return the outer variables that a function names, and what their lists and dicts hold."""
    code = frame.f_code
    named = [*map(frame.f_locals.get, code.co_freevars), *map(frame.f_globals.get, code.co_names)]
    found = list(named)
    for x in named:
        if issubclass(type(x), list | set | dict):
            items = x.values() if isinstance(x, dict) else x
            found += [len(x), *islice(items, _MOST_ITEMS_WATCHED)]  # type: ignore[arg-type]
    return found


def _are_same(before: list[object], after: list[object]) -> bool:
    return len(before) == len(after) and all(
        a is b or (type(a) is type(b) is int and a == b) for a, b in zip(before, after, strict=True)
    )


class _Watch:
    """The functions that Python's tracing calls."""

    def __init__(self, doubts: list[str], home: object) -> None:
        self.trodden: Footprint = set()
        self._doubts, self._home = doubts, home
        self._skipped: set[str] = set()

    def on_call(self, frame: FrameType, *_: object) -> Any:
        if frame.f_globals.get("__package__", "") in self._skipped:
            return None
        if not is_users(frame):
            if package_of(frame) not in _SENDERS:
                self._skipped.add(frame.f_globals.get("__package__") or "?")
            if _sends(frame):
                self._doubts.append(_SENT)
            return None
        caller = frame.f_back
        while caller and caller.f_trace != self._on_step and package_of(caller) != "proofs":
            if package_of(caller) == "exactrl":
                return self._for_callback(frame)
            caller = caller.f_back
        frame.f_trace, frame.f_trace_opcodes = self._on_step, True
        return self._on_step

    def _on_step(self, frame: FrameType, event: str, raised: Any) -> Any:
        if event in ("line", "opcode"):
            self.trodden.add((frame.f_code, frame.f_lasti))
        elif event == "exception" and (doubt := _raised(*raised)):
            self._doubts.append(doubt)
        return self._on_step

    def _for_callback(self, frame: FrameType) -> Any:
        """A callback leaves no footprint, as the library may skip a call of it on numbers."""
        before = _surroundings(frame) if frame.f_globals is self._home else None
        doubt = ""

        def on_event(frame: FrameType, event: str, raised: Any) -> Any:
            nonlocal doubt
            if event == "exception" and (found := _raised(*raised)):
                doubt, frame.f_trace_opcodes = found, True
            elif event == "opcode":  # It handles the error, and does not leave that to the library.
                self._doubts.append(doubt)
                frame.f_trace_opcodes = False
            elif event == "return" and before and not _are_same(before, _surroundings(frame)):
                self._doubts.append(_CHANGED)
            return on_event

        return on_event


def _sends(frame: FrameType) -> bool:
    caller = frame.f_back
    return frame.f_code is threading.Thread.start.__code__ or (
        package_of(frame) in _SENDERS and caller is not None and is_users(caller)
    )


@contextmanager
def footprint(doubts: list[str], home: object = None) -> Iterator[Footprint]:
    """Collect the instructions, and add to `doubts` each reason to distrust a run on symbols.

    `home` is the globals of a claim, whose own callbacks must leave their surroundings alone.
    """
    watch = _Watch(doubts, home)
    with traced(watch.on_call):
        yield watch.trodden


def watched(function: Callable[..., Value]) -> Callable[..., Value]:
    """Return the function, but raising `NoRule` in place of a result that is in doubt."""

    def run(*arguments: Any) -> Value:
        doubts: list[str] = []
        with footprint(doubts):
            result = function(*arguments)
        if doubts:
            raise NoRule(doubts[0])
        return result

    return run
