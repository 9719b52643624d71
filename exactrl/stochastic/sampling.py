"""Seeded, exact samples of the return."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactrl.distributions import Distribution
from exactrl.distributions.finite.masses import merged
from exactrl.errors import NoClosedForm, NumberError
from exactrl.mdp import MDP
from exactrl.mdp.chain import read_horizon
from exactrl.mdp.outcomes import ENDED
from exactrl.mdp.policies import PolicyLike
from exactrl.numbers import (
    NOUGHT,
    ONE,
    Column,
    Enclosure,
    NumberLike,
    Result,
    Scalar,
    is_constant,
    largest,
    power,
    publish,
    quoted,
    read_count,
    read_width,
    reciprocal,
    show,
    vanishes,
)
from exactrl.numbers.algebra.powers import log
from exactrl.size_limits import require_within
from exactrl.stochastic.episodes import Batch, Episodes
from exactrl.stochastic.transitions import transitions_of


def sample_returns(
    mdp: MDP,
    policy: PolicyLike = None,
    episodes: NumberLike = 1,
    *,
    seed: NumberLike = 0,
    start: Hashable = None,
    horizon: NumberLike = None,
    width: NumberLike = None,
) -> list[Any]:
    """Return the exact returns of independent episodes, from the state `start` or `mdp.start`.

    Where an episode may never end, give `horizon` for the return of that many steps, or
    `width` for an `Enclosure` of each whole return.

    Examples:
        >>> stay = MDP({"x": [("1/2", "x", 1), ("1/2", None, 1)]}, gamma="1/2")
        >>> sample_returns(stay, episodes=4, seed=1)
        [3/2, 7/4, 1, 3/2]
    """
    samples = _sampled(mdp, policy, episodes, seed, start, horizon, width)
    results = np.empty(samples.size, object)
    for which, (values, places), is_cut_short in samples.batches:
        distinct = (samples.reported(x, is_cut_short) for x in values.values())
        results[which] = np.fromiter(distinct, object, len(values))[places]
    return list(results)


def empirical_returns(
    mdp: MDP,
    policy: PolicyLike = None,
    episodes: NumberLike = 1,
    *,
    seed: NumberLike = 0,
    start: Hashable = None,
    horizon: NumberLike = None,
    width: NumberLike = None,
) -> Any:
    """Return the empirical `Distribution` of what `sample_returns` draws.

    With `width`, return two: those of a lower and an upper bound on each return.

    Examples:
        >>> loop = MDP({"x": [(1, "x", 1)]}, gamma="1/2")
        >>> empirical_returns(loop, episodes=100, horizon=3)
        Distribution({7/4: 1})
    """
    samples = _sampled(mdp, policy, episodes, seed, start, horizon, width)
    if samples.width is None:
        return samples.law(NOUGHT)
    return samples.law(samples.least_rest), samples.law(samples.most_rest)


class _Samples(NamedTuple):
    """What each episode earned, and bounds on what those that were cut short had yet to earn."""

    size: int
    batches: list[Batch]
    least_rest: Scalar
    most_rest: Scalar
    width: fmpq | None

    def law(self, rest: Scalar) -> Distribution:
        atoms, counts = [], []
        for _, (values, places), is_cut_short in self.batches:
            atoms.append(values.affine(rest, ONE) if is_cut_short else values)
            counts.append(np.bincount(places))
        weights = Column.of_integers(np.concatenate(counts), self.size)
        return Distribution.of(merged(Column.joined(atoms), weights))

    def reported(self, earned: Scalar, is_cut_short: bool) -> Result:
        if self.width is None:
            return publish(earned, factored=False)
        rests = (self.least_rest, self.most_rest) if is_cut_short else (NOUGHT, NOUGHT)
        lower, upper = (Enclosure.around(earned + rest, self.width / 4) for rest in rests)
        return Enclosure(lower.low, upper.high)


def _sampled(
    mdp: MDP,
    policy: PolicyLike,
    episodes: NumberLike,
    seed: NumberLike,
    start: Hashable,
    horizon: NumberLike,
    width: NumberLike,
) -> _Samples:
    transitions = transitions_of(mdp, policy)
    count = read_count(episodes, "the number of episodes", 1)
    require_within("atoms", count, "a sample")
    steps, within = read_horizon(horizon), None if width is None else read_width(width)
    first = enumerate(mdp.start_weights) if start is None else [(mdp.place(start), ONE)]
    model = Episodes(transitions, [(x, p) for x, p in first if not vanishes(p)], mdp.discount)
    for law in (model.start, *model.transitions):
        for p, _, reward in law:
            _require_constant(p, "sampling needs each probability as a number")
            if within is not None:
                _require_constant(reward, "width= needs each reward as a number")
    if within is not None:
        _require_constant(model.gamma, "width= needs gamma as a number")
    least: Scalar = NOUGHT
    most: Scalar = NOUGHT
    if steps is None:
        if vanishes(model.gamma):
            steps = 1
        elif within is not None and model.gamma < 1:
            # The other half of the width is for rounding irrational ends outwards.
            steps, least, most = _cut(model, within / 2)
        elif (trap := model.trap()) is not None:
            hint = "" if vanishes(model.gamma - 1) else ", or width= for bounds on each return"
            raise NoClosedForm(
                f"an episode that reaches state {quoted(mdp.states[trap])} earns rewards for ever, "
                f"so its return cannot be drawn whole. Give horizon= for the first steps{hint}."
            )
    batches = model.run(count, read_count(seed, "the seed"), steps)
    return _Samples(count, batches, least, most, within)


def _require_constant(x: Scalar, rule: str) -> None:
    if not is_constant(x):
        raise NumberError(f"{rule}, and {show(x)} has symbols; use .subs")


def _cut(model: Episodes, width: fmpq) -> tuple[int, Scalar, Scalar]:
    """Return a number of steps, and bounds at most `width` apart on all that is earned later."""
    outcomes = [outcome for law in model.transitions for outcome in law]
    rewards = [r for _, _, r in outcomes]
    if not rewards or any(y == ENDED for _, y, _ in outcomes):
        rewards.append(NOUGHT)
    forever = reciprocal(1 - model.gamma)
    least, most = -largest(-r for r in rewards) * forever, largest(rewards) * forever
    steps = 0
    if most - least > width:
        needed = log(width * reciprocal(most - least)) * reciprocal(log(model.gamma))
        steps = int(Enclosure.around(needed, fmpq(1, 2)).high) + 1
    require_within("steps", steps, "so narrow a width")
    discount = power(model.gamma, fmpq(steps))
    return steps, discount * least, discount * most
