"""Ready models. Every number in their arguments may be a symbol.

The gridworlds, the random walk and the gambler are from Sutton and Barto, Reinforcement Learning:
An Introduction, second edition.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

from exactrl.distributions import empirical
from exactrl.mdp import MDP
from exactrl.numbers import NumberLike, Reader, read_count, read_within
from exactrl.size_limits import require_within

__all__ = [
    "coin_loop",
    "episode",
    "forest",
    "gambler",
    "gridworld",
    "loop",
    "random_walk",
    "sink",
    "small_gridworld",
    "stay",
    "swap",
]

Cell = tuple[int, int]

_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def loop(reward: Any = 1, gamma: NumberLike = "1/2") -> MDP:
    """One state that leads to itself, and pays a number or a draw from a distribution."""
    return MDP({"x": [(1, "x", reward)]}, gamma)


def coin_loop(gamma: NumberLike = "1/2") -> MDP:
    """A loop that pays 0 or 1 evenly. At gamma = 1/2 its return is uniform on [0, 2]."""
    return loop(empirical([0, 1]), gamma)


def swap(gamma: NumberLike = "1/2") -> MDP:
    """Two states that lead to each other. Leaving x pays 1."""
    return MDP({"x": [(1, "y", 1)], "y": [(1, "x", 0)]}, gamma)


def sink(gamma: NumberLike = "1/2") -> MDP:
    """State x leads to y, which leads to itself. Nothing is paid."""
    return MDP({"x": [(1, "y", 0)], "y": [(1, "y", 0)]}, gamma)


def stay(gamma: NumberLike = "1/2") -> MDP:
    """One state that pays 1, and then loops or ends the episode evenly."""
    return MDP({"x": [("1/2", "x", 1), ("1/2", None, 1)]}, gamma)


def episode(gamma: NumberLike = "1/2") -> MDP:
    """State x pays 1, and then ends the episode or leads to y evenly. State y ends it."""
    return MDP({"x": [("1/2", None, 1), ("1/2", "y", 1)], "y": [(1, None, 0)]}, gamma)


def _grid(size: int, step: Callable[[Cell, Cell], tuple[Cell | None, int]]) -> dict[Cell, Any]:
    """`step` takes a cell and its neighbour, which is the cell itself at a wall."""
    cells = [(row, column) for row, column in product(range(size), repeat=2)]

    def move(cell: Cell, down: int, right: int) -> list[Any]:
        target = cell[0] + down, cell[1] + right
        return [(1, *step(cell, target if target in cells else cell))]

    return {cell: {name: move(cell, *way) for name, way in _MOVES.items()} for cell in cells}


def gridworld(gamma: NumberLike = "9/10") -> MDP:
    """The 5 by 5 grid of Example 3.5, with two jumps that pay and walls that cost 1.

    States are (row, column). A = (0, 1) jumps to (4, 1) for 10, and B = (0, 3) to (2, 3) for 5.
    """
    jumps = {(0, 1): ((4, 1), 10), (0, 3): ((2, 3), 5)}
    return MDP(_grid(5, lambda x, y: jumps.get(x, (y, -1 if x == y else 0))), gamma)


def small_gridworld(gamma: NumberLike = 1) -> MDP:
    """The 4 by 4 grid of Example 4.1, where each step costs 1 until a terminal corner.

    States are (row, column). The corners (0, 0) and (3, 3) end the episode; it starts at (0, 3).

    Examples:
        >>> from exactrl import value
        >>> value(small_gridworld(), "uniform")[0, 3]
        -22
    """
    table = _grid(4, lambda x, y: (None, 0) if x in ((0, 0), (3, 3)) else (y, -1))
    return MDP(table, gamma, start=(0, 3))


def random_walk(states: int = 5, gamma: NumberLike = 1) -> MDP:
    """The walk of Example 6.2 on 1 to `states`, from the middle. Leaving on the right pays 1."""
    size = read_count(states, "the number of states", 1)
    require_within("atoms", 2 * size, "this walk")
    table = {
        x: [("1/2", y if 1 <= y <= size else None, int(y > size)) for y in (x - 1, x + 1)]
        for x in range(1, size + 1)
    }
    return MDP(table, gamma, start=(size + 1) // 2)


def gambler(goal: int = 100, heads: NumberLike = "2/5", gamma: NumberLike = 1) -> MDP:
    """The gambler of Example 4.3, who stakes at least 1 on a coin and is paid 1 at the goal.

    States are the capital, from 1 to goal - 1, and actions the stakes. It starts at half the goal.
    """
    target = read_count(goal, "the goal", 2)
    require_within("atoms", target**2 // 2, "this gambler")
    p = read_within(heads, "heads", Reader(gamma))
    tails = 1 - p

    def bet(capital: int, stake: int) -> list[Any]:
        won, lost = capital + stake, capital - stake
        return [(p, None, 1) if won == target else (p, won, 0), (tails, lost or None, 0)]

    table = {
        x: {stake: bet(x, stake) for stake in range(1, min(x, target - x) + 1)}
        for x in range(1, target)
    }
    return MDP(table, gamma, start=target // 2)


def forest(
    states: int = 3,
    wait_reward: NumberLike = 4,
    cut_reward: NumberLike = 2,
    fire: NumberLike = "1/10",
    gamma: NumberLike = "9/10",
) -> MDP:
    """The forest of pymdptoolbox, which ages until it is cut or burns.

    States are ages from 0. At the oldest, "wait" and "cut" pay the given rewards. At the others
    waiting pays nothing, and cutting pays 1 unless the age is 0.
    """
    oldest = read_count(states, "the number of states", 2) - 1
    require_within("atoms", 3 * oldest, "this forest")
    p = read_within(fire, "fire", Reader(wait_reward, cut_reward, gamma))
    table, spared = {}, 1 - p
    for age in range(oldest + 1):
        kept, felled = (wait_reward, cut_reward) if age == oldest else (0, min(age, 1))
        grown = min(age + 1, oldest)
        table[age] = {"wait": [(p, 0, kept), (spared, grown, kept)], "cut": [(1, 0, felled)]}
    return MDP(table, gamma)
