"""The search for the best constant: the supremum of one side of a claim over the other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from exactrl.numbers import ONE, Scalar, brief, expression_of, read_number
from proofs.claims.choices import Choices
from proofs.claims.verdicts import ClaimError, assignments
from proofs.search.methods.recognition import recognised
from proofs.search.probes import MEASURED, Probe, ratio, rounded
from proofs.search.refuter import Search
from proofs.search.trials import plain

# A shorter witness is worth this share of the ratio.
_SLACK = fmpq(1, 10**12)
_UNBOUNDED = 10**30
_ACCURACIES = (160, 80, 40)
_FACTORS = (sympy.E, 1 / sympy.E, sympy.pi, 1 / sympy.pi, sympy.log(2), 1 / sympy.log(2))


@dataclass(frozen=True, repr=False)
class BestConstant:
    """What a search found of the least c with lhs <= c * rhs.

    Attributes:
        lower: The exact ratio at the witness. The best constant is at least this.
        conjecture: A closed form that the ratios seemed to tend to, or None. It is only a guess.
    """

    lower: Any
    witness: Mapping[str, Any]
    conjecture: Any
    trials: int

    def __hash__(self) -> int:
        return hash((self.lower, self.trials))

    def __repr__(self) -> str:
        decimal = "" if self.lower.is_Integer else f" ~ {self.lower.evalf(12)}"
        lines = [f"best constant >= {brief(self.lower)}{decimal}, from {self.trials:,} trials"]
        if self.conjecture is not None:
            lines.append(f"conjecture, not proved: it is {brief(self.conjecture)}")
        return "\n  ".join([*lines, *assignments(self.witness)])


class RatioSearch(Search):
    """A search that goes on past any violation, and ends by shrinking its highest trial."""

    gauges = (ratio,)
    yardstick = staticmethod(ratio)
    _enough: fmpq | None = None
    _kept: Probe | None = None

    def _ends_at(self, probe: Probe) -> bool:
        if self._enough is None or probe.rank(ratio) < (MEASURED, self._enough):
            return False
        self._kept = probe
        return True

    def conclude(self, deadline: float) -> None:
        if self.nearest is not None:
            highest = self.nearest.rank(ratio)[1]
            self._enough = min(highest - abs(highest) * _SLACK, fmpq(_UNBOUNDED))
            self.recall(self.nearest.values)
            super().conclude(deadline)

    def _confirm(self, found: Choices) -> None:
        assert self._kept is not None
        self.trials.require_repeatable(self.arguments(found.values), self._kept.ending)

    def result(self) -> BestConstant:
        if self.nearest is None or self.trials.is_erratic:
            raise ClaimError(
                self.trials.fault
                or f"none of {self.trials.count:,} trials gave a ratio: the claim must return "
                "a relation such as proofs.le(lhs, rhs), in which rhs can be positive"
            )
        kept = self._kept or self.nearest
        return BestConstant(
            expression_of(_ratio_at(kept)),
            plain(self.arguments(kept.values)),
            _conjecture(_ratio_at(self.nearest)),
            self.drawn,
        )


def _ratio_at(probe: Probe) -> Scalar:
    small, large = probe.sides(ratio)
    return small / large


def _conjecture(highest: Scalar) -> sympy.Expr | None:
    if highest > _UNBOUNDED:
        return sympy.oo
    for bits in _ACCURACIES:
        for factor in (ONE, *map(read_number, _FACTORS)):
            x = rounded(highest / factor, 2 * bits)
            guess = None if x is None else recognised(x, bits, 6 if factor is ONE else 2)
            # A guess below a ratio that was reached is wrong.
            if guess is not None and (rounded(guess * factor - highest, 4 * bits) or 0) >= 0:
                return expression_of(guess * factor)
    return None
