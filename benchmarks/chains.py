"""Values of a policy and optimal values, in numbers and in symbols, beside exact peers."""

from fractions import Fraction
from functools import cache, partial

import flint
import gymnasium
import sympy
from sympy.polys.matrices import DomainMatrix

import exactrl as rl
from benchmarks import control, models, storm
from benchmarks.answers import pairs

GAMMA = Fraction(99, 100)
_P, _Q = rl.parameter("p", "[0, 1/4]"), rl.parameter("q", "[0, 1/4]")
_POINT = {rl.gamma: sympy.Rational(5, 7), _P: sympy.Rational(1, 11), _Q: sympy.Rational(2, 13)}


def _ours(table, solve, with_building=False):
    built = None if with_building else rl.MDP(table, GAMMA)
    return lambda: list(solve(built or rl.MDP(table, GAMMA)).values()), pairs


def _by_flint(table):
    size = len(table)
    matrix, rewards = flint.fmpq_mat(size, size), flint.fmpq_mat(size, 1)
    for x, outcomes in table.items():
        matrix[x, x] = 1
        for p, y, reward in outcomes:
            matrix[x, y] -= flint.fmpq(*(GAMMA * p).as_integer_ratio())
            rewards[x, 0] += flint.fmpq(*p.as_integer_ratio()) * reward
    return lambda: matrix.solve(rewards).entries(), pairs


def _beside_storm(table, solve, solvers, with_building=False):
    return {"exactrl": partial(_ours, table, solve, with_building)} | {
        f"Storm, {solver}": partial(storm.values, table, GAMMA, solver, with_building)
        for solver in solvers
    }


def one_component(table):
    first = {"FLINT, dense": partial(_by_flint, table)}
    return first | _beside_storm(table, rl.value, ["eigen"])


def many_components(table):
    return _beside_storm(table, rl.value, ["topological", "eigen"], with_building=True)


def optimum(table, with_building=False):
    solvers = ["topological", "eigen"]
    return _beside_storm(table, lambda mdp: rl.optimal(mdp).value, solvers, with_building)


def taxi():
    """Storm takes no negative rewards, so each step pays 10 more."""
    return {
        x: {
            a: [(Fraction(p), None if ended else int(y), r + 10) for p, y, r, ended in outcomes]
            for a, outcomes in actions.items()
        }
        for x, actions in gymnasium.make("Taxi-v4").unwrapped.P.items()
    }


def closed_form(table, symbols):
    """Every tool solves for all states, and the first state's formula is read."""
    point = {symbol: _POINT[symbol] for symbol in symbols}

    def at_the_point(formula):
        return formula.xreplace(point)

    def ours():
        mdp = rl.MDP(table, rl.gamma)
        return lambda: rl.value(mdp)[0], at_the_point

    def by_sympy():
        size, ring = len(table), sympy.ZZ[symbols]
        matrix, rewards = sympy.eye(size) * 10, sympy.zeros(size, 1)
        for x, outcomes in table.items():
            for p, y, reward in outcomes:
                matrix[x, y] -= rl.gamma * 10 * p
                rewards[x] += 10 * p * reward
        if len(symbols) > 1:  # There are no tenths to clear.
            matrix, rewards = matrix / 10, rewards / 10
        left, right = (DomainMatrix.from_Matrix(m).convert_to(ring) for m in (matrix, rewards))

        def run():
            numerators, denominator = left.solve_den(right, method="charpoly")
            return ring.to_sympy(numerators[0, 0].element) / ring.to_sympy(denominator)

        return run, at_the_point

    return {
        "exactrl": ours,
        "SymPy solve_den": by_sympy,
        "Storm, eigen": partial(storm.closed_form, table, rl.gamma, point, "eigen"),
    }


WORKLOADS = {
    "V, grid of 900": lambda: one_component(models.grid(30)),
    "V, grid of 2,500": lambda: one_component(models.grid(50)),
    "V, grid of 10,000": lambda: {"exactrl": partial(_ours, models.grid(100), rl.value)},
    "V, random sparse, 1,000": lambda: one_component(models.scattered(1000, 3)),
    "V, dense, 100": lambda: one_component(models.scattered(100, 100)),
    "V, dense, 300": lambda: one_component(models.scattered(300, 300)),
    "V, acyclic, 2,500, with building": lambda: many_components(models.acyclic(2500)),
    "V, small components, 10,000, with building": lambda: many_components(models.lake(100)),
    "V(γ), grid of 16": lambda: closed_form(models.grid(4), (rl.gamma,)),
    "V(γ), grid of 64": lambda: closed_form(models.grid(8), (rl.gamma,)),
    "V(γ, p), grid of 25": lambda: closed_form(
        models.grid(5, (1 - 3 * _P, _P, _P, _P)), (rl.gamma, _P)
    ),
    "V(γ, p, q), grid of 16": lambda: closed_form(
        models.grid(4, (1 - 2 * _P - _Q, _P, _Q, _P)), (rl.gamma, _P, _Q)
    ),
    "V*, grid of 400": lambda: optimum(control.prizes(20)),
    "V*, Taxi, with building": lambda: optimum(taxi(), with_building=True),
}


def _reading(query, build, *arguments):
    model = cache(build)
    return lambda: list(query(model(), *arguments).values())


def _corridor(size):
    return rl.MDP({x: [(1, x + 1 if x + 1 < size else None, 1)] for x in range(size)}, 1)


TIMED = {
    "V, γ = 1 − 10⁻³⁰, grid of 900": (
        _reading(rl.value, lambda: rl.MDP(models.grid(30), "1 - 10^-30")),
        2.0,
    ),
    "V, chain of 100,000": (_reading(rl.value, lambda: _corridor(100_000)), 2.0),
    "Q, grid of 900 with 4 actions": (
        _reading(rl.action_value, lambda: rl.MDP(control.prizes(30), GAMMA), "uniform"),
        0.3,
    ),
}
