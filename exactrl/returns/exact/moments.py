"""The moments of the return: one linear solve for each order."""

from collections.abc import Sequence
from math import comb

from exactrl.distributions.draws import law_drawn
from exactrl.linear import solve
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NOUGHT, ONE, Scalar, total, vanishes
from exactrl.numbers.deferred import sum_of_products
from exactrl.returns.process import Process, chances_among
from exactrl.size_limits import require_within

# A solution and a place in it. Taking an entry out can cost more than finding it.
_Solved = dict[int, tuple[Sequence[Scalar], int]]


def moment(process: Process, node: int, order: int) -> Scalar:
    """Return E[G^k], from E[G_x^k] = sum over j of C(k, j) gamma^j E[R^(k-j) G_Y^j]."""
    if order == 0:
        return ONE
    if node == ENDED:
        return NOUGHT
    known: _Solved = process.memo["moment", order]
    if node not in known:
        require_within("terms", order**2, f"a moment of order {order:,}")
        for k in range(1, order + 1):
            _solve_order(process, node, k)
    solution, place = known[node]
    return solution[place]


def moment_of_image(
    process: Process, node: int, shift: Scalar, scale: Scalar, order: int
) -> Scalar:
    """Return E[(shift + scale * G)^k]."""
    return total(
        [
            comb(order, j) * shift ** (order - j) * scale**j * moment(process, node, j)
            for j in range(order + 1)
        ]
    )


def moment_about(process: Process, node: int, z: Scalar, order: int) -> Scalar:
    """Return E[(z - G)^k]."""
    return moment_of_image(process, node, z, -ONE, order)


def _power(reward: Scalar, order: int) -> Scalar:
    """Return E[R^k], which must be finite. Given the next state, R is independent of the rest."""
    mean = law._moment(order) if (law := law_drawn(reward)) else reward**order
    assert not isinstance(mean, float)
    return mean


def _solve_order(process: Process, root: int, order: int) -> None:
    known: _Solved = process.memo["moment", order]
    local = {x: place for place, x in enumerate(process.reached([root], known))}
    factors = [comb(order, j) * process.gamma**j for j in range(order + 1)]
    rows, constants = [], []
    for x in local:
        terms = []
        for p, y, r in process.steps[x]:
            if y not in local and y != ENDED:
                terms.append((p * factors[order], moment(process, y, order)))
            if not vanishes(r):
                orders = range(1 if y == ENDED else order)
                terms += [
                    (p * _power(r, order - j) * factors[j], moment(process, y, j)) for j in orders
                ]
        rows.append(chances_among(process.steps[x], local))
        constants.append(sum_of_products(terms))
    solution = solve(rows, factors[order], constants)
    known.update({x: (solution, place) for x, place in local.items()})
