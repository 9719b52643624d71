"""Optimal total reward at gamma = 1, where a policy may go on for ever.

Such a policy settles in an end component. There it gains on average (a total of oo), or loses
(-oo), or rests with every reward 0, or drifts with rewards that only average 0 (no total).
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from exactrl.control.methods.graphs import end_components, routes, safe_pairs
from exactrl.control.methods.iteration import Improver, iterate
from exactrl.control.problems import STOP, Extended, Plan, Problem, Ties
from exactrl.errors import Undefined
from exactrl.mdp import MDP
from exactrl.mdp.outcomes import ENDED
from exactrl.numbers import NEGATIVE, NONPOSITIVE, ONE, ZERO, holds, quoted
from exactrl.numbers.deferred import Deferred, as_held

_REMEDY = "Give a horizon, or gamma < 1."


def without_discount(mdp: MDP, problem: Problem) -> Problem:
    """Return the problem at gamma = 1, less the symbolic probabilities that are now zero."""
    if problem.is_rational:
        return problem
    outcomes = map(zip, mdp.columns.probabilities, mdp.columns.successors)
    endings = ([p for p, y in pair if y == ENDED] for pair in outcomes)
    return replace(problem, ends=list(map(any, endings)), gamma=ONE).pruned()


def best_totals(mdp: MDP, problem: Problem) -> tuple[Deferred, Ties, Plan]:
    """Return V*, the pairs with Q* = V*, and a plan that attains V*; or raise `Undefined`."""
    owners, rows = problem.owners, problem.rows
    gaining: dict[int, int] = {}
    level: list[int] = []
    for component in end_components(problem, range(len(rows))):
        pump, even = _best_average(problem, component)
        gaining |= pump
        level += even
    unpaid = (k for k in level if mdp.columns.pays_nothing(k))
    resting = _first_pairs(problem, unpaid)

    # A safe pair keeps a total that exists and is not -oo within reach.
    safe = safe_pairs(problem, gaining.keys() | resting.keys())
    rich = gaining | routes(problem, safe, gaining)
    if gamblers := routes(problem, range(len(rows)), rich):
        raise Undefined(
            f"state {quoted(mdp.states[min(gamblers)])}: at gamma = 1 a total of oo is possible, "
            "but only at the risk of -oo or of a sum with no limit, so it has no expectation. "
            + _REMEDY
        )
    finite = [k for k in safe if owners[k] not in rich]
    values, tight = _finite_totals(problem, finite, resting)
    for x in rich:
        values.held[x] = math.inf

    # Along tight pairs, n steps from x earn V(x) - E V(X_n), which passes V(x) only where V < 0.
    poor = [k for k in level if values.held[owners[k]] == -math.inf]
    for x in _first_pairs(problem, [*poor, *tight.intersection(level)]):
        if isinstance(values[x], float) or holds(values[x], NEGATIVE):
            raise Undefined(
                f"state {quoted(mdp.states[x])}: at gamma = 1 a policy can go on for ever with "
                "rewards that average 0. Their sum has no limit, and keeps passing the best "
                f"total that exists. {_REMEDY}"
            )

    plan = routes(problem, tight, (), or_end=True)
    plan = {x: k for x, k in resting.items() if x not in rich and holds(values[x], ZERO)} | plan
    plan |= routes(problem, tight, plan) | rich
    ties = [
        k in safe and not rich.keys().isdisjoint(rows[k])
        if x in rich
        else k in tight or x not in plan
        for k, x in enumerate(owners)
    ]
    return values, ties, [plan.get(x, pairs[0]) for x, pairs in enumerate(problem.options)]


def _first_pairs(problem: Problem, among: Iterable[int]) -> dict[int, int]:
    """Return, for each state where these pairs can go on for ever, the first that does."""
    found = end_components(problem, among)
    return {problem.owners[k]: k for component in found for k in reversed(component)}


def _best_average(problem: Problem, component: list[int]) -> tuple[dict[int, int], list[int]]:
    """Return a policy that gains in the component, or else the pairs that could break even.

    Let every state stop for nothing, and improve on stopping at once. A strict improvement that
    never stops gains on average. If none arises, r + P V <= V, so no policy gains, and one that
    breaks even takes only the pairs with equality.
    """
    if all(holds(problem.rewards[k], NONPOSITIVE) for k in component):
        return {}, [k for k in component if holds(problem.rewards[k], ZERO)]
    states = sorted({problem.owners[k] for k in component})
    part, origins = problem.part(component, set(states))
    improver, plan = Improver(part), part.starts[:-1]
    while True:
        _, improved, ties = improver.step(plan)
        if improved == plan:
            return {}, [k for k, tied in zip(origins, ties, strict=True) if tied and k != STOP]
        plan = improved
        if cycles := end_components(part, plan):
            pump = {states[part.owners[k]]: origins[k] for k in cycles[0]}
            return pump | routes(problem, component, pump), []


def _finite_totals(
    problem: Problem, pairs: list[int], resting: Collection[int]
) -> tuple[Deferred, set[int]]:
    """Return the best totals by these pairs, with -oo at other states, and the pairs that tie."""
    totals: list[Extended] = [-math.inf] * problem.size
    # Resting for ever is as good as stopping, and then only policies that end need compete.
    part, origins = problem.part(pairs, resting)
    ending = routes(part, range(len(origins)), (), or_end=True)
    values, ties = iterate(part, [ending[x] for x in range(part.size)], must_end=True)
    for x, value in zip(sorted({problem.owners[k] for k in pairs}), as_held(values), strict=True):
        totals[x] = value
    tight = {k for k, tied in zip(origins, ties, strict=True) if tied and k != STOP}
    return Deferred(totals), tight
