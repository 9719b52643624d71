"""Whether two actions, in different MDPs, have the same law of next state and reward."""

from collections.abc import Hashable, Sequence

from exactrl.distributions.draws import law_drawn
from exactrl.distributions.infinite import law_of, terms_of
from exactrl.distributions.infinite.shapes import POINT
from exactrl.distributions.infinite.terms import image, term
from exactrl.distributions.mixtures import Explicit
from exactrl.numbers import NOUGHT, ONE, Scalar, form, total, wants_exact

# (probability, next state, reward), with the next state under its user's name.
Named = Sequence[tuple[Scalar, Hashable, Scalar]]


def same_outcomes(mine: Named, theirs: Named) -> bool:
    return _written(mine) == _written(theirs) or _joint_law(mine) == _joint_law(theirs)


def _written(outcomes: Named) -> set[Hashable]:
    """Return the outcomes in a form that can be matched without comparing numbers."""
    return {(form(p), state, form(reward)) for p, state, reward in outcomes}


def _joint_law(outcomes: Named) -> dict[Hashable, Explicit]:
    """Return the masses of the rewards for each next state."""
    groups: dict[Hashable, list[tuple[Scalar, Scalar]]] = {}
    for p, state, reward in outcomes:
        groups.setdefault(state, []).append((p, reward))
    # Where cases are told apart, a next state whose probability is zero is not there.
    return {
        state: _masses(group)
        for state, group in groups.items()
        if not wants_exact() or total([p for p, _ in group])
    }


def _masses(rewards: list[tuple[Scalar, Scalar]]) -> Explicit:
    parts = []
    for p, reward in rewards:
        law = law_drawn(reward)
        parts += image(terms_of(law), NOUGHT, ONE, p) if law else [term(POINT, [reward], [p])]
    return law_of(parts)
