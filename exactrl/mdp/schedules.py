"""What a policy that depends on the step earns and visits."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from exactrl.errors import ModelError
from exactrl.linear import Matrix, apply_in_turn
from exactrl.linear.vectors import Stage
from exactrl.mdp.chain import read_horizon
from exactrl.mdp.columns import Row, Weights
from exactrl.mdp.model import MDP
from exactrl.mdp.policies import read_policy
from exactrl.mdp.rules import Rule, Schedule
from exactrl.numbers import NOUGHT, ONE, NumberLike, Scalar


def rules_within(schedule: Schedule, horizon: NumberLike) -> Sequence[Rule]:
    steps = read_horizon(horizon)
    if steps is None or steps > len(schedule.steps):
        count = len(schedule.steps)
        raise ModelError(f"the policy has {count:,} steps; give a horizon of at most {count:,}")
    return schedule.steps[:steps]


def _runs(mdp: MDP, rules: Sequence[Rule]) -> Iterator[tuple[list[Weights], int]]:
    """Yield the weights of each run of equal rules, and its length."""
    for rule, run in groupby(rules):
        yield read_policy(mdp, rule), len(list(run))


def values_along(mdp: MDP, rules: Sequence[Rule]) -> Sequence[Scalar]:
    def stages() -> Iterator[Stage]:
        for weights, times in _runs(mdp, rules[::-1]):
            rows, rewards = mdp.steps_under(weights, paid=True)
            yield rows, mdp.discount, rewards, times

    return apply_in_turn(stages(), [NOUGHT] * len(mdp.states))


def counts_along(mdp: MDP, rules: Sequence[Rule], by_action: bool = False) -> Sequence[Scalar]:
    """Return the discounted count of each state, or of each pair.

    A step maps the discounted law of the state, followed by the counts so far, to the next such.
    """
    size, first_pairs = len(mdp.states), mdp.columns.names.first_pairs
    zeros = [NOUGHT] * (first_pairs[-1] if by_action else size)

    def stages() -> Iterator[Stage]:
        for weights, times in _runs(mdp, rules):
            arrivals = Matrix(mdp.steps_under(weights, paid=False)[0]).transposed.rows
            laws = [{x: mdp.discount * p for x, p in row.items()} for row in arrivals]
            counts: list[Row] = [{size + k: ONE} for k in range(len(zeros))]
            for x, taken in enumerate(weights):
                if by_action:
                    for action, weight in taken:
                        counts[first_pairs[x] + action][x] = weight
                else:
                    counts[x][x] = ONE
            yield laws + counts, ONE, [NOUGHT] * size + zeros, times

    return apply_in_turn(stages(), [*mdp.start_weights, *zeros])[size:]
