"""Which instructions of a user's code a run went through."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, TracebackType
from typing import Any

from exactrl import ExactRLError, NumberError
from proofs.claims.deadlines import is_users, package_of

Footprint = set[tuple[CodeType, int]]


@contextmanager
def traced(tracer: Any) -> Iterator[None]:
    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(previous)


def _may_spare_numbers(error: BaseException, below: TracebackType) -> bool:
    """Only arithmetic fails alike on both. Symbols may lack a closed form, or hide a weight 0."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(below))
    if any(name.startswith("exactrl.") and ".numbers." not in name for name in modules):
        return not isinstance(error, StopIteration)
    return isinstance(error, ExactRLError) and not isinstance(error, NumberError)


@contextmanager
def footprint(caught: list[str] | None = None) -> Iterator[Footprint]:
    """Collect the instructions. Callbacks are left out: the library may skip a call on numbers.

    `caught` gets the errors that reach the user's code, and that numbers might not have raised.
    """
    trodden: Footprint = set()

    def on_instruction(frame: FrameType, event: str, raised: Any) -> Any:
        if event in ("line", "opcode"):
            trodden.add((frame.f_code, frame.f_lasti))
        elif event == "exception" and caught is not None and _may_spare_numbers(*raised[1:]):
            caught.append(type(raised[1]).__name__)
        return on_instruction

    def on_call(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals.get("__package__", "") in skipped:
            return None
        if not is_users(frame):
            skipped.add(frame.f_globals.get("__package__") or "?")
            return None
        caller = frame.f_back
        while caller and caller.f_trace is not on_instruction and package_of(caller) != "proofs":
            if package_of(caller) == "exactrl":
                return None
            caller = caller.f_back
        frame.f_trace, frame.f_trace_opcodes = on_instruction, True
        return on_instruction

    skipped: set[str] = set()
    with traced(on_call):
        yield trodden
