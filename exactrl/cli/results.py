"""What `exactrl solve` computes: one row of results for each state."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from exactrl.control import Optimal, discount_regions, optimal
from exactrl.errors import ExactRLError
from exactrl.mdp import MDP, value, visitations
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import Cases, is_constant, quoted
from exactrl.numbers.algebra.ranges import gamma
from exactrl.returns import returns

Row = dict[str, Any]


@dataclass(frozen=True)
class Query:
    """A policy of None asks for the optimum. `announce` hears what is being worked on."""

    mdp: MDP
    policy: PolicyLike
    states: Sequence[Any]
    horizon: int | None
    wants_visitations: bool
    level: str | None
    width: str | None
    announce: Callable[[str], None]

    def rows(self) -> Iterator[Row]:
        self.announce("Finding values")
        if self.policy is not None or len(self.mdp.pairs) == len(self.mdp.states):
            yield from self._rows(self.policy, value=value(self.mdp, self.policy, self.horizon))
            return
        for best, where in self._optima():
            if isinstance(best, ExactRLError):
                raise best.at(f"where {where}")
            for row in self._rows(best.policy, actions=best.actions, value=best.value):
                yield row if where is None else {"where": where, **row}

    def _optima(self) -> list[tuple[Optimal | ExactRLError, Any]]:
        """Return each optimum with where it holds: an interval of gamma, a condition, or None."""
        is_free = self.horizon is None and self.mdp.gamma == gamma
        if is_free and all(map(is_constant, self.mdp.with_gamma(0).scalars())):
            return [(best, interval) for interval, best in discount_regions(self.mdp)]
        found: Any = optimal(self.mdp, self.horizon)
        return found.pieces if isinstance(found, Cases) else [(found, None)]

    def _rows(self, policy: PolicyLike, **columns: Any) -> Iterator[Row]:
        if self.wants_visitations:
            self.announce("Finding visitations")
            columns["visitations"] = visitations(self.mdp, policy, self.horizon)
        laws = None if self.level is None else returns(self.mdp, policy)
        for done, state in enumerate(self.states):
            row = {"state": state} | {name: column[state] for name, column in columns.items()}
            if laws is not None:
                self.announce(f"Finding risk in {quoted(state)}, {done + 1} of {len(self.states)}")
                law = laws[state]
                row["variance"] = law.variance()
                row["quantile"] = law.quantile(self.level, self.width)
                row["cvar"] = law.cvar(self.level, self.width)
            yield row
