"""The outcomes of an action."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from exactrl.distributions.draws import law_drawn
from exactrl.distributions.mixtures import finite_mean
from exactrl.errors import UnknownKey
from exactrl.numbers import Scalar, form, listed, quoted

ENDED = -1


class Outcome(NamedTuple):
    """`successor` is the index of the next state, or `ENDED`.

    A reward with an infinite law is a draw from it, which `law_drawn` tells.
    """

    probability: Scalar
    successor: int
    reward: Scalar


class Choice(NamedTuple):
    """An action in a state, with its outcomes."""

    action: Hashable
    outcomes: tuple[Outcome, ...]


def where(state: Hashable, action: Hashable) -> str:
    return f"state {quoted(state)}" + ("" if action is None else f", action {quoted(action)}")


def place_among(places: Mapping[Hashable, int], state: Hashable, role: str) -> int:
    try:
        return places[state]
    except (KeyError, TypeError):
        known = listed(list(places), quoted, "states")
        raise UnknownKey(f"{role} {quoted(state)} is unknown; the states are {known}") from None


def mean_of(reward: Scalar) -> Scalar:
    """Return the reward, or the mean of its law."""
    return finite_mean(law, "a reward's value") if (law := law_drawn(reward)) else reward


def numbers_of(reward: Scalar) -> Iterable[Scalar]:
    """Return the reward, or the numbers in its law."""
    return law.scalars() if (law := law_drawn(reward)) else (reward,)


def is_nothing(reward: Scalar) -> bool:
    """Return whether a reward is surely 0."""
    if (law := law_drawn(reward)) is None:
        return not reward
    return not (law._support_end(-1) or law._support_end(1))


def merged_outcomes(outcomes: list[Outcome]) -> list[Outcome]:
    """Merge the outcomes that agree in both next state and reward."""
    joint: dict[Hashable, Outcome] = {}
    for outcome in outcomes:
        key = (outcome.successor, form(outcome.reward))
        if (earlier := joint.get(key)) is not None:
            outcome = Outcome(earlier.probability + outcome.probability, *outcome[1:])
        joint[key] = outcome
    return list(joint.values())
