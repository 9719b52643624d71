"""Applying an operator to a user's estimate."""

from itertools import repeat
from typing import Any

from exactrl.distributions import Law
from exactrl.distributions.mixtures import explicit
from exactrl.errors import ExactRLError
from exactrl.mdp import MDP
from exactrl.mdp.estimates import estimate_entries
from exactrl.mdp.model import require_mdp
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import Reader, Table, by_cases, quoted
from exactrl.operators.long_runs import fast_forwarded
from exactrl.operators.readings.dynamics import Dynamics
from exactrl.operators.readings.on_laws import LawReading, held, released
from exactrl.operators.readings.on_values import ValueReading
from exactrl.operators.terms import Operator
from exactrl.operators.terms.extensions import needs_actions


@by_cases
def apply(
    operator: Operator, times: int, mdp: MDP, estimate: Any, policy: PolicyLike, by_action: bool
) -> Table:
    repeated = operator if times == 1 else operator._repeated(times)
    require_mdp(mdp)
    given, keyed_by_action = estimate_entries(mdp, estimate)
    if not keyed_by_action and needs_actions(operator, mdp):
        given, keyed_by_action = {pair: given[pair[0]] for pair in mdp.pairs}, True
    dynamics = Dynamics(mdp, policy, keyed_by_action)
    are_laws = any(map(isinstance, given.values(), repeat(Law)))
    read = Reader(mdp, estimate, policy, operator)
    entries: list[Any] = []
    for key, entry in given.items():
        try:
            entries.append(held(explicit(entry, read)) if are_laws else read(entry))
        except ExactRLError as error:
            raise error.at(f"the estimate at {quoted(key)}") from None
    by_action = by_action or keyed_by_action
    places = dynamics.pairs if by_action else dynamics.places
    if are_laws:
        laws = LawReading(dynamics).applied(repeated, entries, places)
        results: list[Any] = list(map(released, laws))
    else:
        last, values = fast_forwarded(repeated, dynamics, entries)
        results = ValueReading(dynamics).applied(last, values, places)
    return mdp.by_action(results) if by_action else mdp.by_state(results)
