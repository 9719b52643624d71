"""Asking z3's nlsat. It runs in a child process, as it does not always obey its own timeout."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Timer
from time import monotonic
from typing import Any

import sympy
from flint import fmpq

from exactrl.numbers import Scalar, read_number
from proofs.kernel.algebra.inferences import Solver
from proofs.provers.runs.smtlib import script, symbols_of

_OVERRUN = 0.2
_LONGEST_WAIT = 10**6


class Z3:
    """The process starts with the first question, and again after each time that it is killed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def ask(self, step: Solver, seconds: float, deadline: float) -> bool | dict[str, Scalar]:
        """Return a point that meets the conditions, True if there is none, or False if unknown."""
        if self._process is None:
            command = [sys.executable, "-P", str(Path(__file__).with_name("z3_process.py"))]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            if not self._exchange("", deadline - monotonic()):
                return False
        seconds = min(seconds, deadline - monotonic(), _LONGEST_WAIT)
        question = json.dumps([script(step), max(int(seconds * 1000), 1)])
        answer, model = json.loads(self._exchange(f"{question}\n", seconds) or '["unknown", {}]')
        if answer != "sat":
            return bool(answer == "unsat")
        return {name: _number(model[x]) for name, x in symbols_of(step).items() if x in model}

    def _exchange(self, question: str, seconds: float) -> str:
        process, reply = self._process, ""
        assert process is not None
        assert process.stdin is not None
        assert process.stdout is not None
        killer = Timer(min(seconds, _LONGEST_WAIT) + _OVERRUN, process.kill)
        killer.start()
        try:
            with suppress(OSError):
                process.stdin.write(question)
                process.stdin.flush()
                reply = process.stdout.readline()
        finally:
            killer.cancel()
        if not reply.endswith("\n"):
            self.close()
            return ""
        return reply

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _number(value: Any) -> Scalar:
    if isinstance(value, str):
        return fmpq(value)
    coefficients, place = value
    polynomial = sympy.Poly([sympy.Rational(c) for c in reversed(coefficients)], sympy.Dummy())
    return read_number(sympy.rootof(polynomial, place))
