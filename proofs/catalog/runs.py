"""Running each row, lemma and definition once, however many rows rest on it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from proofs.claims.verdicts import Verdict

_RUNS: ContextVar[dict[Hashable, Verdict]] = ContextVar("runs")


@contextmanager
def sharing_runs() -> Iterator[None]:
    """Keep verdicts until the block ends, so that none outlives a change to the library."""
    token = _RUNS.set(_RUNS.get({}))
    try:
        yield
    finally:
        _RUNS.reset(token)


def once(check: Callable[..., Verdict], *arguments: Hashable) -> Verdict:
    with sharing_runs():
        runs, key = _RUNS.get(), (check, arguments)
        if key not in runs:
            runs[key] = check(*arguments)
        return runs[key]
