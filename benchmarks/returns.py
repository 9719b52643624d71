"""Timed runs on true return distributions. Each starts from a new table, so nothing is shared."""

from functools import cache

import gymnasium

import exactrl as rl
from benchmarks.models import coin_loop, scattered


@cache
def _solved(name, gamma):
    mdp = rl.from_gymnasium(gymnasium.make(name), gamma=gamma)
    return mdp, rl.optimal(mdp).policy


def _best(name, gamma):
    return rl.returns(*_solved(name, gamma)).start


def _coin(gamma="9/10"):
    return rl.returns(rl.MDP(coin_loop(), gamma))[0]


def _scattered():
    return rl.returns(rl.MDP(scattered(200, 3), "19/20"))[0]


def _ruinous():
    flips, ruin = ("0.999999", 0, rl.empirical([0, 1])), ("0.000001", 0, -(10**6))
    return rl.returns(rl.MDP({0: [flips, ruin]}, "9/10"))[0]


def _refusal(kind, query):
    try:
        query()
    except kind as error:
        return error
    raise AssertionError(f"expected {kind.__name__}")


def _between_coins(width):
    return rl.wasserstein(2)(_coin(), _coin("4/5"), width=width)


_THREE = rl.empirical([3, 5, 6])

TIMED = {
    "Coin, P(G ≤ 4) to 1e-4": (lambda: _coin().cdf(4, width="1e-4"), 2.0),
    "Coin, P(G ≤ 4) to 1e-6": (lambda: _coin().cdf(4, width="1e-6"), 60.0),
    "Coin, quantile to 1e-4": (lambda: _coin().quantile("1/10", width="1e-4"), 0.25),
    "Coin at γ = 999/1000, CDF to 1/20": (lambda: _coin("999/1000").cdf(499, width="1/20"), 4.0),
    "Coin with a rare loss of 10⁶, CDF to 1e-4": (lambda: _ruinous().cdf(4, width="1e-4"), 1.0),
    "Two coins, w_2 to 1e-6": (lambda: _between_coins("1e-6"), 5.0),
    "Two coins, WidthNotReached": (
        lambda: _refusal(rl.WidthNotReached, lambda: _between_coins("1e-14")),
        1.0,
    ),
    "Coin, CVaR to 1e-6": (lambda: _coin().cvar("1/10", width="1e-6"), 1.0),
    "Coin at γ = 99/100, CVaR to 1e-4": (lambda: _coin("99/100").cvar("1/10", width="1e-4"), 3.0),
    "Coin, w_1 to 1e-8": (lambda: rl.wasserstein(1)(_coin(), _THREE, width="1e-8"), 3.0),
    "Coin, Cramér to 1e-4": (lambda: rl.cramer(_coin(), _THREE, width="1e-4"), 1.0),
    "Coin, NoClosedForm": (lambda: _refusal(rl.NoClosedForm, lambda: _coin().cvar("1/10")), 0.25),
    "FrozenLake, exact CVaR": (lambda: _best("FrozenLake-v1", "99/100").cvar("1/4"), 0.5),
    "Slippery CliffWalking, CVaR to 1/100": (
        lambda: _best("CliffWalkingSlippery-v1", "9/10").cvar("1/10", width="1/100"),
        20.0,
    ),
    "Slippery CliffWalking, exact CVaR": (
        lambda: _best("CliffWalkingSlippery-v1", "9/10").cvar("1/10"),
        2.0,
    ),
    "200 random states, CVaR to 1/100": (lambda: _scattered().cvar("1/10", width="1/100"), 3.0),
    "200 random states, CDF to 1/100": (lambda: _scattered().cdf(90, width="1/100"), 2.0),
}
