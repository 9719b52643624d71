"""Random MDPs with a policy, as plain tables, and oracles that work on the tables."""

from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

import exactrl as rl
from tests.support.laws import collected
from tests.support.strategies import laws_on, numbers, probabilities, shares


@dataclass(frozen=True)
class Model:
    """`table` is {state: {action: [(probability, next state, law of the reward)]}}."""

    table: dict
    gamma: Fraction
    start: dict
    policy: dict

    @property
    def mdp(self):
        def reward(law):
            return rl.Distribution(law) if len(law) > 1 else next(iter(law))

        transitions = {
            x: {a: [(p, y, reward(law)) for p, y, law in rows] for a, rows in actions.items()}
            for x, actions in self.table.items()
        }
        return rl.MDP(transitions, gamma=self.gamma, start=self.start)

    @property
    def pairs(self):
        return [(x, a) for x, actions in self.table.items() for a in actions]

    def steps(self, place):
        """List (probability, action, reward, next state) from a state or a (state, action)."""
        x, taken = (place[0], {place[1]: 1}) if place in self.pairs else (place, self.policy[place])
        return [
            (w * p * q, a, r, y)
            for a, w in taken.items()
            for p, y, law in self.table[x][a]
            for r, q in law.items()
        ]

    def reward(self, place):
        return sum(p * r for p, _, r, _ in self.steps(place))

    def chance(self, place, successor):
        return sum(p for p, _, _, y in self.steps(place) if y == successor)

    def paths(self, place, length):
        """Return the law of (discounted reward, last state) after `length` transitions."""
        law = {(Fraction(0), place): Fraction(1)}
        for time in range(length):
            law = collected(
                ((earned + self.gamma**time * r, y), p * q)
                for (earned, x), p in law.items()
                for q, _, r, y in ([(1, None, 0, None)] if x is None else self.steps(x))
            )
        return law

    def resolvent(self, factor, states=None):
        """Return the inverse of I - factor * P on these states, as {(x, y): entry}."""
        states = list(self.table if states is None else states)
        rows = inverse([[(x == y) - factor * self.chance(x, y) for y in states] for x in states])
        return {(x, y): rows[i][j] for i, x in enumerate(states) for j, y in enumerate(states)}

    def values(self):
        visits = self.resolvent(self.gamma)
        return {x: sum(visits[x, y] * self.reward(y) for y in self.table) for x in self.table}

    def backed_up(self, place, values):
        ahead = {None: 0, **values}
        return sum(p * (r + self.gamma * ahead[y]) for p, _, r, y in self.steps(place))


def inverse(matrix):
    """Invert by Gauss-Jordan elimination."""
    size = len(matrix)
    rows = [[*map(Fraction, row), *(i == j for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        rows[k:] = sorted(rows[k:], key=lambda row: row[k] == 0)
        pivot = [entry / rows[k][k] for entry in rows[k]]
        rows = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[size:] for row in rows]


_discounts = shares | st.just(Fraction(0))


@st.composite
def models(draw, gamma=_discounts, rewards=numbers, states=3, outcomes=2, acyclic=False):
    names = "xyzuvw"[: draw(st.integers(1, states))]
    reward_laws = rewards.map(lambda r: {r: Fraction(1)}) | laws_on(rewards, 2)

    def rows(place):
        successors = st.sampled_from([*names[place + 1 if acyclic else 0 :], None])
        chances = draw(probabilities(draw(st.integers(1, outcomes))))
        return [(p, draw(successors), draw(reward_laws)) for p in chances]

    table = {
        x: {a: rows(place) for a in "ab"[: draw(st.integers(1, 2))]}
        for place, x in enumerate(names)
    }
    policy = {x: draw(laws_on(st.sampled_from(list(table[x])), 2)) for x in names}
    return Model(table, draw(gamma), draw(laws_on(st.sampled_from(names), 2)), policy)


def estimates(keys, values):
    return st.fixed_dictionaries(dict.fromkeys(keys, values))


def loop(reward=1, gamma="1/2"):
    """One state that leads to itself."""
    return rl.MDP({"x": [(1, "x", reward)]}, gamma=gamma)


def shop(gamma="9/10"):
    """Two states, of which only the first has a choice."""
    return rl.MDP(
        {
            "x": {
                "stay": [("1/2", "x", 1), ("1/2", "y", 0)],
                "quit": [(1, None, rl.empirical([0, 1]))],
            },
            "y": [(1, "y", 0)],
        },
        gamma=gamma,
    )
