"""Finding the multiples of hypotheses that add up to an identity, by linear algebra on words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactrl.numbers import NONZERO, NOUGHT, ONE, Scalar, certainly, vanishes
from proofs.kernel.identities.words import Multiple, Word, Words

_MOST_MULTIPLES = 2000

Placement = tuple[Word, int, Word]


class _Row(NamedTuple):
    """A consequence of the hypotheses, with the combination that gives it."""

    value: Words
    recipe: dict[Placement, Scalar]

    def minus(self, factor: Scalar, other: "_Row") -> "_Row":
        recipe = dict(self.recipe)
        for placement, coefficient in other.recipe.items():
            recipe[placement] = recipe.get(placement, NOUGHT) - factor * coefficient
        return _Row(self.value - other.value * factor, recipe)


def find_cofactors(goal: Words, hypotheses: Sequence[Words]) -> list[Multiple]:
    """Return multiples whose removal leaves as little of the goal as could be managed."""
    basis: dict[Word, _Row] = {}
    for placement in _placements(goal, hypotheses):
        row = _reduced(
            _Row(Multiple(ONE, *placement).expanded(hypotheses), {placement: ONE}), basis
        )
        # A pivot that can vanish, as gamma does, would leave that value out of the theorem.
        pivots = [word for word, c in row.value.terms.items() if word and certainly(c, NONZERO)]
        if pivots:
            basis[max(pivots, key=len)] = row
    recipe = _reduced(_Row(goal, {}), basis).recipe
    return [Multiple(-c, *placement) for placement, c in recipe.items() if not vanishes(c)]


def _reduced(row: _Row, basis: dict[Word, _Row]) -> _Row:
    for pivot, other in basis.items():
        if pivot in row.value.terms:
            row = row.minus(row.value.terms[pivot] / other.value.terms[pivot], other)
    return row


def _placements(goal: Words, hypotheses: Sequence[Words]) -> list[Placement]:
    """Put each hypothesis wherever one of its words occurs in the goal, or in what that brings."""
    longest = max(map(len, goal.terms), default=0) + 1
    words = list(goal.terms)
    found: dict[Placement, None] = {}
    for word in words:
        for placement in _occurrences(word, hypotheses):
            if placement not in found and len(found) < _MOST_MULTIPLES:
                found[placement] = None
                brought = Multiple(ONE, *placement).expanded(hypotheses).terms
                words += [new for new in brought if len(new) <= longest and new not in words]
    # The hypotheses with constant coefficients come first, and make the safest pivots.
    return sorted(found, key=lambda placement: placement[1])


def _occurrences(word: Word, hypotheses: Sequence[Words]) -> Iterator[Placement]:
    for index, hypothesis in enumerate(hypotheses):
        for part in filter(None, hypothesis.terms):
            for start in range(len(word) - len(part) + 1):
                if word[start : start + len(part)] == part:
                    yield word[:start], index, word[start + len(part) :]
