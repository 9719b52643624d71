"""Running a claim on one set of arguments, and keeping count of what happened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from exactrl import LimitExceeded, Undecided
from exactrl.numbers import Observer, observed, report_escape
from proofs.claims.arguments import for_claim, for_witness
from proofs.claims.relations import Excluded, as_relation
from proofs.claims.verdicts import assignments


@dataclass
class Trials:
    """The record of a claim's runs.

    Attributes:
        witness, failure: The latest arguments that refuted the claim, and the comparison.
        fault: The first error or inexact step, with its arguments.
    """

    function: Callable[..., Any]
    count: int = 0
    held: int = 0
    excluded: int = 0
    undecided: int = 0
    faults: int = 0
    fault: str = ""
    failure: str = ""
    witness: dict[str, Any] | None = None

    def refutes(self, arguments: Mapping[str, Any]) -> bool:
        self.count += 1
        observer, given = Observer(), for_claim(dict(arguments))
        failure, fault = None, ""
        try:
            with observed(observer):
                result = self.function(**given)
                if observer.saw_sympy and isinstance(result, bool):
                    report_escape("SymPy's ==, where proofs.eq(a, b) is needed")
                failure = next(as_relation(result).failures(), None)
        except Excluded:
            if not observer.escapes:
                self.excluded += 1
                return False
        except (Undecided, LimitExceeded):
            if not observer.escapes:
                self.undecided += 1
                return False
        except Exception as error:
            fault = f"it raises {type(error).__name__}: {error}"
        if observer.escapes and not fault:
            fault = f"it relies on {observer.escapes[0]}, which is not exact"
        if fault:
            self.faults += 1
            self.fault = self.fault or "\n".join([fault, *assignments(_plain(arguments))])
        elif failure is None:
            self.held += 1
        else:
            self.witness, self.failure = _plain(arguments), failure
            return True
        return False

    def summary(self) -> str:
        counts = {
            "held": self.held,
            "were outside its hypotheses": self.excluded,
            "could not be decided": self.undecided,
            "went wrong": self.faults,
        }
        parts = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return f"no counterexample in {self.count:,} exact trials" + (parts and f": {parts}")


def _plain(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: for_witness(x) for name, x in arguments.items()}
