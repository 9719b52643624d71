"""The program that runs z3. It reads and writes one line of JSON for each question."""

import json
import os
import sys
from contextlib import suppress
from typing import Any


def _value(x: Any) -> Any:
    """Return a rational as text, or else a polynomial and the place of one of its roots."""
    if hasattr(x, "numerator"):
        return x.as_string()
    return [[c.as_string() for c in x.poly()], x.index() - 1]


def main() -> None:
    import z3

    print(flush=True)
    for line in sys.stdin:
        script, milliseconds = json.loads(line)
        solver = z3.Tactic("qfnra-nlsat").solver()
        solver.set(timeout=milliseconds)
        solver.from_string(script)
        answer = str(solver.check())
        model: Any = solver.model() if answer == "sat" else []
        point = {x.name(): _value(model.eval(x(), True)) for x in model if not x.arity()}
        print(json.dumps([answer, point]), flush=True)


if __name__ == "__main__":
    with suppress(BrokenPipeError, KeyboardInterrupt):  # The parent has gone, or is going.
        main()
    os._exit(0)  # An ordinary exit would flush the broken pipe, and complain.
