"""Undiscounted totals at the closed ends of parameters' ranges.

Where a probability reaches 0, an episode may stop ending, and the total jumps. A formula shows
that by a pole, unless the pole has cancelled. Then it would give a wrong number there.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product

import sympy
from flint import fmpq

from exactrl.errors import ModelError, NumberError, Undecided, Undefined
from exactrl.mdp.chain import Chain, read_horizon
from exactrl.mdp.model import MDP
from exactrl.mdp.policies import PolicyLike, Weights, read_policy
from exactrl.numbers import (
    POSITIVE,
    Formula,
    NumberLike,
    Scalar,
    certainly,
    show,
    substituted,
    vanishes,
)
from exactrl.numbers.ranges import symbol_range

Totals = Sequence[Scalar | float]
End = dict[sympy.Symbol, fmpq]

_MOST_PARAMETERS_COMBINED = 4


def checked_at_ends(
    totals: Callable[[MDP, list[Weights], NumberLike], Totals],
    mdp: MDP,
    policy: PolicyLike,
    horizon: NumberLike,
) -> Totals:
    """Return the totals, or raise `Undecided` if they are wrong at an end of a range."""
    weights = read_policy(mdp, policy)
    result = totals(mdp, weights, horizon)
    if read_horizon(horizon) is not None or certainly(1 - mdp.discount, POSITIVE):
        return result
    for end in _closed_ends(mdp, weights):
        # An end where the model is invalid, or the total undefined, is outside the question.
        with suppress(ModelError, NumberError, Undefined):
            there = _mdp_at(mdp, end)
            taken = [[(a, x) for a, w in row if not vanishes(x := _at(w, end))] for row in weights]
            if Chain.under(there, taken).endless_classes():
                _require_same(result, totals(there, taken, None), end)
    return result


def _closed_ends(mdp: MDP, weights: list[Weights]) -> Iterator[End]:
    chances = [o.probability for choices in mdp.choices for c in choices for o in c.outcomes]
    chances += [w for row in weights for _, w in row] + [*mdp.start_weights, mdp.discount]
    symbols = {s for x in chances if isinstance(x, Formula) for s in x.symbols}
    ends = {
        symbol: closed
        for symbol in sorted(symbols, key=str)
        if (closed := symbol_range(symbol).closed_ends)
    }
    for count in range(1, len(ends) + 1 if len(ends) <= _MOST_PARAMETERS_COMBINED else 2):
        for chosen in combinations(ends, count):
            for values in product(*(ends[s] for s in chosen)):
                yield dict(zip(chosen, values, strict=True))


def _at(x: Scalar, end: End) -> Scalar:
    for symbol, value in end.items():
        x = substituted(x, symbol, value)
    return x


def _mdp_at(mdp: MDP, end: End) -> MDP:
    table = {
        state: {
            action: [(_at(p, end), mdp.state_at(y), _at(r, end)) for p, y, r in outcomes]
            for action, outcomes in choices
        }
        for state, choices in zip(mdp.states, mdp.choices, strict=True)
    }
    return MDP(
        table, _at(mdp.discount, end), {x: _at(mdp.start.stored(x), end) for x in mdp.states}
    )


def _require_same(formulas: Totals, truths: Totals, end: End) -> None:
    for formula, truth in zip(formulas, truths, strict=True):
        with suppress(NumberError):  # A pole speaks for itself.
            if (formula if isinstance(formula, float) else _at(formula, end)) != truth:
                point = " and ".join(f"{symbol} = {value}" for symbol, value in end.items())
                raise Undecided(
                    f"without discount the result is {show(formula)} inside the ranges, but "
                    f'{show(truth)} at {point}. Leave that end out of the range, as in "(0, 1)".'
                )
