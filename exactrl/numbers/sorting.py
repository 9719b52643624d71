"""Putting formulas in order, and matching them, with as few comparisons as can be."""

from collections.abc import Hashable, Sequence
from functools import cmp_to_key
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactrl.numbers.algebra.extrema import precedes
from exactrl.numbers.algebra.forms import form, tree_of
from exactrl.numbers.algebra.formula import NOUGHT, Formula, Scalar
from exactrl.numbers.algebra.rings import require_distinct_names
from exactrl.numbers.signs.balls import ball
from exactrl.numbers.signs.deciding import is_constant
from exactrl.numbers.signs.observers import current_observer

# For fewer constants than this, estimating them costs more than the comparisons that it saves.
_FEWEST_ESTIMATED = 9


def increasing_order(values: Sequence[Scalar]) -> list[int]:
    """Return the places in increasing order of value. Ties fall either way."""

    def compare(i: int, j: int) -> int:
        return -1 if precedes(values[i], values[j]) else 1

    places = list(range(len(values)))
    # From a good guess, the sort only has to compare neighbours.
    if (observer := current_observer()) and len(values) > 2:
        places.sort(key=lambda i: observer.likely(values[i]) or NOUGHT)
    elif len(values) >= _FEWEST_ESTIMATED and all(map(is_constant, values)):
        places.sort(key=lambda i: ball(tree_of(values[i]), 64).mid())
    return sorted(places, key=cmp_to_key(compare))


def labels_by_form(values: Sequence[Scalar]) -> list[int]:
    """Number the values so that those written alike get one label. Nothing is compared."""
    rings = {x.ring for x in values if isinstance(x, Formula)}
    require_distinct_names(symbol for ring in rings for symbol in ring.symbols)
    labels: dict[Hashable, int] = {}
    return [labels.setdefault(form(x), len(labels)) for x in values]


def starts_of_runs(keys: NDArray[Any]) -> NDArray[Any]:
    """Return the first place of each run of equal keys."""
    is_first = np.empty(len(keys), bool)
    is_first[:1] = True
    is_first[1:] = keys[1:] != keys[:-1]
    return is_first.nonzero()[0]
