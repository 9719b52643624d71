"""A verdict with a witness, and the script that reproduces it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from exactrl.numbers import as_callback
from proofs.claims.arguments import for_claim
from proofs.claims.verdicts import ClaimError, Verdict
from proofs.search.scripts.writer import Writer

HEADING = "# A counterexample:"


@dataclass(frozen=True, repr=False)
class Refutation(Verdict):
    """A verdict with a witness. Its script is written when it is first asked for."""

    call: tuple[Callable[..., Any], Mapping[str, Any]] | None = field(default=None, compare=False)

    __hash__ = Verdict.__hash__

    @cached_property
    def script(self) -> str:
        """A program that prints both sides at the witness. It imports `exactrl`, not `proofs`."""
        if self.call is None:
            raise ClaimError("this verdict has lost its claim; ask for the script before pickling")
        return _script(*self.call, self.reason)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "call": None}


def _script(function: Callable[..., Any], arguments: Mapping[str, Any], why: str) -> str:
    writer = Writer()
    call = [
        f"with {writer.literal(as_callback)}():  # Here the library's numbers compare exactly.",
        f"    holds = {writer.literal(function)}(",
        *(f"        {name}={writer.literal(for_claim(x), True)}," for name, x in arguments.items()),
        "    )",
        'print("The claim holds." if holds else "The claim is false.")\n',
    ]
    heading = f"{HEADING} " + "\n# ".join(why.splitlines())
    imports = sorted(
        writer.imports, key=lambda line: ("__future__" not in line, line[0] == "f", line)
    )
    return "\n\n\n".join(["\n".join([heading, *imports]), *writer.definitions, "\n".join(call)])
